"""The job that gathers a scene, its caches and its outside files in one folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ...cache_io.cache_paths import point_at
from ...cache_io.folders import copy_file, copy_tree
from ...cache_io.save_as import open_at, save
from ...core.path_limit import require_short
from ...core.progress import Progress, Steps
from ...scene.opening import open_blend
from ...scene.path_properties import path_properties
from ...scene.paths import absolute
from .packing import Gather


@dataclass
class _Pack:
    folder: Path
    version: Path
    home: Path
    places: dict[Path, Path] = field(default_factory=dict)  # where each path that was gathered lies now

    def place_for(self, path: Path) -> Path:
        """The project's files keep their layout under `files`. Others keep only their neighbours."""
        if path.is_relative_to(self.version):
            return self.folder / path.relative_to(self.version)
        if path.is_relative_to(self.home):
            return self.folder / "files" / path.relative_to(self.home)
        digest = hashlib.sha256(os.fsencode(path.parent)).hexdigest()[:8]
        return self.folder / "outside" / f"{path.parent.name}-{digest}" / path.name


def gather(job: Gather) -> Steps[list[str]]:
    blend = job.target
    pack = _Pack(blend.parent, job.source.parent, job.home)
    open_at(job.source, blend)
    wanted = [each for each in path_properties() if not each.path.is_relative_to(pack.folder)]
    libraries = [each.path for each in wanted if isinstance(each.block, bpy.types.Library) and each.path.is_file()]
    for done, each in enumerate(wanted):
        yield Progress(f"Copying {each.path.name}", 0.7 * done / len(wanted))
        for file in each.files():
            pack.places[each.path] = pack.place_for(each.path)
            if file not in libraries:
                _copy(file, pack.places[each.path] / os.path.relpath(file, each.path))
    _redirect(pack, blend)
    for done, library in enumerate(libraries):
        yield Progress(f"Rewriting {library.name}", 0.7 + 0.3 * done / len(libraries))
        with _unused_data_kept():
            open_at(library, pack.places[library])
        _redirect(pack, pack.places[library])
    open_blend(blend)
    return sorted({str(path) for path in _read_paths() if not path.is_relative_to(pack.folder)})


def _copy(source: Path, target: Path) -> None:
    target = Path(os.path.normpath(target))
    if source.is_dir():
        copy_tree(source, target)
    elif not target.exists():
        require_short([target])
        target.parent.mkdir(parents=True, exist_ok=True)
        copy_file(source, target)


def _redirect(pack: _Pack, blend: Path) -> None:
    """Point the open file's own paths into the pack, and save it."""
    for each in path_properties():
        place = each.path if each.path.is_relative_to(pack.folder) else pack.places.get(each.path)
        if place and not each.block.library:
            point_at(each, place)
    save(blend)


@contextmanager
def _unused_data_kept() -> Iterator[None]:
    """Saving drops what nothing in a library uses, though another file may link it."""

    @bpy.app.handlers.persistent
    def keep(*_: object) -> None:
        for block, users in bpy.data.user_map().items():
            if not users and not block.library:
                block.use_fake_user = True

    bpy.app.handlers.load_post.append(keep)
    try:
        yield
    finally:
        bpy.app.handlers.load_post.remove(keep)


def _read_paths() -> Iterator[Path]:
    """What the open file reads: by our list, and by Blender's own in case ours lacks a kind."""
    yield from (each.path for each in path_properties() if each.files())
    texts = {absolute(each.filepath, each.library) for each in bpy.data.texts}
    listed = {Path(os.path.normpath(each)) for each in bpy.utils.blend_paths(absolute=True, packed=False)}
    origins = {absolute(each) for each in _appended_from()}
    yield from filter(os.path.isfile, listed - texts - origins)


def _appended_from() -> Iterator[str]:
    """Blender remembers where appended data came from, and never reads that file again."""
    return (block.library_weak_reference.filepath for block in bpy.data.user_map() if block.library_weak_reference)
