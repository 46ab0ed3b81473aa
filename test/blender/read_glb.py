"""Imports GLB files with Blender's importer, and writes each one's world-space vertices at a frame beside it.

blender -b --factory-startup --python-exit-code 1 --python test/blender/read_glb.py -- FRAME FILE.glb…
"""

import json
import sys
from pathlib import Path

import bpy
import numpy

# The importer of Blender 3.4 uses a name that NumPy 1.24 took away.
numpy.__dict__.setdefault("bool", bool)

frame, *paths = sys.argv[sys.argv.index("--") + 1 :]
for path in paths:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    bpy.context.scene.frame_set(int(frame))
    graph = bpy.context.evaluated_depsgraph_get()
    shapes = {bone.custom_shape for ob in bpy.data.objects if ob.pose for bone in ob.pose.bones}
    meshes = [ob.evaluated_get(graph) for ob in bpy.data.objects if ob.type == "MESH" and ob not in shapes]
    points = [value for ob in meshes for vertex in ob.data.vertices for value in ob.matrix_world @ vertex.co]
    Path(path + ".json").write_text(json.dumps(points))
