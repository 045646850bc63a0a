"""The built-in step and the gates that every pipeline has."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import BadInput
from ...core.files import read_json
from ...core.findings import Finding
from ...core.progress import Progress, Steps
from ..workers.job import Job
from .toolbox import Builtin, Call, Figures, GateCall, GateKind, Toolbox


@dataclass(frozen=True)
class MeasureImage(Job[Figures], function=".jobs:measure_image"):
    path: Path


@dataclass(frozen=True)
class MeasureMesh(Job[Figures], function=".jobs:measure_mesh"):
    path: Path


def _copy(call: Call) -> None:
    if len(call.inputs) != len(call.outputs):
        raise BadInput("copy needs one output for each input.")
    for source, target in zip(call.inputs, call.outputs, strict=True):
        if source.is_dir():
            shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, target)


def _file(call: GateCall) -> list[Finding]:
    files = [path for path in call.file.rglob("*") if path.is_file()] if call.file.is_dir() else [call.file]
    return call.judge({"bytes": sum(path.stat().st_size for path in files), "files": len(files)})


def _json(call: GateCall) -> list[Finding]:
    try:
        content = read_json(call.file)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{call.subject} is not JSON: {error}.") from None
    return call.judge({name: _number_at(content, name) for name in {**call.minimum, **call.maximum}})


def _number_at(content: Any, path: str) -> float | None:
    """The number at a path such as "mesh.faces". A list counts as its length."""
    for key in path.split("."):
        content = content.get(key) if isinstance(content, dict) else None
    if isinstance(content, list):
        return len(content)
    return content if isinstance(content, int | float) else None


def _sound(call: GateCall) -> Steps[list[Finding]]:
    import numpy as np
    import soundfile

    frames, peak = 0, 0.0
    try:
        with soundfile.SoundFile(call.file) as sound:
            while len(block := sound.read(1 << 18, dtype="float32")):
                frames, peak = frames + len(block), float(np.maximum(peak, np.abs(block).max()))
                yield Progress(f"Decoding {call.subject}")
    except soundfile.LibsndfileError as error:
        raise BadInput(f"{call.subject} is not a sound that can be read: {error.error_string}") from None
    if not frames or not np.isfinite(peak):
        raise BadInput(f"{call.subject} holds no samples, or some that are not numbers.")
    return call.judge(
        {"seconds": frames / sound.samplerate, "channels": sound.channels, "rate": sound.samplerate, "peak": peak}
    )


def _image(call: GateCall) -> Steps[list[Finding]]:
    return call.judge((yield from call.in_blender(MeasureImage(call.file))))


def _mesh(call: GateCall) -> Steps[list[Finding]]:
    return call.judge((yield from call.in_blender(MeasureMesh(call.file))))


MESH_FIGURES = (
    *("vertices", "triangles", "width", "depth", "height", "open_edges"),
    *("bones", "weighted_percent", "coloured_percent"),
)

STANDARD = Toolbox(
    builtins={"copy": Builtin(_copy, options=())},
    gates={
        "file": GateKind(_file, ("bytes", "files"), options=()),
        "json": GateKind(_json, options=()),
        "sound": GateKind(_sound, ("seconds", "channels", "rate", "peak"), options=()),
        "image": GateKind(_image, ("width", "height", "opaque_percent", "contrast"), options=()),
        "mesh": GateKind(_mesh, MESH_FIGURES, options=()),
    },
)
