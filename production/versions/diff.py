"""Diff: how two versions differ in their settings, keys, limits, figures, movement and outside files."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, TypedDict

from ...checks import replay
from ...checks.replay_limit import REPLAY
from ...checks.trace import Trace
from ...core.errors import BadInput, StagecheckError
from ...core.files import File
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.processes import cores
from ...core.progress import Progress, Steps, portion, together
from ...core.scratch import scratch
from ..gate.candidate import play
from ..gate.options import DEFAULTS, Options
from ..store.manifest import TRACE
from ..store.store import Store
from ..workers.launch import run_job
from .choosing import store_of, version_in
from .why import Change, CompareSettings, in_words

_SAME_FIGURE = 5e-4  # figures are shown with three decimals
_SEVERITY = "severity of "


class LimitChange(TypedDict):
    limit: str
    subject: str
    before: float | str | None
    after: float | str | None


class FigureChange(TypedDict):
    check: str
    subject: str
    before: float | None
    after: float | None
    unit: str | None


def diff(
    scene: File,
    before: str | None = None,
    after: str | None = None,
    *,
    every_frame: bool = False,
    options: Options = DEFAULTS,
) -> Steps[Report]:
    """`after` is the accepted version unless given, and `before` the one that precedes it.

    Movement is compared on the versions' traces, or with `every_frame` by playing both. A difference is no refusal.
    """
    store = store_of(scene)
    after = version_in(store, after)
    before = version_in(store, before) if before else preceding(store, after)
    yield Progress(f"Comparing {before} with {after}")
    old, new = store.manifest(before), store.manifest(after)
    reports = store.report(before), store.report(after)
    shows = [report.details.get("found", {}).get("frames") for report in reports]
    if every_frame:
        frames, differences = yield from portion(_played(store, before, after, options), 0, 0.7)
    else:
        frames, differences = _traced(store, before, after)
    settings = yield from portion(_settings(store, before, after, options), 0.7 * every_frame, 1)
    limits = Limits.from_json(new.limits)
    motion = [
        {"subject": subject, "mm": difference.mm if math.isfinite(difference.mm) else None, "frame": difference.frame}
        for subject, difference in sorted(differences.items(), key=lambda item: item[1], reverse=True)
        if difference.mm > limits.of(REPLAY, subject)
    ]
    details = {
        "before": before,
        "after": after,
        "shows": shows,
        **settings,
        "limits": list(_limit_changes(Limits.from_json(old.limits), limits)),
        "figures": list(_figure_changes(*reports)),
        "frames_compared": frames,
        "motion": motion,
        "outside_files": list(_file_changes(old.outside_files, new.outside_files)),
    }
    return Report(details=details)


def sentences(details: Mapping[str, Any]) -> dict[str, list[str]]:
    """A diff's details in words, under headings."""
    frames, shows = details["frames_compared"], details["shows"]
    motion = [_motion_sentence(**each) for each in details["motion"]]
    if not frames:
        motion.append("Not measured: the two traces share no frame.")
    elif not motion:
        motion.append(f"Nothing moves differently on the {frames} frames compared.")
    if all(shows) and shows[0] != shows[1]:
        motion.insert(0, "The show ran over frames {}-{}, and now {}-{}.".format(*shows[0], *shows[1]))
    settings = in_words(Change(**each) for each in details["settings"] or ()) or ["No setting or key changed."]
    return {
        "Settings and Keys": [f"Not read: {details['settings_unread']}"] if details["settings"] is None else settings,
        "Movement": motion,
        "Figures": [_figure_sentence(each) for each in details["figures"]] or ["No figure changed."],
        "Limits": [_limit_sentence(each) for each in details["limits"]] or ["No limit changed."],
        "Outside Files": [f"{each['path']}: {each['change']}" for each in details["outside_files"]] or ["No change."],
    }


def preceding(store: Store, version: str) -> str:
    """The version that it grew from; or if that is gone, the one with the next lower number."""
    versions = store.versions()
    if (parent := store.manifest(version).parent) in versions:
        return parent
    if version == versions[0]:
        raise BadInput(f"{version} is the oldest version, so there is none before it to compare with.")
    return versions[versions.index(version) - 1]


def trace_of(store: Store, version: str) -> Trace:
    try:
        return Trace.load(store.folder / version / TRACE)
    except BadInput:
        raise
    except Exception as error:  # NumPy and zipfile raise many kinds for a damaged archive
        raise BadInput(f"A version's {TRACE} cannot be read ({error}). Run `stagecheck verify`.") from None


def _traced(store: Store, *versions: str) -> tuple[int, dict[str, replay.Difference]]:
    one, other = (trace_of(store, version) for version in versions)
    return len({*one.frames} & {*other.frames}), one.differences(other)


def _settings(store: Store, before: str, after: str, options: Options) -> Steps[dict[str, Any]]:
    """The rest of a diff needs no Blender, so it is given even where this one cannot open a version."""
    job = CompareSettings(store.blend(before), store.blend(after), options.scripts)
    try:
        with scratch() as work:
            found = [] if before == after else (yield from run_job(job, work, options.allowance))
    except StagecheckError as error:
        return {"settings": None, "settings_unread": str(error)}
    return {"settings": [asdict(each) for each in found]}


def _played(store: Store, before: str, after: str, options: Options) -> Steps[tuple[int, dict[str, replay.Difference]]]:
    with scratch() as work:
        plays = [
            play(store.blend(version), work / str(side), options, [REPLAY.id])
            for side, version in enumerate((before, after))
        ]
        one, other = yield from portion(together(plays, at_once=cores()), 0, 0.95)
        if one.timeline.show != other.timeline.show:
            raise BadInput(f"{before} and {after} have other frame ranges. Compare their traces instead.")
        return len(one.timeline.show), replay.differences(one, other)


def _limit_changes(old: Limits, new: Limits) -> Iterator[LimitChange]:
    then, now = _values(old), _values(new)
    for subject, limit in sorted(then.keys() | now.keys()):
        before, after = (values.get((subject, limit), values.get(("", limit))) for values in (then, now))
        if before != after:
            yield {"limit": limit, "subject": subject, "before": before, "after": after}


def _values(limits: Limits) -> dict[tuple[str, str], float | str]:
    """By subject and limit. A waiver counts as a limit, whose value is its reason, and so does a severity."""
    scopes = {"": limits.scene, **limits.subjects}
    waivers = {(each.subject, f"waiver of {each.check}"): each.reason for each in limits.waivers}
    severities = {("", _SEVERITY + check): severity for check, severity in limits.severity.items()}
    return (
        {(subject, name): value for subject, own in scopes.items() for name, value in own.items()}
        | waivers
        | severities
    )


def _figure_changes(old: Report, new: Report) -> Iterator[FigureChange]:
    then, now = ({(each.check, each.subject): each for each in _measured(report)} for report in (old, new))
    for key in sorted(then.keys() | now.keys()):
        before, after = (side[key].measured if key in side else None for side in (then, now))
        if before is None or after is None or abs(before - after) >= _SAME_FIGURE:
            unit = (now.get(key) or then[key]).unit
            yield {"check": key[0], "subject": key[1], "before": before, "after": after, "unit": unit}


def _measured(report: Report) -> list[Finding]:
    """Without the findings that are themselves comparisons."""
    return [each for each in report.findings if each.measured is not None and each.stage != "plan"]


def _file_changes(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[dict[str, str]]:
    for path in sorted(old.keys() | new.keys()):
        if old.get(path) != new.get(path):
            change = "added" if path not in old else "removed" if path not in new else "changed"
            yield {"path": path.removeprefix("../../"), "change": change}


def _limit_sentence(change: LimitChange) -> str:
    before, after = ("none" if each is None else each for each in (change["before"], change["after"]))
    if change["limit"].startswith(_SEVERITY):
        return f"{change['limit']}: {change['before'] or 'default'} to {change['after'] or 'default'}"
    return f"{change['limit']} of {change['subject'] or 'the scene'}: {before} to {after}"


def _figure_sentence(change: FigureChange) -> str:
    before, after = ("none" if each is None else f"{each:.3f}" for each in (change["before"], change["after"]))
    return f"{change['check']} of {change['subject']}: {before} to {after} {change['unit'] or ''}".rstrip()


def _motion_sentence(subject: str, mm: float | None, frame: int) -> str:
    if mm is None:
        return f"{subject} is in only one of them, or has other points."
    return f"{subject} is up to {mm:.3f} mm away, at frame {frame}."
