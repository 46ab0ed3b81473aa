"""Saves hero.blend, a character that exporters get wrong, and shown.json, which is what Blender shows of it.

blender -b --factory-startup --python-exit-code 1 --python test/blender/shipping.py -- FOLDER
"""

import contextlib
import json
import math
import sys
from pathlib import Path

import bpy
from mathutils import Matrix, Vector

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from builders import add_object, clear_scene, editing, fcurves, put_away  # noqa: E402

FOLDER = Path(sys.argv[-1])
BONES = [f"Bone{number}" for number in range(6)]
scene = bpy.context.scene


def half_tube(name, centre=0.0, rings=7):
    """It is open towards -X, and 1.8 high."""
    turns = [math.pi * (step / 4 - 0.5) for step in range(5)]
    points = [(centre + 0.2 * math.cos(a), 0.15 * math.sin(a), 0.3 * ring) for ring in range(rings) for a in turns]
    faces = [(at, at + 1, at + 6, at + 5) for at in range(5 * (rings - 1)) if at % 5 < 4]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    for loop, corner in zip(mesh.loops, mesh.uv_layers.new().data, strict=True):
        corner.uv = (loop.vertex_index % 5 / 4, loop.vertex_index // 5 / rings)
    return mesh


def skinned(name, mesh):
    """Each vertex has six weights."""
    ob = add_object(name, mesh)
    ob.parent = rig
    for number, bone in enumerate(BONES):
        group = ob.vertex_groups.get(bone) or ob.vertex_groups.new(name=bone)
        for vertex in mesh.vertices:
            group.add([vertex.index], math.exp(-4 * abs(vertex.co.z - 0.3 * number - 0.15)), "REPLACE")
    return ob


def on_bone(ob, bone):
    ob.parent, ob.parent_type, ob.parent_bone, ob.location = rig, "BONE", bone, (0.3, 0, 0.1)
    return ob


def key(struct, name, values):
    for frame, value in values.items():
        setattr(struct, name, value)
        struct.keyframe_insert(name, frame=frame)


clear_scene()
rig = add_object("Rig", bpy.data.armatures.new("Rig"))
rig.location = (0.5, 0, 0)
with editing(rig):
    for number, name in enumerate(BONES):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (0, 0, 0.3 * number), (0, 0, 0.3 * number + 0.3)
        bone.parent = rig.data.edit_bones[BONES[number - 1]] if number else None
    rig.data.edit_bones.new("Control").tail = (0, 1, 0)
    rig.data.edit_bones["Control"].use_deform = False
bones = rig.pose.bones
for bone in bones:
    bone.rotation_mode = "XYZ"
bones["Bone4"].constraints.new("COPY_ROTATION").target = rig
bones["Bone4"].constraints[0].subtarget = "Control"
bones["Bone4"].constraints[0].owner_space = bones["Bone4"].constraints[0].target_space = "LOCAL"
bones["Control"].custom_shape = add_object("Widget", half_tube("Widget", rings=2))

body = skinned("Body", half_tube("Body"))
body.modifiers.new("Mirror", "MIRROR")
body.modifiers.new("Armature", "ARMATURE").object = rig
body.modifiers["Armature"].use_deform_preserve_volume = True
body.modifiers.new("Subdivision", "SUBSURF").levels = 1
cage = add_object("Cage", half_tube("Cage", rings=2))
cage.hide_render, cage.display_type = True, "WIRE"
bones["Control"].constraints.new("COPY_SCALE").target = cage
body.shape_key_add(name="Basis")
bulge = body.shape_key_add(name="Bulge", from_mix=False)
for point in bulge.data:
    point.co.y *= 1.5
driver = bulge.driver_add("value").driver
driver.type, target = "SUM", driver.variables.new().targets[0]
target.id, target.data_path = rig, 'pose.bones["Bone2"].rotation_euler[0]'

image = bpy.data.images.new("Skin", 8, 8)
image.generated_type, image.filepath_raw, image.file_format = "COLOR_GRID", str(FOLDER / "skin.png"), "PNG"
image.save()
material = bpy.data.materials.new("Skin")
material.use_nodes = True
texture = material.node_tree.nodes.new("ShaderNodeTexImage")
texture.image = bpy.data.images.load(str(FOLDER / "skin.png"))
material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
body.data.materials.append(material)

strap = half_tube("Strap", centre=0.3)
for name, side in (("Strap", 1), ("Mirrored strap", -1)):
    duplicate = skinned(name, strap)
    duplicate.scale.x = side
    duplicate.modifiers.new("Armature", "ARMATURE").object = rig
# An object may have the name of a bone.
sword = on_bone(add_object("Bone3", half_tube("Sword", rings=2)), "Bone3")
label = on_bone(add_object("Label", bpy.data.curves.new("Label", "FONT")), "Bone5")
label.data.body, label.data.size, label.data.resolution_u = "L", 0.3, 1
hats = bpy.data.collections.new("Hats")
hats.objects.link(bpy.data.objects.new("Hat", half_tube("Hat", rings=2)))
holder = on_bone(add_object("Hat holder"), "Bone5")
holder.instance_type, holder.instance_collection = "COLLECTION", hats

key(bones["Bone2"], "rotation_euler", {1: (0, 0, 0), 5: (0.9, 0.5, 0), 9: (0.1, 0, 0.3)})
key(bones["Control"], "rotation_euler", {1: (0, 0, 0), 9: (0, 0, 0.8)})
put_away(rig, "Bend")
for bone in bones:
    bone.matrix_basis = Matrix()
key(rig, "location", {0: (0.5, 0, 0), 40: (0.5, 2, 0)})
key(bones["Bone1"], "rotation_euler", {0: (0, 0, 0), 20: (0, 0, 0.5), 40: (0, 0, 0.5)})
for curve in fcurves(rig):
    for point in curve.keyframe_points:
        point.interpolation = "LINEAR" if curve.data_path == "location" else "CONSTANT"
put_away(rig, "March")


def shown(action, frame):
    """Each mesh's vertices in the world, with Y up."""
    rig.location = (0.5, 0, 0)
    for bone in bones:
        bone.matrix_basis = Matrix()
    rig.animation_data.action = bpy.data.actions[action] if action else None
    if action and hasattr(rig.animation_data, "action_slot"):
        rig.animation_data.action_slot = bpy.data.actions[action].slots[0]
    scene.frame_set(frame)
    meshes = {}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.object.type == "MESH" and each.object.name not in ("Widget", "Cage"):
            points = (each.matrix_world @ Vector(vertex.co) for vertex in each.object.data.vertices)
            meshes[each.object.name] = [(x, z, -y) for x, y, z in points]
    return {"action": action, "seconds": frame / 24, "meshes": meshes}


poses = [shown(*moment) for moment in (("Bend", 3), ("Bend", 5), ("Bend", 9), ("March", 7), ("March", 30))]
(FOLDER / "shown.json").write_text(json.dumps(poses))
shown(None, 1)
rig.data.pose_position = "REST"
bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "hero.blend"), relative_remap=True)

# This copy has a vertex in no face, and has lost a library with a node group of its material, and an image.
strap = bpy.data.objects["Strap"]
strap.data.vertices.add(1)
strap.data.vertices[-1].co = (0, 0.5, 2)
strap.vertex_groups["Bone5"].add([len(strap.data.vertices) - 1], 1, "ADD")
twinned = on_bone(add_object("Twinned", half_tube("Twinned", rings=2)), "Bone0")
twinned.modifiers.new("Armature", "ARMATURE").object, twinned.parent_type = rig, "OBJECT"
for name in ("Bone1", "Bone2", "Twin2"):
    twinned.vertex_groups.new(name=name).add(range(10), 0.3, "ADD")
group = bpy.data.node_groups.new("Toon", "ShaderNodeTree")
if hasattr(group, "interface"):
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
else:
    group.outputs.new("NodeSocketShader", "Shader")
bpy.data.libraries.write(str(FOLDER / "toon.blend"), {group})
with bpy.data.libraries.load(str(FOLDER / "toon.blend"), link=True) as (_, linked):
    linked.node_groups = ["Toon"]
(FOLDER / "toon.blend").unlink()
tree = bpy.data.objects["Body"].active_material.node_tree
toon = tree.nodes.new("ShaderNodeGroup")
toon.node_tree = linked.node_groups[0]
tree.links.new(toon.outputs[0], tree.get_output_node("ALL").inputs[0])
lost = bpy.data.images.new("Reference", 1, 1)
lost.source, lost.filepath, lost.use_fake_user = "FILE", str(FOLDER / "lost.png"), True
bpy.data.use_autopack = True
# Blender saves the file, and then raises for the image that it could not pack.
with contextlib.suppress(RuntimeError):
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "lost.blend"), compress=False)
# Older files can hold two vertex groups of one name, which Blender no longer lets a script make.
(FOLDER / "lost.blend").write_bytes((FOLDER / "lost.blend").read_bytes().replace(b"Twin2\0", b"Bone2\0"))
