"""Writes a small project for `rigproof check`, and in `later/` the files that replace some of it as the work goes on.

blender -b --factory-startup --python-exit-code 1 --python test/blender/project.py -- FOLDER
"""

import random
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

import builders as make  # noqa: E402

ASSETS, LATER = (Path(sys.argv[-1]) / name for name in ("assets", "later"))
ASSETS.mkdir()
LATER.mkdir()


def character(influences):
    make.clear_scene()
    rng = random.Random("project")
    armature = make.add_armature(rng, 8)
    body = make.add_mesh(rng, armature, 60, "Body", influences)
    body.parent = armature
    for bone in armature.pose.bones:
        make.animate(rng, bone, "rotation_quaternion", (1, 5, 9))
    return rng, armature, body


def export(path):
    bpy.ops.export_scene.gltf(filepath=str(path))


def hero():
    """The export keeps four of the body's eight weights, and lacks a helper mesh."""
    rng, armature, body = character(8)
    helper = make.add_mesh(rng, armature, 12, "Helper, left")
    helper.parent = armature
    bpy.ops.wm.save_as_mainfile(filepath=str(ASSETS / "hero.blend"), copy=True)
    bpy.data.objects.remove(helper)
    export(ASSETS / "hero.glb")
    bpy.data.objects.remove(body)
    export(LATER / "hero-without-body.glb")


def guard():
    """The export is right. The action is linked from a library, which later changes."""
    _, armature, _ = character(4)
    export(ASSETS / "guard.glb")
    action = armature.animation_data.action
    name = action.name
    bpy.data.libraries.write(str(ASSETS / "actions.blend"), {action}, fake_user=True)
    make.action_fcurves(action)[1].keyframe_points[1].co.y += 0.5
    bpy.data.libraries.write(str(LATER / "actions.blend"), {action}, fake_user=True)
    bpy.data.actions.remove(action)
    with bpy.data.libraries.load(str(ASSETS / "actions.blend"), link=True) as (_, linked):
        linked.actions = [name]
    armature.animation_data.action = linked.actions[0]
    bpy.ops.wm.save_as_mainfile(filepath=str(ASSETS / "guard.blend"), copy=True)


hero()
guard()
