"""Do genuine characters pass the identity gate? python other_turnarounds.py DIR MODEL.glb...

Each model, which you have downloaded, is rendered from five sides. That sheet and the model are held against its front.
"""

import os
import sys
from pathlib import Path

import bpy  # noqa: F401 - it provides mathutils

from stagecheck.cast import meshes, portrait, proof, sheet
from stagecheck.cast.messages import Likeness
from stagecheck.core.limits import Limits
from stagecheck.scene import image_files

folder = Path(sys.argv[1]).absolute()
folder.mkdir(parents=True, exist_ok=True)
for model in map(Path, sys.argv[2:]):
    objects = meshes.load_coloured(model)
    views = [portrait.render(objects, 384, turn) for turn in sheet.TURNS_DEG[5]]
    drawing, turnaround, picture = (folder / f"{model.stem}-{name}.png" for name in ("front", "sheet", "differences"))
    image_files.write(drawing, sheet.compose(views[:1]))
    image_files.write(turnaround, sheet.compose(views))
    for file in (turnaround, model):
        findings = proof.likeness(Likeness(file, drawing, picture, Limits())).findings
        print(f"| {file.name}:", " ".join(each.cause for each in findings if each.status != "passed") or "passed")
sys.stdout.flush()
os._exit(0)  # the bpy module's own shutdown can hang
