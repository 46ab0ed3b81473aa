"""Scenes with a common fault, exported before and after following the fix that the report gives.

blender -b --factory-startup --python test/blender/advice.py -- FOLDER

Each scene is a generator. It yields the exporter's options with the fault in place, follows the fix, and yields again.
Writes NAME.before.json and NAME.after.json, each beside its .glb or .fbx.
"""

import math
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import action_fcurves, add_object, clear_scene, editing, put_away  # noqa: E402
from rigproof.document import extract  # noqa: E402
from rigproof.values import write_json  # noqa: E402

BONES = 6
GLB = {}
FBX = {"fbx": True, "bake_anim_simplify_factor": 0}


def character(reach=0.45):
    """A bending column. A vertex is weighted to the bones within `reach` of it, and each bone is 0.3 long."""
    rig = add_object("Rig", bpy.data.armatures.new("Rig"))
    with editing(rig) as bones:
        for index in range(BONES):
            bone = bones.new(f"Bone{index}")
            bone.head, bone.tail = (0, 0, 0.3 * index), (0, 0, 0.3 * (index + 1))
            bone.parent = bones.get(f"Bone{index - 1}")
    key(rig, range(BONES))
    rig.animation_data.action.name = "Bend"
    return rig, column(rig, "Body", reach)


def key(rig, bones):
    for frame, angle in ((1, 0), (12, 0.5), (30, -0.2)):
        for index in bones:
            bone = rig.pose.bones[f"Bone{index}"]
            bone.rotation_mode = "XYZ"
            bone.rotation_euler = (angle, 0.6 * angle, 0.1 * index * angle)
            bone.keyframe_insert("rotation_euler", frame=frame)


def column(rig, name, reach=0.45):
    turns = [math.tau * side / 6 for side in range(6)]
    points = [(0.3 + 0.1 * math.cos(turn), 0.12 * math.sin(turn), 0.15 * ring) for ring in range(13) for turn in turns]
    faces = [(at, at - at % 6 + (at + 1) % 6, at - at % 6 + (at + 1) % 6 + 6, at + 6) for at in range(72)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    body = add_object(name, mesh)
    for index in range(BONES):
        group = body.vertex_groups.new(name=f"Bone{index}")
        for vertex, (_, _, z) in enumerate(points):
            weight = 1 - abs(z - 0.3 * index - 0.14) / reach
            if weight > 0.01:
                group.add([vertex], weight, "REPLACE")
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


def activate(ob):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == ob)
    bpy.context.view_layer.objects.active = ob


def before_the_armature(body, kind):
    body.modifiers.new(kind.title(), kind)
    body.modifiers.move(len(body.modifiers) - 1, 0)


def many_weights():
    _, body = character(reach=1.2)
    yield GLB
    activate(body)
    bpy.ops.object.vertex_group_limit_total(group_select_mode="ALL", limit=4)
    bpy.ops.object.vertex_group_normalize_all(group_select_mode="ALL", lock_active=False)
    yield GLB


def preserve_volume():
    _, body = character()
    body.modifiers["Armature"].use_deform_preserve_volume = True
    yield GLB
    body.modifiers["Armature"].use_deform_preserve_volume = False
    yield GLB


def bendy_bones():
    rig, _ = character()
    rig.data.bones["Bone2"].bbone_segments = 6
    rig.data.bones["Bone2"].bbone_curveinx = 0.1
    rig.pose.bones["Bone2"].bbone_curveoutx = 0.3
    yield GLB
    rig.data.bones["Bone2"].bbone_segments = 1
    yield GLB


def thinned_keys():
    character()
    yield {**FBX, "bake_anim_simplify_factor": 10}
    yield FBX


def coarse_sampling():
    character()
    yield {"export_frame_step": 4}
    yield {"export_frame_step": 1}


def unapplied_mirror():
    _, body = character()
    before_the_armature(body, "MIRROR")
    yield GLB
    yield {"export_apply": True}


def mirror_beside_shape_keys():
    rig, body = character()
    before_the_armature(body, "MIRROR")
    face = column(rig, "Face")
    face.location.y = 0.5
    face.shape_key_add(name="Basis")
    face.shape_key_add(name="Smile").data[3].co.x += 0.1
    yield GLB
    activate(body)
    bpy.ops.object.modifier_apply(modifier="Mirror")
    yield GLB


def modifier_after_the_armature():
    _, body = character()
    body.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    yield {"export_apply": True, "export_all_influences": True}
    body.modifiers.move(1, 0)
    yield {"export_apply": True, "export_all_influences": True}


def disabled_mesh():
    rig, _ = character()
    straps = column(rig, "Straps")
    straps.location.y = 0.5
    before_the_armature(straps, "MIRROR")
    straps.hide_viewport = True
    yield {"export_apply": True}
    straps.hide_viewport = False
    yield {"export_apply": True}


def shape_keys_dropped():
    _, body = character()
    body.shape_key_add(name="Basis")
    body.shape_key_add(name="Smile").data[3].co.x += 0.1
    yield {"export_morph": False}
    yield GLB


def stretched_parent():
    rig, _ = character()
    rig.pose.bones["Bone1"].scale = (1, 1.5, 1)
    rig.data.bones["Bone2"].inherit_scale = "NONE"
    yield GLB
    rig.pose.bones["Bone1"].scale = (1.5, 1.5, 1.5)
    yield GLB


def rest_position():
    rig, _ = character()
    rig.data.pose_position = "REST"
    yield GLB
    rig.data.pose_position = "POSE"
    yield GLB


def no_slot():
    rig, _ = character()
    slot, rig.animation_data.action_slot = rig.animation_data.action_slot, None
    yield GLB
    rig.animation_data.action_slot = slot
    yield GLB


def curve_of_a_deleted_bone():
    rig, _ = character()
    action = put_away(rig, "Old")
    action_fcurves(action)[0].data_path = 'pose.bones["Gone"].rotation_euler'
    key(rig, range(BONES))
    yield FBX
    curves = action.layers[0].strips[0].channelbags[0].fcurves
    curves.remove(curves[0])
    key_every_channel(rig, action)
    yield FBX


def key_every_channel(rig, action):
    earlier, rig.animation_data.action = rig.animation_data.action, action
    rig.animation_data.action_slot = action.slots[0]
    bpy.context.scene.frame_set(1)
    for bone in rig.pose.bones:
        bone.keyframe_insert("rotation_euler", frame=1)
    rig.animation_data.action = earlier


def unkeyed_channels():
    rig, _ = character()
    put_away(rig, "Bend")
    key(rig, [0])
    nod = rig.animation_data.action
    nod.name = "Nod"
    rig.pose.bones["Bone3"].rotation_euler.x = 0.4
    yield {"export_reset_pose_bones": False}
    key_every_channel(rig, nod)
    yield {"export_reset_pose_bones": False}


def unsampled_constraint():
    rig, _ = character()
    follow = rig.pose.bones["Bone4"].constraints.new("COPY_ROTATION")
    follow.target, follow.subtarget = rig, "Bone1"
    for curve in action_fcurves(rig.animation_data.action):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    yield {"export_force_sampling": False}
    yield {"export_force_sampling": True}


def text():
    rig, _ = character()
    rig.data.bones["Bone4"].envelope_distance = 3
    sign = add_object("Sign", bpy.data.curves.new("Sign", "FONT"))
    sign.data.body, sign.parent, sign.location.z = "I", rig, 1.3
    modifier = sign.modifiers.new("Armature", "ARMATURE")
    modifier.object, modifier.use_bone_envelopes = rig, True
    yield GLB
    activate(sign)
    bpy.ops.object.convert(target="MESH")
    sign = bpy.data.objects["Sign"]
    sign.vertex_groups.new(name="Bone4").add(range(len(sign.data.vertices)), 1, "REPLACE")
    sign.modifiers.new("Armature", "ARMATURE").object = rig
    yield GLB


SCENES = (
    many_weights,
    preserve_volume,
    bendy_bones,
    thinned_keys,
    coarse_sampling,
    unapplied_mirror,
    mirror_beside_shape_keys,
    modifier_after_the_armature,
    disabled_mesh,
    shape_keys_dropped,
    stretched_parent,
    rest_position,
    no_slot,
    curve_of_a_deleted_bone,
    unkeyed_channels,
    unsampled_constraint,
    text,
)

for scene in SCENES:
    clear_scene()
    for stage, given in zip(("before", "after"), scene(), strict=True):
        path, options = f"{sys.argv[-1]}/{scene.__name__}.{stage}", dict(given)
        bpy.context.scene.frame_set(1)
        write_json(f"{path}.json", extract())
        if options.pop("fbx", False):
            bpy.ops.export_scene.fbx(filepath=f"{path}.fbx", **options)
        else:
            bpy.ops.export_scene.gltf(filepath=f"{path}.glb", **options)
