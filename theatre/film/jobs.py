"""What Blender does for a film, in workers. None of it writes into the version that it films."""

from ...cache_io.save_as import open_at
from ...core.errors import BadInput
from ...core.progress import Progress, Steps
from ...production.movies.jobs import aim_output, open_to_play, shot_of, still
from ...production.movies.subtitles import one_at_a_time
from ...scene.playbill import playbill_of
from .messages import RenderFrames, Survey, SurveyShot


def survey(job: SurveyShot) -> Survey:
    scene = open_at(job.blend, job.blend)
    if not scene.camera:
        raise BadInput(f"{job.blend.name} has no camera to film with.")
    shot, playbill = shot_of(scene), playbill_of(scene)

    def time(frame: int) -> int:
        return round((min(max(frame, shot.first), shot.last + 1) - shot.first) * 1000 * shot.rate[1] / shot.rate[0])

    lines = [line for line, _ in playbill.lines] if playbill else []
    return Survey(shot, one_at_a_time((time(line.first), time(line.end), line.caption) for line in lines))


def render(job: RenderFrames) -> Steps[None]:
    scene = open_to_play(job.blend, job.scripts)
    aim_output(scene, job.size, "PNG")
    scene.render.use_persistent_data, scene.render.use_sequencer = True, False
    if job.samples:
        scene.cycles.samples = scene.eevee.taa_render_samples = job.samples
    for done, frame in enumerate(job.frames):
        yield Progress(f"Rendering frame {frame}", done / len(job.frames))
        scene.frame_set(frame)
        still(scene, job.folder / f"{frame:06}.png")
