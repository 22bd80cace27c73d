"""A run's states as plain data, and back."""

import math
from collections.abc import Callable
from copy import copy
from typing import Any, Literal

import msgspec

from pnn_deap.binding.aliases import Toolbox
from pnn_deap.errors import InputError
from pnn_deap.evaluation.rating import Rating
from pnn_deap.evolution.state import State
from pnn_deap.genotypes.individual import Individual
from pnn_deap.networks.learner import Score
from pnn_deap.plain_values import packed, unpacked

Number = float | Literal["inf", "-inf", "nan"]  # JSON has no such numbers


class IndividualRecord(msgspec.Struct, array_like=True):
    nodes: list[list[Any]]
    shared: list[Any]
    strategy: list[Number]
    costs: list[Number] | Number  # minus the weighted fitness; version 1 has a single number
    attributes: Any = None


class RatingRecord(msgspec.Struct, array_like=True):
    nodes: list[list[Any]]
    shared: list[Any]
    score: tuple[Number, Number]
    values: list[Number]


class StateRecord(msgspec.Struct):
    """Individuals are positions in one list, as several states and places hold the same one."""

    population: list[int]
    front: list[int]
    best: int
    winner: int | None
    improved_at: int
    improved_to: Number
    # Version 2 adds the rest.
    evaluations: int = 0
    busy_at: int = 0
    noisy: bool = False
    retested_at: int = 0
    pareto: list[int] = []
    validated: int | None = None
    validated_error: Number = "inf"
    row: Any = None
    remembered: list[RatingRecord] = []
    operator_states: Any = None
    outcomes: list[tuple[int, int]] = []


def spell(number: Any) -> Any:
    return number if math.isfinite(number) else str(float(number))


def to_records(states: list[State]) -> tuple[list[IndividualRecord], list[StateRecord]]:
    individuals: list[IndividualRecord] = []
    places: dict[int, int] = {}

    def place(each: Any) -> int:
        if id(each) not in places:
            places[id(each)] = len(individuals)
            individuals.append(_individual_record(each))
        return places[id(each)]

    return individuals, [_state_record(state, place) for state in states]


def _individual_record(individual: Any) -> IndividualRecord:
    try:
        attributes = packed(individual.attributes) if individual.attributes else None
    except InputError as error:
        names = ", ".join(individual.attributes)
        raise InputError(f"an individual has the attributes {names}, and {error}") from None
    costs = [spell(-merit) for merit in individual.fitness.wvalues]
    strategy = list(map(spell, individual.strategy))
    return IndividualRecord(list(individual), individual.shared, strategy, costs, attributes)


def _state_record(state: State, place: Callable[[Any], int]) -> StateRecord:
    remembered: list[Any] = [
        [nodes, shared, list(map(spell, rating.score)), list(map(spell, rating.values))]
        for (nodes, shared), rating in state.remembered.items()
    ]
    return StateRecord(
        population=list(map(place, state.population)),
        front=list(map(place, state.front.values())),
        best=place(state.best),
        winner=None if state.winner is None else place(state.winner),
        improved_at=state.improved_at,
        improved_to=spell(state.improved_to),
        evaluations=state.evaluations,
        busy_at=state.busy_at,
        noisy=state.noisy,
        retested_at=state.retested_at,
        pareto=list(map(place, state.pareto)),
        validated=None if state.validated is None else place(state.validated),
        validated_error=spell(state.validated_error),
        row=packed(state.row),
        remembered=remembered,
        operator_states=packed(state.operator_states),
        outcomes=[(place(parent), place(child)) for parent, child in state.outcomes],
    )


def from_records(
    individuals: list[IndividualRecord],
    states: list[StateRecord],
    generation: int,
    toolbox: Toolbox,
    version: int,
) -> list[State]:
    blank = toolbox.blank_individual()
    made = {i: _individual(each, blank, toolbox, version) for i, each in enumerate(individuals)}

    def at(place: int) -> Individual:
        if place not in made:
            raise InputError(f"it has no individual {place}")
        return made[place]

    return [
        State(
            generation=generation,
            population=list(map(at, record.population)),
            evaluations=record.evaluations,
            busy_at=record.busy_at,
            noisy=record.noisy,
            retested_at=record.retested_at,
            front={toolbox.context.size(each): each for each in map(at, record.front)},
            pareto=list(map(at, record.pareto)),
            best=at(record.best),
            winner=None if record.winner is None else at(record.winner),
            validated=None if record.validated is None else at(record.validated),
            validated_error=float(record.validated_error),
            improved_at=record.improved_at,
            improved_to=float(record.improved_to),
            row=unpacked(record.row) or {},
            remembered={
                (_tuples(each.nodes), _tuples(each.shared)): Rating(
                    Score(*map(float, each.score)), tuple(map(float, each.values))
                )
                for each in record.remembered
            },
            operator_states=unpacked(record.operator_states) or {},
            outcomes=[(at(parent), at(child)) for parent, child in record.outcomes],
        )
        for record in states
    ]


def _individual(
    record: IndividualRecord, blank: Individual, toolbox: Toolbox, version: int
) -> Individual:
    individual, nodes, shared = copy(blank), _tuples(record.nodes), _tuples(record.shared)
    if version == 1:
        upgraded = toolbox.context.genotype.upgraded(nodes, shared, version)
        nodes, shared = upgraded, upgraded.shared
    individual[:], individual.shared = nodes, shared
    individual.strategy = tuple(map(float, record.strategy))
    vars(individual).update(unpacked(record.attributes) or {})
    costs = record.costs if isinstance(record.costs, list) else [record.costs]
    if "nan" in costs or len(costs) != len(individual.fitness.weights):
        raise InputError(f"an individual is invalid: its fitness is {costs}")
    if fault := toolbox.context.fault(individual):
        raise InputError(f"an individual is invalid: {fault}")
    individual.fitness.wvalues = tuple(-float(cost) for cost in costs)
    return individual


def _tuples(genes: Any) -> Any:
    return tuple(map(_tuples, genes)) if isinstance(genes, list) else genes
