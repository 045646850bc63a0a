import pytest
from sounds import ffmpeg, needs_ffmpeg

from stagecheck import BadInput
from stagecheck.production.movies.subtitles import one_at_a_time, subrip
from stagecheck.production.movies.text_track import add_text_track, read_text_track

SUBTITLES = [(250, 1000, "Bo: Fais un vœu <3"), (1000, 1500, "مرحبا\nこんばんは"), (2500, 3000, "किताब")]


def test_lines_that_overlap_are_stacked():
    stacked = one_at_a_time([(20, 40, "b"), (0, 30, "a"), (50, 50, "trimmed away"), (60, 70, "c")])
    assert stacked == [(0, 20, "a"), (20, 30, "a\nb"), (30, 40, "b"), (60, 70, "c")]


def test_words_that_look_like_markup_stay_words():
    written = subrip([(3_599_999, 3_600_001, r"<i>a</i> {\an8} --> <3")])
    assert (
        written.replace("\N{WORD JOINER}", "|") == "1\n00:59:59,999 --> 01:00:00,001\n<|i>a<|/i> {|\\an8} --|> <3\n\n"
    )


@needs_ffmpeg
@pytest.mark.parametrize("flags", ["-faststart", "+faststart"])
def test_ffmpeg_finds_the_subtitles_and_the_same_pictures(tmp_path, flags):
    film = tmp_path / "film.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc=duration=3:size=32x18:rate=4", "-movflags", flags, film)
    ffmpeg("-i", film, "-map", "0:v", tmp_path / "before.yuv")
    assert read_text_track(film) == []

    add_text_track(film, SUBTITLES)

    ffmpeg("-i", film, "-map", "0:v", tmp_path / "after.yuv", "-map", "0:s", "-c:s", "text", tmp_path / "found.srt")
    assert (tmp_path / "before.yuv").read_bytes() == (tmp_path / "after.yuv").read_bytes()
    assert (tmp_path / "found.srt").read_text(encoding="utf-8") == subrip(SUBTITLES)
    assert read_text_track(film) == SUBTITLES
    film.write_bytes(film.read_bytes()[:-20])
    with pytest.raises(BadInput, match="no whole MP4"):
        read_text_track(film)
