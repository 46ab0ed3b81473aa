"""Spline IK: every setting of the constraint, on Bezier, poly and NURBS curves, with and without hooks."""

import bpy
from builders import (
    Case,
    add_armature,
    add_empty,
    add_object,
    animate,
    animate_transform,
    chance,
    direction,
    editing,
    enum_values,
    pose,
    transform,
    vector,
)
from mathutils import Vector

from ._steady import build_steady

TOLERANCE = 1e-4
COUNT = 24


def wander(rng, count):
    """Points along a line that bends gently."""
    place, heading, step = Vector(), direction(rng), rng.uniform(1.5, 4) / count
    for _ in range(count):
        yield place.copy()
        heading = (heading + vector(rng, 0.5)).normalized()
        place += heading * step * rng.uniform(0.6, 1.4)


def fill_bezier(rng, spline):
    spline.bezier_points.add(rng.randint(1, 4))
    points = spline.bezier_points
    for point, place in zip(points, wander(rng, len(points)), strict=True):
        point.co, point.radius = place, rng.uniform(0.5, 1.5)
        point.handle_left, point.handle_right = place + vector(rng, 0.3), place + vector(rng, 0.3)
    for point in points:
        point.handle_left_type = rng.choice(("AUTO", "AUTO", "VECTOR", "FREE", "ALIGNED"))
        point.handle_right_type = rng.choice((point.handle_left_type, "VECTOR", "AUTO"))
    spline.radius_interpolation = rng.choice(enum_values(spline, "radius_interpolation"))
    return 3 * len(points)


def fill_points(rng, spline):
    spline.points.add(rng.choice((5, 11)) if spline.type == "NURBS" else rng.randint(1, 5))
    for point, place in zip(spline.points, wander(rng, len(spline.points)), strict=True):
        point.co, point.radius = (*place, rng.choice((1, rng.uniform(0.3, 3)))), rng.uniform(0.5, 1.5)
    spline.use_endpoint_u, spline.use_bezier_u = chance(rng), chance(rng, 0.3)
    spline.order_u = rng.randint(2, 4 if spline.use_bezier_u else 6)
    return len(spline.points)


def add_curve(rng, kind):
    """Returns the object and the number of its controls."""
    data = bpy.data.curves.new("Curve", "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    spline.use_cyclic_u, spline.resolution_u = chance(rng, 0.25), rng.choice((2, 5, 12))
    controls = (fill_bezier if kind == "BEZIER" else fill_points)(rng, spline)
    return transform(rng, add_object("Curve", data), spread=0.2), controls


def add_hook(rng, curve, controls, holder, bone=None):
    hook = curve.modifiers.new("Hook", "HOOK")
    hook.object, hook.subtarget = holder, bone.name if bone else ""
    bpy.context.view_layer.update()
    to_world = holder.matrix_world @ bone.matrix if bone else holder.matrix_world
    hook.matrix_inverse = to_world.inverted() @ curve.matrix_world
    hook.vertex_indices_set(sorted(rng.sample(range(controls), rng.randint(1, controls))))
    hook.strength = rng.choice((1, rng.random()))
    if chance(rng):
        hook.falloff_type = rng.choice([name for name in enum_values(hook, "falloff_type") if name != "CURVE"])
        hook.falloff_radius, hook.center, hook.use_falloff_uniform = rng.uniform(1, 3), vector(rng), chance(rng)
    animate_transform(rng, bone or holder, reach=0.1)


def vary_settings(rng, constraint):
    for name in ("y_scale_mode", "xz_scale_mode"):
        setattr(constraint, name, rng.choice(enum_values(constraint, name)))
    for name in ("use_curve_radius", "use_original_scale", "use_bulge_min", "use_bulge_max"):
        setattr(constraint, name, chance(rng))
    constraint.use_even_divisions, constraint.use_chain_offset = chance(rng, 0.3), chance(rng, 0.3)
    constraint.bulge, constraint.bulge_smooth = rng.uniform(0, 2), rng.random()
    constraint.bulge_min, constraint.bulge_max = rng.random(), rng.uniform(1, 2)
    constraint.influence = rng.choice((1, 1, rng.random()))


def bind_and_lengthen(rng, armature):
    """Applying the pose stores `joint_bindings`, which then no longer go by the bones' lengths."""
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.armature_apply()
    with editing(armature) as edit_bones:
        edit_bones["Bone1"].length *= rng.uniform(1.2, 1.5)
    pose(rng, armature, reach=0.1, angle=0.5, spread=0.1)


def build_any(rng, index):
    kind = ("BEZIER", "NURBS", "BEZIER", "POLY")[index % 4]
    count = rng.randint(1, 5)
    armature = transform(rng, add_armature(rng, count + 2, chain=True, connect=0.8), spread=0.2)
    with editing(armature) as edit_bones:
        edit_bones.new("Control").tail = direction(rng)
    pose(rng, armature, reach=0.1, angle=0.5, spread=rng.choice((0, 0.2)))
    curve, controls = add_curve(rng, kind)
    constraint = armature.pose.bones[f"Bone{count}"].constraints.new("SPLINE_IK")
    constraint.target, constraint.chain_count = curve, rng.choice((count, count, 20))
    vary_settings(rng, constraint)
    if curve.data.splines[0].use_cyclic_u and constraint.y_scale_mode != "FIT_CURVE":
        # Blender reads past the end of its points if such a chain comes round to the loop's last piece.
        for point in (*curve.data.splines[0].points, *curve.data.splines[0].bezier_points):
            point.co.xyz *= 6
        constraint.chain_count = 2
    if index % 6 == 3 and not curve.data.splines[0].use_cyclic_u:
        bind_and_lengthen(rng, armature)
    if index % 3 == 0:
        return Case(kind.lower())
    add_hook(rng, curve, controls, armature, armature.pose.bones["Control"])
    add_hook(rng, curve, controls, add_empty(rng, "Handle"))
    if chance(rng, 0.3):
        animate(rng, constraint, "influence")
    return Case(f"hooked-{kind.lower()}", [4, 12])


def build(rng, index):
    return build_steady(rng, lambda: build_any(rng, index), TOLERANCE)
