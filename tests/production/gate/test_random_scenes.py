"""A healthy scene always passes, and one with a single fault never does."""

import random

import cache_kinds as kinds
import pytest
from stages import bake_by_hand, cache_of, curtain, draw, move, new_scene, puppet, save

import stagecheck


def build(rng, shot):
    scene = new_scene(rng.randint(12, 20))
    scene.render.fps, scene.unit_settings.scale_length = rng.choice([24, 25, 30]), rng.choice([1, 0.5])
    save(shot)
    for row in range(rng.randint(1, 2)):
        sheet = curtain(rng.choice(["Tabs", "Rideau é", "幕"]) + str(row), y=1 + row, cuts=rng.randint(2, 6))
        draw(sheet, rng.randint(1, 4), rng.randint(8, 12), rng.uniform(0.1, 0.5))
        cache_of(sheet).use_disk_cache = True
    if rng.random() < 0.7:
        move(puppet(rng.choice(["FIXED", "HINGE", "POINT"])), rng.uniform(0.01, 0.1), 3, 12)
    if rng.random() < 0.5:
        rng.choice([kinds.soft_body, kinds.particles])(shot.parent)
    bake_by_hand()
    save(shot)
    return sheet


def a_frame(rng, shot):
    return rng.choice([path for path in sorted(shot.parent.glob("blendcache_*/*")) if "_000001_" not in path.name])


def delete_a_frame(rng, shot, sheet):
    a_frame(rng, shot).unlink()


def cut_a_frame(rng, shot, sheet):
    path = a_frame(rng, shot)
    path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size)])


def swap_two_frames(rng, shot, sheet):
    early, late = (
        next(shot.parent.glob(f"blendcache_*/{sheet.name.encode().hex().upper()}_{n:06d}_*")) for n in (2, 12)
    )
    early.write_bytes(late.read_bytes())


def change_a_key(rng, shot, sheet):
    traveller = sheet.modifiers["Hook"].object
    traveller.location.x = -rng.uniform(0.02, 0.2)
    traveller.keyframe_insert("location", index=0, frame=rng.randint(2, 12))


def rename_an_object(rng, shot, sheet):
    sheet.name = "Renamed"


def change_a_range(rng, shot, sheet):
    cache_of(sheet).frame_end += rng.randint(1, 9)


def change_a_setting(rng, shot, sheet):
    sheet.modifiers["Cloth"].settings.mass *= rng.uniform(3, 9)


DAMAGES = [
    delete_a_frame,
    cut_a_frame,
    swap_two_frames,
    change_a_key,
    rename_an_object,
    change_a_range,
    change_a_setting,
]


@pytest.mark.parametrize(("seed", "damage"), list(enumerate(DAMAGES)))
def test_healthy_scene_commits_and_the_same_scene_with_one_fault_does_not(tmp_path, seed, damage):
    rng, shot = random.Random(seed), tmp_path / "shot.blend"
    sheet = build(rng, shot)
    healthy = stagecheck.commit(shot)
    assert healthy.version == "v0001", healthy.refusals

    damage(rng, shot, sheet)
    assert stagecheck.commit(save(shot)).status == "refused"
    assert stagecheck.Store.beside(shot).head() == "v0001"
