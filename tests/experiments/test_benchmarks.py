"""Each benchmark in quick mode, and its arithmetic on known figures. No time is asserted."""

import re

import numpy as np
import pandas as pd
import pytest

from experiments.benchmarks import __main__ as overview
from experiments.benchmarks import accuracy, learners, paper_speed, srbench
from experiments.benchmarks.generated import table
from experiments.benchmarks.harness import run_python
from experiments.benchmarks.rows import Measure, Row
from experiments.benchmarks.search_rows import built_in
from experiments.benchmarks.tables import report


def printed(capsys, main, *arguments):
    main(["--quick", *map(str, arguments)])
    text = capsys.readouterr().out
    assert "pnn-deap 0" in text.splitlines()[0]
    assert not re.search(r"\b(nan|inf)\b", text)
    return text


def tables(text):
    """Return each Markdown table as a list of {column: cell}."""
    found = []
    for block in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        header, _, *rows = (line[2:-2].split(" | ") for line in block.splitlines())
        found.append([dict(zip(header, row, strict=True)) for row in rows])
    return found


def test_paper_speed_runs_all_three_at_both_sizes(capsys):
    speed, starts = tables(printed(capsys, paper_speed.main))
    assert [row["Run"] for row in speed] == 2 * ["plain DEAP script", "`evolve`", "`eaSimple`"]
    assert all(1 <= float(row["Mean nodes"]) <= 20 for row in speed)
    assert starts[0]["First run"] == "not measured"


def test_smaller_networks_lower_the_speed_up_and_larger_ones_do_not_raise_it():
    assert paper_speed.scaled_speed_up((20, 8), (1, 2)) == 5
    assert paper_speed.scaled_speed_up((20, 2), (1, 8)) == 20


def test_accuracy_runs_every_part(capsys, tmp_path):
    found = tables(printed(capsys, accuracy.main, "--cache", tmp_path))
    functions, regression, rivals, *_, ablated, scale, growth, cores = found
    assert [row["Function"] for row in functions] == ["f1", "f2", "mixtures"]
    assert "parameters" in regression[0]["pnn-deap"] and rivals[0]["Rival"] == "linear"
    assert [row["Method"] for row in ablated] == ["without crossover", "greedy growth"]
    assert float(scale[0]["Test RMSE"]) < 4  # the target's deviation is 5
    assert [row["Job"] for row in growth] == ["3 outputs", "10 classes", "60 columns"]
    assert [row["Rows"] for row in cores] == 3 * ["60"]


def test_a_fit_is_reused_only_for_the_same_rows(tmp_path):
    data, fit = table(40, 5), learners.remembered(tmp_path)
    first, again, other = (
        fit("linear", False, 0, data.X[rows], data.X_test, data.y[rows], data.y_test)
        for rows in (slice(None), slice(None), slice(1, None))
    )
    assert first == again and first["error"] != other["error"]


def test_the_summary_of_known_figures(capsys):
    index = pd.MultiIndex.from_product([["a", "b"], ["pnn-deap", "CatBoost"]])
    columns = {"error": [1, 8, 2, 1], "seconds": [1, 2, 1, 2], "parameters": [10, None, 30, None]}
    report("regression", pd.DataFrame(columns, index))
    (row,) = tables(capsys.readouterr().out)[1]
    assert list(row.values()) == ["CatBoost", "pnn-deap", "2", "0.500×", "2× (b)", "0.5×", "20"]


def test_srbench_ranks_us_among_the_published_methods(capsys, tmp_path):
    (tmp_path / "sets").mkdir()
    x = np.linspace(0, 1, 40)
    pd.DataFrame({"x": x, "target": 3 * x}).to_csv(tmp_path / "sets/1_line.csv.gz", index=False)
    rivals = {"dataset": "1_line", "algorithm": ["good", "poor"], "r2_test": [0.9, 0.1]}
    pd.DataFrame(rivals).to_csv(published := tmp_path / "published.csv")
    srbench.main([str(tmp_path / "sets"), str(published), "--seeds=1", f"--cache={tmp_path}"])
    (rows,) = tables(capsys.readouterr().out)
    assert [row["All (1)"] for row in rows] == ["1.000, 1.00", "0.900, 2.00", "0.100, 3.00"]


def test_the_overview_covers_every_part_with_the_worst_ratio_first(capsys):
    # The slowest row, the command `fit`, shares its code with `run f1`.
    rows, kernels = tables(printed(capsys, overview.main, "--only", "^(?!command: `fit`)"))
    ratios = [float(re.sub(r"[*×,]", "", row["Our time / peer's"])) for row in rows]
    assert ratios == sorted(ratios, reverse=True)
    names = "\n".join(row["Work"] for row in rows)
    for genotype in built_in("genotype"):
        for work in (f"{genotype.name}, paper, `eaSimple`", f"a fit: {genotype.name}"):
            assert work in names
    for encoding in built_in("encoding"):
        assert f"paper, {encoding.name}, `evolve`" in names
    for work in ("predict: pnn", "save", "load", "export .c", "`--help`", "`run f1`"):
        assert work in names
    assert [row["Cores"] for row in kernels] == ["1", "2", "1", "2"]


def test_only_selects_rows_and_refuses_a_pattern_that_selects_none(capsys):
    (rows,) = tables(printed(capsys, overview.main, "--only", "^load: pnn"))
    assert [row["Work"] for row in rows] == ["load: pnn, 10 inputs"]
    with pytest.raises(SystemExit):
        overview.main(["--quick", "--only", "no such row"])
    assert "no such row" in capsys.readouterr().err


def test_a_row_is_judged_by_its_fastest_peer():
    peers = {"slow": lambda: Measure(12, 0), "fast": lambda: Measure(2, 0)}
    ratio, cells = overview.compare(Row("work", lambda: Measure(6, 0, cut_short=True), peers))
    assert (ratio, cells[1]) == (3, "**≥ 3×**")
    assert cells[3].startswith("fast") and cells[4].startswith("0.5× slow")


def test_a_process_is_charged_its_own_memory_and_not_ours():
    assert 50 < run_python("-c", "b'x' * 50_000_000").megabytes < 90
