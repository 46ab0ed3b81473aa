"""Temporary changes to the user's scene, such as those that put it in the state that the document describes."""

from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path

import bpy
from bpy.types import Object, bpy_struct

from .modifier_stack import armature_modifier, is_skinned_by_parent
from .notes import Notes
from .scene_objects import RigObjects


class Changes(ExitStack):
    """Temporary changes to the user's scene, taken back in reverse order when the `with` block ends."""

    def set(self, struct: bpy_struct, name: str, value: object) -> None:
        before = getattr(struct, name)
        if before != value:
            setattr(struct, name, value)
            self.callback(setattr, struct, name, before)


def leave_edit_mode(changes: Changes) -> None:
    """Edits reach an object's data, and an armature is posed, only outside Edit Mode."""
    active = bpy.context.view_layer.objects.active
    if active and active.mode == "EDIT":
        bpy.ops.object.mode_set(mode="OBJECT")
        changes.callback(bpy.ops.object.mode_set, mode="EDIT")


def save_copy(path: Path) -> None:
    """With Automatically Pack Resources, saving would change the open file, and fail if an image is missing."""
    with Changes() as changes:
        changes.set(bpy.data, "use_autopack", False)
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)


def prepare_scene(rig: RigObjects, changes: Changes, notes: Notes) -> None:
    render = bpy.context.scene.render
    if render.frame_map_old != render.frame_map_new:
        changes.set(render, "frame_map_new", render.frame_map_old)
        notes.add("Time Stretching was ignored in the scene", [bpy.context.scene.name])
    for ob in rig.members:
        if ob.type == "ARMATURE" and ob.data.pose_position == "REST":
            changes.set(ob.data, "pose_position", "POSE")
            notes.add("Rest Position was ignored, and the pose was read, on", [ob.name])
    reveal(rig.members, changes)
    for ob in rig.meshes:
        changes.set(ob, "show_only_shape_key", False)
        if not is_skinned_by_parent(ob, rig.armature) and (skinning := armature_modifier(ob, rig.armature)):
            changes.set(skinning, "show_viewport", True)


def add_to_scene(ob: Object, changes: Changes) -> Object:
    """Links a new object, and deletes it afterwards."""
    changes.callback(bpy.data.objects.remove, ob)
    bpy.context.scene.collection.objects.link(ob)
    return ob


def reveal(members: Collection[Object], changes: Changes) -> None:
    """Blender does not evaluate what is disabled, excluded or in another scene."""
    for ob in members:
        changes.set(ob, "hide_viewport", False)
    bpy.context.view_layer.update()
    root = bpy.context.scene.collection.objects
    linked = set(root)
    for ob in [ob for ob in members if not ob.visible_get()]:
        if ob not in linked:
            root.link(ob)
            changes.callback(root.unlink, ob)
    bpy.context.view_layer.update()
