"""Free paths: a rod goes through the timed keys of a cue. Only the predicted gaps limit their pace."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ..book.cues import Key, RodPath
from .channels import Move, timed
from .movers import Figure, facing


def angled(figure: Figure, cue: RodPath) -> Figure:
    """With the turns and inclines of a main rod's path."""
    figure = _following(figure, cue, "turn", lambda key: key.turn, lambda to, before: [facing(to, before[0])])
    return _following(figure, cue, "incline", lambda key: key.incline, lambda to, _: np.radians([to]))


def placed(figure: Figure, cue: RodPath) -> Figure:
    """With the places of any rod's path."""
    if cue.rod == "main":
        start = figure.channels["place"].at(cue.at)
        return _following(figure, cue, "place", lambda key: start + key.by if key.by else key.to, lambda to, _: to)
    channel = figure.channels[cue.rod]
    poses, _ = hand_poses(figure, cue)
    course = timed([0, *(key.at for key in cue.keys)], np.vstack([channel.at(cue.at), poses]))
    return figure.changing(cue.rod, channel.adding(Move(cue, cue.at, cue.duration, course)))


def hand_poses(figure: Figure, cue: RodPath) -> tuple[Floats, Floats]:
    """The (keys, 2) poses of a hand's path, and the (keys,) distances by which the arm misses them."""
    heading, reach = figure.channels[cue.rod].at(cue.at)
    start = reach * np.array([np.cos(heading), np.sin(heading)])
    return figure.arm_poses(cue.rod, [start + key.by if key.by else key.to for key in cue.keys])


def _following(
    figure: Figure,
    cue: RodPath,
    name: str,
    given: Callable[[Key], Any],
    value: Callable[[Any, Floats], Sequence[float] | Floats],
) -> Figure:
    """One channel goes through the keys that give it something. `value` also gets the value of the key before."""
    channel = figure.channels[name]
    times, stops = [0.0], [channel.at(cue.at)]
    for key in cue.keys:
        if (to := given(key)) is not None:
            times.append(key.at)
            stops.append(np.array(value(to, stops[-1]), dtype=float))
    if len(times) == 1:
        return figure
    if times[-1] < cue.keys[-1].at:
        times, stops = [*times, cue.keys[-1].at], [*stops, stops[-1]]
    return figure.changing(name, channel.adding(Move(cue, cue.at, cue.duration, timed(times, np.array(stops)))))
