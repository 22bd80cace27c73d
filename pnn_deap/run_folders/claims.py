"""The three ways to take a folder for a run: a new run, a stored one, and its successor."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from pnn_deap.errors import InputError
from pnn_deap.run_folders.folder import (
    DRAFTS,
    LOCK,
    RunFolder,
    drafting,
    next_unfinished,
    restrict_to_sources,
    slug,
    unfinished_runs,
)
from pnn_deap.run_folders.manifest import (
    MANIFEST,
    RESULTS,
    Input,
    Manifest,
    file_hash,
    read_manifest,
)
from pnn_deap.run_folders.replacement import check_room, complete_replacement
from pnn_deap.safe_files import locked, remove_drafts


@contextmanager
def new_run(
    home: Path | None,
    name: str,
    manifest: Manifest,
    inputs: dict[str, Path],
    *,
    overwrite: bool,
    writes: Iterable[str] = (),
) -> Iterator[RunFolder]:
    """Claim a folder for a run that will write `writes`. One that fails at once leaves nothing."""
    for argument, path in inputs.items():
        taken = any(each.name == path.name for each in manifest.inputs.values())
        copy_name = f"{argument}-{path.name}" if taken else path.name
        manifest.inputs[argument] = Input(copy_name, file_hash(path), str(path.resolve()))
    home, made = _make_folder(home, name)
    try:
        with locked(home / LOCK, home):
            if made:
                restrict_to_sources(home, manifest)
            _recover(home)
            folder = RunFolder(home, _choose_work_folder(home, manifest, overwrite), manifest)
            check_room(home, [MANIFEST, *RESULTS, *writes], manifest)
            try:
                folder.begin()
                with drafting(folder):
                    folder.keep_copies(inputs)
                    yield folder
            except Exception:
                if not folder.has_state() and not folder.manifest.results:
                    folder.discard()
                raise
    finally:
        for each in made:
            with suppress(OSError):  # only an empty folder goes
                each.rmdir()


@contextmanager
def stored_run(home: Path) -> Iterator[RunFolder]:
    """Claim the latest run that was begun in this folder."""
    if not home.is_dir():
        raise InputError(f"{home} holds no run: it is not a folder")
    with locked(home / LOCK, home):
        _recover(home)
        begun = [run for run in unfinished_runs(home) if (run / MANIFEST).exists()]
        work = begun[-1] if begun else home
        yield RunFolder(home, work, read_manifest(work))


@contextmanager
def successor(earlier: RunFolder, stops: dict[str, Any], *, afresh: bool) -> Iterator[RunFolder]:
    """Begin a run that repeats `earlier`'s command with other stops, and replaces it when finished.

    Unless it starts `afresh`, it continues from copies of the earlier checkpoints.
    """
    old = earlier.manifest
    state = [] if afresh else list(old.state)
    manifest = Manifest(old.arguments, old.seed, old.inputs, state, stops=stops)
    folder = RunFolder(earlier.home, next_unfinished(earlier.home), manifest)

    def hashes(work: Path) -> dict[str, str]:
        names = manifest.state_files()
        return {name: file_hash(work / name) for name in names if (work / name).exists()}

    copied = hashes(earlier.work)
    try:
        folder.work.mkdir()
        for name in copied:
            shutil.copy(earlier.work / name, folder.work)
        manifest.write(folder.work)
        yield folder
    except Exception:
        advanced = (folder.work / MANIFEST).exists() and hashes(folder.work) != copied
        if not advanced and not folder.manifest.results:
            folder.discard()
        raise


def _make_folder(folder: Path | None, name: str) -> tuple[Path, list[Path]]:
    """Return the folder, and those that had to be made for it, deepest first.

    Without a `folder` it is the first free one of runs/NAME-1, runs/NAME-2 and so on.
    """
    numbered = (Path("runs", f"{slug(name)}-{n}") for n in count(1))
    while True:
        path = folder or next(numbered)
        made = [each for each in (path, *path.parents) if not each.exists()]
        try:
            path.mkdir(parents=True, exist_ok=folder is not None)
            return path, made
        except FileExistsError as error:
            if folder is not None or not path.parent.is_dir():
                raise InputError(f"{error.filename} is a file; pass a folder as --out") from None


def _choose_work_folder(home: Path, manifest: Manifest, overwrite: bool) -> Path:
    """Return `home` if it is empty. Otherwise the run needs `overwrite`, and gets a subfolder."""
    names, unfinished = set(os.listdir(home)) - {LOCK}, unfinished_runs(home)
    if not names:
        return home
    if not overwrite and (MANIFEST in names or unfinished):
        raise InputError(
            f"{home} holds an earlier run; continue it with `pnn-deap resume`, "
            "choose another --out, or pass --overwrite"
        )
    if not overwrite:
        raise InputError(f"{home} is not empty; choose another --out, or pass --overwrite")
    # The abandoned runs will be deleted, so none of them may hold a file that this run reads.
    if sources := [path for run in unfinished for path in run.rglob("*") if manifest.reads(path)]:
        raise InputError(f"{sources[0]} is this run's own source; choose another --out")
    return next_unfinished(home)


def _recover(home: Path) -> None:
    """Complete or clear what a killed process left."""
    for folder in (home, *unfinished_runs(home)):
        complete_replacement(folder)
        remove_drafts(folder / MANIFEST)
        if (folder / MANIFEST).exists():
            shutil.rmtree(folder / DRAFTS, ignore_errors=True)
