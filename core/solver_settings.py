"""The settings that decide how exactly Blender simulates. Each is named by its path from the modifier, or the world."""

from dataclasses import dataclass

Value = bool | int | float

QUALITY = "settings.quality"
COLLISION_QUALITY = "collision_settings.collision_quality"
DISTANCE = "collision_settings.distance_min"
SELF_COLLISION = "collision_settings.use_self_collision"
SELF_DISTANCE = "collision_settings.self_distance_min"
SUBSTEPS = "substeps_per_frame"
ITERATIONS = "solver_iterations"

# With the names that Blender's panels give them.
CLOTH = {
    QUALITY: "Quality Steps",
    COLLISION_QUALITY: "Collision Quality",
    DISTANCE: "Object Collision Distance",
    SELF_COLLISION: "Self Collisions",
    SELF_DISTANCE: "Self Collision Distance",
}
RIGID_BODIES = {SUBSTEPS: "Substeps Per Frame", ITERATIONS: "Solver Iterations"}


@dataclass(frozen=True)
class Solver:
    """One simulation's settings. Findings speak of it by the names in `own`, or by those of the objects it moves."""

    subject: str
    values: dict[str, Value]
    own: list[str]
    followers: list[str]
    short_edge: float | None = None  # of a cloth, in Blender's units


@dataclass(frozen=True)
class Setting:
    """A change to one setting."""

    subject: str
    path: str
    before: Value
    after: Value

    def __str__(self) -> str:
        before, after = (
            ("off", "on")[each] if isinstance(each, bool) else f"{each:.4g}" for each in (self.before, self.after)
        )
        return f"{(CLOTH | RIGID_BODIES)[self.path]} from {before} to {after}"
