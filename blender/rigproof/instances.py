"""What Blender shows: the instances that show a character or that it carries, and what is meant to be seen."""

from collections.abc import Iterable
from itertools import pairwise

import bpy
from bpy.types import Object

from .modifier_stack import REALISING_GROUP
from .references import pointed_at, with_parents
from .scene_objects import RigObjects
from .scene_setup import Changes, add_to_scene
from .values import Json, truthy
from .watching import shown_instances

_MOST_REALISED_VERTICES = 1_000_000


def instanced_by(ob: Object) -> list[Object]:
    collection = ob.instance_collection if ob.instance_type == "COLLECTION" else None
    return list(collection.all_objects) if collection else []


def instancer_chains(roots: Iterable[Object]) -> dict[Object, list[Object]]:
    """These objects and all that they instance, each with the Empties that first show it, innermost first."""
    chains: dict[Object, list[Object]] = {ob: [] for ob in roots}
    waiting = list(chains)
    for ob in waiting:
        inner = [each for each in instanced_by(ob) if each not in chains]
        chains |= {each: [ob, *chains[ob]] for each in inner}
        waiting += inner
    return chains


def shown_objects() -> dict[Object, list[Object]]:
    """What the viewport shows, by itself or as an instance, with its chain of instancers."""
    chains = instancer_chains(ob for ob in bpy.context.scene.objects if ob.visible_get())
    return {ob: chain for ob, chain in chains.items() if not any(each.hide_viewport for each in (ob, *chain))}


def copy_instances(objects: list[Object], changes: Changes) -> tuple[dict[Object, Object], dict[Object, Object]]:
    """Copies what these objects instance, unless it has an armature. Gives each copy's original, and its instancer."""
    originals, instancers = {}, {}
    waiting = list(objects)
    for instancer in waiting:
        if any(ob.type == "ARMATURE" for ob in instancer_chains([instancer])):
            continue
        inner = instanced_by(instancer)
        copies = {ob: ob.copy() for ob in dict.fromkeys(each for ob in inner for each in with_parents(ob))}
        for ob, copy in copies.items():
            add_to_scene(copy, changes)
            if ob.parent:
                # Setting a parent resets how the object hangs from it.
                kept = {name: getattr(ob, name) for name in ("parent_type", "matrix_parent_inverse")}
                for name, value in {"parent": copies[ob.parent], **kept}.items():
                    setattr(copy, name, value)
            originals[copy], instancers[copy] = ob, instancer
        waiting += (copies[ob] for ob in inner)
    return originals, instancers


def realise_instances(meshes: Iterable[Object], changes: Changes) -> None:
    """Adds a last modifier to each mesh whose Geometry Nodes make instances, which turns those into its vertices."""
    counts = {ob: 0 for ob in meshes if ob.type == "MESH" and any(m.type == "NODES" for m in ob.modifiers)}
    for ob, instance in shown_instances() if counts else ():
        if ob in counts and instance.is_instance and instance.object.type == "MESH":
            counts[ob] += len(instance.object.data.vertices)
    for ob in (ob for ob, count in counts.items() if 0 < count <= _MOST_REALISED_VERTICES):
        tree = bpy.data.node_groups.new(REALISING_GROUP, "GeometryNodeTree")
        changes.callback(bpy.data.node_groups.remove, tree)
        for side in ("INPUT", "OUTPUT"):
            if hasattr(tree, "interface"):
                tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
            else:
                getattr(tree, f"{side.lower()}s").new("NodeSocketGeometry", "Geometry")
        nodes = [tree.nodes.new(kind) for kind in ("NodeGroupInput", "GeometryNodeRealizeInstances", "NodeGroupOutput")]
        for first, second in pairwise(nodes):
            tree.links.new(first.outputs[0], second.inputs[0])
        modifier = ob.modifiers.new("Instances", "NODES")
        changes.callback(ob.modifiers.remove, modifier)
        modifier.node_group = tree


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
