"""Constraints that a document cannot hold as they are: it patches some, and takes Blender's poses for the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import bpy
from bpy.types import Constraint, Object, PoseBone

from .actions import Take
from .channel import Channel, channel_of
from .fcurves import fcurve_entry, is_empty
from .notes import Notes
from .references import pointed_at
from .scene_objects import RigObjects, unique_name
from .scene_setup import Changes, add_to_scene
from .values import Json, fields, floats
from .watching import evaluated

# A test holds this list to MODELLED_TYPES in schemas/constraints.ts.
MODELLED = {
    *("COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "COPY_TRANSFORMS"),
    *("LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE", "LIMIT_DISTANCE"),
    *("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO", "CHILD_OF", "ARMATURE", "TRANSFORM"),
    *("MAINTAIN_VOLUME", "FLOOR", "IK", "SPLINE_IK", "ACTION"),
}
TARGET_FIELDS = (("target", "subtarget"), ("pole_target", "pole_subtarget"), ("space_object", "space_subtarget"))
# For each constraint, the settings that the document has in place of its own.
Patches = defaultdict[Constraint, Json]


def unmodelled_bones(armature: Object, patches: Patches, curves: set[Object], animated: list[Channel]) -> list[str]:
    """`curves` are those in the document. A constraint that is off counts if it is `animated`, as it may come on."""
    keyed = {(channel.struct, channel.name) for channel in animated}
    lost = _on_two_splines(armature)
    chains: dict[PoseBone, list[list[PoseBone]]] = {}
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            is_switched = any((constraint, name) in keyed for name in ("mute", "enabled", "influence"))
            is_on = is_switched or (not constraint.mute and constraint.influence > 0)
            if not (is_on and constraint.is_valid):
                continue
            moved = _moved_by(constraint, bone)
            for each in moved:
                chains.setdefault(each, []).append(moved)
            is_odd = constraint.type == "IK" and _is_odd_ik(constraint, bone, keyed)
            if is_odd or not _is_modelled(constraint, armature, patches[constraint], curves):
                lost.append(bone)
    # A chain is solved as a whole, so one such bone takes with it every chain that it is in.
    for bone in lost:
        for chain in chains.pop(bone, ()):
            lost += chain
    return list(dict.fromkeys(bone.name for bone in lost))


def _is_modelled(constraint: Constraint, armature: Object, patch: Json, curves: set[Object]) -> bool:
    if constraint.type == "SPLINE_IK":
        return constraint.target is None or constraint.target in curves
    if getattr(constraint, "use_bone_object_action", False) and armature.rotation_mode == "QUATERNION":
        return False
    aims = [(each.target, each.subtarget) for each in getattr(constraint, "targets", ())]
    aims += [(getattr(constraint, f, None), getattr(constraint, s, "")) for f, s in TARGET_FIELDS if f not in patch]
    return constraint.type in MODELLED and not any(is_outside(*aim, armature) for aim in aims)


def _is_odd_ik(constraint: Constraint, owner: PoseBone, keyed: set[tuple[object, str]]) -> bool:
    armature = owner.id_data
    aims = ((constraint.target, constraint.subtarget), (constraint.pole_target, constraint.pole_subtarget))
    return (
        armature.pose.ik_solver == "ITASC"
        or constraint.target_space != "WORLD"
        or (armature, owner.name) in aims
        or any((constraint, name) in keyed for name in ("use_tail", "chain_count"))
    )


def _on_two_splines(armature: Object) -> list[PoseBone]:
    """Bones in the Spline IK chains of more than one owner."""
    owners = Counter(
        bone
        for owner in armature.pose.bones
        for bone in {each for c in owner.constraints if c.type == "SPLINE_IK" for each in _moved_by(c, owner)}
    )
    return [bone for bone in armature.pose.bones if owners[bone] > 1]


def _moved_by(constraint: Constraint, bone: PoseBone) -> list[PoseBone]:
    if not hasattr(constraint, "chain_count"):
        return [bone]
    # Without `use_tail` the chain starts one bone further up.
    length = constraint.chain_count and constraint.chain_count + (not getattr(constraint, "use_tail", True))
    return [bone, *bone.parent_recursive][: length or None]


def _has_parts(target: Object) -> bool:
    """Whether a subtarget means anything on it: a bone, or a vertex group."""
    return target.type in ("ARMATURE", "MESH", "LATTICE")


def is_outside(target: Object | None, subtarget: str, armature: Object) -> bool:
    return bool(target and subtarget) and target != armature and _has_parts(target)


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
            if (aim := getattr(constraint, field, None)) and getattr(constraint, subfield, "") and not _has_parts(aim):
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
