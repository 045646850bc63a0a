"""The worker's side of `stagecheck play`: build the whole scene from the book, unbaked, and save it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...cache_io.save_as import save
from ...checks.sound.targets import Target
from ...core.files import sha256
from ...core.progress import Progress, Steps
from ...scene.playbill import Playbill, write_playbill
from ...scene.probes.play import PROMISES, PROMISES_FORMAT
from ...scene.settings import register_settings
from ...scene.settings.sound import set_loudness_target
from ..book.cues import Line
from ..book.reading import read_book
from ..markers import mark_cues
from ..messages import BuildPlay, ReadStoredBook
from ..plan.audience import promised
from ..plan.blocking import Blocking, block
from ..plan.contacts import held_frames, touch_subject
from ..plan.gaps import predicted_mm
from .cameras import cut_cameras
from .curtains import drive_curtains
from .fog import build_fog
from .hands import hold_rods
from .house import build_cart
from .lamps import drive_lamps
from .objects import add, collection
from .physics import start_physics
from .props import build_props
from .puppets import build_puppet, cut_cards
from .slides import project_lines
from .stage import PLAY_COLLECTION, set_stage

BOOK_TEXT = "Cue Book"
MIX_STRIP = "Mix"

Built = dict[str, dict[str, Any]]


def build(job: BuildPlay) -> Steps[None]:
    book = read_book(job.book, job.text)
    book = replace(book, stage=replace(book.stage, file=job.stage))
    blocking = block(book)
    times = blocking.times
    yield Progress("Setting the stage")
    register_settings()
    scene = set_stage(book, job.scratch)
    into, built = collection(PLAY_COLLECTION), Built()
    if book.cast or book.props:
        start_physics(scene, book.substeps)
    for name, figure in blocking.figures.items():
        yield Progress(f"Building {name}", len(built) / len(blocking.movers))
        built[name] = build_puppet(into, figure, cut_cards(figure.actor), times)
        hold_rods(into, figure, built[name], times)
    for name, wagon in blocking.wagons.items():
        yield Progress(f"Building {name}", len(built) / len(blocking.movers))
        built[name] = build_cart(into, wagon, times)
    build_props(into, blocking, built)
    drive_curtains(book, times)
    drive_lamps(book, times)
    projections = project_lines(into, book, times)
    cut_cameras(into, blocking)
    build_fog(into, book.stage.fog)
    mark_cues(scene, book)
    _lay_mix(scene, job.mix, book.film.loudness)
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = *book.film.size, 100
    scene.cycles.samples, scene.cycles.use_denoising = book.film.samples, book.film.denoise
    scene.frame_step = book.film.step
    scene[PROMISES] = json.dumps(_promises(into, blocking, built))
    lines = [(promised(line), projections.get((line.screen, line.at))) for line in book.each(Line)]
    bodies = {name: built[name]["Body"].name for name in book.cast}
    write_playbill(scene, Playbill(lines, bodies, sha256(job.mix) if job.mix else None))
    (bpy.data.texts.get(BOOK_TEXT) or bpy.data.texts.new(BOOK_TEXT)).from_string(job.text)
    save(job.output)


def stored_book(job: ReadStoredBook) -> str | None:
    """The text of the book from which a scene was built."""
    with bpy.data.libraries.load(str(job.blend)) as (stored, loaded):
        loaded.texts = [name for name in stored.texts if name == BOOK_TEXT]
    return loaded.texts[0].as_string() if loaded.texts else None


def _lay_mix(scene: Any, mix: Path | None, lufs: float) -> None:
    """Packed, so that an accepted version keeps the very sound that was measured."""
    strips = scene.sequence_editor_create().strips
    if old := strips.get(MIX_STRIP):
        sound = old.sound
        strips.remove(old)
        bpy.data.sounds.remove(sound)
    if mix:
        channel = 1 + max((strip.channel for strip in strips), default=0)
        strips.new_sound(MIX_STRIP, str(mix), channel, scene.frame_start).sound.pack()
    set_loudness_target(scene, Target(lufs) if mix else None)
    scene.render.use_sequencer = False


def _promises(into: Any, blocking: Blocking, built: Built) -> dict[str, Any]:
    """What the gate verifies in playback, in `scene/probes/play.py`."""
    touches = []
    for hold in blocking.holds:
        touch, frames = hold.touch, held_frames(hold, blocking.book.last_frame)
        if isinstance(touch.target, str):
            holder, _, point = touch.target.partition(".")
            target = built[holder][f"Point.{point}"]
        else:
            target = add(into, f"{touch.who}.Target", at=touch.target)
        fingertip = built[touch.who][f"Point.{touch.hand}_hand"]
        touches.append(
            {
                "name": touch_subject(touch),
                "who": touch.who,
                "label": str(touch.target),
                "fingertip": fingertip.name,
                "target": target.name,
                "first": frames[0],
                "last": frames[-1],
            }
        )
    movers = []
    for name, objects in built.items():
        parts = [each.name for part, each in objects.items() if part in ("Cart", "Body") or part.startswith("Part.")]
        owner = name if name in blocking.figures else "scenery"
        movers.append({"name": name, "subject": parts[0], "owner": owner, "parts": parts})
    predicted = {
        built[name][joint].name: {
            "owner": name,
            "gap_mm": gap_mm.max(),
            "margin_mm": figure.actor.profile.limits.margin_mm,
        }
        for name, figure in blocking.figures.items()
        for joint, gap_mm in predicted_mm(figure, blocking.times).items()
    }
    return {"format": PROMISES_FORMAT, "touches": touches, "movers": movers, "predicted": predicted}
