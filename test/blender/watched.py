"""Scenes in which only watching Blender finds what belongs to the character. Each is extracted, and exported as GLB.

blender -b --factory-startup --python-exit-code 1 --python test/blender/watched.py -- FOLDER [SCENE ...]
"""

import random
import sys
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import add_object, add_strip, animate, drive, put_away  # noqa: E402
from characters import Character  # noqa: E402
from mathutils import Vector  # noqa: E402
from rigproof.command import write_all  # noqa: E402
from rigproof.document import Choices  # noqa: E402
from rigproof.select_armature import armatures_to_check  # noqa: E402
from rigproof.values import write_json  # noqa: E402

FOLDER, *WANTED = sys.argv[sys.argv.index("--") + 1 :]
SCENES = {}


def scene(since=(3, 4)):
    """A scene gets a walking character. It may return a function that spoils the scene before the export."""
    return lambda build: SCENES.update({build: since})


def box(c, name, at=(1, 1, 1)):
    return c.boxes(name, [Vector(at)])


def without(*objects):
    return lambda: bpy.data.batch_remove(objects)


def on_bone(c, ob):
    ob.parent, ob.parent_type, ob.parent_bone = c.armature, "BONE", "Bone5"
    return ob


def collect(name, *objects):
    """Moves the objects out of the scene, into a collection."""
    collection = bpy.data.collections.new(name)
    for ob in objects:
        bpy.context.scene.collection.objects.unlink(ob)
        collection.objects.link(ob)
    return collection


def instance(name, collection, location=(1, 2, 0)):
    empty = add_object(name)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    empty.location, empty.rotation_euler.z = location, 0.7
    return empty


def key_in_walk(owner, path, keys, index=0):
    """Gives the owner a slot in "Walk", and stashes it there."""
    walk, data = bpy.data.actions["Walk"], owner.animation_data_create()
    data.action = walk
    data.action_slot = slot = walk.slots.new(owner.id_type, "Extra")
    curve = walk.fcurve_ensure_for_datablock(owner, path, index=index)
    for frame, value in keys.items():
        curve.keyframe_points.insert(frame, value)
    add_strip(owner, walk, 1, "Walk").action_slot = slot
    data.nla_tracks[0].mute, data.action = True, None


def node_group(name, kind):
    """A group that passes its geometry through one node."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    first, node, last = (tree.nodes.new(each) for each in ("NodeGroupInput", kind, "NodeGroupOutput"))
    return (
        tree,
        node,
        lambda: (tree.links.new(first.outputs[0], node.inputs[0]), tree.links.new(node.outputs[0], last.inputs[0])),
    )


def pushing_nodes(ob):
    """Gives the object a Set Position node in a group within a group, and returns that node."""
    inner, push, connect = node_group("Inner", "GeometryNodeSetPosition")
    connect()
    outer, group, connect = node_group("Outer", "GeometryNodeGroup")
    group.node_tree = inner
    connect()
    ob.modifiers.new("Nodes", "NODES").node_group = outer
    return push


def remove_armature(c):
    """Returns the body, as a plain mesh."""
    c.body.modifiers.clear()
    bpy.data.batch_remove([c.armature, c.armature.data, *bpy.data.actions])
    return c.body


@scene()
def bystanders(c):
    """None of these follows the character, though Blender evaluates the last two after it."""
    animate(c.rng, box(c, "Crate"), "location")
    drive(box(c, "Windmill"), "rotation_euler", 0, c.armature, "scale.x", "value * frame")
    idle = box(c, "Dropped").constraints.new("COPY_LOCATION")
    idle.target, idle.influence = c.armature, 0
    return without(*(bpy.data.objects[name] for name in ("Crate", "Windmill", "Dropped")))


@scene()
def driven_prop(c):
    prop = box(c, "Prop")
    drive(prop, "location", 0, c.armature, 'pose.bones["Bone0"].location.x')
    return without(prop)


@scene()
def prop_driven_by_a_keyed_property(c):
    prop = box(c, "Prop")
    for frame in (4, 5, 6):
        c.armature["lift"] = float(frame == 5)
        c.armature.keyframe_insert('["lift"]', frame=frame)
    drive(prop, "location", 2, c.armature, '["lift"]')
    return without(prop)


@scene()
def prop_picked_up_later(c):
    prop = box(c, "Prop")
    holding = prop.constraints.new("COPY_TRANSFORMS")
    holding.target, holding.subtarget = c.armature, "Bone5"
    for frame in (5, 3):
        holding.influence = float(frame == 5)
        holding.keyframe_insert("influence", frame=frame)
    return without(prop)


@scene()
def hooked_lattice(c):
    cage = add_object("Cage", bpy.data.lattices.new("Cage"))
    hook = cage.modifiers.new("Hook", "HOOK")
    hook.object, hook.subtarget = c.armature, "Bone5"
    hook.vertex_indices_set(range(8))
    box(c, "Prop", (0, 0, 0)).modifiers.new("Lattice", "LATTICE").object = cage


@scene()
def surface_deform(c):
    prop = box(c, "Prop", c.bones[5].head)
    prop.modifiers.new("Bound", "SURFACE_DEFORM").target = c.body
    c.body.modifiers.new("Triangles", "TRIANGULATE")
    with bpy.context.temp_override(object=prop):
        bpy.ops.object.surfacedeform_bind(modifier="Bound")


@scene()
def hidden_follower(c):
    prop = box(c, "Prop")
    prop.constraints.new("COPY_LOCATION").target = on_bone(c, add_object("Socket"))
    prop.hide_viewport = True
    return without(prop)


@scene()
def hidden_by_a_driver(c):
    prop = on_bone(c, box(c, "Prop"))
    for frame in (4, 5, 6):
        c.armature["gone"] = float(frame == 5)
        c.armature.keyframe_insert('["gone"]', frame=frame)
    drive(prop, "hide_viewport", -1, c.armature, '["gone"]')


@scene(since=(4, 4))
def slot_on_a_prop(c):
    prop = box(c, "Prop")
    key_in_walk(prop, "location", {4: 0, 5: 1, 6: 0})
    return without(prop)


@scene(since=(4, 4))
def slot_on_a_loose_shape_key(c):
    prop = box(c, "Prop")
    prop.shape_key_add(name="Basis")
    prop.shape_key_add(name="Open").data[0].co.z += 1
    key_in_walk(prop.data.shape_keys, 'key_blocks["Open"].value', {1: 0, 9: 1})
    return without(prop)


@scene(since=(4, 4))
def slot_on_an_inner_node_group(c):
    offset = pushing_nodes(c.body).inputs["Offset"]
    key_in_walk(offset.id_data, offset.path_from_id("default_value"), {4: 0, 5: 1, 6: 0})


@scene(since=(4, 4))
def slot_on_a_texture(c):
    bumps = c.add_modifier("DISPLACE", before=True)
    bumps.texture = bpy.data.textures.new("Bumps", "CLOUDS")
    key_in_walk(bumps.texture, "intensity", {4: 1, 5: 2, 6: 1})


@scene(since=(4, 0))
def action_on_a_node_group_alone(c):
    offset = pushing_nodes(c.body).inputs["Offset"]
    animate(c.rng, offset, "default_value")
    add_strip(offset.id_data, put_away(offset.id_data, "Swell"), 1)
    offset.id_data.animation_data.nla_tracks[0].mute = True


@scene(since=(4, 0))
def studs(c):
    """Geometry Nodes put a cube on each vertex."""
    tree, on_points, connect = node_group("Studs", "GeometryNodeInstanceOnPoints")
    connect()
    tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs[0], on_points.inputs["Instance"])
    on_bone(c, box(c, "Prop")).modifiers.new("Studs", "NODES").node_group = tree


@scene()
def daggers(c):
    """One collection, instanced twice on the character."""
    blade, hilt = box(c, "Blade"), box(c, "Hilt", (0, 0, 0))
    hilt.parent, hilt.location.x, blade.location.y = blade, 0.5, 0.3
    dagger = collect("Dagger", blade, hilt)
    dagger.instance_offset = (0.1, 0.2, 0.3)
    on_bone(c, instance("Left", dagger))
    on_bone(c, instance("Right", dagger, (-1, 0, 0)))


@scene()
def dagger_left_out(c):
    return without(on_bone(c, instance("Left", collect("Dagger", box(c, "Blade")))))


@scene(since=(4, 0))
def instanced_within_an_instance(c):
    hero = collect("Hero", c.armature, c.body)
    hero.instance_offset = (0.5, 0, 0)
    instance("Outer", collect("Party", instance("Inner", hero)), (0, 0, 3))


@scene(since=(4, 0))
def instanced_twice(c):
    hero = collect("Hero", c.armature, c.body)
    instance("First", hero)
    instance("Second", hero, (5, 0, 0))


@scene()
def library_override(c):
    library = str(Path(FOLDER) / "library.blend")
    c.armature.animation_data_clear()
    bpy.data.libraries.write(library, {collect("Hero", c.armature, c.body)})
    bpy.ops.wm.read_factory_settings(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Hero"]
    linked, root = wanted.collections[0], bpy.context.scene.collection
    root.children.link(linked)
    hero = linked.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    if linked in root.children.values():
        root.children.unlink(linked)
    for ob in hero.objects:
        ob.override_library.is_system_override = False
    bpy.context.view_layer.update()
    animate(c.rng, hero.objects["Armature"].pose.bones[1], "scale", (1, 9), 0)
    animate(c.rng, hero.objects["Armature"].pose.bones[0], "location", (1, 9))


@scene()
def still_prop(c):
    remove_armature(c).location.z = 1


@scene()
def still_prop_moved(c):
    body = remove_armature(c)
    return lambda: setattr(body, "location", (0, 0, 1))


@scene()
def face(c):
    remove_armature(c)
    animate(c.rng, c.shape_key(), "value", (1, 5, 9))


@scene()
def face_without_its_clip(c):
    remove_armature(c)
    animate(c.rng, c.shape_key(), "value", (1, 5, 9))
    return without(*bpy.data.actions)


@scene()
def doors(c):
    """Each has its own action."""
    box(c, "Handle").parent = remove_armature(c)
    animate(c.rng, c.body, "rotation_euler", (1, 5, 9))
    animate(c.rng, box(c, "Gate", (3, 0, 0)), "location", (1, 5, 9))


@scene()
def door_edited(c):
    curve, *_ = animate(c.rng, remove_armature(c), "rotation_euler", (1, 5, 9))
    return lambda: setattr(curve.keyframe_points[1].co, "y", 2)


@scene()
def instanced_props(c):
    crate = collect("Crate", remove_armature(c))
    instance("First", crate)
    instance("Second", crate, (5, 0, 0))


for build in (each for each in SCENES if not WANTED or each.__name__ in WANTED):
    path = Path(FOLDER) / build.__name__
    if bpy.app.version < SCENES[build]:
        path.with_suffix(".skipped").touch()
        continue
    bpy.ops.wm.read_factory_settings(use_empty=True)
    character = Character(random.Random(1))
    character.frames = (1, 5, 9)
    character.act("Walk")
    animate(character.rng, character.bones[0], "location", character.frames)
    spoil = build(character)
    bpy.context.scene.frame_set(1)
    write_json(path.with_suffix(".json"), write_all(path, armatures_to_check(), Choices(), as_cbor=True))
    if spoil:
        spoil()
    has_keys = any(mesh.shape_keys for mesh in bpy.data.meshes)
    bpy.ops.export_scene.gltf(filepath=str(path.with_suffix(".glb")), export_apply=not has_keys)
