"""Slow tests that do not depend on Blender's version are shared out between the two, to keep each run short."""

import os

import bpy
import pytest


def run_with(version):
    is_ours = bpy.app.version_string.startswith(f"{version}.") or os.environ.get("ALL_TESTS")
    return pytest.mark.skipif(not is_ours, reason=f"runs with Blender {version}, or with ALL_TESTS=1")
