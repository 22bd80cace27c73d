"""A run's folder is replaced whole or not at all, spares the user's files, and leaks nothing."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pnn_deap import safe_files
from pnn_deap.cli.main import build_parser, main
from pnn_deap.cli.runs import open_run
from pnn_deap.errors import InputError
from pnn_deap.run_folders.folder import model_file

RELEASED = Path(__file__).parents[1] / "released/0.1.0"
OUT, TABLE = Path("out"), Path("table.csv")


@pytest.fixture(autouse=True)
def in_a_folder_with_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(safe_files, "_RENAME_PAUSES", (0, 0))
    TABLE.write_text("x,y\n" + "".join(f"{n},{n}.25\n" for n in range(9)))
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def fake_fit(text, *names, table=TABLE, during=lambda run: None):
    """Go through all that a command does with its folder, with `text` in every file."""
    arguments = ["fit", str(table), "--target", "y", "--seed", "1", "--out", "out", "--overwrite"]
    args = build_parser().parse_args(arguments)
    args.arguments = arguments
    with open_run(args, "name") as run:
        run.state_file("checkpoint.json").write_text(text)
        for name in ("model.json", "summary.json", *names):
            (run.folder / name).write_text(text)
        during(run)


def visible(folder=OUT):
    paths = [path for path in folder.iterdir() if path.name[0] != "." and path.name != "run.json"]
    return {path.name: path.is_file() and path.read_text() for path in paths}


def everything(folder=OUT):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def a_run(text, *names):
    return dict.fromkeys(["checkpoint.json", "model.json", "summary.json", *names], text)


def killed_at(step, action):
    """Run `action` in a process that dies at its `step`th change to a folder. Say if it did."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    steps = itertools.count()

    def die(event, _):
        if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and next(steps) == step:
            os._exit(9)

    try:
        sys.addaudithook(die)
        action()
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_leaves_the_old_run_or_the_new():
    old, new = (
        a_run("old", "old.png") | {"mine": "mine"},
        a_run("new", "new.png") | {"mine": "mine"},
    )
    ends = []
    for step in itertools.count():
        shutil.rmtree(OUT, ignore_errors=True)
        fake_fit("old", "old.png")
        (OUT / "mine").write_text("mine")
        if not killed_at(step, lambda: fake_fit("new", "new.png")):
            break
        assert (OUT / "model.json").read_text() in ("old", "new")
        ends.append(model_file(OUT).read_text())
        assert visible() == (old if ends[-1] == "old" else new)
        fake_fit("third")
        assert sorted(os.listdir(OUT)) == sorted([*a_run("third"), "mine", "run.json"])
    assert visible() == new
    assert ends == ["old"] * ends.count("old") + ["new"] * ends.count("new") and len(set(ends)) == 2


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "full"), ValueError(), InputError()])
def test_a_failed_replacement_leaves_the_old_run(failure):
    def fail(run):
        run.saved = True
        raise failure

    fake_fit("old", "old.png")
    with pytest.raises(type(failure)):
        fake_fit("new", "new.png", during=fail)
    assert visible() == a_run("old", "old.png")


def test_a_file_that_another_program_holds_stops_the_replacement_before_it_starts(monkeypatch):
    def replace(source, destination, replace=os.replace):
        if destination == OUT / "open.csv":
            raise PermissionError(errno.EACCES, "in use", str(destination))
        replace(source, destination)

    fake_fit("old", "open.csv")
    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(os, "replace", replace)
        fake_fit("new", "open.csv")
    assert visible() == a_run("old", "open.csv")
    assert main(["resume", "out"]) == 0
    assert visible() == a_run("new", "open.csv")


@pytest.mark.parametrize("name", ["mine.csv", "result.csv", "model.json", "checkpoint-copy.json"])
def test_a_file_that_the_user_wrote_or_changed_is_never_replaced_or_removed(name):
    fake_fit("old", "result.csv")
    (OUT / name).write_text("mine")
    before = visible()
    with pytest.raises(InputError, match="is in the way"):
        fake_fit("new", name)
    assert visible() == before
    if name != "model.json":
        fake_fit("new")
        assert visible() == a_run("new") | {name: "mine"}


def test_a_result_that_is_the_next_runs_source_is_kept():
    fake_fit("old", "result.csv")
    with pytest.raises(InputError, match="own source"):
        fake_fit("new", "result.csv", table=OUT / "result.csv")
    fake_fit("new", table=OUT / "result.csv")
    assert visible() == a_run("new") | {"result.csv": "old"}


@pytest.mark.parametrize("from_its_copy", [False, True])
def test_a_folder_of_the_first_release_is_replaced(from_its_copy):
    shutil.copytree(RELEASED / "fit-run", OUT)
    fake_fit("new", table=OUT / "input/flats.csv" if from_its_copy else TABLE)
    assert visible() == a_run("new") | ({"input": False} if from_its_copy else {})


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_nothing_is_more_open_than_the_table_and_no_copy_of_it_stays(mode):
    def look(run):
        (copy,) = OUT.rglob("table.csv")
        assert copy.read_bytes() == TABLE.read_bytes()
        assert (copy.stat().st_mode & 0o777, copy.parent.stat().st_mode & 0o777) == (0o600, 0o700)

    TABLE.chmod(mode)
    for text in ("first", "second"):
        fake_fit(text, "backtest.csv", during=look)
        assert sorted(os.listdir(OUT)) == sorted([*a_run(text, "backtest.csv"), "run.json"])
        assert {(OUT / name).stat().st_mode & 0o777 for name in visible()} == {mode}


def test_a_replaced_result_stays_as_private_as_it_was():
    fake_fit("old")
    (OUT / "model.json").chmod(0o600)
    fake_fit("new")
    assert (OUT / "model.json").stat().st_mode & 0o777 == 0o600


def test_no_file_of_a_real_fit_holds_the_rows():
    rows = np.random.default_rng(0).uniform(1, 9, (60, 2)).round(7)
    np.savetxt(TABLE, rows, fmt="%.7f", delimiter=",", header="x,y", comments="")
    assert main(["fit", "table.csv", "--target=y", "--generations=1", "--quiet", "--out=out"]) == 0
    stored = b"".join(everything().values())
    # A model may keep a few landmarks of a column, such as its least value and its median.
    assert sum(str(value).encode() in stored for value in rows.flat) < 10


def test_a_closed_pipe_does_not_stop_a_run():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "pnn_deap", "run", "xor", "--generations=1", "--out=out"]
    assert subprocess.run(command, stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    assert json.loads((OUT / "run.json").read_text())["finished"] and (OUT / "fit.png").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "pnn_deap", "--version"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "error: <stdout>: No space left on device\n")


def test_text_that_the_encoding_lacks_is_escaped():
    command = [sys.executable, "-m", "pnn_deap", "plugins", "list", "--kind", "survival"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, stdout=-1)
    assert done.returncode == 0 and b"elitism" in done.stdout


def test_forecasting_again_replaces_only_an_earlier_forecast(capsys):
    shutil.copytree(RELEASED / "forecast-run", OUT)
    again = ["--model", "out", "--overwrite", "--out"]
    assert main(["forecast", RELEASED / "load.csv", *again, "out"]) == 0
    shutil.copy(RELEASED / "load.csv", "forecast.csv")
    assert main(["forecast", "forecast.csv", *again, "."]) == 1
    assert "own source" in capsys.readouterr().err
    assert main(["forecast", RELEASED / "load.csv", *again, "."]) == 1
    assert Path("forecast.csv").read_bytes() == (RELEASED / "load.csv").read_bytes()
    fake_fit("new", "forecast.csv")
    assert visible() == a_run("new", "forecast.csv")


@pytest.mark.parametrize(
    ("form", "name"), [("python", "model.py"), ("c", "model.c"), ("onnx", "model.onnx")]
)
def test_an_export_replaces_only_an_export_or_a_named_file_of_its_format(form, name):
    export = ["export", shutil.copy(RELEASED / "regressor.json", "model.json"), "--format", form]
    assert [main(export), main(export), main([*export, "--overwrite"])] == [0, 1, 0]
    Path(name).write_text("mine")
    before = everything(Path())
    for out in ([], ["--out", "table.csv"], ["--out", "model.json"]):
        assert main([*export, *out, "--overwrite"]) == 1
    assert everything(Path()) == before
