"""F-curves of every kind, on bones, objects and shape keys."""

import bpy
from builders import (
    Case,
    add_armature,
    add_empty,
    add_mesh,
    add_shape_keys,
    animate,
    chance,
    enum_values,
    pose,
    rotation_path,
    transform,
)

TOLERANCE = 1e-4
COUNT = 14
ODD_NAMES = ['Say "hi"', "a.b[0]", 'back\\slash"].scale']


def key_times(rng):
    times = [rng.randint(-4, 4) + rng.choice((0, 0, 0.5))]
    for _ in range(rng.choice((0, 1, 2, 2, 3, 4))):
        times.append(times[-1] + rng.choice((1, 2, 3, 4.25, 7)))
    return times


def vary_interpolation(rng, curve):
    for key in curve.keyframe_points:
        key.interpolation = rng.choice(enum_values(key, "interpolation"))
        key.easing = rng.choice(enum_values(key, "easing"))
        key.back = rng.uniform(0, 3)
        key.amplitude, key.period = rng.choice((0, rng.uniform(0, 0.8))), rng.choice((0, rng.uniform(1, 5)))


def free_handles(rng, curve):
    """Long enough to overlap."""
    for key in curve.keyframe_points:
        key.handle_left_type = key.handle_right_type = "FREE"
        key.handle_left = (key.co.x - rng.uniform(0.5, 6), key.co.y + rng.uniform(-0.2, 0.2))
        key.handle_right = (key.co.x + rng.uniform(0.5, 6), key.co.y + rng.uniform(-0.2, 0.2))


def mix_basic_keys(rng, curve):
    for key in curve.keyframe_points:
        key.interpolation = rng.choice(("CONSTANT", "LINEAR", "BEZIER", "BEZIER"))


def add_cycles(rng, curve):
    cycles = curve.modifiers.new("CYCLES")
    modes = enum_values(cycles, "mode_before")
    cycles.mode_before, cycles.mode_after = rng.choice(modes), rng.choice(modes)
    cycles.cycles_before, cycles.cycles_after = rng.choice((0, 0, 1, 2)), rng.choice((0, 0, 1, 2))
    return cycles


def add_limited_cycles(rng, curve):
    cycles = add_cycles(rng, curve)
    cycles.use_influence, cycles.influence = chance(rng), rng.random()
    cycles.use_restricted_range = chance(rng, 0.7)
    cycles.frame_end, cycles.frame_start = rng.randint(10, 30), rng.randint(-20, 0)
    cycles.blend_in, cycles.blend_out = rng.choice((0, 4)), rng.choice((0, 4))


def mute_some(rng, curve):
    curve.mute = chance(rng, 0.3)
    if curve.group and chance(rng, 0.15):
        curve.group.mute = True


def maybe_cycles(rng, curve):
    if chance(rng):
        add_cycles(rng, curve)


def strip_handles(rig):
    for curve in rig["actions"][0]["fcurves"]:
        curve["keyframe_points"] = [{"co": key["co"]} for key in curve["keyframe_points"]]


KINDS = {
    "easing": [vary_interpolation],
    "handles": [free_handles],
    "cycles": [mix_basic_keys, add_cycles],
    "limited-cycles": [add_limited_cycles],
    "muted": [mix_basic_keys, mute_some],
    "no-handles": [maybe_cycles],
    "objects": [mix_basic_keys],
}


def build(rng, index):
    kind = list(KINDS)[index % len(KINDS)]
    armature = transform(rng, add_armature(rng, ODD_NAMES if index % 2 else 3))
    pose(rng, armature)
    keyed = [(bone, rng.choice(("location", rotation_path(bone), "scale"))) for bone in armature.pose.bones]
    if kind == "objects":
        prop = add_empty(rng, "Prop")
        prop.parent = armature
        keyed += [(armature, "location"), (armature, rotation_path(armature)), (prop, "scale")]
        keyed += [(key, "value") for key in add_shape_keys(rng, add_mesh(rng, armature, 6), ODD_NAMES[:2])]
    for owner, name in keyed:
        for curve in animate(rng, owner, name, key_times(rng), reach=0.25):
            curve.extrapolation = rng.choice(("CONSTANT", "LINEAR"))
            for vary in KINDS[kind]:
                vary(rng, curve)
            curve.update()
    bpy.context.scene.frame_set(rng.randint(0, 8))
    inside = [rng.randrange(-16, 80) / 8 for _ in range(4)]
    outside = [rng.randrange(-80, -20) / 4, rng.randrange(40, 120) / 4, rng.randint(-20, 30)]
    return Case(kind, sorted({*inside, *outside}), edit=strip_handles if kind == "no-handles" else None)
