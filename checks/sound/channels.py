"""Which loudspeaker each channel feeds, and how much it counts towards loudness."""

from collections.abc import Iterable

Layout = tuple[str, ...]

MOST_CHANNELS = 8
SURROUND_WEIGHT = 1.41

# WAV without a channel mask, FLAC, AIFF, and everything that Blender decodes or mixes.
_USUAL_ORDER = {
    1: "C",
    2: "L R",
    3: "L R C",
    4: "L R Lb Rb",
    5: "L R C Lb Rb",
    6: "L R C LFE Lb Rb",
    7: "L R C LFE Cb Ls Rs",
    8: "L R C LFE Lb Rb Ls Rs",
}
# Vorbis and Opus put the centre second and the LFE last, and libsndfile hands them over so.
_OGG_ORDER = _USUAL_ORDER | {
    3: "L C R",
    5: "L C R Lb Rb",
    6: "L C R Lb Rb LFE",
    7: "L C R Ls Rs Cb LFE",
    8: "L C R Ls Rs Lb Rb LFE",
}
_MASK_BITS = ("L", "R", "C", "LFE", "Lb", "Rb", "Lc", "Rc", "Cb", "Ls", "Rs")


def layout_of(channels: int, *, mask: int = 0, ogg: bool = False) -> Layout:
    """Name a file's channels, from its WAVE channel mask where that accounts for all of them."""
    masked = tuple(name for bit, name in enumerate(_MASK_BITS) if mask >> bit & 1)
    if len(masked) == channels > 1:
        return masked
    return tuple((_OGG_ORDER if ogg else _USUAL_ORDER)[channels].split())


def weights_of(layout: Layout) -> list[float]:
    """BS.1770 weights: the surround pair counts 1.41, the LFE not at all, the rest 1.

    A back pair is the surround pair only where there is no side pair: in 7.1 it stands beyond
    the 120 degrees at which the extra weight ends.
    """
    surrounds = ("Ls", "Rs") if "Ls" in layout else ("Lb", "Rb")
    special = {"LFE": 0.0} | dict.fromkeys(surrounds, SURROUND_WEIGHT)
    return [special.get(name, 1.0) for name in layout]


def layout_for(layouts: Iterable[Layout]) -> Layout:
    """The smallest layout in WAV's usual order that has a place for every channel of all of these."""
    given = list(layouts)
    for count in range(1, MOST_CHANNELS):
        roomy = layout_of(count)
        if all(
            layout == ("C",) or {place_of(name, layout, roomy) for name in layout} <= set(roomy) for layout in given
        ):
            return roomy
    return layout_of(MOST_CHANNELS)


def place_of(name: str, layout: Layout, within: Layout) -> str:
    """The channel of `within` that takes a channel of `layout`. A lone surround pair stays the surround pair."""
    if name in ("Lc", "Rc"):
        return name[0]
    if name == "Cb" and name not in within and len(within) == MOST_CHANNELS:
        return "Lb"
    if name in ("Lb", "Rb", "Ls", "Rs") and not {"Lb", "Ls"} <= set(layout):
        return name[0] + ("s" if "Ls" in within else "b")
    return name
