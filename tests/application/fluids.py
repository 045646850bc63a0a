"""Tiny fluids, built and baked as an artist would. The application runs this: `--python fluids.py -- TAKE FILE`."""

import sys

import bpy

LAST = 6


def domain_of(add_fluid, path, cache_type):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.frame_end = LAST
    bpy.ops.object.camera_add(location=(0, -12, 1), rotation=(1.57, 0, 0))
    bpy.context.scene.camera = bpy.context.object
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.5)
    bpy.context.object.name = "Source"
    add_fluid()
    bpy.context.object.name = "Domain"
    domain = bpy.context.object.modifiers["Fluid"].domain_settings
    domain.resolution_max, domain.cache_frame_end, domain.cache_directory = 16, LAST, "//fluid"
    domain.cache_type, domain.cache_resumable = cache_type, cache_type == "MODULAR"
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return domain


def unbaked_smoke(path):
    domain_of(bpy.ops.object.quick_smoke, path, "REPLAY")


def smokeless(path):
    unbaked_smoke(path)
    bpy.data.objects["Source"].location.x = 9


def smoke(path):
    domain_of(bpy.ops.object.quick_smoke, path, "ALL")
    bpy.ops.fluid.bake_all()


def played_liquid(path):
    domain_of(bpy.ops.object.quick_liquid, path, "REPLAY").use_mesh = True
    for frame in (*range(1, LAST + 1), 1):
        bpy.context.scene.frame_set(frame)


def resumed_smoke(path):
    domain = domain_of(bpy.ops.object.quick_smoke, path, "MODULAR")
    for domain.cache_frame_end in (LAST // 2, LAST):
        bpy.ops.fluid.bake_data()


def liquid_with_spray(path):
    domain = domain_of(bpy.ops.object.quick_liquid, path, "MODULAR")
    domain.use_mesh = domain.use_spray_particles = True
    for bake in (bpy.ops.fluid.bake_data, bpy.ops.fluid.bake_mesh, bpy.ops.fluid.bake_particles):
        bake()


def move_source(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    bpy.data.objects["Source"].location.x += 0.3


def print_smoke(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    bpy.context.scene.frame_set(LAST)
    played = bpy.data.objects["Domain"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    print("SMOKE", sum(played.modifiers["Fluid"].domain_settings.density_grid[:]))


if __name__ == "__main__":
    globals()[take := sys.argv[-2]](sys.argv[-1])
    if take != "print_smoke":
        bpy.ops.wm.save_mainfile()
