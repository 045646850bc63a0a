"""Trials: short movements of one puppet, as cues. Probing plays them, and so does the planner's benchmark."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import tomlkit

from ...core.arrays import Floats
from ...core.toml.writing import rows
from .. import layout
from ..book.model import Book
from ..book.reading import read_book
from .profile import Profile

Cues = list[dict[str, Any]]

WHO = "Puppet"
START = (-2.0, 0.0)
LEAD_IN = 0.25
LEAD_OUT = 0.5


def trial_book(profile: Profile, cues: Cues, costume: str = "girl") -> Book:
    """A play of one puppet and these cues. Their times count from a short rest at its start."""
    cues = [{"who": WHO, **cue, "at": cue.get("at", 0) + LEAD_IN} for cue in cues]
    duration = max(cue["at"] + cue["duration"] for cue in cues) + LEAD_OUT
    cast = {WHO: {"at": START, "costume": costume}}
    text = tomlkit.dumps({"format": 1, "cast": cast, "act": [{"duration": duration, "cues": rows(cues)}]})
    return read_book(profile.path.with_name("trial"), text, stock=profile)


def straight_walk(speed: float, ramp: float, cruise: float = 1.0) -> dict[str, Any]:
    length = min(speed * (ramp + cruise), layout.FLOOR[2] - START[0])
    return {"do": "walk", "to": [START[0] + length, START[1]], "duration": length / speed + ramp}


def random_movements(profile: Profile, seed: int) -> Iterator[tuple[str, Cues]]:
    """Endless movements by kind, from leisurely to far too quick. A third of them do two things at once."""
    random = np.random.default_rng(seed)
    kinds = ["walk", "turn", "incline", "arm"] * 2 + ["walk+turn", "turn+incline", "incline+arm", "walk+arm"]
    while True:
        kind = str(random.choice(kinds))
        cues = [_random_cue(random, profile, do) for do in kind.split("+")]
        for cue in cues[1:]:
            cue["at"] = round(random.uniform(0, cues[0]["duration"] / 2), 2)
        yield kind, cues


def random_whirls(seed: int) -> Iterator[Cues]:
    """Endless quick turns, alone or with a bow. They are rare by chance, and open joints that nothing else does."""
    random = np.random.default_rng(seed)
    while True:
        yield [{"do": "turn", "to": round(random.uniform(90, 270)), "duration": round(random.uniform(0.2, 0.6), 2)}]
        turn, bow = random.uniform(0.3, 1.5), random.uniform(0.2, 0.7)
        yield [
            {"do": "turn", "to": round(random.uniform(-270, 270) * min(turn, 1)), "duration": round(turn, 2)},
            {
                "do": "incline",
                "to": round(random.uniform(-30, 70)),
                "duration": round(bow, 2),
                "at": round(turn / 4, 2),
            },
        ]


def random_paths(profile: Profile, seed: int) -> Iterator[tuple[str, Cues]]:
    """Endless free paths by kind, from leisurely to too quick for this puppet. Half move several rods at once."""
    random = np.random.default_rng(seed)
    alone = ["jump", "flight", "dance", "nod", "right"]
    kinds = [*alone, "jump+right", "flight+left", "dance+right+left", "nod+left", "right+left"]
    while True:
        kind = str(random.choice(kinds))
        step = math.exp(random.uniform(math.log(0.3), math.log(2.5))) * math.sqrt(12 / profile.substeps)
        yield kind, [_random_path(random, profile, each, step) for each in kind.split("+")]


def _random_path(random: np.random.Generator, profile: Profile, kind: str, step: float) -> dict[str, Any]:
    """`step` is about the time from one key to the next."""
    count, size = int(random.integers(2, 7)), math.exp(random.uniform(math.log(0.1), 0))
    times = np.cumsum(np.maximum(step * math.sqrt(size) * random.uniform(0.4, 1.6, count), 0.05).round(2))
    places = size * random.uniform([-1, -0.6, -0.3], [1, 1, 1], (count, 3))
    if kind in layout.HANDS:
        columns = {"to": _random_fingertips(random, profile, kind, count)}
    elif kind == "jump":
        ahead, up = np.linspace(0, places[0, 0], count), abs(places[:, 2]) * (np.arange(count) % 2 == 0)
        columns = {"by": np.column_stack([ahead, np.zeros(count), up])}
    elif kind == "flight":
        columns = {"by": places}
    elif kind == "nod":
        columns = {"incline": size * random.uniform(-40, 80, count)}
    else:
        turns, inclines = size * random.uniform([-200, -30], [200, 60], (count, 2)).T
        columns = {"by": places / 2, "turn": turns, "incline": inclines}
    keys = [
        {"at": round(time, 2), **{name: column[row].round(3).tolist() for name, column in columns.items()}}
        for row, time in enumerate(times.tolist())
    ]
    return {"do": "path", "rod": kind if kind in layout.HANDS else "main", "keys": keys, "duration": keys[-1]["at"]}


def _random_fingertips(random: np.random.Generator, profile: Profile, hand: str, count: int) -> Floats:
    """(count, 2) places in reach."""
    least, most = profile.arms[hand].span
    tips = random.uniform(least + 0.01, most - 0.01, count) * np.exp(1j * np.radians(random.uniform(-130, 100, count)))
    return np.column_stack([tips.real, tips.imag])


def _random_cue(random: np.random.Generator, profile: Profile, do: str) -> dict[str, Any]:
    def seconds(least: float, most: float) -> float:
        return round(math.exp(random.uniform(math.log(least), math.log(most))), 2)

    stops = int(random.choice([1, 1, 2, 3]))
    if do == "walk":
        xs = START[0] + np.sort(random.uniform(0.3, 4, stops))
        *via, to = np.column_stack([xs, random.uniform(-0.6, 1, stops)]).round(2).tolist()
        return {"do": do, "to": to, "via": via, "duration": seconds(2, 8)}
    if do == "arm":
        hand = str(random.choice(layout.HANDS))
        *via, to = _random_fingertips(random, profile, hand, stops).round(3).tolist()
        return {"do": do, "hand": hand, "to": to, "via": via, "duration": seconds(0.3, 4)}
    least, most = (-270, 270) if do == "turn" else (-30, 70)
    return {"do": do, "to": round(random.uniform(least, most)), "duration": seconds(0.15, 3)}
