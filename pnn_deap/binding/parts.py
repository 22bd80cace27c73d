"""Turns names and `use(...)` into problems, encodings, presets and operators."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pnn_deap import registry
from pnn_deap.binding.aliases import Recipe
from pnn_deap.binding.operator import lacking
from pnn_deap.binding.signatures import build, check_settings, parameters
from pnn_deap.checks import unknown
from pnn_deap.context import Context
from pnn_deap.encodings.field import Encoding, Field, gene_fault
from pnn_deap.errors import InputError, PluginError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.presets import FirstOf, Preset, uses_of
from pnn_deap.problems.base import Problem
from pnn_deap.settings import Use, one_use

_NEEDS = {
    "bits": "genes that are bit strings",
    "values": "genes that are numbers, not only choices",
    "data": "a problem with rows of data, not an Objective",
}


class Loaded(NamedTuple):
    use: Use  # spelt so that it finds the same part again
    label: str  # how messages name it
    part: Any
    source: registry.Part | None  # None for a part that was passed as an object


class Parts:
    """Loads the parts of one toolbox, and keeps its recipe."""

    def __init__(self) -> None:
        self.recipe = Recipe()

    def load(self, kind: str, chosen: Use, prefer: Sequence[str] = ()) -> Loaded:
        if not isinstance(chosen.part, str):
            return Loaded(chosen, f"the {kind} {chosen.name!r}", chosen.part, None)
        source = registry.find(kind, chosen.part, prefer)
        if ":" not in chosen.part:
            chosen = Use(source.unique_name, chosen.settings)
        return Loaded(chosen, source.label, source.load(), source)

    def note(self, loaded: Loaded) -> None:
        if loaded.source:
            keys = ("kind", "name", "package", "version")
            note = {key: getattr(loaded.source, key) for key in keys}
            if note not in self.recipe.plugins:
                self.recipe.plugins.append(note)

    def problem(self, given: Any) -> Problem:
        if isinstance(given, Problem):
            self.recipe.settings["problem"] = type(given).__name__
            return given
        advice = "a problem's name, or a Regression, Classification, Sequences or Objective"
        if not (isinstance(given, str | Use) or callable(given)):
            raise InputError(f"problem is a {type(given).__name__}; pass {advice}")
        chosen, label, problem, _ = loaded = self.load("problem", one_use("problem", given))
        self.note(loaded)
        self.recipe.settings["problem"] = str(chosen)
        if callable(problem):
            problem = build(label, problem, chosen.settings)
        else:
            check_settings(label, {}, chosen.settings)
        if not isinstance(problem, Problem):
            raise PluginError(f"{label} gave a {type(problem).__name__}; it must give {advice}")
        return problem

    def genotype(self, given: Any) -> Loaded:
        chosen = self.load("genotype", one_use("genotype", given))
        if not (isinstance(chosen.part, type) and issubclass(chosen.part, Genotype)):
            raise PluginError(f"{chosen.label} must be a subclass of pnn_deap.Genotype")
        self.note(chosen)
        self.recipe.settings["genotype"] = str(chosen.use)
        return chosen

    def preset(self, given: Any, genotype: Loaded, problem: Problem) -> tuple[Preset, Loaded]:
        """Return the genotype's own preset of that name or else a plugin's, with any changes."""
        chosen, own = one_use("preset", given), genotype.part.presets(problem)
        installed = [part.unique_name for part in registry.installed("preset")]
        if isinstance(chosen.part, str) and chosen.part in own:
            loaded = Loaded(chosen, f"the preset {chosen.part!r}", own[chosen.part], None)
        elif isinstance(chosen.part, str) and "preset" not in registry.kinds_of(chosen.part):
            raise unknown("preset", chosen.part, [*own, *installed])
        else:
            loaded = self.load("preset", chosen)
        preset, changes = loaded.part, chosen.settings
        if callable(preset):
            accepted = parameters(preset, 2)
            settings = {name: value for name, value in changes.items() if name in accepted}
            changes = {name: value for name, value in changes.items() if name not in accepted}
            preset = build(loaded.label, preset, settings, genotype.part, problem)
            if preset is None:
                raise InputError(
                    f"{loaded.label} does not suit {genotype.label} on this problem; "
                    f"its own presets are: {', '.join(own)}"
                )
        if not isinstance(preset, Preset):
            raise InputError(f"{loaded.label} is a {type(preset).__name__}, not a pnn_deap.Preset")
        self.note(loaded)
        self.recipe.settings["preset"] = "custom" if preset is chosen.part else str(loaded.use)
        return preset.but(**changes), loaded

    def operators(
        self, kind: str, given: Any, context: Context, prefer: Sequence[str] = ()
    ) -> list[Loaded]:
        """Load each operator. Of alternatives, take the first that fits, or else the last."""
        operators = []
        if kind in ("selection", "survival") and not isinstance(given, FirstOf):
            given = one_use(kind, given)
        for entry in uses_of(given):
            for chosen in entry if isinstance(entry, FirstOf) else [entry]:
                loaded = self.load(kind, chosen, prefer)
                if not lacking(loaded.part, context):
                    break
            operators.append(loaded)
        return operators

    def refuse_if_unfit(self, operator: Loaded, kind: str, context: Context) -> None:
        """Name the need that the operator lacks, and the operators that lack none."""
        if not (unmet := lacking(operator.part, context)):
            return
        need, settings = min(unmet), self.recipe.settings
        message = (
            f"{operator.label} needs {_NEEDS.get(need, f'a genotype that can {need!r}')}, so it "
            f"does not work with genotype {settings['genotype']}, preset {settings['preset']} and "
            f"encoding {settings['encoding']} on this problem. These {kind}s do: "
            + _working(kind, lambda function: not lacking(function, context))
        )
        if need == "bits":
            with_bits = _working("encoding", lambda each: hasattr(make_encoding(each), "bits"))
            message += f". Or choose one of these encodings: {with_bits}"
        raise InputError(message)


def make_encoding(encoding: Any) -> Encoding:
    """Return the encoding for a name, a `use(name_or_class, **settings)`, or an object."""
    return build_encoding(Parts().load("encoding", one_use("encoding", encoding)), {})


def build_encoding(loaded: Loaded, preferred: dict[str, Any]) -> Encoding:
    chosen, label, encoding, _ = loaded
    if isinstance(encoding, type) or (callable(encoding) and not hasattr(encoding, "decode")):
        defaults = {k: v for k, v in preferred.items() if k in parameters(encoding)}
        encoding = build(label, encoding, defaults | chosen.settings)
    else:
        check_settings(label, {}, chosen.settings)
    for method in ("draw", "encode", "decode", "mutate"):
        if not callable(getattr(encoding, method, None)):
            raise PluginError(f"{label} lacks the method {method!r}")
    # Without this trial, the first operator to pass a bad gene on would get the blame.
    trial = Field("trial", -1.0, 1.0)
    if fault := gene_fault(encoding, trial, encoding.draw(trial, random.Random(0))):
        raise PluginError(f"{label} drew an invalid gene: {fault}")
    return encoding


def _working(kind: str, works: Callable[[Any], bool]) -> str:
    names = []
    for part in registry.installed(kind):
        try:
            names += [part.unique_name] if works(part.load()) else []
        except Exception:  # a broken plugin is simply not suggested
            continue
    return ", ".join(names)
