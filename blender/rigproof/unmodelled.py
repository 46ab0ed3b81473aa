"""Bones that the service cannot pose, and for which it needs Blender's own matrices."""

from bpy.types import Constraint, Object, PoseBone

from .stand_ins import TARGET_FIELDS, is_outside
from .values import Json

MODELLED = {
    *(f"COPY_{part}" for part in ("LOCATION", "ROTATION", "SCALE", "TRANSFORMS")),
    *(f"LIMIT_{part}" for part in ("LOCATION", "ROTATION", "SCALE", "DISTANCE")),
    *("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO", "CHILD_OF", "ARMATURE", "TRANSFORM"),
    *("MAINTAIN_VOLUME", "FLOOR", "IK", "SPLINE_IK", "ACTION"),
}


def unmodelled_bones(
    armature: Object, patches: dict[Constraint, Json], curves: set[Object], animated: set[Constraint]
) -> list[str]:
    """`curves` are those in the document. A constraint that is off counts if it is `animated`, as it may come on."""
    lost: list[PoseBone] = []
    chains: dict[PoseBone, list[list[PoseBone]]] = {}
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            is_on = constraint in animated or (not constraint.mute and constraint.influence > 0)
            if not (is_on and constraint.is_valid):
                continue
            moved = _moved_by(constraint, bone)
            for each in moved:
                chains.setdefault(each, []).append(moved)
            if not _is_modelled(constraint, armature, patches.get(constraint, {}), curves):
                lost.append(bone)
    # A chain is solved as a whole, so one such bone takes with it every chain that it is in.
    for bone in lost:
        for chain in chains.pop(bone, ()):
            lost += chain
    return list(dict.fromkeys(bone.name for bone in lost))


def _is_modelled(constraint: Constraint, armature: Object, patch: Json, curves: set[Object]) -> bool:
    if constraint.type == "SPLINE_IK":
        return constraint.target is None or constraint.target in curves
    if constraint.type == "IK" and armature.pose.ik_solver == "ITASC":
        return False
    aims = [(each.target, each.subtarget) for each in getattr(constraint, "targets", ())]
    aims += [(getattr(constraint, f, None), getattr(constraint, s, "")) for f, s in TARGET_FIELDS if f not in patch]
    return constraint.type in MODELLED and not any(is_outside(*aim, armature) for aim in aims)


def _moved_by(constraint: Constraint, bone: PoseBone) -> list[PoseBone]:
    if not hasattr(constraint, "chain_count"):
        return [bone]
    # Without `use_tail` the chain starts one bone further up.
    length = constraint.chain_count and constraint.chain_count + (not getattr(constraint, "use_tail", True))
    return [bone, *bone.parent_recursive][: length or None]
