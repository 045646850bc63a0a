"""A second opinion on a move, from plain playback of the skin. It shares no code with the solver or its judge."""

from collections import Counter
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

_TOUCHING = 0.015
_MOST_VERTICES = 300  # of one shoe


class Played(NamedTuple):
    """For each foot, `(frames, vertices, ...)`."""

    points: list
    clearance: list  # straight down
    depth: list  # to the nearest surface, of those that are under one
    hinges: np.ndarray  # (frames, feet, 3): the knee's axis, as long as the sine of its bend


class Figures(NamedTuple):
    """The worst that a move added, in millimetres and degrees."""

    penetration: float
    hover: float
    slide: float
    tilt: float
    reversed_knees: int

    def holds(self, *, on_a_plane=True):
        """On steps and rocks a heel may hang, so no tilt can be told from the clearances."""
        is_level = self.tilt <= 5 or not on_a_plane
        return self.penetration <= 10 and self.hover <= 20 and self.slide <= 10 and is_level and not self.reversed_knees


def played(rig_name, legs, ground_names, others=()):
    """`legs` are the names of each thigh, shin and foot, and `others` bones that are shoes too, or part of one.

    The ground must stand still.
    """
    scene, rig = bpy.context.scene, bpy.data.objects[rig_name]
    scene.frame_set(scene.frame_start)
    meshes = _meshes(rig)
    owners = np.array([name for each in meshes for name in _owners(each)])
    feet = [rig.data.bones[foot] for *_, foot in legs]
    shoes = [np.flatnonzero(np.isin(owners, [each.name for each in (foot, *foot.children_recursive)])) for foot in feet]
    skins, hinges = [], []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        skins.append(np.vstack([_world(each) for each in meshes]))
        hinges.append([_hinge(rig, *leg) for leg in legs])
    for other in (np.flatnonzero(owners == name) for name in others):
        apart = [np.linalg.norm(skins[0][other].mean(axis=0) - skins[0][each].mean(axis=0)) for each in shoes]
        if min(apart) < np.ptp(skins[0][shoes[nearest := np.argmin(apart)]], axis=0).max():
            other = np.append(other, shoes.pop(nearest))
        shoes.append(other)
    shoes = [each[:: len(each) // _MOST_VERTICES + 1] for each in shoes]
    tree, points = _tree(ground_names), [np.array(skins)[:, shoe] for shoe in shoes]
    heights = [np.apply_along_axis(_height, -1, own, tree) for own in points]
    return Played(points, [each[..., 0] for each in heights], [each[..., 1] for each in heights], np.array(hinges))


def other_feet(rig_name, legs):
    """The bones of no leg whose skin is on the floor, at 0, in a quarter of the frames: feet that were overlooked."""
    scene, rig = bpy.context.scene, bpy.data.objects[rig_name]
    owners, down = np.array([name for each in _meshes(rig) for name in _owners(each)]), Counter()
    for frame in (frames := range(scene.frame_start, scene.frame_end + 1)):
        scene.frame_set(frame)
        down.update({*owners[np.vstack([_world(each) for each in _meshes(rig)])[:, 2] < _TOUCHING]})
    known = {each.name for *_, foot in legs for each in rig.data.bones[foot].children_recursive}.union(*legs)
    return sorted(name for name, count in down.items() if 4 * count >= len(frames) and name not in known)


def added(source, result):
    penetration = hover = slide = tilt = 0.0
    for foot, clearance in enumerate(source.clearance):
        penetration = max(penetration, (result.depth[foot].max(axis=1) - source.depth[foot].max(axis=1)).max())
        shifts, touching, drift = result.points[foot] - source.points[foot], clearance < _TOUCHING, np.zeros(2)
        for row, on in enumerate(touching):
            stays = on & touching[row - 1] & (row > 0)
            drift = drift + (shifts[row] - shifts[row - 1])[stays, :2].mean(axis=0) if stays.any() else np.zeros(2)
            slide = max(slide, np.linalg.norm(drift))
            if on.any():
                hover = max(hover, np.nanmin(result.clearance[foot][row]) - max(clearance[row].min(), 0))
            if on.any() and on.sum() >= touching.sum(axis=1).max() / 2:  # a heel alone bends with the shin
                tilt = max(tilt, _tilt(result.points[foot][row, on], (result.clearance[foot] - clearance)[row, on]))
    bent = np.all([np.linalg.norm(each.hinges, axis=-1) > np.sin(np.radians(10)) for each in (source, result)], axis=0)
    reversed_knees = int((bent & ((source.hinges * result.hinges).sum(axis=-1) < 0)).sum())
    return Figures(1000 * penetration, 1000 * hover, 1000 * slide, tilt, reversed_knees)


def _meshes(rig):
    objects = bpy.context.scene.objects
    return [each for each in objects if any(getattr(own, "object", None) == rig for own in each.modifiers)]


def _owners(mesh):
    heaviest = (max(each.groups, key=lambda group: group.weight, default=None) for each in mesh.data.vertices)
    return [mesh.vertex_groups[each.group].name if each else "" for each in heaviest]


def _world(mesh):
    evaluated = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points, matrix = np.empty((len(evaluated.data.vertices), 3)), np.array(evaluated.matrix_world)
    evaluated.data.vertices.foreach_get("co", points.ravel())
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _hinge(rig, *names):
    hip, knee, ankle = (rig.matrix_world @ rig.pose.bones[name].head for name in names)
    if names[1] == names[2]:
        ankle = rig.matrix_world @ rig.pose.bones[names[1]].tail
    return (knee - hip).normalized().cross((ankle - knee).normalized())


def _tree(names):
    points, faces = [], []
    for ground in (bpy.data.objects[name] for name in names):
        faces += [[len(points) + index for index in face.vertices] for face in ground.data.polygons]
        points += _world(ground).tolist()
    return BVHTree.FromPolygons(points, faces)


def _height(point, tree):
    hit = tree.ray_cast(Vector((*point[:2], 100)), Vector((0, 0, -1)))[0]
    clearance = point[2] - hit.z if hit else np.nan
    return clearance, tree.find_nearest(Vector(point))[3] if clearance < 0 else 0.0


def _tilt(points, lifts):
    plan = points[:, :2] - points[:, :2].mean(axis=0)
    if len(points) < 4 or np.ptp(plan, axis=0).max() < 0.05:
        return 0.0
    slope = np.linalg.lstsq(np.c_[plan, np.ones(len(plan))], lifts, rcond=1e-2)[0][:2]
    return np.degrees(np.arctan(np.hypot(*slope)))
