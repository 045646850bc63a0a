"""A sketch as SVG, for a page, and as PNG, for a thumbnail."""

import struct
import zlib

import numpy as np

from ...core.arrays import Array
from .sketch import PAPER, Colour, Shape, Sketch


def as_svg(sketch: Sketch) -> bytes:
    """It holds numbers only, and no text of the user's."""
    width, height = sketch.size
    parts = [f'<rect width="{width}" height="{height}" fill="{_hex(PAPER)}"/>', *map(_path, sketch.shapes)]
    if sketch.ring:
        x, y = sketch.ring
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="14" fill="none" stroke="#111" stroke-width="2.5"/>')
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">{"".join(parts)}</svg>'.encode()


def as_png(sketch: Sketch) -> bytes:
    width, height = sketch.size
    pixels = np.full((height, width, 3), PAPER, np.uint8)
    for shape in sketch.shapes:
        (_dot if shape.radius else _fill)(pixels, shape)
    rows = np.insert(pixels.reshape(height, -1), 0, 0, axis=1)  # each starts with its filter: none
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows.tobytes())]
    framed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in [*chunks, b"IEND"]
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _path(shape: Shape) -> str:
    points = [f"{x:.1f} {y:.1f}" for x, y in shape.points.tolist()]
    if not shape.radius:
        return f'<path d="M{" ".join(points)}z" fill="{_hex(shape.colour)}"/>'
    stroke = f'stroke="{_hex(shape.colour)}" stroke-width="{2 * shape.radius:.1f}" stroke-linecap="round"'
    return f'<path d="M{"h0M".join(points)}h0" {stroke}/>'


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def _fill(pixels: Array, shape: Shape) -> None:
    """Row by row, between the edges that cross the row. However thin, a polygon gets one pixel."""
    starts, ends = shape.points, np.roll(shape.points, -1, axis=0)
    top, bottom = (int(np.clip(each, 0, len(pixels))) for each in (starts[:, 1].min(), starts[:, 1].max() + 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        along = (np.arange(top, bottom)[:, None] + 0.5 - starts[:, 1]) / (ends - starts)[:, 1]
        crossings, crosses = starts[:, 0] + along * (ends - starts)[:, 0], (along >= 0) & (along <= 1)
    left = np.where(crosses, crossings, np.inf).min(axis=1, keepdims=True)
    right = np.where(crosses, crossings, -np.inf).max(axis=1, keepdims=True)
    columns = np.arange(pixels.shape[1])
    pixels[top:bottom][(columns + 1 > left) & (columns <= right)] = shape.colour


def _dot(pixels: Array, shape: Shape) -> None:
    reach = np.arange(-int(shape.radius), int(shape.radius) + 1)
    disc = np.array([(x, y) for x in reach for y in reach if x * x + y * y <= shape.radius**2])
    x, y = (shape.points[:, None] + disc).reshape(-1, 2).astype(int).T
    inside = (x >= 0) & (x < pixels.shape[1]) & (y >= 0) & (y < len(pixels))
    pixels[y[inside], x[inside]] = shape.colour
