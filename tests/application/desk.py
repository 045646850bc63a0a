"""The Blender application with the built extension installed, as a user has it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from stagecheck.core.locks import locked

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SCREEN = (1100, 1100)

NO_APPLICATION = "No Blender application of 4.5 or later: set STAGECHECK_BLENDER, or put `blender` on PATH"


def find_application():
    if not (program := os.environ.get("STAGECHECK_BLENDER") or shutil.which("blender")):
        return None
    version = re.search(r"Blender (\d+)\.(\d+)", run(program, "--version", cwd=ROOT).stdout)
    return program if tuple(map(int, version.groups())) >= (4, 5) else None


def python_of(program):
    script = "import sys; print('PYTHON %d.%d' % sys.version_info[:2])"
    result = run(program, "--background", "--factory-startup", "--python-expr", script, cwd=ROOT)
    return re.search(r"PYTHON (\d+\.\d+)", result.stdout)[1]


def build_zip(folder, python):
    options = ("--platform", "linux-x64", "--python", python, "-o", folder)
    with locked(Path(tempfile.gettempdir(), "stagecheck-test-build.lock"), 1500):  # both test processes fill `wheels`
        run(sys.executable, ROOT / ".ci" / "build_extension.py", *options, cwd=ROOT)
    return next(folder.glob("*.zip"))


def run(*command, cwd, expect=0, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    result = subprocess.run(
        [*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True, timeout=1500
    )
    assert result.returncode == expect, result.stdout[-4000:] + result.stderr[-4000:]
    return result


@dataclass(frozen=True)
class Desk:
    """`folder` holds the user's preferences and extensions, and the photographs that scripts take."""

    program: str
    folder: Path
    archive: Path

    def blender(self, *arguments, expect=0, **variables):
        variables |= {"BLENDER_USER_RESOURCES": str(self.folder / "user"), "STAGECHECK_DESK": str(self.folder)}
        (self.folder / "user").mkdir(exist_ok=True)
        return run(self.program, "--offline-mode", *arguments, cwd=self.folder, expect=expect, **variables)

    def install(self):
        self.blender("--command", "extension", "install-file", "--repo", "user_default", "--enable", self.archive)

    def perform(self, script, blend, module="scripts"):
        """Open the file in a window, and run a function of that module on it."""
        start = (
            f"import sys; sys.path.insert(0, {str(HERE)!r}); import hands, {module}; hands.perform({module}.{script}())"
        )
        with self._screen() as display:
            window = ("--enable-event-simulate", "--no-window-frame", "--window-geometry", 0, 0, *SCREEN)
            result = self.blender(*window, blend, "--python-exit-code", 1, "--python-expr", start, DISPLAY=display)
        # Blender prints an error in a panel or an overlay, and carries on.
        assert "Traceback" not in result.stdout + result.stderr, result.stdout + result.stderr

    @contextmanager
    def _screen(self):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*SCREEN), "-fbdir", self.folder]
        with subprocess.Popen([*command, "-nolisten", "tcp", "-nocursor"], stdout=subprocess.PIPE, text=True) as server:
            try:
                yield f":{server.stdout.readline().strip()}"
            finally:
                server.terminate()
