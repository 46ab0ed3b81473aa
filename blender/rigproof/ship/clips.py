"""Plays each action with all its slots, drivers and constraints, and notes where everything goes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Object

from ..actions import Take, find_takes
from ..frames import whole_frames
from ..notes import Notes
from ..player import Player
from ..recorder import rest_value
from ..references import animatable_blocks
from ..scene_objects import RigObjects, shape_keys_of
from ..scene_setup import Changes, prepare_scene
from ..slots import part_in, strip_parts
from ..watching import evaluated, pose_matrices
from .parts import Part, instance_of


class Pose(NamedTuple):
    """The first axis of each array counts the frames. A matrix has its rows first."""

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
    halfway: Pose | None  # Between the frames, if the action has keys that hold their value.


class Stage:
    """The scene with everything shown and nothing playing. It is not given back as it was."""

    def __init__(self, rigs: list[RigObjects], parts: list[Part]) -> None:
        changes, notes = Changes(), Notes()
        self._parts, self._saved_frame = parts, bpy.context.scene.frame_current
        self._objects = list(dict.fromkeys(part.source for part in parts))
        everything = list(dict.fromkeys((*self._objects, *(ob for rig in rigs for ob in rig.members))))
        sources = list(dict.fromkeys((*everything, *animatable_blocks())))
        takes = [take for rig in rigs for take in find_takes(rig, notes)]
        in_rigs = {owner for rig in rigs for owner in rig.owners}
        scenery = [s for s in (*self._objects, *shape_keys_of(self._objects)) if s not in in_rigs]
        self.takes = [*takes, *_scenery_takes(scenery)]
        self._player = Player(sources, self.takes, changes)
        prepare_scene(RigObjects(everything[0], [], everything[1:], {}), changes, notes)
        self._player.freeze(changes)

    def rest(self) -> Pose:
        """Leaves the armatures in Rest Position, in which the meshes are then copied."""
        self._play(Take(""), "REST")
        return self._sample([self._saved_frame])

    def record(self, name: str) -> Clip:
        """Takes of one name play together, as one action may move several characters."""
        takes = [take for take in self.takes if take.name == name]
        whole = Take(name)
        for take in takes:
            whole.parts = {**take.parts, **whole.parts, **take.own_parts}
            whole.stacks |= take.stacks
            whole.solos |= take.solos
        spans = [take.manual_range or take.span() for take in takes]
        frames = whole_frames(min(first for first, _ in spans), max(last for _, last in spans))
        self._play(whole, "POSE")
        keys = (key for _, curve in whole.all_curves() for key in curve.keyframe_points[:-1])
        holds = len(frames) > 1 and any(key.interpolation == "CONSTANT" for key in keys)
        halfway = self._sample([(a + b) / 2 for a, b in pairwise(frames)]) if holds else None
        return Clip(name, frames, self._sample(frames), {*whole.parts, *whole.stacks}, bool(takes[0].action), halfway)

    def _sample(self, frames: list[float]) -> Pose:
        poses = []
        for frame in frames:
            self._player.go_to(frame)
            poses.append(self._read())
        return Pose(
            *({key: np.stack([row[key] for row in rows]) for key in rows[0]} for rows in zip(*poses, strict=True))
        )

    def _play(self, take: Take, position: str) -> None:
        """A saved file has each keyed channel as the last action left it, which no other clip should inherit."""
        self._player.play(take)
        for channel in self._player.keyed:
            if (value := rest_value(channel)) is not None:
                channel.write(value)
        for armature in bpy.data.armatures:
            armature.pose_position = position

    def _read(self) -> tuple[dict, dict, dict]:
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
        return (
            worlds,
            {ob: pose_matrices(ob).astype(np.float64) for ob in armatures},
            {ob: np.array([0 if key.mute else key.value for key in ob.data.shape_keys.key_blocks]) for ob in shaped},
        )


def clip_names(takes: list[Take]) -> list[str]:
    """Each action gets a clip. Without any, the timeline does."""
    actions = [take.name for take in takes if take.action and take.kind != "BORROWED"]
    return list(dict.fromkeys(actions or [take.name for take in takes if take.kind == "SCENE"]))


def _scenery_takes(owners: list[ID]) -> Iterator[Take]:
    """The actions of what belongs to no character."""
    for owner in owners:
        if data := owner.animation_data:
            strips = (strip for track in data.nla_tracks for strip in track.strips)
            for part in dict.fromkeys(filter(None, (part_in(data), *strip_parts(strips)))):
                yield Take(part.action.name, {owner: part}, kind="ACTION", action=part.action)
