"""Constraints aimed at another armature's bones and at vertex groups, for which the extractor makes stand-ins."""

from builders import Case, add_armature, add_mesh, animate_transform, chance, pose, transform

TOLERANCE = 1e-4
COUNT = 6
TYPES = ("COPY_TRANSFORMS", "COPY_LOCATION", "COPY_ROTATION", "DAMPED_TRACK", "CHILD_OF", "STRETCH_TO")


def build(rng, index):
    armature, other = (transform(rng, add_armature(rng, 2, name, chain=True)) for name in ("Armature", "Other"))
    pose(rng, armature)
    pose(rng, other)
    animate_transform(rng, other.pose.bones[0], (1, 4))
    kind = TYPES[index % len(TYPES)]
    for bone, target in zip(armature.pose.bones, (other, add_mesh(rng, other, 6)), strict=True):
        constraint = bone.constraints.new(kind)
        constraint.target, constraint.subtarget = target, "Bone1"
        if hasattr(constraint, "head_tail"):
            constraint.head_tail = rng.random()
        if kind.startswith("COPY") and target == other:
            constraint.target_space = rng.choice(("WORLD", "POSE", "LOCAL", "LOCAL_WITH_PARENT"))
        if kind == "CHILD_OF":
            constraint.set_inverse_pending, constraint.use_rotation_y = False, chance(rng)
    return Case(kind.lower(), armature="Armature")
