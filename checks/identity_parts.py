"""Identity part by part, so that a wrong face or a lost limb cannot hide in the median of the whole figure.

Parts are masks over the cropped drawing, at any size, under the names that a report shows.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import PurePath
from typing import Any

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.findings import Finding
from ..core.limits import Limit, Limits
from .identity import COLOUR, Comparison, common_colours, lab, on_canvas

PART_OUTLINE = Limit("part_outline", "Area of a Part Shared with the Drawing", 75.0, "%", ceiling=False)
PROFILE = Limit("profile", "Widths Shared with Another View", 70.0, "%", ceiling=False)
LIMITS = (PART_OUTLINE, PROFILE)

Parts = Mapping[str, Mask]
FACE, FEATURES = "face", "features"  # They lie within the head, and have no outline of their own.
_SLACK = 0.01  # Of the height: how far an outline may stray.
_FEATURE_SLACK = 0.1  # Of the face's width: how far the eyes and mouth may be moved, together.
_FEATURE_BLUR = 0.15  # Of that.
_SLICES, _LEVEL_SLACK = 48, 0.035
_MAIN_SHARE, _KEPT_SHARE = 0.06, 0.3


def judge_front(comparison: Comparison, parts: Parts, subject: str, limits: Limits, picture: str) -> Iterator[Finding]:
    """Each part's median colour difference, and how much of its area both figures have."""
    from scipy.ndimage import distance_transform_edt

    drawn, other = comparison.drawing[..., 3] >= 0.5, comparison.other[..., 3] >= 0.5
    placed = {name: on_canvas(mask, drawn.shape[1]) & drawn for name, mask in parts.items()}
    placed = {name: mask for name, mask in placed.items() if mask.any()}
    limbs = [name for name in placed if name not in (FACE, FEATURES)]
    nearest = np.argmin([distance_transform_edt(~placed[name]) for name in limbs], axis=0)
    near_drawn, near_other = (distance_transform_edt(~each) <= _SLACK * len(each) for each in (drawn, other))
    for name, mask in placed.items():
        part = f"{subject}, {name}"
        if name in limbs:
            theirs = other & (nearest == limbs.index(name))
            shared = 100 * float(min(near_other[mask].mean(), near_drawn[theirs].mean() if theirs.any() else 0))
            bound = limits.of(PART_OUTLINE, part)
            cause = (
                f"The {name} of {subject} shares {shared:.0f}% of its area with the drawing's (at least {bound:g}%)."
            )
            yield PART_OUTLINE.finding(part, shared, bound, cause=cause, **_see(picture, "It must be posed as drawn."))
        if name == FEATURES:
            width = placed.get(FACE, mask).sum(axis=1).max()
            yield _colour(_best_match(comparison, mask, _FEATURE_SLACK * width), name, subject, limits, picture)
        elif (mask & other).any():
            yield _colour(float(np.nanmedian(comparison.difference[mask])), name, subject, limits, picture)


def _best_match(comparison: Comparison, mask: Mask, slack: float) -> float:
    """The median difference over a mask, where it is least as the mask is moved about. A coarse mesh is no fault."""
    from scipy.ndimage import gaussian_filter

    blur = (_FEATURE_BLUR * slack,) * 2 + (0,)
    drawing, other = (lab(gaussian_filter(each[..., :3], blur)) for each in (comparison.drawing, comparison.other))
    pixels, drawn, last = np.argwhere(mask), drawing[mask], np.subtract(mask.shape, 1)
    moves = np.unique(np.linspace(-slack, slack, 13).round().astype(int))
    seen = (other[tuple((pixels + move).clip(0, last).T)] for move in product(moves, moves))
    return min(float(np.median(np.linalg.norm(each - drawn, axis=1))) for each in seen)


def judge_turned(comparison: Comparison, parts: Parts, subject: str, limits: Limits, picture: str) -> Iterator[Finding]:
    """At each height, some of a turned view must have one of the main colours that the front has there.

    Not all of it, since it also shows what the front hides. Any of the head's colours will do anywhere on the head,
    because hair that the front shows only at the top covers the back.
    """
    from scipy.spatial import KDTree

    drawing, view = comparison.drawing, comparison.other
    step, slack = len(view) // _SLICES, round(_LEVEL_SLACK * len(view))
    for name, rows in _levels(parts, len(view)).items():
        differences = []
        for top in range(rows.start, rows.stop, step):
            seen = view[top : top + step][view[top : top + step, :, 3] >= 0.5, :3]
            around = drawing[
                slice(0, rows.stop + slack) if name == "head" else slice(max(top - slack, 0), top + step + slack)
            ]
            drawn = around[around[..., 3] >= 0.5, :3]
            if len(seen) and len(drawn):
                main = common_colours(drawn, _MAIN_SHARE / (3 if name == "head" else 1))
                differences.append(np.quantile(KDTree(main).query(lab(seen))[0], _KEPT_SHARE))
        if differences:
            yield _colour(float(np.median(differences)), name, subject, limits, picture)


def judge_widths(
    comparison: Comparison, parts: Parts, subject: str, against: str, limits: Limits, picture: str
) -> Iterator[Finding]:
    """Two views along one line are equally wide at each height: a back and a front, or two profiles."""
    widths: Floats = np.array([(each[..., 3] >= 0.5).sum(axis=1) for each in (comparison.drawing, comparison.other)])
    for name, rows in _levels(parts, widths.shape[1]).items():
        part, own = f"{subject}, {name}", widths[:, rows]
        shared, bound = 100 * float(own.min(axis=0).sum() / max(own.max(axis=0).sum(), 1)), limits.of(PROFILE, part)
        cause = f"At the {name}, {subject} and {against} share {shared:.0f}% of their width (at least {bound:g}%)."
        yield PROFILE.finding(part, shared, bound, cause=cause, **_see(picture, "They must show one figure."))


def _levels(parts: Parts, rows: int) -> dict[str, slice]:
    """The rows of the head, the trunk and the legs. Seen from another side, arms may be anywhere."""
    tops = {name: np.flatnonzero(mask.any(axis=1)) / len(mask) for name, mask in parts.items() if mask.any()}
    neck = round(rows * (tops["head"][-1] + 1 / len(parts["head"]))) if "head" in tops else 0
    hips = round(rows * min((each[0] for name, each in tops.items() if name.endswith("leg")), default=1))
    levels = {"head": slice(0, neck), "trunk": slice(neck, hips), "legs": slice(hips, rows)}
    return {name: level for name, level in levels.items() if level.stop > level.start}


def _colour(median: float, name: str, subject: str, limits: Limits, picture: str) -> Finding:
    part = f"{subject}, {name}"
    bound = limits.of(COLOUR, part)
    cause = f"At the {name}, {subject} differs from the drawing by a median ΔE76 of {median:.1f} (limit {bound:g})."
    return COLOUR.finding(
        part, median, bound, cause=cause, **_see(picture, "Try another seed or more triangles, or correct it.")
    )


def _see(picture: str, advice: str) -> dict[str, Any]:
    return {"fix": f"See {PurePath(picture).name}. {advice}", "details": {"picture": picture}}
