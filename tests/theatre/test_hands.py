"""Each rod has a hand, which only the backstage camera sees."""

import bpy
import numpy as np
from books import LIVELY, book_of, cue, refusals
from bpy_extras.object_utils import world_to_camera_view

from stagecheck import finish
from stagecheck.production.workers.launch import run_job
from stagecheck.theatre import layout
from stagecheck.theatre.messages import BuildPlay

BACKSTAGE = {"at": 0, "do": "camera", "camera": "backstage"}


def sees(camera, hand):
    """Whether any corner of the hand is in this camera's frame, with nothing but hands and rods before it."""
    scene, eye = bpy.context.scene, camera.matrix_world.translation
    for point in (hand.matrix_world @ vertex.co for vertex in list(hand.data.vertices)[::20]):
        x, y, depth = world_to_camera_view(scene, camera, point)
        start = eye.lerp(point, camera.data.clip_start / depth)
        hit = scene.ray_cast(
            bpy.context.evaluated_depsgraph_get(), start, point - start, distance=(point - start).length
        )
        if 0 < x < 1 and 0 < y < 1 and (not hit[0] or ".Hand." in hit[4].name):
            return True
    return False


def test_hands_hold_their_rods_through_a_bow_and_a_flight_and_only_backstage_sees_them(tmp_path):
    keys = [{"at": 1, "incline": 80, "by": [0, 0, 0]}, {"at": 2, "incline": 0, "by": [1, 0, 1.5]}]
    book = book_of([cue(0, "path", keys=keys), cue(0, "arm", 1, to=[0.1, 0.4]), BACKSTAGE], LIVELY, 2.1, tmp_path)
    job = BuildPlay(book.path, book.text, None, None, tmp_path / "stage.blend", tmp_path / "play.blend")
    finish(run_job(job, tmp_path / "logs"))
    bpy.ops.wm.open_mainfile(filepath=str(job.output))
    objects = bpy.data.objects
    for frame in (1, 25, 37, 49):
        bpy.context.scene.frame_set(frame)
        for side, rod in {"Main": "Rod", "R": "HandRod.R", "L": "HandRod.L"}.items():
            hand, shaft = objects[f"Ada.Hand.{side}"], objects[f"Ada.Shaft.{side}"]
            head, grip = (np.array(each.matrix_world.translation) for each in (objects[f"Ada.{rod}"], hand))
            ends = np.array([shaft.matrix_world @ vertex.co for vertex in shaft.data.vertices])
            assert np.abs(ends[:, :2] - grip[:2]).max() < 0.015 and np.allclose(grip[:2], head[:2], atol=1e-5)
            assert ends[:, 2].min() < grip[2] < 0 and abs(ends[:, 2].max() - head[2]) < 1e-5
            assert [name for name in layout.CAMERAS if sees(objects[f"Theatre.Camera.{name}"], hand)] == ["backstage"]


def test_the_backstage_camera_takes_no_push():
    assert [each.check for each in refusals([BACKSTAGE, {"at": 1, "do": "push", "to": 2, "duration": 1}])] == [
        "backstage"
    ]
