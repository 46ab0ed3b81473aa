"""Where a bone or an object stands."""

from bpy.types import Object, PoseBone

from .cast import Cast
from .values import Json, changed_fields, fields, plain

CHANNEL_DEFAULTS = {
    "location": [0, 0, 0],
    "rotation_quaternion": [1, 0, 0, 0],
    "rotation_euler": [0, 0, 0],
    "rotation_axis_angle": [0, 0, 1, 0],
    "scale": [1, 1, 1],
}


def rotation_channel(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")


def channels(owner: Object | PoseBone) -> Json:
    used = ("location", rotation_channel(owner.rotation_mode), "scale")
    return {"rotation_mode": owner.rotation_mode, **changed_fields(owner, {n: CHANNEL_DEFAULTS[n] for n in used})}


def placement(ob: Object, cast: Cast) -> Json:
    # A location is always written: a mesh with no placement at all would be in the armature's space.
    entry = {"name": cast.names[ob], **fields(ob, ["location"]), **channels(ob)}
    if ob.parent:
        entry["parent"] = cast.names[ob.parent]
        if ob.parent == cast.armature and ob.parent_type == "BONE":
            entry["parent_bone"] = ob.parent_bone
        entry["matrix_parent_inverse"] = plain(ob.matrix_parent_inverse)
    return entry
