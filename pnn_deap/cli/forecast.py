"""Forecast a series, such as an electric load, from its past and from columns known ahead.

Rows at the end with an empty target are the future to forecast. The saved model learns from all
the history; a second one, fitted without the last part, is backtested on that part.
"""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pnn_deap.cli.run_options import add_run_arguments
from pnn_deap.cli.runs import Run, open_run
from pnn_deap.cli.single_file import check_output, is_a_forecast, write_forecast
from pnn_deap.cli.table_options import add_table_arguments, print_notes, print_table, read, read_for
from pnn_deap.errors import InputError

if TYPE_CHECKING:
    from pnn_deap.forecasting.job import Job

_FOR_FITTING = (
    *("horizon", "backtest_from", "genotype", "feedback", "generations"),
    *("ignore", "known", "zone", "country"),
)
_WRITES = ("forecast.csv", "backtest.csv", "forecast.png", "backtest.png", "errors.png")
_DRAWING_SECONDS = 0.8
_FITTING_SHARE = 0.8  # of the backtest's time; the rest is for its forecasts
_UNUSABLE = "it is constant, or holds row numbers, dates or free text"
_NO_FUTURE = "add rows with the time and the columns known ahead, and leave the target empty"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time",
        metavar="COLUMN",
        help="or several, as in date,period or year,month,day,hour; default: found by itself",
    )
    parser.add_argument("--target", metavar="COLUMN", help="the column to forecast")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="leave out a column that is not known ahead; repeat it, or list a,b,c",
    )
    parser.add_argument(
        "--known",
        action="append",
        default=[],
        metavar="COLUMN",
        help="use a column that is known ahead, though the table has no future rows to show it",
    )
    parser.add_argument(
        "--zone", metavar="NAME", help="the clock that a series in UTC follows, as Europe/London"
    )
    parser.add_argument(
        "--country", metavar="CODE", help="add its public holidays, as with ES or AU-VIC"
    )
    parser.add_argument(
        "--horizon", type=int, metavar="STEPS", help="default: the future rows, and at least a day"
    )
    parser.add_argument("--level", type=float, default=0.9, help="of the intervals; default: 0.9")
    parser.add_argument(
        "--backtest-from", metavar="TIME", help="default: the last fifth, and at most a year"
    )
    parser.add_argument(
        "--model",
        type=Path,
        help="a model.json, or its folder: forecast with it, as CSV, and fit nothing",
    )
    network = parser.add_argument_group("the network that corrects the linear part")
    network.add_argument("--genotype", metavar="PART", help="default: pnn; with feedback, joint")
    network.add_argument("--feedback", action="store_true", help="read each day as a sequence")
    add_table_arguments(parser)
    add_run_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from pnn_deap.forecasting.intervals import check_level

    check_level(args.level)
    if args.model is not None:
        _forecast_again(args)
    elif args.target is None:
        raise InputError("name the column to forecast with --target, or pass a fitted --model")
    else:
        _fit(args)


def _fit(args: argparse.Namespace) -> None:
    from pnn_deap.files.tables import write_table
    from pnn_deap.forecasting.forecaster import Forecaster
    from pnn_deap.forecasting.job import Job, scores
    from pnn_deap.plots.forecast import save_forecast_figures

    job = Job.split(read(args), args.time, args.target, args.ignore, args.zone)
    job = job.known_ahead(args.known)
    first = job.backtest_start(args.backtest_from)
    horizon = job.usual_horizon() if args.horizon is None else args.horizon
    settings = {name: getattr(args, name) for name in ("zone", "country", "genotype", "feedback")}
    model, trial = (Forecaster(horizon, random_state=args.seed, **settings) for _ in range(2))
    job.check(horizon, first)
    print_notes(args, job.notes)
    with open_run(args, args.table.stem, _WRITES) as run:
        history = f"{job.span()}, {len(job.history):,} rows"
        print(f"History: {history}. Future: {len(job.future):,} rows.", flush=True)
        began, share = run.deadline.elapsed, 1.0 if first is None else 0.5
        model.fit(job.history, job.target, time=job.time, **_options(run, "", share))
        seconds_a_fit = run.deadline.elapsed - began
        summary = {"horizon": horizon, "terms": model.terms, "level": args.level, "error": None}
        summary |= {"n_hidden": model.n_hidden, "n_parameters": model.n_parameters}
        summary["set_aside"] = asdict(model.set_aside)
        run.write(model.result_, model, **summary)
        if run.interrupted:
            return
        print_notes(args, [f"{name!r} is left out: {_UNUSABLE}" for name in job.unused(model)])
        print(model.describe(), flush=True)
        forecast, backtest = job.forecast(model, args.level), None
        if first is None:
            print("\nThere is no backtest: it needs a week more than the three to learn from.")
        elif not run.deadline.allows(seconds_a_fit):
            run.say_left_out("the backtest")
        else:
            options = _options(run, "backtest", _FITTING_SHARE)
            trial.fit(job.before(first), job.target, time=job.time, **options)
            if run.interrupted:
                return run.write(model.result_, model, **summary)
            backtest = job.backtest(trial, first, args.level)
            measured = scores(backtest)
            summary |= {"error": measured["forecast"]["rmse"], "backtest": measured}
            run.write(model.result_, model, **summary)
            write_table(backtest, run.folder / "backtest.csv")
            print("", *_report(job, first, measured, args.level), sep="\n", flush=True)
            if trial.layout.columns:
                known = ", ".join(trial.layout.columns)
                print(f"  It took {known} as known exactly. Use --ignore for one that is not.")
        if forecast is not None:
            write_table(forecast, run.folder / "forecast.csv")
        if not run.deadline.overdue:
            save_forecast_figures(job, backtest, forecast, args.level, run.folder)
        elif backtest is not None or forecast is not None:
            run.say_left_out("the figures")
    print(f"\nSaved in {run.out} (seed {args.seed})")
    if forecast is None:
        print(f"For a forecast, {_NO_FUTURE}; then pass --model {run.out / 'model.json'}")
    else:
        print(f"The forecast of {len(forecast):,} rows is {run.out / 'forecast.csv'}")


def _options(run: Run, stage: str, share: float) -> dict[str, Any]:
    from pnn_deap.forecasting.searches import terms_checkpoint

    options = run.evolve_options(stage, drawing=_DRAWING_SECONDS, share=share)
    run.state_file(terms_checkpoint(options["checkpoint"]).name)  # so that the folder owns it
    return options


def _report(job: "Job", first: int, measured: dict[str, Any], level: float) -> list[str]:
    lines = [f"Backtest on {job.span(first)}, by a model fitted on the rows before"]
    for name, label in (("forecast", "forecast"), ("naive", "last week's value")):
        errors = measured[name]
        mape = "" if errors["mape"] is None else f"MAPE {errors['mape']:.2f}%"
        line = f"  {label:<18} MAE {errors['mae']:<10.5g} RMSE {errors['rmse']:<10.5g} {mape}"
        lines.append(line.rstrip())
    lines.append(f"  the {100 * level:g}% intervals held {measured['coverage']:.1%} of the values")
    return lines


def _forecast_again(args: argparse.Namespace) -> None:
    from pnn_deap.files.models import load
    from pnn_deap.forecasting.forecaster import Forecaster
    from pnn_deap.forecasting.job import Job
    from pnn_deap.run_folders.folder import model_file

    for name in _FOR_FITTING:
        if getattr(args, name):
            raise InputError(f"--{name.replace('_', '-')} is for fitting; drop it, or --model")
    model = load(model_file(args.model))
    if not isinstance(model, Forecaster):
        raise InputError(f"{args.model} is not a forecaster; use `pnn-deap predict` with it")
    path = args.out and args.out / "forecast.csv"
    if path:
        sources = [args.table, model_file(args.model)]
        check_output(path, sources=sources, overwrite=args.overwrite, replaceable=is_a_forecast)
    job = Job.for_model(read_for(model, args), model, args.time, args.target)
    forecast = job.forecast(model, args.level)
    print_notes(args, [f"the model does not read {name!r}" for name in job.unused(model)])
    if forecast is None:
        raise InputError(f"{args.table} has no future rows; {_NO_FUTURE}")
    if path:
        write_forecast(forecast, path, args.table)
        print(f"The forecast of {len(forecast):,} rows is {path}")
        return
    print_table(forecast)
