import stages

from stagecheck.scene.simulations import simulations_of


def test_a_bake_of_over_a_thousand_frames_in_memory_is_counted_whole(tmp_path):
    scene = stages.new_scene(last=1100)
    stages.body("Stone")
    stages.bake_by_hand()
    [world] = simulations_of(scene)
    state = world.state(scene, tmp_path)
    assert (state.frames, state.bad_frames) == (1100, 0)
