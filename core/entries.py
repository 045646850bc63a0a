"""The entries that people read: one for each finding, but one for all the joints of an assembly."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from .findings import STATUSES, Finding
from .limits import ASSEMBLY

_NEXT_WORST = 3
_FIXES = 2
_ROOM = 1.1  # over the widest gap, for a limit that should still hold after a small change


@dataclass(frozen=True)
class Entry:
    """`members` are findings of one check, the worst first."""

    members: tuple[Finding, ...]

    @property
    def lead(self) -> Finding:
        return self.members[0]

    @property
    def faults(self) -> list[Finding]:
        return [each for each in self.members if each.status in ("refused", "warning")]

    @property
    def is_glue(self) -> bool:
        return bool(self.lead.details.get("breakable"))

    @property
    def subjects(self) -> str:
        """What a limit or a waiver calls all of its members."""
        assembly = self.lead.details.get("assembly")
        return f"{ASSEMBLY}{assembly}" if assembly and len(self.members) > 1 else self.lead.subject

    @cached_property
    def limit_to_pass(self) -> float | None:
        """A round limit for `subjects` that all its joints keep to, if some are open."""
        figures = [math.nan if each.measured is None else each.measured for each in self.members]
        if self.lead.details.get("state") != "open" or not all(map(math.isfinite, figures)) or not any(figures):
            return None
        step = 10.0 ** (math.floor(math.log10(wanted := max(figures) * _ROOM)) - 1)
        return float(f"{math.ceil(wanted / step) * step:.2g}")

    @cached_property
    def heading(self) -> Finding:
        """The worst finding, in words that speak for all."""
        lead, count = self.lead, len(self.members)
        if count == 1:
            return lead
        if lead.status == "not_measured":
            return replace(lead, subject=f"{lead.subject} and {count - 1} more")
        subject = f"{lead.details['assembly']} assembly"
        if self.is_glue:
            return replace(lead, subject=f"{subject}, glue", cause=_breaks(self.members))
        parts = "joints" if "bodies" in lead.details else "parts"
        if not (faults := self.faults):
            return replace(lead, subject=subject, cause=f"Its {count} {parts} are within the limit. {lead.cause}")
        by_reason: dict[object, str] = {}
        for each in faults:
            by_reason.setdefault(
                each.details.get("reason"), f"For {each.subject}: {each.fix}" if by_reason else each.fix
            )
        cause = f"Past the limit: {len(faults)} of its {count} {parts}. {lead.cause}"
        return replace(lead, subject=subject, cause=cause, fix=" ".join([*by_reason.values()][:_FIXES]))

    @cached_property
    def others(self) -> list[tuple[Finding, str]]:
        """The next worst of those that need attention, each with its figures in words."""
        rest = [each for each in self.members[1:] if each.status != "passed"]
        return [(each, _figures(each)) for each in rest[:_NEXT_WORST]]


def entries_of(findings: Iterable[Finding]) -> list[Entry]:
    """Each takes the place of its first finding. Joints that are unmeasured for the same reason share one too."""
    groups: dict[Hashable, list[Finding]] = {}
    for place, finding in enumerate(findings):
        groups.setdefault(_shared(finding) or place, []).append(finding)
    entries = []
    for own in groups.values():
        worst: dict[str, Finding] = {}
        for finding in sorted(own, key=_badness):
            worst.setdefault(finding.subject, finding)
        entries.append(Entry(tuple(worst.values())))
    return entries


def _shared(finding: Finding) -> Hashable:
    details = finding.details
    kind = finding.check, str(details.get("scene"))
    if finding.status == "not_measured":
        return details.get("state") in ("unformed", "disabled") and (*kind, details["state"], finding.fix)
    return "assembly" in details and (*kind, str(details["assembly"]), bool(details.get("breakable")))


def _badness(finding: Finding) -> tuple[float, ...]:
    """Of glue, what breaks first leads."""
    size = (finding.measured or 0) / (finding.limit or 1)
    frame = math.inf if finding.frame is None else finding.frame
    return STATUSES.index(finding.status), -(finding.details.get("pixels") or 0), -size, frame


def _breaks(glue: tuple[Finding, ...]) -> str:
    if not (frames := sorted(each.frame for each in glue if each.frame is not None)):
        return f"None of its {len(glue)} breakable joints parted."
    when = f"frame {frames[0]}" if frames[0] == frames[-1] else f"frames {frames[0]}-{frames[-1]}"
    half = f", half of them by frame {frames[(len(frames) - 1) // 2]}" if len({*frames}) > 2 else ""
    return f"{len(frames)} of its {len(glue)} breakable joints broke, on {when}{half}."


def _figures(finding: Finding) -> str:
    """Such as "5.2 mm, 1.4 px, frame 12, between Thigh and Shin"."""
    pixels, bodies = finding.details.get("pixels"), finding.details.get("bodies")
    parts = (
        finding.measured is not None and f"{finding.measured:.1f} {finding.unit}",
        pixels is not None and (f"{pixels:.1f} px" if pixels else "out of frame"),
        finding.frame is not None and f"frame {finding.frame}",
        bodies and f"between {' and '.join(bodies)}",
        "waiver" in finding.details and "waived",
    )
    return ", ".join(part for part in parts if isinstance(part, str)) or "not measured"
