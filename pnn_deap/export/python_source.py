"""A model as one Python module that needs only the standard library.

A user's text enters it through `ascii` alone, and so only as a string literal.
"""

import ast
import inspect
from typing import Any

from pnn_deap.export.arithmetic import assignments
from pnn_deap.export.functions import called_by
from pnn_deap.export.interface import Interface

_ROWS = """
def _each(rows, finish):
    if hasattr(rows, "columns"):  # a pandas DataFrame
        rows = rows.to_dict("records")
    rows = rows if hasattr(rows, "keys") else list(rows)
    several = not hasattr(rows, "keys") and all(
        hasattr(row, "__len__") and not isinstance(row, str) for row in rows
    )
    state = [0.0] * N_STATE
    results = [finish(step(row, state)) for row in (rows if several else [rows])]
    return results if several else results[0]


def _numbers(row):
    cells = _from_columns(row) if hasattr(row, "keys") else row
    x = [math.nan if cell is None else float(cell) for cell in cells]
    if len(x) != len(INPUTS):
        raise ValueError(f"a row has {len(x)} values; it needs the {len(INPUTS)} in INPUTS")
    for value, (name, _) in zip(x, INPUTS):
        if math.isinf(value) or (value != value and not FILLS_MISSING):
            raise ValueError(f"{name!r} is {value}; pass a finite number")
    return x
"""

_VALUES = '''
def predict(rows):
    """Return the prediction for one row, or a list of them for a list of rows."""
    return _each(rows, lambda y: {result})
'''

_CLASSES = '''
def predict(rows):
    """Return the label for one row, or a list of them for a list of rows."""
    return _each(rows, lambda y: CLASSES[_logits(y).index(max(_logits(y)))])


def predict_proba(rows):
    """Like `predict`, but with a probability for each of CLASSES in place of the label."""
    return _each(rows, _probabilities)


def _logits(y):
    return [0.0] * (len(CLASSES) - len(y)) + y


def _probabilities(y):
    top = max(_logits(y))
    powers = [exp(logit - top) for logit in _logits(y)]
    total = sum(powers)
    return [power / total for power in powers]
'''

_NAMED_INPUTS = """
def _from_columns(row):
    return [row[name] for name, _ in INPUTS]
"""

_TABLE_COLUMNS = """
def _from_columns(row):
    return read_row(COLUMNS, row)
"""


def python_source(interface: Interface) -> str:
    lines, scaling = assignments(interface), interface.network.scaling
    usage = ["A row is a list of numbers, as listed in INPUTS, or a dict by input name."]
    imports, rules = _cell_rules() if interface.features else ([], [])
    constants = [
        _listing("INPUTS", interface.inputs, "  # name, meaning"),
        _listing("CLASSES", interface.classes)
        if interface.classes
        else _listing("OUTPUTS", interface.outputs),
        f"N_STATE = {len(interface.remembered)}",
        f"FILLS_MISSING = {interface.features is not None}",
    ]
    if interface.features:
        usage = [
            "A row is a dict of the table's own cells, by the names in COLUMNS, with dates in ISO",
            "8601. Or it is a list of numbers, as listed in INPUTS. None and NaN are missing.",
        ]
        columns = [c for c in interface.features.to_dict()["columns"] if c["kind"] != "unused"]
        constants.append(_listing("COLUMNS", columns))
    if interface.remembered:
        usage.append("Rows are time steps from a zero state. To go step by step, call `step`.")
    flat = scaling.n_outputs == 1 and scaling.flat_output
    step = [
        "def step(row, state):" if interface.remembered else "def step(row, state=None):",
        '    """Return a list of outputs (logits, for classes), and update the N_STATE numbers."""',
        "    x = _numbers(row)",
        f"    y = [0.0] * {scaling.n_outputs}",
        *(f"    {line}" for line in lines),
        "    return y",
    ]
    head = ['"""A network exported by pnn-deap. Call `predict`.', "", *usage, '"""', ""]
    imports = sorted({*imports, "import math", "from math import exp, log, sqrt, tanh"})
    head += ["from __future__ import annotations", "", *imports, ""]
    parts = [
        "\n".join(head + constants),
        _CLASSES if interface.classes else _VALUES.format(result="y[0]" if flat else "y"),
        "\n".join(step),
        *(
            f"def {name}({f.arguments}):\n    return {f.python}"
            for name, f in called_by(lines).items()
        ),
        _ROWS,
        _TABLE_COLUMNS if interface.features else _NAMED_INPUTS,
        *rules,
    ]
    return "\n\n\n".join(part.strip() for part in parts) + "\n"


def _listing(name: str, items: list[Any], comment: str = "") -> str:
    return "\n".join([f"{name} = [{comment}", *(f"    {item!a}," for item in items), "]"])


def _cell_rules() -> tuple[list[str], list[str]]:
    """Return the imports and the code of the very modules by which `predict` reads a cell."""
    from pnn_deap.export import table_rows
    from pnn_deap.files.features import cells
    from pnn_deap.files.tables import spelling

    imports, parts = [], []
    for module in (spelling, cells, table_rows):
        source = inspect.getsource(module)
        statements = ast.parse(source).body
        found = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
        imports += [line for line in map(ast.unparse, found) if "pnn_deap" not in line]
        code = "\n".join(source.splitlines()[found[-1].end_lineno :])
        # The export is ASCII. Its other characters are in patterns, which read escapes too.
        parts.append(code.encode("ascii", "backslashreplace").decode())
    return imports, parts


def arithmetic_source(interface: Interface) -> str:
    """Return statements that read the list `x` and fill the list `y`."""
    lines = assignments(interface)
    functions = [
        f"def {name}({f.arguments}): return {f.python}" for name, f in called_by(lines).items()
    ]
    return "\n".join([*functions, *map(str, lines)])
