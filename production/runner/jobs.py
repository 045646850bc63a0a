"""What Blender measures for the standard gates."""

from ...scene import image_files, mesh_files
from .standard import MeasureImage, MeasureMesh
from .toolbox import Figures


def measure_image(job: MeasureImage) -> Figures:
    return image_files.figures(job.path)


def measure_mesh(job: MeasureMesh) -> Figures:
    return mesh_files.figures(job.path)
