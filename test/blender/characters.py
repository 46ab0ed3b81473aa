"""Seeded random characters with the features that exporters get right or wrong, and Blender's own vertices for them."""

import itertools
from collections import defaultdict

import bpy
import numpy as np
from builders import (
    action_fcurves,
    add_armature,
    add_object,
    add_shape_keys,
    add_strip,
    animate,
    chance,
    drive,
    put_away,
    rotation,
    rotation_path,
    transform,
    vector,
)
from mathutils import Vector

BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
REST = {"location": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "rotation_euler": (0, 0, 0), "scale": (1, 1, 1)}


class Character:
    """An armature with a box around each bone. `features` names what was added to that."""

    def __init__(self, rng):
        self.rng = rng
        first = rng.choice((0, 1, 1, 10))
        self.frames = (first, first + 4, first + 8)
        self.armature = add_armature(rng, 6, roots=0)
        self.bones = list(self.armature.pose.bones)
        for bone in self.bones:
            bone.rotation_mode = rng.choice(("QUATERNION", "XYZ"))
        self.body = self.skinned("Body", self.bones[1:])
        self.meshes = [self.body]
        self.actions = []  # Each with the ID that plays it.
        self.features = []

    def boxes(self, name, centres):
        corners = list(itertools.product((-0.12, 0.12), repeat=3))
        points = [centre + vector(self.rng, 0.04) + Vector(corner) for centre in centres for corner in corners]
        data = bpy.data.meshes.new(name)
        data.from_pydata(
            points, [], [[8 * box + at for at in face] for box in range(len(centres)) for face in BOX_FACES]
        )
        data.polygons.foreach_set("use_smooth", [chance(self.rng)] * len(data.polygons))
        return add_object(name, data)

    def skinned(self, name, bones):
        ob = self.boxes(name, [bone.bone.head_local.lerp(bone.bone.tail_local, 0.5) for bone in bones])
        for bone in self.bones:
            ob.vertex_groups.new(name=bone.name)
        for vertex in ob.data.vertices:
            bone = bones[vertex.index // 8]
            share = self.rng.uniform(0.5, 0.9)
            ob.vertex_groups[bone.name].add([vertex.index], share, "REPLACE")
            ob.vertex_groups[bone.parent.name].add([vertex.index], 1 - share, "REPLACE")
        ob.parent = self.armature
        ob.modifiers.new("Armature", "ARMATURE").object = self.armature
        return ob

    def add_modifier(self, kind, before):
        modifier = self.body.modifiers.new(kind.title(), kind)
        if before:
            with bpy.context.temp_override(object=self.body):
                bpy.ops.object.modifier_move_to_index(modifier=modifier.name, index=0)
        return modifier

    def shape_key(self):
        keys = self.body.data.shape_keys
        return keys.key_blocks[1] if keys else add_shape_keys(self.rng, self.body)[0]

    def act(self, name):
        for bone in self.rng.sample(self.bones, 4):
            rest = tuple(getattr(bone, rotation_path(bone)))
            animate(self.rng, bone, rotation_path(bone), self.frames)
            setattr(bone, rotation_path(bone), rest)
        self.armature.animation_data.action.name = name
        self.actions.append((self.armature.animation_data.action, self.armature))


def second_action(c):
    put_away(c.armature, "Walk")
    c.act("Wave")


def nla_tracks(c):
    for action, owner in c.actions:
        add_strip(owner, action, c.frames[0], f"{action.name} track")
        owner.animation_data.nla_tracks[-1].mute = True
    if chance(c.rng):
        c.armature.animation_data.action = None


def moved_bone(c):
    animate(c.rng, c.bones[0], "location", c.frames)


def stretched_bone(c):
    animate(c.rng, c.rng.choice(c.bones), "scale", c.frames, 0.3)


def placed(c):
    c.armature.location = vector(c.rng, 3)
    c.armature.rotation_euler = rotation(c.rng).to_euler()
    c.armature.scale = [c.rng.choice((0.01, 1, 2))] * 3


def root_motion(c):
    animate(c.rng, c.armature, "location", c.frames, 0.4 * c.armature.scale.x)


def constrained(c):
    constraint = c.bones[-1].constraints.new(c.rng.choice(("DAMPED_TRACK", "COPY_ROTATION")))
    constraint.target, constraint.subtarget = c.armature, c.bones[1].name


def reaching(c):
    reach = c.bones[-1].constraints.new("IK")
    reach.target, reach.chain_count = add_object("Goal"), 1
    reach.target.parent, reach.target.location = c.armature, vector(c.rng, 2)


def posed_bone(c):
    """No action keys a scale of the root, so the artist meant it."""
    if "stretched_bone" not in c.features:
        c.bones[0].scale = [1.2] * 3


def no_inherited_rotation(c):
    c.rng.choice(c.bones[1:]).bone.use_inherit_rotation = False


def noise(c):
    action_fcurves(c.actions[0][0])[1].modifiers.new("NOISE").strength = 0.3


def body_apart(c):
    c.body.parent = None if chance(c.rng) else c.armature
    c.body.location = vector(c.rng, 0.2)


def control_bone(c):
    c.bones[0].bone.use_deform = False


def prop(c):
    ob = c.boxes("Prop", [vector(c.rng, 0.2)])
    ob.parent, ob.parent_type, ob.parent_bone = c.armature, "BONE", c.rng.choice(c.bones).name
    transform(c.rng, ob, spread=0, modes=["XYZ"])
    c.meshes.append(ob)


def held_prop(c):
    ob = c.boxes("Held", [vector(c.rng, 0.2)])
    holding = ob.constraints.new("COPY_TRANSFORMS")
    holding.target, holding.subtarget = c.armature, c.bones[-1].name
    c.meshes.append(ob)


def second_mesh(c):
    c.meshes.append(c.skinned("Coat", c.bones[2:4]))


def shape_keys(c):
    c.shape_key()


def keyed_shape(c):
    key = c.shape_key()
    for frame, value in zip(c.frames, (0, c.rng.uniform(0.5, 1), c.rng.random()), strict=True):
        key.value = value
        key.keyframe_insert("value", frame=frame)
    key.id_data.animation_data.action.name = "Grin"
    c.actions.append((key.id_data.animation_data.action, key.id_data))


def driven_shape(c):
    key = c.shape_key().id_data.key_blocks[2]
    animate(c.rng, c.bones[0], "location", c.frames)
    drive(key, "value", -1, c.armature, f'pose.bones["{c.bones[0].name}"].location[0]', "0.5 + value")


def mirror(c):
    c.add_modifier("MIRROR", before=True).use_mirror_merge = False


def subdivision(c):
    c.add_modifier("SUBSURF", before=chance(c.rng))


def shading_modifier(c):
    c.add_modifier(c.rng.choice(("EDGE_SPLIT", "TRIANGULATE")), before=False)


def preserve_volume(c):
    c.body.modifiers["Armature"].use_deform_preserve_volume = True


def many_weights(c):
    for group in c.body.vertex_groups:
        group.add(range(8), 1 / len(c.bones), "REPLACE")


def generated(c):
    c.add_modifier(c.rng.choice(("SOLIDIFY", "ARRAY", "BEVEL", "DISPLACE", "SMOOTH")), before=chance(c.rng, 0.7))


def weighted_normals(c):
    c.add_modifier("WEIGHTED_NORMAL", before=chance(c.rng))


def materials(c):
    for name in ("Skin", "Cloth"):
        c.body.data.materials.append(bpy.data.materials.new(name))
    for polygon in c.body.data.polygons:
        polygon.material_index = c.rng.randrange(2)


def uneven_weights(c):
    c.body.vertex_groups[c.bones[2].name].add(range(16), 0.9, "REPLACE")


def unweighted(c):
    for group in c.body.vertex_groups:
        group.remove(range(8, 16))


def linked_copy(c):
    twin = c.body.copy()
    bpy.context.scene.collection.objects.link(twin)
    twin.location.x += 0.5
    c.meshes.append(twin)


def under_empty(c):
    c.armature.parent = add_object("Holder")
    transform(c.rng, c.armature.parent, spread=0, modes=["XYZ"])
    c.armature.parent.scale = [c.rng.choice((0.5, 1, 3))] * 3


def socket(c):
    holder = add_object("Socket")
    holder.parent, holder.parent_type, holder.parent_bone = c.armature, "BONE", c.rng.choice(c.bones).name
    ob = c.boxes("Sword", [vector(c.rng, 0.2)])
    ob.parent = holder
    c.meshes.append(ob)


def other_interpolation(c):
    interpolation = c.rng.choice(("CONSTANT", "LINEAR", "BOUNCE"))
    for curve in action_fcurves(c.actions[0][0]):
        for key in curve.keyframe_points:
            key.interpolation = interpolation


def bendy(c):
    bone = c.rng.choice(c.bones[1:])
    bone.bone.bbone_segments, bone.bbone_curveinx = 4, 0.3


def driven_bone(c):
    drive(c.bones[3], "location", 2, c.armature, f'pose.bones["{c.bones[1].name}"].rotation_quaternion[1]', "value")


def masked_shape(c):
    c.shape_key().vertex_group = c.bones[1].name


def live_tracks(c):
    if "nla_tracks" not in c.features:
        nla_tracks(c)
    for track in c.armature.animation_data.nla_tracks:
        track.mute = False


def broadcast_rate(_):
    bpy.context.scene.render.fps_base = 1.001


# In the order that they have to be added, each with its chance.
FEATURES = {
    **{placed: 0.3, second_action: 0.5, moved_bone: 0.4, stretched_bone: 0.2, root_motion: 0.15, constrained: 0.25},
    **{control_bone: 0.06, prop: 0.25, second_mesh: 0.25, shape_keys: 0.15, keyed_shape: 0.15, driven_shape: 0.1},
    **{mirror: 0.15, subdivision: 0.15, shading_modifier: 0.1, preserve_volume: 0.05, many_weights: 0.05},
    **{reaching: 0.1, posed_bone: 0.1, no_inherited_rotation: 0.15, noise: 0.1, body_apart: 0.15},
    **{generated: 0.12, weighted_normals: 0.08, materials: 0.3, uneven_weights: 0.15, unweighted: 0.08},
    **{linked_copy: 0.08, under_empty: 0.15, socket: 0.12, other_interpolation: 0.2, bendy: 0.04, driven_bone: 0.1},
    **{masked_shape: 0.08, broadcast_rate: 0.05, held_prop: 0.08, nla_tracks: 0.3, live_tracks: 0.2},
}


def random_character(rng):
    """Fills the empty scene, and leaves it on a frame of the actions, as a file is saved."""
    character = Character(rng)
    bpy.context.scene.render.fps_base = 1
    character.act("Walk")
    for feature, probability in FEATURES.items():
        if chance(rng, probability):
            feature(character)
            character.features.append(feature.__name__)
    bpy.context.scene.render.fps = rng.choice((24, 30, 60))
    bpy.context.scene.frame_end = character.frames[-1] + rng.choice((0, 0, 5))
    bpy.context.scene.frame_start = min(character.frames[0], 1)
    bpy.context.scene.frame_set(rng.choice(character.frames))
    return character


def world_vertices(meshes):
    graph = bpy.context.evaluated_depsgraph_get()
    shown = [ob.evaluated_get(graph) for ob in meshes]
    return np.round([ob.matrix_world @ vertex.co for ob in shown for vertex in ob.data.vertices], 7).ravel().tolist()


def blender_truth(character):
    """What Blender shows on each whole frame of each action, read without the extractor. This changes the scene.

    A channel that only another action keys may hold its saved value or its rest value, so each action has variants.
    An object has no rest pose, and the first frame of its action takes that place. An action may also be merged with
    one of another owner.
    """
    owners = list(dict.fromkeys(owner for _, owner in character.actions))
    kinds = defaultdict(list)  # The channels of bones, of shape keys and of objects, with their two values.
    for action, owner in character.actions:
        for path in {curve.data_path for curve in action_fcurves(action)}:
            within, _, name = path.rpartition(".")
            struct = owner.path_resolve(within) if within else owner
            first = [curve.keyframe_points[0].co.y for curve in action_fcurves(action) if curve.data_path == path]
            saved = np.array(getattr(struct, name)).tolist()
            kinds[type(struct)].append((struct, name, saved, REST.get(name, 0) if within else first))

    def poses(playing, at_rest):
        for owner in owners:
            owner.animation_data.action, owner.animation_data.use_nla = playing.get(owner), False
        for kind, channels in kinds.items():
            for struct, name, saved, rest in channels:
                setattr(struct, name, rest if kind in at_rest else saved)
        for frame in range(character.frames[0], character.frames[-1] + 1):
            bpy.context.scene.frame_set(frame)
            yield world_vertices(character.meshes)

    choices = [chosen for count in range(len(kinds) + 1) for chosen in itertools.combinations(kinds, count)]

    def variants(action, player):
        merged = [{player: action, owner: other} for other, owner in character.actions if owner != player]
        return [list(poses(playing, at_rest)) for playing in [{player: action}, *merged] for at_rest in choices]

    keys = character.body.data.shape_keys
    return {
        "fps": bpy.context.scene.render.fps / bpy.context.scene.render.fps_base,
        "first_frame": character.frames[0],
        "shape_keys": [key.name for key in keys.key_blocks[1:]] if keys else [],
        "actions": [{"name": action.name, "variants": variants(action, owner)} for action, owner in character.actions],
    }
