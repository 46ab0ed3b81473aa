"""A mesh's vertices, faces and weights as document fields."""

import numpy as np
from bpy.types import Mesh, Object

from .references import all_nodes
from .values import Json, read_array

_NORMAL_DECIMALS = 4


def faces(mesh: Mesh) -> Json:
    """Triangles and their shading normals. Before Blender 4.1 this adds a layer to the mesh, so pass a copy."""
    mesh.calc_loop_triangles()
    if not mesh.loop_triangles:
        return {}
    if hasattr(mesh, "calc_normals_split"):
        mesh.calc_normals_split()
        normals = read_array(mesh.loops, "normal", 3)
    else:
        normals = read_array(mesh.corner_normals, "vector", 3)
    return {
        "triangles": read_array(mesh.loop_triangles, "vertices", 3, np.int32),
        "corner_normals": (normals.round(_NORMAL_DECIMALS) + 0).reshape(-1, 3)[_corners(mesh)].ravel(),
    }


def texturing(mesh: Mesh, ob: Object) -> Json:
    """The active UV map and the materials of `ob`, for the triangles that `faces` gave."""
    entry: Json = {}
    if not mesh.loop_triangles:
        return entry
    if mesh.uv_layers.active:
        entry["uvs"] = read_array(mesh.uv_layers.active.data, "uv", 2).reshape(-1, 2)[_corners(mesh)].ravel()
    if any(slot.material for slot in ob.material_slots):
        entry["materials"] = [slot.name or "No material" for slot in ob.material_slots]
        slots = read_array(mesh.loop_triangles, "material_index", 1, np.int32)
        entry["triangle_materials"] = slots.clip(0, len(ob.material_slots) - 1)
    return entry


def omitted_surface_data(ob: Object) -> Json:
    """The mesh's `omitted`, so that an export can say what it lacks."""
    trees = (slot.material.node_tree for slot in ob.material_slots if slot.material)
    has = {
        "textures": any(getattr(node, "image", None) for tree in trees for node in all_nodes(tree)),
        "uv_maps": ob.type == "MESH" and len(ob.data.uv_layers) > 1,
        "colors": ob.type == "MESH" and len(ob.data.color_attributes) > 0,
    }
    return {"omitted": [name for name in has if has[name]]} if any(has.values()) else {}


def _corners(mesh: Mesh) -> np.ndarray:
    return read_array(mesh.loop_triangles, "loops", 3, np.int32)


def weights(ob: Object) -> Json:
    """In each vertex's own order, which Preserve Volume depends on."""
    names = [group.name for group in ob.vertex_groups]
    rows = [[(g.group, g.weight) for g in vertex.groups if g.group < len(names)] for vertex in ob.data.vertices]
    return {
        "vertex_groups": names,
        "weights": {
            "counts": np.array([len(row) for row in rows], np.int32),
            "groups": np.array([group for row in rows for group, _ in row], np.int32),
            "values": np.array([weight for row in rows for _, weight in row], np.float32),
        },
    }
