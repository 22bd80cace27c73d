import csv
import json
import os
import subprocess
import sys

import pytest

import pnn_deap as pnn
from pnn_deap.cli.compiling import compile_notice
from pnn_deap.cli.main import main
from pnn_deap.evolution import island
from pnn_deap.parallel import archipelago
from pnn_deap.plots import run_figures
from tests.small_runs import GENOTYPES

QUICK = ["run", "f1(side=6)", "--preset", "paper", "--generations", "3", "--quiet"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def blank_figures(monkeypatch):
    monkeypatch.setattr(
        run_figures, "save_run_figures", lambda _, to, seconds: (to / "fit.png").touch()
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_leaves_a_complete_folder(tmp_path, capsys):
    assert main(["run", "f1", "--seed", "1", "--target", "0.03"]) == 0
    printed, folder = capsys.readouterr(), tmp_path / "runs" / "f1-1"
    network = pnn.load(folder / "model.json")
    assert printed.out.startswith(network.describe())
    assert "evolving" in printed.err
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["error"] == pnn.make_problem("f1").error(network) < 0.03
    assert (summary["seed"], summary["stop_reason"]) == (1, "target")
    assert summary["n_hidden"] == network.n_hidden
    log = list(csv.DictReader((folder / "log.csv").read_text().splitlines()))
    assert [int(row["gen"]) for row in log] == list(range(summary["generations"] + 1))
    figures = {"learning.png", "front.png", "fit.png"}
    records = {"model.json", "summary.json", "log.csv", "checkpoint.json", "run.json"}
    assert set(os.listdir(folder)) == figures | records
    assert all((folder / name).read_bytes().startswith(b"\x89PNG") for name in figures)


@pytest.mark.parametrize("genotype", GENOTYPES)
def test_every_genotype_runs(genotype, tmp_path, blank_figures):
    arguments = ["--genotype", genotype, "--generations", "1", "--population-size", "3"]
    assert main(["run", "xor", *arguments, "--seed", "1", "--out", "out"]) == 0
    assert set(pnn.load(tmp_path / "out/model.json").predict([[0, 1], [1, 1]])) <= {0, 1}


@pytest.mark.parametrize(("problem", "genotype"), [("xor", "direct"), ("sequence110", "joint")])
def test_a_graph_run_draws_its_wiring(problem, genotype, tmp_path):
    assert main(["run", problem, "--genotype", genotype, "--generations", "0", "--out", "."]) == 0
    drawn = {path.stem for path in tmp_path.glob("*.png")}
    assert drawn == {"learning", "front", "fit", "wiring"}


def test_parts_are_given_as_text(tmp_path, blank_figures):
    parts = ["--encoding", "gray(bits=12)", "--mutate", "bit_flip(rate=0.1), add_random"]
    parts += ["--mutate", "delete_worst", "--survive", "plus", "--patience", "7"]
    assert main([*QUICK, *parts, "--population-size", "5", "--out", "out"]) == 0
    settings = json.loads((tmp_path / "out/summary.json").read_text())["settings"]
    assert settings["mutate"] == "bit_flip(rate=0.1), add_random, delete_worst"
    assert (settings["encoding"], settings["survive"]) == ("gray(bits=12)", "plus")
    assert (settings["population_size"], settings["patience"]) == (5, 7)


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


def test_a_budget_is_kept_and_an_unmet_target_is_said(tmp_path, blank_figures, capsys):
    paper = ["run", "f1(side=6)", "--preset", "paper(population_size=10)", "--evaluations", "55"]
    assert main([*paper, "--target", "1e-9", "--out", "out"]) == 0
    summary = summary_of(tmp_path / "out")
    assert (summary["evaluations"], summary["stop_reason"]) == (55, "evaluations")
    assert not summary["target_met"] and "target of 1e-09 was NOT met" in capsys.readouterr().out
    assert main([*paper, "--target", "100", "--out", "met"]) == 0
    assert summary_of(tmp_path / "met")["target_met"] and "NOT" not in capsys.readouterr().out


def test_two_objectives_leave_each_network_of_the_front(tmp_path):
    arguments = ["--objectives", "error,nodes", "--generations", "30", "--seed", "1"]
    assert main([*QUICK, *arguments, "--out", "."]) == 0
    rows = list(csv.DictReader((tmp_path / "pareto.csv").read_text().splitlines()))
    assert len(rows) > 1 and (tmp_path / "pareto.png").exists()
    for row in rows:
        network = pnn.load(row["model"])
        error = pnn.make_problem("f1(side=6)").error(network)
        assert (error, network.n_hidden) == (
            pytest.approx(float(row["error"]), rel=1e-4),
            float(row["nodes"]),
        )


@pytest.mark.parametrize("preset", ["paper", "hybrid"])
def test_a_run_starts_from_a_saved_network(preset, tmp_path, blank_figures):
    common = ["run", "f1(side=9)", "--preset", preset, "--quiet", "--generations"]
    assert main([*common, "15", "--seed", "1", "--out", "first"]) == 0
    assert main([*common, "0", "--seed", "2", "--start", "first", "--out", "next"]) == 0
    first, second = (summary_of(tmp_path / name)["error"] for name in ("first", "next"))
    assert second == pytest.approx(first, rel=1e-3)


def test_a_validation_problem_chooses_the_result(blank_figures, capsys):
    assert main([*QUICK, "--validation", "f1(side=9)", "--generations", "20", "--out", "."]) == 0
    error = pnn.make_problem("f1(side=9)").error(pnn.load("model.json"))
    assert f"validation problem: {error:.4g}" in capsys.readouterr().out


def test_a_drawn_seed_repeats_the_run(tmp_path, blank_figures):
    assert main(QUICK) == 0
    first, second = tmp_path / "runs/f1-side-6-1", tmp_path / "runs/f1-side-6-2"
    seed = json.loads((first / "summary.json").read_text())["seed"]
    assert main([*QUICK, "--seed", str(seed)]) == 0
    assert (first / "model.json").read_bytes() == (second / "model.json").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--encoding", "grey"], "did you mean 'gray'"),
        (["--mutate", "bit_flip(rate=2)"], "rate is 2"),
        (["--population-size", "1"], "population_size is 1"),
        (["--generations", "-1"], "generations is -1"),
        (["--objectives", "eror"], "did you mean 'error'"),
        (["--preset", "papr"], "did you mean 'paper'"),
        (["--start", "none.json"], "No such file"),
        (["--islands", "0"], "islands is 0"),
        (["--jobs", "0"], "jobs is 0"),
        (["--seed", "-1"], "seed is -1"),
        (["--scheduler", " "], "scheduler is empty"),
    ],
)
def test_bad_input_gets_one_line_and_no_folder(arguments, message, tmp_path, capsys):
    assert main([*QUICK, *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not os.listdir(tmp_path)


def test_overwrite_is_asked_for_and_spares_other_files(tmp_path, blank_figures, monkeypatch):
    out = tmp_path / "out"
    assert main([*QUICK, "--out", "out"]) == 0
    for name in ("notes.txt", "mine.png", "mine.csv"):
        (out / name).write_text("mine")
    before = contents(out)
    assert main([*QUICK, "--out", "out"]) == 1
    assert main([*QUICK, "--out", "out", "--overwrite", "--population-size", "1"]) == 1
    assert contents(out) == before
    monkeypatch.setattr(run_figures, "save_run_figures", lambda *_: None)
    assert main([*QUICK, "--out", "out", "--overwrite", "--generations", "2"]) == 0
    assert json.loads((out / "summary.json").read_text())["generations"] == 2
    assert before.keys() - contents(out).keys() == {out / "fit.png"}


def test_a_file_added_while_the_run_goes_on_is_not_the_runs(tmp_path, blank_figures, monkeypatch):
    mine = tmp_path / "out/mine.png"

    def step_and_add_a_file(*given):
        mine.touch()
        return island.next_state(*given)

    with monkeypatch.context() as patch:
        patch.setattr(archipelago, "next_state", step_and_add_a_file)
        assert main([*QUICK, "--out", "out"]) == 0
    assert main([*QUICK, "--out", "out", "--overwrite"]) == 0
    assert mine.exists()


def test_overwrite_never_takes_a_file_that_no_run_wrote(tmp_path, capsys):
    (tmp_path / "log.csv").write_text("mine")
    assert main([*QUICK, "--out", ".", "--overwrite"]) == 1
    assert main([*QUICK, "--out", "log.csv"]) == 1
    assert "not from a run" in capsys.readouterr().err
    assert contents(tmp_path) == {tmp_path / "log.csv": b"mine"}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pnn_deap", "run", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "--mutate" in shown.stdout and "argparse" in imported
    assert not imported & {"numba", "matplotlib", "pandas", "sklearn", "distributed"}


def test_compiling_is_announced_once(capsys, monkeypatch):
    import pnn_deap.kernels.compiled as compiled

    monkeypatch.delitem(sys.modules, compiled.__name__)
    monkeypatch.setattr(pnn.kernels, "compiled", compiled)
    with compile_notice():
        from pnn_deap.kernels.compiled import njit

        assert not capsys.readouterr().err
        assert njit(lambda: 1)() + njit(lambda: 2)() == 3
    assert capsys.readouterr().err.count("Compiling") == 1
