"""The overview's rows for a fitted model: predict, save, load and export."""

import pickle
from functools import cache, partial
from itertools import product

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

import pnn_deap as pnn
from experiments.benchmarks.generated import label, table
from experiments.benchmarks.harness import reference_mlp
from experiments.benchmarks.rows import Row, measure
from experiments.benchmarks.search_rows import built_in


@cache
def fitted(genotype, shape):
    """Return our estimator, and an MLP of the same width. Their errors do not matter here."""
    X, y, *_ = table(*shape)
    ours = pnn.PNNRegressor(genotype=genotype, generations=1, population_size=2, random_state=0)
    width = max(1, ours.fit(X, y).network_.n_hidden)
    return ours, reference_mlp(width=width, iterations=2).fit(X, y)


def predict_rows(quick, folder):
    shape = (40 if quick else 500), 10

    def predict(side, genotype, rows):
        ours, mlp = fitted(genotype, shape)
        X = table(rows, shape[1]).X
        work = partial((mlp if side == "MLP" else ours).predict, X)
        if side == "onnxruntime":
            pnn.export_model(ours, folder / "predict.onnx")
            session = onnxruntime.InferenceSession(folder / "predict.onnx")
            work = partial(session.run, ["prediction"], {"inputs": X})
        note = f"{ours.network_.n_hidden} nodes" if side == "ours" else ""
        if rows == 1:
            work()
        return measure(work, quick)[0]._replace(note=note)

    for part, rows in product(built_in("genotype"), [1] if quick else [1, 1_000_000]):
        ours, *peers = (
            partial(predict, side, part.unique_name, rows)
            for side in ("ours", "MLP", "onnxruntime")
        )
        name = f"predict: {part.name}, {label((rows, shape[1]))}"
        yield Row(name, ours, dict(zip(("MLP as wide", "onnxruntime"), peers)))


def write_mlp_as_onnx(mlp, path):
    """The least that an exporter can do: three nodes, from the onnx package's own helpers."""
    arrays = dict(zip(("w", "v", "b", "c"), mlp.coefs_ + mlp.intercepts_))
    nodes = [
        helper.make_node("Gemm", ["x", "w", "b"], ["sum"]),
        helper.make_node("Tanh", ["sum"], ["hidden"]),
        helper.make_node("Gemm", ["hidden", "v", "c"], ["y"]),
    ]
    x, y = (helper.make_tensor_value_info(n, onnx.TensorProto.DOUBLE, [None, None]) for n in "xy")
    weights = [numpy_helper.from_array(np.asarray(array), n) for n, array in arrays.items()]
    onnx.save(helper.make_model(helper.make_graph(nodes, "mlp", [x], [y], weights)), path)


def file_rows(quick, folder):
    """One genotype for each kind of network: the files hold networks, not genes."""
    saved, pickled = folder / "model.json", folder / "mlp.pickle"

    def timing(work, genotype, shape):
        ours, mlp = fitted(genotype, shape)
        pnn.save(ours.network_, saved)
        pickled.write_bytes(pickle.dumps(mlp))
        return measure(partial(work, ours.network_, mlp), quick)[0]

    def export(suffix):
        return (
            lambda network, _: pnn.export_model(network, folder / f"model.{suffix}"),
            "onnx.helper",
            lambda _, mlp: write_mlp_as_onnx(mlp, folder / "mlp.onnx"),
        )

    jobs = {
        "save": (
            lambda network, _: pnn.save(network, saved),
            "pickle",
            lambda _, mlp: pickled.write_bytes(pickle.dumps(mlp)),
        ),
        "load": (
            lambda *_: pnn.load(saved),
            "pickle",
            lambda *_: pickle.loads(pickled.read_bytes()),
        ),
        **{f"export .{suffix}": export(suffix) for suffix in ("onnx", "c", "py")},
    }
    sizes = [(40, 10)] if quick else [(500, 10), (500, 50)]
    for shape, genotype, job in product(sizes, ("pnn", "layers"), jobs):
        ours, peer, theirs = jobs[job]
        yield Row(
            f"{job}: {genotype}, {shape[1]} inputs",
            partial(timing, ours, genotype, shape),
            {peer: partial(timing, theirs, genotype, shape)},
        )
