"""Saves the small .blend files that the extractor's and the add-on's tests open.

blender -b --factory-startup --python-exit-code 1 --python test/blender/files.py -- FOLDER
"""

import random
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from builders import (  # noqa: E402
    add_armature,
    add_empty,
    add_mesh,
    add_object,
    add_shape_keys,
    animate,
    clear_scene,
    drive,
    put_away,
)

FOLDER = Path(sys.argv[-1])


def character(rng, name="Hero"):
    """Two actions that fit, "Walk" (1 to 12, active) and "Wave" (-2 to 5)."""
    armature = add_armature(rng, ["Hips", "Spine", "Head"], name, chain=True)
    mesh = add_mesh(rng, armature, 6, f"{name} body")
    animate(rng, armature.pose.bones["Head"], "rotation_quaternion", (-2, 5))
    put_away(armature, "Wave")
    animate(rng, armature.pose.bones["Hips"], "location")
    armature.animation_data.action.name = "Walk"
    return armature, mesh


def empty(rng):
    add_empty(rng)


def hero(rng):
    other = add_armature(rng, ["Wing"], "Bird")
    animate(rng, other.pose.bones[0], "location")
    put_away(other, "Fly")
    character(rng)


def twins(rng):
    character(rng, "Left")
    character(rng, "Right")


def armed(rng):
    """A sword with its own armature on the hero's head, a rigid gem on the sword, and a shield held by a constraint."""
    hero, _ = character(rng)
    for name in ("Sword", "Shield"):
        weapon = add_armature(rng, [f"{name} grip"], name)
        add_mesh(rng, weapon, 3, f"{name} mesh").parent = weapon
        animate(rng, weapon.pose.bones[0], "location")
        weapon.animation_data.action.name = f"{name} shake"
    sword, shield = bpy.data.objects["Sword"], bpy.data.objects["Shield"]
    sword.parent, sword.parent_type, sword.parent_bone = hero, "BONE", "Head"
    holding = shield.constraints.new("COPY_TRANSFORMS")
    holding.target, holding.subtarget = hero, "Head"
    gem = add_mesh(rng, sword, 3, "Gem")
    gem.modifiers.clear()
    gem.parent, gem.parent_type, gem.parent_bone = sword, "BONE", "Sword grip"
    add_armature(rng, 1, "Unused")


def quad(rng):
    """Two faces with their own materials and UVs, and a Subdivision after the skinning."""
    data = bpy.data.meshes.new("Quad")
    data.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [(0, 1, 2), (0, 2, 3)])
    data.uv_layers.new().data.foreach_set("uv", [0, 0, 0.5, 0, 0.5, 0.5, 0.25, 0.25, 1, 1, 0, 1])
    for name in ("Skin", "Cloth"):
        data.materials.append(bpy.data.materials.new(name))
    data.polygons[0].material_index = 1
    ob = add_object("Quad", data)
    ob.modifiers.new("Armature", "ARMATURE").object = add_armature(rng, 1)
    ob.modifiers.new("Smooth it", "SUBSURF")
    ob.vertex_groups.new(name="Bone0").add(range(4), 1, "REPLACE")


def scripted(rng):
    """If its Python ran, it would leave a file beside itself. Blender takes `len` for harmless, and not `str`."""
    armature, mesh = character(rng)
    marker = repr(str(FOLDER / "ran"))
    text = bpy.data.texts.new("start.py")
    text.write(f"open({marker}, 'w')")
    text.use_module = True
    drive(add_shape_keys(rng, mesh)[0], "value", -1, armature, "location.x", f"open({marker}, 'w').write('')")
    drive(armature.pose.bones["Spine"], "location", 0, armature, "location.x", "len([value])")
    drive(armature.pose.bones["Head"], "location", 0, armature, "location.x", "len(str(10))")
    drive(armature.data.bones["Spine"], "hide", -1, armature, "location.x", "len(str(value)) > 9")


def unkeyable(rng):
    armature, _ = character(rng)
    drive(armature.data.bones["Spine"], "envelope_weight", -1, armature, 'pose.bones["Hips"].location.x', "1 + value")


def pivot(rng):
    armature, _ = character(rng)
    constraint = armature.pose.bones["Spine"].constraints.new("PIVOT")
    constraint.target, constraint.rotation_range = add_empty(rng), "ALWAYS_ACTIVE"
    animate(rng, armature.pose.bones["Spine"], "rotation_quaternion")


def pivot_in_chain(rng):
    pivot(rng)
    reach = bpy.data.objects["Hero"].pose.bones["Head"].constraints.new("IK")
    reach.target = add_empty(rng, reach=0.5)


def keyed_chain(rng):
    armature, _ = character(rng)
    reach = armature.pose.bones["Spine"].constraints.new("IK")
    reach.target = add_empty(rng, reach=0.5)
    for frame in (1, 6):
        reach.use_tail = frame == 1
        reach.keyframe_insert("use_tail", frame=frame)


def broken(rng):
    armature, _ = character(rng)
    hips, spine, head = armature.pose.bones
    lost = hips.constraints.new("COPY_ROTATION")
    lost.target, lost.subtarget = armature, "Deleted bone"
    spine.constraints.new("SHRINKWRAP")
    head.constraints.new("IK").target = add_armature(rng, 1, "Other")
    stale = head.constraints.new("COPY_SCALE")
    stale.target, stale.subtarget = add_empty(rng), "Hips"


def itasc(rng):
    armature, _ = character(rng)
    armature.pose.ik_solver = "ITASC"
    armature.pose.ik_param.mode = "ANIMATION"
    reach = armature.pose.bones["Head"].constraints.new("IK")
    reach.target, reach.chain_count = add_empty(rng, reach=0.5), 2


def action_constraint(rng):
    armature, _ = character(rng)
    constraint = armature.pose.bones["Head"].constraints.new("ACTION")
    constraint.action, constraint.frame_start, constraint.frame_end = bpy.data.actions["Wave"], -2, 5
    constraint.use_eval_time, constraint.eval_time = True, 0.5


def linked(rng):
    """The hero from another file, beside a local object of the same name."""
    with bpy.data.libraries.load(str(FOLDER / "hero.blend"), link=True) as (_, wanted):
        wanted.objects, wanted.actions = ["Hero", "Hero body"], ["Wave"]
    wanted.actions[0].use_fake_user = True
    for ob in wanted.objects:
        bpy.context.scene.collection.objects.link(ob)
    add_empty(rng, "Hero body").parent = wanted.objects[0]
    image = bpy.data.images.new("Skin", 1, 1)
    image.source, image.filepath, image.use_fake_user = "FILE", str(FOLDER / "skin.png"), True


def lost_link(rng):
    character(rng, "Local")
    with bpy.data.libraries.load(str(FOLDER / "quad.blend"), link=True) as (_, wanted):
        wanted.objects = ["Quad"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    bpy.data.libraries[0].filepath = "//gone.blend"


def editing(rng):
    """Saved in Edit Mode and Rest Position."""
    armature, _ = character(rng)
    armature.data.pose_position = "REST"
    bpy.ops.object.mode_set(mode="EDIT")


CONSTRAINED = (pivot, pivot_in_chain, keyed_chain, broken, itasc, action_constraint)
for build in (empty, hero, twins, armed, quad, scripted, unkeyable, *CONSTRAINED, linked, lost_link, editing):
    clear_scene()
    build(random.Random(1))
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{build.__name__}.blend"), copy=True)
    bpy.data.batch_remove([*bpy.data.texts, *bpy.data.images, *bpy.data.libraries])
