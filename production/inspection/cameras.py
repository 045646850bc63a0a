"""The camera catalogue, as a report and as a page with a thumbnail for each camera."""

import shutil
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from ...checks.view.choice import ID, CameraEntry, judge_entry
from ...core.errors import BadInput
from ...core.files import File, make_folder, write_atomically
from ...core.findings import Finding, Report
from ...core.progress import Steps
from ...core.scratch import scratch
from ..gate.commit import Scene
from ..gate.options import DEFAULTS, Options
from ..reports.page_shell import page
from ..workers.launch import run_job
from .messages import ListCameras
from .sound_and_view import hand_over

PAGE = "cameras.html"
_SHARES_SHOWN = 8
_STYLE = """
main { display: flex; flex-wrap: wrap; gap: 2em; } section { width: 320px; }
h2 { font-size: 1.1em; margin: 0 0 .4em; } img { background: #333; }
td:last-child { text-align: right; white-space: nowrap; } meter { width: 90px; } p { color: var(--own); }
"""


def catalogue_cameras(
    scene: Scene,
    folder: File | None = None,
    subjects: Sequence[str] = (),
    frame: int | None = None,
    options: Options = DEFAULTS,
) -> Steps[Report]:
    """Measure what fills each camera's view on one frame. With a `folder`, write thumbnails and a page into it."""
    if output := None if folder is None else Path(folder):
        make_folder(output)
    with scratch() as work:
        job = ListCameras((yield from hand_over(scene, work, options, subjects)), frame, output and work)
        answer = yield from run_job(job, work / "logs", options.allowance, "inspection")
        if not answer.cameras:
            raise BadInput("The scene has no camera.")
        judged = [(entry, list(judge_entry(entry, answer.limits))) for entry in answer.cameras]
        notes = _unbaked(answer.unbaked)
        if output:
            for entry in answer.cameras:
                shutil.copyfile(work / entry.thumbnail, output / entry.thumbnail)
            write_atomically(output / PAGE, _page(judged, notes, answer.frame))
    cameras = [
        {"camera": entry.camera, "shares": entry.shares, "thumbnail": output and output / entry.thumbnail}
        for entry in answer.cameras
    ]
    details = {
        "frame": answer.frame,
        "cameras": cameras,
        "page": output and output / PAGE,
        "limits": answer.limits.to_json(),
    }
    return Report((*notes, *(finding for _, findings in judged for finding in findings)), details=details)


def _unbaked(names: Sequence[str]) -> list[Finding]:
    cause = f"The simulations of {', '.join(names[:5])} are not baked, so they are shown at rest."
    return [Finding(ID, "not_measured", "Simulations", cause=cause, fix="Bake first.")] if names else []


def _page(judged: Iterable[tuple[CameraEntry, list[Finding]]], notes: list[Finding], frame: int) -> str:
    sections = "".join(_section(*each) for each in judged)
    parts = (f"<h1>Cameras at frame {frame}</h1>", _paragraphs(notes), f"<main>{sections}</main>")
    return page("Cameras", parts, style=_STYLE, pictures="'self' file:")


def _section(entry: CameraEntry, findings: list[Finding]) -> str:
    name = escape(entry.camera)
    rows = "".join(
        f'<tr><td>{escape(owner)}</td><td><meter max="100" value="{share:.1f}"></meter></td><td>{share:.1f}%</td></tr>'
        for owner, share in list(entry.shares.items())[:_SHARES_SHOWN]
    )
    picture = f'<img src="{quote(entry.thumbnail)}" alt="The view of {name}">'
    return f"\n<section><h2>{name}</h2>{picture}<table>{rows}</table>{_paragraphs(findings)}</section>"


def _paragraphs(findings: list[Finding]) -> str:
    return "".join(f'<p class="{each.status}">{escape(each.cause)}</p>' for each in findings if each.cause)
