"""Keep the last good outputs while a step runs, and put them back if it is refused or never ends.

The outputs stay in place and copies are kept, so a tool meets the folder just as it would without the runner.
"""

import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from ...core.errors import BadInput
from ...core.files import flush, read_json, remove_tree, write_json
from .digests import files_in
from .model import Pipeline, Step

_JOURNAL = "journal.json"


def keep(pipeline: Pipeline, step: Step) -> Path:
    """Copy the step's outputs aside. Until `release` or `restore` is given the result, a later run restores them."""
    kept = pipeline.state / "kept" / step.file_name
    remove_tree(kept)
    kept.mkdir(parents=True)
    paths = list(_with_link_targets(pipeline.folder, step))
    for number, path in enumerate(paths):
        if os.path.lexists(pipeline.folder / path):
            _copy(pipeline.folder / path, kept / str(number))
    write_json(kept / _JOURNAL, {"format": 1, "outputs": paths})
    return kept


def release(kept: Path) -> None:
    (kept / _JOURNAL).unlink(missing_ok=True)
    remove_tree(kept)


def restore(pipeline: Pipeline, kept: Path) -> None:
    """Put the kept outputs back. What stands in their place moves to refused/, so that it can be looked at."""
    refused = pipeline.state / "refused" / kept.name
    remove_tree(refused)
    refused.mkdir(parents=True)
    journal = read_json(kept / _JOURNAL)
    if journal["format"] != 1:
        raise BadInput(f"{kept} was left by a newer Stagecheck. Run the pipeline with that one.")
    for number, name in enumerate(journal["outputs"]):
        output, copy = pipeline.folder / name, kept / str(number)
        if os.path.lexists(output):
            taken = os.path.lexists(refused / output.name)
            shutil.move(output, refused / (f"{number}-{output.name}" if taken else output.name))
        if os.path.lexists(copy):
            output.parent.mkdir(parents=True, exist_ok=True)
            partial = output.with_name(f".{uuid.uuid4().hex}.partial")
            _copy(copy, partial)
            partial.replace(output)
    release(kept)


def recover(pipeline: Pipeline) -> None:
    """Undo whatever a killed runner left half done."""
    for kept in sorted((pipeline.state / "kept").glob("*")):
        if (kept / _JOURNAL).exists():
            restore(pipeline, kept)
        else:
            remove_tree(kept)


def _with_link_targets(folder: Path, step: Step) -> Iterable[str]:
    """A tool may replace a link or write through it. An input that it points to is not ours to put back."""
    for output in step.outputs:
        yield output
        if (folder / output).is_symlink():
            target = Path(os.path.realpath(folder / output))
            if not any(target.is_relative_to(os.path.realpath(folder / path)) for path in step.inputs):
                yield str(target)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
    for file in files_in(target):
        if os.access(file, os.W_OK):
            flush(file)
