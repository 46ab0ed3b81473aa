"""A bone whose inheritance flags are animated, as hinge switches do."""

from bpy.types import PoseBone
from mathutils import Matrix

from .changes import Changes
from .values import Json, fields
from .watching import evaluated

INHERITANCE_FLAGS = ("use_inherit_rotation", "inherit_scale", "use_local_location")


def basis_under(flags: Json, pose_bone: PoseBone) -> Matrix:
    """The basis that would put the bone where it is now, before its constraints, if it had these flags."""
    bone = pose_bone.bone
    if fields(bone, INHERITANCE_FLAGS) == flags:
        return pose_bone.matrix_basis.copy()
    parent = {}
    if bone.parent:
        posed = evaluated(pose_bone.id_data).pose.bones[bone.parent.name]
        parent = {"parent_matrix": posed.matrix.copy(), "parent_matrix_local": bone.parent.matrix_local}
    pose = bone.convert_local_to_pose(pose_bone.matrix_basis, bone.matrix_local, **parent)
    with Changes() as changes:
        for name, value in flags.items():
            changes.set(bone, name, value)
        return bone.convert_local_to_pose(pose, bone.matrix_local, **parent, invert=True)
