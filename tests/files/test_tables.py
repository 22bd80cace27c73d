import bz2
import contextlib
import csv
import datetime as dt
import gzip
import io
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnn_deap.errors import InputError
from pnn_deap.files import tables
from pnn_deap.files.tables import (
    find_column,
    read_table,
    table_notes,
    to_numbers,
    to_times,
    write_table,
)

NAMES = ["date", "city", "size", "price"]
ROWS = [
    ["2024-01-05", "Málaga", "12.5", "1200"],
    ["2024-01-13", "New York", "-3.25", "950"],
    ["2024-02-01", "Köln", "40.0", "30400"],
    ["2024-02-20", "Málaga", "7.75", "2100"],
]
PIECES = ["", " ", "a", "1", "2.5", "1,234", "?", "-", '"', "Total", "01/02/2024", "5 kg", "#"]


def joined(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def respelled(column, cells, separator=","):
    rows = [[*r[:column], cell, *r[column + 1 :]] for r, cell in zip(ROWS, cells, strict=True)]
    return joined([NAMES, *rows], separator)


CLEAN, BODY = joined([NAMES, *ROWS]), joined(ROWS)
VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"]},
    "nfd": CLEAN.replace("á", "a\u0301"),
    "nul": CLEAN.replace("Köln", "Köln\0"),
    **{f"split by {s!r}": joined([NAMES, *ROWS], s) for s in [";", "\t", "|", ", ", " ; "]},
    "aligned": joined([NAMES, *ROWS], "   ").replace("New York", '"New York"'),
    "quoted": joined([[f'"{cell}"' for cell in row] for row in [NAMES, *ROWS]]),
    "sep line": "sep=;\n" + joined([NAMES, *ROWS], ";"),
    "title": "Flats, as sold\n\n" + CLEAN,
    "details": "Exported,2024-03-01\nRows,4\n\n" + CLEAN,
    "comments": "# made by a logger, version 2\n# site 4\n" + CLEAN,
    "group names": "When,Where,Flat,Flat\n" + CLEAN,
    "units": "date,city,size,price\n,,m2,EUR\n" + BODY,
    "dashes for units": "date,city,size,price\n-,-,-,-\n" + BODY,
    "empty rows": CLEAN.replace("950\n", "950\n\n  \n,,,\n") + ",,,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "header again": CLEAN.replace("950\n", "950\ndate,city,size,price\n"),
    "total": CLEAN + "Total,,57,34650\n",
    "total in text column": CLEAN + ",Total,57,34650\n",
    "footnote": CLEAN + "\nSource: the land registry\n",
    "fence": f"```csv\n{CLEAN}```\n",
    "commented rows": CLEAN.replace("950\n", "950\n#2024-01-14,Köln,9,9\n# a, b, c, d, e, f\n"),
    "two rows of units": "date,city,size,price\nday,,m2,EUR\n,,Min,Avg\n" + BODY,
    "blocks": "North\n" + CLEAN.replace("950\n", "950\n\nSouth\ndate,city,size,price\n"),
    "blocks with units": "date,city,size,price\n,,m2,EUR\n"
    + BODY.replace("950\n", "950\nSouth,,,\ndate,city,size,price\n,,m2,EUR\n"),
    "subtotals": CLEAN.replace("950\n", "950\n,Total,9.25,2150\n") + ",Total,47.75,32500\n",
    "footer with commas": CLEAN + "Provisional, and may be revised, cut, or, later, withdrawn.\n",
    "rule and date below": CLEAN + "-----\nGenerated,2024-03-01\n",
    "many comments": "# a note on the flats\n" * 60 + CLEAN + "#2024-01-14,Köln,9,9\n" * 9,
    "end of file mark": CLEAN + "\x1a",
    "row count": CLEAN + "(4 rows)\n",
    "blanks in aligned cells": joined([NAMES, *ROWS], "   "),
    "markdown": joined([["", *r, ""] for r in [NAMES, ["---"] * 4, *ROWS]], "|"),
    "arff": "% flats\n@RELATION f\n@attribute date date\n@attribute 'city' {a,b}\n"
    + "@attribute size real\n@attribute price real\n\n@data\n"
    + BODY.replace("New York", "'New York'"),
    **{m.__name__: m.compress(CLEAN.encode()) for m in (gzip, bz2, lzma)},
    "decimal comma": respelled(2, ["12,5", "-3,25", "40", "7,75"], ";"),
    "quoted decimal comma": respelled(2, ['"12,5"', '"-3,25"', "40", '"7,75"']),
    "brackets": respelled(2, ["12.5", "(3.25)", "40", "7.75"]),
    "minus signs": respelled(2, ["12.5", "\u22123.25", "4e1", "7.75"]),
    "percent": respelled(2, ["12.5%", "-3.25 %", "40%", "7.75%"]),
    "unit in cells": respelled(2, ["12.5 m2", "-3.25 m2", "40 m2", "7.75 m2"]),
    "thousands": respelled(3, ['"$1,200"', "$950", '"$30,400"', '"$2,100"']),
    "thousands points": respelled(3, ["1.200,00 €", "950 €", "30.400 €", "2.100 €"], ";"),
    "thousands spaces": respelled(3, ["1\xa0200", "950", "30 400", "2'100"]),
    "day first": respelled(0, ["05/01/2024", "13/01/2024", "01/02/2024", "20/02/2024"]),
    "month first": respelled(0, ["1/5/24", "1/13/24", "2/1/24", "2/20/24"]),
    "month names": respelled(0, ["5 Jan 2024", "13-Jan-24", '"February 1, 2024"', "20 FEB 2024"]),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def assert_is_the_sample(frame):
    assert list(frame.columns) == NAMES
    assert frame["date"].tolist() == [pd.Timestamp(row[0]) for row in ROWS]
    assert frame["city"].tolist() == ["Málaga", "New York", "Köln", "Málaga"]
    assert frame["size"].tolist() == [12.5, -3.25, 40, 7.75]
    assert frame["price"].tolist() == [1200, 950, 30400, 2100]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_reads_the_same_however_it_was_saved(read, name):
    assert_is_the_sample(read(VARIANTS[name]))


def test_a_workbook_is_read_from_its_first_sheet_of_data(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("Δεδομένα")
    sheet.append([])
    sheet.append([None, *NAMES])
    for i, (date, city, size, price) in enumerate(ROWS):
        day = dt.date.fromisoformat(date)
        sheet.append([None, day, city, float(size) if i else size, int(price)])
    sheet["H40"].number_format = "0.0"
    path = tmp_path / "book.XLSX"
    book.save(path)
    frame = read_table(path)
    assert_is_the_sample(frame)
    assert frame.index.tolist() == [3, 4, 5, 6]
    assert "Δεδομένα" in table_notes(frame)[0]
    assert_is_the_sample(read_table(path, sheet=2))
    with pytest.raises(InputError, match="no sheet 'Shet'; did you mean 'Sheet'"):
        read_table(path, sheet="Shet")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,?,a\n2,5,b\n3,6,a\n", {"1": [1, 2, 3], "2": [None, 5, 6], "3": ["a", "b", "a"]}),
        (
            '1.0   8.  3\t"a b"\n2.5   6.  4\t"c"\n',
            {"1": [1, 2.5], "2": [8, 6], "3": [3, 4], "4": ["a b", "c"]},
        ),
        ("# x y\n  1.5  2\n 10.5  3\n\n", {"x": [1.5, 10.5], "y": [2, 3]}),
        ("1.5,2\n", {"1": [1.5], "2": [2]}),
        ("a,b\n1.5,x\n", {"a": [1.5], "b": ["x"]}),
        ("a,b\nx,y\n", {"a": ["x"], "b": ["y"]}),
        ("x,p\ny,q\nx,q\ny,p\n", {"1": [*"xyxy"], "2": [*"pqqp"]}),
        ("floor area\n12\n13.5\n", {"floor area": [12, 13.5]}),
        ("city\nNew York\nRome\nSan Jose\n", {"city": ["New York", "Rome", "San Jose"]}),
        ("a,a,\n1,2,3\n", {"a": [1], "a (2)": [2], "3": [3]}),
        (",x\n0,1.5\n1,2.5\n", {"1": [0, 1], "x": [1.5, 2.5]}),
        ('"x","y"\n"1",5,6\n"2",7,8\n', {"1": [1, 2], "x": [5, 7], "y": [6, 8]}),
        ("n,2019,2020\na,1.5,2\nb,3,4\n", {"n": ["a", "b"], "2019": [1.5, 3], "2020": [2, 4]}),
        ("0,1,2\n.5,1,3\n.7,2,4\n", {"0": [0.5, 0.7], "1": [1, 2], "2": [3, 4]}),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", {"1": [0, 0, 1, 1], "2": [0, 1, 0, 1], "3": [0, 1, 1, 0]}),
        ("a,b\n?,NA\n1,***\n2,3\n", {"a": [None, 1, 2], "b": [None, None, 3]}),
        ("a,b,c\n1\n2,3,4\n", {"a": [1, 2], "b": [None, 3], "c": [None, 4]}),
        ("q,n\nGood,1\nPoor,2\nAverage,3\n", {"q": ["Good", "Poor", "Average"], "n": [1, 2, 3]}),
        ("q,n\nPart,1\nPart,2\nTotal,7\n", {"q": ["Part", "Part", "Total"], "n": [1, 2, 7]}),
        ("c,n\n1A,1\n2A,2\n1A,3\n", {"c": ["1A", "2A", "1A"], "n": [1, 2, 3]}),
        ("t,n\n06:30,1\n1:15 PM,2\n", {"t": [6.5, 13.25], "n": [1, 2]}),
        ("a,b\n1.234,5.678\n2.345,6\n", {"a": [1.234, 2.345], "b": [5.678, 6]}),
        ("a;b\n1.234;0,5\n987;1,5\n", {"a": [1234, 987], "b": [0.5, 1.5]}),
        (
            "Price, EUR;Size, m2\n" + "1,5;2,5\n13,5;4,25\n" * 3,
            {"Price, EUR": [1.5, 13.5] * 3, "Size, m2": [2.5, 4.25] * 3},
        ),
        ("a b c\n1 2 3\n#4 5 6\n7 8 9 # odd\n", {"a": [1, 7], "b": [2, 8], "c": [3, 9]}),
        (
            "Pots in the shed\na b\n1 2\n3 4\n5 6\nEnd of the run\n",
            {"a": [1, 3, 5], "b": [2, 4, 6]},
        ),
        ("# from the old logger\n# a b\n1,5 2\n3 4,5\n", {"a": [1.5, 3], "b": [2, 4.5]}),
        ("c,n\n#fff,1\n#abc,2\nred,3\n", {"c": ["#fff", "#abc", "red"], "n": [1, 2, 3]}),
        ("c,n\n#1 Pizza,1\nA,2\n#B,3\nC,4\n", {"c": ["#1 Pizza", "A", "C"], "n": [1, 2, 4]}),
        ("x,n\n#N/A,1\n2,2\n3,3\n", {"x": [None, 2, 3], "n": [1, 2, 3]}),
        ("z\tn\nA\t1\nA\t2\nThese may be revised.\n", {"z": ["A", "A"], "n": [1, 2]}),
        ("#1 2\n" + "3 4\n" * 6 + "Saved on 5 Jan 2024\n", {"1": [3] * 6, "2": [4] * 6}),
        (
            "z,n\nthe old mill,1\nthe big red house,\n",
            {"z": ["the old mill", "the big red house"], "n": [1, None]},
        ),
        ("z,n\nA,1\nB,2\nC,\nD,\n", {"z": [*"ABCD"], "n": [1, 2, None, None]}),
        ("z,n\nA,1\nB,2\nC,\n", {"z": [*"ABC"], "n": [1, 2, None]}),
        (
            "t,n\n26:30:00,1\n120:15,2\n1 days 02:00:00,3\n",
            {"t": [26.5, 120.25, 26], "n": [1, 2, 3]},
        ),
        (
            "my t,n\n1:00 - 2:00,1\n2:00 - 3:00,2\n",
            {"my t": ["1:00 - 2:00", "2:00 - 3:00"], "n": [1, 2]},
        ),
        ("Site:,North\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,y\nm,s\n1,2\n3,4\n5,6\n\nx,y\n7,8\n", {"x": [1, 3, 5, 7], "y": [2, 4, 6, 8]}),
        ("Site,North\nYear,2020\n\nk,v\na,1\nb,2\nc,3\n", {"k": [*"abc"], "v": [1, 2, 3]}),
    ],
)
def test_headers_and_cells(read, text, expected):
    frame = read(text)
    assert frame.astype(object).where(frame.notna(), None).to_dict("list") == expected


def test_the_index_is_the_line_in_the_file(read):
    frame = read('Title\n\na,b\n1,"two\nlines"\n\n2,x\n3,y\n')
    assert frame.index.tolist() == [4, 7, 8]
    notes = ["line 1 is not data: 'Title'", "empty lines skipped: 1, from line 6"]
    assert table_notes(frame) == notes


def test_options_overrule_what_is_found(read):
    assert read("1,2\n3,4\n", header=1).to_dict("list") == {"1": [3], "2": [4]}
    assert len(read("a,b\nc,d\n", header=0)) == 2
    assert read("x\n1,5\n2,25\n", separator=";")["x"].tolist() == [1.5, 2.25]
    assert list(read("a:b\n1:2\n", separator=":")) == ["a", "b"]
    assert list(read("цена,b\n1,2\n".encode("cp1251"), encoding="cp1251")) == ["цена", "b"]


@pytest.mark.parametrize("row", [0, 5, 399])
@pytest.mark.parametrize("stray", ["about 3", "tbd", "inf", "1.5k", "3,5", "1.2.3"])
def test_a_stray_cell_among_numbers_is_refused_when_used(read, row, stray):
    cells = [f"{i}.5" for i in range(400)]
    cells[row] = stray
    frame = read("x;y\n" + "".join(f"{cell};{i}\n" for i, cell in enumerate(cells)))
    assert frame["y"].tolist() == list(range(400))
    assert tables.column_kind(frame["x"]) == "number"
    with pytest.raises(InputError, match=f"line {row + 2}, column 'x': '{stray}'"):
        to_numbers(frame["x"])


def test_late_rows_are_read_like_early_ones(read):
    frame = read("x,y,z\n" + "1.5,2,\n" * 400 + '***,"1,250",é\n')
    assert np.isnan(frame["x"].iloc[-1])
    assert frame.iloc[-1, 1:].tolist() == [1250, "é"]


def test_an_ambiguous_number_needs_the_option(read):
    text = "a\tb\n1.234\t1,234\n2.345\t2,345\n"
    for name in "ab":
        with pytest.raises(InputError, match=rf"line 2, column '{name}': '1.234'.*--decimal"):
            to_numbers(read(text)[name])
    assert read(text, decimal=",").iloc[0].tolist() == [1234, 1.234]
    assert read(text, decimal=".").iloc[0].tolist() == [1.234, 1234]


def test_a_late_ambiguous_number_is_not_guessed(read):
    with pytest.raises(InputError, match=r"line 402.*--decimal"):
        to_numbers(read("a;b\n" + "987;1\n" * 400 + "1.234;1\n")["a"])


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=4), max_size=5), st.sampled_from(",; \t")
)
def test_any_text_is_read_or_refused_clearly(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(joined(rows, separator), encoding="utf-8")
    with contextlib.suppress(InputError):
        lines = read_table(path).index.tolist()
        assert lines == sorted(set(lines))
        assert 1 <= lines[0] <= lines[-1] <= len(rows)


def test_an_ambiguous_date_is_refused_only_when_used(read):
    text = "d,y\n01/01/2024,1\n01/02/2024,2\n07/05/2024,3\n"
    with pytest.raises(InputError, match=r"line 3, column 'd': '01/02/2024'.*--day-first"):
        to_times(read(text)["d"])
    assert read(text, day_first=True)["d"].iloc[1] == pd.Timestamp("2024-02-01")
    assert read(text, day_first=False)["d"].iloc[1] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p"])
@pytest.mark.parametrize(
    ("start", "step", "n"), [("2024-03-02", "D", 13), ("2024-01-01", "h", 72), ("2020", "MS", 30)]
)
def test_a_regular_sequence_settles_the_order(form, start, step, n):
    times = pd.date_range(start, periods=n, freq=step)
    assert to_times(times.strftime(form)).local.tolist() == times.tolist()


def test_a_few_days_in_a_row_could_as_well_be_months():
    with pytest.raises(InputError, match="--day-first"):
        to_times(pd.Series(["05/01/2024", "05/02/2024", "05/03/2024"]))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "02/01/2024", "03/01/2024"], "day or the month"),  # days, or months?
        (["13/01/2024", "14/01/2024", "01/15/2024"], "row 3.*another order"),
        (["2024-02-28", "2024-02-30"], "row 2.*not a date"),
        (["2024-01-01T00:00Z", "2024-01-01T01:00"], "row 2.*UTC offset"),
    ],
)
def test_bad_times_name_the_row(cells, message):
    with pytest.raises(InputError, match=message):
        to_times(pd.Series(cells))


def test_a_clock_change_keeps_the_instant_and_the_wall_clock(read):
    cells = ["2024-10-27T01:00:00+02:00", "2024-10-27T02:00:00+02:00", "2024-10-27T02:00:00+01:00"]
    column = read("time,y\n" + "".join(f"{cell},1\n" for cell in cells))["time"]
    assert [stamp.isoformat() for stamp in column] == cells
    for times in (to_times(column), to_times(pd.Series(cells))):
        assert times.local.hour.tolist() == [1, 2, 2]
        assert times.utc.hour.tolist() == [23, 0, 1]


@pytest.mark.parametrize("cell", [45322, 20240131, 1706659200, "31.01.2024", "2024-01-30 24:00"])
def test_other_spellings_of_a_time(cell):
    assert to_times(pd.Series([cell])).local[0] == pd.Timestamp("2024-01-31")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells, not 2"),
        ("a,b\n" + "1,2\n" * 400 + "3,4,5\n", "line 402 has 3 cells, not 2"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "line 3 has 2 cells, not 3"),
        ('a,b\n1,x\n2,"y\n3,z\n4,x\n', "quote opened on line 3"),
        ("1," * 10_001 + "1\n", "10,002 columns is past the limit"),
        ("1" * 1_000_001, "longer than the limit"),
        ("a,b\n1,2\n3,4\n5,6\n\nb,a\n1,2\n3,4\n5,6\n", "line 6 starts another table"),
        ('[{"a": 1}]', "it is JSON"),
        ("<html><table>", "it is HTML"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "unpack this gzip file"),
        (bytes(range(256)) * 4, "not text"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_broken_file_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_missing_and_oversized_files_are_refused(tmp_path):
    path = tmp_path / "huge.csv"
    with pytest.raises(InputError, match=r"cannot read .*huge"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(tables.unpacking.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="past the limit"):
        read_table(path)


def test_find_column():
    frame = pd.DataFrame(columns=["Sale Price", "x", "X", "1"])
    wanted = ["saleprice", " SALE_price", "X", "1", 2]
    assert [find_column(frame, w) for w in wanted] == ["Sale Price", "Sale Price", "X", "1", "x"]
    with pytest.raises(InputError, match="did you mean 'Sale Price'"):
        find_column(frame, "sale prize")
    with pytest.raises(InputError, match="did you mean 'Slowness in traffic"):
        find_column(pd.DataFrame(columns=["Hour", "Slowness in traffic (%)"]), "slowness")
    with pytest.raises(InputError, match="no column '0'"):
        find_column(frame, 0)


def test_written_text_is_never_a_formula_and_numbers_stay_numbers():
    text = ["=1+1", " @x", "-2+3", "-2", "a;=b", "a\r=b"]
    frame = pd.DataFrame({"+name": text, "whole": [-1.0, 2, 3, 4, 5, None], "x": -0.1})
    write_table(frame, file := io.StringIO())
    header, *rows = csv.reader(io.StringIO(file.getvalue()))
    assert header == ["'+name", "whole", "x"]
    assert [row[0] for row in rows] == ["'=1+1", "' @x", "'-2+3", "-2", "a;'=b", "a\n'=b"]
    assert [row[1:] for row in rows[::5]] == [["-1", "-0.1"], ["", "-0.1"]]


def test_a_copied_number_stays_a_number_however_it_is_written():
    cells = ["-1,5", "-1.234,5", "-12%", "+3 kg", "-$4"]
    write_table(pd.DataFrame({"x": cells}), file := io.StringIO())
    assert [row[0] for row in csv.reader(io.StringIO(file.getvalue()))] == ["x", *cells]


@pytest.mark.parametrize("name", ["t.zip", "t.tar", "t.tar.gz"])
def test_a_table_is_read_from_an_archive(tmp_path, name):
    pd.DataFrame(ROWS, columns=NAMES).to_csv(tmp_path / name, index=False)
    assert_is_the_sample(read_table(tmp_path / name))


def test_a_file_is_read_by_what_it_holds_and_not_by_its_name(tmp_path):
    (tmp_path / "text.xls").write_text(CLEAN, encoding="utf-8")
    assert_is_the_sample(read_table(tmp_path / "text.xls"))
    book = openpyxl.Workbook()
    for row in [NAMES, *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "book.csv")
    assert_is_the_sample(read_table(tmp_path / "book.csv"))


def test_an_assumed_code_page_is_named(read):
    assert "--encoding" in table_notes(read("город;цена\nКазань;5\n".encode("cp1251")))[0]
    assert table_notes(read(CLEAN)) == table_notes(read("a,b\n1,2\n")) == []


def test_a_workbook_duration_is_in_hours(tmp_path):
    book = openpyxl.Workbook()
    for row in [["took"], [dt.timedelta(hours=6.5)], [dt.timedelta(hours=50)]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx")["took"].tolist() == pytest.approx([6.5, 50])


def test_a_far_cell_in_a_workbook_is_left_out_or_refused(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in [NAMES, *ROWS]:
        book.active.append(row)
    book.active["Z900"] = 1
    book.save(path)
    assert_is_the_sample(read_table(path))
    book.create_sheet().cell(1_048_576, 16_384, 1)
    book.save(path)
    with pytest.raises(InputError, match="row 1048576, column 16384"):
        read_table(path)


def test_a_far_cell_in_an_open_document_is_refused_before_it_is_loaded(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr(
            "content.xml",
            '<table:table ><table:table-row table:number-rows-repeated="1000000"/><table:table-row>'
            '<table:table-cell table:number-columns-repeated="25"/>'
            '<table:table-cell office:value-type="float" office:value="1"/>',
        )
    with pytest.raises(InputError, match="stray cells"):
        read_table(tmp_path / "book.ods")


def test_a_very_long_cell_is_read(read):
    assert len(read("a,b\n1," + "x" * 200_000 + "\n2,y\n")["b"].iloc[0]) == 200_000


def column_of(read, values, **options):
    return read("x,n\n" + "".join(f"{value},{i}\n" for i, value in enumerate(values)), **options)


SIGNAL = np.linspace(0.5, 9.5, 37).tolist()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        *((SIGNAL, [code] * 3) for code in (-200, -99, -999.25, -500, 999, 9999.9, 1e20, -32768)),
        (SIGNAL, [-9999]),
        (SIGNAL, [-999, -999, -888, -888]),
        (range(650, 2000, 25), [-200] * 2),
        (range(-20, 35), [-99] * 2),
        (range(18, 90), [-1] * 5),
        ([1, 2, 3, 4, 5] * 5, [99] * 2),
    ],
)
def test_a_code_for_a_missing_value_is_not_a_number(read, values, codes):
    frame = column_of(read, [*codes, *values])
    assert frame["x"].dropna().tolist() == list(values)
    assert tables.missing_codes(frame["x"]) == tuple(sorted(set(codes)))
    assert f"missing in {len(codes)} of its cells (lines 2" in table_notes(frame)[0]
    assert column_of(read, [*codes, *values], missing=[])["x"].notna().all()


@pytest.mark.parametrize(
    "values",
    [
        [*range(-200, 200, 7), -200],
        [*range(99), 99, 99],
        [-1, 0, 1, 2, 3] * 5,
        [-1, 1] * 9,
        [0] * 9 + list(range(500, 530)),
        [9.99, 19.99, 49.99, 99.99, 999.99] * 3,
        [*SIGNAL, 5000, 5000, 5000],
        [*SIGNAL, -350],
    ],
)
def test_a_value_that_belongs_with_the_rest_is_kept(read, values):
    assert column_of(read, values)["x"].tolist() == values


def test_codes_can_be_named(read):
    assert column_of(read, [0, 5, 7], missing=[0])["x"].dropna().tolist() == [5, 7]
