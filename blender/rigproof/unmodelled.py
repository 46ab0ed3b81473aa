"""Bones that the service cannot pose, and for which it needs Blender's own matrices."""

from collections import Counter

from bpy.types import Constraint, Object, PoseBone

from .channel import Channel
from .constraint_patches import TARGET_FIELDS, Patches, is_outside
from .values import Json

# A test holds this list to MODELLED_TYPES in schemas/constraints.ts.
MODELLED = {
    *("COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "COPY_TRANSFORMS"),
    *("LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE", "LIMIT_DISTANCE"),
    *("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO", "CHILD_OF", "ARMATURE", "TRANSFORM"),
    *("MAINTAIN_VOLUME", "FLOOR", "IK", "SPLINE_IK", "ACTION"),
}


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
