"""Where the document gives a constraint other settings than it has in the file."""

from collections import defaultdict
from collections.abc import Iterator

import bpy
from bpy.types import Constraint, Object, PoseBone

from .actions import Take
from .channel import channel_of
from .fcurves import fcurve_entry, is_empty
from .notes import Notes
from .references import pointed_at
from .scene_objects import RigObjects, unique_name
from .scene_setup import Changes, add_to_scene
from .unmodelled import MODELLED
from .values import Json, fields, floats
from .watching import evaluated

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


def fix_constraints(armature: Object, patches: Patches, notes: Notes) -> None:
    """Patches those that Blender reads differently from how they are set."""
    for bone, constraint in ((b, c) for b in armature.pose.bones for c in b.constraints):
        patch, kind, target = patches[constraint], constraint.type, getattr(constraint, "target", None)
        # Blender shows a broken one in red. The service knows by itself to skip one that is merely unaimed.
        if not (constraint.is_valid or constraint.mute) and (kind not in MODELLED or any(pointed_at(constraint))):
            patch["mute"] = True
            notes.add("Broken constraints, which Blender skips, were muted", [f"{bone.name}: {constraint.name}"])
        # Blender's IK ignores a whole armature, which a document could not tell from an empty.
        if kind == "IK" and target and target.type == "ARMATURE" and not constraint.subtarget:
            patch["target"] = None
        # Old files, and Apply Pose as Rest, keep the bindings of the moment. Otherwise they follow the lengths.
        if kind == "SPLINE_IK" and target and len(constraint.joint_bindings):
            joints = min(constraint.chain_count, 1 + len(bone.parent_recursive)) + 1
            bindings = evaluated(armature).path_resolve(constraint.path_from_id()).joint_bindings
            patch["joint_bindings"] = floats(bindings[:joints])
        for field, subfield in TARGET_FIELDS:
            # A bone's name stays behind when a constraint is aimed anew at an empty.
            if (aim := getattr(constraint, field, None)) and getattr(constraint, subfield, "") and not has_parts(aim):
                patch[subfield] = ""


def aim_action_constraints(
    armature: Object, takes: list[Take], baked: set[Object | PoseBone], patches: Patches
) -> Iterator[Json]:
    """Names each constraint's action in `patches`, and yields the extra actions that this needs.

    A constraint reads only the action's own keys. Where a take also has baked motion for what it reads,
    the constraint gets a copy of those keys alone.
    """
    taken = {take.name for take in takes}
    bones = {constraint: bone for bone in armature.pose.bones for constraint in bone.constraints}
    for take in takes:
        for constraint in take.constraints:
            name, read = take.name, armature if constraint.use_bone_object_action else bones[constraint]
            if read in baked:
                name = unique_name(f"{take.name} ({bones[constraint].name})", taken)
                curves = [
                    {**fields(curve, ("data_path", "array_index")), **fcurve_entry(curve)}
                    for curve in take.parts[armature].curves
                    if not is_empty(curve) and (channel := channel_of(armature, curve)) and channel.struct == read
                ]
                yield {"name": name, "kind": "CONSTRAINT", "fcurves": curves}
            patches[constraint]["action"] = name
