"""A writer dies, or the disk fills, before each call that changes the disk."""

import itertools
import shutil
from types import SimpleNamespace

import bpy
import pytest
import stages
from crashes import each_interruption, interrupted, is_sound, litter
from halves import run_with

import stagecheck
from stagecheck import Report, Store, finish
from stagecheck.core.progress import Progress
from stagecheck.production.gate import open_scene
from stagecheck.production.gate.options import DEFAULTS
from stagecheck.production.gate.prove import Proof
from stagecheck.production.store.swap import finish_interrupted, replacement, swap_in
from stagecheck.production.versions import pruning, restoring
from stagecheck.production.versions.recovery import recover

pytestmark = run_with("4.5")
either_way = pytest.mark.parametrize("by", ["kill", "full disk"])


def working(shot):
    """The content of the working file and of its caches."""
    files = [shot, *shot.parent.glob(f"blendcache_{shot.stem}/*")]
    return {path.name: path.read_bytes() for path in files if path.exists()}


def next_writer_tidies(shot):
    with replacement(shot):
        pass
    return not litter(shot.parent)


@pytest.mark.parametrize(("earlier", "by"), [(0, "kill"), (1, "kill"), (1, "full disk")])
def test_commit(shot, earlier, by, tmp_path):
    store, before, heads = Store.beside(shot), working(shot), set()
    for _ in range(earlier):
        stagecheck.commit(shot)
    for _ in each_interruption(shot, lambda: stagecheck.commit(shot), by, at_least=30):
        heads.add(head := store.head())
        assert not head or is_sound(shot)
        assert working(shot) == before
        version = stagecheck.commit(shot).version
        assert store.manifest(version).parent == head
        assert store.versions() == store.history()[::-1] == [f"v{n:04d}" for n in range(1, int(version[1:]) + 1)]
        assert is_sound(shot)
        assert not litter(shot.parent) and not list((tmp_path / "tmp").iterdir())
    assert heads == ({"v0001", "v0002"} if earlier else {None, "v0001"})


def write_over(shot):
    """What `bake` and `hold` do with their output."""
    with replacement(shot) as new:
        new.write_bytes(b"new scene")
        (caches := new.with_name(f"blendcache_{new.stem}")).mkdir()
        (caches / "new_000001_00.bphys").write_bytes(b"new frame")
        swap_in(shot)


@either_way
@pytest.mark.parametrize("had_caches", [True, False])
def test_bake_over_the_working_file(shot, had_caches, by):
    if not had_caches:
        shutil.rmtree(shot.with_name("blendcache_shot"))
    old, seen = working(shot), []
    new = {**old, shot.name: b"new scene", "new_000001_00.bphys": b"new frame"}
    for _ in each_interruption(shot, lambda: write_over(shot), by, at_least=10):
        assert shot.read_bytes() in (old[shot.name], new[shot.name])
        if by == "kill":
            finish_interrupted(shot)
        seen.append(working(shot))
        assert seen[-1] in (old, new)
        assert next_writer_tidies(shot) and working(shot) == seen[-1]
    assert old in seen and new in seen


def test_recovery_from_a_bake_can_itself_be_killed(shot):
    old = working(shot)
    for step in itertools.count():
        assert interrupted(lambda: write_over(shot), step)
        if shot.with_name("blendcache_shot").joinpath("new_000001_00.bphys").exists():
            break
        next_writer_tidies(shot)
    assert shot.read_bytes() == old[shot.name]
    for _ in each_interruption(shot, lambda: finish_interrupted(shot), "kill", at_least=5):
        finish_interrupted(shot)
        assert working(shot) == old


def test_work_saved_after_a_crash_is_never_overwritten(shot):
    for _ in each_interruption(shot, lambda: write_over(shot), "kill", at_least=10):
        shot.write_bytes(b"a morning's work")
        assert next_writer_tidies(shot)
        assert shot.read_bytes() == b"a morning's work"
        assert len(working(shot)) > 3


def test_work_saved_during_a_bake_is_never_overwritten(shot):
    with pytest.raises(stagecheck.BadInput, match="was saved while"), replacement(shot) as new:
        new.write_bytes(b"new scene")
        shot.write_bytes(b"a morning's work")
        swap_in(shot)
    assert shot.read_bytes() == b"a morning's work"
    assert not litter(shot.parent)


@either_way
def test_adoption_by_the_open_scene(shot, by, monkeypatch):
    old, seen = working(shot), []
    new = {name: content + b"!" * (name != shot.name) for name, content in old.items()}

    def baked(source, candidate, work, *_, **__):
        yield Progress("Baking")
        frames = {frame: work / f"{frame}.bphys" for frame in (1, 2, 3)}
        for path, name in zip(frames.values(), sorted(new.keys() - {shot.name}), strict=True):
            path.write_bytes(new[name])
        return Proof(Report(), SimpleNamespace(exported={"Curtain": frames}, bakes={}))

    monkeypatch.setattr(open_scene, "prove", baked)
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    for _ in each_interruption(shot, lambda: finish(open_scene.bake_open_scene(DEFAULTS)), by, at_least=10):
        finish_interrupted(shot)
        seen.append(working(shot))
        assert seen[-1] in (old, new)
        assert next_writer_tidies(shot)
    assert old in seen and new in seen
    stages.new_scene()


@either_way
def test_restore(shot, by, monkeypatch):
    version = Store.beside(shot).blend(stagecheck.commit(shot).version)
    for path in (shot, *shot.with_name("blendcache_shot").iterdir()):
        path.write_bytes(path.read_bytes() + b"unsaved elsewhere")
    old, new, seen = working(shot), working(version), []

    def copied(job, *_, **__):
        yield Progress("Copying")
        target = job.target
        shutil.copyfile(version, target)
        shutil.copytree(version.with_name("blendcache_shot"), target.with_name(f"blendcache_{target.stem}"))

    def played(*_, **__):
        yield Progress("Playing")
        return ()

    monkeypatch.setattr(restoring, "run_job", copied)
    monkeypatch.setattr(restoring, "replayed", played)
    for _ in each_interruption(shot, lambda: finish(restoring.restore(shot)), by, at_least=30):
        finish_interrupted(shot)
        seen.append(working(shot))
        assert seen[-1] in (old, new) and is_sound(shot)
        if seen[-1] == new:
            assert sorted(working(shot.with_name("shot.backup1.blend")).values()) == sorted(old.values())
        finish(restoring.restore(shot))
        assert working(shot) == new
        assert not litter(shot.parent)
    assert old in seen and new in seen


@either_way
def test_prune(shot, by):
    store = Store.beside(shot)
    for _ in range(3):
        stagecheck.commit(shot)
    for _ in each_interruption(shot, lambda: finish(pruning.prune(shot, keep=1)), by, at_least=4):
        assert store.head() == "v0003" and is_sound(shot)
        finish(pruning.prune(shot, keep=1))
        assert store.versions() == ["v0003"]
        assert not litter(shot.parent)


def test_recovery_from_damage(shot):
    store = Store.beside(shot)
    for _ in range(2):
        stagecheck.commit(shot)
    (store.folder / "v0002" / "shot.blend").unlink()
    for _ in each_interruption(shot, lambda: finish(recover(shot)), "kill", at_least=5):
        assert finish(recover(shot)).version == "v0001" and is_sound(shot)
        assert stagecheck.commit(shot).version == "v0003"
