"""A mesh as the Armature modifier is given it."""

from bpy.types import Mesh, Object, ShapeKey

from .cast import armature_modifier
from .values import Json, fields, floats, read_array

_MODIFIER = (
    "use_vertex_groups",
    "use_bone_envelopes",
    "use_deform_preserve_volume",
    "vertex_group",
    "invert_vertex_group",
)


def mesh_entry(ob: Object, armature: Object) -> Json:
    mesh = ob.data
    mesh.calc_loop_triangles()
    entry = {"positions": floats(read_array(mesh.vertices, "co", 3))}
    if mesh.loop_triangles:
        entry["triangles"] = read_array(mesh.loop_triangles, "vertices", 3, int).tolist()
    if modifier := armature_modifier(ob, armature):
        entry.update(_weights(ob, mesh), modifier=fields(modifier, _MODIFIER))
    if mesh.shape_keys:
        entry["shape_keys"] = [_shape_key(key) for key in mesh.shape_keys.key_blocks]
    return entry


def _weights(ob: Object, mesh: Mesh) -> Json:
    rows = [[(item.group, item.weight) for item in vertex.groups] for vertex in mesh.vertices]
    return {
        "vertex_groups": [group.name for group in ob.vertex_groups],
        "weights": {
            "counts": [len(row) for row in rows],
            "groups": [group for row in rows for group, _ in row],
            "values": floats([weight for row in rows for _, weight in row]),
        },
    }


def _shape_key(key: ShapeKey) -> Json:
    return {
        **fields(key, ("name", "value", "slider_min", "slider_max", "mute", "vertex_group")),
        "relative_key": key.relative_key.name,
        "positions": floats(read_array(key.data, "co", 3)),
    }
