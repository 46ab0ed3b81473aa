"""Recorded poses as the plain channels of the copies, and those as actions."""

from collections.abc import Collection
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve, Object
from mathutils import Matrix

from ..slots import HAS_SLOTS
from .clips import Clip, Pose
from .parts import Part
from .plain_scene import Copies

_TRANSFORM = ("location", "rotation_quaternion", "scale")
_CONSTANT, _LINEAR = 0, 1  # Blender's numbers for these kinds of interpolation.
_NOISE = 2e-6  # What float32 leaves of a value near 1 that does not change.

# By the owner and the data path, a row of values for each frame.
Channels = dict[tuple[ID, str], np.ndarray]


@dataclass
class BakedClip:
    name: str
    frames: list[float]
    channels: Channels
    stepped: Collection[tuple[ID, str]] = ()  # The channels that hold each value until the next frame.


def transform_channels(owner: Object, bone: str, bases: np.ndarray) -> Channels:
    """`bases` has the matrix_basis of the object, or of one of its bones, on each frame."""
    is_still = np.abs(bases - bases[0]).max() < _NOISE
    rows = np.array([[*t, *r, *s] for t, r, s in (Matrix(m).decompose() for m in bases[: 1 if is_still else None])])
    location, rotation, scale = np.split(rows, [3, 7], axis=1)
    # A quaternion and its negative are one rotation, and keys must not jump between the two.
    rotation[1:] *= np.cumprod(np.where((rotation[1:] * rotation[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    prefix = f'pose.bones["{bpy.utils.escape_identifier(bone)}"].' if bone else ""
    return {(owner, prefix + name): each for name, each in zip(_TRANSFORM, (location, rotation, scale), strict=True)}


def shape_channel(ob: Object, name: str, values: np.ndarray) -> Channels:
    return {(ob.data.shape_keys, f'key_blocks["{bpy.utils.escape_identifier(name)}"].value'): values.reshape(-1, 1)}


def rest_in_parent(bone: bpy.types.Bone) -> np.ndarray:
    rest = np.array(bone.matrix_local)
    return np.linalg.inv(np.array(bone.parent.matrix_local)) @ rest if bone.parent else rest


def to_tail(ob: Object) -> np.ndarray:
    """An object on a bone hangs from its tail."""
    length = ob.parent.data.bones[ob.parent_bone].length if ob.parent_type == "BONE" else 0
    return np.array(Matrix.Translation((0, length, 0)))


def set_channels(channels: Channels, frame: int) -> None:
    for (owner, path), rows in channels.items():
        holder, _, name = path.rpartition(".")
        row = rows[min(frame, len(rows) - 1)]
        setattr(owner.path_resolve(holder) if holder else owner, name, row if len(row) > 1 else row[0])


def bake(copies: Copies, rest: Pose, clips: list[Clip]) -> list[BakedClip]:
    """Puts the copies at rest, and gives each clip the channels that any clip of the same character moves."""
    defaults = _channels(copies, rest)
    set_channels(defaults, 0)
    played = [_channels(copies, clip.poses) for clip in clips]
    moved = [{key for key, rows in channels.items() if _differs(rows, defaults[key])} for channels in played]
    keyed = set().union(*moved)
    character = {owner: _root(part) for part, copy in copies.items() for owner in _owners(copy)}
    baked = []
    for clip, channels, own in zip(clips, played, moved, strict=True):
        given = {copies[part] for part in copies if clip.owners & set(_owners(part.source))}
        active = {character[owner] for owner in given | {owner for owner, _ in own}}
        chosen = {key: rows for key, rows in channels.items() if key in keyed and character[key[0]] in active}
        # An action that only holds the rest pose is still a clip, and a clip needs a channel.
        still = [item for item in channels.items() if item[0][0] in given][-1:]
        if (chosen or still) and (clip.is_action or any(_differs(rows, rows[0]) for rows in chosen.values())):
            halfway = _channels(copies, clip.halfway) if clip.halfway else {}
            stepped = {key for key in halfway if _holds(key[0], channels[key], halfway[key])}
            baked.append(BakedClip(clip.name, clip.frames, chosen or dict(still), stepped))
    return baked


def _holds(owner: ID, rows: np.ndarray, halfway: np.ndarray) -> bool:
    """The shape keys of a mesh share one track, which stays linear."""
    return isinstance(owner, Object) and len(rows) > 1 and not _differs(halfway, rows[:-1])


def _owners(ob: Object) -> list[ID]:
    return [ob, ob.data.shape_keys] if ob.type == "MESH" and ob.data.shape_keys else [ob]


def _root(part: Part) -> Part:
    """The outermost armature that a part hangs from, or else the part."""
    above = _root(part.parent) if part.parent else None
    return above if above and above.source.type == "ARMATURE" else part


def _differs(rows: np.ndarray, default: np.ndarray) -> bool:
    signs = (1, -1) if rows.shape[1] == 4 else (1,)
    return all(np.abs(rows - sign * default).max() > _NOISE * max(1, np.abs(default).max()) for sign in signs)


def _in_parent(part: Part, poses: Pose) -> np.ndarray:
    if not part.parent:
        return poses.worlds[part]
    above, armature = poses.worlds[part.parent], part.parent.source
    if part.bone:
        above = above @ poses.bones[armature][:, armature.pose.bones.find(part.bone)]
    return _relative(above, poses.worlds[part])


def _relative(parents: np.ndarray, children: np.ndarray) -> np.ndarray:
    """A parent that is scaled to nothing has no inverse, and then hides its children wherever they are."""
    inverses = np.linalg.pinv(parents[:, :3, :3])
    local = children.copy()
    local[:, :3, 3] -= parents[:, :3, 3]
    local[:, :3] = inverses @ local[:, :3]
    return local


def _channels(copies: Copies, poses: Pose) -> Channels:
    channels: Channels = {}
    for part, copy in copies.items():
        source = part.source
        if not part.skeleton:
            channels |= transform_channels(copy, "", np.linalg.inv(to_tail(copy)) @ _in_parent(part, poses))
        if copy.type == "ARMATURE":
            posed = dict(zip(source.pose.bones.keys(), poses.bones[source].swapaxes(0, 1), strict=True))
            for bone in copy.data.bones:
                local = _relative(posed[bone.parent.name], posed[bone.name]) if bone.parent else posed[bone.name]
                channels |= transform_channels(copy, bone.name, np.linalg.inv(rest_in_parent(bone)) @ local)
        if copy.type == "MESH" and copy.data.shape_keys:
            for block in copy.data.shape_keys.key_blocks[1:]:
                column = source.data.shape_keys.key_blocks.find(block.name)
                channels |= shape_channel(copy, block.name, poses.shapes[source][:, column])
    return channels


def write_actions(clips: list[BakedClip], shift: float) -> None:
    """Before slots, the exporter joins the actions of NLA tracks that share a name, so each owner gets such a track."""
    for clip in clips:
        frames = np.array(clip.frames) + shift
        frames += np.ceil(max(0, -frames[0]))
        shared = bpy.data.actions.new(clip.name) if HAS_SLOTS else None
        for owner in dict.fromkeys(owner for owner, _ in clip.channels):
            data, action = owner.animation_data_create(), shared or bpy.data.actions.new(clip.name)
            data.action = action
            if HAS_SLOTS:
                data.action_slot = action.slots.new(owner.id_type, owner.name)
            for (each, path), rows in clip.channels.items():
                if each == owner:
                    _write_curves(owner, action, path, frames, rows, (owner, path) in clip.stepped)
            track = data.nla_tracks.new()
            track.name, track.mute = clip.name, True
            strip = track.strips.new(clip.name, int(frames[0]), action)
            if HAS_SLOTS:
                strip.action_slot = data.action_slot
            data.action = None


def _write_curves(owner: ID, action: Action, path: str, frames: np.ndarray, rows: np.ndarray, holds: bool) -> None:
    # The exporter wants the shape keys of a mesh keyed on the same frames.
    if isinstance(owner, Object) and not _differs(rows, rows[0]):
        frames, rows = np.unique(frames[[0, -1]]), rows[:1]
    for index, values in enumerate(np.broadcast_to(rows, (len(frames), rows.shape[1])).T):
        curve: FCurve = (
            action.fcurve_ensure_for_datablock(owner, path, index=index)
            if HAS_SLOTS
            else action.fcurves.new(path, index=index)
        )
        curve.keyframe_points.add(len(frames))
        curve.keyframe_points.foreach_set("co", np.column_stack((frames, values)).astype(np.float32).ravel())
        curve.keyframe_points.foreach_set("interpolation", [_CONSTANT if holds else _LINEAR] * len(frames))
        curve.update()
