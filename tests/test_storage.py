import tracemalloc

import pytest

import pnn_deap as pnn
from pnn_deap import storage


@pytest.mark.parametrize(
    ("filler", "limit"), [("[],", "lists"), ("{},", "lists"), ("0,", "values")]
)
def test_a_file_that_would_swell_in_memory_is_refused_in_little(filler, limit, tmp_path):
    path = tmp_path / "model.json"
    path.write_text(f'{{"format":"pnn-deap model","version":1,"model":[{filler * 21_000_000}0]}}')
    load = pnn.load
    tracemalloc.start()
    with pytest.raises(pnn.InputError, match=f"over [0-9,]+ {limit}"):
        load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    path.unlink()
    assert peak < 60e6


def test_brackets_and_quotes_inside_text_are_no_nesting(tmp_path):
    content = {"names": ["\\", "[" * 50, '"', "{" * 50, '\\"']}
    storage.write_document(tmp_path / "file", "note", 1, content)
    assert storage.read_document(tmp_path / "file", "note", 1)["names"] == content["names"]
