"""What a render engine would draw of a depsgraph."""

from collections.abc import Iterator
from typing import Any

from ..dependencies import Dependencies
from ..simulations import Cache

Drawn = tuple[Any, str | None]  # an object, and the name of its particle system if that is what is meant

_ALWAYS_COUNT = {"CAMERA", "LIGHT", "VOLUME", "GREASEPENCIL", "META"}


def drawn_in(depsgraph: Any) -> Iterator[Drawn]:
    """Neither Cycles nor EEVEE draws a mesh with no face, or particles that are not instances or strands."""
    for instance in depsgraph.object_instances:
        shown = instance.object
        if instance.show_self and _has_surface(shown):
            yield shown.original, None
            if instance.is_instance:
                system = instance.particle_system
                yield instance.parent.original, system.name if system else None
        for modifier in shown.modifiers if instance.show_particles and shown.particle_systems else ():
            if modifier.type == "PARTICLE_SYSTEM" and modifier.show_render:
                system = modifier.particle_system
                if (system.settings.type, system.settings.render_type) == ("HAIR", "PATH"):
                    yield from ((shown.original, name) for name in (system.name, None))


def _has_surface(shown: Any) -> bool:
    if shown.type == "MESH":
        return len(shown.data.polygons) > 0
    return len(shown.data.points) > 0 if shown.type in ("POINTCLOUD", "CURVES") else shown.type in _ALWAYS_COUNT


def signs_of(cache: Cache, caches: list[Cache], dependencies: Dependencies) -> set[Drawn]:
    """Whatever shows the cache's motion if it is drawn. An emitter, or a child of it, does not show its particles."""
    followers = dependencies.dependents([cache.owner])
    signs: set[Drawn] = set()
    if cache.is_particle_system:
        readers = {each.owner for each in caches if each.owner != cache.owner}
        readers |= {each for each in followers if _reads_particles(each, cache.owner)}
        followers = dependencies.dependents(readers & followers)
        signs.add((cache.owner, cache.settings.name))
    for each in followers:
        signs |= {(each, None), *((each, system.name) for system in getattr(each, "particle_systems", ()))}
    return signs


def _reads_particles(reader: Any, emitter: Any) -> bool:
    return any(
        (each.type == "EXPLODE" and reader == emitter) or (each.type == "PARTICLE_INSTANCE" and each.object == emitter)
        for each in getattr(reader, "modifiers", ())
    )
