"""Replaces the scene's objects with plain copies: no modifier but the Armature, no constraint, driver or instance."""

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ..meshes import applied_keys, applied_mesh, unskinned_copy
from ..modifier_stack import read_stack
from ..scene_setup import Changes
from .clips import Pose
from .parts import Part, instance_of

Copies = dict[Part, Object]
VERTEX_NUMBER = "_VERTEX"


def copy_parts(parts: list[Part], rest: Pose, deform_only: bool) -> Copies:
    """Call this in Rest Position. The copies are not in the scene yet."""
    copies: Copies = {}
    meshes = _generated_meshes(parts)
    for part in parts:
        source = part.source
        if part.is_drawn:
            # A skin belongs to its mesh, so only unskinned duplicates can go on sharing one.
            is_plain = source.type == "MESH" and not source.modifiers and not source.data.shape_keys
            key = part if part.skeleton or part.is_generated else source.data if is_plain else source
            data = meshes[key] = meshes.get(key) or _applied_mesh(part)
        elif source.type in ("ARMATURE", "CAMERA", "LIGHT"):
            data = source.data.copy()
            data.animation_data_clear()
        else:
            data = None
        copy = copies[part] = bpy.data.objects.new(source.name, data)
        copy.rotation_mode = "QUATERNION"
        _copy_properties(source, copy)
        for own, slot in zip(copy.material_slots, () if part.is_generated else source.material_slots, strict=False):
            if slot.link == "OBJECT":
                own.link, own.material = "OBJECT", slot.material
        if part.parent:
            copy.parent = copies[part.parent]
        if part.bone:
            copy.parent_type, copy.parent_bone = "BONE", part.bone
        if part.skeleton:
            copy.modifiers.new("Armature", "ARMATURE").object = copy.parent
            _join_namesakes(copy)
            _place_skin(copy, np.linalg.pinv(rest.worlds[part.skeleton][0]), rest.worlds[part][0])
        if part.is_drawn and data.shape_keys:
            values = dict(zip(source.data.shape_keys.key_blocks.keys(), rest.shapes[source][0], strict=True))
            for block in data.shape_keys.key_blocks[1:]:
                block.value = values[block.name]
        _link_like(source, copy)
    bpy.context.view_layer.update()
    for part, copy in copies.items():
        if copy.type == "ARMATURE":
            _make_bones_plain(part.source, copy, {each.bone for each in parts if each.parent == part}, deform_only)
    return copies


def remove_originals(copies: Copies) -> None:
    """The copies take over their names."""
    named = [(copy, part.source.name) for part, copy in copies.items()]
    named += [(c.data, p.source.data.name) for p, c in copies.items() if c.data and p.source.data]
    named = list(dict(named).items())
    kept = {block for block, _ in named}
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.armatures, bpy.data.cameras, bpy.data.lights, bpy.data.actions)
    bpy.data.batch_remove([block for kind in kinds for block in kind if block not in kept])
    for block, name in named:
        block.name = name


def number_vertices() -> None:
    """The exporter splits and reorders vertices, and each takes its number along."""
    for mesh in bpy.data.meshes:
        numbers = np.arange(len(mesh.vertices), dtype=np.float32)
        mesh.attributes.new(VERTEX_NUMBER, "FLOAT", "POINT").data.foreach_set("value", numbers)


def _join_namesakes(ob: Object) -> None:
    """Blender adds the weights of two groups of one name, where its glTF exporter would list the joint twice."""
    groups = ob.vertex_groups
    firsts = {group.index: groups[group.name] for group in groups if groups[group.name] != group}
    for vertex in ob.data.vertices if firsts else ():
        for index, weight in [(each.group, each.weight) for each in vertex.groups if each.group in firsts]:
            firsts[index].add([vertex.index], weight, "ADD")
            groups[index].remove([vertex.index])


def _place_skin(copy: Object, world_to_armature: np.ndarray, mesh_to_world: np.ndarray) -> None:
    """The exporter stores a skin in the world's space, and would leave one that is mirrored there inside out."""
    mirror = Matrix.Scale(-1, 4, (1, 0, 0)) if np.linalg.det(mesh_to_world) < 0 else Matrix()
    if mirror.is_negative:
        copy.data.transform(mirror, shape_keys=True)
        copy.data.flip_normals()
    # Unlike an object's channels, this matrix can hold shear.
    copy.matrix_parent_inverse = Matrix(world_to_armature @ mesh_to_world) @ mirror


def _link_like(source: Object, copy: Object) -> None:
    """Collections and the selection are kept, for the exporter's options that choose by them."""
    scene = bpy.context.scene
    homes = [each for each in source.users_collection if not (each.library or each.override_library)]
    for collection in {scene.collection, *homes}:
        collection.objects.link(copy)
    copy.hide_render = source.hide_render
    if source.select_get():
        copy.select_set(True)


def _copy_properties(source: bpy.types.bpy_struct, copy: bpy.types.bpy_struct) -> None:
    for name, value in source.items():
        copy[name] = value


def _generated_meshes(parts: list[Part]) -> dict[object, Mesh]:
    """An instance's mesh can be read only while Blender lists the instances."""
    wanted = {part.instance: part for part in parts if part.is_generated and part.is_drawn}
    by_address: dict[int, Mesh] = {}
    meshes: dict[object, Mesh] = {}
    for each in bpy.context.evaluated_depsgraph_get().object_instances if wanted else ():
        if part := wanted.get(instance_of(each)):
            address = each.object.data.as_pointer()
            meshes[part] = by_address[address] = by_address.get(address) or bpy.data.meshes.new_from_object(each.object)
    return meshes


def _applied_mesh(part: Part) -> Mesh:
    """Blender applies no modifier to a mesh with shape keys, so the stack is evaluated once for each key."""
    source = part.source
    if source.type != "MESH":
        return applied_mesh(source)
    with Changes() as changes:
        stack = read_stack(source, part.skeleton.source if part.skeleton else source)
        uv_modifiers = [m for m in source.modifiers if m.show_viewport and m.type in ("UV_PROJECT", "UV_WARP")]
        bare = unskinned_copy(source, [*stack.applicable(), *uv_modifiers], changes)
        bare.show_only_shape_key = False
        mesh = applied_mesh(bare)
        shapes = list(applied_keys(bare, len(mesh.vertices)))
        holder = bpy.data.objects.new("holder", mesh)
        changes.callback(bpy.data.objects.remove, holder)
        for name, points in shapes:
            add_shape_key(holder, name, points)
    return mesh


def add_shape_key(ob: Object, name: str, points: np.ndarray) -> None:
    block = ob.shape_key_add(name=name, from_mix=False)
    block.slider_min, block.slider_max, block.value = -10, 10, 0
    block.data.foreach_set("co", points.astype(np.float32).ravel())


def edit_bones(armature: Object) -> Changes:
    """Edit Mode, until the result is closed."""
    changes = Changes()
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    changes.callback(bpy.ops.object.mode_set, mode="OBJECT")
    return changes


def _make_bones_plain(source: Object, copy: Object, carrying: set[str], deform_only: bool) -> None:
    """Each bone then takes its parent's whole transform, as a node of an engine does."""
    if deform_only:
        with edit_bones(copy):
            bones = copy.data.edit_bones
            for bone in [bone for bone in bones if not bone.use_deform and bone.name not in carrying]:
                bones.remove(bone)
            roots = sorted((bone for bone in bones if not bone.parent), key=lambda bone: -len(bone.children_recursive))
            for bone in bones:
                bone.use_connect = False
            for bone in roots[1:]:
                bone.parent = roots[0]
    copy.data.pose_position = "POSE"
    for bone in copy.data.bones:
        bone.inherit_scale, bone.use_inherit_rotation, bone.use_local_location = "FULL", True, True
        bone.use_relative_parent, bone.bbone_segments = False, 1
    for bone in copy.pose.bones:
        bone.rotation_mode, bone.matrix_basis = "QUATERNION", Matrix()
        _copy_properties(source.pose.bones[bone.name], bone)
