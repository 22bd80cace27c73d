"""The life of a command that evolves something (run, fit, forecast), from folder to results.

A command that opens its run here can be resumed: `resume` calls its `main` again, with the first
call's arguments and seed, and input files that are as it found them.
"""

import argparse
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pnn_deap.deadlines import Deadline
from pnn_deap.errors import InputError

if TYPE_CHECKING:
    from pnn_deap.run_folders.folder import RunFolder

_MOST_FOR_DRAWING = 0.5  # of the time that is left; a model matters more than its figures


class Run:
    """A command's folder, and the options that it passes on to `evolve`.

    Write each result into `folder`. The files appear together in `out`, the folder to name to the
    user, when the `open_run` block ends. The `deadline` counts from the start of the command.
    """

    def __init__(
        self, args: argparse.Namespace, place: "RunFolder", executor: Any, request: Any
    ) -> None:
        self.folder, self.out, self.executor, self.saved = place.drafts, place.home, executor, False
        self._args, self._place, self._request = args, place, request
        limit = args.time_limit
        self.deadline = Deadline(None if limit is None else limit - args.stopwatch.elapsed)

    def state_file(self, name: str) -> Path:
        """Return the path of a file to update in place. It outlasts a kill, for `resume`."""
        return self._place.state_file(name)

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C or SIGTERM came. Save the model, then skip whatever is slow."""
        return self._request.signal is not None

    def evolve_options(
        self, stage: str = "", *, drawing: float, share: float = 1.0
    ) -> dict[str, Any]:
        """Return the options for a call to `evolve`. Each `stage` has its own checkpoint.

        Its time is a `share` of what is left, less the seconds for `drawing` the figures.
        """
        from pnn_deap.run_folders.folder import slug

        args, name = self._args, f"checkpoint-{slug(stage)}.json" if stage else "checkpoint.json"
        left = max(0.0, self.deadline.left)
        seconds = share * (left - min(drawing, left * _MOST_FOR_DRAWING))
        return {
            "generations": args.generations,
            "time_limit": None if args.time_limit is None else seconds,
            "checkpoint": self.state_file(name),
            "islands": args.islands,
            "executor": self.executor,
            "on_interrupt": "stop",
            "progress": not args.quiet and f"evolving {stage.replace('-', ' ')}".strip(),
        }

    def write(self, result: Any, model: Any, **summary: Any) -> None:
        """Write model.json, log.csv and summary.json, which also gets the given entries."""
        from pnn_deap.run_folders.results import write_run

        self._request.abandon = False
        cut_short = {"stop_reason": "interrupted"} if self.interrupted else {}
        settings = result.settings | {"time_limit": self._args.time_limit}  # not the search's share
        write_run(self.folder, result, model, summary | cut_short | {"settings": settings})
        self.saved = self._request.abandon = True  # a signal need no longer wait

    def say_left_out(self, what: str) -> None:
        """Tell the user what the time limit left no time for, and how to get it."""
        command = f"{_resume_command(self._place)} --time-limit SECONDS"
        print(f"There was no time for {what}. Continue with: {command}", file=sys.stderr)


@contextmanager
def open_run(args: argparse.Namespace, name: str, writes: Iterable[str] = ()) -> Iterator[Run]:
    """Claim the output folder. Call it once the input is checked; read `args.table` before it.

    A user's file under a name in `writes` is refused now, and under any other only at the end.
    """
    from pnn_deap.checks import checked_time_limit
    from pnn_deap.parallel.executors import open_executor
    from pnn_deap.running.signals import catching_signals

    checked_time_limit(args.time_limit)
    with ExitStack() as stack:
        request = stack.enter_context(catching_signals())
        executor = stack.enter_context(open_executor(args.jobs, args.scheduler))
        place = stack.enter_context(_claim(args, name, writes))
        place.manifest.timed = args.time_limit is not None
        run = Run(args, place, executor, request)
        try:
            yield run
            request.abandon = False
        except BaseException:
            request.abandon = False
            run.saved = run.saved and _rescue_model(place, run.interrupted)
            if not run.interrupted:
                raise
            raise SystemExit(_say_interrupted(run, place, request.signal or 0)) from None
        _publish(place, finished=not run.interrupted)
    if request.signal and not place.manifest.finished:
        args.exit_status = _say_interrupted(run, place, request.signal)


def _claim(args: argparse.Namespace, name: str, writes: Iterable[str]) -> Any:
    from pnn_deap.run_folders.claims import new_run
    from pnn_deap.run_folders.folder import drafting
    from pnn_deap.run_folders.manifest import Manifest

    if args.resumed is not None:
        return drafting(args.resumed)
    inputs = {key: path for key, path in input_paths(args).items() if path.is_file()}
    manifest = Manifest(args.arguments, args.seed)
    return new_run(args.out, name, manifest, inputs, overwrite=args.overwrite, writes=writes)


def _publish(place: "RunFolder", *, finished: bool) -> None:
    try:
        if finished or any(place.drafts.iterdir()):
            place.publish(finished=finished)
    except InputError as error:
        raise InputError(f"{error}. The search is kept: {_resume_command(place)}") from None


def _rescue_model(place: "RunFolder", interrupted: bool) -> bool:
    """Keep the model of a command that ended early. Its other drafts may be half written."""
    from pnn_deap.run_folders.manifest import RESULTS

    if interrupted or not place.manifest.results:
        with suppress(OSError, InputError):  # the first failure is the one to report
            for path in place.drafts.iterdir():
                if path.name not in RESULTS:
                    path.unlink()
            place.publish(finished=False)
            return True
    return False


def input_paths(args: argparse.Namespace) -> dict[str, Path]:
    return {
        key: path for key, path in vars(args).items() if isinstance(path, Path) and key != "out"
    }


def _say_interrupted(run: Run, place: "RunFolder", signal: int) -> int:
    """Return the exit status that shells expect after this signal."""
    how = f" and saved the best model so far in {place.work}" if run.saved else ""
    kept = f" The other files in {place.home} are as they were." if place.work != place.home else ""
    print(
        f"The run was interrupted{how}.{kept} Continue with: {_resume_command(place)}",
        file=sys.stderr,
    )
    return 128 + signal


def _resume_command(place: "RunFolder") -> str:
    return f"pnn-deap resume {shlex.quote(str(place.home))}"
