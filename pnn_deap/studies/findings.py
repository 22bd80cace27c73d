"""A study's statistics as tables of text, with the notes that a reader needs to trust them."""

import math
from typing import TYPE_CHECKING, Any

from pnn_deap.studies import statistics
from pnn_deap.studies.store import Terms
from pnn_deap.studies.tables import Table, figure

if TYPE_CHECKING:
    from pnn_deap.studies.study import Study

_GRACE = 1.2  # of a budget of seconds: finishing a generation is not worth a remark
_MOST_NAMED = 4  # pairs of methods, in the verdict
_MEASURES = {
    "evaluations_to_target": "evaluations to target",
    "seconds_to_target": "CPU time to target",
    "test_error": "test error",
}


def tables_of(study: "Study") -> list[Table]:
    tables = [_results(study)]
    if study.runs["solved"].any():
        tables.append(_running_times(study))
    if len(study.methods) > 1:
        tables.append(_tests(study))
        if len(study.problems) > 1:
            tables.append(_ranks(study))
    if study.runs["failure"].count():
        tables.append(_failures(study))
    return tables


def budget(terms: Terms) -> str:
    limits = [f"{terms.evaluations:,} evaluations"] if terms.evaluations else []
    limits += [] if terms.seconds is None else [f"{terms.seconds:g} CPU seconds"]
    return " or ".join(limits) or "each method's own stop"


def _results(study: "Study") -> Table:
    columns = {
        "error": lambda row: _with_interval(row, "error"),
        "test error": lambda row: _with_interval(row, "test_error"),
        "accuracy": lambda row: "" if math.isnan(row["accuracy"]) else f"{row['accuracy']:.1%}",
        "nodes": lambda row: figure(row["n_hidden"]),
        "evaluations": lambda row: figure(row["evaluations"]),
        "CPU s": lambda row: figure(row["seconds"]),
    }
    budgets = {budget(terms) for terms in study.plan.problems.values()}
    notes = [
        f"Medians of {len(study.seeds)} seeds"
        + (", with 95% intervals." if len(study.seeds) > 5 else "; an interval needs six.")
        + f" A run ends at {budgets.pop() if len(budgets) == 1 else 'its budget'},"
        + " or sooner at a target."
    ]
    runs = study.runs
    if len(study.methods) > 1:
        notes.append(_verdict(study))
    if training := _methods(runs["trains"], runs):
        notes.append(
            f"Training that the count of evaluations does not show can take place in {training}, "
            "so compare the CPU seconds too."
        )
    if uncounted := _methods(runs["evaluations"].isna() & runs["failure"].isna(), runs):
        notes.append(f"No evaluations were counted for {uncounted}.")
    allowed = runs["problem"].map({name: t.seconds for name, t in study.plan.problems.items()})
    if late := _methods(runs["seconds"] > _GRACE * allowed.astype(float), runs):
        notes.append(f"Runs of {late} went well past the budget of CPU seconds.")
    if failed := runs["failure"].count():
        notes.append(f"{failed} of {len(runs)} runs raised an error. Each counts as the worst.")
    return _by_method("Results", study.summary(), columns, notes)


def _verdict(study: "Study") -> str:
    """Say in a sentence what the paired tests found."""
    problems: dict[str, list[str]] = {}
    for row in study.tests().dropna(subset="better").itertuples():
        worse = row.other if row.better == row.method else row.method
        problems.setdefault(f'"{row.better}" beats "{worse}"', []).append(row.problem)
    if not problems:
        return "The paired tests show no method to be better than another."
    if len(problems) > _MOST_NAMED:
        return f"The paired tests show differences between {len(problems)} pairs of methods."
    found = (f"{claim} on {', '.join(names)}" for claim, names in problems.items())
    return f"By the paired tests, {'; '.join(found)}."


def _running_times(study: "Study") -> Table:
    def solved(row: Any) -> str:
        interval = f"{row['success_low']:.0%} to {row['success_high']:.0%}"
        return f"{row['solved']} of {row['runs']} ({interval})"

    columns = {
        "target": lambda row: figure(study.plan.problems[row["problem"]].target or 0),
        "solved": solved,
        "expected evaluations": lambda row: _with_interval(row, "ert"),
        "expected CPU s": lambda row: figure(row["ert_seconds"]),
    }
    note = (
        "The expected running time is the cost of all runs, up to the target, for each success. "
        "Brackets hold 95% intervals."
    )
    return _by_method(
        "Reaching the target", study.summary().dropna(subset="success"), columns, [note]
    )


def _tests(study: "Study") -> Table:
    tests = study.tests()
    rows = [
        [
            *(row.problem, row.method, row.other, _MEASURES.get(row.measure, row.measure)),
            row.better if isinstance(row.better, str) else "",
            f"{row.wins}-{row.ties}-{row.losses}",
            *(f"{row.effect:.2f}", f"{row.p:.2g}", f"{row.p_adjusted:.2g}"),
        ]
        for row in tests.itertuples()
    ]
    notes = [
        "Wilcoxon signed-rank tests, paired by seed, with Holm's correction over the table. "
        "The score is wins, ties and losses. The effect is the chance that a run of the method "
        "beats a run of the other (Vargha and Delaney's A). A method is named as better where the "
        "adjusted p is below 0.05; an empty cell does not show that the two are equal."
    ]
    decided = tests.dropna(subset="better")
    if (decided["rank_biserial"] * (decided["wins"] - decided["losses"]) <= 0).any():
        notes.append("Larger gaps count for more in the test, so the better method may win fewer.")
    if study.runs["trains"].any() and (tests["measure"] == "evaluations_to_target").any():
        notes.append("A method that trains needs fewer evaluations, but each costs it more time.")
    if len(study.seeds) < (needed := statistics.seeds_needed(len(tests))):
        notes.append(
            f"No difference can pass with so few seeds: this table needs at least {needed}."
        )
    header = ["problem", "method", "other", "on", "better", "score", "effect", "p", "adjusted p"]
    return Table("Paired tests", header, rows, notes, labels=5)


def _ranks(study: "Study") -> Table:
    ranks = study.ranks()
    rows = [[name, *map(figure, row)] for name, row in zip(ranks.columns, ranks.to_numpy().T)]
    note = "1 is best. Methods are ranked seed by seed, on the same measure as in the tests."
    if not math.isnan(p := statistics.friedman(ranks.to_numpy()[:, 1:].T)):
        note += f" Friedman's test of equal ranks over the problems gives p = {p:.2g}."
    return Table("Ranks", ["problem", *ranks.index], [*rows[1:], rows[0]], [note])


def _failures(study: "Study") -> Table:
    failed = study.runs.dropna(subset="failure").groupby(["problem", "method"], sort=False)
    rows = [
        [problem, method, runs["failure"].iloc[0][:300], str(runs["seed"].iloc[0]), str(len(runs))]
        for (problem, method), runs in failed
    ]
    header = ["problem", "method", "first error", "its seed", "failed runs"]
    return Table("Failures", header, rows, labels=3)


def _by_method(title: str, summary: Any, columns: dict[str, Any], notes: list[str]) -> Table:
    """Return a row for each problem and method, leaving out the columns that are empty."""
    rows = summary.to_dict("records")
    cells = {name: [row[name] for row in rows] for name in ("problem", "method")}
    for name, spell in columns.items():
        if any(column := [spell(row) for row in rows]):
            cells[name] = column
    return Table(title, list(cells), [list(row) for row in zip(*cells.values())], notes, labels=2)


def _with_interval(row: Any, name: str) -> str:
    value, low, high = (figure(row[name + end]) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})" if low and high and low != high else value


def _methods(chosen: Any, runs: Any) -> str:
    return ", ".join(f'"{method}"' for method in runs.loc[chosen, "method"].unique())
