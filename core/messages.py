"""Dataclasses as JSON and back, for what one process tells another. Never pickles: they run code."""

import json
from types import NoneType
from typing import Any, TypeVar

from cattrs.preconf.json import make_converter

from .findings import plain

T = TypeVar("T")

_converter = make_converter()
_converter.register_structure_hook(NoneType, lambda *_: None)


def unstructure(message: object) -> Any:
    """As JSON values. NaN and infinity stay, which a report's strict JSON does not allow."""
    return json.loads(json.dumps(_converter.unstructure(message), default=plain))


def structure(data: object, kind: type[T]) -> T:
    return _converter.structure(data, kind)
