"""Every format is run as its users would run it, and must match `predict`."""

import ast
import ctypes
import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

import pnn_deap as pnn
from pnn_deap.cli.main import main
from pnn_deap.export import export_model
from pnn_deap.files.features import Features
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.kernels import TRANSFERS
from pnn_deap.networks.projection.network import ProjectionNetwork
from pnn_deap.networks.scaling import Scaling
from pnn_deap.table_models.model import TableModel

HOSTILE = (
    '"""\nraise SystemExit(3)\n"""',
    "*/ #error injected\n/*",
    "'); import os; ('\\",
    "??/\r??) %s {x} {0} sigmoid(",
    "größe 温度 \u202e\U0001f600",
    "",
)
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
DOUBLES = np.ctypeslib.ndpointer(np.float64, flags="C")


def scaling(inputs=3, outputs=1, **fields):
    rng = np.random.default_rng(0)
    if "classes" not in fields:
        fields |= {
            "output_offset": rng.normal(0, 9, outputs),
            "output_scale": np.full(outputs, 7.0),
        }
    return Scaling.identity(
        inputs,
        outputs,
        input_offset=rng.normal(size=inputs),
        input_scale=rng.uniform(0.5, 2, inputs),
        input_limits=np.outer([-2.0, 3.0], np.ones(inputs)),
        **fields,
    )


def projection(scale, nodes=4):
    normal, n, k = np.random.default_rng(1).normal, scale.n_inputs, scale.n_outputs
    return ProjectionNetwork.from_nodes(
        normal(size=(nodes, n + 1)),
        normal(0, 4, nodes),
        normal(0, 0.3, nodes),
        normal(size=(nodes, k)),
        scale,
        radius=1.5,
        h=0.7,
        relevance=normal(size=n) * (np.arange(n) != 1),
        bend=np.resize([0.7, 0.0, -0.3, 0.0], n),
        bias=normal(0, 0.1, k),
        linear=normal(size=(n, k)),
    )


def local(scale, nodes=4):
    """Each node reads two of the three inputs, and the last input has a trend."""
    network = projection(scale)
    parts = {name: getattr(network, name)[:nodes] for name in ("w", "mu", "beta", "v")}
    parts["w"] = parts["w"] * (1 - np.eye(nodes, 4))
    return replace(network, local=True, bent_linear=True, monotonic=np.array([0, 0, 1.0]), **parts)


def graph(scale, feedback):
    """Random wiring with every transfer, a node with only a bias and one with nothing at all."""
    rng, nodes, base = np.random.default_rng(2), 8 + scale.n_outputs, 1 + scale.n_inputs
    weights = rng.normal(0, 0.6, (nodes, base + 2 * nodes))
    weights *= rng.random(weights.shape) < 0.7
    weights[:, base : base + nodes] *= np.tri(nodes, k=-1)
    weights[:, base + nodes :] *= 0.4 * feedback
    weights[1, 1:] = weights[3] = 0
    return GraphNetwork.from_matrix(
        scale, (*TRANSFERS[:4], *TRANSFERS[1:], *TRANSFERS)[:nodes], weights
    )


def table():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "id": np.arange(60),
            HOSTILE[0]: np.where(rng.random(60) < 0.2, np.nan, rng.normal(size=60)),
            "width": rng.normal(size=60),
            HOSTILE[1]: rng.choice([*HOSTILE[2:5], None], 60),
            "kind": rng.choice(["a", "b"], 60),
            "when": pd.date_range("2020-01-01", periods=60, freq="149h"),
            "y": rng.normal(size=60),
        }
    )
    features = Features.learn(frame, "y")
    unlimited = replace(scaling(len(features.names)), input_limits=None)
    return frame, TableModel(features, projection(unlimited))


NETWORKS = {
    "projection": projection(scaling()),
    "paper": ProjectionNetwork.from_nodes([[1, 2], [-1, 1]], [900, -2], [0.1, 0.5], [1, -1]),
    "local nodes": local(scaling(3, 2)),
    "no nodes": local(scaling(), nodes=0),
    "several outputs": projection(scaling(3, 2)),
    "column output": projection(scaling(flat_output=False)),
    "two classes": projection(scaling(classes=(-1, 2**40))),
    "true or false": projection(scaling(classes=(False, True))),
    "fractional classes": projection(scaling(3, 3, classes=(0.5, 1.0, 2.5))),
    "hostile": projection(scaling(6, 6, input_names=HOSTILE, classes=HOSTILE)),
    "wide": projection(scaling(1200), nodes=1),
    "graph": graph(scaling(3, 3, output_names=HOSTILE[:3]), feedback=False),
    "feedback": graph(scaling(3, 2), feedback=True),
    "feedback classes": graph(scaling(classes=("no", "yes")), feedback=True),
    "log link": projection(scaling(3, 2, link="log")),
    "log link, graph": graph(scaling(link="log"), feedback=True),
    "open limits": projection(replace(scaling(), input_limits=[[-2, None, None], [None, 3, None]])),
    "controller": graph(scaling(3, 2, output_limits=[[-2, None], [2, 1]]), feedback=True),
    "constant": GraphNetwork.from_matrix(scaling(1), ["linear"], [[2.5, 0, 0]]),
    "unconnected": GraphNetwork.from_matrix(scaling(1), ["sigmoid"], [[0, 0, 0]]),
    "counter": GraphNetwork.from_matrix(scaling(1), ["linear"], [[1, 0, 0, 1]]),
}


def run_onnx(model, X, folder):
    export_model(model, folder / "m.onnx")
    onnx.checker.check_model(folder / "m.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "m.onnx")
    outputs = session.run(None, {"inputs": X})
    inputs = json.loads(session.get_modelmeta().custom_metadata_map["inputs"])
    return outputs[0], outputs[-1], [name for name, _ in inputs]


def run_python(model, X, folder):
    export_model(model, folder / "m.py")
    module = runpy.run_path(folder / "m.py")
    chances = module.get("predict_proba", module["predict"])(X.tolist())
    return module["predict"](X.tolist()), chances, [name for name, _ in module["INPUTS"]]


def run_c(model, X, folder):
    export_model(model, folder / "m.c")
    command = ["cc", "-std=c99", *STRICT, "-shared", "-fPIC", "m.c", "-o", "m.so", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    library, classes = ctypes.CDLL(folder / "m.so"), model.scaling.classes
    state = [np.zeros(20)] * getattr(model, "has_feedback", False)
    library.pnn_predict.argtypes = [DOUBLES] * (2 + len(state))
    outputs = np.empty((len(X), len(classes) if classes else model.scaling.n_outputs))
    places = [library.pnn_predict(x, y, *state) for x, y in zip(X, outputs)]
    names = (ctypes.c_char_p * (2 * X.shape[1])).in_dll(library, "pnn_inputs")
    names = [name.decode() for name in names[::2]]
    if not classes:
        return outputs.reshape(model.predict(X).shape), None, names
    labels = (ctypes.c_char_p * len(classes)).in_dll(library, "pnn_labels")
    assert [label.decode() for label in labels] == [str(label) for label in classes]
    return [classes[place] for place in places], outputs, names


formats = pytest.mark.parametrize("run", [run_onnx, run_python, run_c])


@formats
@pytest.mark.parametrize("name", NETWORKS)
def test_an_export_matches_predict(run, name, tmp_path):
    network = NETWORKS[name]
    X = np.random.default_rng(4).normal(0, 3, (40, network.scaling.n_inputs))
    X[20] *= 1e6
    predicted, chances, names = run(network, X, tmp_path)
    assert names == list(network.scaling.input_labels)
    if network.scaling.classes:
        assert len(set(predicted)) > 1
        assert list(predicted) == network.predict(X).tolist()
        np.testing.assert_allclose(chances, network.predict_proba(X), atol=1e-10, strict=True)
    else:
        np.testing.assert_allclose(predicted, network.predict(X), 1e-9, 1e-9, strict=True)


@formats
def test_nan_is_an_empty_cell_of_a_table_model(run, tmp_path):
    frame, model = table()
    X = model.inputs(frame)
    for row, (name, inputs) in enumerate(zip(frame.columns[1:-1], model.features.slices)):
        frame.loc[row::7, name] = None
        X[row::7, inputs] = np.nan
    X[:, 1] = np.where(np.isnan(X[:, 0]), 0, X[:, 1])  # the flag is raised for the caller
    predicted, _, names = run(model, X, tmp_path)
    assert names == model.features.names
    np.testing.assert_allclose(predicted, model.predict(frame), 1e-9)
    np.testing.assert_allclose(model.predict(X), model.predict(frame), 1e-12)


def test_python_takes_a_tables_own_cells(tmp_path):
    frame, model = table()
    frame.loc[0, ["kind", "when"]] = "never seen", None
    frame.loc[1, "kind"] = " B"
    export_model(model, tmp_path / "m.py")
    predict = runpy.run_path(tmp_path / "m.py")["predict"]
    as_in_a_file = frame.astype(object).fillna("NA").map(str).to_dict("records")
    for rows in (frame, as_in_a_file):
        np.testing.assert_allclose(predict(rows), model.predict(frame), 1e-9)
    assert predict(as_in_a_file[5]) == pytest.approx(model.predict(frame)[5])
    with pytest.raises(ValueError, match="column 'when'"):
        predict(as_in_a_file[5] | {"when": "01/02/2020"})


def test_python_refuses_bad_rows_and_needs_only_the_standard_library(tmp_path):
    export_model(NETWORKS["projection"], tmp_path / "m.py")
    predict = runpy.run_path(tmp_path / "m.py")["predict"]
    for row, message in ([1, 2], "needs the 3"), ([1, None, 3], "'x2' is nan"):
        with pytest.raises(ValueError, match=message):
            predict(row)
    script = "import runpy; print(runpy.run_path('m.py')['predict']([1, 2, 3]))"
    printed = subprocess.check_output([sys.executable, "-IS", "-c", script], cwd=tmp_path)
    assert ast.literal_eval(printed.decode()) == pytest.approx(
        NETWORKS["projection"].predict([1, 2, 3])[0]
    )


def test_two_c_models_fit_in_one_cpp_program(tmp_path):
    export_model(NETWORKS["constant"], tmp_path / "a.c", prefix="a")
    export_model(NETWORKS["hostile"], tmp_path / "b.c", prefix="b")
    (tmp_path / "main.cpp").write_text('#include "a.c"\n#include "b.c"\n')
    subprocess.run(["c++", *STRICT, "-fsyntax-only", "main.cpp"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("model", "name", "options", "message"),
    [
        (NETWORKS["paper"], "m.txt", {}, "name the format"),
        (NETWORKS["paper"], "m.c", {"format": "pyton"}, "did you mean 'python'"),
        (NETWORKS["paper"], "m.c", {"prefix": "a;b"}, "prefix is 'a;b'"),
        ("model.json", "m.c", {}, "cannot export a str"),
    ],
)
def test_a_refusal_writes_nothing(model, name, options, message, tmp_path):
    with pytest.raises(pnn.InputError, match=message):
        export_model(model, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_the_command_replaces_nothing_unasked(tmp_path, capsys):
    model, out = tmp_path / "model.json", tmp_path / "model.py"
    pnn.save(NETWORKS["paper"], model)
    out.write_text("mine")
    assert main(["export", str(tmp_path), "--format", "python"]) == 1
    assert "not from this command" in capsys.readouterr().err
    assert out.read_text() == "mine"
    export_model(NETWORKS["projection"], out)
    assert main(["export", str(tmp_path), "--format", "python"]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert main(["export", str(model), "--format", "c", "--out", str(model), "--overwrite"]) == 1
    assert main(["export", str(model), "--out", str(out), "--overwrite"]) == 0
    assert runpy.run_path(out)["predict"]([0.3]) == pytest.approx(pnn.load(model).predict([0.3])[0])


def test_two_c_files_include_one_model_and_name_its_categories(tmp_path):
    frame = pd.DataFrame({"c": ["New York", "Örebro", "2", None] * 20, "y": [1.0, 5, 9, 14] * 20})
    model = pnn.PNNRegressor(generations=1, random_state=0).fit(frame[["c"]], frame["y"])
    export_model(model, tmp_path / "m.c")
    cells = ["newyork", "Örebro", "02", "2.0", "", "NA", "#N/A", "n.a.", "--", "nil", "Ayr"]
    (tmp_path / "other.c").write_text('#include "m.c"\n#include "m.c"\n')
    calls = "".join(
        f'x = pnn_level(0, "{cell}"); pnn_predict(&x, &y); printf("%.12g ", y);' for cell in cells
    )
    source = f'#include <stdio.h>\n#include "m.c"\nint main(void) {{ double x, y; {calls} }}\n'
    (tmp_path / "main.c").write_text(source, encoding="utf-8")
    subprocess.run(["cc", *STRICT, "main.c", "other.c", "-o", "m", "-lm"], cwd=tmp_path, check=True)
    printed = list(map(float, subprocess.check_output([tmp_path / "m"]).split()))
    np.testing.assert_allclose(printed, model.predict(pd.DataFrame({"c": cells})), 1e-9)
    assert printed[:5] == pytest.approx([1, 5, 9, 9, 14], abs=0.1)


def test_any_prefix_compiles_with_categories(tmp_path):
    model = pnn.PNNRegressor(generations=1, random_state=0)
    model.fit(pd.DataFrame({"c": ["a", "b"] * 20}), [1.0, 5.0] * 20)
    export_model(model, tmp_path / "m.c", prefix="my_prefix")
    subprocess.run(["cc", *STRICT, "-fsyntax-only", "m.c"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("suffix", [".c", ".onnx"])
@pytest.mark.parametrize("name", ["projection", "fractional classes", "feedback"])
def test_float32_deviates_by_about_as_much_as_is_stated(name, suffix, tmp_path):
    network, path = NETWORKS[name], tmp_path / f"m{suffix}"
    stated = export_model(network, path, precision="float32")
    assert f"is {stated:.2g}, on".encode() in path.read_bytes()
    X = np.random.default_rng(5).uniform(-1, 1, (300, 3))
    exact = network.predict_proba(X) if network.scaling.classes else network.predict(X)
    if suffix == ".onnx":
        narrow = onnxruntime.InferenceSession(path).run(None, {"inputs": X.astype("f4")})[-1]
    else:
        flags = [*STRICT, "-Wdouble-promotion", "-Wfloat-conversion", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, "m.c", "-o", "m.so", "-lm"], cwd=tmp_path, check=True)
        predict = ctypes.CDLL(tmp_path / "m.so").pnn_predict
        predict.argtypes = [np.ctypeslib.ndpointer("f4")] * 3
        narrow, state = np.empty(exact.shape, "f4"), np.zeros(20, "f4")
        for x, y in zip(X.astype("f4"), narrow.reshape(300, -1)):
            predict(x, y, state)
    assert narrow.dtype == np.float32
    assert stated / 5 < np.abs(narrow - exact).max() < 2 * stated < 1e-3
