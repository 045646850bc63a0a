"""Note with a move that passed what it passed with, for every later commit to judge it by."""

from ...checks.footing import limits
from ...checks.footing.brief import Brief
from ...checks.footing.performance import Performance
from ...checks.footing.phases import runs
from ...scene.footing.accepted import Accepted
from ...scene.footing.shot import Reading
from ...scene.footing.skin import Skin
from .request import Request


def acceptance_of(request: Request, reading: Reading, brief: Brief, result: Performance) -> Accepted:
    """Call it while the shot is open."""
    character, objects = reading.character, reading.shot.scene.objects
    skin = Skin(objects[character.rig], [objects[name] for name in character.meshes])
    shoes, outlines = skin.narrowed(reading.marks.outlines)
    return Accepted(
        move=tuple(brief.move.tolist()),
        turn=request.turn,
        clean=request.clean,
        max_depth=request.max_depth,
        named_terrain=request.choices.terrain,
        terrain=character.terrain,
        headroom=reading.shot.headroom,
        meshes=tuple(mesh.name for mesh in shoes),
        vertices=len(Skin(objects[character.rig], shoes)),
        feet=brief.feet,
        outlines=outlines.tolist(),
        first_frame=int(result.frames[0]),
        stances=[[(run.start, run.stop) for run in runs(foot)] for foot in brief.support.T],
        lowest=result.lowest.round(5).tolist(),
        support_mm=brief.bounds(limits.SUPPORT, brief.feet).tolist(),
        penetration_mm=brief.bounds(limits.PENETRATION, brief.feet).tolist(),
    )
