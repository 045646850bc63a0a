"""What Blender does for a film, in workers. None of it writes into the version that it films."""

from ...cache_io.save_as import open_at
from ...core.errors import BadInput
from ...core.progress import Progress, Steps
from ...production.movies.jobs import aim_output, open_to_play, shot_of, still
from ...production.movies.messages import Shot
from .messages import RenderFrames, SurveyShot


def survey(job: SurveyShot) -> Shot:
    scene = open_at(job.blend, job.blend)
    if not scene.camera:
        raise BadInput(f"{job.blend.name} has no camera to film with.")
    return shot_of(scene)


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
