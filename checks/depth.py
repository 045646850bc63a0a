"""With no side view to go by, is each part of a model about as deep as it is wide?"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.findings import Finding
from ..core.limits import Limit, Limits

# Per cent are of the part's width. A round limb has 100, a human chest about 65, and a head with a snout 200.
LEAST = Limit("least_depth", "Least Depth of a Part", 30.0, "%", ceiling=False)
GREATEST = Limit("greatest_depth", "Greatest Depth of a Part", 250.0, "%")
LIMITS = (LEAST, GREATEST)

_PROBES = 200


def judge(
    parts: Mapping[str, Mask], names: Sequence[str], thickness: Callable[[Ints], Floats], subject: str, limits: Limits
) -> Iterator[Finding]:
    """`parts` are masks of the front view. `thickness` gives the model's depth behind pixels: NaN where it is absent.

    Lengths are in those pixels. Each of the `names` has one finding, against the limit that it is nearer to.
    """
    from scipy.ndimage import distance_transform_edt

    def inside(mask: Mask) -> Floats:
        return np.asarray(distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1])

    whole = inside(np.any([*parts.values()], axis=0))
    for name in names:
        own, part = inside(parts[name]), f"{subject}, {name}"
        core = np.argwhere(own >= 0.5 * own.max())
        core = core[:: len(core) // _PROBES + 1]
        depths = thickness(core)
        if np.isnan(depths).all():
            yield LEAST.not_measured(part, limits.of(LEAST, part), cause=f"{subject} has nothing at the {name}.")
            continue
        depth, width = float(np.nanmedian(depths)), 2 * float(np.quantile(own[tuple(core.T)], 0.9))
        # An arm drawn over the trunk has the trunk's depth behind it.
        overall = max(width, 2 * float(np.median(whole[tuple(core.T)])))
        limit, share = (LEAST, 100 * depth / width) if depth < width else (GREATEST, 100 * depth / overall)
        bound, way = limits.of(limit, part), "limit" if limit.ceiling else "at least"
        cause = f"The {name} of {subject} is {share:.0f}% as deep as it is wide ({way} {bound:g}%)."
        fix = "Try another seed or mesher. If it is meant to be so, give a turnaround that shows it."
        yield limit.finding(part, share, bound, cause=cause, fix=fix)
