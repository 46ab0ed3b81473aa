"""What Blender itself computes, in the shape of an `expected` pose."""

import bpy
import numpy as np
from bpy.types import Object

from .cast import Cast
from .values import Json, floats, read_array


def evaluated(ob: Object) -> Object:
    return ob.evaluated_get(bpy.context.evaluated_depsgraph_get())


def read_pose(cast: Cast) -> Json:
    armature = evaluated(cast.armature)
    world = np.array(armature.matrix_world)
    pose: Json = {
        "bones": [
            {"name": bone.name, "matrix": floats(bone.matrix), "matrix_world": floats(world @ np.array(bone.matrix))}
            for bone in armature.pose.bones
        ]
    }
    if cast.objects:
        pose["objects"] = [
            {"name": cast.names[ob], "matrix_world": floats(evaluated(ob).matrix_world)} for ob in cast.objects
        ]
    if cast.meshes:
        pose["meshes"] = [{"name": cast.names[ob], "positions": _world_positions(ob)} for ob in cast.meshes]
    return pose


def _world_positions(ob: Object) -> list[float]:
    deformed = evaluated(ob)
    world = np.array(deformed.matrix_world)
    points = read_array(deformed.data.vertices, "co", 3).reshape(-1, 3)
    return floats((points @ world[:3, :3].T + world[:3, 3]).ravel())
