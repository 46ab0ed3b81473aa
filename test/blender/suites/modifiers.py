"""Meshes with other modifiers around their skinning, or skinned by their parent."""

from builders import (
    Case,
    add_armature,
    add_group,
    add_mesh,
    add_shape_keys,
    animate,
    pose,
    transform,
    vary_envelopes,
)

TOLERANCE = 1e-4
COUNT = 6


def restack(mesh, before, after=()):
    armature = mesh.modifiers["Armature"].object
    mesh.modifiers.clear()
    for kind in (*before, "ARMATURE", *after):
        mesh.modifiers.new(kind.title(), kind)
    mesh.modifiers["Armature"].object = armature


def mirror(rng, armature, mesh):
    """The mirrored half takes the weights of the other side's bone."""
    restack(mesh, ["MIRROR"], ["SUBSURF"])


def subdivision(rng, armature, mesh):
    restack(mesh, ["SUBSURF"], ["SOLIDIFY"])


def by_parent(rng, armature, mesh):
    mesh.modifiers.clear()
    mesh.modifiers.new("Later", "SUBSURF")
    mesh.parent, mesh.parent_type = armature, "ARMATURE"
    for group in mesh.vertex_groups:
        group.remove([0, 1])


def rigid(rng, armature, mesh):
    mesh.modifiers.clear()
    mesh.parent, mesh.parent_type, mesh.parent_bone = armature, "BONE", "Arm.L"


def rigid_with_modifiers(rng, armature, mesh):
    rigid(rng, armature, mesh)
    mesh.modifiers.new("Mirror", "MIRROR")


def shared_data(rng, armature, mesh):
    twin = transform(rng, mesh.copy())
    mesh.users_collection[0].objects.link(twin)
    twin.modifiers["Armature"].show_viewport = False
    twin.show_only_shape_key = True


SCENES = (mirror, subdivision, by_parent, rigid, rigid_with_modifiers, shared_data)


def build(rng, index):
    armature = add_armature(rng, ["Spine", "Arm.L", "Arm.R"])
    vary_envelopes(rng, armature)
    pose(rng, armature)
    mesh = transform(rng, add_mesh(rng, armature, 6), reach=0.1, angle=0.2, spread=0.1)
    smile, frown = add_shape_keys(rng, mesh)
    smile.vertex_group, frown.relative_key = add_group(rng, mesh, "Mask"), smile
    animate(rng, smile, "value", (1, 5))
    animate(rng, armature.pose.bones[0], "location", (1, 5))
    scene = SCENES[index % len(SCENES)]
    scene(rng, armature, mesh)
    if "Mirror" in mesh.modifiers:
        # A random key could bring a vertex close enough to the mirror to be merged.
        mesh.modifiers["Mirror"].use_mirror_merge = False
    return Case(scene.__name__, [2.5, 5])
