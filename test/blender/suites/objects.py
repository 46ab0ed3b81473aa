"""Objects on bones, on each other and above the armature; rigid meshes."""

import bpy
from builders import add_armature, add_empty, add_mesh, chance, matrix, pose, transform, vary_inheritance

TOLERANCE = 2e-5
COUNT = 12


def attach(rng, ob, parent, bone=None):
    ob.parent = parent
    if bone:
        ob.parent_type, ob.parent_bone = "BONE", bone.name
        if bpy.app.version >= (5, 2):
            ob.parent_bone_head_tail_factor = rng.choice((0, 1, rng.random()))
    if chance(rng, 0.7):
        ob.matrix_parent_inverse = matrix(rng)
    return ob


def build(rng, index):
    armature = transform(rng, add_armature(rng, 4))
    vary_inheritance(rng, armature)
    pose(rng, armature)
    bones = list(armature.data.bones)
    for bone in bones:
        bone.use_relative_parent = chance(rng, 0.4)
    if index % 2:
        attach(rng, armature, add_empty(rng, "Stage"))
    prop = attach(rng, add_empty(rng, "Prop"), armature, rng.choice(bones))
    attach(rng, add_empty(rng, "Tip"), prop)
    attach(rng, add_empty(rng, "Marker"), armature)
    helmet = transform(rng, add_mesh(rng, armature, 6, "Helmet"))
    helmet.modifiers.clear()
    attach(rng, helmet, armature, rng.choice(bones))
    attach(rng, transform(rng, add_mesh(rng, armature, 6, "Body")), rng.choice((armature, prop)))
