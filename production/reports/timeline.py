"""A page's playblast, and under it the findings by subject over time. With a film, a click goes to that frame."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from html import escape

from ...core import summary
from ...core.entries import Entry
from ...core.findings import Report
from .plot import ticks

STYLE = """
.screen { --names: min(15em, 35%); margin: 1em 0; }
.screen video, .screen img { display: block; max-width: 100%; margin: 0 auto; border-radius: 6px; }
.screen video { height: min(58vh, 540px); } .screen img { max-height: 360px; }
.timeline { position: relative; margin-top: .8em; font-size: 13px; }
.timeline section { border-top: 1px solid var(--line); padding: .2em 0; } .timeline b { display: block; }
.lane { display: grid; grid-template-columns: var(--names) 1fr; align-items: center; }
.lane > :first-child { padding: 0 .6em; } .track { position: relative; height: 20px; margin: 1px 0; background: #8881; }
.track > * { position: absolute; } .track small { top: 0; transform: translateX(-50%); white-space: nowrap; }
.run { height: 100%; min-width: 6px; padding: 0; border: 0; border-radius: 3px; background: var(--own, #888); }
.run { opacity: .45; } .run.worst, button.run:hover { opacity: 1; }
button, video ~ .timeline .track { cursor: pointer; }
.track em { left: .6em; opacity: .6; } .track small, .track em, #now { pointer-events: none; }
#now { position: absolute; top: 0; bottom: 0; border-left: 2px solid #3b82f6; }
#now { left: calc(var(--names) + (100% - var(--names)) * var(--played, 0)); }
"""

# It is the same on every page, and holds none of the user's text. The page's policy lets no other script run.
SCRIPT = """
const film = document.querySelector("video"), counter = document.querySelector("output");
const [first, count, fps] = ["first", "count", "fps"].map(name => Number(film.dataset[name]));
const within = index => Math.min(Math.max(index, 0), count - 1);
function follow() {
  const index = within(Math.floor(film.currentTime * fps));
  counter.value = `Frame ${first + index}`;
  document.getElementById("now").style.setProperty("--played", (index + 0.5) / count);
  if (!film.paused) requestAnimationFrame(follow);
}
function seek(frame) {
  film.pause();
  film.currentTime = (within(frame - first) + 0.5) / fps;
  film.scrollIntoView({block: "nearest"});
  follow();
}
addEventListener("click", event => {
  const button = event.target.closest("[data-frame]"), box = event.target.closest(".track")?.getBoundingClientRect();
  if (button) seek(Number(button.dataset.frame));
  else if (box) seek(first + Math.floor((event.clientX - box.left) / box.width * count));
});
for (const name of ["play", "seeked"]) film.addEventListener(name, follow);
follow();
"""

_TICKS = 8
_MOST_RUNS = 200  # of one lane


def has_film(report: Report) -> bool:
    return summary.PLAYBLAST in report.attachments


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def screen(report: Report, by_subject: Mapping[str, list[Entry]]) -> str:
    """The film, or else a picture of the shot, and the timeline. A report that is not about a show has neither."""
    if not (ends := report.details.get("found", {}).get("frames")):
        return ""
    show, is_live = range(ends[0], ends[1] + 1), has_film(report)
    sections = [
        f"<section><b>{escape(subject)}</b>{''.join(_lane(each, show, is_live) for each in entries)}</section>"
        for subject, entries in by_subject.items()
    ]
    counter, needle = ("<output></output>", '<div id="now"></div>') if is_live else ("<span>Frame</span>", "")
    ruler = f'<div class="lane">{counter}<div class="track">{"".join(_ruler(show))}</div></div>'
    timeline = f'<div class="timeline">{ruler}{"".join(sections)}{needle}</div>' if sections or is_live else ""
    return f'<div class="screen">{_picture(report, show)}{timeline}</div>'


def _picture(report: Report, show: range) -> str:
    playblast, cover = report.details.get("playblast"), report.attachments.get(summary.COVER)
    if has_film(report) and playblast:
        timing = f'data-first="{playblast["first"]:d}" data-count="{len(show)}" data-fps="{playblast["fps"]:f}"'
        source = data_url("video/mp4", report.attachments[summary.PLAYBLAST])
        return f'<video controls loop playsinline preload="auto" {timing} src="{source}"></video>'
    note = f"<p>The playblast is too large for a page. It is {escape(str(playblast['path']))}</p>" if playblast else ""
    return note + (f'<img src="{data_url("image/jpeg", cover)}" alt="The middle of the shot">' if cover else "")


def _ruler(show: range) -> Iterator[str]:
    for frame in ticks(show[0], show[-1], min(_TICKS, len(show) - 1)) if len(show) > 1 else show:
        yield f'<small style="left:{(frame + 0.5 - show.start) / len(show):.3%}">{frame:z.0f}</small>'


def _lane(entry: Entry, show: range, is_live: bool) -> str:
    """Each run of frames past the limit, and on top of them the worst frame."""
    finding, title = entry.lead, summary.title_of(entry.lead.check)

    def mark(first: int, last: int, kind: str, words: str) -> str:
        start, end = (min(max(frame, show[0]), show[-1]) - show.start for frame in (first, last))
        place = f"left:{start / len(show):.3%};width:{(end - start + 1) / len(show):.3%}"
        tag, target = ("button", f' data-frame="{first}"') if is_live else ("span", "")
        return f'<{tag} class="{kind}" style="{place}" title="{escape(f"{title}: {words}")}"{target}></{tag}>'

    runs = sorted({run for each in entry.faults for run in summary.bad_frames(each)})
    if len(runs) > _MOST_RUNS:
        runs[_MOST_RUNS - 1 :] = [(runs[_MOST_RUNS - 1][0], max(last for _, last in runs))]
    marks = [
        mark(first, last, "run", f"frames {first}-{last}") for first, last in runs if first < last or len(runs) > 1
    ]
    if (frame := finding.frame) is not None:
        words = ", ".join(filter(None, (f"worst on frame {frame}", summary.against_limit(finding))))
        marks.append(mark(frame, frame, "run worst", words))
    track = "".join(marks) or f"<em>{summary.status_word(finding.status)}, on no one frame</em>"
    return (
        f'<div class="lane {escape(finding.status)}"><span class="status">{escape(title)}</span>'
        f'<div class="track">{track}</div></div>'
    )
