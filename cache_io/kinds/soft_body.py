"""The Soft Body modifier."""

from .simulation import Simulation


class SoftBody(Simulation):
    kind = "soft body"
    found_on = ("SOFT_BODY",)
    is_fabric = keeps_points = True
