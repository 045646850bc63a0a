"""One step for each music cue that has to be made, and one that mixes them all to the book's loudness."""

from dataclasses import astuple, replace
from pathlib import Path

import soundfile

from ...checks.sound.targets import MIX, Target, as_limits, target_within
from ...core.errors import BadInput
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.progress import Progress, Steps
from ...core.project_file import project_limits
from ...core.scratch import scratch
from ...production.runner import Builtin, Call, Gate, Pipeline, Step, Toolbox, run
from ...production.sound.measuring import measure_sound
from ...production.sound.mixing import Act, mix_acts
from ...production.sound.normalising import normalise_sound
from ...production.sound.regenerating import regenerate_sound
from ..book.model import Book, Music
from ..last_run import original
from .music_box import RATE, compose

_FADE_OUT_SECONDS = 0.5
_ANY_LOUDNESS_LU = 70


def mix_path(scene: Path) -> Path:
    return scene.with_suffix(".music") / "mix.flac"


def mix_target(book: Book, scene: Path) -> Target:
    """What the commit will ask of the mix. With a waiver, it comes as near as it can, and the commit judges that."""
    own = Target(book.film.loudness, name="the book's loudness")
    limits = Limits(as_limits(own)).over(project_limits(scene))
    target = target_within(limits, own, MIX) or own
    is_waived = any(waiver.check == "loudness" for waiver in limits.waivers_for(MIX))
    is_waived |= limits.severity.get("loudness") in ("off", "warning")
    return replace(target, tolerance_lu=_ANY_LOUDNESS_LU) if is_waived else target


def make_music(book: Book, scene: Path, *, commands: bool = False) -> Steps[Report]:
    """Leaves the mix at `mix_path(scene)`. A cue's `command` runs only if `commands` is set."""
    steps, sounds, mix = [], [], mix_path(scene).relative_to(scene.parent)
    for number, cue in enumerate(book.each(Music), start=1):
        sounds.append(str(cue.file or mix.with_name(f"{number:02}.wav")))
        if cue.command and not commands:
            raise BadInput(f"{book.path}:{cue.line}: this cue runs {cue.command[0]}. If you trust it, add --commands.")
        if not cue.file:
            steps.append(_making(book, cue, f"music {number}", sounds[-1]))
    spans = [(cue.at, cue.duration) for cue in book.each(Music)]
    options = {"spans": spans, "seconds": book.duration, "target": astuple(mix_target(book, scene))}
    length = Gate("sound", minimum={"seconds": book.duration - 0.01}, maximum={"seconds": book.duration + 0.01})
    inputs = tuple(dict.fromkeys(sounds))
    options["order"] = [inputs.index(sound) for sound in sounds]
    steps.append(Step("mix", builtin="mix", options=options, inputs=inputs, outputs=(str(mix),), gates=(length,)))
    return run(Pipeline(scene.parent, mix.parent.name, tuple(steps)), _TOOLBOX)


def _making(book: Book, cue: Music, name: str, output: str) -> Step:
    if cue.tune:
        options = {"tune": cue.tune, "seconds": cue.duration, "seed": cue.seed}
        return Step(name, builtin="compose", options=options, outputs=(output,), gates=(Gate("sound"),))
    home = original(book.path).parent
    words = [word.replace("{seconds}", f"{cue.duration:g}") for word in cue.command or ()]
    scripts = tuple(dict.fromkeys(str(home / word) for word in words if len(word) < 200 and (home / word).is_file()))
    request = {"command": words, "seed": cue.seed, "cwd": str(home)}
    return Step(name, builtin="generate", options=request, inputs=scripts, outputs=(output,), gates=(Gate("sound"),))


def _compose(call: Call) -> Steps[None]:
    yield Progress("Composing")
    soundfile.write(call.outputs[0], compose(**call.options), RATE, "PCM_16")


def _generate(call: Call) -> Steps[list[Finding]]:
    seed, cwd = call.options["seed"], Path(call.options["cwd"])
    report = yield from regenerate_sound(
        call.options["command"], call.outputs[0], seed=seed, cwd=cwd, use_project=False
    )
    return [finding for finding in report.findings if finding.status != "open"]


def _mix(call: Call) -> Steps[list[Finding]]:
    """Level the cues against one another, mix them, and bring the whole to its target."""
    target, acts = Target(*call.options["target"]), []
    for index, (start, seconds) in zip(call.options["order"], call.options["spans"], strict=True):
        figures = (yield from measure_sound(call.inputs[index])).figures
        gain_db = target.lufs - figures.integrated_lufs if figures and figures.integrated_lufs is not None else 0
        acts.append(Act(call.inputs[index], start, seconds, gain_db, fade_out=_FADE_OUT_SECONDS))
    with scratch() as work:
        rough = work / "mix.wav"
        report = yield from mix_acts(acts, rough, seconds=call.options["seconds"], use_project=False)
        if not report.refusals:
            report = yield from normalise_sound(rough, call.outputs[0], target)
    return [finding for finding in report.findings if finding.status != "open"]


_TOOLBOX = Toolbox({"compose": Builtin(_compose), "generate": Builtin(_generate), "mix": Builtin(_mix)})
