"""Play a version as a render does, and find out how each subject can be carried."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from .pieces import Moments, Piece, owner_of, piece_of

MOST_JOINED_POINTS = 20_000_000  # of one subject at one moment

_NAMES = {
    "VOLUME": "its volume",
    "GREASEPENCIL": "its Grease Pencil strokes",
    "POINTCLOUD": "its point cloud",
    "CURVES": "its curves",
}


@dataclass
class Subject:
    owner: Any
    is_plain: bool = True  # an exporter writes each of its pieces as it is
    moments: int = 0
    most_points: int = 0
    casts: set[int] = field(default_factory=set)  # a hash of which pieces it has, for each moment
    builds: set[int] = field(default_factory=set)  # and of their numbers of points


class Survey:
    """`types` are those of the pieces that the format carries."""

    def __init__(self, chosen: Collection[Any], types: Collection[str], moments: Moments) -> None:
        self._chosen, self._types, self._moments = chosen, types, moments
        self._seen = 0
        self.subjects: dict[str, Subject] = {}
        self.left_out: dict[str, set[str]] = defaultdict(set)

    def see(self, number: int, depsgraph: Any) -> None:
        pieces: dict[str, dict[tuple[int, ...], Piece]] = defaultdict(dict)
        for row, instance in enumerate(depsgraph.object_instances):
            if (owner := owner_of(instance)) not in self._chosen:
                continue
            for what in self._uncarried(instance):
                self.left_out[owner.name_full].add(what)
            if instance.object.type in self._types and (piece := piece_of(instance)):
                self.subjects.setdefault(piece.subject, Subject(owner)).is_plain &= _is_plain(instance, depsgraph)
                pieces[piece.subject][row, *(instance.persistent_id if instance.is_instance else ())] = piece
        for name, own in pieces.items():
            subject, sizes = self.subjects[name], tuple(len(each.local) for each in own.values())
            subject.moments += 1
            subject.most_points = max(subject.most_points, sum(sizes))
            subject.casts.add(hash(tuple(key[1:] for key in own)))
            subject.builds.add(hash(sizes))
        self._moments.keep(number, [piece for own in pieces.values() for piece in own.values()])
        self._seen += 1

    def needs_stand_in(self, subject: Subject) -> bool:
        is_steady = subject.moments == self._seen and len(subject.casts) == 1
        return not (subject.is_plain and is_steady)

    def _uncarried(self, instance: Any) -> Iterator[str]:
        shown = instance.object
        if instance.show_self and shown.type in _NAMES and shown.type not in self._types:
            yield _NAMES[shown.type]
        for modifier in shown.modifiers:
            if modifier.type == "PARTICLE_SYSTEM" and modifier.show_render and instance.show_particles:
                settings = modifier.particle_system.settings
                if (settings.type, settings.render_type) == ("HAIR", "PATH"):
                    yield "its particle hair"
            if modifier.type == "FLUID" and getattr(modifier.domain_settings, "domain_type", "") == "GAS":
                yield "its smoke and fire"


def _is_plain(instance: Any, depsgraph: Any) -> bool:
    """An object's own mesh or hair, wherever it is instanced. What its nodes or its bevel make is listed apart."""
    shown = instance.object
    if instance.is_instance and shown.original == instance.parent.original:
        return False
    if instance.is_instance and shown.original.evaluated_get(depsgraph).data != shown.data:
        return False
    return shown.type == shown.original.type
