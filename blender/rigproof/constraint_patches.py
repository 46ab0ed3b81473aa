"""Where the document gives a constraint other settings than it has in the file."""

from collections.abc import Iterator

from bpy.types import Object, PoseBone

from .actions import Take
from .channel import channel_of
from .fcurves import fcurve_entry, is_empty
from .notes import Notes
from .references import pointed_at
from .scene_objects import unique_name
from .target_empties import TARGET_FIELDS, Patches, has_parts
from .unmodelled import MODELLED
from .values import Json, fields, floats
from .watching import evaluated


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
                yield {"name": name, "kind": "CONSTRAINT", "fcurves": _own_curves(take, armature, read)}
            patches[constraint]["action"] = name


def _own_curves(take: Take, armature: Object, read: Object | PoseBone) -> list[Json]:
    return [
        {**fields(curve, ("data_path", "array_index")), **fcurve_entry(curve)}
        for curve in take.parts[armature].curves
        if not is_empty(curve) and (channel := channel_of(armature, curve)) and channel.struct == read
    ]
