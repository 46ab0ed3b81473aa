"""Plays each action with all its slots, drivers and constraints, and notes where everything goes."""

from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import ID, Object, PoseBone, ShapeKey

from ..actions import Take, find_takes
from ..changes import Changes
from ..curve_plan import take_span
from ..frames import whole_frames
from ..notes import Notes
from ..placement import CHANNEL_DEFAULTS
from ..player import Player, go_to
from ..references import animatable_blocks
from ..scene_objects import RigObjects, shape_keys_of
from ..scene_setup import leave_tweak_mode, prepare_scene
from ..slots import part_in, strip_parts
from ..values import read_array
from ..watching import evaluated
from .parts import Part, instance_of


@dataclass
class Pose:
    """Matrices have a row first. In a clip, each array has one more axis before its own, for the frames."""

    worlds: dict[Part, np.ndarray]
    bones: dict[Object, np.ndarray]  # Each pose bone's matrix, in its armature's space.
    shapes: dict[Object, np.ndarray]  # The value of each shape key, with the basis.


@dataclass
class Clip:
    name: str
    frames: list[float]
    poses: Pose
    owners: set[ID]  # What the action was given to.
    is_action: bool


class Stage:
    """The scene with everything shown and nothing playing. It is not given back as it was."""

    def __init__(self, rigs: list[RigObjects], parts: list[Part]) -> None:
        changes, notes = Changes(), Notes()
        self._parts = parts
        self._objects = list(dict.fromkeys(part.source for part in parts))
        everything = list(dict.fromkeys((*self._objects, *(ob for rig in rigs for ob in rig.members))))
        sources = list(dict.fromkeys((*everything, *animatable_blocks())))
        leave_tweak_mode(sources, changes)
        takes = [take for rig in rigs for take in find_takes(rig, notes)]
        in_rigs = {owner for rig in rigs for owner in rig.owners}
        scenery = [s for s in (*self._objects, *shape_keys_of(self._objects)) if s not in in_rigs]
        self.takes = [*takes, *_scenery_takes(scenery)]
        self._player = Player(sources, self.takes, changes)
        prepare_scene(RigObjects(everything[0], [], everything[1:], {}), changes, notes)
        self._player.freeze(changes)

    def rest(self) -> Pose:
        """Leaves the armatures in Rest Position, in which the meshes are then copied."""
        self._play(Take(""), from_rest=True)
        self._set_position("REST")
        go_to(bpy.context.scene.frame_current)
        return self._read()

    def record(self, name: str, from_rest: bool) -> Clip:
        """Takes of one name play together, as one action may move several characters."""
        takes = [take for take in self.takes if take.name == name]
        whole = Take(name)
        for take in takes:
            whole.parts = {**take.parts, **whole.parts, **take.own_parts}
            whole.stacks |= take.stacks
            whole.solos |= take.solos
        spans = [take.manual_range or take_span(take) for take in takes]
        frames = whole_frames(min(first for first, _ in spans), max(last for _, last in spans))
        self._set_position("POSE")
        self._play(whole, from_rest)
        poses = []
        for frame in frames:
            self._player.go_to(frame)
            poses.append(self._read())
        fields = ([getattr(pose, field) for pose in poses] for field in ("worlds", "bones", "shapes"))
        stacked = ({key: np.stack([row[key] for row in rows]) for key in rows[0]} for rows in fields)
        return Clip(name, frames, Pose(*stacked), {*whole.parts, *whole.stacks}, takes[0].action is not None)

    def _play(self, take: Take, from_rest: bool) -> None:
        """A saved file has each keyed channel as the last action left it, which no other clip should inherit."""
        self._player.play(take)
        for channel in self._player.keyed if from_rest else ():
            if isinstance(channel.struct, PoseBone) and not channel.is_custom and channel.name in CHANNEL_DEFAULTS:
                channel.write(CHANNEL_DEFAULTS[channel.name][channel.index])
            elif isinstance(channel.struct, ShapeKey) and channel.name == "value":
                channel.write(0)

    def _set_position(self, position: str) -> None:
        for armature in bpy.data.armatures:
            armature.pose_position = position

    def _read(self) -> Pose:
        graph = bpy.context.evaluated_depsgraph_get()
        instances = graph.object_instances if any(part.instance for part in self._parts) else ()
        placed = {instance_of(each): np.array(each.matrix_world) for each in instances}
        # An instance that is not there on some frame has no size on it.
        gone = np.diag([0.0, 0, 0, 1])
        worlds = {
            part: placed.get(part.instance, gone) if part.instance else np.array(evaluated(part.source).matrix_world)
            for part in self._parts
        }
        armatures = (ob for ob in self._objects if ob.type == "ARMATURE")
        shaped = (ob for ob in self._objects if ob.type == "MESH" and ob.data.shape_keys)
        return Pose(
            worlds,
            {ob: read_matrices(evaluated(ob).pose.bones, "matrix") for ob in armatures},
            {ob: np.array([0 if key.mute else key.value for key in ob.data.shape_keys.key_blocks]) for ob in shaped},
        )


def read_matrices(items: bpy.types.bpy_prop_collection, name: str) -> np.ndarray:
    # foreach_get gives a matrix column by column.
    return read_array(items, name, 16).reshape(-1, 4, 4).transpose(0, 2, 1).astype(np.float64)


def clip_names(takes: list[Take], wanted: str | None) -> list[str]:
    """Each action gets a clip. Without any, the timeline does."""
    if wanted is not None:
        return [wanted]
    actions = [take.name for take in takes if take.action and take.kind != "BORROWED"]
    return list(dict.fromkeys(actions or [take.name for take in takes if take.kind == "SCENE"]))


def _scenery_takes(owners: list[ID]) -> Iterator[Take]:
    """The actions of what belongs to no character."""
    for owner in owners:
        if data := owner.animation_data:
            strips = (strip for track in data.nla_tracks for strip in track.strips)
            for part in dict.fromkeys(filter(None, (part_in(data), *strip_parts(strips)))):
                yield Take(part.action.name, {owner: part}, kind="ACTION", action=part.action)
