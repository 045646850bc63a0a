"""A film's subtitles, and the SubRip file that lies beside it."""

import itertools
import re
from collections.abc import Iterable, Sequence

Subtitle = tuple[int, int, str]  # its start and end in milliseconds, and its words

# SubRip has no escapes. An invisible joiner keeps a player from reading these as a tag, a style or a time.
_MARKUP = re.compile(r"<(?=[/A-Za-z])|\{(?=\\|\w:)|--(?=>)")


def one_at_a_time(subtitles: Iterable[Subtitle]) -> list[Subtitle]:
    """An MP4 shows one subtitle at a time, so those that overlap are stacked while they do, the earliest on top."""
    ordered = sorted(subtitles, key=lambda each: each[0])
    times = sorted({time for start, end, _ in ordered for time in (start, end)})
    stacked = (
        (first, last, "\n".join(text for start, end, text in ordered if start <= first and last <= end))
        for first, last in itertools.pairwise(times)
    )
    return [each for each in stacked if each[2]]


def subrip(subtitles: Sequence[Subtitle]) -> str:
    def plain(text: str) -> str:
        return _MARKUP.sub("\\g<0>\N{WORD JOINER}", text)

    numbered = enumerate(subtitles, start=1)
    return "".join(f"{n}\n{_clock(start)} --> {_clock(end)}\n{plain(text)}\n\n" for n, (start, end, text) in numbered)


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02},{rest % 1000:03}"
