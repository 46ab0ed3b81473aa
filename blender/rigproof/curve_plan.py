"""Sorts a take's curves into those that are copied, those that are baked, and those that are lost."""

from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
from bpy.types import ID, FCurve

from .actions import Take
from .channel import Channel, channel_of
from .fcurves import is_empty, is_modelled, is_muted
from .keying import Keying
from .notes import Notes

_EXACT = "into plain curves, which are exact on each whole frame of an action"


class Baking(NamedTuple):
    source: str  # The curve's `baked`.
    remark: str  # For `left_out`, if the curve turns out to move.


_FROM_STRIPS = Baking("KEYS", f"NLA strips were baked {_EXACT}")
_FROM_DRIVER = Baking("DRIVER", f"Drivers were baked {_EXACT}")
_FROM_CURVE = Baking(
    "KEYS", f"Curves that cannot be copied, such as those with modifiers other than Cycles, were baked {_EXACT}"
)


@dataclass
class CurvePlan:
    copied: dict[Channel, FCurve] = field(default_factory=dict)
    baked: dict[Channel, Baking] = field(default_factory=dict)
    lost: list[Channel] = field(default_factory=list)


def plan_take(take: Take, driven: list[Channel], keying: Keying, notes: Notes) -> CurvePlan:
    plan = CurvePlan()
    for owner, curve in take.all_curves():
        if is_empty(curve):
            continue
        channel = channel_of(owner, curve)
        if channel is None:
            notes.add("Curves were left out, as what they key does not exist or cannot be animated", [curve.data_path])
        elif owner in take.stacks:
            _bake(plan, channel, _FROM_STRIPS, keying)
        elif not keying.targets(channel):
            _skip(plan, channel, keying, notes)
        elif is_modelled(curve) and channel == keying.proxy(channel):
            if not (is_muted(curve) and channel in plan.copied):
                plan.copied[channel] = curve
        elif not is_muted(curve):
            _bake(plan, channel, _FROM_CURVE, keying)
    for channel in driven:
        _bake(plan, channel, _FROM_DRIVER, keying)
    plan.copied = {channel: curve for channel, curve in plan.copied.items() if channel not in plan.baked}
    return plan


def take_span(take: Take) -> tuple[float, float]:
    """From the first key or strip to the last; the scene's range if only modifiers and drivers make motion."""
    curves = [curve for owner, part in take.own_parts.items() for curve in part.curves if channel_of(owner, curve)]
    times = [point.co.x for curve in curves for point in (*curve.keyframe_points, *curve.sampled_points)]
    if not take.action:
        times += [end for strips in take.stacks.values() for s in strips for end in (s.frame_start, s.frame_end)]
    if not times or (min(times) == max(times) and any(curve.modifiers for curve in curves)):
        times += [bpy.context.scene.frame_start, bpy.context.scene.frame_end]
    return min(times), max(times)


def live_drivers(sources: list[ID]) -> list[tuple[Channel, FCurve]]:
    animated = (source for source in sources if getattr(source, "animation_data", None))
    drivers = ((source, curve) for source in animated for curve in source.animation_data.drivers if not curve.mute)
    return [(channel, curve) for source, curve in drivers if (channel := channel_of(source, curve))]


def _bake(plan: CurvePlan, channel: Channel, baking: Baking, keying: Keying) -> None:
    if keying.targets(channel):
        plan.baked[keying.proxy(channel)] = baking
    elif keying.is_lost(channel):
        plan.lost.append(channel)


def _skip(plan: CurvePlan, channel: Channel, keying: Keying, notes: Notes) -> None:
    if keying.is_lost(channel):
        plan.lost.append(channel)
    elif channel.is_custom:
        notes.add("Curves on custom properties were left out; what they drive was baked", [channel.label])
