"""These tests build the extension, which needs the package index once. `./dev test tests/application` runs them."""

import sys
import sysconfig
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from desk import NO_APPLICATION, Desk, build_zip, find_application, python_of


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """The zip for the `bpy` module that runs the tests."""
    return zip_for(sysconfig.get_python_version(), tmp_path_factory)


def zip_for(python, tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("These tests install the Linux zip")
    return build_zip(tmp_path_factory.mktemp("dist"), python)


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    if not (program := find_application()):
        pytest.skip(NO_APPLICATION)
    desk = Desk(program, tmp_path_factory.mktemp("desk"), zip_for(python_of(program), tmp_path_factory))
    desk.install()
    return desk
