"""These tests build the extension, which needs the package index once. `./dev test tests/application` runs them."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from desk import NO_APPLICATION, Desk, build_zip, find_application


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("These tests install the Linux zip")
    return build_zip(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def desk(request, tmp_path_factory):
    if not (program := find_application()):
        pytest.skip(NO_APPLICATION)
    desk = Desk(program, tmp_path_factory.mktemp("desk"))
    desk.install(request.getfixturevalue("archive"))
    return desk
