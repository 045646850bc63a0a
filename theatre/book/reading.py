"""Read a cue book: the schema first, then everything that its names refer to."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...core.errors import BadInput
from ...core.toml.document import Document
from ...core.toml.files import find_file, png_size
from ...core.toml.positions import Where
from .. import layout
from ..art.backdrops import BACKDROPS
from ..art.props import PROPS
from ..art.scenery import SCENERY
from ..last_run import original
from ..puppets.profile import REFERENCE, Profile, find_profile, read_profile
from .cues import CUES, Cue
from .model import Actor, Book, Film, Piece, Prop, Stage
from .paths import read_keys
from .props import is_hand, prop_of
from .schema import BOOK

MOST_ON_STAGE = 40
# Blender cuts object names at 63 bytes, and the builder adds to them.
MOST_NAME_BYTES = 40

Table = dict[str, Any]


def read_book(path: Path, text: str | None = None, stock: Profile | None = None) -> Book:
    """Raises BadInput with every mistake, each on a line that starts with the file and its line number.

    `text` stands in for the file's content, and `stock` for the stock puppet.
    """
    return _Reader(Document(path, BOOK, text, original(path).parent), stock).book()


class _Reader:
    """Values that the schema refused are None here, and are passed over: each mistake is reported once."""

    def __init__(self, document: Document, stock: Profile | None) -> None:
        self.document = document
        self.data = document.data
        self.profiles: dict[Path, Profile | None] = {REFERENCE: stock} if stock else {}
        self.stage = self._stage(self.data["stage"] or {})
        cast, scenery = self.data["cast"] or {}, self.data["scenery"] or {}
        screens = itertools.cycle(layout.SCREENS)
        self.cast = {name: self._actor(name, each, next(screens)) for name, each in cast.items()}
        self.scenery = {name: self._piece(name, each) for name, each in scenery.items()}
        self.props: dict[str, Prop | None] = {}
        for name, each in (self.data.get("props") or {}).items():
            self.props[name] = self._prop(name, each)

    def book(self) -> Book:
        self._check_names()
        acts, cues, start = [], [], 0.0
        for number, act in enumerate(self.data["act"] or ()):
            if act:
                acts.append((act.get("name") or f"Act {number + 1}", start))
                for index, cue in enumerate(act["cues"] or ()):
                    cues.append(self._cue(("act", number, "cues", index), cue, start, act["duration"]))
                start += act["duration"] or 0
        self._check_length(start, [cue for cue in cues if cue])
        self.document.finish()
        return Book(
            path=self.document.path,
            text=self.document.text,
            title=self.data.get("title") or self.document.path.stem,
            duration=start,
            acts=acts,
            stage=self.stage,
            film=Film(**self.data["film"]),
            cast={name: actor for name, actor in self.cast.items() if actor},
            scenery={name: piece for name, piece in self.scenery.items() if piece},
            props={name: prop for name, prop in self.props.items() if prop},
            cues=[cue for cue in cues if cue],
        )

    def _check_names(self) -> None:
        named = [(table, name) for table in ("cast", "scenery", "props") for name in getattr(self, table)]
        taken = {"theatre", "stage", "scenery", "camera", "sound"}
        for where in named:
            if where[1].casefold() in taken:
                self.document.complain(where, f'the name "{where[1]}" is taken. Choose another.')
            if len(where[1].encode()) > MOST_NAME_BYTES:
                self.document.complain(where, f'the name "{where[1]}" is longer than {MOST_NAME_BYTES} bytes.')
            taken.add(where[1].casefold())
        if len(named) > MOST_ON_STAGE:
            self.document.complain(
                named[-1], f"a play has at most {MOST_ON_STAGE} puppets, props and pieces of scenery."
            )

    def _check_length(self, duration: float, cues: Iterable[Cue]) -> None:
        if duration > layout.LONGEST_PLAY:
            self.document.complain(("act",), f"the play lasts {duration:g} s; the most is {layout.LONGEST_PLAY} s.")
        if all(act and act["duration"] for act in self.data["act"] or ()):
            for cue in cues:
                if cue.end > duration + 1e-6:
                    message = f"this {cue.do} ends at {cue.end:g} s, after the play's end at {duration:g} s."
                    self.document.complain_at(cue.line, f"{message} Lengthen the last act.")

    def _stage(self, stage: Table) -> Stage:
        backdrop = stage.get("backdrop") and self._painting(("stage", "backdrop"), stage["backdrop"], BACKDROPS)
        return Stage(
            backdrop=backdrop[0] if backdrop else None,
            cameras=stage.get("cameras") or (),
            lamps=stage.get("lamps") or (),
            fog=stage.get("fog") or 0.0,
            file=find_file(self.document, ("stage", "file"), stage["file"]) if stage.get("file") else None,
        )

    def _painting(self, where: Where, spelled: str, stock: Iterable[str]) -> tuple[str | Path, float] | None:
        """A stock name or a file, and a file's width over its height."""
        if "." not in spelled:
            name = self.document.choose(where, spelled, stock, "stock painting")
            return (name, 0.0) if name else None
        path = find_file(self.document, where, spelled)
        size = path and png_size(self.document, where, path)
        return (path, size[0] / size[1]) if path and size else None

    def _actor(self, name: str, actor: Table | None, screen: str) -> Actor | None:
        if not actor:
            return None
        where = ("cast", name)
        self._on_floor((*where, "at"), actor["at"])
        path = find_profile(self.document, (*where, "puppet"), actor.pop("puppet", None))
        if path and path not in self.profiles:
            self.profiles[path] = None
            try:
                self.profiles[path] = read_profile(path)
            except BadInput as error:
                self.document.complain((*where, "puppet"), f"this puppet cannot be used:\n{error}")
        profile = self.profiles[path] if path else None
        line = self.document.line(where)
        return Actor(name=name, line=line, profile=profile, **{"screen": screen, **actor}) if profile else None

    def _piece(self, name: str, piece: Table | None) -> Piece | None:
        where = ("scenery", name)
        if not piece or not piece["painting"]:
            return None
        self._on_floor((*where, "at"), piece["at"])
        if not (found := self._painting((*where, "painting"), piece["painting"], SCENERY)):
            return None
        painting, aspect = found
        stock = SCENERY[painting] if isinstance(painting, str) else None
        height = piece.get("height") or (stock.height if stock else 1.0)
        return Piece(
            name=name,
            line=self.document.line(where),
            at=piece["at"],
            painting=painting,
            width=height * (stock.width / stock.height if stock else aspect),
            height=height,
            points={"centre": (0.5, 0.5), **(stock.shares if stock else {}), **(piece["points"] or {})},
        )

    def _prop(self, name: str, prop: Table | None) -> Prop | None:
        where = ("props", name)
        if not prop or not prop["painting"]:
            return None
        if isinstance(prop["at"], str):
            prop["at"] = at = self._target((*where, "at"), prop["at"], None)
            if str(at).partition(".")[0] in self.cast and not is_hand(at, self.cast):
                self.document.complain((*where, "at"), f"a puppet holds a prop in a hand, and {at} is none.")
            if is_hand(at, self.cast) and any(other and other.at == at for other in self.props.values()):
                self.document.complain((*where, "at"), f"{at} holds another prop already.")
        found = self._painting((*where, "painting"), prop["painting"], PROPS)
        return prop_of(name, self.document.line(where), prop, *found) if found else None

    def _on_floor(self, where: Where, place: list[float] | None) -> None:
        left, front, right, back = layout.FLOOR
        if place and not (left <= place[0] <= right and front <= place[1] <= back):
            self.document.complain(where, f"{place} is off the floor: x is {left} to {right}, y is {front} to {back}.")

    def _cue(self, where: Where, cue: Table | None, start: float, length: float | None) -> Cue | None:
        if not cue:
            return None
        do = cue.pop("do")
        self._resolve_names(where, do, cue)
        if do in ("walk", "cart"):
            for place in (cue["to"], *(cue["via"] or ())):
                self._on_floor((*where, "to"), place)
        if do == "path":
            read_keys(self.document, where, cue)
        if do == "line":
            speaker = self.cast.get(cue.get("who", ""))
            cue.setdefault("screen", speaker.screen if speaker else layout.SCREENS[0])
            if isinstance(cue.get("voice"), str):
                cue["voice"] = find_file(self.document, (*where, "voice"), cue["voice"])
            elif speaker and speaker.voice:
                cue.setdefault("voice", speaker.voice)
        if do == "pan" and isinstance(cue["to"], str):
            cue["to"] = self.document.choose((*where, "to"), cue["to"], [*self.cast, *self.scenery, "stage"], "aim")
        if problem := _incomplete(do, cue):
            self.document.complain(where, problem)
        if None in cue.values():
            return None
        if length and cue["at"] > length:
            self.document.complain((*where, "at"), f"at = {cue['at']} is past the end of its act, at {length} s.")
            return None
        return CUES[do](**{**cue, "at": start + cue["at"]}, line=self.document.line(where), act_start=start)

    def _resolve_names(self, where: Where, do: str, cue: Table) -> None:
        known: dict[str, tuple[Iterable[str], str]] = {
            "who": (self.cast, "puppet"),
            "what": (self.scenery, "scenery") if do == "cart" else (self.props, "prop"),
            "aim": ([*self.cast, *self.scenery], "puppet or scenery"),
            "lamp": ([*layout.LAMPS, *self.stage.lamps], "lamp"),
            "camera": ([*layout.CAMERAS, *self.stage.cameras], "camera"),
        }
        for key, (words, what) in known.items():
            if cue.get(key):
                cue[key] = self.document.choose((*where, key), cue[key], words, what)
        if isinstance(cue.get("target"), str):
            cue["target"] = self._target((*where, "target"), cue["target"], cue["who"])
            if do == "put" and str(cue["target"]).partition(".")[0] in self.cast:
                self.document.complain(where, "a prop is put on scenery or at [x, y, z]. Let another puppet take it.")
        if cue.get("file"):
            cue["file"] = find_file(self.document, (*where, "file"), cue["file"])

    def _target(self, where: Where, spelled: str, who: str | None) -> str | None:
        holder = spelled.partition(".")[0].casefold()
        if any(name.casefold() == holder and not each for name, each in (self.cast | self.scenery).items()):
            return None
        targets = [f"{name}.{point}" for name, piece in self.scenery.items() if piece for point in piece.points]
        targets += [f"{name}.{point}" for name, actor in self.cast.items() if actor for point in actor.profile.targets]
        target = self.document.choose(where, spelled, targets, "target")
        if target and target.partition(".")[0] == who:
            self.document.complain(where, f"{who} cannot be their own target. Use an arm cue.")
        return target


def _incomplete(do: str, cue: Table) -> str | None:
    if do == "music" and sum(key in cue for key in ("tune", "file", "command")) != 1:
        return "music needs exactly one of tune, file and command."
    if do == "sound" and ("file" in cue) == ("command" in cue):
        return "a sound needs either a file or a command."
    if do == "light" and "level" not in cue and "colour" not in cue:
        return "a light cue needs a level or a colour."
    if do == "camera" and cue["camera"] and (cue["camera"] == "handheld") != ("aim" in cue):
        return 'the "handheld" camera needs an aim, and no other camera takes one.'
    return None
