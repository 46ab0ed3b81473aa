"""Each type of constraint by itself, with random settings, in every space, on plain, sheared and mirrored bones."""

from builders import Case, add_armature, chance, pose, transform, vary_envelopes, vary_inheritance

from ._constraints import TYPES, add_constraint, add_targets, mirror_some

TOLERANCE = 1e-4
COUNT = 2 * len(TYPES)
SOURCES = 3


def build(rng, index):
    kind = TYPES[index % len(TYPES)]
    armature = transform(rng, add_armature(rng, SOURCES + 4, roots=0.3), spread=0.3)
    if chance(rng):
        vary_inheritance(rng, armature)
    if kind == "ARMATURE":
        vary_envelopes(rng, armature)
        for bone in armature.data.bones:
            bone.envelope_distance *= 3
            bone.use_envelope_multiply = chance(rng, 0.2)
    pose(rng, armature, spread=0.3)
    bones = sorted(armature.pose.bones, key=lambda bone: bone.name)
    objects = add_targets(rng, armature, bones[1])
    if index // len(TYPES) % 2:
        mirror_some(rng, [armature, *bones, *objects])
    for place in range(SOURCES, len(bones)):
        add_constraint(rng, bones[place], kind, bones[:place], objects, spaces=chance(rng, 0.75))
    return Case(kind.lower().replace("_", "-"), [3])
