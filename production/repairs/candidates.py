"""Which settings are worth a take, and in which order."""

from collections.abc import Collection, Iterator

from ...core.solver_settings import (
    COLLISION_QUALITY,
    DISTANCE,
    ITERATIONS,
    QUALITY,
    SELF_COLLISION,
    SELF_DISTANCE,
    SUBSTEPS,
    Setting,
    Solver,
    Value,
)

_MOST_STEPS = 1000  # Blender's own bound on iterations
_LEAST_DISTANCE, _MOST_DISTANCE, _MOST_SELF_DISTANCE = 0.001, 1.0, 0.1  # and on distances

Values = dict[str, Value]


def candidates(solver: Solver, checks: Collection[str]) -> list[tuple[Setting, ...]]:
    """The cheapest first: by solver steps, then by rounds of collision. `checks` are those that found fault."""
    now = solver.values
    changes = (
        tuple(Setting(solver.subject, path, now[path], value) for path, value in each.items() if value != now[path])
        for each in (_for_bodies(now) if SUBSTEPS in now else _for_cloth(solver, checks))
    )
    return list(filter(None, dict.fromkeys(changes)))


def _for_bodies(now: Values) -> Iterator[Values]:
    def raised(path: str, times: int) -> Value:
        return max(min(times * now[path], _MOST_STEPS), now[path])

    for substeps, iterations in ((1, 4), (2, 1), (2, 4), (4, 1), (4, 4), (8, 4), (16, 8)):
        yield {SUBSTEPS: raised(SUBSTEPS, substeps), ITERATIONS: raised(ITERATIONS, iterations)}


def _for_cloth(solver: Solver, checks: Collection[str]) -> Iterator[Values]:
    now = solver.values
    farther = [{DISTANCE: _distance(times * now[DISTANCE])} for times in (2, 4)]
    for times in (1, 2, 4, 8):
        quality = {QUALITY: max(times * now[QUALITY], 3 * times) if times > 1 else now[QUALITY]}
        rounds = {COLLISION_QUALITY: max(now[COLLISION_QUALITY], 2) * (2 if times < 8 else 4)}
        if "cloth_collision" in checks:
            variants = [{}, rounds, *(rounds | each for each in farther)]
        elif "self_collision" in checks:
            variants = [{}, rounds, rounds | {SELF_DISTANCE: _self_distance(solver, 0.4)}]
        else:  # it trembles, jumps or tears: a collider may be pushing from too far away
            variants = [{}, {DISTANCE: _distance(now[DISTANCE] / 2)}]
        yield from (quality | _self_collision(solver, checks) | variant for variant in variants)
    if "cloth_collision" in checks:  # a cloth that is kept out of a collider may be pushed through itself instead
        yield quality | _self_collision(solver, ["self_collision"]) | rounds | farther[0]


def _self_collision(solver: Solver, checks: Collection[str]) -> Values:
    """On where the cloth crosses itself. From half an edge up, its distance makes a cloth at rest repel itself."""
    is_on = bool(solver.values[SELF_COLLISION]) or "self_collision" in checks
    is_too_far = is_on and solver.values[SELF_DISTANCE] > _self_distance(solver, 0.5)
    return {SELF_COLLISION: is_on, **({SELF_DISTANCE: _self_distance(solver, 0.25)} if is_too_far else {})}


def _self_distance(solver: Solver, edges: float) -> Value:
    if solver.short_edge is None:
        return solver.values[SELF_DISTANCE]
    return min(_distance(edges * solver.short_edge), _MOST_SELF_DISTANCE)


def _distance(length: float) -> float:
    return round(min(max(length, _LEAST_DISTANCE), _MOST_DISTANCE), 4)
