"""A group of objects over the frames of a shot, so that rays can be cast on any frame without playing it again."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, lru_cache, partial

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ..view.opacity import Materials, Opacity
from ..view.surfaces import Surface
from .solids import Solid, Solids
from .spaces import in_metres

_TREES_OF_DEFORMING = 64
_TOUCHING = 0.002  # metres; a long ray finds a height no more exactly


class Scenery:
    """`go_to` plays a row. It is only called to look at an object that deforms, when a ray comes near it.

    With `materials`, rays pass through what the camera sees through. Without, every face stops them, as it does a foot.
    """

    def __init__(
        self, names: Collection[str], go_to: Callable[[int], None], materials: Materials | None = None
    ) -> None:
        self._names, self._go_to, self._materials = frozenset(names), go_to, materials
        self._solids: dict[str, list[Solid]] = {}
        self._surfaces: dict[str, Callable[[tuple[Opacity, ...]], Surface]] = {}
        self._instancers: set[str] = set()
        self._moving: set[str] = set()
        self._deforming: set[str] = set()
        self._deformed = lru_cache(_TREES_OF_DEFORMING)(self._surface_at)
        self._layouts: list[tuple[Solids, Solids]] = []  # what has stood still so far, and what has not
        self._layout_of: dict[int, int] = {}
        self._row: int | None = None
        self._movers: dict[int, list[tuple[Solid, Solid, bool]]] = {}  # now, on the row before, and whether reshaped

    def note(self, row: int, moved: set[str], reshaped: set[str]) -> None:
        """Blender is on `row`. Since the last call these objects have changed."""
        changed = (moved | reshaped) & self._names
        before = {name: self._solids[name] for name in changed if self._row == row - 1}
        if not self._layouts:
            self._gather(row, self._names, reshaped=(), instancers=self._names)
            self._layouts.append((self._group(self._names), self._group(())))
        elif changed:
            self._gather(row, changed, reshaped, instancers=changed & (self._instancers | reshaped))
            still = self._layouts[-1][0] if changed <= self._moving else None
            self._moving |= changed
            self._layouts.append((still or self._group(self._names - self._moving), self._group(self._moving)))
        self._layout_of[row] = len(self._layouts) - 1
        self._row, self._movers[row] = (
            row,
            [
                (now, earlier, name in reshaped and name not in self._instancers)
                for name, solids in before.items()
                if len(solids) == len(self._solids[name])
                for now, earlier in zip(self._solids[name], solids, strict=True)
                if (name in reshaped and name not in self._instancers) or (now.matrix != earlier.matrix).any()
            ],
        )

    @property
    def moves(self) -> bool:
        return any(self._movers.values())

    def drift(self, rows: Ints, places: Floats) -> Floats:
        """How far `places`, `(n, 3)` on the surface, have come since the row before each one's own."""
        steps, up = np.zeros(places.shape), np.array([0.0, 0.0, _TOUCHING])
        for row in np.unique(rows).tolist():
            own = np.flatnonzero((rows == row) & np.isfinite(places[:, 2]))
            for now, earlier, reshaped in self._movers[row]:
                if len(on := own[Solids([now]).first_hits(places[own] + up, places[own] - up) <= 1]):
                    steps[on] = now.steps_since(earlier, places[on], reshaped=reshaped)
        return steps

    @property
    def deforms(self) -> bool:
        return bool(self._deforming)

    def first_hits(self, rows: Ints, starts: Floats, ends: Floats) -> Floats:
        """`Solids.first_hits`, with each line on its own row, `(n,)`."""
        hits = np.empty(len(starts))
        for layout, lines in self._by_layout(rows):
            still, moving = (each.first_hits(starts[lines], ends[lines]) for each in self._layouts[layout])
            hits[lines] = np.minimum(still, moving)
        return hits

    def _by_layout(self, rows: Ints) -> Iterator[tuple[int, Ints | slice]]:
        if len(self._layouts) == 1:
            yield 0, slice(None)
        elif len(rows):
            distinct, which = np.unique(rows, return_inverse=True)
            layouts = np.array([self._layout_of[row] for row in distinct.tolist()], dtype=int)[which]
            order = np.argsort(layouts, kind="stable")
            for lines in np.split(order, np.flatnonzero(np.diff(layouts[order])) + 1):
                yield layouts[lines[0]], lines

    def _group(self, names: Iterable[str]) -> Solids:
        return Solids([solid for name in sorted(names) for solid in self._solids[name]])

    def _gather(self, row: int, names: Collection[str], reshaped: Collection[str], instancers: Collection[str]) -> None:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        objects = [each for each in bpy.context.scene.objects if each.name in names]
        for original in objects:
            name, evaluated = original.name, original.evaluated_get(depsgraph)
            self._solids[name] = []
            if original.type != "MESH" or not evaluated.data.polygons or _unseen(original):
                continue
            if name in reshaped:
                self._deforming.add(name)
                self._surfaces[name] = partial(self._deformed, original, row)
            elif name not in self._surfaces:
                self._surfaces[name] = cache(partial(self._surface_at, original, row))
            if (opacities := self._opacities(evaluated, evaluated)) is not None:
                surface, box = partial(self._surfaces[name], opacities), np.array(evaluated.bound_box)
                self._solids[name].append(Solid(surface, opacities, in_metres(evaluated.matrix_world), box))
        if instancers:
            self._gather_instances(depsgraph, instancers)

    def _gather_instances(self, depsgraph: bpy.types.Depsgraph, owners: Collection[str]) -> None:
        """Scattered geometry, linked sets, and the meshes of curves and text. Their meshes are gone after this loop."""
        surfaces: dict[int, Surface] = {}
        looks: dict[tuple[int, str, str], tuple[Opacity, ...] | None] = {}
        for instance in depsgraph.object_instances:
            if not instance.is_instance or instance.parent.name not in owners or instance.object.type != "MESH":
                continue
            drawn, owner = instance.object, instance.parent
            self._instancers.add(owner.name)
            if (key := ((mesh := drawn.data.as_pointer()), drawn.name_full, owner.name)) not in looks:
                looks[key] = self._opacities(drawn, owner) if drawn.data.polygons else None
            if (opacities := looks[key]) is not None:
                surfaces[mesh] = surface = surfaces.get(mesh) or Surface(drawn.data)
                place, box = in_metres(instance.matrix_world), surface.kept(opacities).box[:, :3]
                self._solids[owner.name].append(Solid(partial(surfaces.__getitem__, mesh), opacities, place, box))

    def _opacities(self, drawn: bpy.types.Object, owner: bpy.types.Object) -> tuple[Opacity, ...] | None:
        return self._materials.of(drawn, owner, bpy.context.view_layer) if self._materials else ()

    def _surface_at(self, original: bpy.types.Object, row: int, opacities: tuple[Opacity, ...]) -> Surface:
        if original.name in self._deforming:
            self._go_to(row)
        return Surface.of_object(original, bpy.context.evaluated_depsgraph_get(), opacities)


def _unseen(original: bpy.types.Object) -> bool:
    """A mesh that only places its instances."""
    return original.is_instancer and not original.show_instancer_for_render
