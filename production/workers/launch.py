"""Run a job in a fresh process of the same Blender. `entry.py` is the other side."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import Failure, error_of
from ...core.files import read_json, write_json
from ...core.findings import Finding
from ...core.messages import structure, unstructure
from ...core.processes import Allowance, Receipt, own_threads, supervise
from ...core.progress import Ahead, Progress, Steps
from ...core.reserves import blame_full_disk, require_disk, require_memory
from ...core.scratch import scratch
from .job import Answer, Job

_ENTRY = Path(__file__).with_name("entry.py")
_SHARES = "STAGECHECK_SHARES"
_ANY = Allowance()

Arguments = Mapping[str, Any] | Callable[[], Mapping[str, Any] | None]


def run_job(job: Job[Answer], logs: Path, allowance: Allowance = _ANY, name: str = "") -> Steps[Answer]:
    """Its progress and its errors are passed on. It leaves `<name>.log` and `<name>.receipt.json` in `logs`."""
    return _answered(type(job), lambda: job, logs, allowance, name)


class Standby(Ahead[Answer]):
    """A worker that starts `beside` other work. It gets its job from `run`, or as soon as `asking` gives one."""

    def __init__(
        self, kind: type[Job[Answer]], logs: Path, allowance: Allowance, asking: Callable[[], object] = lambda: None
    ) -> None:
        self._job: Job[Answer] | None = None
        super().__init__(_answered(kind, lambda: self._job or asking(), logs, allowance), at_once=True)

    def run(self, job: Job[Answer]) -> Steps[Answer]:
        self._job = job
        return self.wait()


def _answered(
    kind: type[Job[Answer]], asking: Callable[[], object], logs: Path, allowance: Allowance, name: str = ""
) -> Steps[Answer]:
    def arguments() -> Mapping[str, Any] | None:
        return {"job": job} if (job := asking()) else None

    name = name or kind.function.partition(":")[2]
    answer = yield from run_function(kind.function, arguments, logs, name=name, allowance=allowance)
    return structure(answer, kind.answer)


def run_function(job: str, arguments: Arguments, logs: Path, *, name: str, allowance: Allowance = _ANY) -> Steps[Any]:
    """Call "module:function" with JSON values, and return its result. The worker stands by until it has them."""
    logs.mkdir(parents=True, exist_ok=True)
    log = logs / f"{name}.log"
    with scratch() as desk:
        if not _is_worker():  # else the reserves were seen to when that worker started, with the user's own figures
            require_memory(allowance.reserve_memory_mb)
            require_disk(desk, 0, allowance.reserve_disk_mb)
        (desk / "job.txt").write_text(job, encoding="utf-8")
        (desk / "progress.jsonl").touch()
        command, environment = _command(desk, allowance), {**_environment(desk), _SHARES: allowance.shares or ""}
        waits = partial(_awaits_arguments, arguments, desk)
        process = supervise(
            command, log, allowance, label="Starting Blender", env=environment, lifeline=True, stands_by=waits
        )
        receipt = yield from _with_progress(process, desk / "progress.jsonl")
        blame_full_disk(desk)
        write_json(logs / f"{name}.receipt.json", {"format": 1, "job": job, **asdict(receipt)})
        if receipt.exit_status or not (desk / "answer.json").exists():
            raise Failure(f"The {name} worker {receipt.ending} before it finished.{_last_words(log)}")
        answer = read_json(desk / "answer.json")
    if "error" in answer:
        raise error_of(answer["exit_status"], answer["error"])
    return answer["result"]


def offers_folder() -> Path | None:
    """In a worker on a farm: the `shares` of its allowance."""
    return Path(os.environ[_SHARES]) if os.environ.get(_SHARES) else None


def _is_worker() -> bool:
    return "stagecheck.production.workers.entry" in sys.modules


def _command(desk: Path, allowance: Allowance) -> list[str]:
    """The application if we run inside it; else this interpreter, which has Blender as a module."""
    application = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""
    if not application:
        return [sys.executable, "-P", str(_ENTRY), str(desk)]
    return [
        *(application, "--background", "--factory-startup", "--disable-autoexec", "--python-use-system-env"),
        *("--threads", str(allowance.threads or own_threads() or 0), "--python-exit-code", "3"),
        *("--python", str(_ENTRY), "--", str(desk)),
    ]


def _environment(desk: Path) -> dict[str, str]:
    """The worker sees our packages, the extension's wheels among them, and none of the user's preferences."""
    packages = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    (desk / "user").mkdir()
    return {
        "PYTHONPATH": os.pathsep.join(packages),
        "OPENBLAS_NUM_THREADS": "1",  # our matrices are small, and its idle threads spin on Blender's cores
        "BLENDER_USER_RESOURCES": str(desk / "user"),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(desk)),  # so that a killed worker leaves nothing behind
    }


def _awaits_arguments(arguments: Arguments, desk: Path) -> bool:
    """Hand them over as soon as they are known. Until then, and for that one last look, the worker is idle."""
    if (desk / "ready").exists():
        return False
    if (known := arguments() if callable(arguments) else arguments) is not None:
        (desk / "arguments.json").write_text(json.dumps(unstructure(known)), encoding="utf-8")
        (desk / "ready").touch()  # not a rename: Windows refuses to open a file in the middle of one
    return True


def _with_progress(process: Steps[Receipt], path: Path) -> Steps[Receipt]:
    """Replace the bare progress of a process with the lines that its job writes to `path`."""
    latest, unfinished = None, b""
    with closing(process), path.open("rb") as file:
        while True:
            try:
                waiting, receipt = next(process), None
            except StopIteration as done:
                receipt = done.value
            *lines, unfinished = (unfinished + file.read()).split(b"\n")
            for line in map(json.loads, lines):
                latest = Progress(line["label"], line["fraction"])
                yield Progress(latest.label, latest.fraction, tuple(map(Finding.from_json, line["findings"])))
            if receipt:
                return receipt
            yield latest or waiting


def _last_words(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(log.stat().st_size - 2000, 0))
        lines = file.read().decode(errors="replace").strip().splitlines()
    return f" Its last output: {lines[-1].strip()[:200]}" if lines else ""
