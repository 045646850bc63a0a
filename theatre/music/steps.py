"""One step for each sound that has to be made, and one that mixes them all to the book's loudness."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

import soundfile

from ...checks.sound.targets import MIX, Target, as_limits, target_within
from ...core.errors import BadInput
from ...core.files import read_json
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.progress import Progress, Steps
from ...core.project_file import project_limits
from ...production.runner import Builtin, Call, Gate, Pipeline, Step, Toolbox, run
from ...production.sound.regenerating import regenerate_sound
from ..book.cues import Line, Music, Sound
from ..book.model import Book
from ..last_run import original
from . import mixing
from .mixing import Part
from .music_box import RATE, compose
from .voices import judge_voices, spoken_lines

_VOICES = "voices.json"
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


def has_sound(book: Book) -> bool:
    return bool(book.each(Sound) or spoken_lines(book))


def make_music(book: Book, scene: Path, *, commands: bool = False) -> Steps[Report]:
    """Leaves the mix at `mix_path(scene)`. A cue's generator runs only if `commands` is set."""
    steps, parts, mix = [], list[Part](), mix_path(scene).relative_to(scene.parent)
    inputs: dict[str, int] = {}
    cues: list[Sound | Line] = [*book.each(Sound), *spoken_lines(book)]
    for number, cue in enumerate(cues, start=1):
        source = cue.voice if isinstance(cue, Line) else cue.file or cue.command
        sound = str(source if isinstance(source, Path) else mix.with_name(f"{number:02}.wav"))
        if not isinstance(source, Path):
            if source and not commands:
                raise BadInput(f"{book.path}:{cue.line}: this cue runs {source[0]}. If you trust it, add --commands.")
            steps.append(_making(book, cue, source or (), f"{cue.do} {number}", sound))
        index, dip = inputs.setdefault(sound, len(inputs)), cue.dip if isinstance(cue, Music) else 0
        parts.append(Part(kind=cue.do, input=index, start=cue.at, seconds=cue.duration, gain=cue.gain, dip=dip))
    options = {"parts": parts, "seconds": book.duration, "target": astuple(mix_target(book, scene))}
    bounds = {"minimum": {"seconds": book.duration - 0.01}, "maximum": {"seconds": book.duration + 0.01}}
    outputs = str(mix), str(mix.with_name(_VOICES))
    gates = (Gate("sound", file=outputs[0], **bounds),)
    steps.append(Step("mix", builtin="mix", options=options, inputs=tuple(inputs), outputs=outputs, gates=gates))
    return _mixed(book, scene, Pipeline(scene.parent, mix.parent.name, tuple(steps)))


def _mixed(book: Book, scene: Path, pipeline: Pipeline) -> Steps[Report]:
    report = yield from run(pipeline, _TOOLBOX)
    if report.refusals:
        return report
    limits, figures = project_limits(scene), read_json(mix_path(scene).with_name(_VOICES))["voices"]
    return replace(report, findings=(*report.findings, *limits.waived(judge_voices(book, figures, limits))))


def _making(book: Book, cue: Sound | Line, command: Sequence[str], name: str, output: str) -> Step:
    if isinstance(cue, Music) and cue.tune:
        options = {"tune": cue.tune, "seconds": cue.duration, "seed": cue.seed}
        return Step(name, builtin="compose", options=options, outputs=(output,), gates=(Gate("sound"),))
    home = original(book.path).parent
    words = [word.replace("{seconds}", f"{cue.duration:g}") for word in command]
    scripts = tuple(dict.fromkeys(str(home / word) for word in words if len(word) < 200 and (home / word).is_file()))
    own = {"seed": 1, "fields": {"text": cue.text}} if isinstance(cue, Line) else {"seed": cue.seed}
    request = {"command": words, "cwd": str(home), "is_part": not isinstance(cue, Music), **own}
    return Step(name, builtin="generate", options=request, inputs=scripts, outputs=(output,), gates=(Gate("sound"),))


def _compose(call: Call) -> Steps[None]:
    yield Progress("Composing")
    soundfile.write(call.outputs[0], compose(**call.options), RATE, "PCM_16")


def _generate(call: Call) -> Steps[list[Finding]]:
    request = {**call.options, "cwd": Path(call.options["cwd"])}
    report = yield from regenerate_sound(output=call.outputs[0], use_project=False, **request)
    # An effect or a voice is levelled before it is heard, so only the mix is held to what a listener expects.
    told = ("refused",) if request["is_part"] else ("refused", "warning", "not_measured", "passed")
    return [finding for finding in report.findings if finding.status in told]


_TOOLBOX = Toolbox({"compose": Builtin(_compose), "generate": Builtin(_generate), "mix": Builtin(mixing.mix)})
