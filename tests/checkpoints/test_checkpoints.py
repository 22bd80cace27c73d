import errno
import gc
import json
import math
import os
import random
import shutil
import signal
import sys

import numpy as np
import pytest
from deap import tools

import pnn_deap as pnn
from pnn_deap.checkpoints import checkpoint, stored_log
from pnn_deap.problems import named
from tests.fixtures import stored_run
from tests.small_runs import GENOTYPES, on_objective, outcome, paper, parabola_error, stop_at

SHORT = {"generations": 12, "population_size": 10, "target": 0}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.json"


@pytest.fixture
def every_generation(monkeypatch):
    monkeypatch.setattr(checkpoint, "_SECONDS", 0)
    monkeypatch.setattr(checkpoint, "_SHARE", math.inf)


def assert_resumes(make, path, at, **options):
    unbroken = pnn.evolve(make(), **options)
    first = pnn.evolve(make(), checkpoint=path, callbacks=stop_at(at), **options)
    assert at <= first.generations < unbroken.generations
    seen = []
    resumed = pnn.evolve(make(), checkpoint=path, callbacks=seen.append, **options)
    assert seen[0].generations == first.generations
    assert outcome(resumed) == outcome(unbroken)


@pytest.mark.parametrize("genotype", GENOTYPES)
def test_every_genotype_resumes_bit_for_bit(genotype, path):
    def make():
        return pnn.make_toolbox("parity3", genotype, seed=3)

    assert_resumes(make, path, 1, generations=3, population_size=4, target=0)


@pytest.mark.parametrize(
    "parts",
    [
        {"encoding": "gray(bits=64)"},
        {"encoding": "real", "mutate": "self_adaptive"},
        {"select": pnn.use(tools.selTournament, tournsize=2)},
        {"mutate": ["bit_flip", lambda each: (random.shuffle(each), (each,))[1]]},
    ],
)
@pytest.mark.parametrize("islands", [1, 3])
def test_other_parts_and_islands_resume(parts, islands, path):
    assert_resumes(lambda: paper(**parts), path, 5, islands=islands, **SHORT)


@pytest.mark.parametrize("islands", [1, 2])
def test_patience_is_counted_across_a_resume(path, islands):
    options = {"generations": 400, "patience": 9, "target": 0, "population_size": 6}
    options |= {"islands": islands, "migration_interval": 2}
    end = pnn.evolve(paper(), **options)
    assert end.stop_reason == "patience"
    assert_resumes(paper, path, end.generations - 4, **options)


def test_an_objective_that_draws_and_fails_resumes(path):
    def noisy(network):
        return math.nan if random.random() < 0.5 else parabola_error(network) + np.random.rand()

    assert_resumes(lambda: on_objective(noisy), path, 5, **SHORT)


def test_a_finished_run_returns_at_once(path):
    first = pnn.evolve(paper(), checkpoint=path, **SHORT)
    toolbox = paper()
    toolbox.context.learner.errors = pytest.fail
    assert outcome(pnn.evolve(toolbox, checkpoint=path, **SHORT)) == outcome(first)
    assert os.listdir(path.parent) == [path.name]


def test_a_time_limit_is_for_one_call(path):
    assert pnn.evolve(paper(), checkpoint=path, time_limit=0, **SHORT).stop_reason == "time_limit"
    assert pnn.evolve(paper(), checkpoint=path, **SHORT).generations == 12


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ZeroDivisionError])
@pytest.mark.parametrize("call", [25, 31, 44])
def test_a_failure_inside_a_generation_loses_nothing(failure, call, path):
    calls = iter(range(10**6))

    def objective(network):
        if next(calls) == call:
            raise failure
        return parabola_error(network)

    with pytest.raises(failure) as raised:
        pnn.evolve(on_objective(objective), checkpoint=path, **SHORT)
    assert raised.traceback[-1].name == "objective"
    resumed = pnn.evolve(on_objective(objective), checkpoint=path, **SHORT)
    assert outcome(resumed) == outcome(pnn.evolve(on_objective(), **SHORT))


@pytest.mark.parametrize("islands", [1, 2])
def test_an_interrupt_at_any_line_loses_nothing(tmp_path, islands):
    options = {"generations": 4, "population_size": 4, "target": 0, "islands": islands}
    expected = outcome(pnn.evolve(paper(), **options))
    watched = ("state.py", "island.py", "archipelago.py", "stored_log.py", "checkpoint.py")

    def interrupt_after(lines):
        def trace(frame, event, _):
            nonlocal lines
            if not frame.f_code.co_filename.endswith(watched):
                return None
            lines -= event == "line"
            if lines < 0:
                raise KeyboardInterrupt
            return trace

        def begin(_):  # once there is a generation to keep
            sys.settrace(trace)

        return begin

    for lines in range(0, 150, 5):
        path, before = tmp_path / f"{lines}.json", sys.gettrace()
        try:
            with pytest.raises(KeyboardInterrupt):
                pnn.evolve(paper(), checkpoint=path, callbacks=interrupt_after(lines), **options)
        finally:
            sys.settrace(before)
        assert outcome(pnn.evolve(paper(), checkpoint=path, **options)) == expected


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_abandons_the_generation_and_returns_the_best(number, path):
    handler, toolbox, reached = signal.getsignal(number), paper(), []

    def stall(*_):
        signal.raise_signal(number)
        reached.append("the rest of the generation")

    def sabotage(result):
        if result.generations == 3:
            toolbox.register("select", stall)

    result = pnn.evolve(toolbox, checkpoint=path, callbacks=sabotage, on_interrupt="stop", **SHORT)
    assert (result.stop_reason, result.generations, reached) == ("interrupted", 3, [])
    assert signal.getsignal(number) == handler
    resumed = pnn.evolve(paper(), checkpoint=path, **SHORT)
    assert outcome(resumed) == outcome(pnn.evolve(paper(), **SHORT))


def regression(last=3.0):
    return pnn.Regression([[0], [1], [2]], [1.0, 0.0, last])


@pytest.mark.parametrize(
    ("parts", "options", "cause"),
    [
        ({"problem": regression(3.0000001)}, {}, "the data changed"),
        ({"seed": 2}, {}, "seed was 1 and is now 2"),
        ({"encoding": "gray"}, {}, "encoding was binary and is now gray"),
        ({"mutate": "bit_flip(rate=0.5)"}, {}, r"mutate was .* now bit_flip\(rate=0.5\)"),
        ({}, {"generations": 13}, "generations was 12 and is now 13"),
        ({}, {"islands": 2}, "islands was 1 and is now 2"),
    ],
)
def test_another_run_is_refused_with_the_cause(parts, options, cause, path):
    pnn.evolve(paper(regression()), checkpoint=path, callbacks=stop_at(5), **SHORT)
    before = path.read_bytes()
    with pytest.raises(pnn.InputError, match=cause):
        pnn.evolve(paper(**{"problem": regression()} | parts), checkpoint=path, **SHORT | options)
    assert path.read_bytes() == before


def test_another_objective_is_refused_but_a_noisy_one_is_not(path):
    pnn.evolve(on_objective(), checkpoint=path, **SHORT)
    with pytest.raises(pnn.InputError, match="the objective changed"):
        pnn.evolve(on_objective(lambda net: 1 + parabola_error(net)), checkpoint=path, **SHORT)
    noise = np.random.default_rng(0)
    noisy = on_objective(lambda net: noise.random() + parabola_error(net))
    assert pnn.evolve(noisy, checkpoint=path, **SHORT).generations == 12


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text[:-40], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: text.replace('"improved_at":', '"improved_at":1'), "checksum"),
        (lambda text: text.replace('"version":2', '"version":3', 1), "newer"),
        (lambda text: "my notes", "not a pnn-deap checkpoint"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(edit, cause, path):
    pnn.evolve(paper(), checkpoint=path, **SHORT)
    path.write_text(text := edit(path.read_text()))
    with pytest.raises(pnn.InputError, match=cause):
        pnn.evolve(paper(), checkpoint=path, **SHORT)
    assert path.read_text() == text


def test_a_new_plugin_version_warns(path):
    pnn.evolve(paper(), checkpoint=path, **SHORT)
    toolbox = paper()
    for note in toolbox.recipe.plugins:
        note["version"] = "99"
    with pytest.warns(UserWarning, match="continues with 99"):
        pnn.evolve(toolbox, checkpoint=path, **SHORT)


def test_a_full_disk_leaves_the_last_good_checkpoint(path, monkeypatch, every_generation):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*run\.json"):

        def fill(result):
            if result.generations == 5:
                patch.setattr(os, "fsync", full)

        pnn.evolve(paper(), checkpoint=path, callbacks=fill, **SHORT)
    assert os.listdir(path.parent) == [path.name]
    assert json.loads(path.read_text())["run"]["generation"] == 4
    resumed = pnn.evolve(paper(), checkpoint=path, **SHORT)
    assert outcome(resumed) == outcome(pnn.evolve(paper(), **SHORT))


def test_two_runs_cannot_share_a_checkpoint(path):
    def second(_):
        pnn.evolve(paper(), checkpoint=path, **SHORT)

    with pytest.raises(pnn.InputError, match="in use by another run"):
        pnn.evolve(paper(), checkpoint=path, callbacks=second, **SHORT)


def test_a_long_log_is_written_once(path, monkeypatch, every_generation):
    monkeypatch.setattr(stored_log, "RECENT_ROWS", 7)
    options, archive = SHORT | {"generations": 40}, path.with_name("run.json.log")
    pnn.evolve(paper(), checkpoint=path, callbacks=stop_at(20), **options)
    assert len(json.loads(path.read_text())["run"]["log"]["recent"]) == 5
    archived = archive.read_bytes()
    archive.write_bytes(archived + b"[16,3,0.1")  # killed while appending
    resumed = pnn.evolve(paper(), checkpoint=path, **options)
    assert outcome(resumed) == outcome(pnn.evolve(paper(), **options))
    assert outcome(pnn.evolve(paper(), checkpoint=path, **options)) == outcome(resumed)
    assert archive.read_bytes().startswith(archived)
    archive.write_bytes(archive.read_bytes().replace(b"1", b"2"))
    with pytest.raises(pnn.InputError, match="does not match"):
        pnn.evolve(paper(), checkpoint=path, **options)
    archive.unlink()
    with pytest.raises(pnn.InputError, match="is missing"):
        pnn.evolve(paper(), checkpoint=path, **options)


def test_no_individual_outlives_its_use(path):
    alive = {}

    def count(result):
        if result.generations in (100, 1000):
            gc.collect()
            kind = type(result.individual)
            alive[result.generations] = sum(type(each) is kind for each in gc.get_objects())

    pnn.evolve(paper(), checkpoint=path, callbacks=count, **SHORT | {"generations": 1000})
    assert alive[1000] <= alive[100] + 10  # the front holds one of each size


@pytest.mark.parametrize("version", range(1, checkpoint.VERSION + 1))
@pytest.mark.filterwarnings("ignore:the run began with")
def test_a_checkpoint_of_each_version_continues(version, path):
    shutil.copy(stored_run.FOLDER / f"checkpoint-v{version}.json", path)
    stored, seen = json.loads(path.read_text())["run"]["log"]["recent"], []
    result = stored_run.run(path, callbacks=lambda so_far: seen.append(so_far.generations))
    assert seen == [4, 6, 8]
    assert [list(row.values())[:7] for row in result.logbook[:5]] == stored


def test_a_script_without_a_seed_continues_with_the_stored_one(tmp_path):
    def run(**options):
        return pnn.evolve(pnn.make_toolbox("f1", preset="paper"), generations=10, **options)

    path = tmp_path / "checkpoint.json"
    first = run(checkpoint=path, callbacks=lambda result: result.generations == 4)
    resumed = run(checkpoint=path)
    unbroken = pnn.evolve(pnn.make_toolbox("f1", preset="paper", seed=first.seed), generations=10)
    assert (resumed.seed, resumed.population) == (first.seed, unbroken.population)


@pytest.mark.parametrize(("factor", "resumes"), [(1 + 2**-52, True), (1.1, False)])
def test_a_named_problem_resumes_where_exp_rounds_otherwise(factor, resumes, tmp_path, monkeypatch):
    def run(generations):
        toolbox = pnn.make_toolbox("f2(side=8)", preset="paper", seed=0)
        return pnn.evolve(toolbox, generations=generations, checkpoint=tmp_path / "run.json")

    first, bump = run(2), named._bump
    monkeypatch.setattr(named, "_bump", lambda *where: factor * bump(*where))
    if resumes:
        second = run(4)
        assert second.generations == 4 and (second.problem.Y != first.problem.Y).any()
    else:
        with pytest.raises(pnn.InputError, match="the data changed"):
            run(4)
