"""An armature's bones, without the fields that stand at Blender's defaults."""

from bpy.types import Bone, Object, PoseBone

from .placement import channels
from .values import Json, changed_fields, fields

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
        **_custom_handles(bone),
    }
    if pose := changed_fields(pose_bone, BBONE_POSE):
        entry["pose"] = pose
    return entry


def _custom_handles(bone: Bone) -> Json:
    handles = {name: getattr(bone, name) for name in ("bbone_custom_handle_start", "bbone_custom_handle_end")}
    return {name: handle.name for name, handle in handles.items() if handle}
