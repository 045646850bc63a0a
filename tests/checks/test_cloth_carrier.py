import bpy
import pytest
from stages import add, bake_by_hand, curtain, judged, move, new_scene


def hook(sheet):
    traveller = sheet.modifiers["Hook"].object
    return lambda metres: move(traveller, metres, 4, 20)


def parent(sheet):
    sheet.modifiers.remove(sheet.modifiers["Hook"])
    sheet.parent = add("Pole")
    return lambda metres: move(sheet.parent, metres, 4, 20)


def armature(sheet):
    rig = add("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Pins").tail.y = 1
    bpy.ops.object.mode_set(mode="OBJECT")
    sheet.modifiers.remove(sheet.modifiers["Hook"])
    sheet.modifiers.new("Armature", "ARMATURE").object = rig
    sheet.modifiers.move(1, 0)
    return lambda metres: move(rig.pose.bones["Pins"], metres, 4, 20)


def shape_key(sheet):
    sheet.shape_key_add()
    drawn = sheet.shape_key_add(name="Drawn")
    for point in drawn.data:
        point.co.x += 1

    def animate(metres):
        for frame, drawn.value in ((4, 0), (20, metres)):
            drawn.keyframe_insert("value", frame=frame)

    return animate


@pytest.mark.parametrize("carrier", [hook, parent, armature, shape_key])
def test_fabric_is_measured_against_every_kind_of_carrier(carrier):
    new_scene()
    animate = carrier(curtain())
    animate(0.5)
    bake_by_hand()
    finding = judged("cloth_carrier")["Curtain"]
    assert (finding.status, finding.measured) == ("passed", pytest.approx(0, abs=0.01))
    assert any(name.startswith(carrier.__name__.replace("_", " ")) for name in finding.details["carriers"])

    animate(0.2)
    finding = judged("cloth_carrier")["Curtain"]
    assert (finding.status, finding.measured) == ("refused", pytest.approx(300, abs=0.01))


def test_modifiers_around_the_cloth_do_not_hide_its_pins_and_are_left_as_they_were():
    new_scene()
    sheet = curtain(cuts=3)
    sheet.modifiers.new("Finer", "SUBSURF").subdivision_type = "SIMPLE"
    sheet.modifiers.move(2, 1)
    thickness = sheet.modifiers.new("Thickness", "SOLIDIFY")
    hook(sheet)(0.5)
    bake_by_hand()
    objects = len(bpy.data.objects)
    finding = judged("cloth_carrier")["Curtain"]
    assert (finding.status, finding.details["pins"]) == ("passed", 7)
    assert thickness.show_viewport
    assert len(bpy.data.objects) == objects


def test_pins_that_are_let_go_are_not_held_against_the_cloth():
    new_scene()
    sheet = curtain()
    release = sheet.modifiers.new("Release", "VERTEX_WEIGHT_MIX")
    release.vertex_group_a, release.mix_set = "Pins", "ALL"
    release.driver_add("mask_constant").driver.expression = "frame > 10"
    sheet.modifiers.move(2, 1)
    bake_by_hand()
    assert judged("cloth_carrier")["Curtain"].status == "passed"


def test_cloth_without_pins_is_not_measured():
    new_scene()
    curtain().modifiers["Cloth"].settings.vertex_group_mass = ""
    assert judged("cloth_carrier")["Curtain"].status == "not_measured"
