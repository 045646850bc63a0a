"""What the user chooses for a run, and what a flow asks of the gate."""

from dataclasses import dataclass, field

from ...core.processes import Allowance
from ...core.solver_settings import Setting


@dataclass(frozen=True)
class Options:
    """`scripts` lets the file's own Python run. `allowance` is for each worker."""

    repair: bool = False
    scripts: bool = False
    allowance: Allowance = field(default_factory=Allowance)
    resimulate: bool = False  # compare every frame of every bake with a new simulation, whatever its record says
    quick: bool = False  # simulate only the first frames of a bake again, and call the others not measured
    strict: bool = False  # refuse warnings, unless they are waived
    take: bool = False  # a commit stores its version, and leaves the accepted one as it is
    author: str = ""  # of that version; empty for whoever is logged in
    keep_in: str = ""  # a scratch folder of the caller's, emptied first, where a validation leaves its candidate


DEFAULTS = Options()


@dataclass(frozen=True)
class Treatment:
    """What to do to the scene before it is judged, and by which checks: None for all."""

    hold: bool = False
    shutter: bool = False  # open it on the frame
    rebake: tuple[str, ...] | bool = False
    bake_unbaked: bool = True
    checks: tuple[str, ...] | None = None
    export: bool = False  # also list the files of the new bakes, for an open scene to adopt
    is_stored: bool = False  # the candidate is to become a version
    settings: tuple[Setting, ...] = ()  # to change first; `rebake` must name their simulations
    past_refusals: bool = False  # reopen it even if it is refused, so that every check has its say

    @property
    def is_whole(self) -> bool:
        """Whether this is a commit or its like, which runs every check and gathers every cache."""
        return self.checks is None


WHOLE = Treatment()
