"""After a refusal the whole candidate stays, until the next commit."""

import bpy
import stages

import stagecheck
from stagecheck.core.files import read_json
from stagecheck.production.gate.refused_candidate import REFUSAL, refused_candidate


def test_refused_candidate_plays_its_bake_and_goes_with_the_next_accepted_commit(tmp_path):
    stages.new_scene(last=8)
    stages.draw(stages.curtain(), 3, 8, metres=0.1)
    stages.move(rod := stages.puppet(), 3, 3, 8)
    shot = stages.save(tmp_path / "shot.blend")
    assert refused_candidate(shot) is None

    report = stagecheck.commit(shot)
    kept = refused_candidate(shot)
    assert (
        report.refusals
        and {**read_json(kept.with_name(REFUSAL)), "kept_mb": report.details["kept_mb"]} == report.to_json()
    )

    stages.move(rod, 0.01, 3, 8)
    stages.save(shot)
    as_refused = stages.played("Curtain", kept)
    assert stages.cache_of(bpy.data.objects["Curtain"]).is_baked
    assert stagecheck.commit(shot).version == "v0001"
    assert refused_candidate(shot) is None
    assert (stages.played("Curtain", stagecheck.Store.beside(shot).blend("v0001")) == as_refused).all()
