"""Constraints where their formulas give out: on bones that line up exactly, and on bones scaled to nothing."""

from builders import Case, add_armature, editing, pose, transform
from mathutils import Vector

from ._constraints import TRACKING, TYPES, add_constraint

TOLERANCE = 1e-4
COUNT = 15


def lined_up(rng, armature):
    """Targets straight along an owner's axes, ahead and behind."""
    with editing(armature) as edit_bones:
        for bone in edit_bones:
            bone.head = Vector()
            if bone.name < "Bone3":
                bone.head[int(bone.name[-1])] = rng.choice((-2, 2))
            bone.tail, bone.roll = bone.head + Vector((0, 1, 0)), 0
    for owner in armature.pose.bones[3:]:
        constraint = add_constraint(rng, owner, rng.choice(TRACKING), armature.pose.bones[:3], spaces=False)
        constraint.head_tail, constraint.influence = 0, 1


def coincident(rng, armature):
    """Targets that another constraint has put the owner right on."""
    pose(rng, armature, spread=0.2)
    transform(rng, armature)
    for owner in armature.pose.bones[3:]:
        target = rng.choice(armature.pose.bones[:3])
        copy = owner.constraints.new("COPY_LOCATION")
        copy.target, copy.subtarget = armature, target.name
        # Stretch To and Locked Track collapse there, by how the rounding falls.
        kind = rng.choice(("DAMPED_TRACK", "TRACK_TO", "LIMIT_DISTANCE"))
        add_constraint(rng, owner, kind, [target], spaces=False).head_tail = 0


def vanished(rng, armature):
    """Scale 0 is how rigs hide things."""
    pose(rng, armature, spread=0.2)
    bones = armature.pose.bones
    for bone in (*bones[:2], *bones[6:]):
        bone.scale = (0, 0, 0)
    for owner in bones[3:]:
        # Left out: what Blender answers with NaN, and blending a flat matrix, which has no one rotation.
        kind = rng.choice([kind for kind in TYPES if kind != "STRETCH_TO"])
        constraint = add_constraint(rng, owner, kind, bones[:3], spaces=False)
        if kind == "COPY_SCALE":
            constraint.power = abs(constraint.power)
        if kind in ("COPY_SCALE", "CHILD_OF", "ARMATURE"):
            constraint.influence = 1


def build(rng, index):
    kind = (lined_up, coincident, vanished)[index % 3]
    kind(rng, add_armature(rng, 8, roots=1))
    return Case(kind.__name__, [3])
