"""Writes seeded scenes as rig documents and, with Blender's own exporter, as glTF: NAME.json and NAME.glb or .gltf.

blender -b --factory-startup --python-exit-code 1 --python test/blender/exports.py -- FOLDER SEED
"""

import random
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

import builders as make  # noqa: E402
from rigproof.document import extract  # noqa: E402
from rigproof.values import write_json  # noqa: E402

FOLDER, SEED = Path(sys.argv[-2]), sys.argv[-1]
FRAMES = (1, 5, 9)


def character(rng, influences=4):
    armature = make.add_armature(rng, 8)
    mesh = make.add_mesh(rng, armature, 60, "Body", influences)
    mesh.parent = armature
    for bone in armature.pose.bones:
        make.animate(rng, bone, "rotation_quaternion", FRAMES)
    make.animate(rng, armature.pose.bones[0], "location", FRAMES)
    return armature, mesh


def move(rng, ob):
    make.transform(rng, ob, spread=0, modes=["QUATERNION"])
    ob.scale = [rng.uniform(0.5, 2)] * 3


def hang_prop(rng, armature):
    prop = make.add_mesh(rng, armature, 24, "Prop")
    prop.modifiers.clear()
    prop.vertex_groups.clear()
    prop.parent, prop.parent_type, prop.parent_bone = armature, "BONE", armature.pose.bones[-1].name
    move(rng, prop)


def plain(rng):
    character(rng)


def separate_files(rng):
    character(rng)
    return {"export_format": "GLTF_SEPARATE"}


def placed(rng):
    for ob in character(rng):
        move(rng, ob)


def root_motion(rng):
    make.animate(rng, character(rng)[0], "location", FRAMES)


def constrained(rng):
    armature, _ = character(rng)
    first, *_, last = armature.pose.bones
    track = last.constraints.new("DAMPED_TRACK")
    track.target, track.subtarget = armature, first.name
    armature.data.bones[3].use_inherit_rotation = False


def prop(rng):
    hang_prop(rng, character(rng)[0])


def prop_on_placed_armature(rng):
    armature, _ = character(rng)
    hang_prop(rng, armature)
    move(rng, armature)


def shape_keys(rng):
    make.add_shape_keys(rng, character(rng)[1])


def all_influences(rng):
    character(rng, 8)
    return {"export_all_influences": True}


def z_up(rng):
    character(rng)
    return {"export_yup": False}


def many_weights(rng):
    character(rng, 8)


def preserve_volume(rng):
    character(rng)[1].modifiers["Armature"].use_deform_preserve_volume = True


def bendy(rng):
    for bone in character(rng)[0].data.bones:
        bone.bbone_segments, bone.bbone_curveinx = 6, 0.2


def sheared(rng):
    armature, _ = character(rng)
    make.animate(rng, armature.pose.bones[0], "scale", FRAMES)
    for bone in armature.data.bones:
        bone.inherit_scale = "NONE"


SCENES = (plain, separate_files, placed, root_motion, constrained, prop, prop_on_placed_armature, shape_keys)
SCENES += (all_influences, z_up, many_weights, preserve_volume, bendy, sheared)

for scene in SCENES:
    make.clear_scene()
    settings = scene(random.Random(f"{SEED} {scene.__name__}")) or {}
    bpy.context.scene.frame_set(1)
    write_json(str(FOLDER / f"{scene.__name__}.json"), extract(frames=list(FRAMES)))
    bpy.ops.export_scene.gltf(filepath=str(FOLDER / scene.__name__), **settings)
