"""The part of a C export that turns a category's name into its input."""

from collections.abc import Callable

from pnn_deap.export.interface import Interface
from pnn_deap.files.features.cells import level_places
from pnn_deap.files.features.kinds import Text

# The usual ways to write a missing cell. `predict` knows more by a pattern, which C cannot match.
_MARKERS = "? - -- . * na n/a n.a. #n/a <na> nan nat nil null none missing unknown"

# A template, in which ${p} is the export's prefix and ${P} is the same in capitals.
LOOKUP = """
static inline int ${p}_is_level(const char *text, const char *key) {
    for (;; text++) {
        if (*text == ' ') continue;
        if ((*text >= 'A' && *text <= 'Z' ? *text + ('a' - 'A') : *text) != *key) return 0;
        if (!*key++) return 1;
    }
}

${P}_FUNCTION double ${p}_level(int input, const char *text) {
    int i, count = (int)(sizeof ${p}_levels / sizeof *${p}_levels);
    double unseen = NAN;
    for (i = 0; i < count; i++) {
        if (${p}_levels[i].input != input) continue;
        if (!${p}_levels[i].key) unseen = ${p}_levels[i].value;
        else if (${p}_is_level(text, ${p}_levels[i].key)) return ${p}_levels[i].value;
    }
    /* The code 02 is the code 2. */
    if (text[0] == '0' && text[1] >= '0' && text[1] <= '9') return ${p}_level(input, text + 1);
    return unseen;
}
"""


def level_rows(
    interface: Interface, string: Callable[[str], str], number: Callable[[float], str]
) -> list[str]:
    """Return the rows of the table that `LOOKUP` searches: (input, key, value).

    `string` and `number` make literals. The row whose key is a null pointer is for new values.
    """
    rows = []
    for column, inputs in interface.features.blocks() if interface.features else ():
        if isinstance(column, Text):
            keys = [(string(key), place) for key, place in _keys(column).items()]
            for i, values in enumerate(column.table().T.tolist(), inputs.start):
                rows += [f"{{{i}, {key}, {number(values[at])}}}," for key, at in [*keys, ("0", -1)]]
    return rows


def _keys(column: Text) -> dict[str, int]:
    """Return each spelling that `predict` knows, as C will see it: only ASCII is lowered there."""
    places = level_places(column.levels)
    keys = {f"{key}.0": place for key, place in places.items() if key.isdecimal()}
    keys |= dict.fromkeys(_MARKERS.split(), places[""]) if "" in places else {}
    for place, level in enumerate(column.levels):
        keys[level.encode(errors="replace").lower().decode().replace(" ", "")] = place
    return keys | places
