"""Owners whose cues are sound apart, and not together."""

import pytest
from books import book_text, cue, refusals

from stagecheck import finish
from stagecheck.production.gate.options import Options
from stagecheck.production.proposals.inbox import Inbox
from stagecheck.theatre.book.reading import read_book
from stagecheck.theatre.play import Staging, play
from stagecheck.theatre.proposals import merge

HEAD = """\
cast.Ada = { at = [-0.55, 0.5], screen = "left" }
cast.Bo = { at = [1.6, 0], screen = "left" }
scenery.well = { painting = "well", at = [0.5, 0.5] }"""
TOUCH = cue(0, "touch", 1.2, target="well.handle", approach=2.2)
PADDING = "# a note\n" * 20


@pytest.mark.slow
def test_the_earlier_wins_and_the_later_hears_in_time_of_a_line_that_is_theirs(tmp_path):
    (book := tmp_path / "play.toml").write_text(book_text([TOUCH], HEAD, duration=5))
    assert finish(play(read_book(book), tmp_path, Staging(), None)).version == "v0001"
    inbox = Inbox(tmp_path / "play.blend")
    # The planner blames the line that is spoken later, which is Ada's, though she proposed first.
    early = cue(1, "line", 1.5, who="Bo", text="Well?")
    cart = cue(3.5, "cart", 1.5, what="well", to=[0.6, 0.5])
    copies = {
        "Ada": book_text([TOUCH, cue(2, "line", 1, who="Ada", text="Oh.")], HEAD, duration=5),
        "Bo": PADDING + book_text([TOUCH, early], HEAD, duration=5),
        "scenery": PADDING + book_text([TOUCH, cart], HEAD, duration=5),
    }
    for owner, text in copies.items():
        (tmp_path / f"{owner}.toml").write_text(text)
        inbox.submit(owner, tmp_path / f"{owner}.toml", "v0001")

    heard = []

    def note(progress):
        if progress.label.startswith("Ada: ") and progress.fraction:
            heard.append([len(inbox.answer(owner).refusals) for owner in ("Bo", "scenery")])

    assert finish(merge(inbox.scene, Options()), note).version == "v0002"
    assert heard[0] == [1, 1]
    assert [inbox.answer(owner).details["state"] for owner in copies] == ["accepted", "refused", "refused"]
    [said], [moved] = inbox.answer("Bo").refusals, inbox.answer("scenery").refusals
    assert said.cause.startswith("Bo.toml:29: With this line, Ada, line at 2 s is refused")
    assert (said.details["line"], said.details["retime"]) == (29, {"at": 0.5})
    assert moved.cause.startswith("scenery.toml:29: With this cart, Ada, touch on line 28 is refused")
    assert not refusals([TOUCH, cart | moved.details["retime"]], HEAD, duration=5)
    assert not refusals([TOUCH, early | said.details["retime"], cue(2, "line", 1, who="Ada", text="Oh.")], HEAD)
