"""Constraints that Blender reads differently from how they are set."""

from bpy.types import Constraint, Object

from .notes import Notes
from .references import pointed_at
from .target_empties import TARGET_FIELDS, has_parts
from .unmodelled import MODELLED
from .values import Json


def _is_broken(constraint: Constraint) -> bool:
    """Blender skips it, and shows it in red. The service knows by itself to skip one that is merely unaimed."""
    return not constraint.is_valid and (constraint.type not in MODELLED or any(pointed_at(constraint)))


def _aims_at_whole_armature(constraint: Constraint) -> bool:
    """Blender's IK ignores such a target, which a document could not tell from an empty."""
    target = constraint.target if constraint.type == "IK" else None
    return bool(target) and target.type == "ARMATURE" and not constraint.subtarget


def fix_constraints(armature: Object, patches: dict[Constraint, Json], notes: Notes) -> None:
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            if _is_broken(constraint) and not constraint.mute:
                patches.setdefault(constraint, {})["mute"] = True
                notes.add("Broken constraints, which Blender skips, were muted", [f"{bone.name}: {constraint.name}"])
            if _aims_at_whole_armature(constraint):
                patches.setdefault(constraint, {})["target"] = None
            for field, subfield in TARGET_FIELDS:
                # A bone's name stays behind when a constraint is aimed anew at an empty.
                target = getattr(constraint, field, None)
                if target and getattr(constraint, subfield, "") and not has_parts(target):
                    patches.setdefault(constraint, {})[subfield] = ""
