"""A kind of cache is one file, and nothing else knows it by name."""

import ast
import inspect
from pathlib import Path

import stagecheck
from stagecheck.cache_io.kinds.cache import KINDS
from stagecheck.cache_io.kinds.rigid_body import RigidBody

ROOT = Path(stagecheck.__file__).parent
ALL = {RigidBody, *(kind for kinds in KINDS.values() for kind in kinds)}


def test_each_kind_is_found_and_is_whole_in_a_file_of_its_name():
    files = {path.stem for path in ROOT.glob("cache_io/kinds/*.py") if "\n    kind = " in path.read_text("utf-8")}
    assert {kind.kind.replace(" ", "_") for kind in ALL} == files
    assert not [kind for kind in ALL if inspect.isabstract(kind)]


def test_no_code_compares_with_the_name_of_a_kind():
    names = {kind.kind for kind in ALL}
    sources = [path for package in ROOT.glob("*/__init__.py") for path in package.parent.rglob("*.py")]
    comparisons = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in sources
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Compare | ast.MatchValue)
        if any(isinstance(each, ast.Constant) and each.value in names for each in ast.walk(node))
    ]
    assert sources
    assert not comparisons
