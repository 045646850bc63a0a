"""Probes read the scene for the checks.

A probe is a module here with `attach(scene, timeline, folder) -> Probe[Facts] | None`. Its track has the module's
name, and the check that reads it declares the `Track` and the type of its facts.

`attach` is called once, on the timeline's first frame. It returns None when the scene has nothing for it, and may keep
files in `folder`. It leaves the scene as it found it.

A module with `IN_RENDER = True` measures what a renderer receives. It is attached only to the reopened file, and all
such probes share one pass through the render's depsgraph, which follows the viewport's.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from numpy.typing import ArrayLike

from ...core.arrays import Array
from ...core.progress import Steps
from ...core.recording import Facts
from ..frame_batches import Read, Run


@dataclass(frozen=True)
class Probe(Generic[Facts]):
    """`facts` are stored after the last frame, so sampling may add to them. Where they take work that cannot share the
    playback, such as Blender's own mixdown, give a function that finds them afterwards.

    `sample` gets the evaluated depsgraph of every frame in turn, and returns arrays whose shapes never change.
    `measure` is far quicker, where copies of Blender's values are enough. It gets what `reads` copied on a run of
    frames, and returns arrays with a row for each of them.
    `rendered` is like `sample`, in the render pass. It gets each frame of the show and the render's depsgraph, of which
    it must keep nothing. Its first row also stands for the frames before the show.
    `prelude` runs before any frame is played, with every modifier as the artist left it.
    `close` undoes whatever the probe set up, however the recording ends.
    """

    facts: Facts | Callable[[], Steps[Facts]]
    sample: Callable[[Any], Mapping[str, ArrayLike] | None] | None = None
    close: Callable[[], object] | None = None
    reads: Sequence[Read] = ()
    measure: Callable[[Run], Mapping[str, Array]] | None = None
    rendered: Callable[[int, Any], Mapping[str, ArrayLike] | None] | None = None
    prelude: Callable[[], Steps[None]] | None = None
