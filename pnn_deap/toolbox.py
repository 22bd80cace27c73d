"""Wires a problem, a genotype, an encoding and operators into a DEAP toolbox."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from deap import base, tools

from pnn_deap import registry
from pnn_deap.binding import Operator, Steps, check_settings, parameters
from pnn_deap.checks import number, unknown, whole_number
from pnn_deap.errors import InputError, PluginError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.genotypes.individual import Individual
from pnn_deap.presets import FirstOf, Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import Use, parse_uses, use

_ALIASES = {"mate": "crossover", "mutate": "mutation", "select": "selection", "survive": "survival"}
_NEEDS = {
    "bits": "genes that are bit strings",
    "data": "a problem with rows of data, not an Objective",
}


@dataclass
class Recipe:
    """What a toolbox was made from, as plain data."""

    settings: dict[str, Any] = field(default_factory=dict)  # `make_toolbox` arguments, as text
    plugins: list[dict[str, str]] = field(default_factory=list)  # kind, name, package, version


class Toolbox(base.Toolbox):
    """A DEAP toolbox that also knows its `context`, `preset`, `recipe`, `seed` and `rng`."""

    def __init__(self, context: Genotype, preset: Preset, recipe: Recipe, seed: int) -> None:
        super().__init__()
        self.context, self.preset, self.recipe, self.seed = context, preset, recipe, seed
        self.rng = random.Random(seed)
        self.register("individual", context.new_individual, self.rng)
        self.register("population", _population, self, n=preset.population_size)
        self.register("clone", Individual.__deepcopy__)
        self.register("evaluate", Evaluate(context))
        self.register("map", batch_map)
        self.register("express", context.network)

    @property
    def problem(self) -> Problem:
        return self.context.problem

    @property
    def progress(self) -> float:
        """0 to 1. Schedules read it; `evolve` moves it, and so can a script's own loop."""
        return self.context.progress

    @progress.setter
    def progress(self, value: float) -> None:
        self.context.progress = number("progress", value, 0, 1)


def _population(toolbox: Toolbox, size: int | None = None, *, n: int) -> list[Individual]:
    return tools.initRepeat(list, toolbox.individual, n if size is None else size)


class Evaluate:
    """Returns the fitness as DEAP wants it: a tuple, and never NaN."""

    __slots__ = ("context",)

    def __init__(self, context: Genotype) -> None:
        self.context = context

    def __call__(self, individual: Individual) -> tuple[float]:
        return self.batch([individual])[0]

    def batch(self, individuals: Sequence[Individual]) -> list[tuple[float]]:
        return [(f if f == f else math.inf,) for f in self.context.fitnesses(individuals)]


def batch_map(function: Callable[..., Any], *iterables: Iterable[Any]) -> list[Any]:
    """Like `map`, but the toolbox's own `evaluate` takes the whole generation at once."""
    inner = getattr(function, "func", function)
    if isinstance(inner, Evaluate):
        return inner.batch(list(*iterables))
    return list(map(function, *iterables))


def make_problem(problem: Any) -> Problem:
    """Return the problem for a name, a `use(name, **settings)`, or a problem itself."""
    return _Parts().problem(problem)


def make_toolbox(
    problem: Any,
    genotype: Any = "pnn",
    *,
    preset: str | Preset = "hybrid",
    encoding: Any = None,
    mate: Any = None,
    mutate: Any = None,
    select: Any = None,
    survive: Any = None,
    seed: int | None = None,
) -> Toolbox:
    """Return a DEAP toolbox that evolves networks for `problem`.

    Each part is a name, a callable or `use(name_or_callable, **settings)`; one left as None
    comes from the preset. `mate` and `mutate` also take a list, applied in order, which replaces
    the preset's whole list. `seed=None` takes one draw from `random`.
    """
    parts = _Parts()
    problem = parts.problem(problem)
    genotype = _one("genotype", genotype)
    label, genotype_class = parts.load("genotype", genotype)
    if not (isinstance(genotype_class, type) and issubclass(genotype_class, Genotype)):
        raise PluginError(f"{label} must be a subclass of pnn_deap.Genotype")
    plan = _preset(genotype_class, problem, preset)
    encoding = _one("encoding", plan.encoding if encoding is None else encoding)
    codec = parts.encoding(encoding, plan.encoding_settings)
    settings = plan.genotype_settings | genotype.settings
    context = _build(label, plan.genotype or genotype_class, settings, problem, codec)
    seed = random.getrandbits(32) if seed is None else whole_number("seed", seed, 0, 2**63 - 1)
    parts.recipe.settings |= {
        "genotype": str(genotype),
        "preset": preset if isinstance(preset, str) else "custom",
        "encoding": str(encoding),
    }
    toolbox = Toolbox(context, plan, parts.recipe, seed)
    given = {"mate": mate, "mutate": mutate, "select": select, "survive": survive}
    for alias, kind in _ALIASES.items():
        if given[alias] is not None:  # the preset's operators stay available by their own names
            _Parts().operators(toolbox, kind, getattr(plan, alias), skip_unfit=True)
        chosen = parts.operators(
            toolbox, kind, getattr(plan, alias) if given[alias] is None else given[alias]
        )
        toolbox.register(alias, Steps(kind, [operator for _, operator in chosen], context))
        parts.recipe.settings[alias] = ", ".join(str(each) for each, _ in chosen)
    return toolbox


def _preset(genotype_class: type[Genotype], problem: Problem, preset: str | Preset) -> Preset:
    if isinstance(preset, Preset):
        return preset
    presets = genotype_class.presets(problem)
    if not isinstance(preset, str) or preset not in presets:
        raise unknown("preset", preset, presets)
    return presets[preset]


def _uses(given: Any) -> list[Any]:
    if isinstance(given, FirstOf):
        return [FirstOf(use(each) for each in given)]
    if isinstance(given, list | tuple):
        return [each for part in given for each in _uses(part)]
    return parse_uses(given) if isinstance(given, str) else [use(given)]


def _one(kind: str, given: Any) -> Use:
    uses = _uses(given)
    if len(uses) != 1:
        raise InputError(f"{len(uses)} {kind}s were given; pass exactly one")
    return uses[0]


def _build(label: str, factory: Any, settings: dict[str, Any], *arguments: Any) -> Any:
    check_settings(label, parameters(factory, len(arguments)), settings)
    return factory(*arguments, **settings)


class _Parts:
    """Turns choices into objects, and notes each in the recipe."""

    def __init__(self) -> None:
        self.recipe = Recipe()

    def load(self, kind: str, chosen: Use) -> tuple[str, Any]:
        """Return how messages name the part, and the part."""
        if not isinstance(chosen.part, str):
            return f"the {kind} {chosen.name!r}", chosen.part
        part = registry.find(kind, chosen.part)
        note = {"kind": kind, "name": part.name, "package": part.package, "version": part.version}
        if note not in self.recipe.plugins:
            self.recipe.plugins.append(note)
        return f"the {kind} {part.name!r} ({part.package})", part.load()

    def problem(self, given: Any) -> Problem:
        if isinstance(given, Problem):
            self.recipe.settings["problem"] = type(given).__name__
            return given
        advice = "a problem's name, or a Regression, Classification, Sequences or Objective"
        if not (isinstance(given, str | Use) or callable(given)):
            raise InputError(f"problem is a {type(given).__name__}; pass {advice}")
        chosen = _one("problem", given)
        self.recipe.settings["problem"] = str(chosen)
        label, factory = self.load("problem", chosen)
        problem = _build(label, factory, chosen.settings) if callable(factory) else factory
        if not isinstance(problem, Problem):
            raise PluginError(f"{label} gave a {type(problem).__name__}; it must give {advice}")
        return problem

    def encoding(self, chosen: Use, preferred: dict[str, Any]) -> Any:
        label, encoding = self.load("encoding", chosen)
        if isinstance(encoding, type) or (callable(encoding) and not hasattr(encoding, "decode")):
            defaults = {k: v for k, v in preferred.items() if k in parameters(encoding)}
            encoding = _build(label, encoding, defaults | chosen.settings)
        else:
            check_settings(label, {}, chosen.settings)
        for method in ("draw", "encode", "decode", "mutate"):
            if not callable(getattr(encoding, method, None)):
                raise PluginError(f"{label} lacks the method {method!r}")
        return encoding

    def operators(
        self, toolbox: Toolbox, kind: str, given: Any, *, skip_unfit: bool = False
    ) -> list[tuple[Use, Operator]]:
        """Bind each operator, and register those that have a name under that name."""
        context, bound = toolbox.context, []
        single = kind in ("selection", "survival")
        for entry in [_one(kind, given)] if single else _uses(given):
            for chosen in entry if isinstance(entry, FirstOf) else [entry]:
                label, function = self.load(kind, chosen)
                lacking = set(getattr(function, "needs", ())) - context.abilities()
                if not lacking:
                    break
                self.recipe.plugins = [p for p in self.recipe.plugins if p["name"] != chosen.name]
            else:
                if skip_unfit:
                    continue
                raise _refusal(label, kind, min(lacking), toolbox)
            operator = Operator.bind(kind, label, function, chosen, toolbox.rng, context)
            bound.append((chosen, operator))
            name = chosen.name.rpartition(":")[2]
            taken = hasattr(toolbox, name) and not isinstance(
                getattr(getattr(toolbox, name), "func", None), Steps
            )
            if isinstance(chosen.part, str) and not taken and name not in _ALIASES:
                toolbox.register(name, Steps(kind, [operator], context))
        return bound


def _refusal(label: str, kind: str, need: str, toolbox: Toolbox) -> InputError:
    def working(kind: str, works: Callable[[Any], bool]) -> str:
        names = []
        for part in registry.installed(kind):
            try:
                names += [part.name] if works(part.load()) else []
            except Exception:  # a broken plugin is simply not suggested
                continue
        return ", ".join(names)

    abilities, settings = toolbox.context.abilities(), toolbox.recipe.settings
    message = (
        f"{label} needs {_NEEDS.get(need, f'a genotype that can {need!r}')}, so it does not work "
        f"with genotype {settings['genotype']}, preset {settings['preset']} and encoding "
        f"{settings['encoding']} on this problem. These {kind}s do: "
        + working(kind, lambda function: set(getattr(function, "needs", ())) <= abilities)
    )
    if need == "bits":
        with_bits = working("encoding", lambda e: hasattr(e() if callable(e) else e, "bits"))
        message += f". Or choose one of these encodings: {with_bits}"
    return InputError(message)
