"""Random constraints, for the suites that need them."""

import math

import bpy
from bpy.types import Constraint
from builders import add_empty, add_object, animate_transform, chance, enum_values, matrix, scale

TYPES = (
    *("COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "COPY_TRANSFORMS"),
    *("LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE", "LIMIT_DISTANCE"),
    *("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO"),
    *("CHILD_OF", "ARMATURE", "TRANSFORM", "MAINTAIN_VOLUME", "FLOOR", "ACTION"),
)
TRACKING = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO", "LIMIT_DISTANCE")
OWNER_SPACES = ("WORLD", "CUSTOM", "POSE", "LOCAL_WITH_PARENT", "LOCAL")
RANGES = {
    "head_tail": (-0.4, 1.2),
    "power": (-1, 2),
    "distance": (0.3, 2),
    "rest_length": (0.5, 2),
    "bulge": (0, 2),
    "bulge_min": (0.3, 1),
    "bulge_max": (1, 2),
    "bulge_smooth": (-0.3, 1.2),
    "volume": (0.5, 2),
    "offset": (-1, 1),
    "eval_time": (0, 1),
}
_NOT_VARIED = {"set_inverse_pending", *(prop.identifier for prop in Constraint.bl_rna.properties)}


def own_settings(constraint, kind):
    """The names of the settings of this type of constraint that are of one kind, such as "FLOAT"."""
    names = (prop.identifier for prop in constraint.bl_rna.properties if prop.type == kind)
    return [name for name in names if name not in _NOT_VARIED and name != "inverse_matrix"]


def random_number(rng, constraint, name):
    if name in RANGES:
        return rng.uniform(*RANGES[name])
    channel = getattr(constraint, "transform_channel", "")
    is_scale = name.endswith("_scale") or constraint.type == "LIMIT_SCALE" or channel.startswith("SCALE")
    reach = 0.5 if is_scale else 90 if channel.startswith("ROTATION") else 1
    if constraint.type == "LIMIT_ROTATION" and chance(rng, 0.3):
        reach = 1.5 * math.pi
    # One limit in eight is on the wrong side.
    side = (-1 if "min" in name else 1) * (-1 if chance(rng, 0.125) else 1)
    return is_scale + side * rng.uniform(0.1, 1) * reach


def vary_settings(rng, constraint):
    for name in own_settings(constraint, "BOOLEAN"):
        setattr(constraint, name, chance(rng, 0.65 if name.startswith("use_") else 0.35))
    for name in own_settings(constraint, "ENUM"):
        setattr(constraint, name, rng.choice(enum_values(constraint, name)))
    for name in own_settings(constraint, "FLOAT"):
        setattr(constraint, name, random_number(rng, constraint, name))
    constraint.influence = rng.choice((1, 1, rng.uniform(0.1, 0.9)))


def aim(rng, struct, fields, armature, bones, objects):
    """Points an object field and its bone field at one of the bones, or now and then at one of the objects."""
    at_object = objects and chance(rng, 0.25)
    setattr(struct, fields[0], rng.choice(objects) if at_object else armature)
    setattr(struct, fields[1], "" if at_object else rng.choice(bones).name)


def vary_spaces(rng, constraint, armature, bones, objects):
    constraint.owner_space = rng.choice(OWNER_SPACES)
    if getattr(constraint, "subtarget", ""):
        constraint.target_space = rng.choice((*OWNER_SPACES, "LOCAL_OWNER_ORIENT"))
    elif hasattr(constraint, "target"):
        constraint.target_space = rng.choice(("WORLD", "CUSTOM", "LOCAL"))
    aim(rng, constraint, ("space_object", "space_subtarget"), armature, bones, objects)
    # In its own space a target is at the origin, and the way to it from a connected bone is rounding noise.
    aimed_at = (getattr(constraint, "target", None), getattr(constraint, "subtarget", ""))
    if constraint.target_space == "CUSTOM" and aimed_at == (constraint.space_object, constraint.space_subtarget):
        constraint.target_space = "WORLD"


def make_action(rng, owner):
    """An action on the bone and its armature that is not left playing."""
    armature = owner.id_data
    playing = armature.animation_data_create().action
    armature.animation_data.action = None
    bases = [(each, each.matrix_basis.copy()) for each in (owner, armature)]
    for each, basis in bases:
        animate_transform(rng, each)
        each.matrix_basis = basis
    made = armature.animation_data.action
    armature.animation_data.action = playing
    return made


def _avoid_ties(rng, constraint, owner):
    """Rounding decides Blender's way to a target on the owner's own head, and its way round a half turn."""
    if constraint.type in TRACKING and owner.bone.use_connect:
        constraint.head_tail = rng.uniform(0.1, 0.9)
    may_flip = getattr(constraint, "map_to", "") == "SCALE" or getattr(constraint, "use_add", False)
    if may_flip:
        constraint.influence = 1


def add_constraint(rng, owner, kind, bones, objects=(), spaces=True):
    """A constraint with random settings that reads only these pose bones and objects."""
    armature = owner.id_data
    constraint = owner.constraints.new(kind)
    vary_settings(rng, constraint)
    if hasattr(constraint, "target"):
        aim(rng, constraint, ("target", "subtarget"), armature, bones, objects)
    if kind == "ARMATURE":
        for _ in range(rng.randint(1, 3)):
            target = constraint.targets.new()
            aim(rng, target, ("target", "subtarget"), armature, bones, ())
            target.weight = rng.choice((0, 1, rng.random(), rng.random()))
    elif kind == "CHILD_OF":
        if chance(rng, 0.4):
            for name in own_settings(constraint, "BOOLEAN"):
                setattr(constraint, name, True)
        constraint.set_inverse_pending, constraint.inverse_matrix = False, matrix(rng)
    elif kind == "ACTION":
        constraint.action = make_action(rng, owner)
        constraint.use_bone_object_action &= armature.rotation_mode != "QUATERNION"
        constraint.frame_start, constraint.frame_end = rng.sample(range(-1, 15), 2)
    _avoid_ties(rng, constraint, owner)
    if spaces:
        vary_spaces(rng, constraint, armature, bones, objects)
    return constraint


def add_targets(rng, armature, bone):
    """A free object, its child, an object on the bone, and a mesh."""
    free, child, held = (add_empty(rng, name) for name in ("Free", "Child", "Held"))
    child.parent, child.matrix_parent_inverse = free, matrix(rng)
    held.parent, held.parent_type, held.parent_bone = armature, "BONE", bone.name
    solid = add_object("Solid", bpy.data.meshes.new("Solid"))
    solid.data.from_pydata([(0, 0, 0)], [], [])
    solid.parent, solid.location, solid.scale = armature, (0.3, -0.5, 0.7), scale(rng)
    return [free, child, held, solid]


def mirror_some(rng, owners):
    for owner in owners:
        if chance(rng, 0.35):
            owner.scale[rng.randrange(3)] *= -1
