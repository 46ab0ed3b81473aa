"""A mesh as the Armature modifier is given it, and as it is with none or all of its other modifiers."""

import math
from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Mesh, Modifier, Object, ShapeKey

from .cbor import to_cbor
from .modifier_stack import ModifierStack, armature_modifier, can_move, is_skinned, is_skinned_by_parent
from .notes import Notes
from .references import all_nodes
from .scene_setup import Changes, add_to_scene
from .values import Json, fields, read_array, vertex_positions
from .watching import evaluated, evaluated_points

_MODIFIER = (
    "use_vertex_groups",
    "use_bone_envelopes",
    "use_deform_preserve_volume",
    "vertex_group",
    "invert_vertex_group",
)
_KEY = ("name", "value", "slider_min", "slider_max", "mute")
# What Blender's old Armature parent type does; bpy has no setting for it.
_BY_PARENT = {"use_vertex_groups": True, "use_bone_envelopes": True}
_APPLIED_MOVING = (
    "Modifiers that follow another object or the clock were applied as they stand on the current frame, "
    "so vertices will differ from Blender's wherever they move"
)
# A subdivided face with dozens of keys would not fit in a request, and Apply Modifiers exports no keys anyway.
_APPLIED_KEY_VERTICES = 500_000
_NORMAL_DECIMALS = 4


def mesh_entry(ob: Object, armature: Object, stack: ModifierStack, notes: Notes) -> Json:
    geometry, textures = _geometry(ob, armature, stack.before)
    _note_what_was_applied(ob, stack, geometry, notes)
    entry = {**geometry, **textures, **_omitted_surface_data(ob), "stack": {"modifiers": stack.entries()}}
    if stack.before and to_cbor(unmodified := _geometry(ob, armature, [])[0]) != to_cbor(geometry):
        entry["stack"]["unmodified"] = unmodified
    if stack.after:
        with Changes() as changes:
            changes.set(armature.data, "pose_position", "REST")
            applied, textures = _geometry(ob, armature, stack.applicable(), _APPLIED_KEY_VERTICES)
        entry["stack"]["applied"] = applied | textures
    if is_skinned_by_parent(ob, armature):
        entry.update(modifier=dict(_BY_PARENT), skinned_by_parent=True)
    elif skinning := armature_modifier(ob, armature):
        entry["modifier"] = fields(skinning, _MODIFIER)
    return entry


def fold_mutes(meshes: dict[Object, Json], switched: set[ShapeKey]) -> None:
    """A document cannot key a shape key's mute, so for the `switched` ones a value of 0 does its work."""
    for ob, mesh in meshes.items():
        for geometry in (mesh, *(mesh["stack"].get(variant, {}) for variant in ("unmodified", "applied"))):
            for entry in geometry.get("shape_keys", ()):
                if ob.data.shape_keys.key_blocks[entry["name"]] in switched:
                    entry.update(value=0 if entry["mute"] else entry["value"], mute=False)
                    entry.update(slider_min=min(entry["slider_min"], 0), slider_max=max(entry["slider_max"], 0))


def unskinned_copy(ob: Object, modifiers: list[Modifier], changes: Changes) -> Object:
    """A copy with only these modifiers, whose relative shape keys are at 0 and free to be set."""
    mesh = ob.data.copy() if ob.type == "MESH" else None
    if mesh:
        changes.callback(bpy.data.meshes.remove, mesh)
    copy = add_to_scene(ob.copy(), changes)
    kept = {modifier.name for modifier in modifiers}
    for modifier in list(copy.modifiers):
        if modifier.name in kept:
            modifier.show_viewport = True
        else:
            copy.modifiers.remove(modifier)
    if mesh:
        copy.data = mesh
    if mesh and copy.parent_type == "ARMATURE":
        copy.parent_type = "OBJECT"
    if keys := _relative_keys(copy):
        copy.data.shape_keys.animation_data_clear()
        for key in keys:
            key.slider_min = -10
            key.slider_max, key.value, key.mute = 10, 0, False
    return copy


def applied_mesh(ob: Object, changes: Changes | None = None) -> Mesh:
    """It is deleted with the `changes`, if there are any."""
    graph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(evaluated(ob), preserve_all_data_layers=True, depsgraph=graph)
    if changes:
        changes.callback(bpy.data.meshes.remove, mesh)
    return mesh


def applied_keys(copy: Object, count: int) -> Iterator[tuple[str, np.ndarray]]:
    """Each key of an `unskinned_copy` alone at 1, through the modifiers, which takes in its mask and its relative key.

    A key that does not leave `count` vertices is left out.
    """
    for key in _relative_keys(copy):
        key.value = 1
        points = evaluated_points(copy)
        key.value = 0
        if len(points) == count:
            yield key.name, points


def _relative_keys(ob: Object) -> list[ShapeKey]:
    keys = ob.data.shape_keys
    return list(keys.key_blocks) if ob.type == "MESH" and keys and keys.use_relative else []


def _geometry(
    ob: Object, armature: Object, modifiers: list[Modifier], key_vertices: float = math.inf
) -> tuple[Json, Json]:
    """The mesh after these modifiers, and its texturing. Keys are left out if they pass `key_vertices` in all."""
    skinned, keys = is_skinned(ob, armature), _relative_keys(ob)
    # A rigid mesh has no weights in the document, so its keys' masks have to be multiplied in.
    are_plain = not modifiers and (skinned or not any(key.vertex_group for key in keys))
    are_plain &= not (ob.parent and ob.parent.type in ("LATTICE", "CURVE"))
    with Changes() as changes:
        if keys and are_plain:
            # Nothing needs evaluating, for which Blender would copy every key twice.
            mesh = bpy.data.meshes.new_from_object(ob)
            changes.callback(bpy.data.meshes.remove, mesh)
            mesh.vertices.foreach_set("co", _key_points(keys[0]).ravel())
            mesh.update()
        else:
            copy = unskinned_copy(ob, modifiers, changes)
            mesh = applied_mesh(copy, changes)
        basis = vertex_positions(mesh)
        faces, textures = _surface(mesh, ob)
        geometry = {"positions": basis.ravel(), **faces}
        if skinned:
            # Modifiers may add vertex groups, whose names only an object shows.
            holder = bpy.data.objects.new(ob.name, mesh)
            changes.callback(bpy.data.objects.remove, holder)
            geometry.update(_weights(holder))
        if keys and len(keys) * len(basis) <= key_vertices:
            shapes = ((key.name, _key_points(key)) for key in keys) if are_plain else applied_keys(copy, len(basis))
            blocks = ob.data.shape_keys.key_blocks
            geometry["shape_keys"] = [_key_entry(blocks[name], points, basis, are_plain) for name, points in shapes]
        return geometry, textures


def _key_points(key: ShapeKey) -> np.ndarray:
    """Blender 4.1 added `points`, which is far quicker to read."""
    return read_array(getattr(key, "points", key.data), "co", 3).reshape(-1, 3)


def _key_entry(key: ShapeKey, points: np.ndarray, basis: np.ndarray, is_plain: bool) -> Json:
    """It lists only the vertices that it moves."""
    moved = np.unique(np.flatnonzero(points != basis) // 3).astype(np.int32)
    settings = {"vertex_group": key.vertex_group, "relative_key": key.relative_key.name} if is_plain else {}
    return {**fields(key, _KEY), "vertices": moved, "positions": points[moved].ravel(), **settings}


def _note_what_was_applied(ob: Object, stack: ModifierStack, geometry: Json, notes: Notes) -> None:
    for modifier in stack.before:
        notes.add(_APPLIED_MOVING if can_move(modifier) else "Modifiers were applied", [f"{ob.name}: {modifier.name}"])
    notes.add("Modifiers after the Armature modifier were left out", (f"{ob.name}: {m.name}" for m in stack.after))
    keys = _relative_keys(ob)
    if ob.data.shape_keys and not keys:
        notes.add("Absolute or curve shape keys were applied as they stand on the current frame", [ob.name])
    carried = {entry["name"] for entry in geometry.get("shape_keys", ())}
    for key in keys:
        if key.name not in carried:
            reason = f'The shape key "{key.name}" of "{ob.name}" changes how many vertices the modifiers make.'
            notes.omit("SHAPE_KEY", key.name, reason)


def _surface(mesh: Mesh, ob: Object) -> tuple[Json, Json]:
    """Triangles with their normals, and their UVs and materials. Pass a copy: before 4.1 this adds a layer to it."""
    mesh.calc_loop_triangles()
    if not mesh.loop_triangles:
        return {}, {}
    if hasattr(mesh, "calc_normals_split"):
        mesh.calc_normals_split()
        normals = read_array(mesh.loops, "normal", 3)
    else:
        normals = read_array(mesh.corner_normals, "vector", 3)
    corners = read_array(mesh.loop_triangles, "loops", 3, np.int32)
    faces = {
        "triangles": read_array(mesh.loop_triangles, "vertices", 3, np.int32),
        "corner_normals": (normals.round(_NORMAL_DECIMALS) + 0).reshape(-1, 3)[corners].ravel(),
    }
    textures: Json = {}
    if mesh.uv_layers.active:
        textures["uvs"] = read_array(mesh.uv_layers.active.data, "uv", 2).reshape(-1, 2)[corners].ravel()
    if any(slot.material for slot in ob.material_slots):
        textures["materials"] = [slot.name or "No material" for slot in ob.material_slots]
        slots = read_array(mesh.loop_triangles, "material_index", 1, np.int32)
        textures["triangle_materials"] = slots.clip(0, len(ob.material_slots) - 1)
    return faces, textures


def _omitted_surface_data(ob: Object) -> Json:
    """The mesh's `omitted`, so that an export can say what it lacks."""
    trees = (slot.material.node_tree for slot in ob.material_slots if slot.material)
    has = {
        "textures": any(getattr(node, "image", None) for tree in trees for node in all_nodes(tree)),
        "uv_maps": ob.type == "MESH" and len(ob.data.uv_layers) > 1,
        "colors": ob.type == "MESH" and len(ob.data.color_attributes) > 0,
    }
    return {"omitted": [name for name in has if has[name]]} if any(has.values()) else {}


def _weights(ob: Object) -> Json:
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
