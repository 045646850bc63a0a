"""Whether a material hides what is behind it, as far as its nodes tell without running them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Floats, Mask

_CLEAR_SHADERS = {"BSDF_TRANSPARENT", "BSDF_GLASS", "BSDF_REFRACTION"}
_DEEPEST_NODES = 32


@dataclass(frozen=True, eq=False)
class Cutout:
    """Opaque where `mask` `(rows, columns)` is set, on the UV map of this name, or on the one that renders."""

    mask: Mask
    uv_map: str
    repeats: bool

    def at(self, uvs: Floats) -> Mask:
        size = np.array(self.mask.shape[::-1])
        columns, rows = np.clip(((uvs % 1 if self.repeats else uvs) * size).astype(int), 0, size - 1).T
        return self.mask[rows, columns]


@dataclass(frozen=True)
class Opacity:
    """A surface counts as opaque from half opacity up, and wherever its nodes are too involved to read."""

    opaque: bool | Cutout = True
    culls_back: bool = False


class Materials:
    """Reads materials once each, until told otherwise, and images once each for good."""

    def __init__(self, engine: str) -> None:
        self._is_cycles = engine == "CYCLES"
        self._known: dict[int, Opacity] = {}
        self._masks: dict[str, Mask | None] = {}

    def forget(self) -> None:
        self._known.clear()

    def changes(self, material: Any) -> bool:
        """Read a material again, and say whether its opacity is another than before."""
        before = self._known.pop(material.as_pointer(), None)
        return before is not None and self.opacity(material) != before

    def of(self, drawn: Any, owner: Any, view_layer: Any) -> tuple[Opacity, ...] | None:
        """One for each material slot, or none if it is opaque all over. None if the camera sees through all of it."""
        opacities = tuple(self.opacity(slot.material) for slot in drawn.material_slots)
        is_clear = opacities and all(opacity.opaque is False for opacity in opacities)
        if is_clear or not drawn.visible_camera or owner.original.indirect_only_get(view_layer=view_layer):
            return None
        return () if all(opacity == Opacity() for opacity in opacities) else opacities

    def opacity(self, material: Any) -> Opacity:
        if material is None:
            return Opacity()
        if (key := material.as_pointer()) not in self._known:
            tree = material.node_tree
            output = tree and tree.get_output_node("CYCLES" if self._is_cycles else "EEVEE")
            opaque = self._surface(output) if output else True
            self._known[key] = Opacity(opaque, material.use_backface_culling and not self._is_cycles)
        return self._known[key]

    def _surface(self, output: Any) -> bool | Cutout:
        if not output.inputs["Surface"].is_linked:
            return not output.inputs["Volume"].is_linked
        return self._shader(output.inputs["Surface"], 0)

    def _shader(self, socket: Any, depth: int) -> bool | Cutout:
        source = _source(socket)
        if source is None or depth > _DEEPEST_NODES:
            return True
        node = source.node
        if node.type == "BSDF_PRINCIPLED":
            transmits = node.inputs["Transmission Weight"]
            is_glass = not transmits.is_linked and transmits.default_value > 0.5
            return not is_glass and self._over_half(node.inputs["Alpha"])
        if node.type == "MIX_SHADER":
            first, second = (self._shader(node.inputs[side], depth + 1) for side in (1, 2))
            factor = self._over_half(node.inputs[0], unknown=first is not True)
            if isinstance(factor, bool):
                return second if factor else first
            if (first is False) == (second is False):
                return first is not False
            return factor if first is False else Cutout(~factor.mask, factor.uv_map, factor.repeats)
        if node.type == "ADD_SHADER":
            return all(self._shader(side, depth + 1) is not False for side in node.inputs)
        return node.type not in _CLEAR_SHADERS

    def _over_half(self, socket: Any, unknown: bool = True) -> bool | Cutout:
        source = _source(socket)
        if source is None:
            return socket.default_value >= 0.5
        node = source.node
        if node.type == "VALUE":
            return source.default_value >= 0.5
        if node.type == "LIGHT_PATH":
            return source.name == "Is Camera Ray"
        if node.type != "TEX_IMAGE" or source.name != "Alpha" or not node.image:
            return unknown
        uv_map, mask = _uv_map(_source(node.inputs["Vector"])), self._mask(node.image.original)
        return unknown if uv_map is None or mask is None else Cutout(mask, uv_map, node.extension == "REPEAT")

    def _mask(self, image: Any) -> Mask | None:
        if image.name_full not in self._masks:
            columns, rows = image.size
            self._masks[image.name_full] = None
            if columns and image.channels == 4 and image.source in ("FILE", "GENERATED"):
                pixels = np.empty((rows, columns, 4), np.float32)
                image.pixels.foreach_get(pixels.ravel())
                self._masks[image.name_full] = pixels[..., 3] >= 0.5
        return self._masks[image.name_full]


def _source(socket: Any) -> Any:
    """The output socket that feeds this input, past any reroutes."""
    for _ in range(_DEEPEST_NODES):
        if not socket.is_linked or socket.links[0].is_muted:
            break
        source = socket.links[0].from_socket
        if source.node.type != "REROUTE":
            return source
        socket = source.node.inputs[0]
    return None


def _uv_map(source: Any) -> str | None:
    if source is None or (source.node.type, source.name) == ("TEX_COORD", "UV"):
        return ""
    return source.node.uv_map if source.node.type == "UVMAP" else None
