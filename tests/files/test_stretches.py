"""Leaping over plain rows must give what judging every row gives."""

import random

import pandas as pd
import pytest

from pnn_deap.errors import InputError
from pnn_deap.files.tables import read_table, stretches, table_notes, text

WORDS = ["York", '"New, York"', '"say ""hi"""', '""', "NA", "names", "Köln"]
ODD_LINES = [
    *("", " ", "# a,1,2", "%a,1,2", "// a,1,2", '"# a",1,2', " # a,1,2", "name,x,y", '"name",x,y'),
    *("Sales", "Sales,,", ",,", '"","",""', ",,7", "a, , ", "a,1", "a,1,2,", "a,1,2,# note"),
    *('5" pipe,1,2', 'a"b,1,2"', '"a"b,1,2', "Total,1,2", "\nMean:,1,2", "\nother,p,q", "a,1,2,3"),
    '"one\ntwo",1,2',
    '"many\n' + "a,1,2\n" * 80 + 'lines",1,2',
    '"never closed,1,2',
]


def outcome(path):
    try:
        frame = read_table(path)
    except InputError as error:
        return str(error)
    return frame.to_csv(), frame.dtypes.tolist(), table_notes(frame)


@pytest.mark.parametrize("separator", [",", ";", " "])
@pytest.mark.parametrize("odd", ODD_LINES, ids=lambda line: line[:16])
def test_an_odd_line_among_plain_rows_is_judged_as_ever(odd, separator, tmp_path, monkeypatch):
    rng = random.Random(odd)
    rows = [f"{rng.choice(WORDS)},{rng.random():.2f},{i}" for i in range(700)]
    for place in (450, rng.randrange(600, 701)):
        rows.insert(place, odd)
    content = "\n".join(["Sales", "name,x,y", *rows]) + rng.choice(["", "\n", "\nSource: us\n"])
    (path := tmp_path / "table.csv").write_bytes(content.replace(",", separator).encode())
    monkeypatch.setattr(stretches, "_BLOCK_BYTES", 1000)
    leaping = outcome(path)
    monkeypatch.setattr(text, "plain_stretches", lambda *_: {})
    assert leaping == outcome(path)


@pytest.mark.parametrize("row", ["{0},{0}.5", '"a, {0}","{0}"', "{0}   {0}.5", "{0}, b", "{0}"])
def test_few_rows_of_a_clean_file_are_judged_one_by_one(row, tmp_path, monkeypatch):
    judged, data_rows = [], text.data_rows

    def counting(rows, *arguments, **options):
        judged.extend(rows)
        return data_rows(judged, *arguments, **options)

    monkeypatch.setattr(text, "data_rows", counting)
    (path := tmp_path / "table.csv").write_text("\n".join(map(row.format, ["x", *range(5000)])))
    assert read_table(path, header=1).index.equals(pd.RangeIndex(2, 5002))
    assert len(judged) < 400
