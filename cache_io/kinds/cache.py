"""What every kind of cache answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import bpy

from ...checks.cache_state import CacheState
from ...core.arrays import Array

Play = Callable[[Iterable[int]], Iterable[bpy.types.Depsgraph]]  # goes to each frame, as it is rendered

KINDS: dict[str, list[type["Cache"]]] = {}  # by the type of the modifier or constraint that they are found on


@dataclass(frozen=True)
class Cache(ABC):
    """`owner` is an object, or the scene for the rigid-body world. `settings` is what holds the cache or its path."""

    subject: str
    owner: Any
    settings: Any
    modifier: Any = None  # or a constraint

    kind: ClassVar[str]  # its name in reports
    found_on: ClassVar[tuple[str, ...]] = ()  # types of modifier or constraint
    path_types: ClassVar[tuple[type, ...]] = ()  # the types that hold its paths
    is_world: ClassVar[bool] = False  # the scene's rigid bodies, whose bake stays in the `.blend`
    is_fabric: ClassVar[bool] = False  # it simulates the vertices that the earlier modifiers give it
    is_painted: ClassVar[bool] = False  # it simulates values on the vertices that the earlier modifiers give it
    is_programmed: ClassVar[bool] = False  # its nodes decide what it simulates: fabric, strands, a swarm or a volume
    has_strands: ClassVar[bool] = False  # they grow on its object, and leave the mesh as it is
    has_particles: ClassVar[bool] = False  # they are born and die, and leave the mesh as it is
    can_run_dry: ClassVar[bool] = False  # what it holds comes and goes
    can_play: ClassVar[bool] = True  # in this Blender
    can_resume: ClassVar[bool] = False  # from a stored frame, and then gives the very frames of a whole bake
    keeps_points: ClassVar[bool] = False  # it has the same points on every frame
    has_own_points: ClassVar[bool] = False  # they are not, or not only, those of its object's geometry

    def __init_subclass__(cls) -> None:
        for modifier_type in cls.found_on if "kind" in vars(cls) else ():
            KINDS.setdefault(modifier_type, []).append(cls)

    @classmethod
    def settings_in(cls, modifier: Any) -> Sequence[Any]:
        """The `settings` of each cache of this kind that a modifier has."""
        return [modifier]

    @classmethod
    def path_holders(cls, modifier: Any) -> Sequence[Any]:
        """The parts of a modifier that name files to read."""
        return cls.settings_in(modifier)

    @staticmethod
    @abstractmethod
    def own_files(holder: Any, path: Path) -> Sequence[Path]:
        """Only the cache's own files and folders, since it may share its folder. Empty if it has to stay there."""

    @property
    def label(self) -> str:
        """What tells it from its owner's other caches."""
        return self.modifier.name

    @property
    def rank(self) -> int:
        """Its place among the caches of one modifier."""
        return 0

    @property
    def node_dynamics(self) -> Literal["fabric", "strands"] | None:
        """What Blender's own solver moves in it, if it is a node simulation such as Cloth Dynamics or Hair Dynamics."""
        return None

    @property
    def is_particle_system(self) -> bool:
        return self.has_strands or self.has_particles

    @property
    def pin_group(self) -> str | None:
        """The vertex group that pins it. Empty if it has none, and `None` if it cannot have one."""
        return None

    @property
    def stuff(self) -> str:
        """What it holds, in a finding's words."""
        return "points"

    def amount(self, depsgraph: bpy.types.Depsgraph) -> int:
        """How much of that it holds."""
        return len(self.points(depsgraph))

    @property
    def is_on(self) -> bool:
        return self.modifier.show_viewport or self.modifier.show_render

    @property
    def is_evaluated(self) -> bool:
        """Not so in an excluded collection, or where the object is disabled."""
        return self.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated

    @property
    def is_linked(self) -> bool:
        """A bake of linked data cannot be saved in this file."""
        return self.owner.library is not None

    @property
    def is_baked(self) -> bool:
        """Whether it is a simulation that claims to have a bake, which is no evidence."""
        return False

    @property
    def can_bake(self) -> bool:
        return False

    @property
    def why_not_audited(self) -> str | None:
        """Why its bake cannot be simulated again and compared."""
        return "it was baked in its library, so check it there" if self.is_linked else None

    def frames(self, scene: bpy.types.Scene) -> range:
        """The scene's frames that a bake should hold."""
        return range(scene.frame_start, scene.frame_end + 1)

    def fingerprinted_range(self, scene: bpy.types.Scene) -> object:
        return self.frames(scene)

    def stores(self, frame: int) -> bool:
        """Whether a bake plays this frame just as it was simulated."""
        return True

    def unnamed_inputs(self, objects: list[Any]) -> list[Any]:
        """Those of the scene's objects that act on it without being named by it."""
        return []

    def moved_objects(self) -> list[Any]:
        """Those that it moves, apart from its owner."""
        return []

    def subjects(self, objects: list[Any]) -> set[str]:
        """The names under which findings speak of it."""
        return {self.subject}

    def unpack(self) -> None:  # noqa: B027 - most kinds are never packed
        """Have Blender write a packed bake as files, which can be checked."""

    def effort(self) -> int:
        """How many points have to be simulated on each frame."""
        return len(self.points(bpy.context.evaluated_depsgraph_get()))

    @property
    def sampler(self) -> Callable[[bpy.types.Depsgraph], tuple[Array]] | None:
        """What reads it for the `points` track, if that is not to have an even sample of its `points`."""
        return None

    @abstractmethod
    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        """`(points, 3)` in world space. A colour or a density counts as a place, so that it is compared as one."""

    def audited_points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        """What a bake and a new simulation are compared by."""
        return self.points(depsgraph)

    @property
    def scatter(self) -> float:
        """How far those may lie apart though nothing has changed, in the scene's units."""
        return 0.0

    @abstractmethod
    def state(self, scene: bpy.types.Scene, home: Path) -> CacheState:
        """What it really holds, read from its files. Frames that are lost are looked for in `home`."""

    @abstractmethod
    def outcome(self, play: Play) -> str:
        """A hash of its bake."""
