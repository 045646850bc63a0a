"""Loudness targets: the broadcast and streaming presets, and a user's own."""

from dataclasses import dataclass, replace

from ...core.errors import BadInput
from ...core.limits import Limit, Limits

MIX = "Scene mix"  # the subject of a scene's whole sound


@dataclass(frozen=True)
class Target:
    """An integrated loudness to meet within a tolerance, and a ceiling for the true peak."""

    lufs: float
    tolerance_lu: float = 1.0
    true_peak_dbtp: float = -1.0
    name: str = "the target"

    def __post_init__(self) -> None:
        for what, value, low, high in (
            ("A loudness target", self.lufs, -70, 0),
            ("A loudness tolerance", self.tolerance_lu, 0, 70),
            ("A true-peak ceiling", self.true_peak_dbtp, -70, 20),
        ):
            if not low <= value <= high:
                raise BadInput(f"{what} lies between {low} and {high}, and {value:g} does not.")


PRESETS = {
    "ebu-r128": Target(-23.0, 0.5, -1.0, "EBU R 128 (2014)"),
    "ebu-r128-2020": Target(-23.0, 0.2, -1.0, "EBU R 128 (2020)"),
    "atsc-a85": Target(-24.0, 2.0, -2.0, "ATSC A/85"),
    "streaming": Target(-14.0, 1.0, -1.0, "streaming"),
}

# A scene's target is also kept as limits, so that a version records it and a looser one is pointed out.
LOUDEST = Limit("loudness", "Loudest Mix", 0.0, "LUFS")
QUIETEST = Limit("loudness_floor", "Quietest Mix", -70.0, "LUFS", ceiling=False)
TRUE_PEAK = Limit("true_peak", "True Peak of the Mix", 20.0, "dBTP")
LIMITS = (LOUDEST, QUIETEST, TRUE_PEAK)


def as_limits(target: Target | None) -> dict[str, float]:
    if target is None:
        return {}
    bounds = (target.lufs + target.tolerance_lu, target.lufs - target.tolerance_lu, target.true_peak_dbtp)
    return {limit.id: bound for limit, bound in zip(LIMITS, bounds, strict=True)}


def target_within(limits: Limits, chosen: Target | None, subject: str) -> Target | None:
    """The chosen target, unless the user has set one of its limits to something else."""
    expected = {limit.id: limit.default for limit in LIMITS} | as_limits(chosen)
    loudest, quietest, peak = (limits.of(replace(limit, default=expected[limit.id]), subject) for limit in LIMITS)
    if [loudest, quietest, peak] == list(expected.values()):
        return chosen
    if quietest > loudest:
        raise BadInput(
            f"The mix must be over {quietest:g} LUFS and under {loudest:g} LUFS; change one of these limits."
        )
    return Target((loudest + quietest) / 2, (loudest - quietest) / 2, peak, "the middle of its limits")
