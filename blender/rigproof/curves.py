"""The curves that Spline IK follows."""

from collections.abc import Iterable

from bpy.types import HookModifier, Modifier, Object, Spline

from .channel import Channel
from .notes import Notes
from .scene_objects import RigObjects
from .unmodelled import is_outside
from .values import Json, fields

_SPLINE = ("type", "use_cyclic_u", "resolution_u")
_NURBS = ("order_u", "use_endpoint_u", "use_bezier_u")
_BEZIER_POINT = ("co", "handle_left", "handle_right", "handle_left_type", "handle_right_type", "radius")
_HOOK = ("name", "vertex_indices", "matrix_inverse", "strength")
_FALLOFF = ("falloff_type", "falloff_radius", "use_falloff_uniform", "center")
_ALWAYS_ON_POINTS = ("HOOK", "SOFT_BODY", "MESH_DEFORM")


def followed_curves(rig: RigObjects, animated: Iterable[Channel], notes: Notes) -> dict[Object, Json]:
    """The `curve` of each target that a document can hold. The bones on the others need Blender's own poses."""
    keyed = {each for channel in animated for each in (channel.struct, channel.struct.id_data)}
    followers: dict[Object, set[str]] = {}
    for bone in rig.armature.pose.bones:
        for constraint in (each for each in bone.constraints if each.type == "SPLINE_IK" and each.target):
            chain = [bone, *bone.parent_recursive][: constraint.chain_count]
            followers.setdefault(constraint.target, set()).update(each.name for each in chain)
    curves = {}
    for ob, bones in followers.items():
        if obstacle := _obstacle(ob, rig.armature, bones, keyed):
            notes.add(f"Spline IK curves were left out, as they {obstacle}", [rig.names[ob]])
        else:
            hooks = [_hook_entry(hook, rig) for hook in _path_modifiers(ob)]
            curves[ob] = {"splines": [_spline_entry(ob.data.splines[0])], "hooks": hooks}
    return curves


def _path_modifiers(ob: Object) -> list[Modifier]:
    """Those up to the last that works on the control points. Later ones change only the curve's mesh."""
    live = [m for m in ob.modifiers if m.show_viewport and (m.type != "HOOK" or m.object)]
    while live and not (live[-1].use_apply_on_spline or live[-1].type in _ALWAYS_ON_POINTS):
        live.pop()
    return live


def _obstacle(ob: Object, armature: Object, followers: set[str], keyed: set[object]) -> str | None:
    if ob.type != "CURVE" or not ob.data.splines or not _has_path(ob.data.splines[0]):
        return "have too few points"
    data, modifiers = ob.data, _path_modifiers(ob)
    if data.shape_keys:
        return "have shape keys"
    if any(m.type != "HOOK" for m in modifiers) or (modifiers and ob.parent_type in ("ARMATURE", "LATTICE")):
        return "are deformed by something other than hooks"
    if not keyed.isdisjoint((data, *modifiers)):
        return "have keyed or driven points or hook settings"
    if any(hook.falloff_type == "CURVE" and hook.falloff_radius for hook in modifiers):
        return "have a hook with a custom falloff curve"
    if any(is_outside(hook.object, hook.subtarget, armature) for hook in modifiers):
        return "are hooked to another armature's bones"
    if any(hook.object == armature and hook.subtarget in followers for hook in modifiers):
        return "are hooked to bones that follow them"
    # Blender may reverse a flat loop, and gives a flat curve a radius of 0 unless something uses it.
    if data.dimensions == "2D" and (data.splines[0].use_cyclic_u or not data.use_radius):
        return "are 2D, and cyclic or without a radius"
    return None


def _has_path(spline: Spline) -> bool:
    count, order = spline.point_count_u, spline.order_u
    if spline.type != "NURBS":
        return count > 1
    if spline.use_bezier_u and spline.use_cyclic_u:
        return count >= order and count % (order - 1) == 0
    return count >= order + (spline.use_bezier_u and not spline.use_endpoint_u)


def _spline_entry(spline: Spline) -> Json:
    if spline.type == "BEZIER":
        points = [fields(point, _BEZIER_POINT) for point in spline.bezier_points]
        return {**fields(spline, (*_SPLINE, "radius_interpolation")), "bezier_points": points}
    names = (*_SPLINE, *_NURBS) if spline.type == "NURBS" else _SPLINE
    return {**fields(spline, names), "points": [fields(point, ("co", "radius")) for point in spline.points]}


def _hook_entry(hook: HookModifier, rig: RigObjects) -> Json:
    # A hook whose bone is missing follows the armature itself.
    bone = {"subtarget": hook.subtarget} if hook.object.pose and hook.subtarget in hook.object.pose.bones else {}
    falloff = fields(hook, _FALLOFF) if hook.falloff_radius else {}
    return {**fields(hook, _HOOK), "object": rig.names[hook.object], **bone, **falloff}
