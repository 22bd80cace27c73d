"""Replaces the files of a run, among a user's own, all together or not at all.

The new files are made whole in a folder of their own. One rename of that folder decides the
replacement. Moving them into place needs no room on the disk, and if the process is killed on the
way, the next command that opens the run completes it.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pnn_deap.errors import InputError
from pnn_deap.run_folders.manifest import COPIES, MANIFEST, Manifest, read_manifest
from pnn_deap.safe_files import remove_drafts, rename, restrict

DECIDED = ".replacing"  # the name that the folder of new files gets from that rename


def replace_run(new_files: Path, folder: Path) -> None:
    """Make the run in `new_files`, with its manifest, the run of `folder`."""
    names = [path.name for path in new_files.iterdir()]
    check_room(folder, names, read_manifest(new_files))
    for name in names:
        if (old := folder / name).exists():
            rename(old, old)  # fails on Windows if a program, such as Excel, holds the file
            restrict(new_files / name, like=old)
    rename(new_files, folder / DECIDED)
    complete_replacement(folder)


def complete_replacement(folder: Path) -> None:
    """Carry out a replacement that is decided, if there is one. Any step can be repeated."""
    decided = folder / DECIDED
    if (decided / MANIFEST).exists():
        new = read_manifest(decided)
        names = sorted(os.listdir(decided), key=lambda name: (name != "model.json", name))
        check_room(folder, names, new)
        obsolete = _replaceable(folder, new) - new.names()
        for name in names:
            if name != MANIFEST:
                rename(decided / name, folder / name)
        remove_files(folder, obsolete)
        rename(decided / MANIFEST, folder / MANIFEST)  # last, as the old one says what may go
    shutil.rmtree(decided, ignore_errors=True)


def check_room(folder: Path, names: Iterable[str], new: Manifest) -> None:
    """Refuse if writing these names would replace anything that a run did not write."""
    taken = {name for name in names if os.path.lexists(folder / name)}
    if not taken:  # the usual case, which needs no file to be hashed
        return
    in_the_way = taken - _replaceable(folder, new)
    if not in_the_way:
        return
    path = folder / min(in_the_way)
    if new.reads(path):
        raise InputError(f"{path} is this run's own source; choose another --out")
    raise InputError(
        f"{path} is in the way: it is not from a run, or was changed since; "
        "move it, or choose another --out"
    )


def remove_files(folder: Path, names: Iterable[str]) -> None:
    """Delete these files of a run, and its folder of copies if that empties it."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        remove_drafts(folder / name)
        if name.startswith("checkpoint"):  # a killed search leaves its lock
            (folder / f".{name}.lock").unlink(missing_ok=True)
        if name.startswith(f"{COPIES}/"):
            with suppress(OSError):
                (folder / COPIES).rmdir()


def _replaceable(folder: Path, new: Manifest) -> set[str]:
    """Return the earlier run's files that nobody has changed, and the new run does not read."""
    if not (folder / MANIFEST).exists():
        return set()
    own = read_manifest(folder).own_files(folder)
    return {name for name in own if not new.reads(folder / name)}
