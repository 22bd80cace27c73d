"""The DEAP toolbox, which takes note of whatever is registered on it."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from deap import base, tools

from pnn_deap import registry
from pnn_deap.binding.handover import Handover
from pnn_deap.binding.operator import Operator, Shape, lacking
from pnn_deap.binding.steps import Steps
from pnn_deap.checks import number
from pnn_deap.context import Context
from pnn_deap.errors import InputError
from pnn_deap.evaluation.evaluator import Evaluator
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.learner import TrainsOnThreads
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import Schedule, Use, use
from pnn_deap.streams import is_built_in, seeded_globals

ALIASES = {"mate": "crossover", "mutate": "mutation", "select": "selection", "survive": "survival"}
PLAIN_ALIASES = ("individual", "population", "clone", "evaluate", "map")  # that `evolve` calls


@dataclass
class Recipe:
    """What a toolbox was made from, as plain data."""

    settings: dict[str, Any] = field(default_factory=dict)  # `make_toolbox` arguments, as text
    plugins: list[dict[str, str]] = field(default_factory=list)  # kind, name, package, version
    chosen: set[str] = field(default_factory=set)  # the settings that did not come from a default


class Toolbox(base.Toolbox):
    """The DEAP toolbox that `make_toolbox` returns.

    Its aliases are `individual()`, `population(n)`, `evaluate(individual)`, `clone(individual)`,
    `map(function, individuals)`, `mate(a, b)`, `mutate(individual)`, `select(population, k)`,
    `survive(parents, offspring, k)`, `express(individual)`, which returns the network,
    `to_vector(individual)` and `from_vector(vector, like)`. `evolve` calls the aliases, so DEAP's
    `register` and `decorate` take effect.

    `context` and `rng` are what operators are given, and `seed` fixes the run. `preset` is the
    `Preset` in use, and `recipe.settings` spells the chosen parts as text.
    """

    def __init__(self, context: Context, preset: Preset, recipe: Recipe, seed: int) -> None:
        self._own: dict[str, Any] = {}  # the plain aliases, as they were made
        self._named: dict[str, Operator] = {}  # the operator that each name stands for
        self._registered: set[str] = set()  # the names of functions that are not our operators
        self._chains: list[Steps] = []
        self._handover = Handover()
        # Called once, before the caller first replaces one of `ALIASES`. Decorating is not that.
        self.before_replacing: Callable[[Toolbox], None] | None = None
        self.operators: list[Operator] = []  # every one that was ever bound
        self.context, self.preset, self.recipe, self.seed = context, preset, recipe, seed
        self.rng = random.Random(seed)
        # No alias is given an argument by position, which a decorator would have to pass on.
        self.register("individual", self._individual)
        # `evolve` names its own size. Other loops need a population, even under CMA-ES.
        usual_size = preset.for_other_operators().population_size
        self.register("population", self._population, n=usual_size)
        self.register("clone", _clone)
        self.register("evaluate", context.evaluator.evaluate)
        self.register("map", _batch_map)
        self.register("express", context.genotype.network)
        self.register("to_vector", context.to_vector)
        self.register("from_vector", context.from_vector)
        self._own = {name: getattr(self, name) for name in PLAIN_ALIASES}
        self._registered.clear()

    @property
    def problem(self) -> Problem:
        """The problem that the networks are evolved for."""
        return self.context.genotype.problem

    @property
    def progress(self) -> float:
        """0 to 1. Schedules read it; `evolve` moves it, and so can a script's own loop."""
        return self.context.progress

    @progress.setter
    def progress(self, value: float) -> None:
        self.context.progress = number("progress", value, 0, 1)

    def is_own(self, alias: str) -> bool:
        """Return whether one of `PLAIN_ALIASES` is still as `make_toolbox` made it."""
        return getattr(self, alias) is self._own[alias]

    def blank_individual(self) -> Individual:
        """Return an individual of the class, and with the kind of fitness, that a run makes."""
        if self.is_own("individual") and self.is_own("population"):
            return self.context.adopt(self.context.genotype.individual_class())
        with seeded_globals(self.seed):
            self.rng.seed(self.seed)
            return self.population(n=1)[0]

    def check_aliases(self) -> None:
        """Refuse an alias that `evolve` could not call, or one that it never would."""
        for alias in (*ALIASES, *PLAIN_ALIASES):
            if not hasattr(self, alias):
                raise InputError(f"the toolbox has no {alias!r}, which evolve calls; register one")
        running = [each for alias in ALIASES for each in self.steps(alias).operators]
        for operator in running:
            if operator.missing:
                name = operator.missing[0]
                raise InputError(f"{operator.label} was registered without the setting {name!r}")
        if not self._registered.isdisjoint(ALIASES):
            return  # the caller's own function may call any alias
        kinds = ALIASES.values()
        known = {*kinds, *(part.name for kind in kinds for part in registry.installed(kind))}
        for name in sorted(self._registered & known - {*PLAIN_ALIASES}):
            if hasattr(self, name) and self._named.get(name) not in running:
                raise InputError(
                    f"{name!r} is registered, but is none of this toolbox's operators, so evolve "
                    "would never call it; register it as mate, mutate, select or survive"
                )

    def use_own_map(self) -> None:
        self.map = self._own["map"]

    def steps(self, alias: str) -> Steps:
        """Return the operators behind one of `ALIASES`."""
        return getattr(self, alias).func

    @cached_property
    def runs_other_code(self) -> bool:
        """Whether a generation calls code from outside this package, an objective aside."""
        genotype = self.context.genotype
        parts: list[Any] = [type(genotype), type(genotype.encoding)]
        parts += [each.function for each in self.operators]
        parts += [each for each in self.context.evaluator.objectives if callable(each)]
        settings = [value for each in self.operators for value in each.settings.values()]
        parts += [getattr(each, "function", each) for each in settings if _is_code(each)]
        return not all(map(is_built_in, parts)) or not all(map(self.is_own, PLAIN_ALIASES))

    @cached_property
    def mutates_apart(self) -> bool:
        """Whether each child is mutated from a seed of its own, so that cores can share the work.

        Every mutation that was ever bound counts, since a decorator hides the one that it wraps.
        """
        shapes = {each.shape for each in self.operators if each.kind == "mutation"}
        learner = self.context.genotype.learner
        return shapes == {Shape.INDIVIDUAL} and isinstance(learner, TrainsOnThreads)

    def bind(self, kind: str, label: str, chosen: Use, *, complete: bool = True) -> Operator:
        """Give an operator its settings, and this toolbox's `rng` and `context`."""
        operator = Operator(kind, label, chosen, self.rng, self.context, complete=complete)
        self.operators.append(operator)
        return operator

    def chain(self, operators: list[Operator]) -> Steps:
        """Return operators as one alias, which follows later changes to their own names."""
        self._chains.append(Steps(operators, self.context, self._handover))
        return self._chains[-1]

    def name(self, name: str, operator: Operator) -> None:
        """Make an operator an alias of its own, unless the name means something else here."""
        if name in self._named or not hasattr(self, name):
            self._named[name] = operator
            self.register(name, Steps([operator], self.context, self._handover))

    def decorate(self, alias: str, *decorators: Callable[..., Any]) -> None:
        """Wrap an alias, as DEAP does."""
        waiting, self.before_replacing = self.before_replacing, None
        try:
            super().decorate(alias, *decorators)
        finally:
            self.before_replacing = waiting

    def is_registered(self, alias: str) -> bool:
        """Return whether the caller has replaced or decorated an alias."""
        return alias in self._registered

    def __fingerprint__(self) -> None:
        """A run is identified by each alias, not again by a function that names the toolbox."""

    def __setattr__(self, name: str, value: Any) -> None:
        """`register` and `decorate` end here."""
        named = vars(self).get("_named", {})
        if name in ALIASES and (prepare := self.before_replacing):
            self.before_replacing = None
            prepare(self)
        if isinstance(value, partial) and not isinstance(value.func, Steps):
            self._registered.add(name)
        if name in ALIASES or name in named:
            value = self._as_steps(name, value)
        elif name in vars(self).get("_own", {}) and name != "map":
            self.recipe.settings[name] = str(_unwrapped(value))
        super().__setattr__(name, value)
        for derived in ("runs_other_code", "mutates_apart"):
            self.__dict__.pop(derived, None)

    def _individual(self) -> Individual:
        return self.context.new_individual(self.rng)

    def _population(self, size: int | None = None, *, n: int) -> list[Individual]:
        return tools.initRepeat(list, self.individual, n if size is None else size)

    def _as_steps(self, name: str, value: Any) -> Any:
        chosen = _unwrapped(value)
        if isinstance(chosen.part, Steps) and not chosen.settings:
            steps = chosen.part
        else:
            kind = ALIASES.get(name) or self._named[name].kind
            label = f"the {kind} {chosen.name!r}"
            if not callable(chosen.part):
                raise InputError(f"{name} is {value!r}; register a function")
            if unmet := lacking(chosen.part, self.context):
                raise InputError(f"{label} needs {min(unmet)!r}, which this toolbox does not have")
            operator = self.bind(kind, label, chosen, complete=False)
            steps = Steps([operator], self.context, self._handover, registered=True)
        if name in self._named and steps.operators != [self._named[name]]:
            if len(steps.operators) != 1:
                raise InputError(
                    f"{name} stands for one operator; register a list as mate or mutate"
                )
            for chain in self._chains:
                chain.replace(self._named[name], steps.operators[0])
            self._named[name] = steps.operators[0]
        alias = partial(steps)
        alias.__name__ = name  # type: ignore[attr-defined]
        aliases: dict[str, Any] = {**vars(self), name: alias}
        for each in filter(aliases.__contains__, ALIASES):
            spellings = (operator.spelling for operator in aliases[each].func.operators)
            self.recipe.settings[each] = ", ".join(spellings)
        if not isinstance(chosen.part, Steps):
            self.recipe.chosen.add(name)
        return alias


def _is_code(setting: Any) -> bool:
    return callable(setting) or isinstance(setting, Schedule)


def _unwrapped(alias: Any) -> Use:
    if type(alias) is partial and not alias.args:
        return use(alias.func, **alias.keywords)
    return use(alias)


def _clone(individual: Individual) -> Individual:
    return individual.__deepcopy__({})


def _batch_map(function: Callable[..., Any], *iterables: Iterable[Any]) -> list[Any]:
    """Like `map`, but the toolbox's own `evaluate` takes the whole generation at once."""
    method = getattr(function, "func", function)
    if getattr(method, "__func__", None) is Evaluator.evaluate:
        return method.__self__.fitnesses(list(*iterables))  # type: ignore[union-attr]
    return list(map(function, *iterables))
