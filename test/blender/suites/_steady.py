"""Keeps only scenes whose answer Blender itself can repeat.

An iteration that does not settle (a goal out of reach, joints that rattle against their limits) magnifies float32
rounding until the pose is arbitrary. No other program can match such a pose, so it is no use as an expected value.
"""

import math

import bpy
from builders import clear_scene

NUDGE = 1e-6
TRIALS = 6


def _matrices(frames):
    rigs = [ob for ob in bpy.data.objects if ob.pose]
    values = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        values += [value for rig in rigs for bone in rig.pose.bones for row in bone.matrix for value in row]
    return values


def wobble(rng, frames):
    """The most that a bone's matrix changes when every object, bone and curve point is nudged by about a millionth."""
    first = _matrices(frames)
    if not all(map(math.isfinite, first)):
        return math.inf
    objects = list(bpy.data.objects)
    held = [(ob, name) for ob in objects for name in ("delta_location", "delta_scale")]
    held += [(bone, name) for ob in objects if ob.pose for bone in ob.pose.bones for name in ("location", "scale")]
    splines = [spline for curve in bpy.data.curves for spline in curve.splines]
    held += [(point, "co") for spline in splines for point in (*spline.points, *spline.bezier_points)]
    values = [getattr(owner, name).copy() for owner, name in held]
    worst = 0
    for _ in range(TRIALS):
        for (owner, name), value in zip(held, values, strict=True):
            setattr(owner, name, [part + rng.uniform(-NUDGE, NUDGE) for part in value])
        worst = max(worst, *(abs(a - b) for a, b in zip(first, _matrices(frames), strict=True)))
    for (owner, name), value in zip(held, values, strict=True):
        setattr(owner, name, value)
    bpy.context.scene.frame_set(1)
    return worst


def build_steady(rng, build, tolerance):
    """Calls `build`, which returns a Case, until it makes a scene that wobbles by less than half of `tolerance`."""
    while True:
        case = build()
        if wobble(rng, sorted({1, *(case.frames or ())})) < tolerance / 2:
            return case
        clear_scene()
