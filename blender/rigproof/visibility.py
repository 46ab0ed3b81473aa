"""Whether a mesh is meant to be seen."""

import bpy
from bpy.types import Object

from .instances import instancer_chains
from .references import pointed_at
from .scene_objects import RigObjects
from .values import Json, truthy


def included_objects() -> set[Object]:
    """Those in a view layer of the open scene, by themselves or in an instance of their collection."""
    return set(instancer_chains(ob for layer in bpy.context.scene.view_layers for ob in layer.objects.values() if ob))


def visibility_entries(rig: RigObjects, shown: dict[Object, list[Object]]) -> dict[Object, Json]:
    """The flags that are set on the armature and each mesh. Call this before the scene is prepared."""
    holders = (*rig.members, *rig.armature.pose.bones)
    users = (*(m for ob in rig.members for m in ob.modifiers), *(c for each in holders for c in each.constraints))
    targets = {ob for user in users for ob in pointed_at(user)}
    included = included_objects()
    at_rest = rig.armature.data.pose_position == "REST"
    entries = {rig.armature: truthy({"pose_position": at_rest and "REST", "excluded": rig.armature not in included})}
    for member in rig.meshes:
        ob = rig.originals.get(member, member)
        instancer = rig.instancers.get(member, member)
        hide_render = _is_switched_off(ob, "hide_render")
        # If the whole character is excluded, its meshes still belong to it.
        hide_render |= ob not in included and rig.armature in included
        flags = {
            "hide_viewport": any(rig.originals.get(each, each) not in shown for each in (member, instancer)),
            "disabled": _is_switched_off(ob, "hide_viewport"),
            "hide_render": hide_render,
            "helper": ob in targets and (hide_render or ob.display_type in ("WIRE", "BOUNDS")),
        }
        entries[member] = truthy(flags)
    return entries


def _is_switched_off(ob: Object, switch: str) -> bool:
    return getattr(ob, switch) or all(getattr(collection, switch) for collection in ob.users_collection)
