"""A music box that composes: a seeded melody over four chords, which comes to rest on its key note."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Singles

RATE = 48_000
_RING_SECONDS = 2.0
_MAJOR, _MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
# A plucked tine's partials: multiple of the pitch, strength, and decay per second.
_PARTIALS = ((1, 1.0, 2.2), (2, 0.35, 3.5), (3, 0.1, 6.0), (5.4, 0.06, 12.0))


@dataclass(frozen=True)
class _Style:
    beats_a_minute: float
    scale: tuple[int, ...]
    chords: tuple[int, ...]  # degrees of the scale, one for each bar
    rhythms: tuple[tuple[float, ...], ...]  # the beats of a bar on which the melody plays
    beats_a_bar: int = 3


_STYLES = {
    "lullaby": _Style(84, _MINOR, (0, 5, 2, 4), ((0, 2), (0, 1.5, 2), (0,))),
    "waltz": _Style(138, _MAJOR, (0, 3, 4, 0, 5, 3, 4, 4), ((0, 2), (0, 1, 2), (0, 1.5, 2))),
    "march": _Style(112, _MAJOR, (0, 0, 3, 4), ((0, 1, 2, 3), (0, 0.75, 1, 2), (0, 1, 1.5, 2, 3)), beats_a_bar=4),
}


def compose(tune: str, seconds: float, seed: int) -> Singles:
    """`(samples, 2)`, peaking at half of full scale."""
    time = np.arange(round(_RING_SECONDS * RATE)) / RATE
    envelope = np.minimum(time / 0.004, 1) * (1 - time / _RING_SECONDS)
    sound = np.zeros((round(seconds * RATE) + len(time), 2), dtype=np.float32)
    tines: dict[int, Singles] = {}
    for start, note, strength in _notes(_STYLES[tune], seconds, np.random.default_rng(seed)):
        if note not in tines:
            hertz, right = 440 * 2 ** ((note - 69) / 12), np.clip((note - 36) / 60, 0.2, 0.8)
            wave = sum(
                level * np.sin(2 * np.pi * hertz * k * time) * np.exp(-fade * time) for k, level, fade in _PARTIALS
            )
            tines[note] = np.outer(wave * envelope, np.sqrt([1 - right, right])).astype(np.float32)
        first = round(start * RATE)
        sound[first : first + len(time)] += strength * tines[note]
    sound = sound[: round(seconds * RATE)]
    return sound * np.float32(0.5 / np.abs(sound).max())


def _notes(style: _Style, seconds: float, random: np.random.Generator) -> Iterator[tuple[float, int, float]]:
    """Start, MIDI note and strength. The tempo bends a little, so that the last chord has time to ring."""
    tonic, playing = int(random.integers(57, 64)), max(seconds - _RING_SECONDS, 0)
    bars = round(playing * style.beats_a_minute / 60 / style.beats_a_bar)
    beat = playing / max(bars * style.beats_a_bar, 1)

    def note(degree: int) -> int:
        return tonic + 12 * (degree // 7) + style.scale[degree % 7]

    phrases = [_phrase(style, random) for _ in range(2)]
    for bar in range(bars):
        turn, place = divmod(bar, len(style.chords))
        start, chord = bar * style.beats_a_bar * beat, style.chords[place]
        yield start, note(chord - 7), 0.7
        for count in range(1, style.beats_a_bar):
            yield from ((start + count * beat, note(chord + step), 0.25) for step in (2, 4))
        yield from ((start + at * beat, note(degree), 0.8) for at, degree in phrases[turn % 4 == 2][place])
    yield from ((playing if bars else 0, note(degree), 0.6) for degree in (-7, 0, 2, 4, 7))


def _phrase(style: _Style, random: np.random.Generator) -> list[list[tuple[float, int]]]:
    """For each chord, a bar of beats and degrees. A bar starts on its chord's nearest note, and moves by steps."""
    bars, degree = [], 9
    for chord in style.chords:
        bar = []
        for at in style.rhythms[random.integers(len(style.rhythms))]:
            degree = int(np.clip(degree + random.choice([-2, -1, -1, 1, 1, 2]), 6, 14))
            if not at:
                degree += next(step for step in (0, 1, -1) if (degree + step - chord) % 7 in (0, 2, 4))
            bar.append((at, degree))
        bars.append(bar)
    return bars
