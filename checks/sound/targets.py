"""Loudness targets: the broadcast and streaming presets, and a user's own."""

from dataclasses import dataclass

from ..errors import BadInput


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
    "ebu-r128": Target(-23.0, 0.5, -1.0, "EBU R 128"),
    "atsc-a85": Target(-24.0, 2.0, -2.0, "ATSC A/85"),
    "streaming": Target(-14.0, 1.0, -1.0, "streaming"),
}
