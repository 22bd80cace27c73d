"""Writes api.md, parts.md and commands.md from the code's signatures, docstrings and help.

python docs/make_reference.py
"""

import argparse
import dataclasses
import inspect
import pkgutil
from collections import Counter
from functools import cached_property
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pnn_deap as pnn
from pnn_deap import plots, registry
from pnn_deap.binding.signatures import SUPPLIED
from pnn_deap.cli.main import build_parser

NOTE = "This page is written from the code by `python docs/make_reference.py`."
# Names that the manual imports from somewhere other than `pnn_deap`, by their module.
IMPORTED = {
    "networks.graph": ["GraphNetwork"],
    "networks.graph_training": ["GraphTrainable"],
    "networks.training": ["levenberg_marquardt", "backpropagation"],
    "files.tables": ["read_table", "write_table", "table_notes", "to_numbers", "to_times"],
    "files.features": ["Features", "read_target"],
    "files.table_fit": ["TableFitter"],
    "fitting.training": ["Training"],
    "testing": ["check_plugin"],
}
# Classes that a user meets but never imports. The reference does not promise their modules.
RECEIVED = {
    "binding.aliases": ["Toolbox"],
    "running.result": ["Result"],
    "genotypes.individual": ["Individual"],
    "operators.generation": ["Generation"],
    "context": ["Context"],
    "problems.base": ["Problem"],
    "problems.data": ["DataProblem"],
    "problems.control.base": ["Control"],
    "networks.scaling": ["Scaling"],
    "networks.projection.roles": ["NodeRole"],
    "networks.training": ["Trained"],
    "files.tables.dates": ["Times"],
    "files.features.target": ["Target"],
    "files.table_fit": ["TableFit"],
    "assessment.trials": ["Trials"],
}
# The other methods of these classes serve the package itself.
ONLY_MEMBERS = {"Toolbox": ["problem", "progress"], "Scaling": ["identity"]}
# What the toolbox passes by position, for each kind of part.
PASSED = {"genotype": 2, "preset": 2, "mutation": 1, "selection": 2, "survival": 3}


def spell(default):
    if callable(default):
        return getattr(default, "__name__", "…")
    return repr(default)


def signature(function, skip=0, hidden=()):
    """Return the parameters with their defaults. Annotations would bury them."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[skip:]
    except (TypeError, ValueError):
        return ""
    words, starred = [], skip > 0
    for each in parameters:
        if each.name in ("self", *hidden):
            continue
        if each.kind is each.KEYWORD_ONLY and not starred:
            words.append("*")
        starred |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        default = "" if each.default is each.empty else f"={spell(each.default)}"
        words.append(f"{stars}{each.name}{default}")
    return f"({', '.join(words)})"


def meaning(name, value):
    text = inspect.getdoc(getattr(value, "func", value))
    # A dataclass without a docstring is given its signature as one.
    if not text or text.startswith(f"{name}("):
        raise ValueError(f"{name} is public, and has no docstring")
    return text


def named_in(homes):
    return {
        home: {name: getattr(import_module(f"pnn_deap.{home}"), name) for name in names}
        for home, names in homes.items()
    }


def plot_functions():
    homes = {}
    for found in pkgutil.iter_modules(plots.__path__):
        module = import_module(f"pnn_deap.plots.{found.name}")
        own = [name for name, each in vars(module).items() if inspect.getmodule(each) is module]
        if names := [name for name in own if name.startswith("plot_")]:
            homes[f"plots.{found.name}"] = names
    return homes


def importable():
    """Return each module's public values, by name."""
    top = {name: getattr(pnn, name) for name in sorted(pnn.__all__, key=str.lower)}
    others = named_in(IMPORTED | plot_functions())
    return {"pnn_deap": top} | {f"pnn_deap.{home}": named for home, named in others.items()}


def received():
    return {name: kind for named in named_in(RECEIVED).values() for name, kind in named.items()}


def listed_classes():
    values = [value for named in (*importable().values(), received()) for value in named.values()]
    return [value for value in values if inspect.isclass(value)]


def members(kind, base):
    """Yield a line for each public method and property, but those that `base` explains."""
    for name in ONLY_MEMBERS.get(kind.__name__, dir(kind)):
        owner = next((each for each in kind.__mro__ if name in vars(each)), object)
        # scikit-learn adds the `set_..._request` methods to our estimators.
        if name.startswith("_") or name.endswith("_request") or not is_ours(owner):
            continue
        member = getattr(kind, name)
        is_property = isinstance(member, property | cached_property)
        if not is_property and not inspect.isroutine(member):
            continue
        if hasattr(base, name) and (owner is not kind or not member.__doc__):
            continue
        call = "" if is_property else signature(member)
        yield f"- `{name}{call}`: {' '.join(meaning(f'{kind.__name__}.{name}', member).split())}"


def is_ours(kind):
    return kind.__module__.startswith("pnn_deap")


def field_names(kind):
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return getattr(kind, "_fields", ())


def entry(name, value, is_called=True):
    lines = [f"### `{name}`", ""]
    if is_called:
        lines += [f"`{name}{signature(value)}`", ""]
    lines += [meaning(name, value), ""]
    if not is_called and (fields := field_names(value)):
        lines += [f"Its fields are {', '.join(f'`{field}`' for field in fields)}.", ""]
    if inspect.isclass(value):
        listed = listed_classes()
        base = next((each for each in value.__mro__[1:] if each in listed), object)
        if base is not object:
            link = f"[`{base.__name__}`](#{base.__name__.lower()})"
            lines += [f"It also has the members of {link}.", ""]
        if own := list(members(value, base)):
            lines += [*own, ""]
    return lines


def api():
    lines = ["# API reference", "", NOTE]
    lines += ["[Built-in parts](parts.md) lists the parts that you choose by name.", ""]
    for module, named in importable().items():
        lines += [f"## `{module}`", ""]
        for name, value in named.items():
            lines += entry(name, value)
    lines += ["## Objects that you receive", ""]
    lines += ["Functions return these, or pass them to your code. You need not import them.", ""]
    for name, kind in received().items():
        lines += entry(name, kind, is_called=False)
    return "\n".join(lines)


def parts():
    lines = ["# Built-in parts", "", NOTE, ""]
    lines += [
        "Each part is shown with its settings and their defaults. Give settings with `use`, or as",
        "text. `rate` is the probability that an operator acts on an individual or a pair, unless",
        "its entry says otherwise. A preset may set other values than these.",
        "",
    ]
    for kind in registry.KINDS:
        lines += [f"## {registry.plural(kind).capitalize()}", ""]
        for part in registry.installed(kind):
            if part.package == registry.OWN_PACKAGE:
                lines += part_entry(kind, part.name, part.load())
    return "\n".join(lines)


def part_entry(kind, name, value):
    takes_settings = kind not in ("transfer", "network")
    hidden = (*SUPPLIED, "generation", "a", "b")
    settings = signature(value, PASSED.get(kind, 0), hidden) if takes_settings else ""
    settings = settings.replace("(*, ", "(").removeprefix("()")
    lines = [f"### `{name}{settings}`", "", meaning(name, value), ""]
    if needs := getattr(value, "needs", ()):
        lines += [f"It needs: {', '.join(needs)}.", ""]
    return lines


class Option(NamedTuple):
    group: str  # its heading in the help, or "" for none
    spelling: str
    help: str


def commands():
    lines = ["# Command line", "", NOTE, "`pnn-deap COMMAND --help` prints the same.", ""]
    parsers = dict(subcommands(build_parser()))
    counts = Counter(option for parser in parsers.values() for option in options(parser))
    shared = [each for each, count in counts.items() if count >= 3 and each.spelling[0] == "-"]
    for name, parser in parsers.items():
        required = [spelling(action) for action in parser._actions if action.required]
        lines += [f"## `{name}`", "", f"`{' '.join([name, *required])} [OPTIONS]`", ""]
        lines += [parser.description.strip(), ""]
        lines += table(option for option in options(parser) if option not in shared)
        if flags := [f"`{each.spelling.split()[0]}`" for each in options(parser) if each in shared]:
            lines += [
                f"It also takes the [shared options](#shared-options) {', '.join(flags)}.",
                "",
            ]
    return "\n".join([*lines, "## Shared options", "", *table(shared)])


def subcommands(parser):
    """Yield the whole name and the parser of each command that has no commands of its own."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for summary in action._choices_actions:
                command = action.choices[summary.dest]
                sentence = f"{summary.help[0].upper()}{summary.help[1:]}."
                command.description = command.description or sentence
                yield from list(subcommands(command)) or [(command.prog, command)]


def spelling(action):
    choices = "{" + ",".join(action.choices) + "}" if action.choices else ""
    value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
    return " ".join([*action.option_strings, value]).strip()


def options(parser):
    """Yield each option, and each positional argument that has help."""
    for group in parser._action_groups:
        heading = "" if group in (parser._positionals, parser._optionals) else group.title
        for action in group._group_actions:
            if action.option_strings and not action.help:
                raise ValueError(f"{parser.prog} {spelling(action)} has no help")
            if action.help not in (None, argparse.SUPPRESS) and action.dest != "help":
                yield Option(heading, spelling(action), action.help % vars(action))


def table(listed):
    lines = []
    for heading, group in groupby(listed, key=lambda option: option.group):
        lines += [f"{heading[0].upper()}{heading[1:]}:", ""] if heading else []
        lines += ["| Argument | Meaning |", "|---|---|"]
        lines += [*(f"| `{option.spelling}` | {option.help} |" for option in group), ""]
    return lines


PAGES = {"api.md": api, "parts.md": parts, "commands.md": commands}

if __name__ == "__main__":
    for file, page in PAGES.items():
        Path(__file__).with_name(file).write_text(page(), encoding="utf-8")
