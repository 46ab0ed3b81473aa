"""The objects that a rig document holds."""

from collections.abc import Iterator

import bpy
from bpy.types import ID, ArmatureModifier, Object, bpy_struct

from .notes import Notes

_ATTACHING = ("CHILD_OF", "COPY_TRANSFORMS", "ARMATURE")


class Cast:
    def __init__(self, armature: Object, meshes: list[Object], objects: list[Object]) -> None:
        self.armature = armature
        self.meshes = meshes
        self.objects = objects
        # Objects from different libraries may share a name.
        self.taken: set[str] = set()
        self.names = {ob: unique_name(ob.name, self.taken) for ob in (armature, *meshes, *objects)}

    @property
    def members(self) -> list[Object]:
        return list(self.names)

    @property
    def owners(self) -> list[ID]:
        """What an action of the document can key: the members, and their meshes' shape keys."""
        keys = (ob.data.shape_keys for ob in self.meshes if ob.data.shape_keys)
        return [*self.members, *dict.fromkeys(keys)]

    def add_object(self, ob: Object, name: str) -> None:
        self.objects.append(ob)
        self.names[ob] = unique_name(name, self.taken)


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
    return is_deformed_by_parent(ob, armature) or armature_modifier(ob, armature) is not None


def pointed_at(struct: bpy_struct) -> Iterator[Object]:
    """The objects that a constraint or a modifier names."""
    for each in (struct, *getattr(struct, "targets", ())):
        for prop in each.bl_rna.properties:
            if prop.type == "POINTER" and isinstance(value := getattr(each, prop.identifier), Object):
                yield value


def gather_cast(armature: Object, notes: Notes) -> Cast:
    """The armature, what it deforms or carries, what its constraints aim at, and the parents of all those."""
    moved = _moved_by(armature)
    meshes = [ob for ob in moved if ob.type == "MESH" and len(ob.data.vertices) and not _is_foreign(ob, armature)]
    targets = [ob for bone in armature.pose.bones for c in bone.constraints for ob in pointed_at(c)]
    hooks = [ob for curve in targets if curve.type == "CURVE" for m in curve.modifiers for ob in pointed_at(m)]
    needed = dict.fromkeys(each for ob in (armature, *moved, *targets, *hooks) for each in _lineage(ob))
    whole = {armature, *meshes}
    shapes = (ob for ob in moved if ob.type in ("MESH", "CURVE", "SURFACE", "FONT", "META", "GPENCIL", "GREASEPENCIL"))
    notes.add(
        "Only the placement was kept of objects that are not meshes, are empty, or are skinned by another armature",
        (ob.name for ob in shapes if ob not in whole and ob not in targets),
    )
    return Cast(armature, meshes, [ob for ob in needed if ob not in whole])


def _moved_by(armature: Object) -> list[Object]:
    """Leaves out bone shapes, and deleted objects that linger in the file."""
    holders = (*bpy.data.scenes, *(collection for collection in bpy.data.collections if collection.users))
    placed = {ob for holder in holders for ob in holder.objects} - {bone.custom_shape for bone in armature.pose.bones}
    return [
        ob
        for ob in bpy.data.objects
        if ob in placed and (is_skinned(ob, armature) or any(_is_held(each, armature) for each in _lineage(ob)))
    ]


def _is_held(ob: Object, armature: Object) -> bool:
    return ob.parent == armature or any(c.type in _ATTACHING and armature in pointed_at(c) for c in ob.constraints)


def _is_foreign(ob: Object, armature: Object) -> bool:
    return not is_skinned(ob, armature) and any(
        m.type == "ARMATURE" and m.object and m.show_viewport for m in ob.modifiers
    )


def _lineage(ob: Object | None) -> Iterator[Object]:
    while ob:
        yield ob
        ob = ob.parent
