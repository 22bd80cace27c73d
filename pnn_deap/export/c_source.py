"""A model as one C99 file, which is also C++ and needs only <math.h>."""

import hashlib
import re
from string import Template

import numpy as np

from pnn_deap.errors import InputError
from pnn_deap.export.arithmetic import assignments
from pnn_deap.export.c_levels import LOOKUP, level_rows
from pnn_deap.export.functions import FUNCTIONS, called_by
from pnn_deap.export.interface import Interface

_SOFTMAX = """
int best = 0, k;
double top, total = 0.0;
for (k = 1; k < {count}; k++) if (p[k] > p[best]) best = k;
top = p[best];
for (k = 0; k < {count}; k++) total += p[k] = exp(p[k] - top);
for (k = 0; k < {count}; k++) p[k] /= total;
return isnan(total) ? -1 : best;"""


_LINKAGE = """
/* A file that includes this one gets a private copy, so any number of files may. */
#if {private}
#define {upper}_FUNCTION static inline
#define {upper}_NAMES static const char *const
#else
#define {upper}_FUNCTION
#define {upper}_NAMES const char *
#endif
"""


def c_source(
    interface: Interface, prefix: str, *, header: bool = False, float32_note: str | None = None
) -> str:
    """Return the file. With a `float32_note`, which states the deviation, it is in floats."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
        raise InputError(f"prefix is {prefix!r}; use a letter, then letters, digits or _")
    typed = _in_floats if float32_note else str
    upper, classes = prefix.upper(), interface.classes
    names = f"{prefix}_labels" if classes else f"{prefix}_outputs"
    sizes = {"INPUTS": len(interface.inputs), "OUTPUTS": len(interface.outputs)}
    parameters = ["const double *x", "double *p" if classes else "double *y"]
    if interface.remembered:
        sizes["STATE"] = len(interface.remembered)
        parameters.append("double *state")
    signature = typed(f"{'int' if classes else 'void'} {prefix}_predict({', '.join(parameters)})")
    levels = level_rows(interface, _string, lambda value: typed(repr(value)))
    if levels:
        table = "static const struct { int input; const char *key; double value; }"
        levels = [f"{typed(table)} {prefix}_levels[] = {{", *(f"    {row}" for row in levels), "};"]
    included = f"defined {upper}_STATIC || (defined __INCLUDE_LEVEL__ && __INCLUDE_LEVEL__)"
    code = "\n".join(
        [
            "#include <math.h>",
            "",
            *(f"#define {upper}_N_{name} {size}" for name, size in sizes.items()),
            _LINKAGE.format(upper=upper, private="1" if header else included),
            f"{upper}_NAMES {prefix}_inputs[{upper}_N_INPUTS][2] = {{ /* name, meaning */",
            *(f"    {{{_string(name)}, {_string(what)}}}," for name, what in interface.inputs),
            "};",
            f"{upper}_NAMES {names}[{upper}_N_OUTPUTS] = {{",
            *(f"    {_string(name)}," for name in interface.outputs),
            "};",
            *levels,
            Template(typed(LOOKUP)).substitute(p=prefix, P=upper) if levels else "",
            typed(_arithmetic(interface, prefix, signature)),
        ]
    )
    usage = _usage(interface, prefix, names, bool(levels))
    # Two different models with one prefix must clash, and not hide each other.
    guard = f"{upper}_{hashlib.sha256(code.encode()).hexdigest()[:8].upper()}"
    return "\n".join(
        [
            "/* A network exported by pnn-deap. Compile or #include this file, and link with -lm.",
            " *",
            f" * {signature};",
            *(f" *   {line}" for line in usage),
            *([f" * {float32_note}"] if float32_note else []),
            " */",
            f"#ifndef {guard}\n#define {guard}",
            code,
            "#endif\n",
        ]
    )


def _usage(interface: Interface, prefix: str, names: str, has_levels: bool) -> list[str]:
    count = f"{prefix.upper()}_N"
    lines = [f"x: {count}_INPUTS numbers in your own units, as listed in {prefix}_inputs."]
    if has_levels:
        lines.append(f'   For a category, x[i] = {prefix}_level(i, "its name").')
    if interface.features:
        lines.append("   Pass NAN for a missing cell, and do not compile with -ffast-math.")
    if interface.classes:
        lines.append(f"p: receives {count}_OUTPUTS probabilities, in the order of {names}.")
    else:
        lines.append(f"y: receives {count}_OUTPUTS predictions, in the order of {names}.")
    if interface.remembered:
        lines.append(f"state: {count}_STATE numbers, zero at first; each call updates them.")
    if interface.classes:
        lines.append(f"Returns the likeliest class's place in {names}, or -1 if it is undefined.")
    return lines


def _arithmetic(interface: Interface, prefix: str, signature: str) -> str:
    """Return the function that predicts, after those that it calls."""
    lines = assignments(interface)
    reads_inputs = any("x" in line.names for line in lines)
    body = [] if reads_inputs else ["(void)x;"]  # or a compiler would warn
    if interface.classes:  # a lone logit is the second class's, against 0 for the first
        lone = interface.network.scaling.n_outputs == 1
        body += ["double *y = p + 1;", "p[0] = 0.0;"] if lone else ["double *y = p;"]
    declared = set()
    for line in lines:
        new = not line.writes_array and line.target not in declared
        declared.add(line.target)
        text = re.sub(rf"\b({'|'.join(FUNCTIONS)})\(", rf"{prefix}_\1(", str(line))
        body.append(f"double {text};" if new else f"{text};")
    if interface.classes:
        body += _SOFTMAX.format(count=f"{prefix.upper()}_N_OUTPUTS").splitlines()
    code = []
    for name, function in called_by(lines).items():
        arguments = ", ".join(f"double {each}" for each in function.arguments.split(", "))
        head = f"static inline double {prefix}_{name}({arguments})"
        code.append(f"{head} {{\n    return {function.c};\n}}\n")
    code.append(f"{prefix.upper()}_FUNCTION {signature} {{")
    code += [f"    {line}".rstrip() for line in body]
    return "\n".join([*code, "}\n"])


def _in_floats(code: str) -> str:
    """Rewrite code that holds no user's text, so that no step of it is done in doubles."""
    code = re.sub(r"\bdouble\b", "float", code)
    code = re.sub(r"\b(exp|log|sqrt|tanh)\(", r"\1f(", code)
    literal = r"(?<![\w.])\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]?\d+)"
    return re.sub(literal, lambda found: f"{np.float32(found[0])!s}f", code)


def _string(text: str) -> str:
    """Return a UTF-8 literal. `?` is escaped too, since it starts a trigraph."""
    data = text.encode(errors="replace")
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'
