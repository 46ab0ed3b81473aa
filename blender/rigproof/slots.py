"""Old actions and the slotted ones of Blender 4.4 and later, behind one type."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import bpy
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip, NlaTrack, bpy_struct

# Some builds of 4.3 show slots as an experiment, so the version decides.
HAS_SLOTS = bpy.app.version >= (4, 4)


class Part(NamedTuple):
    """What one ID plays of an action: a slot, or all of an old action."""

    action: Action
    slot: bpy_struct | None

    @property
    def curves(self) -> list[FCurve]:
        if not HAS_SLOTS:
            return list(self.action.fcurves)
        strips = [strip for layer in self.action.layers for strip in layer.strips] if self.slot else []
        return [curve for strip in strips if (bag := strip.channelbag(self.slot)) for curve in bag.fcurves]

    def suits(self, owner: ID) -> bool:
        """Whether it was made for this kind of ID."""
        kind = self.slot.target_id_type if self.slot else getattr(self.action, "id_root", "")
        return kind in ("", "UNSPECIFIED", getattr(owner, "id_type", owner.bl_rna.identifier.upper()))


def parts_of(action: Action) -> list[Part]:
    return [Part(action, slot) for slot in (HAS_SLOTS and action.slots) or [None]]


def part_in(user: bpy_struct | None) -> Part | None:
    """What animation data, an NLA strip or an Action constraint has been given."""
    action = getattr(user, "action", None)
    return Part(action, user.action_slot if HAS_SLOTS else None) if action else None


def assign(data: AnimData, part: Part | None) -> None:
    if part_in(data) != part:
        data.action = part.action if part else None
        if part and HAS_SLOTS:
            data.action_slot = part.slot


def strip_parts(strips: Iterable[NlaStrip]) -> Iterator[Part]:
    """Also those within meta strips."""
    waiting = list(strips)
    while waiting:
        strip = waiting.pop()
        waiting += strip.strips
        if part := part_in(strip):
            yield part


def unmuted_strips(track: NlaTrack) -> list[NlaStrip]:
    return [strip for strip in track.strips if not strip.mute]


def live_strips(data: AnimData) -> list[NlaStrip]:
    tracks = [track for track in data.nla_tracks if track.is_solo] or [t for t in data.nla_tracks if not t.mute]
    return [strip for track in tracks for strip in unmuted_strips(track)] if data.use_nla else []


def has_live_stack(data: AnimData) -> bool:
    """Whether the NLA makes the ID do anything but play its action as it is."""
    is_blended = data.action and (data.action_influence != 1 or data.action_blend_type != "REPLACE")
    return bool(live_strips(data) or (data.use_nla and data.nla_tracks and is_blended))
