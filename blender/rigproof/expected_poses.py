"""What Blender itself computes, in the shape of an `expected` pose."""

import math

import numpy as np
from bpy.types import Object

from .notes import Notes
from .scene_objects import RigObjects
from .values import Json, floats, truthy
from .watching import evaluated, evaluated_points, is_same, pose_matrices

_VERTEX_BUDGET = 1_000_000  # 12 MB as bytes, and about 35 MB of JSON.


def world_points(ob: Object, rig: RigObjects) -> np.ndarray:
    world = np.array(rig.world_matrix(ob))
    return (evaluated_points(ob) @ world[:3, :3].T + world[:3, 3]).astype(np.float32)


class PoseReader:
    """`verify` holds the document to these poses, so they show whatever the document failed to describe."""

    def __init__(self, rig: RigObjects, meshes: dict[Object, Json], unmodelled: list[str], notes: Notes) -> None:
        self.unmodelled = unmodelled
        self._rig = rig
        self._notes = notes
        self._vertex_counts = {ob: len(entry["positions"]) // 3 for ob, entry in meshes.items()}
        self._still = {ob: world_points(ob, rig) for ob in meshes}
        self._mesh_poses_an_action = self._mesh_poses_left = self._mesh_poses_in_all = math.inf

    def limit_vertices(self, actions: int) -> None:
        """Keeps a large character with many actions within the size of a request."""
        self._mesh_poses_in_all = _VERTEX_BUDGET // max(sum(self._vertex_counts.values()), 1)
        self._mesh_poses_an_action = max(self._mesh_poses_in_all // max(actions, 1), 1)

    def start_action(self) -> None:
        self._mesh_poses_left = self._mesh_poses_an_action

    def has_moved(self) -> bool:
        """Whether a vertex has left the place that it has in the document's own pose."""
        return not all(is_same(still, world_points(ob, self._rig)) for ob, still in self._still.items())

    def pose(self) -> Json:
        rig = self._rig
        objects = [{"name": rig.names[ob], "matrix_world": floats(rig.world_matrix(ob))} for ob in rig.objects]
        return truthy({"bones": self._bones(), "objects": objects, "meshes": self._meshes()})

    def stand_in_pose(self) -> Json | None:
        """Only the bones that the service cannot pose."""
        if not self.unmodelled:
            return None
        bones = evaluated(self._rig.armature).pose.bones
        return {"bones": [{"name": name, "matrix": floats(bones[name].matrix)} for name in self.unmodelled]}

    def _bones(self) -> list[Json]:
        bones, matrices = evaluated(self._rig.armature).pose.bones, pose_matrices(self._rig.armature)
        in_world = np.array(self._rig.world_matrix(self._rig.armature)) @ matrices
        rows = zip(bones, floats(matrices), floats(in_world), strict=True)
        return [{"name": bone.name, "matrix": matrix, "matrix_world": world} for bone, matrix, world in rows]

    def _meshes(self) -> list[Json]:
        has_room = min(self._mesh_poses_left, self._mesh_poses_in_all) > 0
        self._mesh_poses_left -= has_room
        self._mesh_poses_in_all -= has_room
        return [{"name": self._rig.names[ob], **shape} for ob in self._still if (shape := self._mesh(ob, has_room))]

    def _mesh(self, ob: Object, has_room: bool) -> Json | None:
        """Its vertices, or else their bounds, which still show a gross difference."""
        points = world_points(ob, self._rig)
        if len(points) != self._vertex_counts[ob]:
            name = self._rig.names[ob]
            self._notes.omit("ANIMATION", name, f'"{name}" has another number of vertices on some frames.')
        elif has_room:
            return {"positions": points.ravel()}
        columns = np.ascontiguousarray(points.T)
        return {"bounds": {"min": floats(columns.min(1)), "max": floats(columns.max(1))}} if len(points) else None
