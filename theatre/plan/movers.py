"""What moves about the floor: figures and carts. Every method takes (n,) rising times."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats
from ...solvers.planner import exertion
from ...solvers.touch import Stance
from .. import layout
from ..book.model import Actor, Piece
from .channels import Channel, Move


@dataclass(frozen=True)
class _Mover:
    channels: Mapping[str, Channel]

    def changing(self, name: str, channel: Channel) -> Self:
        return replace(self, channels={**self.channels, name: channel})

    def retimed(self, move: Move, start: float, duration: float) -> Self:
        """With `move` timed otherwise, and with it the moves that the same key of its cue times in other channels."""
        channels = {
            name: channel.retimed(each, start, duration)
            for name, channel in self.channels.items()
            for each in channel.moves
            if each.cue is move.cue and each.key == move.key
        }
        return replace(self, channels={**self.channels, **channels})

    def place(self, times: Floats) -> Floats:
        """(n, 3)."""
        return self.channels["place"].sample(times)


@dataclass(frozen=True)
class Figure(_Mover):
    """Its channels are place, turn, incline, and a pose for each hand."""

    actor: Actor

    @classmethod
    def entering(cls, actor: Actor) -> "Figure":
        starts = {"place": [*actor.at, 0], "turn": [facing(actor.facing, 0.0)], "incline": [0]}
        arms = {hand: Channel(arm.rest) for hand, arm in actor.profile.arms.items()}
        return cls({name: Channel(np.array(start, dtype=float)) for name, start in starts.items()} | arms, actor)

    def stance(self, times: Floats) -> Stance:
        turn, incline = (self.channels[name].sample(times)[:, 0] for name in ("turn", "incline"))
        return Stance(self.place(times), turn, incline, self.actor.profile.body.pivot)

    def point(self, name: str, times: Floats) -> Floats:
        """(n, 3): one of the profile's targets."""
        profile = self.actor.profile
        if name in profile.points:
            return self.stance(times).to_stage(profile.points[name])
        hand = name.removesuffix("_hand")
        arm = profile.arms[hand]
        return self.stance(times).to_stage(arm.points(self.channels[hand].sample(times))[2], arm.depth)

    def arm_poses(self, hand: str, stops: Iterable[Any]) -> tuple[Floats, Floats]:
        """The (stops, 2) poses for fingertips at [forward, up] or "rest", and the (stops,) distances that they miss."""
        arm = self.actor.profile.arms[hand]
        rest = arm.rest[1] * np.exp(1j * arm.rest[0])
        return arm.pose(arm.shoulder + np.array([rest if isinstance(stop, str) else complex(*stop) for stop in stops]))

    def exertions(self, times: Floats) -> dict[str, Floats]:
        """(n, 5) for each joint, by its name, at the times of consecutive frames."""
        profile, stance = self.actor.profile, self.stance(times)
        joints = {"Waist": stance.to_stage(profile.body.pivot)}
        joints |= {f"Hinge.{name}": stance.to_stage(part.pivot) for name, part in profile.hanging.items()}
        for hand, arm in profile.arms.items():
            elbow, grip, _ = arm.points(self.channels[hand].sample(times))
            for joint, point in (("Shoulder", arm.shoulder), ("Elbow", elbow), ("Grip", grip)):
                joints[f"{joint}.{hand[0].upper()}"] = stance.to_stage(point, arm.depth)
        angles = np.column_stack([stance.turn, stance.incline])
        return {
            name: exertion(path, angles, layout.FPS, on_pin=name.startswith("Grip.")) for name, path in joints.items()
        }

    def boxes(self, times: Floats) -> Floats:
        """(n, 4): the floor that all but the arms cover. The body bows, and what hangs from it stays upright."""
        profile, stance = self.actor.profile, self.stance(times)
        low, high = profile.box
        corners = np.array([low, high, complex(low.real, high.imag), complex(high.real, low.imag)])
        bowed = ((corners - stance.waist) * np.exp(-1j * stance.incline[:, None])).real
        ends = np.stack([np.minimum(bowed.min(axis=1), low.real), np.maximum(bowed.max(axis=1), high.real)], axis=-1)
        along = np.stack([np.cos(stance.turn), np.sin(stance.turn)], axis=-1)
        reach, across = ends[:, :, None] * along[:, None], profile.half_depth * np.abs(along[:, ::-1])
        return np.hstack([reach.min(axis=1) - across, reach.max(axis=1) + across]) + stance.place[:, [0, 1, 0, 1]]


@dataclass(frozen=True)
class Wagon(_Mover):
    """A cart with its painting. Its one channel is the place of its deck's middle."""

    piece: Piece

    @classmethod
    def entering(cls, piece: Piece) -> "Wagon":
        return cls({"place": Channel(np.array([*piece.at, 0], dtype=float))}, piece)

    def offset(self, name: str) -> Floats:
        """(3,): a point of the painting, from the cart's place."""
        across, up = self.piece.points[name]
        depth = layout.PAINTING_SETBACK - layout.DECK_DEPTH / 2
        return np.array([(across - 0.5) * self.piece.width, depth, layout.DECK_HEIGHT + up * self.piece.height])

    def point(self, name: str, times: Floats) -> Floats:
        return self.place(times) + self.offset(name)

    def boxes(self, times: Floats) -> Floats:
        half = np.array([self.piece.width, layout.DECK_DEPTH]) / 2
        return self.place(times)[:, [0, 1, 0, 1]] + np.r_[-half, half]


Mover = Figure | Wagon


def facing(to: str | float, now: float) -> float:
    """A turn in radians. A side is reached the short way from `now`, and past the audience if both are as short."""
    if not isinstance(to, str):
        return float(np.radians(to))
    side = 0.0 if to == "right" else -np.pi
    options = side + 2 * np.pi * (np.floor((now - side) / (2 * np.pi)) + np.array([0, 1]))
    return float(min(options, key=lambda goal: (round(abs(goal - now), 6), np.sin((goal + now) / 2))))


def frame_times(start: float, end: float) -> Floats:
    """The times of the frames that cover a span."""
    return np.arange(max(np.floor(start * layout.FPS), 0), np.ceil(end * layout.FPS) + 1) / layout.FPS
