"""How far a reopened file may drift, in a commit and in a solve. It stands alone so that it loads without NumPy."""

from ..core.limits import Limit

REPLAY = Limit("replay", "Replay", 0.1, "mm")
