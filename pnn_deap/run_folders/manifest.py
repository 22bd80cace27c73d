"""run.json: how a run was started, and which of the files in its folder are its own."""

import hashlib
import re
from pathlib import Path

import msgspec

from pnn_deap.errors import InputError
from pnn_deap.storage import from_plain, read_document, to_plain, write_document

VERSION = 2
MANIFEST, COPIES = "run.json", "input"
RESULTS = ("model.json", "log.csv", "summary.json")
_ANY_CONTENT = ""  # in place of a hash: checkpoints have none, nor have version 1's results
_VERSION_1_STATE = re.compile(r"checkpoint(-(backtest|(all-rows|trial-\d+)(-sized)?))?\.json")


class Input(msgspec.Struct):
    """A file that the run reads. Until the run is finished, `name` is a copy of it in input/."""

    name: str
    sha256: str
    source: str = ""


class Manifest(msgspec.Struct):
    """The content of run.json."""

    arguments: list[str]
    seed: int
    inputs: dict[str, Input] = {}  # by the argument that named the file
    state: list[str] = []  # checkpoints, which change in place
    results: dict[str, str] = {}  # the hash of each, so that a user's edit of one is seen
    stops: dict[str, int | float | None] = {}  # given to `resume`, in place of the arguments' own
    finished: bool = False
    timed: bool = False  # a time limit may have ended it, and then `resume` goes on
    began_in_version: int = VERSION

    def state_files(self) -> list[str]:
        """A long run's checkpoint has its log beside it."""
        return [name + suffix for name in self.state for suffix in ("", ".log")]

    def copies(self) -> list[str]:
        return [f"{COPIES}/{each.name}" for each in self.inputs.values()]

    def names(self) -> set[str]:
        """Return every name that the run uses in its folder."""
        # A finished run drops the copies of its inputs, but version 1 kept them.
        copies = [] if self.finished and self.began_in_version > 1 else self.copies()
        return {MANIFEST, *self.state_files(), *self.results, *copies}

    def own_files(self, folder: Path) -> set[str]:
        """Return the names in `folder` that hold just what the run put there."""
        hashes = self.results | {f"{COPIES}/{e.name}": e.sha256 for e in self.inputs.values()}

        def is_own(name: str) -> bool:
            path, expected = folder / name, hashes.get(name, _ANY_CONTENT)
            if not path.is_file() or path.resolve() != folder.resolve() / name:
                return False  # a run makes no links, so a link is the user's
            return expected == _ANY_CONTENT or expected == file_hash(path)

        return set(filter(is_own, self.names()))

    def reads(self, path: Path) -> bool:
        """Whether `path` is one of the run's sources, under any name."""
        sources = [Path(each.source) for each in self.inputs.values() if each.source]
        return path.exists() and any(each.exists() and each.samefile(path) for each in sources)

    def write(self, folder: Path) -> None:
        write_document(folder / MANIFEST, "run", VERSION, to_plain(self))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    """Return the manifest of the run in `folder`, of whichever version."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} holds no run: there is no {path}")
    document = read_document(path, "run", VERSION)
    try:
        manifest = from_plain(document, Manifest)
        if document["version"] == 1:
            _upgrade(manifest, from_plain(document.get("outputs", []), list[str]), folder)
        copies = [each.name for each in manifest.inputs.values()]
        for name in [*manifest.results, *manifest.state, *copies]:
            if name != Path(name).name or name in ("", "..") or "\0" in name:
                raise InputError(f"{name!r} is not the name of a file in the folder")
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    return manifest


def _upgrade(manifest: Manifest, outputs: list[str], folder: Path) -> None:
    """Version 1 listed only the figures and tables, and did so when the command ended."""
    present = sorted(path.name for path in folder.iterdir())
    manifest.began_in_version = 1
    manifest.state = [name for name in present if _VERSION_1_STATE.fullmatch(name)]
    manifest.results = dict.fromkeys([*RESULTS, *outputs], _ANY_CONTENT)
    if "summary.json" in present and any(name.endswith(".png") for name in outputs):
        summary = (folder / "summary.json").read_bytes()
        manifest.finished = not re.search(rb'"stop_reason": "(interrupted|time_limit)"', summary)
