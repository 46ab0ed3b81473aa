"""A mesh as the Armature modifier is given it."""

import bpy
import numpy as np
from bpy.types import Mesh, Object, ShapeKey

from .cast import armature_modifier, is_deformed_by_parent, is_skinned, pointed_at
from .changes import Changes
from .geometry import surface, weights
from .notes import Notes
from .readout import evaluated, evaluated_points
from .stage import add_to_scene, split_modifiers
from .values import Json, fields, floats, read_array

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
_SIMULATIONS = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "WAVE", "OCEAN", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
_APPLIED_MOVING = (
    "Modifiers that follow another object or the clock were applied as they stand on the current frame, "
    "so vertices will differ from Blender's wherever they move"
)


def mesh_entry(ob: Object, armature: Object, notes: Notes) -> Json:
    earlier = [modifier for modifier in split_modifiers(ob, armature)[0] if modifier.show_viewport]
    for modifier in earlier:
        can_move = modifier.type in _SIMULATIONS or any(pointed_at(modifier))
        notes.add(_APPLIED_MOVING if can_move else "Modifiers were applied", [f"{ob.name}: {modifier.name}"])
    skinned, keys = is_skinned(ob, armature), ob.data.shape_keys
    # A rigid mesh has no weights in the document, so its keys' masks have to be multiplied in.
    has_plain_keys = not keys or (keys.use_relative and (skinned or not any(k.vertex_group for k in keys.key_blocks)))
    if earlier or not has_plain_keys:
        entry = _applied_entry(ob, armature, notes)
    else:
        entry = _geometry(ob, ob, skinned)
        if keys:
            entry["shape_keys"] = [_shape_key(key) for key in keys.key_blocks]
    if is_deformed_by_parent(ob, armature):
        entry["modifier"] = dict(_BY_PARENT)
    elif skinned:
        entry["modifier"] = fields(armature_modifier(ob, armature), _MODIFIER)
    return entry


def fold_mutes(meshes: dict[Object, Json], switched: set[ShapeKey]) -> None:
    """A document cannot key a shape key's mute, so for the `switched` ones a value of 0 does its work."""
    for ob, mesh in meshes.items():
        for entry in mesh.get("shape_keys", ()):
            if ob.data.shape_keys.key_blocks[entry["name"]] in switched:
                entry.update(value=0 if entry["mute"] else entry["value"], mute=False)
                entry.update(slider_min=min(entry["slider_min"], 0), slider_max=max(entry["slider_max"], 0))


def _geometry(holder: Object, original: Object, skinned: bool) -> Json:
    positions = floats(read_array(holder.data.vertices, "co", 3))
    return {"positions": positions, **surface(holder.data, original), **(weights(holder) if skinned else {})}


def _shape_key(key: ShapeKey) -> Json:
    positions = floats(read_array(key.data, "co", 3))
    return {**fields(key, (*_KEY, "vertex_group")), "relative_key": key.relative_key.name, "positions": positions}


def _applied_entry(ob: Object, armature: Object, notes: Notes) -> Json:
    keys = ob.data.shape_keys
    with Changes() as changes:
        twin = unskinned_twin(ob, armature, changes)
        # Modifiers may add vertex groups, whose names only an object shows.
        holder = bpy.data.objects.new(ob.name, applied_mesh(twin, changes))
        changes.callback(bpy.data.objects.remove, holder)
        entry = _geometry(holder, ob, is_skinned(ob, armature))
        if keys and keys.use_relative:
            entry["shape_keys"] = _applied_keys(ob, twin, notes)
        elif keys:
            notes.add("Absolute shape keys were applied as they stand on the current frame", [ob.name])
    return entry


def unskinned_twin(ob: Object, armature: Object, changes: Changes) -> Object:
    """A copy that ends before the skinning, with its relative shape keys at 0 and free to be set."""
    mesh = ob.data.copy()
    changes.callback(bpy.data.meshes.remove, mesh)
    twin = add_to_scene(ob.copy(), changes)
    twin.data = mesh
    if is_deformed_by_parent(twin, armature):
        twin.parent_type = "OBJECT"
    for modifier in list(twin.modifiers)[len(split_modifiers(ob, armature)[0]) :]:
        twin.modifiers.remove(modifier)
    if mesh.shape_keys and mesh.shape_keys.use_relative:
        mesh.shape_keys.animation_data_clear()
        for key in mesh.shape_keys.key_blocks:
            key.slider_min = -10
            key.slider_max, key.value, key.mute = 10, 0, False
    return twin


def applied_mesh(ob: Object, changes: Changes) -> Mesh:
    graph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(evaluated(ob), preserve_all_data_layers=True, depsgraph=graph)
    changes.callback(bpy.data.meshes.remove, mesh)
    return mesh


def _applied_keys(ob: Object, twin: Object, notes: Notes) -> list[Json]:
    """Each key alone at 1, through the modifiers. That takes in its mask and its relative key."""
    basis, *others = ob.data.shape_keys.key_blocks
    at_rest = evaluated_points(twin)
    entries = [_applied_key(basis, at_rest)]
    for key, twin_key in zip(others, twin.data.shape_keys.key_blocks[1:], strict=True):
        twin_key.value = 1
        points = evaluated_points(twin)
        twin_key.value = 0
        if len(points) == len(at_rest):
            entries.append(_applied_key(key, points))
        else:
            notes.add(
                "Shape keys were left out, as they change how many vertices the modifiers make",
                [f"{ob.name}: {key.name}"],
            )
    return entries


def _applied_key(key: ShapeKey, points: np.ndarray) -> Json:
    return {**fields(key, _KEY), "positions": floats(points.ravel())}
