"""People's tables: where the header is, and what each column means.

A column that cannot be typed safely stays text. `to_numbers` and `to_times` refuse it when it is
used, so a column that nobody needs never stops a run.
"""

from pnn_deap.files.tables.cells import locate, to_text
from pnn_deap.files.tables.codes import missing_codes, stated_codes
from pnn_deap.files.tables.dates import Times, to_times
from pnn_deap.files.tables.kinds import column_kind
from pnn_deap.files.tables.names import (
    find_column,
    find_columns,
    is_numbered,
    match_name,
    suggest_name,
)
from pnn_deap.files.tables.numbers import Decimal, Numbers, to_numbers
from pnn_deap.files.tables.reading import read_table, table_notes
from pnn_deap.files.tables.spelling import MISSING, is_missing
from pnn_deap.files.tables.writing import write_table
