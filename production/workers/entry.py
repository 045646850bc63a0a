"""The script that a worker runs: read the request, do the job, write the answer, and leave.

Its one argument is the folder through which it talks to its parent. `launch.py` is the other side.
"""

import importlib
import importlib.util
import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, TextIO

_PROGRESS_SECONDS = 0.1
_STANDBY_SECONDS = 0.01


def serve(desk: Path) -> None:
    from ...core.errors import Failure, StagecheckError
    from ...core.findings import plain
    from ...core.messages import structure, unstructure
    from ...core.progress import finish
    from .threads import limit_threads

    limit_threads()
    module, name = (desk / "job.txt").read_text(encoding="utf-8").split(":")
    try:
        function = getattr(importlib.import_module(f"stagecheck.{module}"), name)
        kind, arguments = function.__annotations__.get("job"), _arguments(desk)
        result = function(structure(arguments["job"], kind)) if kind else function(**arguments)
        if isinstance(result, Generator):
            with (desk / "progress.jsonl").open("a", encoding="utf-8") as file:
                result = finish(result, _progress_writer(file))
        answer = {"result": unstructure(result) if kind else plain(result)}
    except StagecheckError as error:
        answer = {"error": str(error), "exit_status": error.exit_status}
    except Exception as error:
        traceback.print_exc()
        message = " ".join(f"The worker failed: {type(error).__name__}: {error}".split())
        answer = {"error": message, "exit_status": Failure.exit_status}
    (desk / "answer.json").write_text(json.dumps(answer), encoding="utf-8")


def _arguments(desk: Path) -> Any:
    while not (desk / "ready").exists():
        time.sleep(_STANDBY_SECONDS)
    return json.loads((desk / "arguments.json").read_text(encoding="utf-8"))


def _progress_writer(file: TextIO) -> Callable[[Any], None]:
    written_at = 0.0

    def write(progress: Any) -> None:
        nonlocal written_at
        if progress.findings or time.monotonic() - written_at >= _PROGRESS_SECONDS:
            findings = [finding.to_json() for finding in progress.findings]
            line = {"label": progress.label, "fraction": float(progress.fraction), "findings": findings}
            print(json.dumps(line), file=file, flush=True)
            written_at = time.monotonic()

    return write


def _die_with_parent() -> None:
    """Nothing is ever written to our standard input: it ends when the parent does.

    On Windows, a wait on standard input itself blocks every DLL that looks at it while loading, as NumPy's and SciPy's
    do. So wait on a duplicate, and leave the null device in its place.
    """
    lifeline = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        os.read(lifeline, 1)
        os._exit(3)

    threading.Thread(target=wait, daemon=True).start()


def _import_own_package() -> None:
    """Import the copy of Stagecheck that this file belongs to, whatever its folder is called."""
    spec = importlib.util.spec_from_file_location("stagecheck", Path(__file__).parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules["stagecheck"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


if __name__ == "__main__":
    _die_with_parent()
    import bpy  # noqa: F401 - first, because mathutils and bmesh exist only after it

    _import_own_package()
    importlib.import_module("stagecheck.production.workers.entry").serve(Path(sys.argv[-1]))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # Blender's own shutdown frees every block, which takes long and proves nothing.
