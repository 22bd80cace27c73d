"""The file from which a run continues exactly as if it had never stopped."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec

from pnn_deap.checkpoints import identity, migration
from pnn_deap.checkpoints.records import IndividualRecord, StateRecord, from_records, to_records
from pnn_deap.checkpoints.stored_log import LogRecord, StoredLog
from pnn_deap.errors import InputError
from pnn_deap.evolution.island import within_generation
from pnn_deap.evolution.log import Log
from pnn_deap.evolution.recording import reconsider, standing
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.state import State
from pnn_deap.registry import OWN_PACKAGE
from pnn_deap.safe_files import PathLike, locked, remove_drafts
from pnn_deap.storage import digest, from_plain, read_document, write_document

VERSION = 2
# Checkpoints are this many seconds apart, or further if they would take over this share of the run.
_SECONDS, _SHARE = 1.0, 0.02


class _Stored(msgspec.Struct):
    identity: dict[str, str]
    plugins: list[dict[str, str]]
    generation: int
    individuals: list[IndividualRecord]
    states: list[StateRecord]  # the whole, then any islands
    log: LogRecord
    # Version 2 adds the rest.
    finished: bool = False
    python: str = ""
    code: list[dict[str, str]] = []  # fingerprints, as the run began and as it was stored
    hidden_state: str | None = None


class Checkpoint:
    def __init__(self, path: Path, run: Run, chosen: set[str]) -> None:
        """`chosen` names the settings that the caller gave, as opposed to the preset."""
        self._path, self._run, self._toolbox, self._chosen = path, run, run.toolbox, chosen
        self._identity = identity.identify(run)
        self._code = identity.code_of(run.toolbox)
        self._watch = identity.HiddenStateWatch(run.toolbox)
        self._log = StoredLog(path)
        self._saved: int | None = None  # the generation that is on disk
        self.due = 0.0  # on the monotonic clock

    def save(self, states: list[State], log: Log) -> None:
        whole, started, toolbox = states[0], time.monotonic(), self._toolbox
        if whole.generation == self._saved:
            return
        stored = _Stored(
            self._identity,
            toolbox.recipe.plugins,
            whole.generation,
            *to_records(states),
            self._log.write(log),
            finished=self._stop_reason(whole) is not None,
            python=identity.PYTHON,
            code=[self._code, identity.code_of(toolbox)],
            hidden_state=whole.hidden_state or self._watch.culprit(),
        )
        write_document(self._path, "checkpoint", VERSION, {"sha256": digest(stored), "run": stored})
        self._saved, now = whole.generation, time.monotonic()
        self.due = now + max(_SECONDS, (now - started) / _SHARE)

    def load(self) -> tuple[list[State], Log] | None:
        """Return the stored states and log, or None if there is no file yet."""
        if not self._path.exists():
            return None
        stored, version = _read(self._path)
        seed = stored.identity.get("seed", "")
        if "seed" not in self._chosen and re.fullmatch(r"[0-9]{1,19}", seed):
            self._toolbox.seed, self._identity["seed"] = int(seed), seed
        with _refusing(self._path):
            self._check_settings(stored, version)
        with _refusing(self._path, "is damaged: "):
            states, log = self._contents(stored, version)
        if stored.identity.get("target") != self._identity["target"]:
            self._choose_winners_again(states)
        with _refusing(self._path):
            self._check_code(stored, states[0])
            if stored.identity.get("data") != self._identity["data"]:
                identity.check_data_by_error(self._toolbox, states[0])
        self._saved, self.due = stored.generation, time.monotonic() + _SECONDS
        return states, log

    def _stop_reason(self, state: State) -> str | None:
        return self._run.stops.reason(state, -1.0, self._toolbox.preset.least_generations)

    def _check_settings(self, stored: _Stored, version: int) -> None:
        names = {*stored.identity, *self._identity}
        if version == 1:
            names = migration.names_to_compare(stored.identity, self._identity, self._chosen)
            stored.finished = stored.identity.get("generations") == str(stored.generation)
        reweighted = version == 1 and migration.is_reweighted(self._run)
        if reweighted or identity.has_computed_data(self._toolbox):
            names.discard("data")  # equal data may hash otherwise, so `load` compares errors
        if stored.finished:  # it may be extended, but not undone
            names -= set(identity.STOPS)
            done = {"generations": stored.generation, "evaluations": stored.states[0].evaluations}
            for name, count in done.items():
                if (limit := getattr(self._run.stops, name)) is not None and limit < count:
                    raise identity.another_run(f"it has made {count:,} {name}, more than {limit:,}")
        if "migration_interval" not in self._chosen and stored.finished:
            names.discard("migration_interval")  # its default follows the length of the run
        # A part with the same fingerprint is the same, even if it is now spelt otherwise: the order
        # in which a set prints differs in every process.
        for code in stored.code:
            names -= {name for name in code if code[name] == self._code.get(name)}
        identity.check_identity(stored.identity, self._identity, names)

    def _check_code(self, stored: _Stored, whole: State) -> None:
        if stored.hidden_state and self._stop_reason(whole) is None:
            raise InputError(
                f"cannot be resumed exactly: {stored.hidden_state} keeps state of its own, which "
                "no checkpoint holds. Give it a keyword-only `state`, and keep all state in there"
            )
        upgraded = identity.warn_of_new_plugins(stored.plugins, self._toolbox) - {OWN_PACKAGE}
        if stored.python == identity.PYTHON and not upgraded:
            for name, now in self._code.items():
                if now not in [code.get(name) for code in stored.code]:
                    raise identity.another_run(f"the code or the values behind {name} changed")
        identity.check_objective(self._toolbox, whole)

    def _contents(self, stored: _Stored, version: int) -> tuple[list[State], Log]:
        islands, sizes = self._run.islands.islands, [len(s.population) for s in stored.states]
        if len(sizes) != (1 if islands == 1 else 1 + islands) or min(sizes) < 1:
            raise InputError("its populations are not those of the run")
        states = from_records(
            stored.individuals, stored.states, stored.generation, self._toolbox, version
        )
        log = self._log.read(stored.log)
        if len(log) != stored.generation + 1:
            raise InputError("its log does not have a row for each generation")
        if version == 1:
            migration.upgrade(self._run, states, log)
        return states, log

    def _choose_winners_again(self, states: list[State]) -> None:
        whole, *islands = states
        for place, state in enumerate(islands or states):
            work = partial(reconsider, self._run, state)
            within_generation(self._run, place, state, state.generation, work)
        if islands:
            leader = min(islands, key=partial(standing, self._run))
            whole.winner = leader.winner
            whole.row = whole.row | {name: leader.row[name] for name in ("error", "n_hidden")}


def stored_plugins(path: Path) -> list[dict[str, str]]:
    """Return the kind, name, package and version of each part that the stored run used."""
    return _read(path)[0].plugins


def _read(path: Path) -> tuple[_Stored, int]:
    document = read_document(path, "checkpoint", VERSION)
    with _refusing(path, "is damaged: "):
        try:
            whole = digest(document.get("run")) == document.get("sha256")
        except OverflowError:  # a number longer than any that is written
            whole = False
        if not whole:
            raise InputError("its content does not match its checksum")
        run = from_plain(document.get("run"), _Stored)
        if not run.states:
            raise InputError("it has no population")
        if not all({"kind", "name", "package", "version"} <= set(note) for note in run.plugins):
            raise InputError("its list of plugins is incomplete")
    return run, document["version"]


@contextmanager
def _refusing(path: Path, verdict: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path} {verdict}{error}") from None


@contextmanager
def open_checkpoint(
    path: PathLike | None, run: Run, chosen: set[str]
) -> Iterator[Checkpoint | None]:
    """Hold the file for one run."""
    if path is None:
        yield None
        return
    try:
        path = Path(path).absolute()  # an objective may change the working folder
    except TypeError:
        raise InputError(f"checkpoint is {path!r}; pass the path of a file") from None
    if path.is_dir():
        raise InputError(f"checkpoint {path} is a folder; pass the path of a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path.with_name(f".{path.name}.lock"), path):
        remove_drafts(path)
        yield Checkpoint(path, run, chosen)
