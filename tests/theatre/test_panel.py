import bpy
import pytest
from books import PLAYS, book_text, cue

from stagecheck.operators.state import state


def test_a_loaded_book_shows_its_cues_as_markers_beside_the_users_own(addon, scene):
    scene.timeline_markers.new("mine", frame=3)
    assert bpy.ops.stagecheck.load_book(filepath=str(PLAYS / "hello.toml")) == {"FINISHED"}
    assert state.file.book_summary == ["Hello", "8 s, 11 cues", "Ada, Bo"]
    for _ in range(2):
        bpy.ops.stagecheck.mark_cues()
    markers = {marker.frame: marker.name for marker in scene.timeline_markers}
    assert len(scene.timeline_markers) == 9 and (markers[3], markers[13]) == ("mine", "• Ada touch well.handle")


def test_a_refused_book_builds_nothing_and_a_misspelt_one_is_shown_by_line(addon, scene, tmp_path):
    (path := tmp_path / "run.toml").write_text(book_text([cue(0, "walk", 2, to=[2, 0])]))
    scene.stagecheck_theatre.book = str(path)
    with pytest.raises(RuntimeError, match=r"Give it duration = 5\.4"):
        bpy.ops.stagecheck.play()
    assert list(tmp_path.iterdir()) == [path]

    path.write_text(book_text([cue(0, "wlak", 2)]))
    with pytest.raises(RuntimeError):
        bpy.ops.stagecheck.check_book()
    assert state.file.book_mistakes == ['Line 6: unknown cue "wlak". Did you mean "walk"?']
