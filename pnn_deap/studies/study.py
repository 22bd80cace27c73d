"""What `compare` returns: the runs, and what follows from them."""

from dataclasses import fields
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from pnn_deap.checks import Floats, unknown
from pnn_deap.errors import InputError
from pnn_deap.networks.base import Network
from pnn_deap.safe_files import PathLike
from pnn_deap.studies import figures, findings, report, statistics, tables
from pnn_deap.studies.run import Record
from pnn_deap.studies.store import Place, Plan, Store, read_plan

REPORT_FILES = ("runs.csv", "tables.md", "tables.tex", "report.html", "figures")
_PLACE = ["problem", "method", "seed"]
_MEASURES = [f.name for f in fields(Record) if f.name not in ("traceback", "curve", "notes")]
_MEDIANS = ("error", "test_error", "accuracy", "n_hidden", "n_parameters", "evaluations", "seconds")
_TEST_COLUMNS = ["problem", "method", "other", "measure", *statistics.Difference._fields]


class Study:
    """The runs of a comparison, with their statistics, tables and figures.

    `problems` and `methods` list the labels, and `seeds` the seeds.
    """

    def __init__(self, plan: Plan, store: Store) -> None:
        self.plan = plan
        self.problems, self.methods, self.seeds = (
            list(plan.problems),
            list(plan.methods),
            plan.seeds,
        )
        self._runs: dict[Place, Any] = dict(zip(plan.places(), map(store.get, plan.keys)))
        if missing := list(self._runs.values()).count(None):
            raise InputError(
                f"{store.folder} lacks {missing} of its {len(self._runs)} runs; "
                "repeat the comparison to finish it"
            )

    @classmethod
    def load(cls, folder: PathLike) -> "Study":
        """Open the study that `compare` last wrote to a folder. It needs none of the methods."""
        return cls(read_plan(Path(folder)), Store(Path(folder)))

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run. One that raised has its message in `failure`, and infinite errors."""
        rows = []
        for problem, terms in self.plan.problems.items():
            for method in self.methods:
                for seed in self.seeds:
                    record = self.record(problem, method, seed)
                    row = dict(zip(_PLACE, (problem, method, seed)))
                    row |= {name: getattr(record, name) for name in _MEASURES}
                    for name in ("error", "test_error") if terms.tested else ("error",):
                        row[name] = np.inf if row[name] is None else row[name]
                    rows.append(row | {k: v for k, v in record.notes.items() if k not in row})
        runs = pd.DataFrame(rows)
        numbers = [name for name in _MEASURES if name != "failure"]
        runs[numbers] = runs[numbers].apply(pd.to_numeric)
        return runs

    def record(self, problem: str, method: str, seed: int) -> Record:
        """Return all that is kept of one run, with its `curve` and a failure's `traceback`."""
        return self._run(problem, method, seed)[0]

    def network(self, problem: str, method: str, seed: int) -> Network | None:
        """Return one run's winner; None if it failed, or gave another library's model."""
        return self._run(problem, method, seed)[1]

    def summary(self) -> pd.DataFrame:
        """Return a row for each problem and method: medians, success and expected running time.

        Each estimate has a 95% interval, in the columns that end in `_low` and `_high`.
        """
        return self._summary.copy()

    def tests(self, measure: str | None = None, *, baseline: str | None = None) -> pd.DataFrame:
        """Return a paired test for each problem and pair of methods, or each against `baseline`.

        `p_adjusted` has Holm's correction over the whole table, and `better` names the winner
        where it is below 0.05. The test ranks the seeds by the size of their gaps, so the winner
        is `method` if `rank_biserial` is positive, even with fewer `wins` than `losses`.
        `measure` is a column of `runs`; by default it is the cost of reaching the target where
        any run did, else the test error, else the error.
        """
        if baseline is None:
            pairs = list(combinations(self.methods, 2))
        elif baseline in self.methods:
            pairs = [(method, baseline) for method in self.methods if method != baseline]
        else:
            raise unknown("baseline", baseline, self.methods)
        rows = []
        for problem in self.problems:
            for pair in pairs:
                name, scores = self._scores(problem, list(pair), measure)
                rows.append((problem, *pair, name, *statistics.difference(*scores)))
        table = pd.DataFrame(rows, columns=_TEST_COLUMNS)
        table["p_adjusted"] = statistics.holm(table["p"].to_numpy(float))
        ahead = table["method"].where(table["rank_biserial"] > 0, table["other"])
        table["better"] = ahead.where(table["p_adjusted"] < statistics.LEVEL)
        return table

    def ranks(self, measure: str | None = None) -> pd.DataFrame:
        """Return each method's rank on each problem, and their `mean`, best first. 1 is best."""
        columns = []
        for problem in self.problems:
            scores = self._scores(problem, self.methods, measure)[1]
            columns.append(rankdata(rankdata(scores, axis=0).mean(axis=1)))
        table = pd.DataFrame(
            np.column_stack([np.mean(columns, axis=0), *columns]),
            index=pd.Index(self.methods, name="method"),
            columns=["mean", *self.problems],
        )
        return table.iloc[np.argsort(table.iloc[:, 0].to_numpy(), kind="stable")]

    def cost(self, problem: str, methods: list[str] | None = None) -> str:
        """Return "evaluations", or "seconds" if those are the budget or a success has no count."""
        terms, runs = self.plan.problems[problem], self.runs
        own = runs[(runs["problem"] == problem) & runs["method"].isin(methods or self.methods)]
        uncounted = (own["evaluations"].isna() & own["solved"]).any()
        timed = terms.seconds is not None and terms.evaluations is None
        return "seconds" if timed or uncounted else "evaluations"

    def values(self, problem: str, column: str) -> Floats:
        """Return a column of `runs` on one problem, as (methods, seeds)."""
        own = self.runs.loc[self.runs["problem"] == problem, column]
        return own.to_numpy(float).reshape(len(self.methods), len(self.seeds))

    def to_markdown(self) -> str:
        """Return the summary, the tests and the ranks as Markdown, with notes on reading them."""
        return tables.markdown(self._tables)

    def to_latex(self) -> str:
        """Return the same tables as LaTeX. They need the package booktabs."""
        return tables.latex(self._tables)

    def plot(self, kind: str = "convergence", problem: str | None = None, ax: Any = None) -> Any:
        """Draw "convergence", "time_to_target" or "size" on one problem, or "ranks" on all."""
        return figures.plot(self, kind, problem, ax)

    def write(self, folder: PathLike) -> None:
        """Write runs.csv, tables.md, tables.tex, the figures and a self-contained report.html."""
        report.write(self, self._tables, Path(folder))

    def __str__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return "\n".join(map(tables.as_html, self._tables))

    def __repr__(self) -> str:
        return (
            f"<Study: {len(self.methods)} methods, {len(self.problems)} problems, "
            f"{len(self.seeds)} seeds, {self.runs['failure'].count()} failed runs>"
        )

    @cached_property
    def _tables(self) -> list[tables.Table]:
        return findings.tables_of(self)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        rows = []
        for (problem, method), runs in self.runs.groupby(["problem", "method"], sort=False):
            estimates = {name: statistics.median(runs[name].to_numpy(float)) for name in _MEDIANS}
            solved = runs["solved"].to_numpy()
            terms = self.plan.problems[problem]
            aimed = terms.target is not None
            estimates["success"] = statistics.share(solved) if aimed else statistics.Estimate()
            for name, cost in (("ert", "evaluations"), ("ert_seconds", "seconds")):
                costs = runs[f"{cost}_to_target"].where(solved, runs[cost])
                # A run that raised is charged the whole budget: failing early is not cheap.
                whole = getattr(terms, cost) or costs.max()
                costs = costs.where(runs["failure"].isna(), whole).to_numpy(float)
                estimates[name] = statistics.Estimate()
                if aimed:
                    estimates[name] = statistics.expected_running_time(costs, solved)
            row = {"problem": problem, "method": method, "runs": len(runs)}
            row |= {"failed": runs["failure"].count(), "solved": solved.sum()}
            for name, estimate in estimates.items():
                row |= dict(zip((name, f"{name}_low", f"{name}_high"), estimate))
            rows.append(row)
        return pd.DataFrame(rows)

    def _scores(self, problem: str, methods: list[str], measure: str | None) -> tuple[str, Floats]:
        """Return the measure's name, and (methods, seeds) scores of which lower is better."""
        numeric = self.runs.drop(columns=_PLACE).select_dtypes(["number", "bool"]).columns
        if measure is not None and measure not in numeric:
            raise unknown("measure", measure, numeric)

        def column(name: str) -> Floats:
            values = self.values(problem, name)[[self.methods.index(each) for each in methods]]
            values = -values if name in ("solved", "accuracy") else values
            return np.where(np.isnan(values), np.inf, values)

        if measure is None and column("solved").any():
            measure = f"{self.cost(problem, methods)}_to_target"
        elif measure is None:
            measure = "test_error" if self.plan.problems[problem].tested else "error"
        if measure.endswith("_to_target"):  # runs that missed it follow, by how near they came
            return measure, statistics.standings(column(measure), column("error"))
        failed = np.isinf(column("error"))
        return measure, np.where(failed, np.inf, column(measure))

    def _run(self, problem: str, method: str, seed: int) -> tuple[Record, Network | None]:
        for kind, name, known in (
            ("problem", problem, self.problems),
            ("method", method, self.methods),
        ):
            if name not in known:
                raise unknown(kind, name, known)
        if (problem, method, seed) not in self._runs:
            raise unknown("seed", seed, map(str, self.seeds))
        return self._runs[problem, method, seed]
