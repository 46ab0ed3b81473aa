"""Writes right pairs of several kinds in `assets/`, and in `later/` the files that make two of them wrong.

blender -b --factory-startup --python-exit-code 1 --python test/blender/studio.py -- FOLDER
"""

import random
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

import builders as make  # noqa: E402

ASSETS, LATER = (Path(sys.argv[-1]) / name for name in ("assets", "later"))
ASSETS.mkdir()
LATER.mkdir()


def save(name, **options):
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(ASSETS / f"{name}.blend"), copy=True)
    bpy.ops.export_scene.gltf(filepath=str(ASSETS / f"{name}.glb"), **options)


def cube():
    make.clear_scene()
    bpy.ops.mesh.primitive_cube_add()
    return bpy.context.object


def crate():
    """A prop, with a collection exporter that has not run yet."""
    cube()
    collection = bpy.data.collections.new("Box")
    bpy.context.scene.collection.children.link(collection)
    if hasattr(collection, "exporters"):
        layers = bpy.context.view_layer
        layers.active_layer_collection = layers.layer_collection.children["Box"]
        bpy.ops.collection.exporter_add(name="IO_FH_fbx")
        collection.exporters[0].export_properties.filepath = str(ASSETS / "game" / "box.fbx")
        (ASSETS.parent / "has-exporter").touch()
    save("crate")


def face():
    """Shape keys and no armature."""
    rng = random.Random("face")
    (smile,) = make.add_shape_keys(rng, cube(), ["Smile"])
    for frame, value in ((1, 0), (9, 1)):
        smile.value = value
        smile.keyframe_insert("value", frame=frame)
    save("face")
    smile.data[0].co.z += 0.3
    bpy.ops.wm.save_as_mainfile(filepath=str(LATER / "face.blend"), copy=True)


def terrain():
    """A modifier reads an image."""
    ground = cube()
    for folder, grey in ((ASSETS, 0.5), (LATER, 1)):
        image = bpy.data.images.new("height", 4, 4)
        image.pixels = [grey, grey, grey, 1] * 16
        image.filepath_raw = str(folder / "height.png")
        image.save()
        bpy.data.images.remove(image)
    texture = ground.modifiers.new("Displace", "DISPLACE").texture = bpy.data.textures.new("Height", "IMAGE")
    texture.image = bpy.data.images.load(str(ASSETS / "height.png"))
    save("terrain", export_apply=True)


def hero_and_wave():
    """The animation file links its character, and its export has no mesh."""
    make.clear_scene()
    rng = random.Random("hero")
    armature = make.add_armature(rng, 4)
    body = make.add_mesh(rng, armature, 30, "Body")
    body.parent = armature
    collection = bpy.data.collections.new("Hero")
    bpy.context.scene.collection.children.link(collection)
    for ob in (armature, body):
        ob.users_collection[0].objects.unlink(ob)
        collection.objects.link(ob)
    save("hero")

    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(ASSETS / "hero.blend"), link=True) as (_, linked):
        linked.collections = ["Hero"]
    context = bpy.context
    hero = linked.collections[0].override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
    armature = next(ob for ob in hero.objects if ob.type == "ARMATURE")
    for bone in armature.pose.bones:
        make.animate(rng, bone, "rotation_quaternion", (1, 5, 9))
    for ob in context.scene.objects:
        ob.select_set(ob == armature)
    save("wave", use_selection=True)


crate()
face()
terrain()
hero_and_wave()
