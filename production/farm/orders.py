"""An order: one command for one shot, in a form that can be sent to another machine."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Steps
from ...core.protection import SUFFIX
from ..gate.commit import commit, validate
from ..gate.options import DEFAULTS, Options
from ..gate.sources import blend_path
from ..store.store import Store
from ..versions.verify import verify

Command = Literal["validate", "commit", "verify"]

_BACKUP = re.compile(r"\.backup\d+$")  # what `restore` keeps of a working file


@dataclass(frozen=True)
class Order:
    """`message` is for a commit; `version` and `playback` are for a verify."""

    command: Command
    scene: Path
    options: Options = DEFAULTS
    message: str = ""
    version: str | None = None
    playback: bool = True

    def steps(self) -> Steps[Report]:
        """Carry it out on this machine."""
        if self.command == "commit":
            return commit(self.scene, self.message, self.options)
        if self.command == "validate":
            return validate(self.scene, self.options)
        return verify(self.scene, self.version, playback=self.playback, options=self.options)


def shots_in(paths: Iterable[Path], command: Command) -> list[Path]:
    """These files, and the shots in these folders at any depth, each once. For a verify, a shot is a version store."""
    shots: dict[Path, Path] = {}
    for path in map(blend_path, paths):
        found = list(_search(path, command)) if path.is_dir() else [path]
        if not found:
            raise BadInput(f"{path} holds no {'version store' if command == 'verify' else '.blend file'}.")
        if not path.exists() and not (command == "verify" and Store.beside(path).folder.exists()):
            raise BadInput(f"{path} does not exist.")
        for shot in found:
            shots.setdefault(shot.parent.resolve() / shot.name, shot)
    return list(shots.values())


def _search(top: Path, command: Command) -> Iterator[Path]:
    """Hidden files, caches, backups and the versions themselves are no shots."""
    if _is_store(top) or _is_store(top.parent):
        raise BadInput(f"{top} belongs to a version store. Name the working file, or its folder.")
    for parent, folders, files in os.walk(top, onerror=_unreadable):
        here = Path(parent)
        stores = [name for name in folders if _is_store(here / name)]
        folders[:] = sorted(
            name for name in folders if name not in stores and not name.startswith((".", "blendcache_"))
        )
        blends = {path.stem: path for path in map(here.joinpath, sorted(files)) if path.suffix.lower() == ".blend"}
        if command == "verify":
            stems = (name.removesuffix(SUFFIX) for name in sorted(stores) if _has_history(here / name))
            yield from (blends.get(stem, here / f"{stem}.blend") for stem in stems)
        else:
            yield from (path for stem, path in blends.items() if stem[0] != "." and not _BACKUP.search(stem))


def _is_store(folder: Path) -> bool:
    return folder.name.endswith(SUFFIX)


def _unreadable(error: OSError) -> None:
    raise BadInput(f"{error.filename} cannot be searched for shots: {error.strerror}.")


def _has_history(store: Path) -> bool:
    """A shot that has only ever been refused has a store, and nothing to verify."""
    return (store / "HEAD").exists() or bool(Store(store).versions())
