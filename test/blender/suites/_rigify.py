"""Rigify's human, generated, skinned and animated. Recorded only by name, since its rig is not ours to keep."""

import addon_utils
import bpy
from builders import Case, add_object, animate, chance, rotation_path, vector

TOLERANCE = 1e-3
COUNT = 1
KEYS = (1, 10, 20)
# The switches of limbs and spine, which reach constraints through drivers.
SLIDERS = ("IK_FK", "IK_Stretch", "FK_limb_follow", "neck_follow", "head_follow", "rubber_tweak", "mouth_lock")
SWITCHES = ("pole_vector", "IK_parent", "pole_parent")


def generate_human():
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    rig = bpy.context.object
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.objects.remove(metarig)
    return rig


def add_skin(rng, rig, vertices):
    """Points round the deforming bones, each shared between its bone and that bone's parent."""
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    homes = [bones[index % len(bones)] for index in range(vertices)]
    data = bpy.data.meshes.new("Body")
    data.from_pydata([b.head_local.lerp(b.tail_local, rng.random()) + vector(rng, b.length / 4) for b in homes], [], [])
    body = add_object("Body", data)
    groups = {bone: body.vertex_groups.new(name=bone.name) for bone in bones}
    for index, home in enumerate(homes):
        for bone in filter(groups.__contains__, (home, home.parent)):
            groups[bone].add([index], rng.uniform(0.2, 1), "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


def set_switches(rng, control):
    for name in filter(control.keys().__contains__, SLIDERS):
        for frame in KEYS:
            control[name] = rng.choice((0.0, 1.0, rng.random()))
            control.keyframe_insert(f'["{name}"]', frame=frame)
    for name in filter(control.keys().__contains__, SWITCHES):
        control[name] = type(control[name])(chance(rng))


def animate_controls(rng, rig):
    for control in rig.pose.bones:
        set_switches(rng, control)
        if control.name.startswith(("ORG-", "MCH-", "DEF-", "VIS_")):
            continue
        if not all(control.lock_location):
            animate(rng, control, "location", KEYS, min(control.length, 0.3) / 5)
        if not all(control.lock_rotation):
            animate(rng, control, rotation_path(control), KEYS, 0.12)
        if not all(control.lock_scale) and chance(rng, 0.3):
            animate(rng, control, "scale", KEYS, 0.1)


def build(rng, index):
    rig = generate_human()
    add_skin(rng, rig, 800).modifiers["Armature"].use_deform_preserve_volume = bool(index % 2)
    animate_controls(rng, rig)
    rig.update_tag()
    bpy.context.scene.frame_set(5)
    return Case("human", [1, 4, 13, 20], rig.name)
