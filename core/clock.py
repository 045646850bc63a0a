"""How long the work will still take."""

import math
from collections import deque

_MEMORY_SECONDS = 20.0
_FIRST_GUESS_SECONDS = 1.5


class Clock:
    """It goes by the recent pace, because the stages of a commit differ in speed."""

    def __init__(self) -> None:
        self._marks: deque[tuple[float, float]] = deque()
        self.fraction = 0.0  # the furthest so far: a bar never runs backwards

    def mark(self, now: float, fraction: float) -> None:
        self.fraction = max(self.fraction, fraction)
        self._marks.append((now, self.fraction))
        while len(self._marks) > 2 and now - self._marks[1][0] > _MEMORY_SECONDS:
            self._marks.popleft()

    def time_left(self) -> str:
        """Such as "about 2 min left", or nothing while there is no pace to go by."""
        if not self._marks:
            return ""
        (then, before), (now, done) = self._marks[0], self._marks[-1]
        if now - then < _FIRST_GUESS_SECONDS or done <= before:
            return ""
        return f"about {duration((1 - done) * (now - then) / (done - before))} left"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
