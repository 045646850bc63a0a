"""The public API as lines of text. `./dev python tests/public_api.py` prints them, for `released_api.txt`."""

import argparse
import dataclasses
import importlib
import inspect
import os

import bpy

import stagecheck
from stagecheck.checks.catalogue import all_checks, all_limits
from stagecheck.cli import _parser

# The paths that the manual imports. None stands for all of a module's `__all__`.
PATHS = {
    "checks.findings": ("within", "Finding", "Report"),
    "checks.motion": ("corners", "changes", "movers"),
    "checks.series": ("Series",),
    "cli": ("main",),
    "production.runner": None,
    "theatre.cast.order": ("Order",),
    "theatre.cast.recipe": ("cast",),
}


def lines():
    """The add-on must be registered. What a later release adds gives further lines, and changes none."""
    for name in dir(stagecheck):
        yield from described(name, getattr(stagecheck, name))
    for path, names in PATHS.items():
        module = importlib.import_module(f"stagecheck.{path}")
        for name in names or module.__all__:
            yield from described(f"{path}.{name}", getattr(module, name))
    (commands,) = (each for each in _parser()._actions if isinstance(each, argparse._SubParsersAction))
    for command, parser in commands.choices.items():
        yield from (
            f"command {command} {word}" for each in parser._actions for word in each.option_strings or [each.dest]
        )
    for name in dir(bpy.ops.stagecheck):
        yield from properties(f"operator {name}", getattr(bpy.ops.stagecheck, name).get_rna_type())
    for each in bpy.types.Scene.bl_rna.properties:
        if each.identifier.startswith("stagecheck"):
            yield from properties(f"scene.{each.identifier}", getattr(each, "fixed_type", None))
    yield from (f"check {check.id}" for check in all_checks())
    yield from (f"limit {limit.id} in {limit.unit}" for limit in all_limits().values())


def described(name, thing):
    yield name
    if inspect.isclass(thing):
        fields = {each.name for each in dataclasses.fields(thing)} if dataclasses.is_dataclass(thing) else set()
        yield from (f"{name}.{field}" for field in fields)
        for member in (each for each in vars(thing).keys() - fields if not each.startswith("_")):
            yield from described(f"{name}.{member}", getattr(thing, member))
    is_class = inspect.isclass(thing) and not issubclass(thing, Exception)
    if inspect.isfunction(thing) or inspect.ismethod(thing) or is_class:
        for place, each in enumerate(inspect.signature(thing).parameters.values()):
            where = f"in place {place}" if each.kind is each.POSITIONAL_OR_KEYWORD else each.kind.description
            yield f"{name} takes {each.name} {where}"
            if each.default is each.empty and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
                yield f"{name} requires {each.name}"


def properties(name, struct):
    yield name
    for each in struct.properties if struct else ():
        if each.identifier not in ("rna_type", "name"):
            inner = getattr(each, "fixed_type", None)
            is_ours = inner and inner.identifier.startswith("Stagecheck")
            yield from properties(f"{name}.{each.identifier}", inner if is_ours else None)


if __name__ == "__main__":
    stagecheck.register()
    print("\n".join(sorted({*lines()})), flush=True)
    os._exit(0)
