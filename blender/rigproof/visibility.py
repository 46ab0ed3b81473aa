"""Whether a mesh is meant to be seen."""

import bpy
from bpy.types import Object

from .dependencies import pointed_at
from .scene_objects import RigObjects
from .values import Json, truthy


def included_objects() -> set[Object]:
    """Those in a view layer of the open scene, by themselves or in an instance of their collection."""
    direct = {ob for layer in bpy.context.scene.view_layers for ob in layer.objects.values() if ob}
    instanced = {ob.instance_collection for ob in direct if ob.instance_collection}
    return direct.union(*(collection.all_objects.values() for collection in instanced))


def visibility_entries(rig: RigObjects) -> dict[Object, Json]:
    """Each mesh's flags that are set. Call this before the scene is prepared, which shows everything."""
    holders = (*rig.members, *rig.armature.pose.bones)
    users = (*(m for ob in rig.members for m in ob.modifiers), *(c for each in holders for c in each.constraints))
    targets = {ob for user in users for ob in pointed_at(user)}
    included = included_objects()
    entries = {}
    for ob in rig.meshes:
        hide_render = ob.hide_render or all(collection.hide_render for collection in ob.users_collection)
        # If the whole character is excluded, its meshes still belong to it.
        hide_render |= ob not in included and rig.armature in included
        flags = {
            "hide_viewport": not ob.visible_get(),
            "disabled": ob.hide_viewport or all(collection.hide_viewport for collection in ob.users_collection),
            "hide_render": hide_render,
            "helper": ob in targets and (hide_render or ob.display_type in ("WIRE", "BOUNDS")),
        }
        entries[ob] = truthy(flags)
    return entries
