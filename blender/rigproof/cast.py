"""The objects that a rig document holds."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import bpy
from bpy.types import ArmatureModifier, Constraint, Object


@dataclass
class Cast:
    armature: Object
    meshes: list[Object]
    objects: list[Object]
    names: dict[Object, str] = field(init=False)

    def __post_init__(self) -> None:
        # Objects from different libraries may share a name.
        self.names = {}
        taken: set[str] = set()
        for ob in (self.armature, *self.meshes, *self.objects):
            self.names[ob] = unique_name(ob.name, taken)

    @property
    def members(self) -> list[Object]:
        return list(self.names)


def unique_name(wanted: str, taken: set[str]) -> str:
    """Takes `wanted`, or `wanted (2)` and so on."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted} ({number})"
    taken.add(name)
    return name


def armature_modifier(ob: Object, armature: Object) -> ArmatureModifier | None:
    """The first that follows `armature`, preferring one that is on in the viewport."""
    following = [m for m in ob.modifiers if m.type == "ARMATURE" and m.object == armature]
    live = [m for m in following if m.show_viewport] or [m for m in following if m.show_render]
    return live[0] if live else None


def is_deformed_by_parent(ob: Object, armature: Object) -> bool:
    return ob.parent == armature and ob.parent_type == "ARMATURE"


def is_skinned(ob: Object, armature: Object) -> bool:
    return ob.type == "MESH" and (is_deformed_by_parent(ob, armature) or armature_modifier(ob, armature) is not None)


def gather_cast(armature: Object) -> Cast:
    """The armature, what it deforms or carries, what its constraints aim at, and the parents of all those."""
    widgets = {bone.custom_shape for bone in armature.pose.bones}
    placed = {ob for holder in (*bpy.data.collections, *bpy.data.scenes) for ob in _objects_in(holder)}
    moved = [
        ob
        for ob in bpy.data.objects
        if ob in placed and ob not in widgets and (is_skinned(ob, armature) or armature in _ancestors(ob))
    ]
    meshes = [ob for ob in moved if ob.type == "MESH" and len(ob.data.vertices)]
    targets = [ob for bone in armature.pose.bones for c in bone.constraints for ob in _pointed_at(c)]
    needed = dict.fromkeys(each for ob in (armature, *moved, *targets) for each in (ob, *_ancestors(ob)))
    listed = {armature, *meshes}
    return Cast(armature, meshes, [ob for ob in needed if ob not in listed])


def _objects_in(holder: bpy.types.Collection | bpy.types.Scene) -> list[Object]:
    return list(holder.objects) if holder.users else []


def _ancestors(ob: Object) -> Iterator[Object]:
    while ob := ob.parent:
        yield ob


def _pointed_at(constraint: Constraint) -> Iterator[Object]:
    for struct in (constraint, *getattr(constraint, "targets", ())):
        for prop in struct.bl_rna.properties:
            if prop.type == "POINTER" and isinstance(value := getattr(struct, prop.identifier), Object):
                yield value
