import atexit
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import bpy
import pytest

import stagecheck
from stagecheck.cli import main


class Outcome(NamedTuple):
    exit_status: int
    report: dict
    stderr: str

    def findings(self, **wanted):
        return [each for each in self.report["findings"] if all(each[key] == wanted[key] for key in wanted)]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("It runs with --slow")
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("It needs a POSIX system")


def pytest_sessionfinish(session):
    """Leave before the `bpy` module shuts down, which can hang for good once some of its features have been used."""

    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(session.exitstatus))

    atexit.register(leave)


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    os.environ["STAGECHECK_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def scene():
    """An empty scene, with factory settings."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    return bpy.context.scene


@pytest.fixture
def addon(scene, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("BLENDER_USER_CONFIG", str(tmp_path_factory.mktemp("config")))  # where last reports are kept
    stagecheck.register()
    yield
    stagecheck.unregister()


@pytest.fixture
def other_drive():
    """An empty folder on another Windows drive than `tmp_path`."""
    yield from _folder_in("STAGECHECK_OTHER_DRIVE")


@pytest.fixture
def share():
    """An empty folder on a Windows network share."""
    yield from _folder_in("STAGECHECK_SHARE")


def _folder_in(variable):
    if variable not in os.environ:
        pytest.skip(f"It needs Windows, and a folder in {variable}")
    with tempfile.TemporaryDirectory(dir=os.environ[variable], ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture
def cli(capfd):
    """Runs a command with --json, and returns its Outcome."""

    def run(*words):
        capfd.readouterr()
        exit_status = main([*map(str, words), "--json"])
        out, err = capfd.readouterr()
        return Outcome(exit_status, json.loads(out[out.index("{") :]), err)

    return run


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (
        "headless",
        "disable-gpu",
        "disable-background-networking",
        "disable-component-update",
        "no-first-run",
    ):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser
