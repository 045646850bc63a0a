"""Real ground, 3 m to the right of a level path that runs towards -Y."""

import math
import random

import bmesh
import bpy

from .walkers import link, mesh_object

MOVE = (3, 0, 0)


def strip(name, profile, left=1.5, right=4.5, lean=0.0):
    """`profile` is pairs of y and z."""
    points = [point for y, z in profile for point in ((left, y, z - lean), (right, y, z + lean))]
    return mesh_object(name, points, [(2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1) for i in range(len(profile) - 1)])


def slope(degrees=15):
    return strip("Slope", [(y, -y * math.tan(math.radians(degrees))) for y in (4, -14)])


def cross_slope(degrees=20):
    return strip("Slope", [(4, 0), (-14, 0)], lean=1.5 * math.tan(math.radians(degrees)))


def stairs(rise=0.17, tread=0.29):
    return strip("Stairs", [(4, 0), *((-0.6 - tread * i, rise * (i + up)) for i in range(40) for up in (0, 1))])


def rocks():
    """Domes of 6 to 14 cm, close enough for most steps to meet one."""
    chance, shape = random.Random(18), bmesh.new()
    for _ in range(50):
        made = bmesh.ops.create_icosphere(shape, subdivisions=2, radius=chance.uniform(0.1, 0.24))["verts"]
        bmesh.ops.scale(shape, verts=made, vec=(1, 1, 0.6))
        bmesh.ops.translate(shape, verts=made, vec=(chance.uniform(2.4, 3.6), chance.uniform(-7, 1), 0))
    shape.to_mesh(mesh := bpy.data.meshes.new("Rocks"))
    strip("Flat ground", [(4, 0), (-14, 0)])
    return link("Rocky ground", mesh)


def lay(ground):
    """Returns the names of all that can be stood on."""
    before = {*bpy.data.objects.keys()}
    strip("Ground", [(4, 0), (-14, 0)], -1.5, 1.5)
    ground()
    return sorted({*bpy.data.objects.keys()} - before)


GROUNDS = {"15° slope": slope, "20° cross-slope": cross_slope, "17 cm stairs": stairs, "rocks": rocks}
PLANES = (slope, cross_slope)
