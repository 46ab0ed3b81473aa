"""Which objects and instances an export holds, and what each hangs from."""

from dataclasses import dataclass

import bpy
from bpy.types import DepsgraphObjectInstance, Object

from ..instances import included_objects
from ..modifier_stack import is_skinned
from ..references import pointed_at
from ..scene_objects import CURVE_TYPES, DRAWN_TYPES, RigObjects, has_faces
from ..watching import evaluated

# The object that makes an instance, and the number that tells it from that object's other instances.
Instance = tuple[Object, tuple[int, ...]]


@dataclass(eq=False)
class Part:
    """One node of the export: an object, or one instance of it."""

    source: Object
    instance: Instance | None = None
    is_drawn: bool = False
    parent: "Part | None" = None
    bone: str = ""  # The parent's bone that carries it.
    skeleton: "Part | None" = None  # The armature that skins it.

    @property
    def is_generated(self) -> bool:
        """Geometry Nodes can instance a mesh that no object has."""
        return self.instance is not None and self.instance[0] == self.source


def instance_of(each: DepsgraphObjectInstance) -> Instance | None:
    return (each.parent.original, tuple(each.persistent_id)) if each.is_instance else None


def find_parts(rigs: list[RigObjects], only_rigs: bool) -> tuple[list[Part], list[str]]:
    """Gives the parts, parents first, and the names of the armatures and surfaces that were left out."""
    members = {ob for rig in rigs for ob in rig.members}
    candidates = [ob for ob in bpy.data.objects if ob in members or ob.name in bpy.context.scene.objects]
    aids = _aids()
    shown = {ob for ob in candidates if ob not in aids and _is_meant_to_show(ob) and (ob in members or not only_rigs)}
    if not any(ob in shown for rig in rigs for ob in rig.meshes):
        # The whole character is hidden, or lies in another scene or in a collection that is only instanced.
        shown |= {ob for rig in rigs for ob in (rig.armature, *rig.meshes) if ob not in aids}
    # A file without an armature is given one that has no bones.
    armatures = {rig.armature for rig in rigs if rig.armature.data.bones}
    wanted = [Part(ob) for ob in candidates if ob in shown]
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        source = each.object.original
        is_own_surface = each.is_instance and source == each.parent.original and source.type in CURVE_TYPES
        if each.is_instance and not is_own_surface and source not in aids and (source in members or not only_rigs):
            wanted.append(
                Part(source, instance_of(each), each.object.type == "MESH" and bool(each.object.data.polygons))
            )
    instanced = {part.source for part in wanted if part.instance and not part.is_generated}
    wanted = [part for part in wanted if part.instance or part.source not in instanced or part.source.visible_get()]

    tree = _Tree(wanted)
    for part in wanted:
        part.is_drawn = part.is_drawn or (not part.is_generated and _has_surface(part.source))
        if part.is_drawn or part.source in armatures or part.source.type in ("EMPTY", "CAMERA", "LIGHT"):
            tree.add(part)
    kept = {part.source for part in tree.parts if part.is_drawn or part.source.type == "ARMATURE"}
    left_out = (ob for ob in candidates if ob not in kept and ((ob.pose and ob.pose.bones) or _has_surface(ob)))
    return list(tree.parts), [ob.name for ob in left_out]


def _aids() -> set[Object]:
    """Bone shapes, and the cages and cutters that only serve a modifier or a constraint."""
    bones = [bone for ob in bpy.data.objects if ob.pose for bone in ob.pose.bones]
    users = [c for each in (*bpy.data.objects, *bones) for c in each.constraints]
    users += [modifier for ob in bpy.data.objects for modifier in ob.modifiers]
    targets = {ob for user in users for ob in pointed_at(user) if ob.type != "ARMATURE"}
    cages = {ob for ob in targets if ob.hide_render or ob.display_type in ("WIRE", "BOUNDS") or not ob.visible_get()}
    return cages | {bone.custom_shape for bone in bones} | {ob for ob in bpy.data.objects if ob.name[:4] == "WGT-"}


def _is_meant_to_show(ob: Object) -> bool:
    """A skinned mesh that still renders is an outfit that was hidden for the moment. An armature is never drawn."""
    if ob.visible_get():
        return True
    renders = not ob.hide_render and not all(collection.hide_render for collection in ob.users_collection)
    return renders and _skinning_armature(ob) is not None and ob in included_objects()


def _has_surface(ob: Object) -> bool:
    if ob.type not in DRAWN_TYPES or (ob.is_instancer and not ob.show_instancer_for_viewport):
        return False
    return has_faces(evaluated(ob))


def _skinning_armature(ob: Object) -> Object | None:
    candidates = (ob.parent, *(modifier.object for modifier in ob.modifiers if modifier.type == "ARMATURE"))
    return next((each for each in candidates if each and each.type == "ARMATURE" and is_skinned(ob, each)), None)


class _Tree:
    def __init__(self, wanted: list[Part]) -> None:
        self.parts: dict[Part, None] = {}
        self._known = {(part.source, self._group_of(part)): part for part in wanted if not part.is_generated}

    def add(self, part: Part) -> Part:
        """Also adds what the part hangs from. A parent that is not wanted for itself becomes an empty."""
        if part in self.parts:
            return part
        source, group = part.source, self._group_of(part)
        if armature := part.is_drawn and not part.is_generated and _skinning_armature(source):
            part.parent = part.skeleton = self.add(self._beside(part, armature))
        elif part.instance and (part.is_generated or (source.parent, group) not in self._known):
            part.parent = self.add(self._beside(None, part.instance[0]))
        elif source.parent and _skinning_armature(source.parent) != source:
            part.parent = self.add(self._beside(part, source.parent))
            is_on_bone = source.parent_type == "BONE" and source.parent.pose
            part.bone = source.parent_bone if is_on_bone and source.parent_bone in source.parent.pose.bones else ""
        self.parts[part] = None
        return part

    def _beside(self, part: Part | None, ob: Object) -> Part:
        """The part for `ob` in the same instance of a collection, or else the object itself."""
        same = self._known.get((ob, self._group_of(part))) if part else None
        return same or self._known.setdefault((ob, None), Part(ob))

    @staticmethod
    def _group_of(part: Part) -> Instance | None:
        # The first number counts the objects of a collection, and the others say which instance it is.
        return part.instance and (part.instance[0], part.instance[1][1:])
