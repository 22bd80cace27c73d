import csv
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

import pnn_deap as pnn
from pnn_deap.cli.main import main

AWKWARD = ["=1+1", "_a|b & 5% $x^$", "<script>\\end{table}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    paper = {"preset": "paper", "population_size": 10}
    methods = dict(zip(AWKWARD, [paper, paper | {"encoding": "gray"}, {"population_size": 4}]))
    problems = {"../<b>": "f1(side=6)", "two": "f2(side=6)"}
    pnn.compare(methods, problems, seeds=2, evaluations=30, target=0.2, out=folder)
    return folder


def test_the_page_stands_alone_and_labels_stay_text(folder):
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = words.append
    parser.feed((folder / "report.html").read_text(encoding="utf-8"))
    assert not {"script", "b", "link"} & {tag for tag, _ in tags}
    assert [each["src"][:10] for tag, each in tags if tag == "img"] == ["data:image"] * 3
    assert {*AWKWARD, "../<b>"} <= set(words)


def test_the_report_names_who_trains_and_says_when_seeds_are_too_few(folder):
    study = pnn.Study.load(folder)
    assert set(study.runs.query("trains")["method"]) == {AWKWARD[2]}
    assert "compare the CPU seconds too" in str(study) and "needs at least 8" in str(study)


def test_the_results_say_what_the_tests_found(folder):
    assert "no method to be better than another" in str(pnn.Study.load(folder))
    methods = {"bits": {"preset": "paper", "population_size": 4}, "trained": {"population_size": 2}}
    study = pnn.compare(methods, {"bumps": "f1(side=6)"}, seeds=7, evaluations=4, target=0)
    assert 'By the paired tests, "trained" beats "bits" on bumps.' in str(study)


def test_every_figure_shows_every_label_as_it_was_typed(folder):
    paths = sorted((folder / "figures").iterdir())
    assert [path.name for path in paths] == ["1-b.svg", "2-two.svg", "ranks.svg"]
    for path in paths:
        assert set(AWKWARD) <= set(ElementTree.parse(path).getroot().itertext())


def test_labels_break_no_table(folder):
    latex = (folder / "tables.tex").read_text(encoding="utf-8")
    assert latex.count(r"\begin{table}") == latex.count(r"\end{table}") == 4
    assert r"\_a\textbar{}b \& 5\% \$x\textasciicircum{}\$" in latex
    for table in re.findall(r"(?:^\|.*\n)+", (folder / "tables.md").read_text("utf-8"), re.M):
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1
    with (folder / "runs.csv").open(encoding="utf-8") as file:
        assert {row["method"] for row in csv.DictReader(file)} == {"'=1+1", *AWKWARD[1:]}


def test_the_curves_end_at_the_runs_results(folder):
    study = pnn.Study.load(folder)
    ax = study.plot("convergence", "two", Figure().subplots())
    ends = [line.get_ydata()[-1] for line in ax.lines[:3]]
    assert ends == list(study.values("two", "error").min(axis=1))  # the lower of two is the median
    ax = study.plot("time_to_target", "two", Figure().subplots())
    assert [line.get_ydata()[-1] for line in ax.lines] == list(study.summary()["success"][3:])


STUDY = """
seeds = 2
evaluations = 40
code = "ideas.py"
[problems.small]
problem = "f1(side=6)"
held_out = 0.25
[methods.own]
preset = "paper"
population_size = 10
mutate = ["bit_flip", "drop_last(rate=0.5)"]
[methods.mean]
function = "mean"
"""
IDEAS = """
from sklearn.dummy import DummyRegressor

def drop_last(individual, *, rate=0.1, rng):
    if rng.random() < rate and len(individual) > 1:
        individual.pop()
    return (individual,)

def mean(trial):
    return DummyRegressor().fit(trial.X, trial.y)
"""


def test_the_command_runs_a_file_with_its_own_code(tmp_path, capsys):
    (tmp_path / "s.toml").write_text(STUDY.replace("\n", "\r\n"), encoding="utf-8-sig", newline="")
    (tmp_path / "ideas.py").write_text(IDEAS)
    command = ["compare", tmp_path / "s.toml", "--out", tmp_path / "out"]
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "test error" in printed.out and "report.html" in printed.out and "4/4" in printed.err
    assert pnn.Study.load(tmp_path / "out").runs["failure"].isna().all()
    (tmp_path / "ideas.py").write_text(IDEAS.replace("pop()", "pop(0)"))
    assert main(command) == 0
    assert len(list(tmp_path.glob("out/runs/*"))) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("problems = [f1]", "is not TOML"),
        ('problems = ["f1"]\nseed = 3\n[methods.a]', "did you mean 'seeds'"),
        ('[methods.a]\nproblems = ["f1"]', "above any [table]"),
        ('problems = ["f1"]\nmethods = ["gray"]', "[methods.gray]"),
        ('problems = ["f1"]\n[methods.a]\nfunction = "f"', "unknown function"),
        ('problems = ["f1"]\ncode = "gone.py"\n[methods.a]', "gone.py"),
        ("problems = [3]\n[methods.a]", "problem is a int"),
    ],
)
def test_a_bad_file_gets_one_clear_line(text, message, tmp_path, capsys):
    (tmp_path / "s.toml").write_text(text)
    assert main(["compare", tmp_path / "s.toml", "--out", tmp_path / "out"]) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()
