"""The settings of bones and the places of objects, without the fields that stand at Blender's defaults."""

from bpy.types import Object, PoseBone, bpy_struct

from .scene_objects import RigObjects
from .values import Json, changed_fields, fields, plain

CHANNEL_DEFAULTS = {
    "location": [0, 0, 0],
    "rotation_quaternion": [1, 0, 0, 0],
    "rotation_euler": [0, 0, 0],
    "rotation_axis_angle": [0, 0, 1, 0],
    "scale": [1, 1, 1],
}
DELTA_DEFAULTS = {f"delta_{name}": value for name, value in CHANNEL_DEFAULTS.items()}
_ALONG_BONE = {"parent_bone_head_tail_factor": 1}  # From Blender 5.2.
INHERITANCE_FLAGS = ("use_inherit_rotation", "inherit_scale", "use_local_location")
_FLAGS = {
    "use_inherit_rotation": True,
    "inherit_scale": "FULL",
    "use_local_location": True,
    "use_connect": False,
    "use_deform": True,
    "use_relative_parent": False,
    "use_envelope_multiply": False,
}
_HANDLES = ("bbone_custom_handle_start", "bbone_custom_handle_end")
_ENVELOPE = ("head_radius", "tail_radius", "envelope_distance", "envelope_weight")
BBONE_POSE = {
    **{f"bbone_{name}": 0 for name in ("curveinx", "curveinz", "curveoutx", "curveoutz", "rollin", "rollout")},
    **{f"bbone_ease{end}": 0 for end in ("in", "out")},
    **{f"bbone_scale{end}": [1, 1, 1] for end in ("in", "out")},
}
_BBONE_REST = {
    **BBONE_POSE,
    **{f"bbone_ease{end}": 1 for end in ("in", "out")},
    **{f"bbone_handle_type_{end}": "AUTO" for end in ("start", "end")},
    **{f"bbone_handle_use_scale_{end}": [False, False, False] for end in ("start", "end")},
    **{f"bbone_handle_use_ease_{end}": False for end in ("start", "end")},
    "bbone_segments": 1,
    "bbone_mapping_mode": "STRAIGHT",
    "use_endroll_as_inroll": False,
    "use_scale_easing": False,
}
IK_DEFAULTS = {
    "ik_stretch": 0,
    **{f"lock_ik_{axis}": False for axis in "xyz"},
    **{f"use_ik_limit_{axis}": False for axis in "xyz"},
    **{f"ik_stiffness_{axis}": 0 for axis in "xyz"},
    **{f"ik_min_{axis}": -3.1415927 for axis in "xyz"},
    **{f"ik_max_{axis}": 3.1415927 for axis in "xyz"},
}


def rotation_channel(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")


def channels(owner: Object | PoseBone) -> Json:
    used = ("location", rotation_channel(owner.rotation_mode), "scale")
    return {"rotation_mode": owner.rotation_mode, **changed_fields(owner, {n: CHANNEL_DEFAULTS[n] for n in used})}


def placement(ob: Object, rig: RigObjects) -> Json:
    # A location is always written: a mesh with no placement at all would be in the armature's space.
    return {"name": rig.names[ob], **parenting(ob, rig), **fields(ob, ["location"]), **channels(ob)}


def parenting(ob: Object, rig: RigObjects) -> Json:
    if not ob.parent:
        return {}
    bone = {"parent_bone": ob.parent_bone, **changed_fields(ob, _ALONG_BONE)} if ob.parent_type == "BONE" else {}
    return {"parent": rig.names[ob.parent], **bone, "matrix_parent_inverse": plain(ob.matrix_parent_inverse)}


def follows_its_parent(ob: Object, rig: RigObjects, animated: set[bpy_struct]) -> bool:
    """Whether its world matrix is just parent x parent inverse x basis, with a parent that a document has."""
    if ob.rigid_body or any(c.is_valid and (c in animated or (not c.mute and c.influence)) for c in ob.constraints):
        return False
    if not ob.parent:
        return True
    if ob.parent_type == "BONE":
        return ob.parent == rig.armature and ob.parent_bone in rig.armature.data.bones
    is_on_path = ob.parent.type == "CURVE" and ob.parent.data.use_path
    return not is_on_path and not ob.parent_type.startswith("VERTEX")


def bone_entries(armature: Object, meshes: list[Json]) -> list[Json]:
    bones = armature.pose.bones
    with_envelopes = (
        any(mesh.get("modifier", {}).get("use_bone_envelopes") for mesh in meshes)
        or any(bone.bone.use_envelope_multiply for bone in bones)
        or any(getattr(c, "use_bone_envelopes", False) for bone in bones for c in bone.constraints)
    )
    return [_bone_entry(bone, with_envelopes) for bone in bones]


def _bone_entry(pose_bone: PoseBone, with_envelopes: bool) -> Json:
    bone = pose_bone.bone
    entry = {
        "name": bone.name,
        "parent": bone.parent.name if bone.parent else None,
        **fields(bone, ("matrix_local", "length")),
        **changed_fields(bone, _FLAGS),
        **channels(pose_bone),
        **(fields(bone, _ENVELOPE) if with_envelopes else {}),
        **changed_fields(pose_bone, IK_DEFAULTS),
        **changed_fields(bone, _BBONE_REST),
        **{name: handle.name for name in _HANDLES if (handle := getattr(bone, name))},
    }
    if pose := changed_fields(pose_bone, BBONE_POSE):
        entry["pose"] = pose
    return entry
