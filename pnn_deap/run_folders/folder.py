"""The folder that a command leaves behind, from when it is claimed until its run is finished.

A run that has an empty folder works in it. Any other works in a subfolder until it is finished,
so that what was there stays whole. Results are written as drafts, and appear together.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from pnn_deap.errors import InputError
from pnn_deap.run_folders.manifest import (
    COPIES,
    MANIFEST,
    VERSION,
    Manifest,
    file_hash,
    read_manifest,
)
from pnn_deap.run_folders.replacement import (
    DECIDED,
    check_room,
    complete_replacement,
    remove_files,
    replace_run,
)
from pnn_deap.safe_files import locked, rename, restrict

LOCK = ".run.lock"
DRAFTS = ".run-drafts"
_UNFINISHED = ".unfinished-run-"  # followed by a number


class RunFolder:
    """`home` is the user's folder, `work` holds the checkpoints, and results go to `drafts`."""

    def __init__(self, home: Path, work: Path, manifest: Manifest) -> None:
        self.home, self.work, self.manifest = home, work, manifest
        self.drafts = work / DRAFTS

    def state_file(self, name: str) -> Path:
        """Return the path of a file that is updated in place, and from which a run resumes."""
        if name not in self.manifest.state:
            for folder in (self.home, self.work):
                check_room(folder, [name, f"{name}.log"], self.manifest)
            self.manifest.state.append(name)
            self.manifest.write(self.work)
        return self.work / name

    def has_state(self) -> bool:
        return any((self.work / name).exists() for name in self.manifest.state)

    def publish(self, *, finished: bool) -> None:
        """Put the drafts in place of the earlier results. A finished run drops its copies."""
        drafts = sorted(self.drafts.iterdir())
        for path in drafts:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        for path in [*drafts, *(self.work / name for name in self.manifest.state_files())]:
            restrict_to_sources(path, self.manifest)
        results = {path.name: file_hash(path) for path in drafts}
        manifest = replace(self.manifest, results=results, finished=finished)
        if finished:
            manifest.began_in_version = VERSION
        manifest.write(self.drafts)
        replace_run(self.drafts, self.work)
        self.manifest = manifest
        self.move_home()

    def move_home(self) -> None:
        """Replace the earlier run, if this one was finished beside it."""
        if self.manifest.finished and self.work != self.home:
            for abandoned in set(unfinished_runs(self.home)) - {self.work}:
                shutil.rmtree(abandoned)
            replace_run(self.work, self.home)
            self.work = self.home

    def input_file(self, argument: str, *elsewhere: Path) -> Path:
        """Return an input as the run found it: its copy, else its source or one of `elsewhere`."""
        known = self.manifest.inputs[argument]
        copies = [folder / COPIES / known.name for folder in (self.work, self.home)]
        present = [path for path in [*copies, Path(known.source), *elsewhere] if path.is_file()]
        for path in present:
            if file_hash(path) == known.sha256:
                if path not in copies:
                    known.source = str(path.resolve())
                return path
        if present:
            raise InputError(f"{present[0]} changed since the run began; put the original back")
        raise InputError(
            f"{known.source or copies[0]}, which the run read, is missing; put it back, "
            "or say where it is with --input"
        )

    def begin(self) -> None:
        """Write the manifest, which makes the folder a run's."""
        self.work.mkdir(exist_ok=True)
        self.manifest.write(self.work)

    def keep_copies(self, inputs: dict[str, Path]) -> None:
        """Copy the inputs, for this user alone to read."""
        for argument, source in inputs.items():
            draft = self.drafts / self.manifest.inputs[argument].name
            draft.touch(mode=0o600)
            try:
                shutil.copyfile(source, draft)
            except OSError as error:  # it would name the source, although the fault is here
                raise OSError(error.errno, error.strerror, str(self.home)) from None
            (self.work / COPIES).mkdir(mode=0o700, exist_ok=True)
            rename(draft, self.work / COPIES / draft.name)

    def discard(self) -> None:
        """Remove a run that has nothing to continue from."""
        if self.work != self.home:
            shutil.rmtree(self.work, ignore_errors=True)
        else:
            remove_files(self.work, [*self.manifest.copies(), MANIFEST])


@contextmanager
def drafting(folder: RunFolder) -> Iterator[RunFolder]:
    """Keep a folder of drafts for as long as the block lasts."""
    folder.drafts.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder.drafts, ignore_errors=True)


def model_file(path: Path) -> Path:
    """Return the model.json that `path` names: itself, or the one in a run's folder."""
    if not path.is_dir():
        return path
    if (path / DECIDED).exists():
        with suppress(InputError, OSError), locked(path / LOCK, path):
            complete_replacement(path)
    return path / "model.json"


@contextmanager
def rewriting(path: Path) -> Iterator[None]:
    """Let the block write one file anew. If it was a run's result, it still counts as that."""
    folder = path.parent
    if not (folder / MANIFEST).is_file():
        yield
        return
    with locked(folder / LOCK, folder):
        yield
        with suppress(InputError):  # another program's run.json
            manifest = read_manifest(folder)
            manifest.results[path.name] = file_hash(path)
            manifest.write(folder)


def slug(name: str) -> str:
    """Return a short form of `name` that any system takes in a file's name."""
    return re.sub(r"\W+", "-", name).strip("-")[:60] or "run"


def next_unfinished(home: Path) -> Path:
    """Return the subfolder for a new run that is to replace the one in `home`."""
    last = max(map(_number, unfinished_runs(home)), default=0)
    return home / f"{_UNFINISHED}{last + 1}"


def unfinished_runs(home: Path) -> list[Path]:
    """Return the subfolders of runs that were to replace the one in `home`, oldest first."""
    numbered = re.compile(re.escape(_UNFINISHED) + "[0-9]+")
    return sorted((path for path in home.iterdir() if numbered.fullmatch(path.name)), key=_number)


def _number(unfinished: Path) -> int:
    return int(unfinished.name.removeprefix(_UNFINISHED))


def restrict_to_sources(path: Path, manifest: Manifest) -> None:
    """Results show parts of the data, so nobody may read them who may not read the data."""
    for source in (Path(each.source) for each in manifest.inputs.values() if each.source):
        if path.exists() and source.exists():
            restrict(path, like=source)
