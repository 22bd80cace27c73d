"""The clock here is a count of the objective's calls, so no test depends on the machine."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat

import pytest

import pnn_deap as pnn
from pnn_deap.deadlines import timed_by
from tests.small_runs import on_objective, outcome, parabola_error

ENDLESS = {"generations": 10**6, "target": 0, "population_size": 10}


class Rig:
    def __init__(self, seconds_a_call):
        self.calls, self.seconds_a_call = [], seconds_a_call

    def clock(self):
        return len(self.calls) * self.seconds_a_call

    def evolve(self, **options):
        calls = self.calls
        toolbox = on_objective(lambda network: calls.append(1) or parabola_error(network))
        with timed_by(self.clock):
            return pnn.evolve(toolbox, **ENDLESS | options)


@pytest.fixture(params=[False, True], ids=["at home", "on workers"])
def executor(request):
    with ThreadPoolExecutor(2) as pool:
        yield pool if request.param else None


@pytest.mark.parametrize("islands", [1, 3])
@pytest.mark.parametrize(("seconds_a_call", "limit"), [(0.01, 4), (0.125, 0.25)])
def test_the_limit_holds_to_a_second(seconds_a_call, limit, islands, executor):
    rig = Rig(seconds_a_call)
    result = rig.evolve(time_limit=limit, islands=islands, executor=executor)
    assert result.stop_reason == "time_limit"
    assert limit - 0.5 <= rig.clock() <= limit + 1.25
    assert result.evaluations == len(rig.calls)
    assert len(result.logbook) == result.generations + 1


def test_a_first_generation_of_slow_calls_is_cut_short(executor):
    rig = Rig(1.0)
    result = rig.evolve(time_limit=5, population_size=50, executor=executor)
    assert 5 <= rig.clock() <= 8
    assert (result.generations, len(result.population)) == (0, 50)


@pytest.mark.parametrize("islands", [4, 8])
@pytest.mark.parametrize("size", [3, 50])
def test_islands_that_take_turns_leave_each_other_time(islands, size, executor):
    rig = Rig(0.2)
    rig.evolve(time_limit=6, islands=islands, population_size=size, executor=executor)
    assert 5 <= rig.clock() <= 7.25


@pytest.mark.parametrize("islands", [1, 4])
@pytest.mark.parametrize("problem", ["objective", "rows"])
def test_the_limit_holds_in_the_callers_own_evaluate(problem, islands, executor):
    rig = Rig(0.2)
    toolbox = (
        pnn.make_toolbox("f1(side=8)", preset="paper") if problem == "rows" else on_objective()
    )
    toolbox.register("evaluate", lambda each: rig.calls.append(1) or (float(len(rig.calls)),))
    with timed_by(rig.clock):
        options = ENDLESS | {"population_size": 50, "islands": islands, "executor": executor}
        assert pnn.evolve(toolbox, time_limit=3, **options).stop_reason == "time_limit"
    assert 3 <= rig.clock() <= 4.25


def test_a_batch_cut_by_both_budget_and_time_gives_each_child_its_own_value():
    def value(individual):
        return (1 + hash(individual.genes) % 1000,)

    calls = []
    toolbox = pnn.make_toolbox("f1(side=8)", preset="paper", seed=1, mutate="bit_flip(rate=0.5)")
    toolbox.register("evaluate", lambda each: calls.append(1) or value(each))
    with ThreadPoolExecutor(2) as pool, timed_by(lambda: 0.1 * len(calls)):
        options = {"population_size": 50, "evaluations": 80, "target": 0, "executor": pool}
        result = pnn.evolve(toolbox, time_limit=5.5, **options)
    assert 50 < len(calls) < 80
    assert all(each.fitness.values == value(each) for each in result.population)


def test_islands_in_other_processes_heed_a_deadline_that_is_overdue():
    readings = chain([0], repeat(10))
    with pnn.open_executor(jobs=2) as pool, timed_by(readings.__next__):
        options = ENDLESS | {"population_size": 50, "islands": 2, "executor": pool}
        result = pnn.evolve(on_objective(), time_limit=1, **options)
    assert result.evaluations == 4  # on each island one network, and its test for noise


def test_a_generation_that_would_end_late_is_not_begun():
    generations = []

    def slow(generation):
        generations.append(1)

    toolbox = pnn.make_toolbox("f1(side=8)", preset="paper", mutate=slow, seed=1)
    with timed_by(lambda: 4 * len(generations)):
        result = pnn.evolve(toolbox, time_limit=10, **ENDLESS)
    assert (result.stop_reason, result.generations) == ("time_limit", 2)


@pytest.mark.parametrize("islands", [1, 3])
@pytest.mark.parametrize("length", [{"generations": 30}, {"evaluations": 200}])
def test_a_limit_that_is_not_reached_changes_nothing(islands, length, executor):
    options = length | {"islands": islands, "migration_interval": 12, "executor": executor}
    assert outcome(Rig(0.001).evolve(time_limit=100, **options)) == outcome(
        Rig(0).evolve(**options)
    )


def test_islands_that_were_stopped_between_migrations_resume_exactly(tmp_path):
    def run(clock, **options):
        toolbox = pnn.make_toolbox("f1(side=8)", preset="paper", seed=1)
        with timed_by(clock):
            return pnn.evolve(
                toolbox, generations=60, target=0, islands=2, migration_interval=40, **options
            )

    ticks = iter(range(1000))  # a second passes at each look
    stopped = run(ticks.__next__, time_limit=16, checkpoint=tmp_path / "run.json")
    assert 0 < stopped.generations < 40
    assert outcome(run(float, checkpoint=tmp_path / "run.json")) == outcome(run(float))


def test_without_time_a_front_holds_the_result_alone_and_can_be_completed_later():
    result = pnn.evolve(pnn.make_toolbox("f1(side=8)", preset="paper", seed=1), generations=3)
    assert result.front_within(0) == [result.network]
    assert len(result.front) > 1 and result.network in result.front


def test_a_bar_is_full_when_the_run_ends_early_by_choice(capsys):
    toolbox = pnn.make_toolbox("f1(side=8)", preset="paper", seed=1)
    pnn.evolve(toolbox, generations=1000, patience=2, progress="mine")
    assert capsys.readouterr().err.split("\r")[-1].startswith("mine: 100%")


def test_a_first_generation_that_is_slow_to_make_is_cut_short():
    made, toolbox = [], pnn.make_toolbox("f1(side=8)", seed=0)
    toolbox.decorate("individual", lambda make: lambda: made.append(1) or make())
    with timed_by(lambda: len(made)):
        result = pnn.evolve(toolbox, time_limit=3, population_size=20)
    assert len(made) <= 5 and (result.generations, len(result.population)) == (0, 20)
