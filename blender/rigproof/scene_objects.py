"""The objects that a rig document holds."""

from collections.abc import Iterable

import numpy as np
from bpy.types import ID, Object
from mathutils import Matrix

from .watching import evaluated, evaluated_points

CURVE_TYPES = ("CURVE", "SURFACE", "FONT")
DRAWN_TYPES = ("MESH", "META", *CURVE_TYPES)


class RigObjects:
    """`meshes` are written with their geometry, and `objects` only with their placement."""

    def __init__(
        self, armature: Object, meshes: list[Object], objects: list[Object], originals: dict[Object, Object]
    ) -> None:
        self.armature = armature
        self.meshes = meshes
        self.objects = objects
        # The object behind each temporary copy that stands for an instance of it.
        self.originals = originals
        # For each member that is shown through a collection instance, the Empty that shows it.
        self.instancers: dict[Object, Object] = {}
        # The members that the armature or its actions move. The others only carry it, or are its targets.
        self.moved: list[Object] = []
        # The members, their data, and whatever else has animation that reaches them.
        self.sources: list[ID] = []
        # Objects from different libraries may share a name.
        self.taken: set[str] = set()
        self.names = {ob: unique_name(originals.get(ob, ob).name, self.taken) for ob in (armature, *meshes, *objects)}

    @property
    def members(self) -> list[Object]:
        return list(self.names)

    @property
    def owners(self) -> list[ID]:
        """What an action of the document can key: the members, and their meshes' shape keys."""
        return [*self.members, *shape_keys_of(self.meshes)]

    def add_object(self, ob: Object, name: str) -> None:
        self.objects.append(ob)
        self.names[ob] = unique_name(name, self.taken)

    def instance_matrix(self, ob: Object) -> Matrix:
        """From the world that Blender evaluates a member in, to the world that shows its instance."""
        instancer = self.instancers.get(ob)
        return self.world_matrix(instancer) @ instance_offset(instancer) if instancer else Matrix()

    def world_matrix(self, ob: Object) -> Matrix:
        """Where Blender shows a member now."""
        return self.instance_matrix(ob) @ evaluated(ob).matrix_world

    def world_points(self, ob: Object) -> np.ndarray:
        world = np.array(self.world_matrix(ob))
        return (evaluated_points(ob) @ world[:3, :3].T + world[:3, 3]).astype(np.float32)


def instance_offset(instancer: Object) -> Matrix:
    return Matrix.Translation(-instancer.instance_collection.instance_offset)


def shape_keys_of(objects: Iterable[Object]) -> list[ID]:
    return list(dict.fromkeys(keys for ob in objects if (keys := getattr(ob.data, "shape_keys", None))))


def unique_name(wanted: str, taken: set[str]) -> str:
    """Takes `wanted`, or `wanted (2)` and so on."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted} ({number})"
    taken.add(name)
    return name


def has_faces(ob: Object) -> bool:
    mesh = ob.to_mesh()
    found = bool(mesh and mesh.polygons)
    ob.to_mesh_clear()
    return found
