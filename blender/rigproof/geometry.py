"""A mesh's vertices, faces and weights as document fields."""

import numpy as np
from bpy.types import Mesh, Object

from .values import Json, floats, read_array


def surface(mesh: Mesh, ob: Object) -> Json:
    """Triangles, the active UV map, and the materials of `ob`."""
    mesh.calc_loop_triangles()
    triangles = mesh.loop_triangles
    if not triangles:
        return {}
    entry = {"triangles": read_array(triangles, "vertices", 3, np.int32).tolist()}
    if mesh.uv_layers.active:
        corners = read_array(triangles, "loops", 3, np.int32)
        entry["uvs"] = floats(read_array(mesh.uv_layers.active.data, "uv", 2).reshape(-1, 2)[corners].ravel())
    if any(slot.material for slot in ob.material_slots):
        entry["materials"] = [slot.name or "No material" for slot in ob.material_slots]
        slots = read_array(triangles, "material_index", 1, np.int32)
        entry["triangle_materials"] = slots.clip(0, len(ob.material_slots) - 1).tolist()
    return entry


def weights(ob: Object) -> Json:
    """In each vertex's own order, which Preserve Volume depends on."""
    names = [group.name for group in ob.vertex_groups]
    rows = [[(g.group, g.weight) for g in vertex.groups if g.group < len(names)] for vertex in ob.data.vertices]
    return {
        "vertex_groups": names,
        "weights": {
            "counts": [len(row) for row in rows],
            "groups": [group for row in rows for group, _ in row],
            "values": floats([weight for row in rows for _, weight in row]),
        },
    }
