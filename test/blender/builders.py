"""Random armatures, objects, meshes and actions for the suites. All chance comes from the `rng` that is passed in."""

import math
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from mathutils import Matrix, Quaternion, Vector

EULER_ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
ROTATION_MODES = ("QUATERNION", "AXIS_ANGLE", *EULER_ORDERS)
INHERIT_SCALES = ("FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY")


@dataclass
class Case:
    label: str = ""
    frames: list[float] | None = None  # where to record each action; by default a few frames of it
    armature: str | None = None
    edit: Callable[[dict], None] | None = None  # changes the document after it is extracted


def clear_scene():
    data = bpy.data
    data.batch_remove([*data.objects, *data.meshes, *data.armatures, *data.curves, *data.actions, *data.collections])
    data.batch_remove(list(data.shape_keys))
    bpy.context.scene.frame_end = 250
    bpy.context.scene.frame_set(1)


def chance(rng, probability=0.5):
    return rng.random() < probability


def vector(rng, reach=1.0):
    return Vector([rng.uniform(-reach, reach) for _ in range(3)])


def direction(rng):
    return Vector([rng.gauss(0, 1) for _ in range(3)]).normalized()


def rotation(rng, angle=math.pi):
    return Quaternion(direction(rng), rng.uniform(-angle, angle))


def scale(rng, spread=0.5):
    return Vector([math.exp(rng.uniform(-spread, spread)) for _ in range(3)])


def matrix(rng):
    return Matrix.LocRotScale(vector(rng), rotation(rng), scale(rng))


def enum_values(struct, name):
    return [item.identifier for item in struct.bl_rna.properties[name].enum_items]


def rotation_path(owner):
    paths = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return paths.get(owner.rotation_mode, "rotation_euler")


def transform(rng, owner, reach=0.5, angle=math.pi, spread=0.5, modes=ROTATION_MODES):
    """Gives an object or pose bone random channels. Quaternions and axes are left unnormalised, as keys leave them."""
    owner.rotation_mode = rng.choice(modes)
    owner.location = vector(rng, reach)
    owner.scale = scale(rng, spread)
    turn = rotation(rng, angle)
    if owner.rotation_mode == "QUATERNION":
        owner.rotation_quaternion = turn * rng.uniform(0.7, 1.4)
    elif owner.rotation_mode == "AXIS_ANGLE":
        owner.rotation_axis_angle = (turn.angle, *(turn.axis * rng.uniform(0.7, 1.4)))
    else:
        owner.rotation_euler = turn.to_euler(owner.rotation_mode)
    return owner


def add_object(name, data=None):
    ob = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(ob)
    return ob


def add_empty(rng, name="Empty", reach=1.5):
    return transform(rng, add_object(name), reach)


@contextmanager
def editing(armature):
    """Edit mode; yields the edit bones."""
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    yield armature.data.edit_bones
    bpy.ops.object.mode_set(mode="OBJECT")


def add_armature(rng, bones=6, name="Armature", chain=False, connect=0.3, roots=0.1):
    """A tree, or one chain, at rest at the origin. `bones` is a count (Bone0, Bone1, ...) or a list of names."""
    armature = add_object(name, bpy.data.armatures.new(name))
    names = [f"Bone{index}" for index in range(bones)] if isinstance(bones, int) else bones
    with editing(armature) as edit_bones:
        made = []
        for bone_name in names:
            bone = edit_bones.new(bone_name)
            if made and (chain or not chance(rng, roots)):
                bone.parent = made[-1] if chain else rng.choice(made[-3:])
            connected = bool(bone.parent) and chance(rng, connect)
            start = bone.parent.tail if bone.parent else Vector()
            bone.head = start if connected else start + vector(rng, 0.4)
            bone.tail = bone.head + direction(rng) * rng.uniform(0.3, 0.9)
            bone.roll = rng.uniform(-math.pi, math.pi)
            bone.use_connect = connected
            made.append(bone)
    return armature


def pose(rng, armature, **limits):
    """Poses every bone; `limits` are those of `transform`."""
    for bone in armature.pose.bones:
        transform(rng, bone, **limits)


def vary_inheritance(rng, armature):
    for bone in armature.data.bones:
        bone.inherit_scale = rng.choice(INHERIT_SCALES)
        bone.use_inherit_rotation = chance(rng, 0.6)
        bone.use_local_location = chance(rng, 0.6)


def vary_envelopes(rng, armature):
    with editing(armature) as edit_bones:
        for bone in edit_bones:
            bone.head_radius, bone.tail_radius = rng.uniform(0.05, 0.3), rng.uniform(0.05, 0.3)
            bone.envelope_distance, bone.envelope_weight = rng.uniform(0.2, 0.8), rng.uniform(0.3, 1.5)


def add_mesh(rng, armature, vertices=18, name="Mesh", influences=4):
    """Triangles scattered along the bones, with weights that do not sum to 1, and a modifier named "Armature"."""
    bones = list(armature.data.bones)
    homes = [rng.choice(bones) for _ in range(vertices)]
    points = [bone.head_local.lerp(bone.tail_local, rng.uniform(-0.1, 1.1)) + vector(rng, 0.3) for bone in homes]
    data = bpy.data.meshes.new(name)
    data.from_pydata(points, [], [range(first, first + 3) for first in range(0, vertices - 2, 3)])
    ob = add_object(name, data)
    for bone in rng.sample(bones, len(bones)):
        ob.vertex_groups.new(name=bone.name)
    for index, home in enumerate(homes):
        for bone in (home, *rng.sample(bones, min(len(bones), rng.randrange(influences)))):
            ob.vertex_groups[bone.name].add([index], rng.uniform(0.05, 1), "REPLACE")
    ob.modifiers.new("Armature", "ARMATURE").object = armature
    return ob


def add_group(rng, ob, name):
    """A vertex group that holds about three quarters of the vertices."""
    group = ob.vertex_groups.new(name=name)
    for vertex in ob.data.vertices:
        if chance(rng, 0.75):
            group.add([vertex.index], rng.choice((0, 1, rng.random(), rng.random())), "REPLACE")
    return group.name


def add_shape_keys(rng, ob, names=("Smile", "Frown")):
    ob.shape_key_add(name="Basis")
    for name in names:
        key = ob.shape_key_add(name=name, from_mix=False)
        key.value = rng.random()
        for point in key.data:
            point.co += vector(rng, 0.2)
    return ob.data.shape_keys.key_blocks[1:]


def fcurves(owner):
    """The curves of the action that plays on an ID, in old actions and in slotted ones."""
    data = owner.animation_data
    action = data.action
    if not hasattr(data, "action_slot"):
        return action.fcurves
    data.action_slot = data.action_slot or action.slots.new(owner.id_type, owner.name)
    strip = action.layers[0].strips[0] if action.layers else action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(data.action_slot, ensure=True).fcurves


def action_fcurves(action):
    """The curves of all the slots of an action, whether or not it plays."""
    if bpy.app.version < (4, 4):
        return list(action.fcurves)
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [curve for bag in bags for curve in bag.fcurves]


def animate(rng, struct, name, frames=(1, 6, 12), reach=0.4):
    """Keys a number or an array of numbers around its present value. Returns the curves."""
    start = getattr(struct, name)
    start = start if isinstance(start, float) else tuple(start)
    for frame in frames:
        if isinstance(start, float):
            setattr(struct, name, start + rng.uniform(-reach, reach))
        else:
            setattr(struct, name, [value + rng.uniform(-reach, reach) for value in start])
        struct.keyframe_insert(name, frame=frame)
    return [curve for curve in fcurves(struct.id_data) if curve.data_path == struct.path_from_id(name)]


def animate_transform(rng, owner, frames=(1, 6, 12), reach=0.3):
    """Keys the location, rotation and scale of an object or pose bone. Returns the curves."""
    names = ("location", rotation_path(owner), "scale")
    return [curve for name in names for curve in animate(rng, owner, name, frames, reach)]


def drive(struct, name, index, source, path, expression="value"):
    """Drives a property from `path` on the ID `source`, which the expression knows as `value`."""
    driver = struct.driver_add(name, index).driver
    variable = driver.variables.new()
    variable.name = "value"
    variable.targets[0].id, variable.targets[0].data_path = source, path
    driver.expression = expression
    return driver


def put_away(owner, name):
    """Names the action that plays on an ID and takes it off, so that the next keys start a new one."""
    action = owner.animation_data.action
    action.name, action.use_fake_user = name, True
    owner.animation_data.action = None
    return action


def add_strip(owner, action, start, track="Track"):
    track_made = owner.animation_data.nla_tracks.new()
    track_made.name = track
    return track_made.strips.new(action.name, start, action)
