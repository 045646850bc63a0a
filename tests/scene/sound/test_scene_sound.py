import bpy
import numpy as np
import pytest
from sounds import ffmpeg, ffmpeg_figures, needs_ffmpeg, tone, write
from views import camera, key

from stagecheck import Target, finish, set_limit, set_loudness_target
from stagecheck.checks.catalogue import judge
from stagecheck.operators.sound import measured_mix
from stagecheck.scene.compat import strip_frames
from stagecheck.scene.recorder import record
from stagecheck.scene.settings.gate import limits_of
from stagecheck.scene.settings.sound import record_listening

pytestmark = pytest.mark.usefixtures("addon")
MIX = "Scene mix"


@pytest.fixture
def strip(scene, tmp_path):
    """Adds a strip to a scene of two seconds."""
    scene.frame_end = 48

    def add(name, samples=None, frame=1, path=None):
        path = path or write(tmp_path / f"{name}.wav", samples)
        strips = scene.sequence_editor_create().strips
        return strips.new_sound(name, str(path), len(strips) + 1, frame)

    return add


@pytest.fixture
def check(tmp_path):
    def run():
        scene = bpy.context.scene
        findings = judge(finish(record(scene, ["sound"], tmp_path / "recording")), limits_of(scene))
        return {(finding.check, finding.subject): finding for finding in findings}

    return run


def lufs(findings, subject=MIX):
    return findings["loudness", subject].measured


def refused(findings):
    return {name for name, finding in findings.items() if finding.status == "refused"}


def test_a_scene_with_no_sound_has_no_findings_unless_it_has_a_target(scene, check):
    assert check() == {}
    set_loudness_target(scene, "streaming")
    assert refused(check()) == {("loudness", MIX)}


def test_the_mix_is_the_sum_and_is_held_to_the_target(scene, strip, check):
    strip("A", tone(-23, 2))
    set_loudness_target(scene, "ebu-r128")
    assert not refused(check())
    strip("B", tone(-23, 2))
    findings = check()
    assert refused(findings) == {("loudness", MIX)}
    assert (lufs(findings), lufs(findings, "Strip B")) == pytest.approx((-17, -23), abs=0.05)
    set_limit(scene, "loudness", -16)
    assert not refused(check())
    scene.stagecheck.limits.clear()
    set_loudness_target(scene, Target(-17, 0.1, -18))
    assert refused(check()) == {("true_peak", MIX)}


def test_animated_volume_counts_in_the_strip_and_in_the_mix(scene, strip, check):
    key(strip("Music", tone(-20, 2)), "volume", {24: 1, 25: 20})
    findings = check()
    for subject in ("Strip Music", MIX):
        assert lufs(findings, subject) == pytest.approx(5.2, abs=0.3)
        assert findings["loudness", subject].frame >= 24
    assert refused(findings) == {("loudness", "Strip Music"), ("loudness", MIX)}


def test_the_scenes_own_volume_counts_and_is_left_alone(scene, strip, check):
    strip("Music", tone(-20, 2))
    scene.audio_volume = 0.5
    assert (lufs(check()), scene.audio_volume) == pytest.approx((-26, 0.5), abs=0.05)
    key(scene, "audio_volume", {1: 0.25, 48: 0.25})
    assert lufs(check()) == pytest.approx(-32, abs=0.05)


def test_what_is_muted_turned_down_or_outside_the_show_is_not_heard(scene, strip, check):
    strip("Music", tone(-20, 2))
    strip("Muted", tone(10, 2)).mute = True
    scene.sequence_editor.channels[strip("On a muted channel", tone(10, 2)).channel].mute = True
    strip("Later", tone(10, 2), frame=100)
    strip("Down", tone(10, 2)).volume = 0
    meta = scene.sequence_editor.strips.new_meta("Meta", 9, 1)
    strip("In a muted meta", tone(10, 2)).move_to_meta(meta)
    meta.mute = True
    findings = check()
    assert not refused(findings)
    assert lufs(findings) == pytest.approx(-20, abs=0.05)
    assert findings["loudness", "Strip Muted"].status == "not_measured"


def test_a_trimmed_strip_is_measured_where_it_plays(scene, strip, check):
    music = strip("Music", np.vstack([tone(10, 2), tone(-20, 1), tone(10, 1)]))
    setattr(music, "content_trim_start" if hasattr(music, "content_trim_start") else "animation_offset_start", 24)
    music.sound_offset, (_, first, _) = -0.5, strip_frames(music)
    scene.frame_start, scene.frame_end = first + 12, first + 35
    findings = check()
    assert (lufs(findings), lufs(findings, "Strip Music")) == pytest.approx((-20, -20), abs=0.1)


def test_a_speaker_is_measured_at_its_source_and_heard_at_the_camera(scene, check, tmp_path):
    scene.frame_end = 48
    camera(at=(0, -10, 0), aim=(0, 0, 0))
    bpy.ops.object.speaker_add()
    speaker = bpy.context.object.data
    speaker.sound, speaker.volume = bpy.data.sounds.load(str(write(tmp_path / "a.wav", tone(-7, 2, channels=1)))), 0.5
    # Blender mixes a speaker that a script has made only after loading the file, as every worker does.
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.revert_mainfile()
    findings = check()
    assert (lufs(findings, "Speaker Speaker"), lufs(findings)) == pytest.approx((-16, -36), abs=0.2)
    bpy.data.speakers[0].muted = True
    assert check()["loudness", "Speaker Speaker"].status == "not_measured"


def test_a_surround_mix_leaves_out_its_lfe(scene, strip, check):
    scene.render.ffmpeg.audio_channels, scene.render.ffmpeg.audio_mixrate = "SURROUND51", 44_100
    strip("Surround", np.hstack([tone(level, 2, channels=1) for level in (-28, -28, -24, -3, -30, -30)]))
    assert lufs(check()) == pytest.approx(-23, abs=0.1)


def test_packed_sounds_are_measured_and_broken_ones_refused(strip, check, tmp_path):
    strip("Packed", tone(-20, 2)).sound.pack()
    for name in ("Lost", "Cut", "Garbage"):
        strip(name, tone(-40, 2))
    strip("NaN", tone(-20, 2) * np.nan)
    (tmp_path / "Packed.wav").unlink()
    (tmp_path / "Lost.wav").unlink()
    (tmp_path / "Cut.wav").write_bytes((tmp_path / "Cut.wav").read_bytes()[:99_999])
    (tmp_path / "Garbage.wav").write_text("no sound")
    findings = check()
    results = [findings["decoded", f"Strip {name}"] for name in ("Lost", "Cut", "Garbage", "NaN")]
    assert [each.details["result"] for each in results] == ["missing", "truncated", "undecodable", "not_finite"]
    assert {each.status for each in results} == {"refused"}
    assert lufs(findings, "Strip Packed") == pytest.approx(-20, abs=0.05)


@needs_ffmpeg
def test_the_mix_is_what_a_rendered_movie_holds(scene, strip, check, tmp_path):
    ffmpeg("-i", write(tmp_path / "a.wav", tone(-10, 2)), "-f", "lavfi", "-i", "color=d=2", tmp_path / "clip.mp4")
    strip("Clip", path=tmp_path / "clip.mp4").volume = 0.7
    scene.sequence_editor.strips.new_movie("Picture", str(tmp_path / "clip.mp4"), 5, 1)
    render = scene.render
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format, render.resolution_percentage = "FFMPEG", 5
    render.ffmpeg.format, render.ffmpeg.audio_codec, render.ffmpeg.audio_volume = "MKV", "FLAC", 0.5
    render.filepath = str(tmp_path / "film.mkv")
    measured = lufs(check())
    bpy.ops.render.render(animation=True)
    assert measured == pytest.approx(ffmpeg_figures(tmp_path / "film.mkv")[0], abs=0.1)


def test_listening_holds_until_the_mix_changes(scene, strip, check):
    music = strip("Music", tone(-20, 2))
    findings = check()
    assert findings["listened", MIX].status == "open"
    record_listening(scene, "mixer", findings["loudness", MIX].details["digest"])
    assert check()["listened", MIX].status == "passed"
    music.volume = 0.99
    assert check()["listened", MIX].status == "open"


def test_music_at_plus_10_lufs_is_refused_normalised_committed_and_heard(scene, strip, cli, tmp_path):
    strip("Music", tone(10, 2))
    blend = tmp_path / "shot.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    bpy.ops.file.make_paths_relative()
    with pytest.raises(RuntimeError, match=r"Strip Music measures \+10\.0\d LUFS"):
        bpy.ops.stagecheck.commit()
    assert not (tmp_path / "shot.versions/HEAD").exists()

    set_loudness_target(scene, "ebu-r128")
    bpy.ops.stagecheck.normalise_sound(sound="Music.wav")
    assert scene.sequence_editor.strips["Music"].sound.filepath == "//Music.normalised.wav"
    bpy.ops.stagecheck.commit()
    assert (tmp_path / "shot.versions/HEAD").read_text().strip() == "v0001"
    assert (measured_mix().stage, measured_mix().measured) == ("reopened", pytest.approx(-23, abs=0.05))

    bpy.ops.stagecheck.listened(by="mixer")
    bpy.ops.wm.save_mainfile()
    for_streaming = cli("loudness", blend, "--target", "streaming")
    assert (for_streaming.exit_status, for_streaming.findings(check="listened")[0]["status"]) == (1, "passed")


@pytest.mark.parametrize(("frames", "fps", "base"), [(64, 24, 1), (50, 30, 1.001), (1, 24, 1)])
def test_the_mix_lasts_exactly_as_long_as_the_show(scene, strip, check, frames, fps, base):
    strip("Music", tone(-20, 3))
    scene.frame_end, scene.render.fps, scene.render.fps_base = frames, fps, base
    assert check()["loudness", MIX].details["seconds"] == pytest.approx(frames / fps * base, abs=1e-4)


def test_a_scene_strip_brings_its_own_sound_into_the_mix(scene, check, tmp_path):
    scene.frame_end, other = 48, bpy.data.scenes.new("Other")
    other.sequence_editor_create().strips.new_sound("Music", str(write(tmp_path / "a.wav", tone(10, 2))), 1, 1)
    scene.sequence_editor_create().strips.new_scene("Other", other, 1, 1).scene_input = "SEQUENCER"
    assert lufs(check()) == pytest.approx(10, abs=0.05)


def test_a_strip_whose_muting_is_animated_counts_where_it_is_heard(scene, strip, check):
    key(strip("Music", tone(10, 2)), "mute", {1: True, 25: False})
    findings = check()
    assert refused(findings) == {("loudness", "Strip Music")}
    assert findings["animated_mute", "Strip Music"].status == "warning"
