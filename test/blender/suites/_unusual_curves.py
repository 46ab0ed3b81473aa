"""Spline IK on curves that a document cannot hold, where Blender's own poses have to stand in."""

from builders import Case, add_armature, add_empty, add_shape_keys, animate

from .spline_ik import add_curve, add_hook

TOLERANCE = 1e-4


def shape_keys(rng, curve, hook):
    animate(rng, add_shape_keys(rng, curve)[0], "value")


def keyed_point(rng, curve, hook):
    animate(rng, curve.data.splines[0].bezier_points[0], "co")


def keyed_hook(rng, curve, hook):
    animate(rng, hook, "strength")


def wave(rng, curve, hook):
    curve.modifiers.new("Wave", "WAVE").use_apply_on_spline = True


def custom_falloff(rng, curve, hook):
    hook.falloff_type, hook.falloff_radius = "CURVE", 3


def other_armature(rng, curve, hook):
    hook.object, hook.subtarget = add_armature(rng, 1, "Other"), "Bone0"


def flat_loop(rng, curve, hook):
    curve.data.dimensions, curve.data.splines[0].use_cyclic_u = "2D", True


def wave_on_the_mesh(rng, curve, hook):
    """This one leaves the path alone, so the curve is kept."""
    curve.modifiers.new("Wave", "WAVE")


KINDS = (shape_keys, keyed_point, keyed_hook, wave, custom_falloff, other_armature, flat_loop, wave_on_the_mesh)
COUNT = len(KINDS)


def build(rng, index):
    armature = add_armature(rng, 4, chain=True, connect=1)
    curve, controls = add_curve(rng, "BEZIER")
    constraint = armature.pose.bones["Bone2"].constraints.new("SPLINE_IK")
    constraint.target, constraint.chain_count = curve, 3
    add_hook(rng, curve, controls, add_empty(rng, "Handle"))
    KINDS[index](rng, curve, curve.modifiers[0])
    return Case(KINDS[index].__name__, armature=armature.name)
