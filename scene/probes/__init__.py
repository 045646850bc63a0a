"""Probes read the scene for the checks.

A probe is a module here with `attach(scene, timeline, folder) -> Probe | None`, and its track has the module's name.
`attach` is called once, on the timeline's first frame. It returns None when the scene has nothing for it, and may keep
files in `folder`. It leaves the scene as it found it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...core.progress import Steps
from ..frame_batches import Read, Run


@dataclass(frozen=True)
class Probe:
    """`facts` are JSON values, stored after the last frame, so sampling may add to them.

    `sample` gets the evaluated depsgraph of every frame in turn, and returns arrays whose shapes never change.
    `measure` is far quicker, where copies of Blender's values are enough. It gets what `reads` copied on a run of
    frames, and returns arrays with a row for each of them.
    `close` undoes whatever the probe set up, however the recording ends.
    `afterwards` is work that cannot share the playback, such as Blender's own mixdown. It returns further facts.
    """

    facts: dict[str, Any]
    sample: Callable[[Any], Mapping[str, Any]] | None = None
    close: Callable[[], object] | None = None
    afterwards: Callable[[], Steps[Mapping[str, Any]]] | None = None
    reads: Sequence[Read] = ()
    measure: Callable[[Run], Mapping[str, Any]] | None = None
