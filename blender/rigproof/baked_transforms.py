"""Transforms that a document cannot work out, recorded from Blender as plain channels."""

import bpy
import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Euler, Matrix, Quaternion

from .channel import Channel
from .fcurves import baked_curve
from .placement import DELTA_DEFAULTS, INHERITANCE_FLAGS, follows_its_parent, parenting, rotation_channel
from .scene_objects import RigObjects, unique_name
from .scene_setup import Changes
from .values import Json, changed_fields, fields, plain
from .watching import evaluated

Channels = dict[str, list[float]]


class BakedTransform:
    """An object's world matrix, or the basis of an object or bone, as saved and through each take.

    Channels cannot hold shear, but any matrix is T x R1 x S x R2. So a sheared object gets a parent of
    its own with T x R1 x S, and keeps R2.
    """

    def __init__(self, owner: Object | PoseBone, rig: RigObjects, in_world: bool) -> None:
        self.owner = owner
        self._rig = rig
        self._in_world = in_world
        # Some constraints read their target's Euler order.
        self._mode = "QUATERNION" if owner.rotation_mode == "AXIS_ANGLE" else owner.rotation_mode
        self._flags = fields(owner.bone, INHERITANCE_FLAGS) if isinstance(owner, PoseBone) else None
        self._saved = self.read()
        self._unposed: Matrix | None = None
        self._shear_parent: str | None = None
        self.allow_for([self._saved])

    def read(self) -> Matrix:
        if self._flags:
            return _basis_under(self._flags, self.owner)
        return (evaluated(self.owner).matrix_world if self._in_world else self.owner.matrix_basis).copy()

    def read_unposed(self) -> None:
        """Call this while the other armatures are in Rest Position."""
        if self._in_world and not np.allclose(matrix := self.read(), self._saved, rtol=0, atol=1e-7):
            self._unposed = matrix

    def has_moved(self) -> bool:
        return self.read() != self._saved

    def allow_for(self, matrices: list[Matrix]) -> None:
        """Must see every sample before `entries` and `curves` are asked for."""
        if self._in_world and not self._shear_parent and any(map(_is_sheared, matrices)):
            self._shear_parent = unique_name(f"{self._rig.names[self.owner]} (shear)", self._rig.taken)

    def entries(self) -> list[Json]:
        """The owner's placement, then that of the parent that holds its shear, if it has one."""
        own, *outer = ({name: plain(value) for name, value in c.items()} for c in self._split(self._saved, None))
        entry = {"rotation_mode": self._mode, **own}
        if isinstance(self.owner, PoseBone):
            return [entry]
        entry = {"name": self._rig.names[self.owner], **entry}
        if self._unposed:
            parent = _matrix_of(outer[0]) if outer else Matrix()
            entry["matrix_basis_at_rest"] = plain(parent.inverted_safe() @ self._unposed)
        if self._shear_parent:
            return [{**entry, "parent": self._shear_parent}, {"name": self._shear_parent, **outer[0]}]
        return [entry if self._in_world else {**entry, **parenting(self.owner, self._rig)}]

    def curves(self, frames: list[float], matrices: list[Matrix], every_channel: bool = False) -> list[Json]:
        """By default, only for the channels that leave their saved value."""
        samples = [self._split(self._saved, None)]
        for matrix in matrices:
            samples.append(samples[0] if matrix == self._saved else self._split(matrix, samples[-1][0]))
        saved, *samples = samples
        prefix = f"{self.owner.path_from_id()}." if isinstance(self.owner, PoseBone) else ""
        names = (self._rig.names[self.owner.id_data], self._shear_parent)
        # The factors of a sheared matrix can jump from frame to frame, so they are not blended.
        stepped = bool(self._shear_parent)
        curves = []
        for level, channels in enumerate(saved):
            for name, still in channels.items():
                for index, values in enumerate(zip(*(sample[level][name] for sample in samples), strict=True)):
                    if every_channel or set(values) != {still[index]}:
                        address = {"object": names[level], "data_path": prefix + name, "array_index": index}
                        curves.append(address | baked_curve(frames, values, "TRANSFORM", stepped))
        return curves

    def _split(self, matrix: Matrix, before: Channels | None) -> list[Channels]:
        location, axes = list(matrix.translation), np.array(matrix)[:3, :3]
        if not self._shear_parent:
            turn, scale = _turn_and_scale(axes)
            return [{"location": location, **_rotation(turn, self._mode, before), "scale": scale.tolist()}]
        left, scale, right = np.linalg.svd(axes)
        for factor in (left, right.T):
            if np.linalg.det(factor) < 0:
                factor[:, 2] *= -1
                scale[2] *= -1
        shear_parent = {"location": location, **_rotation(left, "QUATERNION", None), "scale": scale.tolist()}
        return [_rotation(right, self._mode, before), shear_parent]


def baked_transforms(rig: RigObjects, animated: list[Channel]) -> dict[Object | PoseBone, BakedTransform]:
    """For objects under constraints, odd parents or delta transforms, and for keyed rotation modes and inheritance."""
    unkeyable = ("delta_", "rotation_mode", *INHERITANCE_FLAGS)
    keyed = {channel.struct for channel in animated if not channel.is_custom and channel.name.startswith(unkeyable)}
    structs = {channel.struct for channel in animated}
    sliding = {channel.struct for channel in animated if channel.name == "parent_bone_head_tail_factor"}
    free = {ob for ob in rig.members if ob in sliding or not follows_its_parent(ob, rig, structs)}
    objects = [ob for ob in rig.members if ob in free or ob in keyed or changed_fields(ob, DELTA_DEFAULTS)]
    bones = [bone for bone in rig.armature.pose.bones if bone in keyed or bone.bone in keyed]
    transforms = {owner: BakedTransform(owner, rig, owner in free) for owner in (*objects, *bones)}
    # An exporter writes a weapon's own clips with the character that holds it at rest.
    with Changes() as changes:
        for ob in rig.objects:
            if ob.type == "ARMATURE" and ob.data != rig.armature.data:
                changes.set(ob.data, "pose_position", "REST")
        for transform in transforms.values():
            transform.read_unposed()
    bpy.context.view_layer.update()
    return transforms


def _matrix_of(channels: Channels) -> Matrix:
    return Matrix.LocRotScale(channels["location"], Quaternion(channels["rotation_quaternion"]), channels["scale"])


def _is_sheared(matrix: Matrix) -> bool:
    axes = np.array(matrix)[:3, :3]
    turn, scale = _turn_and_scale(axes)
    return bool(np.abs(turn * scale - axes).max() > 2e-6 * np.abs(axes).max())


def _turn_and_scale(axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest rotation, which exists also when an axis has no length. A mirror negates all three sizes."""
    left, _, right = np.linalg.svd(-axes if np.linalg.det(axes) < 0 else axes)
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    turn = left @ right
    return turn, (turn * axes).sum(axis=0)


def _rotation(turn: np.ndarray, mode: str, before: Channels | None) -> Channels:
    """The spelling nearest to the sample before, so that the way between them is the short one."""
    name, matrix = rotation_channel(mode), Matrix(turn.tolist())
    if mode == "QUATERNION":
        quaternion = matrix.to_quaternion()
        return {name: list(-quaternion if before and np.dot(quaternion, before[name]) < 0 else quaternion)}
    return {name: list(matrix.to_euler(mode, Euler(before[name], mode)) if before else matrix.to_euler(mode))}


def _basis_under(flags: Json, pose_bone: PoseBone) -> Matrix:
    """The basis that would put the bone where it is now, before its constraints, if it had these flags."""
    bone = pose_bone.bone
    if fields(bone, INHERITANCE_FLAGS) == flags:
        return pose_bone.matrix_basis.copy()
    parent = {}
    if bone.parent:
        posed = evaluated(pose_bone.id_data).pose.bones[bone.parent.name]
        parent = {"parent_matrix": posed.matrix.copy(), "parent_matrix_local": bone.parent.matrix_local}
    pose = bone.convert_local_to_pose(pose_bone.matrix_basis, bone.matrix_local, **parent)
    with Changes() as changes:
        for name, value in flags.items():
            changes.set(bone, name, value)
        return bone.convert_local_to_pose(pose, bone.matrix_local, **parent, invert=True)
