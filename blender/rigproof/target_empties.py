"""Empties that replace constraint targets outside the document: vertex groups and other armatures' bones."""

from collections import defaultdict

import bpy
from bpy.types import Constraint, Object

from .changes import Changes
from .notes import Notes
from .scene_objects import RigObjects
from .scene_setup import add_to_scene
from .values import Json

TARGET_FIELDS = (("target", "subtarget"), ("pole_target", "pole_subtarget"), ("space_object", "space_subtarget"))
# For each constraint, the settings that the document has in place of its own.
Patches = defaultdict[Constraint, Json]


def has_parts(target: Object) -> bool:
    """Whether a subtarget means anything on it: a bone, or a vertex group."""
    return target.type in ("ARMATURE", "MESH", "LATTICE")


def is_outside(target: Object | None, subtarget: str, armature: Object) -> bool:
    return bool(target and subtarget) and target != armature and has_parts(target)


def add_target_empties(rig: RigObjects, changes: Changes, notes: Notes) -> Patches:
    """Adds empties that copy such targets. Returns the settings that aim each constraint at them instead."""
    patches: Patches = defaultdict(dict)
    for bone in rig.armature.pose.bones:
        for constraint in filter(_can_be_redirected, bone.constraints):
            for field, subfield in TARGET_FIELDS:
                target, subtarget = getattr(constraint, field, None), getattr(constraint, subfield, "")
                if not is_outside(target, subtarget, rig.armature):
                    continue
                follower, patch = _follower(constraint, field, target, subtarget, changes)
                rig.add_object(follower, f"{target.name}: {subtarget}")
                patches[constraint].update(patch, **{field: rig.names[follower], subfield: ""})
                notes.add("Empties replace vertex groups and other armatures' bones", [rig.names[follower]])
    return patches


def _can_be_redirected(constraint: Constraint) -> bool:
    """Copy Transforms sees what other constraints see, but for the owner's orientation and a B-Bone's turn."""
    reads_bent_axes = getattr(constraint, "use_bbone_shape", False) and getattr(constraint, "use_target_z", False)
    return constraint.is_valid and constraint.target_space != "LOCAL_OWNER_ORIENT" and not reads_bent_axes


def _follower(
    constraint: Constraint, field: str, target: Object, subtarget: str, changes: Changes
) -> tuple[Object, Json]:
    follower = add_to_scene(bpy.data.objects.new("Target", None), changes)
    bone = target.pose.bones.get(subtarget) if target.pose else None
    follower.rotation_mode = bone.rotation_mode if bone else "QUATERNION"
    copy = follower.constraints.new("COPY_TRANSFORMS")
    copy.target, copy.subtarget = target, subtarget
    if field != "target":
        return follower, {}
    copy.head_tail = getattr(constraint, "head_tail", 0)
    copy.use_bbone_shape = getattr(constraint, "use_bbone_shape", False)
    if constraint.target_space in ("WORLD", "CUSTOM"):
        return follower, {}
    # The follower's world matrix is then the target's matrix in that space.
    copy.target_space = constraint.target_space
    return follower, {"target_space": "WORLD"}
