"""Try a repair on a copy of the open scene, and later apply what was proven. This runs in the artist's Blender."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy

from ...cache_io import baking, provenance
from ...cache_io.bake_record import Records
from ...cache_io.names import cache_folder, frames_in
from ...core.errors import BadInput
from ...core.findings import Finding, Report
from ...core.progress import Progress, Steps, portion
from ...core.solver_settings import Setting
from ...scene.held_frame import insert_held_frame
from ...scene.render.blur import open_shutter_on_frame
from ...scene.simulations import simulations_of
from ...scene.solver_settings import set_all
from ...scene.temporary import frame_restored
from ..gate.messages import Frames
from ..gate.open_scene import OpenScene, adopt_bakes
from ..gate.options import Options, Treatment
from ..gate.prove import Proof, prove
from ..gate.sources import Handed
from ..store.swap import replacement
from ..workers.launch import run_job
from . import changes
from .changes import Change
from .kinds import Kind
from .searches import Found, Search
from .takes import in_words, latest
from .tuning import find_fix


@dataclass(frozen=True)
class Trial:
    """`report` is the whole gate's, on the repaired copy. `frames` are the files to adopt, by subject and frame.

    `failure` says why Find the Fix found none.
    """

    kind: Kind
    before: Finding
    report: Report
    description: str
    change: Change
    frames: Frames = field(default_factory=dict)
    bakes: Records = field(default_factory=dict)
    settings: tuple[Setting, ...] = ()
    failure: str = ""

    @property
    def after(self) -> Finding | None:
        """None if the check no longer has anything to say about the subject."""
        return latest(self.report, self.before)

    @property
    def is_cure(self) -> bool:
        if self.failure:
            return False
        if self.before.stage == "reopened" and all(each.stage != "reopened" for each in self.report.findings):
            return False  # another refusal stopped the trial before that stage
        return self.after is None or self.after.status in ("passed", "warning")


@dataclass(frozen=True)
class _Copy:
    """A source that stands for the working file."""

    path: Path
    blend: Path

    def hand_over(self, candidate: Path, work: Path) -> Steps[Handed]:
        yield Progress("Reading the copy")
        return Handed(self.blend)


def try_repair(kind: Kind, finding: Finding, work: Path, options: Options) -> Steps[Trial]:
    """Nothing outside `work` changes. That folder must last until the trial is applied or dropped."""
    source = replace(OpenScene.now(), is_played=False)
    copy, candidate = work / "copy" / source.path.name, work / "candidate" / source.path.name
    yield from portion(source.hand_over(copy, work), 0, 0.05)
    if kind == "tune":
        return (yield from portion(_tuned(finding, _Copy(source.path, copy), work, options), 0.05, 1))
    found = Found({}, "")
    relinked: list[str] = []
    if is_search := kind in ("substeps", "slow"):
        search = Search(kind, copy, source.path, finding.subject, work, options.scripts)
        found = yield from portion(run_job(search, work / "logs", options.allowance), 0.05, 0.6)
    elif kind == "relink":
        orphan = source.path.with_name(finding.details["orphan"])
        relinked = yield from _relink(orphan, cache_folder(copy))
        found = Found({}, f"Copies the frames of {', '.join(relinked)} from {orphan.name}, which stays as it is.")
    rebake = (finding.subject,) if kind == "rebake" else False
    task = Treatment(hold=kind == "hold", shutter=kind == "shutter", rebake=rebake, export=True)
    proving = prove(_Copy(source.path, copy), candidate, work, replace(options, repair=False), task)
    proof = yield from portion(proving, 0.6 if is_search else 0.05, 1, "On trial: ")

    brought = frames_in(cache_folder(candidate))
    baked = {each.subject: each for each in simulations_of(bpy.context.scene) if each.is_baked}
    frames = _to_adopt(proof)
    for subject in baked.keys() & relinked:
        frames[subject] = brought.get(baked[subject].frame_name, {})
    nothing = "It changes nothing. Fluid and geometry-nodes bakes are made again only by a commit with Repair ticked."
    description = found.description or " ".join(proof.report.details["repairs"]) or nothing
    return Trial(kind, finding, proof.report, description, found.change, frames, proof.prepared.bakes)


def _tuned(finding: Finding, source: _Copy, work: Path, options: Options) -> Steps[Trial]:
    def is_wanted(each: Finding) -> bool:
        return (each.check, each.subject) == (finding.check, finding.subject)

    tuning = yield from find_fix(source, is_wanted, work / "takes", options)
    if not tuning.faults:
        raise BadInput(f"{finding.subject} no longer has this fault. Validate the scene again.")
    if tuning.unfixed:
        return Trial("tune", finding, tuning.first.report, "", {}, failure=tuning.unfixed[0].cause)
    proof, settings = tuning.best.proof, tuning.best.treatment.settings
    return Trial(
        "tune", finding, proof.report, in_words(settings), {}, _to_adopt(proof), proof.prepared.bakes, settings
    )


def _to_adopt(proof: Proof) -> dict[str, Mapping[int, Path]]:
    """The new frames of the simulations that are baked in the open scene."""
    baked = {each.subject for each in simulations_of(bpy.context.scene) if each.is_baked}
    return {subject: own for subject, own in proof.prepared.exported.items() if subject in baked}


def apply_repair(scene: bpy.types.Scene, trial: Trial) -> Steps[None]:
    """Make the trial's change, and adopt its bakes in place of those that it outdates. What was unbaked stays so."""
    working = OpenScene.now().path
    rebaked = [each for each in simulations_of(scene) if each.subject in trial.report.details["baked"]]
    had_bake = [each for each in rebaked if each.is_baked]
    with replacement(working) as new:
        if trial.kind == "hold":
            insert_held_frame(scene)
        elif trial.kind == "shutter":
            open_shutter_on_frame(scene)
        elif trial.change:
            changes.make(scene, trial.change)
        set_all(scene, trial.settings)
        for simulation in had_bake if trial.kind in ("rebake", "tune") else ():
            simulation.cache.frame_end = max(simulation.cache.frame_end, scene.frame_end)
        with frame_restored(scene):
            baking.empty(scene, [each for each in rebaked if each not in had_bake])
        yield from adopt_bakes(scene, working, new, trial.frames, world=any(each.is_world for each in had_bake))
    adopted = {each.subject for each in had_bake}
    records = trial.bakes
    provenance.keep_records(scene, {subject: records[subject] for subject in adopted & records.keys()})


def _relink(orphan: Path, folder: Path) -> Steps[list[str]]:
    """Copy the frames of each of the scene's caches that has none. Returns their subjects."""
    lost, present = frames_in(orphan), frames_in(folder)
    names = {each.subject: each.frame_name for each in simulations_of(bpy.context.scene) if each.is_baked}
    if not (wanted := {subject: name for subject, name in names.items() if name in lost and name not in present}):
        raise BadInput(f"{orphan} holds no frames that this scene lacks. Validate the scene again.")
    folder.mkdir(exist_ok=True)
    for path in (path for name in wanted.values() for path in lost[name].values()):
        yield Progress(f"Copying from {orphan.name}", 0.05)
        shutil.copyfile(path, folder / path.name)
    return list(wanted)
