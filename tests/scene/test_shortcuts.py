"""Each shortcut of the recorder gives the recording of the long way."""

import bpy
import numpy as np
import pytest
from sounds import tone, write
from stages import add, bake_by_hand, block, curtain, draw, move, new_scene, puppet, save

from stagecheck import finish
from stagecheck.checks import motion
from stagecheck.checks.catalogue import needed_tracks
from stagecheck.production.gate.jobs import record_exposed
from stagecheck.scene import frame_batches
from stagecheck.scene.set_dressing import dressing_of
from stagecheck.scene.sound import measure

FRAMES = 140  # more than one run


@pytest.fixture(autouse=True)
def settings(addon):
    """As in a worker: the scene's settings can be read, and nothing listens to the frame."""
    before, after = bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post
    ours = before[:], after[:]
    before.clear()
    after.clear()
    yield
    before[:], after[:] = ours


def recorded(folder, scripts=True):
    return finish(record_exposed(bpy.context.scene, needed_tracks(), folder, "live", folder, scripts))


def files(recording):
    return {path.name: path.read_bytes() for path in recording.folder.iterdir()}


def played_by_hand(name):
    """`(frames, 8, 3)`: the corners of an object's box."""
    scene, owner, corners = bpy.context.scene, bpy.data.objects[name], []
    for frame in range(1, FRAMES + 1):
        scene.frame_set(frame)
        matrix = np.array(owner.matrix_world)
        corners.append(np.array(owner.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])
    return np.array(corners)


def group(name, *members):
    """An instance of a collection that is itself in no scene."""
    collection = bpy.data.collections.new(name)
    for member in members:
        bpy.context.scene.collection.objects.unlink(member)
        collection.objects.link(member)
    instance = add(name)
    instance.instance_type, instance.instance_collection = "COLLECTION", collection


def dressed_stage(folder):
    new_scene()
    block("Linked Rock", (3, 3, 0))
    library = save(folder / "library.blend")
    scene = new_scene(FRAMES)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Linked Rock"]
    scene.collection.objects.link(linked.objects[0])

    move(puppet(), 0.2, 3, 100)
    draw(sheet := curtain(y=1), 3, 130)
    sheet.rotation_euler.z = 0.3
    block("Ball", (0, 1.1, 0.5), 0.4).modifiers.new("Collision", "COLLISION")
    block("Growing", (2, 0, 0)).modifiers.new("Build", "BUILD")
    move(cart := add("Cart"), 1, 50, 135)
    block("Load").parent = cart
    move(crane := add("Crane"), 1, 1, FRAMES)
    block("Hoisted").parent = crane
    scene.collection.objects.unlink(crane)  # as when only a child is linked from a library
    block("Follower").constraints.new("COPY_LOCATION").target = block("Mark", (0, 2, 0))
    block("Vase", (0, 0, 1)).parent = block("Table", (-2, 0, 0))
    block("Wall", (0, -6, 1), 3)
    group("Grove", block("Tree", (0, 5, 0)))
    move(sail := block("Sail"), 1, 1, FRAMES)
    group("Mill", sail)
    save(folder / "shot.blend")
    bake_by_hand()
    return scene


def test_frames_measured_in_runs_give_the_recording_of_frames_measured_singly(tmp_path, monkeypatch):
    dressed_stage(tmp_path)
    in_runs = recorded(tmp_path / "runs")
    monkeypatch.setattr(frame_batches, "_RUN_FRAMES", 1)
    assert files(in_runs) == files(recorded(tmp_path / "singly"))

    corners = np.array([now.copy() for now in motion.corners(in_runs)])
    for name in ("Curtain", "Load", "Figure"):
        row = in_runs.facts("objects")["names"].index(name)
        np.testing.assert_allclose(corners[:, row], played_by_hand(name), atol=1e-6)


def test_dressing_that_is_evaluated_once_gives_the_recording_of_the_whole_scene(tmp_path):
    scene = dressed_stage(tmp_path)
    assert {each.name for each in dressing_of(scene)} == {"Linked Rock", "Vase", "Table", "Wall", "Grove", "Tree"}
    evaluated = []

    def note(scene, depsgraph):
        evaluated.append({each.name for each in depsgraph.objects})

    bpy.app.handlers.frame_change_post.append(note)
    short = recorded(tmp_path / "short", scripts=False)
    assert sum(names.isdisjoint({"Linked Rock", "Wall", "Grove"}) for names in evaluated) == FRAMES
    assert "Wall" in evaluated[-1] and not any(each.hide_viewport for each in scene.objects)
    assert short.facts("view")["views"] and files(short) == files(recorded(tmp_path / "long"))


def test_mix_of_the_speakers_alone_is_the_mix_of_the_whole_scene(tmp_path):
    def mix(name):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))  # only then is a new speaker heard
        return recorded(tmp_path / name).facts("sound")["mix"]

    dressed_stage(tmp_path)
    bpy.ops.object.speaker_add(location=(0, -7, 1))
    speaker = bpy.context.object
    speaker.data.sound = bpy.data.sounds.load(str(write(tmp_path / "bell.wav", tone(-7, 6, channels=1))))
    save(tmp_path / "shot.blend")
    still = mix("still")
    bpy.data.objects["Speaker"].parent = bpy.data.objects["Load"]
    assert {each.name for each in measure._heard(bpy.context.scene)}.isdisjoint({"Curtain", "Figure", "Wall"})
    save(tmp_path / "shot.blend")
    short = mix("short")
    bpy.app.handlers.frame_change_post.append(bpy.app.handlers.persistent(lambda *_: None))
    assert measure._heard(bpy.context.scene) == set(bpy.context.scene.objects)
    assert short == mix("long") != still


@pytest.mark.parametrize("piece", [1, 7, 10_000])
def test_corners_of_some_frames_are_those_of_all_frames(tmp_path, monkeypatch, piece):
    new_scene(40)
    random = np.random.default_rng(piece)
    for number in range(6):
        first = int(random.integers(1, 35))
        move(block(f"Mover {number}"), 1, first, first + int(random.integers(1, 9)))
    recording = recorded(tmp_path)
    every = [now.copy() for now in motion.corners(recording)]
    monkeypatch.setattr(motion, "_PIECE", piece)
    for frames in (range(1, 41), [40], sorted(random.choice(range(1, 41), 9, replace=False))):
        some = [now.copy() for now in motion.corners(recording, frames)]
        np.testing.assert_array_equal(some, [every[frame - 1] for frame in frames])
