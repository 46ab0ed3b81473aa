"""Constraints together: stacks, keyed settings, B-Bone targets, and targets that Blender refuses."""

from builders import (
    Case,
    add_armature,
    add_empty,
    animate,
    animate_transform,
    chance,
    pose,
    scale,
    transform,
    vary_inheritance,
)

from ._constraints import TYPES, add_constraint, add_targets, own_settings

TOLERANCE = 1e-4
COUNT = 20
ALONG_A_BONE = ("COPY_LOCATION", "COPY_TRANSFORMS", "DAMPED_TRACK", "STRETCH_TO", "ARMATURE", "ARMATURE")
PLAIN_TYPES = [kind for kind in TYPES if kind != "ACTION"]


def stacks(rng, armature, bones):
    vary_inheritance(rng, armature)
    objects = add_targets(rng, armature, bones[0])
    for place in range(3, len(bones), 2):
        for _ in range(3):
            add_constraint(rng, bones[place], rng.choice(TYPES), bones[:place], objects).mute = chance(rng, 0.15)


def key_flag(rng, constraint, name):
    for frame in (1, 6, 12):
        setattr(constraint, name, chance(rng))
        constraint.keyframe_insert(name, frame=frame)


def keyed(rng, armature, bones):
    for bone in (armature, *bones[:3]):
        animate_transform(rng, bone, reach=0.15)
    for owner in bones[3:]:
        constraint = add_constraint(rng, owner, rng.choice(PLAIN_TYPES), bones[:3])
        for name in own_settings(constraint, "FLOAT"):
            if chance(rng, 0.3):
                animate(rng, constraint, name, reach=0.05)
        for target in getattr(constraint, "targets", ()):
            animate(rng, target, "weight")
        flags = [name for name in own_settings(constraint, "BOOLEAN") if name != "use_offset"]
        for name in (rng.choice(("mute", "enabled")), *flags):
            if chance(rng, 0.4):
                key_flag(rng, constraint, name)
        animate(rng, constraint, "influence")
        constraint.influence = 0


def bendy(rng, armature, bones):
    for bone in bones[:3]:
        bone.bone.bbone_segments = rng.randint(2, 8)
        if hasattr(bone.bone, "bbone_mapping_mode"):
            bone.bone.bbone_mapping_mode = rng.choice(("STRAIGHT", "CURVED"))
        bone.bone.bbone_handle_type_end, bone.bone.bbone_custom_handle_end = "ABSOLUTE", bones[3].bone
        bone.bone.bbone_curveinx, bone.bbone_curveoutz, bone.bbone_rollout = (rng.uniform(-0.4, 0.4) for _ in range(3))
        bone.bbone_scaleout = scale(rng, 0.3)
    # A handle that follows the bone that it shapes is no cycle, as long as it does not follow the curve.
    add_constraint(rng, bones[3], "COPY_ROTATION", bones[:3])
    for owner in bones[4:]:
        constraint = add_constraint(rng, owner, rng.choice(ALONG_A_BONE), bones[:3], spaces=chance(rng, 0.3))
        if constraint.type == "ARMATURE":
            constraint.use_bone_envelopes = False
        else:
            constraint.use_bbone_shape = True


def refused(rng, armature, bones):
    for owner in bones[3:]:
        kind = rng.choice(("COPY_TRANSFORMS", "DAMPED_TRACK", "ARMATURE", "LIMIT_LOCATION"))
        constraint = add_constraint(rng, owner, kind, bones[:3], spaces=False)
        holder = rng.choice(constraint.targets) if kind == "ARMATURE" else constraint
        fields = ("target", "subtarget")
        if kind == "LIMIT_LOCATION" or chance(rng, 0.3):
            constraint.owner_space, constraint.space_object = "CUSTOM", armature
            holder, fields = constraint, ("space_object", "space_subtarget")
        fault = rng.choice(("no object", "no bone", "own bone"))
        if fault == "no object":
            setattr(holder, fields[0], None)
        elif fault == "no bone" or holder is not constraint:
            setattr(holder, fields[1], "")
        else:
            setattr(holder, fields[1], owner.name)


def order(rng, armature, bones):
    """Bones that read later bones and the objects on them, in an armature that hangs from a moving object."""
    armature.parent = add_empty(rng, "Carrier")
    animate_transform(rng, armature.parent, reach=0.15)
    done, waiting = [], list(bones)
    while waiting:
        owner = rng.choice([bone for bone in waiting if bone.parent not in waiting])
        if done:
            objects = add_targets(rng, armature, rng.choice(done))[2:3] if chance(rng, 0.3) else []
            add_constraint(rng, owner, rng.choice(("COPY_LOCATION", "DAMPED_TRACK")), done, objects)
        waiting.remove(owner)
        done.append(owner)


KINDS = (stacks, keyed, bendy, refused, order)


def build(rng, index):
    kind = KINDS[index % len(KINDS)]
    armature = transform(rng, add_armature(rng, 8, roots=0.4), spread=0.2)
    pose(rng, armature, angle=1.5, spread=0.2)
    kind(rng, armature, sorted(armature.pose.bones, key=lambda bone: bone.name))
    return Case(kind.__name__, [1, 4.5, 8] if kind is keyed else [3])
