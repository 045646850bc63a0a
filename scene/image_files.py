"""Read and write pictures through Blender, as `(rows, columns, 4)` sRGB arrays with the top row first."""

import struct
from pathlib import Path

import bpy
import numpy as np

from ..core.arrays import Singles
from ..core.errors import BadInput

LARGEST_PIXELS = 70_000_000
_PNG_START, _PNG_END, _JPEG_START, _JPEG_END = b"\x89PNG", b"IEND", b"\xff\xd8\xff", b"\xff\xd9"


def read(path: Path) -> Singles:
    _check_whole(path)
    try:
        image = bpy.data.images.load(str(path))
    except RuntimeError:
        raise BadInput(f"{path.name} is not a picture that Blender can read.") from None
    try:
        # Otherwise Blender turns 16-bit pictures to linear light, and leaves 8-bit ones as they are stored.
        image.colorspace_settings.name = "Non-Color"
        image.alpha_mode = "CHANNEL_PACKED"
        width, height = image.size
        if not width * height:
            raise BadInput(f"{path.name} is not a picture that Blender can read.")
        _check_size(path, width, height)
        pixels = np.empty((height, width, image.channels), dtype=np.float32)
        image.pixels.foreach_get(pixels.ravel())
        if image.file_format in ("OPEN_EXR", "HDR"):
            light = pixels[..., :3].clip(0, 1)
            pixels[..., :3] = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    finally:
        bpy.data.images.remove(image)
    return pixels[::-1]


def _check_whole(path: Path) -> None:
    """Blender fills in the rest of a truncated picture without a word."""
    if not path.is_file():
        raise BadInput(f"{path} does not exist, or is not a file.")
    content = path.read_bytes()
    if content.startswith(_PNG_START) and len(content) >= 24:
        _check_size(path, *struct.unpack(">II", content[16:24]))
    for start, end in ((_PNG_START, _PNG_END), (_JPEG_START, _JPEG_END)):
        if content.startswith(start) and end not in content:
            raise BadInput(f"{path.name} is truncated.")


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > LARGEST_PIXELS:
        raise BadInput(f"{path.name} is {width} x {height}; the limit is {LARGEST_PIXELS // 10**6} million pixels.")


def to_image(picture: Singles, name: str) -> bpy.types.Image:
    image = bpy.data.images.new(name, picture.shape[1], picture.shape[0], alpha=bool((picture[..., 3] < 1).any()))
    image.pixels.foreach_set(np.ascontiguousarray(picture[::-1], dtype=np.float32).ravel())
    return image


def write(path: Path, picture: Singles) -> None:
    """Save as an 8-bit PNG."""
    image = to_image(picture, path.name)
    try:
        image.save(filepath=str(path))
    finally:
        bpy.data.images.remove(image)


def figures(path: Path) -> dict[str, float]:
    """What an image gate can limit. `contrast` is the largest standard deviation of a channel: 0 for a blank."""
    picture = read(path)
    if not np.isfinite(picture).all():
        raise BadInput(f"{path.name} has pixels that are not numbers.")
    return {
        "width": picture.shape[1],
        "height": picture.shape[0],
        "opaque_percent": 100 * float((picture[..., 3] >= 0.5).mean()),
        "contrast": max(float(picture[..., band].std(dtype=np.float64)) for band in range(4)),
    }
