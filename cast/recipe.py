"""The pipeline that makes a character."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..checks import depth, identity, identity_parts, posing
from ..core.errors import BadInput
from ..core.files import make_folder, write_atomically
from ..core.findings import Report
from ..core.limits import Limits
from ..core.progress import Steps
from ..core.project_file import project_file, project_limits
from ..production import runner
from ..production.runner import Gate, Pipeline, Step
from ..production.runner.problems import Problems
from .order import Order
from .tools import TOOLBOX

BONES = 52
LEAST_WEIGHTED_PERCENT = 99.9
HEIGHT_TOLERANCE = 0.001
_BUDGET_SHARES = {"body": 0.66, "head": 0.24}  # The rest is for the neck and the eyes.
_MARKS = ("body.png", "landmarks.json")


def cast(order: Order, *, force: bool = False, dry_run: bool = False, jobs: int | None = None) -> Steps[Report]:
    """Make the character, or bring it up to date. The report's `model` is its path, if it passed."""
    order.check()
    limits = _project_limits(order)
    steps = pipeline(order, limits)
    if not dry_run:
        make_folder(order.work)
        try:
            write_atomically(order.work / "pipeline.toml", runner.dumps(steps))
        except OSError as error:
            raise BadInput(f"The cast folder {order.folder} cannot be written: {error.strerror}.") from None
    report = yield from runner.run(steps, TOOLBOX, force=force, dry_run=dry_run, jobs=jobs)
    for step in report.details["steps"]:
        if step["error"] == "bad_input" and step["name"] in ("drawing", "views", "parts"):
            raise BadInput(step["reason"])
    model = None if report.refusals or dry_run else str(order.model)
    details = {"name": order.character, "model": model, "work": str(order.work), "limits": limits.to_json()}
    return replace(report, details={**details, "caveat": _caveat(report) if model else None, **report.details})


def _caveat(report: Report) -> str | None:
    arms = [each.subject for each in report.findings if (each.check, each.status) == (posing.LAG.id, "not_measured")]
    return "neither arm can move" if len(arms) > 1 else f"its {arms[0]} cannot move" if arms else None


def _project_limits(order: Order) -> Limits:
    """What the project above the cast folder, or else above the drawing, sets for the cast's checks."""
    model = order.folder.resolve() / order.model.name
    project = project_limits(model if project_file(model) else order.drawing.resolve())
    return project.only({limit.id for check in (identity, identity_parts, depth, posing) for limit in check.LIMITS})


def pipeline(order: Order, limits: Limits) -> Pipeline:
    declared = (_from_work(order.landmarks, order),) if order.landmarks else ()
    sheet, pictures = _sheet(order), ["body.png", "head.png", "landmarks.json", "landmarks.png"]
    skinned = Gate("mesh", minimum={"bones": BONES, "weighted_percent": LEAST_WEIGHTED_PERCENT})
    facts = {"name": order.character, "height": order.height}
    steps = (
        _builtin("drawing", "cut_out", [_from_work(order.drawing, order)], ["figure.png"]),
        _views(order, sheet, declared),
        _builtin("parts", "split", [sheet, *declared], pictures, part_arms=not order.mesh_command),
        _mesh(order, "body", sheet, order.body_resolution),
        _mesh(order, "head", sheet, order.head_resolution),
        _weld(order, "body"),
        _weld(order, "head"),
        _builtin("rig", "rig", ["body.blend", *_MARKS], ["rigged.blend"], skinned),
        _builtin("graft", "graft", ["rigged.blend", "head.blend", *_MARKS], ["character.blend"], **facts),
        _builtin("export", "export", ["character.blend"], ["character.glb"], walk=order.walk),
        _deliver(order),
    )
    return Pipeline(order.work, "pipeline", tuple(_bound(step, limits) for step in steps))


def _bound(step: Step, limits: Limits) -> Step:
    """The limits are written into the gates that use them, so a step is no longer fresh when they change."""
    if limits == Limits() or not any(gate.kind in TOOLBOX.gates for gate in step.gates):
        return step
    waivers = [{key: value for key, value in vars(each).items() if value is not None} for each in limits.waivers]
    project = {"project": {**limits.to_json(), "waivers": waivers}}  # TOML has no None
    return replace(step, gates=tuple(replace(gate, options={**gate.options, **project}) for gate in step.gates))


def _builtin(
    name: str, job: str, inputs: Sequence[str], outputs: Sequence[str], /, *gates: Gate, **options: object
) -> Step:
    return Step(name, (), f"cast.{job}", options, tuple(inputs), tuple(outputs), gates)


def _sheet(order: Order) -> str:
    return f"views{order.turnaround.suffix.lower()}" if order.turnaround else "views.png"


def _against(order: Order, drawing: str, step: str) -> dict[str, str]:
    """The options of a gate on a model. The built-in views say nothing of depth that the drawing does not."""
    views = {"views": _sheet(order)} if order.turnaround or order.views_command else {}
    return {"drawing": drawing, "landmarks": "landmarks.json", **views, "picture": f"identity-{step}.png"}


def _identity(order: Order, step: str, part: str, **limits: Mapping[str, float]) -> Gate:
    return Gate("identity", None, options={**_against(order, f"{part}.png", f"{step}-{part}"), "part": part}, **limits)


def _views(order: Order, sheet: str, declared: tuple[str, ...]) -> Step:
    options = {"drawing": "figure.png", "picture": "identity-views.png"}
    gate = Gate("identity", minimum={} if order.turnaround else {"views": 5}, options=options)
    if order.turnaround:
        return Step("views", (), "copy", {}, (_from_work(order.turnaround, order),), (sheet,), (gate,))
    if order.views_command:
        files = {"drawing": _from_work(order.drawing, order), "figure": "figure.png", "sheet": sheet}
        return _slot("views", order.views_command, files, {}, gate, order)
    return _builtin("views", "views", ["figure.png", *declared], [sheet], Gate("image"))


def _mesh(order: Order, part: str, sheet: str, resolution: int) -> Step:
    gate, model = _identity(order, "mesh", part), _raw_model(order, part)
    if order.mesh_command:
        files = {"image": f"{part}.png", "sheet": sheet, "mesh": model}
        return _slot(f"mesh-{part}", order.mesh_command, files, {"part": part, "resolution": resolution}, gate, order)
    method = order.mesher or ("carve" if order.turnaround or order.views_command else "inflate")
    options = {"part": part, "method": method, "resolution": resolution}
    return _builtin(f"mesh-{part}", "mesh", [sheet, "landmarks.json"], [model], gate, **options)


def _raw_model(order: Order, part: str) -> str:
    return f"{part}.{order.mesh_format if order.mesh_command else 'glb'}"


def _weld(order: Order, part: str) -> Step:
    budget = int(order.triangles * _BUDGET_SHARES[part])
    gate = _identity(order, "weld", part, maximum={"triangles": budget})
    inputs = [_raw_model(order, part), *_MARKS]
    return _builtin(f"weld-{part}", "weld", inputs, [f"{part}.blend"], gate, part=part, triangles=budget)


def _deliver(order: Order) -> Step:
    low, high = (round(order.height * (1 + sign * HEIGHT_TOLERANCE), 6) for sign in (-1, 1))
    gate = Gate(
        "character",
        minimum={"height": low, "bones": BONES, "weighted_percent": LEAST_WEIGHTED_PERCENT},
        maximum={"height": high, "bones": BONES, "triangles": order.triangles},
        options={**_against(order, "figure.png", "deliver"), "source": "character.glb"},
    )
    return Step("deliver", (), "copy", {}, ("character.glb",), (_from_work(order.model, order),), (gate,))


def _slot(
    name: str, command: Sequence[str], files: dict[str, str], facts: dict[str, object], gate: Gate, order: Order
) -> Step:
    """A user's command as a step. The last of `files` is the one it must write."""
    values = {**files, **facts, "seed": order.seed, "name": order.character, "height": order.height}
    placeholder = re.compile(r"\{(\w+)\}")
    problems, used = Problems(), placeholder.findall(" ".join(command))
    problems.unknown("its command", "placeholder", used, values)
    *read, written = files
    if written not in used:
        problems.append(f"its command must say where to write, with {{{written}}}.")
    problems.raise_any(f"The {name} step")
    # The command was typed in the user's folder, and runs in the work folder.
    words = [str(Path(word).absolute()) if _names_a_path(word, index) else word for index, word in enumerate(command)]
    scripts = [word for word in words[1:2] if Path(word).suffix and os.path.isfile(word)]  # noqa: PTH113 - any text
    filled = tuple(placeholder.sub(lambda found: str(values[found[1]]), word) for word in words)
    inputs = (*(files[key] for key in read), *scripts)
    return Step(name, filled, inputs=inputs, outputs=(files[written],), gates=(gate,), ok_exit=order.ok_exit)


def _names_a_path(word: str, index: int) -> bool:
    """A bare word is a program on PATH or a subcommand, even if some folder happens to have its name."""
    return bool(os.path.split(word)[0] or (index and "." in word)) and os.path.exists(word)  # noqa: PTH110 - any text


def _from_work(path: Path, order: Order) -> str:
    """Relative where it can be, so that moving the project keeps every step fresh."""
    with suppress(ValueError):  # Another drive.
        return Path(os.path.relpath(path.parent.resolve() / path.name, order.work.resolve())).as_posix()
    return str(path.absolute())
