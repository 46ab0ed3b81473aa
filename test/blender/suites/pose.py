"""Bones under every inheritance flag and rotation mode; mirrored, flattened, and in deep chains."""

from builders import Case, add_armature, chance, pose, transform, vary_inheritance

TOLERANCE = 2e-5
COUNT = 20
KINDS = ("flags", "flags", "mirrored", "zero-scale", "deep")


def build(rng, index):
    kind = KINDS[index % len(KINDS)]
    deep = kind == "deep"
    armature = transform(rng, add_armature(rng, 24 if deep else 7, chain=deep))
    vary_inheritance(rng, armature)
    pose(rng, armature, spread=0.1 if deep else 0.5)
    bones = list(armature.pose.bones)
    if kind == "mirrored":
        for owner in (armature, *bones):
            owner.scale = [-size if chance(rng, 0.3) else size for size in owner.scale]
    if kind == "zero-scale":
        flatten(rng, rng.choice(bones[:4]))
    return Case(kind)


def flatten(rng, bone):
    for axis in rng.sample(range(3), rng.randint(1, 3)):
        bone.scale[axis] = 0
    # Below a flattened bone's children, volumes are rounding noise, which the other modes would magnify.
    for child in bone.children:
        for descendant in child.children_recursive:
            descendant.bone.inherit_scale = "FULL"
