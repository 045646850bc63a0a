"""Measure sound files, and keep the record of who has listened to them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from ...checks.sound.figures import Measurement
from ...checks.sound.judging import Listening, judge_listening, judge_sound
from ...checks.sound.measuring import measure_file
from ...checks.sound.targets import Target
from ...core.errors import BadInput, Failure
from ...core.files import read_json, write_json
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.processes import Allowance
from ...core.progress import Steps, portion
from ..workers.job import Job
from ..workers.launch import run_job
from .brief import Brief, brief_for

LISTENING_FORMAT = 1
_DECODING = Allowance(seconds=1800)


@dataclass(frozen=True)
class Decode(Job[None], function=".jobs:decode"):
    path: Path
    into: Path


def measure_sounds(paths: Sequence[Path], target: Target | None = None, listened_by: str = "") -> Steps[Report]:
    """Measure and judge each file. With `listened_by`, also record that this person has listened to them."""
    paths = [existing(path) for path in paths]
    briefs = [brief_for(path, target) for path in paths]
    sounds, findings, limits = [], [], Limits()
    for done, (path, brief) in enumerate(zip(paths, briefs, strict=True)):
        sound = yield from portion(measure_sound(path), done / len(paths), (done + 1) / len(paths))
        if listened_by.strip() and sound.figures:
            listening = Listening(listened_by, datetime.now(UTC).isoformat(timespec="seconds"), sound.figures.digest)
            write_json(_listening_path(path), {"format": LISTENING_FORMAT, **asdict(listening)})
        sounds.append(sound.to_json())
        findings += judge_file(path, sound, brief)
        limits = limits.over(brief.limits)
    return Report(tuple(findings), details={"sounds": sounds, "limits": limits.to_json()})


def measure_sound(path: Path, name: str | None = None) -> Steps[Measurement]:
    """Measure one file of any kind, the sound of a movie included."""
    return measure_file(Path(path), decode_in_worker, name)


def judge_file(path: Path, sound: Measurement, brief: Brief) -> list[Finding]:
    how = "Listen to it, then run `stagecheck loudness` on it with `--listened-by YOUR_NAME`."
    listened = judge_listening(sound.name, sound.digest, _listening(path), how)
    return [*brief.waived(judge_sound(sound, brief.target)), listened]


def existing(path: Path) -> Path:
    path = Path(path)
    if not path.is_file():
        raise BadInput(f"{path} is a folder, not a sound file." if path.is_dir() else f"{path} does not exist.")
    return path


def decode_in_worker(path: Path, into: Path) -> Steps[None]:
    """Blender decodes in a process of its own, so a file that crashes or hangs it is only undecodable."""
    try:
        yield from run_job(Decode(path.absolute(), into), into.parent, _DECODING, "decode")
    except Failure as failure:
        raise BadInput(str(failure).rstrip(".")) from None


def _listening_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.listened.json")


def _listening(path: Path) -> Listening | None:
    """A record that is absent, damaged or from a newer Stagecheck is no evidence."""
    try:
        record = read_json(_listening_path(path))
        if record["format"] == LISTENING_FORMAT:
            return Listening(str(record["by"]), str(record["when"]), str(record["digest"]))
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None
