"""Rules of the layout that import-linter cannot hold."""

import ast
import importlib
import pkgutil
import typing
from collections.abc import Generator
from pathlib import Path

import stagecheck
from stagecheck.production.workers.job import Job

ROOT = Path(stagecheck.__file__).parent


def test_production_has_no_loose_files():
    assert [path.name for path in ROOT.glob("production/*.py")] == ["__init__.py"]


def test_each_job_names_a_function_that_takes_it_and_gives_its_answer():
    for module in pkgutil.walk_packages([str(ROOT)], "stagecheck."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    assert Job.__subclasses__()
    for kind in Job.__subclasses__():
        module, name = kind.function.split(":")
        hints = typing.get_type_hints(getattr(importlib.import_module(f"stagecheck.{module}"), name))
        answer = hints["return"]
        answer = typing.get_args(answer)[2] if typing.get_origin(answer) is Generator else answer
        assert (hints["job"], answer or type(None)) == (kind, kind.answer)


def test_findings_are_built_with_keywords_after_check_status_and_subject():
    sources = [path for package in ROOT.glob("*/__init__.py") for path in package.parent.rglob("*.py")]
    positional = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in sources
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Finding"
        if len(node.args) > 3 or any(isinstance(each, ast.Starred) for each in node.args)
    ]
    assert not positional
