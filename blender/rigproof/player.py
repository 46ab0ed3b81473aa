"""Plays any action on the user's scene, and gives the scene back as it was."""

import math
from collections.abc import Iterable

import bpy
from bpy.types import ID, AnimData, Modifier, NlaTrack, Object

from .actions import Take
from .channel import Channel, channel_of
from .references import animatable_blocks
from .scene_setup import Changes
from .slots import HAS_SLOTS, assign, live_strips, part_in

_ROTATIONS = {"rotation_quaternion": 4, "rotation_axis_angle": 4, "rotation_euler": 3}


class Player:
    def __init__(self, sources: list[ID], takes: list[Take], changes: Changes) -> None:
        owners = {owner for take in takes for owner in take.parts}
        self._sources = [source for source in sources if getattr(source, "animation_data", None) or source in owners]
        drivers = [(s, curve) for s in self._sources if s.animation_data for curve in s.animation_data.drivers]
        curves = [*drivers, *(pair for take in takes for pair in take.all_curves())]
        found = [(curve, channel) for owner, curve in curves if (channel := channel_of(owner, curve))]
        self.channels = _with_rotations(channel for _, channel in found)
        driver_curves = {curve for _, curve in drivers}
        self.keyed = {channel for curve, channel in found if curve not in driver_curves}
        self._keys_modes = any(channel.name == "rotation_mode" for channel in self.channels)
        self._solos = {source: _solo_of(source.animation_data) for source in self._sources}
        self._values = self._snapshot()
        self._frame = _current_frame()
        keep_keyed_values(changes, self._values)
        # The curves that are muted so that everything stays evaluated, each with its channel and that one's value.
        self.switches = {c: (each, each.read()) for c, each in found if _switches_evaluation(each) and not c.mute}
        for curve in self.switches:
            changes.set(curve, "mute", True)

    def freeze(self, changes: Changes) -> None:
        """Stops all animation but drivers. The values that stand now are the document's."""
        bpy.context.view_layer.update()
        self._values = self._snapshot()
        for source in self._sources:
            _restore_later(source, changes)
        self.rewind()
        self._values = self._snapshot()

    def rewind(self) -> None:
        """Back to the document's pose."""
        self.play(Take(""))
        self.go_to(self._frame)

    def play(self, take: Take, start: dict[Channel, object] | None = None) -> None:
        """What the take does not key goes back to its value in `start`, or else to the document's."""
        for source in self._sources:
            assign(source.animation_data, take.parts.get(source))
            source.animation_data.use_nla = source in take.stacks
            _set_solo(source.animation_data, take.solos.get(source, self._solos[source]))
        _write(self._values | (start or {}))

    def go_to(self, frame: float) -> None:
        # Blender 4.4 to 5.2 may write a keyed rotation mode after the rotation, and so convert a stale one.
        for _ in range(2 if self._keys_modes else 1):
            go_to(frame)

    def _snapshot(self) -> dict[Channel, object]:
        return {channel: channel.read() for channel in self.channels}


def go_to(frame: float) -> None:
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def _solo_of(data: AnimData | None) -> NlaTrack | None:
    return next((track for track in data.nla_tracks if track.is_solo), None) if data else None


def _set_solo(data: AnimData, track: NlaTrack | None) -> None:
    """Blender allows one solo track, and plays it even if it is muted."""
    if (current := _solo_of(data)) != track:
        (track or current).is_solo = track is not None
        # From 4.4 nothing is made to wait for a track that is off, and going solo does not mend that. The pose would
        # then stand still, or race with the track. Assigning the action has Blender work out the order again.
        data.action = data.action


def _restore_later(source: ID, changes: Changes) -> None:
    data = source.animation_data
    if not data:
        source.animation_data_create()
        changes.callback(source.animation_data_clear)
        return
    if HAS_SLOTS:
        changes.callback(setattr, data, "last_slot_identifier", data.last_slot_identifier)
    changes.callback(setattr, data, "use_nla", data.use_nla)
    changes.callback(_set_solo, data, _solo_of(data))
    changes.callback(assign, data, part_in(data))


def keep_keyed_values(changes: Changes, others: dict[Channel, object] | None = None) -> None:
    """A change of frame resets whatever has keys, anywhere in the file. This brings back the frame and the values."""
    animated = [block for block in animatable_blocks() if block.animation_data]
    parts = {block: part for block in animated if (part := part_in(block.animation_data))}
    playing = Take("", parts, {block: live_strips(block.animation_data) for block in animated})
    keyed = {channel: channel.read() for pair in playing.all_curves() if (channel := channel_of(*pair))}
    changes.callback(_restore, _current_frame(), (others or {}) | keyed)


def _current_frame() -> float:
    return bpy.context.scene.frame_current + bpy.context.scene.frame_subframe


def _restore(frame: float, values: dict[Channel, object]) -> None:
    """Poses that the user has not keyed yet come back after the frame does, or the action would replace them."""
    go_to(frame)
    _write(values)
    bpy.context.view_layer.update()


def _write(values: dict[Channel, object]) -> None:
    for channel, value in values.items():
        channel.write(value)


def _with_rotations(channels: Iterable[Channel]) -> list[Channel]:
    """Setting a rotation mode converts the rotation, so the modes go first and all their rotations after."""
    channels = list(dict.fromkeys(channels))
    modes = [c for c in channels if c.name == "rotation_mode" and hasattr(c.struct, "rotation_euler")]
    turned = [
        Channel(c.struct, name, i, False) for c in modes for name, size in _ROTATIONS.items() for i in range(size)
    ]
    return list(dict.fromkeys((*modes, *turned, *channels)))


def _switches_evaluation(channel: Channel) -> bool:
    """Such a curve would hide an object from Blender's evaluation, or bring back a modifier that was left out."""
    if isinstance(channel.struct, Modifier):
        return channel.name == "show_viewport"
    return isinstance(channel.struct, Object) and channel.name == "hide_viewport"
