import json
import tomllib

import pytest
from books import ADA, PLAYS, WELL, book_of, book_text, cue

from stagecheck import BadInput
from stagecheck.core.toml.positions import line_numbers
from stagecheck.theatre.book.reading import read_book
from stagecheck.theatre.book.schema import BOOK
from stagecheck.theatre.plan import check_book
from stagecheck.theatre.plan.refusals import starting_at

PUBLISHED = json.loads((PLAYS.parent / "book" / "book.schema.json").read_text())
MISSPELT = """\
format = 1
titel = "Typos"

[cast.Mira]
at = [0, 0]
costume = "jestre"

[scenery.well]
painting = "well"
at = [1, 9]

[[act]]
duration = 10
cues = [
  { at = 0, do = "wlak", who = "Mira", to = [1, 0], duration = 3 },
  { at = 1, do = "turn", who = "Mria", to = "left", duration = 1 },
  { at = 2, do = "touch", who = "Mira", target = "well.handel", duration = 1 },
  { at = 3, do = "incline", who = "Mira", to = 20, duraton = 1 },
  { at = nan, do = "camera", camera = "house" },
]
"""


def test_every_mistake_comes_at_once_with_its_line_and_the_nearest_word(tmp_path, cli):
    (path := tmp_path / "typos.toml").write_text(MISSPELT)
    outcome = cli("play", path, "-o", tmp_path / "out")
    assert outcome.exit_status == 2 and not (tmp_path / "out").exists()
    assert outcome.report["message"].replace(f"{path}:", "").splitlines() == [
        '2: unknown key "titel". Did you mean "title"?',
        '6: unknown costume "jestre". Did you mean "jester"?',
        "10: [1, 9] is off the floor: x is -4.5 to 4.5, y is -0.7 to 1.2.",
        '15: unknown cue "wlak". Did you mean "walk"?',
        '16: unknown puppet "Mria". Did you mean "Mira"?',
        '17: unknown target "well.handel". Did you mean "well.handle"?',
        '18: unknown key "duraton". Did you mean "duration"?',
        "19: at must be from 0 to 3600, not nan.",
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", '"format" is missing'),
        ("format = 2\n[[act]]\nduration = 1", ":1: format must be 1, not 2"),
        ("format = 1\n\n[[act]\n", ":3: this is not valid TOML"),
        ("format = 1\nact = [1]\ncast = 3\nstage = []", "cast must be a table"),
        ("x = " + "[" * 5000, "not valid TOML"),
        (book_text([cue(19, "turn", 5, to=90)]), "ends at 24 s, after the play's end at 20 s"),
        (book_text([cue(0, "music", 5)]), "exactly one of tune, file and command"),
        (book_text([cue(0, "music", 5, file="nothing.wav")]), 'unknown file "nothing.wav"'),
        (book_text([cue(0, "camera", camera="handheld")]), "needs an aim"),
        (book_text([cue(0, "touch", 1, target="Ada.head")]), "their own target"),
        (book_text([], f"{ADA}\nscenery.ada = {{ painting = 'well', at = [0, 0] }}"), 'the name "ada" is taken'),
        (book_text([], "film.size = [641, 360]"), "multiple of 2"),
        (book_text([], "scenery.x = { painting = 'play.toml', at = [0, 0] }"), "not a PNG file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_book_names_its_cause(tmp_path, text, says):
    (path := tmp_path / "play.toml").write_text(text)
    with pytest.raises(BadInput, match=r"play\.toml") as error:
        read_book(path)
    assert says in str(error.value)


def test_no_wrong_value_anywhere_in_a_book_gets_past_the_reader_as_a_crash():
    text = (PLAYS / "hello.toml").read_text()
    starts = [index + 2 for index in range(len(text)) if text.startswith("= ", index)]
    refused = 0
    for number, start in enumerate(starts):
        for wrong in ("true", "[]", "{}", '""', "-1", "0", "[[0]]", "1979-05-27")[number % 2 :: 2]:
            end = (
                text.index("]", start) + 1
                if text[start] == "["
                else min(text.find(stop, start) % len(text) for stop in ",}\n")
            )
            try:
                check_book(read_book(PLAYS / "hello.toml", text[:start] + wrong + text[end:]))
            except BadInput:
                refused += 1
    assert refused > 3 * len(starts)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_book_as_windows_saves_it_reads_the_same(tmp_path, encoding):
    text = 'format = 1\ncast."Zoë Ann".at = [0, 0]\n[[act]]\nduration = 5\n[[act.cues]]\n'
    text += 'at = 1\nDo = "Turn"\nwho = "zoë ann"\nto = "LEFT"\nduration = 2\n'
    (path := tmp_path / "Ma pièce.TOML").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    [turn] = read_book(path).cues
    assert (turn.do, turn.who, turn.to, turn.line) == ("turn", "Zoë Ann", "left", 5)


def test_lines_are_counted_through_every_kind_of_toml():
    text = '''a = """x = [\n"# \\""" """\n[t."u.v"] # [no]\nb.c = [\n 1, # ]\n { d = \']\' },\n]\n'''
    text += "[[w]]\n[[w]]\n[w.x]\ny = 1"
    lines = line_numbers(text)
    assert tomllib.loads(text)["t"]["u.v"]["b"]["c"][1] == {"d": "]"}
    assert (lines["t", "u.v", "b", "c", 1, "d"], lines["w", 1, "x", "y"]) == (6, 11)


def test_cue_times_count_from_their_act():
    book = read_book(PLAYS / "lantern.toml")
    assert book.acts[1] == ("The light", 21) and book.duration == 48
    assert (book.cues[-1].do, book.cues[-1].at) == ("curtain", 42.5)


def test_the_published_schema_is_the_one_in_use_and_an_independent_validator_agrees():
    import jsonschema  # here, because it does not load under Wine 8, where this file is collected too

    assert json.loads(json.dumps(BOOK)) == PUBLISHED
    jsonschema.Draft202012Validator.check_schema(PUBLISHED)
    validator = jsonschema.Draft202012Validator(PUBLISHED)
    for play in PLAYS.glob("*.toml"):
        validator.validate(tomllib.loads(play.read_text()))
    assert len(list(validator.iter_errors(tomllib.loads(MISSPELT)))) == 4
    assert book_of([], f"{ADA}\n{WELL}").scenery["well"].width == pytest.approx(0.74)


@pytest.mark.parametrize("play", sorted(PLAYS.glob("*.toml")), ids=lambda path: path.stem)
def test_the_sample_plays_pass_their_check(cli, play):
    outcome = cli("play", play, "--check")
    assert outcome.exit_status == 0
    assert {finding["status"] for finding in outcome.report["findings"]} == {"passed"}


@pytest.mark.parametrize(
    ("head", "ending"),
    [
        ("[cast.Zoé]\nat = [0, 0]", 'needs quotes: "Zoé".'),
        ("cast.Old Tom.at = [0, 0]", 'needs quotes: "Old Tom".'),
        ("cast = { 花子 = { at = [0, 0] } }", 'needs quotes: "花子".'),
        ("title = Zoé", "column 9)"),
        ('cast.Ada = { at = [0, 0], facing = "xyzzy" }', '"xyzzy". Choose from right, left.'),
    ],
)
def test_advice_is_given_only_where_it_fits(head, ending):
    with pytest.raises(BadInput) as mistake:
        book_of([], head)
    assert str(mistake.value).endswith(ending)


def test_a_start_that_rounds_to_nothing_has_no_sign():
    [walk] = book_of([cue(1, "walk", 4, to=[-1, 0])]).cues
    assert starting_at(walk, -1e-9)[0] == "Give it at = 0."
