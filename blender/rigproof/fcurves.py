"""F-curves as the document holds them."""

from itertools import pairwise

import numpy as np
from bpy.types import FCurve

from .slots import HAS_SLOTS
from .values import Json, fields, floats, plain, read_array, settings

_EXTRAS = {
    "BACK": ("easing", "back"),
    "ELASTIC": ("easing", "amplitude", "period"),
    **dict.fromkeys(("CONSTANT", "LINEAR", "BEZIER"), ()),
}


def is_muted(curve: FCurve) -> bool:
    """Slotted actions are evaluated without a look at the mute of a curve's group."""
    return curve.mute or bool(not HAS_SLOTS and curve.group and curve.group.mute)


def fcurve_entry(curve: FCurve) -> Json:
    entry = fields(curve, ["extrapolation"])
    if is_muted(curve):
        entry["mute"] = True
    if modifiers := [settings(modifier, {}) for modifier in curve.modifiers if not modifier.mute]:
        entry["modifiers"] = [{key: value for key, value in each.items() if key != "name"} for each in modifiers]
    points = curve.keyframe_points
    styles = [fields(key, ("interpolation", *_EXTRAS.get(key.interpolation, ("easing",)))) for key in points]
    # Only Bezier keys, and the keys that end their segments, need handles.
    has_handles = any(style["interpolation"] == "BEZIER" for style in styles)
    names = ("co", "handle_left", "handle_right") if has_handles else ("co",)
    rows = floats(np.stack([read_array(points, name, 2).reshape(-1, 2) for name in names], axis=1))
    entry["keyframe_points"] = [dict(zip(names, row, strict=True), **s) for row, s in zip(rows, styles, strict=True)]
    return entry


def is_modelled(curve: FCurve) -> bool:
    """Whether the service evaluates it as Blender does: keys in order, and no modifier but one leading Cycles."""
    times = [key.co.x for key in curve.keyframe_points]
    live = [modifier for modifier in curve.modifiers if not modifier.mute]
    has_plain_modifiers = not live or (live == [curve.modifiers[0]] and live[0].type == "CYCLES")
    return bool(times) and has_plain_modifiers and all(early < late for early, late in pairwise(times))


def is_empty(curve: FCurve) -> bool:
    return not (curve.keyframe_points or curve.sampled_points or curve.modifiers)


def baked_curve(frames: list[float], values: list[float], source: str, stepped: bool = False) -> Json:
    """`source` is the curve's `baked`. Keys within a run of equal values are dropped."""
    interpolation = "CONSTANT" if stepped or isinstance(values[0], int) else "LINEAR"
    last = len(values) - 1
    kept = (i for i in range(len(values)) if i in (0, last) or not values[i - 1] == values[i] == values[i + 1])
    keys = [{"co": [frames[i], plain(values[i])], "interpolation": interpolation} for i in kept]
    return {"baked": source, "keyframe_points": keys}
