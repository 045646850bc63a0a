"""Run a generator until what it makes measures right."""

import itertools
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypedDict

from ...checks.sound.figures import Measurement, Result
from ...checks.sound.judging import judge_sound
from ...checks.sound.targets import Target
from ...core.errors import BadInput
from ...core.files import make_folder, write_json
from ...core.findings import Finding, Report
from ...core.processes import Allowance, Receipt, supervise
from ...core.progress import Steps, portion
from .brief import Brief, brief_for
from .measuring import judge_file, measure_sound

ATTEMPTS_FORMAT = 1
MOST_ATTEMPTS = 100
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Attempt(TypedDict):
    """A row of `attempts.json`."""

    attempt: int
    seed: int
    fits: bool
    cause: str
    sound: dict[str, Any]
    receipt: dict[str, Any]


def regenerate_sound(
    command: Sequence[str],
    output: Path,
    target: Target | None = None,
    *,
    attempts: int = 5,
    seed: int = 1,
    cwd: Path | None = None,
    allowance: Allowance = Allowance(seconds=3600),  # noqa: B008 - frozen
    use_project: bool = True,
    fields: Mapping[str, str] | None = None,
    is_part: bool = False,
) -> Steps[Report]:
    """Run `command` at most `attempts` times, and copy the first sound that fits to `output`.

    In its words, `{output}` stands for the file to write, `{attempt}` counts from 1 and `{seed}` from `seed`. Each
    attempt writes a name that did not exist, so no earlier file can pass for its work. Sounds, logs and figures stay
    in `<output>.attempts/`. If none fits, `output` is left as it was.

    `fields` fills further names in braces. A sound that `is_part` of a mix may be too short to have a loudness.
    """
    output = Path(output)
    _check_request(command, output, attempts)
    brief = brief_for(output, target, use_project=use_project)
    folder = _new_run_folder(output)
    records: list[Attempt] = []
    details = {"output": None, "folder": folder, "attempts": records, "limits": brief.limits.to_json()}
    for number in range(1, attempts + 1):
        path = folder / f"attempt{number:02}{output.suffix}"
        values = {"output": str(path.absolute()), "attempt": str(number), "seed": str(seed + number - 1)}
        attempt = _attempt(_filled(command, {**(fields or {}), **values}), path, brief, cwd, allowance, is_part)
        shares = (number - 1) / attempts, number / attempts
        sound, cause, receipt = yield from portion(attempt, *shares, f"Attempt {number}: ")
        records.append(
            Attempt(
                attempt=number,
                seed=seed + number - 1,
                fits=not cause,
                cause=cause,
                sound=sound.to_json(),
                receipt=asdict(receipt),
            )
        )
        write_json(folder / "attempts.json", {"format": ATTEMPTS_FORMAT, "attempts": records})
        if not cause:
            Path(shutil.copyfile(path, folder / "accepted.partial")).replace(output)
            findings = judge_file(output, replace(sound, name=str(output)), brief)
            return Report(tuple(findings), details=details | {"output": output})
    return Report((_none_fits(output, records, brief.target, folder),), details=details)


def _check_request(command: Sequence[str], output: Path, attempts: int) -> None:
    if not 1 <= attempts <= MOST_ATTEMPTS:
        raise BadInput(f"The number of attempts lies between 1 and {MOST_ATTEMPTS}, and {attempts} does not.")
    if not any("{output}" in word for word in command):
        raise BadInput("The generator's command must have {output} where the name of the file to write goes.")
    if output.is_dir():
        raise BadInput(f"{output} is a folder; name the file to write.")


def _filled(command: Sequence[str], values: dict[str, str]) -> list[str]:
    return [_PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), word) for word in command]


def _new_run_folder(output: Path) -> Path:
    make_folder(output.parent)
    runs = (output.with_name(f"{output.name}.attempts") / f"run{number:03}" for number in itertools.count(1))
    while True:
        try:
            (folder := next(runs)).mkdir(parents=True)
        except OSError as error:
            if not folder.exists():
                raise BadInput(f"{folder} cannot be made: {error.strerror}.") from None
        else:
            return folder


def _attempt(
    command: list[str], path: Path, brief: Brief, cwd: Path | None, allowance: Allowance, is_part: bool
) -> Steps[tuple[Measurement, str, Receipt]]:
    """The sound, why it does not fit if it does not, and how the generator ended."""
    try:
        receipt = yield from supervise(command, path.with_suffix(".log"), allowance, label="Generating", cwd=cwd)
    except OSError as error:
        raise BadInput(f"The generator {command[0]} cannot be started: {error.strerror}.") from None
    sound = yield from measure_sound(path, path.name)
    faults = [
        finding.cause for finding in brief.waived(judge_sound(sound, brief.target)) if finding.status == "refused"
    ]
    if receipt.exit_status:
        faults = [f"The generator {receipt.ending}."]
    elif sound.result is Result.MISSING:
        faults = ["The generator exited with status 0, but wrote no file at {output}."]
    elif sound.result is not Result.MEASURED and not faults and not (is_part and sound.result is Result.TOO_SHORT):
        faults = [f"{sound.name} has no loudness: {sound.detail}."]
    return sound, " ".join(faults), receipt


def _none_fits(output: Path, records: list[Attempt], target: Target | None, folder: Path) -> Finding:
    def lufs(record: Attempt) -> float | None:
        figures = record["sound"]["figures"]
        return figures["integrated_lufs"] if figures else None

    aim = target.lufs if target else 0.0
    measured = [record for record in records if lufs(record) is not None]
    nearest = min(measured, key=lambda record: abs((lufs(record) or 0) - aim), default=records[-1])
    return Finding(
        "loudness",
        "refused",
        str(output),
        measured=lufs(nearest),
        limit=aim,
        unit="LUFS",
        cause=f"No attempt fits, of {len(records)}. The nearest was number {nearest['attempt']}: {nearest['cause']}",
        fix=f"Change the generator's settings, allow more attempts, or normalise one of those in {folder}.",
    )
