"""Brings a repaired GLB's weights, correctives, added joints and keys back into the prepared scene, for an FBX."""

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object
from io_scene_gltf2.io.imp.gltf2_io_binary import BinaryData
from io_scene_gltf2.io.imp.gltf2_io_gltf import glTFImporter
from mathutils import Matrix, Quaternion, Vector

from ..values import vertex_positions
from .keys import BakedClip, Channels, rest_in_parent, set_channels, shape_channel, to_tail, transform_channels
from .plain_scene import VERTEX_NUMBER, add_shape_key, edit_bones

_Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], np.float64)  # From glTF's axes.
_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}

# The object, and the name of one of its bones or else "".
Place = tuple[Object, str]
Tracks = dict[tuple[int, str], np.ndarray]


class Refit:
    def __init__(self, path: str) -> None:
        self._file = glTFImporter(path, {"import_user_extensions": []})
        self._file.read()
        self._gltf = self._file.data
        self._nodes = self._gltf.nodes
        self._parents = {child: index for index, node in enumerate(self._nodes) for child in node.children or ()}
        self._joints = {joint for skin in self._gltf.skins or () for joint in skin.joints}
        self._places: dict[int, Place] = {}

    def apply(self) -> list[BakedClip]:
        """Leaves the scene in the file's default pose."""
        for index in self._gltf.scenes[self._gltf.scene or 0].nodes:
            self._find_place(index)
        for armature in (ob for ob in bpy.data.objects if ob.type == "ARMATURE"):
            self._arrange_bones(armature)
        for index, (ob, bone) in self._places.items():
            if self._nodes[index].mesh is not None:
                self._refit_mesh(ob, self._nodes[index])
            if not bone and self._nodes[index].skin is None and index in self._parents:
                ob.parent, parent_bone = self._places[self._parents[index]]
                ob.parent_type, ob.parent_bone = "BONE" if parent_bone else "OBJECT", parent_bone
        set_channels(self._channels(set(self._places), {}, 1), 0)
        return [self._clip(animation) for animation in self._gltf.animations or ()]

    def _read(self, accessor: int) -> np.ndarray:
        return np.array(BinaryData.decode_accessor(self._file, accessor), np.float64)

    def _find_place(self, index: int) -> None:
        """A node that `repair` added becomes a bone if it lies within an armature, and otherwise an empty."""
        node = self._nodes[index]
        above = self._places.get(self._parents.get(index), (None, ""))[0]
        if index not in self._joints and node.name in bpy.data.objects:
            self._places[index] = (bpy.data.objects[node.name], "")
        elif above and above.type == "ARMATURE":
            self._places[index] = (above, node.name)
        else:
            empty = bpy.data.objects.new(node.name, None)
            empty.rotation_mode = "QUATERNION"
            bpy.context.scene.collection.objects.link(empty)
            self._places[index] = (empty, "")
        for child in node.children or ():
            self._find_place(child)

    def _arrange_bones(self, armature: Object) -> None:
        """An added joint rests where its parent does, which is the bind that `repair` gave it."""
        with edit_bones(armature):
            bones = armature.data.edit_bones
            for index, (ob, name) in self._places.items():
                if ob != armature or not name:
                    continue
                parent = bones.get(self._places[self._parents[index]][1])
                if not (bone := bones.get(name)):
                    bone = bones.new(name)
                    bone.tail = (0, parent.length if parent else 1, 0)
                    bone.matrix = parent.matrix if parent else Matrix()
                    self._places[index] = (armature, bone.name)
                bone.use_connect, bone.parent = False, parent

    def _refit_mesh(self, ob: Object, node: object) -> None:
        mesh = self._gltf.meshes[node.mesh]
        if VERTEX_NUMBER not in ob.data.attributes:
            return  # An earlier node shares this mesh.
        ob.data.attributes.remove(ob.data.attributes[VERTEX_NUMBER])

        def by_vertex(name: str, target: int | None = None) -> np.ndarray:
            lists = [p.attributes if target is None else p.targets[target] for p in mesh.primitives]
            values = np.concatenate([self._read(each[name]) for each in lists])
            ordered = np.zeros((len(ob.data.vertices), values.shape[1]))
            ordered[numbers] = values
            return ordered

        # Blender 3.4 puts a second underscore before the name.
        (numbering,) = (name for name in mesh.primitives[0].attributes if name.endswith(VERTEX_NUMBER))
        numbers = np.concatenate([self._read(p.attributes[numbering]) for p in mesh.primitives]).ravel().astype(int)
        if node.skin is not None:
            sets = range(sum(name.startswith("JOINTS_") for name in mesh.primitives[0].attributes))
            joints, weights = (np.hstack([by_vertex(f"{kind}_{n}") for n in sets]) for kind in ("JOINTS", "WEIGHTS"))
            ob.vertex_groups.clear()
            groups = [ob.vertex_groups.new(name=self._places[j][1]) for j in self._gltf.skins[node.skin].joints]
            for vertex, slot in zip(*np.nonzero(weights), strict=True):
                groups[int(joints[vertex, slot])].add([int(vertex)], weights[vertex, slot], "ADD")
        # The exporter stores a skinned mesh in the world's space.
        to_mesh = (np.linalg.inv(np.array(ob.matrix_world)) @ _Z_UP if node.skin is not None else _Z_UP)[:3, :3]
        points = vertex_positions(ob.data)
        for target, name in enumerate(self._target_names(node)):
            if not ob.data.shape_keys:
                add_shape_key(ob, "Basis", points)
            if name not in ob.data.shape_keys.key_blocks:
                add_shape_key(ob, name, points + by_vertex("POSITION", target) @ to_mesh.T)
        _keep_vertices(ob.data, set(numbers.tolist()))

    def _target_names(self, node: object) -> list[str]:
        return [] if node.mesh is None else (self._gltf.meshes[node.mesh].extras or {}).get("targetNames", [])

    def _clip(self, animation: object) -> BakedClip:
        render = bpy.context.scene.render
        samplers = {(c.target.node, c.target.path): animation.samplers[c.sampler] for c in animation.channels}
        keys = {key: self._read(s.input).ravel() * render.fps / render.fps_base for key, s in samplers.items()}
        first, last = min(each[0] for each in keys.values()), max(each[-1] for each in keys.values())
        frames = first + np.arange(np.ceil(last - first - 1e-3) + 1)
        tracks = {}
        for key, sampler in samplers.items():
            values = self._read(sampler.output).reshape(len(keys[key]), -1)
            tracks[key] = _sample(keys[key], values, frames, key[1] == "rotation")
        channels = self._channels({node for node, _ in tracks}, tracks, len(frames))
        return BakedClip(animation.name, frames.tolist(), channels)

    def _channels(self, nodes: set[int], tracks: Tracks, count: int) -> Channels:
        channels: Channels = {}
        for index in nodes:
            node, (ob, bone) = self._nodes[index], self._places[index]
            names = self._target_names(node)
            defaults = names and (self._gltf.meshes[node.mesh].weights or [0] * len(names))
            for name, values in zip(names, tracks.get((index, "weights"), np.array([defaults])).T, strict=True):
                channels |= shape_channel(ob, name, values)
            if node.skin is not None:
                continue
            rows = [tracks.get((index, p), [getattr(node, p) or rest] * count) for p, rest in _AT_REST.items()]
            local = np.array(
                [Matrix.LocRotScale(Vector(t), _turn(r), Vector(s)) for t, r, s in zip(*rows, strict=True)]
            )
            # The exporter turns the axes of objects to Y up, and leaves those of bones.
            if not self._places.get(self._parents.get(index), (None, ""))[1]:
                local = _Z_UP @ local
            if bone:
                channels |= transform_channels(ob, bone, np.linalg.inv(rest_in_parent(ob.data.bones[bone])) @ local)
            else:
                channels |= transform_channels(ob, "", np.linalg.inv(to_tail(ob)) @ local @ _Z_UP.T)
        return channels


def _keep_vertices(mesh: Mesh, kept: set[int]) -> None:
    """A vertex in no face is not in the GLB. It got no weights or correctives, and so must not go into the FBX."""
    if len(kept) < len(mesh.vertices):
        edited = bmesh.new()
        edited.from_mesh(mesh)
        bmesh.ops.delete(edited, geom=[vertex for vertex in edited.verts if vertex.index not in kept])
        edited.to_mesh(mesh)


def _turn(xyzw: np.ndarray) -> Quaternion:
    return Quaternion((xyzw[3], *xyzw[:3])).normalized()


def _sample(keys: np.ndarray, values: np.ndarray, frames: np.ndarray, is_rotation: bool) -> np.ndarray:
    """A glTF track on these frames. One that holds its values has a key on each frame, and reads as a linear one."""
    if not is_rotation:
        return np.column_stack([np.interp(frames, keys, column) for column in values.T])
    places = np.interp(frames, keys, np.arange(len(keys)))
    # The order of the components makes no difference to a slerp.
    turns = [Quaternion(row) for row in (*values, values[-1])]
    return np.array([turns[int(at)].slerp(turns[int(at) + 1], at % 1) for at in places])
