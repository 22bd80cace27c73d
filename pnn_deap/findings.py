"""What a fit found, as the sentences and tables that the command and its report share."""

import math

from pnn_deap.assessment.trials import INTERVAL, Trials
from pnn_deap.files.features import Features, title
from pnn_deap.files.features.kinds import Text
from pnn_deap.files.table_fit import TableFit

_MORE, _CLEARLY_MORE = 1.05, 1.5  # ratios of errors that are worth a sentence
_MOST_LISTED = 6  # columns

Table = list[list[str]]  # the first row holds the headings


def column_outline(features: Features) -> list[str]:
    """Say how the columns are handled. Many columns of categories share one line."""
    names = [column.name for column in features.used if isinstance(column, Text)]
    if len(names) <= _MOST_LISTED:
        return features.outline()
    shared = f"{', '.join(names)}: categories; report.html lists their values"
    return [*features.outline(without=set(names)), shared]


def leading_columns(fit: TableFit) -> list[str]:
    """Return a line that names the most important columns, if any matters."""
    shares = zip(fit.model.importances or (), fit.model.features.column_names)
    leading = sorted(shares, key=lambda pair: -pair[0])[:_MOST_LISTED]
    named = [f"{title(name)} ({share:.0%})" for share, name in leading if share >= 0.005]
    return [f"Most important: {', '.join(named)}"] if named else []


def giveaway_warnings(giveaways: dict[str, str]) -> list[str]:
    """Name the columns that may give the target away."""
    suspects: dict[str, list[str]] = {}
    for name, reason in giveaways.items():
        suspects.setdefault(reason, []).append(title(name))
    return [
        f"{' or '.join(names)} may give the target away: {reason}. If it is worked out from the "
        "target, or unknown when you predict, leave it out with --ignore."
        for reason, names in suspects.items()
    ]


def heading(trials: Trials) -> str:
    """Say which rows the scores are over."""
    fits = f"{trials.n_fits} trial fits" if trials.n_fits > 1 else "a trial fit"
    rows = f"{len(trials.rows):,} held-out rows ({trials.split.how})"
    return f"Error on {rows}, from {fits} that never saw them"


def score_table(fit: TableFit, trials: Trials | None) -> Table:
    """Return the scores beside the baselines or, without trials, the saved model's own."""
    judge = fit.judge
    columns = {"error": (judge.error_name, ".5g")}
    if judge.classes:
        columns["accuracy"] = "balanced accuracy" if judge.balanced else "accuracy", ".1%"
        columns |= {"auc": ("AUC", ".3f"), "calibration_error": ("calibration error", ".3f")}
        names = ["network", "linear (logistic)", "class shares"]
    else:
        columns |= {"r2": ("R2", "z.3f"), "mae": ("MAE", ".5g")}
        plain = judge.loss is None or judge.loss.is_squared
        names = ["network", "linear (ridge)", "mean" if plain else "constant"]
    if judge.error_name == "MAE":
        del columns["mae"]
    rows = zip(names, trials.scores.values() if trials else [fit.scores])
    body = [
        [name, *(_cell(s[key], form) for key, (_, form) in columns.items())] for name, s in rows
    ]
    return [["", *(name for name, _ in columns.values())], *body]


def class_table(trials: Trials) -> Table:
    """Return each class's held-out rows, recall and precision."""
    body = [
        [str(label), f"{rows:,}", _cell(recall, ".1%"), _cell(precision, ".1%")]
        for label, (rows, recall, precision) in trials.by_class.items()
    ]
    return [["class", "rows", "recall", "precision"], *body]


def verdict(fit: TableFit) -> list[str]:
    """Say what error to expect, and anything that a reader of the scores should not miss."""
    if fit.trials is None and fit.trials_left_out:
        return ["The time limit left no time to measure a held-out error."]
    if fit.trials is None:
        return ["There are too few different rows to measure a held-out error."]
    judge, trials, scores = fit.judge, fit.trials, fit.trials.scores
    lines = [
        f"On {each.split.use}, expect a{'n' * (judge.error_name in ('RMSE', 'MAE'))} "
        f"{judge.error_name} of about {_rounded(each.scores['network']['error'])}."
        for each in fit.all_trials
    ]
    if scores["network"]["error"] >= scores["constant"]["error"]:
        lines.append(
            f"On {trials.split.use}, the network does no better than ignoring every column."
        )
    elif scores["network"]["error"] > _MORE * scores["linear"]["error"]:
        lines.append(f"On {trials.split.use}, the linear model does better than the network.")
    elif _MORE * scores["network"]["error"] < scores["linear"]["error"]:
        gain = 1 - scores["network"]["error"] / scores["linear"]["error"]
        lines[0] += f" That is {gain:.0%} less than a linear model's."
    else:
        lines[0] += " A linear model does about as well."
    alike = trials.split.kind == "random"  # other held-out rows can simply be easier
    if alike and fit.scores["error"] > _CLEARLY_MORE * scores["network"]["error"] > 0:
        own = _rounded(fit.scores["error"])
        lines.append(f"But the saved model's is {own} on its own rows: look for rows far off.")
    if trials.coverage is not None:
        held = f"{trials.coverage:.0%} of the targets"
        lines.append(f"On {trials.split.use}, the {INTERVAL:.0%} intervals held {held}.")
    if absent := [str(label) for label, score in trials.by_class.items() if not score.rows]:
        lines.append(f"Too rare to be among the held-out rows: {', '.join(absent)}")
    if missed := [str(label) for label, score in trials.by_class.items() if score.recall < 0.1]:
        remedy = "" if judge.balanced else " Use the probabilities, or pass --balanced."
        lines.append(
            f"Few or none of these classes' rows were caught: {', '.join(missed)}.{remedy}"
        )
    if judge.balanced:
        lines.append("Probabilities and scores are those of equally common classes.")
    return lines


def as_text(table: Table) -> list[str]:
    """Return a table's lines, with the columns lined up."""
    widths = [max(map(len, column)) for column in zip(*table)]
    return [
        f"  {name:<{widths[0]}}" + "".join(f"  {c:>{w}}" for c, w in zip(cells, widths[1:]))
        for name, *cells in table
    ]


def _cell(value: float, form: str) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if 1e5 <= value < 1e15 else format(value, form)


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"
