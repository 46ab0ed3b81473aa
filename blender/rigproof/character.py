"""Which objects make up a character. What follows its bones or its actions is found by trying them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import bpy
from bpy.types import ID, Object
from mathutils import Matrix, Vector

from .actions import Take, fit_action, timeline_take
from .errors import UserError
from .frames import spread_frames
from .instances import copy_instances, instanced_by, instancer_chains
from .modifier_stack import is_skinned, is_skinned_by_another, skinning_armatures
from .player import Player, keep_keyed_values
from .references import animatable_blocks, missing_blocks, pointed_at, with_parents, with_users
from .scene_objects import CURVE_TYPES, DRAWN_TYPES, RigObjects, has_faces, shape_keys_of
from .scene_setup import Changes, add_to_scene, reveal
from .watching import Snapshot, changed, evaluated, influences, reevaluated_after, snapshot

_NUDGE = Matrix.LocRotScale((0.1, 0.2, 0.3), Vector((1, 2, 3)).to_track_quat(), (1.1, 1.2, 1.3))


def find_character(
    armature: Object | None, separate: bool, changes: Changes, shown: dict[Object, list[Object]] | None = None
) -> RigObjects:
    """The armature, what it and its actions move, what moves it or its bones, and the parents of all those.

    Without an armature, that is the whole scene, under one with no bones. With `separate`, an armature that hangs
    from this one keeps its own meshes, as it gets a document too. Collection instances are taken in only with
    `shown`, which is what `shown_objects` gave.
    """
    # While an NLA strip is being tweaked, the active action is the strip's and cannot be changed.
    for data in filter(None, (block.animation_data for block in animatable_blocks())):
        changes.set(data, "use_tweak_mode", False)
    placed = _placed_objects()
    if armature:
        moved = {ob for ob in placed if is_skinned(ob, armature)}
        free = (ob for ob in placed if ob.type in ("EMPTY", "ARMATURE", *DRAWN_TYPES))
        # An instance of the character that is hidden, or in another scene, is no part of it.
        free = (ob for ob in free if ob.visible_get() or not instanced_by(ob))
        outsiders = {ob for ob in free if _home_of(ob) in (None, armature)}
    else:
        moved, outsiders = set(bpy.context.scene.objects), set()
        if not any(ob.type in DRAWN_TYPES for ob in instancer_chains(moved)):
            raise UserError("The file has no armature and no mesh.")
        armature = _boneless_armature(changes)
    with Changes() as trial:
        keep_keyed_values(trial)
        while True:
            moved = _with_children({armature, *moved}, armature, separate) & set(placed) - {armature}
            listed = [ob for ob in placed if ob in moved]
            rig = _rig_of(armature, listed, [], {}, trial)
            rest = outsiders - moved - {armature}
            if not rest or not (found := _find_followers(rig, rest, _players(), trial)):
                break
            moved |= found
        if shown is None:
            return rig
        originals, instancers = copy_instances(listed, changes)
        # A character that is also shown by itself stands there, and its chain of instancers is empty.
        chains = [shown[ob] for ob in rig.meshes or [armature] if ob in shown]
        chain = min(chains, key=len, default=[])
        if originals or chain:
            rig = _rig_of(armature, [*listed, *originals], chain, originals, trial)
    rig.instancers = _instancers_along(chain, rig.members) | instancers
    return rig


def _placed_objects() -> list[Object]:
    """Leaves out bone shapes, and deleted objects that linger in the file."""
    holders = (*bpy.data.scenes, *(collection for collection in bpy.data.collections if collection.users))
    shapes = {bone.custom_shape for ob in bpy.data.objects if ob.pose for bone in ob.pose.bones}
    placed = {ob for holder in holders for ob in holder.objects} - shapes
    return [ob for ob in bpy.data.objects if ob in placed]


def _home_of(ob: Object) -> Object | None:
    """The armature that skins an object, or else the nearest that it hangs from."""
    above = (each for each in with_parents(ob.parent) if each.type == "ARMATURE")
    return next(iter((*skinning_armatures(ob), *above)), None)


def _boneless_armature(changes: Changes) -> Object:
    data = bpy.data.armatures.new(bpy.context.scene.name)
    changes.callback(bpy.data.armatures.remove, data)
    armature = add_to_scene(bpy.data.objects.new(bpy.context.scene.name, data), changes)
    bpy.context.view_layer.update()
    return armature


def _with_children(objects: Iterable[Object], armature: Object, separate: bool) -> set[Object]:
    children = defaultdict(list)
    for ob in bpy.data.objects:
        children[ob.parent].append(ob)
    found = list(objects)
    for ob in found:
        if not (separate and ob != armature and ob.type == "ARMATURE"):
            found += children.pop(ob, ())
    return set(found)


def _players() -> list[ID]:
    """What has animation or drivers, or has a slot of some action named after it."""
    names = {slot.name_display for action in bpy.data.actions for slot in getattr(action, "slots", ())}
    return [block for block in animatable_blocks() if block.animation_data or block.name in names]


def _rig_of(
    armature: Object, moved: list[Object], chain: list[Object], originals: dict[Object, Object], trial: Changes
) -> RigObjects:
    reveal([armature, *moved], trial)
    targets = [ob for bone in armature.pose.bones for c in bone.constraints for ob in pointed_at(c)]
    meshes = [ob for ob in moved if _has_geometry(ob, targets) and not is_skinned_by_another(ob, armature)]
    hooks = [ob for curve in targets if curve.type == "CURVE" for m in curve.modifiers for ob in pointed_at(m)]
    leaders = [ob for each in with_parents(armature) for c in each.constraints for ob in pointed_at(c)]
    whole = {armature, *meshes}
    armatures = influences([ob for ob in bpy.data.objects if ob.type == "ARMATURE" and ob != armature], whole)
    related = (armature, *armatures, *moved, *targets, *hooks, *leaders, *chain)
    needed = dict.fromkeys(each for ob in related for each in with_parents(ob))
    rig = RigObjects(armature, meshes, [ob for ob in needed if ob not in whole], originals)
    reveal(rig.objects, trial)
    own = dict.fromkeys((*rig.members, *(ob.data for ob in rig.members if ob.data), *shape_keys_of(rig.members)))
    others = [block for block in dict.fromkeys((*_players(), *missing_blocks())) if block not in own]
    rig.moved, rig.sources = moved, [*own, *influences(others, set(rig.members))]
    return rig


def _has_geometry(ob: Object, targets: list[Object]) -> bool:
    """Exporters turn curves and text with faces into meshes. A curve that a bone follows has to stay a curve."""
    if ob.type == "MESH":
        return bool(ob.data.vertices) or has_faces(evaluated(ob))
    return ob.type in CURVE_TYPES and ob not in targets and has_faces(ob)


def _instancers_along(chain: list[Object], members: list[Object]) -> dict[Object, Object]:
    """The innermost Empty of the chain shows the character, and each of the others shows the one before it."""
    instancers = dict.fromkeys(members, chain[0]) if chain else {}
    for empty, outer in zip(chain, [*chain[1:], None], strict=False):
        instancers |= dict.fromkeys(with_parents(empty), outer)
    return {ob: instancer for ob, instancer in instancers.items() if instancer}


def _find_followers(rig: RigObjects, outsiders: set[Object], animated: list[ID], changes: Changes) -> set[Object]:
    """Those of the outsiders that belong to the character. `animated` is all that may play a slot of an action."""
    rigs = (ob for ob in rig.objects if ob.type == "ARMATURE")
    core = {rig.armature, *rigs, *rig.moved, *shape_keys_of(rig.meshes)}
    takes = [Take("", fit_action(action, rig.owners, animated), action=action) for action in bpy.data.actions]
    own = [take for take in takes if not core.isdisjoint(take.parts)]
    played = {rig.armature, *(owner for take in own for owner in take.parts)}
    reveal(with_users(played) & outsiders, changes)
    suspects = reevaluated_after(played) & outsiders
    if not suspects:
        return set()
    # A prop may follow a bone only for a while, by the keys of an action of its own.
    takes = [take for take in (*takes, timeline_take(animated)) if take.parts or take.stacks]
    with Changes() as trial:
        player = Player(list(dict.fromkeys((*played, *animated))), takes, trial)
        player.freeze(trial)
        found = _following(rig.armature, suspects)
        # What is hidden is evaluated only if something needs it, which spares the skinning on each frame.
        for ob in rig.meshes:
            trial.set(ob, "hide_viewport", True)
        for take in takes:
            if rest := suspects - found:
                found |= _moved_in(take, take in own, player, rig.armature, rest)
    return found


def _following(armature: Object, suspects: set[Object]) -> set[Object]:
    """Those that change when every bone is posed anew, or when the armature is moved or put at rest."""
    with Changes() as changes:
        changes.set(armature.data, "pose_position", "POSE")
        before = snapshot(suspects)
        for bone in armature.pose.bones:
            for name in ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale"):
                changes.callback(setattr, bone, name, tuple(getattr(bone, name)))
            bone.matrix_basis @= _NUDGE
        posed = snapshot(suspects)
        _displace(armature, changes)
        return changed(before, posed) | changed(before, snapshot(suspects))


def _displace(armature: Object, changes: Changes) -> None:
    """Moves every bone by means that an action's keys do not undo."""
    changes.set(armature.data, "pose_position", "REST")
    changes.callback(setattr, armature, "delta_location", tuple(armature.delta_location))
    armature.delta_location += _NUDGE.translation * max(1, armature.matrix_world.translation.length)


def _moved_in(take: Take, is_own: bool, player: Player, armature: Object, suspects: set[Object]) -> set[Object]:
    """Each frame is compared with itself, so that what only follows the clock, as a windmill does, stays out."""
    frames = spread_frames(*take.span())

    def film(playing: Take) -> Iterator[Snapshot]:
        player.play(playing)
        for frame in frames:
            player.go_to(frame)
            yield snapshot(suspects)

    with Changes() as changes:
        changes.set(armature.data, "pose_position", "POSE")
        shown = list(film(take))
        if not is_own:
            _displace(armature, changes)
        return set().union(*map(changed, shown, film(Take("") if is_own else take)))
