"""Wires a problem, a genotype, an encoding and operators into a DEAP toolbox."""

import random
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from pnn_deap import registry
from pnn_deap.binding.aliases import ALIASES, Toolbox
from pnn_deap.binding.operator import Operator, lacking
from pnn_deap.binding.parts import Loaded, Parts, build_encoding
from pnn_deap.binding.signatures import build, mutation_settings
from pnn_deap.binding.steps import Steps
from pnn_deap.checks import whole_number
from pnn_deap.context import Context
from pnn_deap.errors import InputError
from pnn_deap.evaluation.evaluator import Evaluator
from pnn_deap.evaluation.measurer import refuse_own_scoring
from pnn_deap.evaluation.objectives import checked_objectives
from pnn_deap.methods.nsga2 import FRONT_POPULATION
from pnn_deap.methods.variation import with_room_for
from pnn_deap.presets import Preset, uses_of
from pnn_deap.problems.base import Problem
from pnn_deap.settings import Use, one_use, use
from pnn_deap.streams import is_built_in

_BY_ONE_VALUE = {
    *("sigma_truncation", "roulette", "tournament"),
    *("elitism", "plus", "comma", "round_robin", "best_per_size", "speciation", "one_to_one"),
}


def make_problem(problem: Any) -> Problem:
    """Return the problem for a name, a `use(name, **settings)`, or a problem itself."""
    return Parts().problem(problem)


def make_toolbox(
    problem: Any,
    genotype: Any = "pnn",
    *,
    preset: Any = "hybrid",
    encoding: Any = None,
    mate: Any = None,
    mutate: Any = None,
    select: Any = None,
    survive: Any = None,
    objectives: Any = None,
    seed: int | None = None,
) -> Toolbox:
    """Return a DEAP toolbox that evolves networks for `problem`.

    Each part is a name, a callable or `use(name_or_callable, **settings)`; one left as None
    comes from the preset. `mate` and `mutate` also take a list, applied in order, in which `...`
    stands for the preset's own. `use(preset, **changes)` changes a preset as `Preset.but` does.

    `objectives` are "error", "nodes", "parameters" or functions of a network, all minimised.
    Without any, the fitness is the genotype's own. `seed=None` takes one draw from `random`.
    """
    parts = Parts()
    problem = parts.problem(problem)
    problem.check_searchable()
    chosen = parts.genotype(genotype)
    plan, planner = parts.preset(preset, chosen, problem)
    # A preset means its own package's parts, whoever else has claimed their names since.
    sources = planner.source, chosen.source
    home = [*(source.package for source in sources if source), registry.OWN_PACKAGE]

    given = {"mate": mate, "mutate": mutate, "select": select, "survive": survive}
    given = {alias: choice for alias, choice in given.items() if choice is not None}
    others = {"encoding": encoding, "objectives": objectives, "seed": seed}
    parts.recipe.chosen = {*given, *(name for name, each in others.items() if each is not None)}
    seed = random.getrandbits(32) if seed is None else whole_number("seed", seed, 0, 2**63 - 1)
    objectives = checked_objectives(plan.objectives if objectives is None else objectives)
    if objectives:
        parts.recipe.settings["objectives"] = ", ".join(Use(each).name for each in objectives)
    if given or len(objectives) > 1:
        plan = plan.for_other_operators()
    if len(objectives) > 1:
        plan = _for_several_objectives(plan, planner.use.settings)

    code = parts.load(
        "encoding",
        one_use("encoding", plan.encoding if encoding is None else encoding),
        home if encoding is None else (),
    )
    parts.note(code)
    parts.recipe.settings["encoding"] = str(code.use)
    genes = build(
        chosen.label,
        _genotype_class(chosen, plan, planner),
        plan.genotype_settings | chosen.use.settings,
        problem,
        build_encoding(code, plan.encoding_settings),
    )
    refuse_own_scoring(genes)
    toolbox = Toolbox(Context(genes, Evaluator(genes, objectives)), plan, parts.recipe, seed)
    for alias in ALIASES:
        _wire(toolbox, parts, alias, given.get(alias), home)
    if plan.as_population:
        toolbox.before_replacing = partial(_rewire_as_population, parts, home)
    return toolbox


def bind_operator(toolbox: Toolbox, kind: str, chosen: Use) -> Operator:
    """Return one more operator for this toolbox, which no alias calls yet."""
    parts = Parts()
    parts.recipe.settings |= toolbox.recipe.settings
    return _bound(toolbox, parts, kind, parts.load(kind, chosen), ())


def _for_several_objectives(plan: Preset, changed: Collection[str]) -> Preset:
    """Put NSGA-II in the place of parts that read one value, unless the caller asked for them."""
    for alias, part in {"select": "crowded_tournament", "survive": "non_dominated"}.items():
        names = {use(each).name for each in uses_of(getattr(plan, alias))}
        if alias not in changed and names <= _BY_ONE_VALUE:
            plan = plan.but(**{alias: part})
    if "population_size" in changed or plan.population_size >= FRONT_POPULATION:
        return plan
    return with_room_for(plan, FRONT_POPULATION)


def _rewire_as_population(parts: Parts, home: Sequence[str], toolbox: Toolbox) -> None:
    """Make a registered operator mean what it would as an argument of `make_toolbox`."""
    changes, toolbox.preset = toolbox.preset.as_population, toolbox.preset.for_other_operators()
    for alias in ALIASES:
        if alias in changes and not toolbox.is_registered(alias):
            _wire(toolbox, parts, alias, None, home)


def _genotype_class(chosen: Loaded, plan: Preset, planner: Loaded) -> Any:
    if plan.genotype is None or issubclass(chosen.part, plan.genotype):
        return chosen.part
    if is_built_in(plan.genotype) and not is_built_in(chosen.part):
        needed = f"{plan.genotype.__module__}.{plan.genotype.__name__}"
        raise InputError(
            f"{planner.label} lays out the genes in its own way, so it would not use "
            f"{chosen.label}; subclass {needed} instead, or choose another preset"
        )
    return plan.genotype


def _wire(toolbox: Toolbox, parts: Parts, alias: str, given: Any, home: Sequence[str]) -> None:
    """Register one of the four aliases, and each of its named operators by itself."""
    kind, context = ALIASES[alias], toolbox.context
    defaults = parts.operators(kind, getattr(toolbox.preset, alias), context, home)
    wanted = defaults
    if kind in ("mutation", "crossover") and isinstance(given, list | tuple):
        wanted = []
        for entry in given:
            wanted += defaults if entry is ... else parts.operators(kind, entry, context)
    elif given is not None:
        wanted = parts.operators(kind, given, context)

    # The preset's operators keep their own aliases even where others replace them.
    unused = [each for each in defaults if not any(each is used for used in wanted)]
    spare = [each for each in unused if not lacking(each.part, context)]
    operators = [_bound(toolbox, parts, kind, each, home) for each in spare + wanted]
    for each, operator in zip(spare + wanted, operators):
        if each.source:
            toolbox.name(each.source.name, operator)
    for each in wanted:
        parts.note(each)
    toolbox.register(alias, toolbox.chain(operators[len(spare) :]))


def _bound(
    toolbox: Toolbox, parts: Parts, kind: str, each: Loaded, home: Sequence[str]
) -> Operator:
    parts.refuse_if_unfit(each, kind, toolbox.context)
    settings = dict(each.use.settings)
    for name, default in mutation_settings(each.part).items():
        inner = parts.operators("mutation", settings.get(name, default), toolbox.context, home)
        if not inner:
            raise InputError(f"{each.label}: {name} is empty; name at least one mutation")
        bound = [_bound(toolbox, parts, "mutation", one_of, home) for one_of in inner]
        settings[name] = [Steps([operator], toolbox.context) for operator in bound]
    operator = toolbox.bind(kind, each.label, Use(each.part, settings))
    operator.spelling = str(each.use)
    return operator
