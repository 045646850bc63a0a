"""Stands in for a generative mesher: python slab_tool.py IMAGE MESH.ply RESOLUTION

Like many, it writes loose triangles with vertex colours at a size of its own. It never overwrites.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

image, target, rows = Image.open(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
picture = np.pad(image.resize((image.width * rows // image.height, rows), Image.Resampling.NEAREST), ((1,), (1,), (0,)))
solid, depth, corners = picture[..., 3] > 127, rows // (3 if "head" in target.name else 16), []
for row, column in np.argwhere(solid):
    ring = [(column, -row), (column, -row - 1), (column + 1, -row - 1), (column + 1, -row)]
    quads = [[(x, 0, z) for x, z in ring], [(x, depth, z) for x, z in ring[::-1]]]
    for index, (down, right) in enumerate([(0, -1), (1, 0), (0, 1), (-1, 0)]):
        if not solid[row + down, column + right]:
            (x0, z0), (x1, z1) = ring[index], ring[(index + 1) % 4]
            quads.append([(x1, 0, z1), (x0, 0, z0), (x0, depth, z0), (x1, depth, z1)])
    corners += [(*quad[index], *picture[row, column, :3]) for quad in quads for index in (0, 1, 2, 0, 2, 3)]
lines = ["ply", "format ascii 1.0", f"element vertex {len(corners)}", *(f"property float {axis}" for axis in "xyz")]
lines += [f"property uchar {band}" for band in ("red", "green", "blue")]
lines += [f"element face {len(corners) // 3}", "property list uchar int vertex_indices", "end_header"]
lines += [" ".join(map(str, corner)) for corner in corners]
lines += [f"3 {first} {first + 1} {first + 2}" for first in range(0, len(corners), 3)]
(target.with_stem(f"{target.stem}-2") if target.exists() else target).write_text("\n".join(lines) + "\n")
