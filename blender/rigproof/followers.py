"""Finds what follows a posed bone, and what the character's actions move, by trying them."""

from collections.abc import Iterator

import bpy
from bpy.types import ID, Object
from mathutils import Matrix, Vector

from .action_owners import fit_action
from .actions import Take, timeline_take
from .changes import Changes
from .curve_plan import take_span
from .frames import spread_frames
from .player import Player
from .references import with_users
from .scene_objects import RigObjects, shape_keys_of
from .scene_setup import reveal
from .watching import Snapshot, changed, reevaluated_after, snapshot

_NUDGE = Matrix.LocRotScale((0.1, 0.2, 0.3), Vector((1, 2, 3)).to_track_quat(), (1.1, 1.2, 1.3))


def find_followers(rig: RigObjects, outsiders: set[Object], animated: list[ID], changes: Changes) -> set[Object]:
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
    frames = spread_frames(*take_span(take))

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
