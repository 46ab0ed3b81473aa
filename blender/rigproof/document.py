"""The open file as a rig document."""

import bpy
from bpy.types import Constraint, FCurve, Object, PoseBone, ShapeKey

from .baked_transforms import BakedTransform, baked_transforms
from .cast import Cast, gather_cast
from .changes import Changes
from .channel import Channel
from .choice import choose_armature
from .constraint_actions import aim_action_constraints
from .curves import followed_curves, stored_bindings
from .damage import note_damage
from .dependencies import animatable_sources
from .keying import Keying
from .members import member_entries
from .meshes import fold_mutes, mesh_entry
from .notes import Notes
from .plan import live_drivers
from .player import Player
from .readout import Readouts
from .recorder import Recorder, Recording
from .repairs import repair_constraints
from .stage import leave_edit_mode, leave_tweak_mode, set_stage
from .stand_ins import add_stand_ins
from .takes import Take, find_takes, select_takes
from .unmodelled import unmodelled_bones
from .values import Json, floats


def extract(armature: str | None = None, frames: list[float] | None = None, actions: list[str] | None = None) -> Json:
    """Blender's own poses are recorded as `expected`: the current one, and each action at `frames`.

    The scene is left as it was found. Raises UserError for an armature or action that cannot be told.
    """
    notes = Notes()
    note_damage(notes)
    with Changes() as changes:
        leave_edit_mode(changes)
        # Only the graph that the context hands out writes animated values back to where bpy reads them.
        bpy.context.evaluated_depsgraph_get()
        cast = gather_cast(choose_armature(armature, notes), notes)
        sources = animatable_sources(cast)
        leave_tweak_mode(sources, changes)
        all_takes = find_takes(cast, sources, notes)
        takes = select_takes(all_takes, actions)
        player = Player(sources, all_takes, changes)
        set_stage(cast, changes, notes)
        patches = add_stand_ins(cast, changes, notes)
        player.freeze(changes)
        document = _describe(cast, player, takes, frames, patches, live_drivers(sources), notes)
    document["left_out"] = notes.sentences()
    return {key: value for key, value in document.items() if value != []}


def _describe(
    cast: Cast,
    player: Player,
    takes: list[Take],
    frames: list[float] | None,
    patches: dict[Constraint, Json],
    drivers: list[tuple[Channel, FCurve]],
    notes: Notes,
) -> Json:
    switched = {c.struct for c in player.channels if isinstance(c.struct, ShapeKey) and c.name == "mute"}
    meshes = {ob: mesh_entry(ob, cast.armature, notes) for ob in cast.meshes}
    fold_mutes(meshes, switched)
    transforms = baked_transforms(cast, player.channels)
    curves = followed_curves(cast, player.channels, notes)
    unmodelled = unmodelled_bones(cast.armature, patches, set(curves), player.channels)
    readouts = Readouts(cast, meshes, unmodelled, notes)
    current_pose = readouts.pose()
    if frames is None:
        readouts.ration_meshes(len(takes))
    keying = Keying(cast, meshes, set(transforms), switched)
    recorder = Recorder(player, keying, [channel for channel, _ in drivers], transforms, readouts, notes)
    actions, poses = _actions(recorder, [recorder.record(take, frames) for take in takes])
    player.rewind()
    _note_limits(cast, transforms, unmodelled, drivers, notes)
    baked = {*transforms, *(channel.struct for channel in recorder.driven if keying.targets(channel))}
    actions += aim_action_constraints(cast.armature, takes, baked, patches)
    repair_constraints(cast.armature, patches, notes)
    for constraint, joints in stored_bindings(cast.armature).items():
        patches.setdefault(constraint, {})["joint_bindings"] = joints
    render = bpy.context.scene.render
    return {
        "format": 1,
        "blender_version": ".".join(map(str, bpy.app.version)),
        "fps": floats(render.fps / render.fps_base),
        **member_entries(cast, meshes, transforms, patches, curves),
        "actions": actions,
        "expected": [current_pose, *poses],
    }


def _actions(recorder: Recorder, recordings: list[Recording]) -> tuple[list[Json], list[Json]]:
    actions, poses = [], []
    for recording in recordings:
        take, curves = recording.take, recorder.curves(recording)
        if curves or take.constraints:
            actions.append({"name": take.name, "fcurves": curves})
            poses += recording.expected
        elif take.parts:
            recorder.notes.add("Actions were left out, as they move nothing in the rig", [take.name])
    return actions, poses


def _note_limits(
    cast: Cast,
    transforms: dict[Object | PoseBone, BakedTransform],
    unmodelled: list[str],
    drivers: list[tuple[Channel, FCurve]],
    notes: Notes,
) -> None:
    notes.add(
        "Constraints, delta transforms, unusual parents, and keyed rotation modes or inheritance were baked into "
        "plain transforms, which are exact on each whole frame of an action",
        (cast.names.get(owner, owner.name) for owner in transforms),
    )
    notes.add("Blender's own poses stand in, on each whole frame, for bones under unmodelled constraints", unmodelled)
    if bpy.app.autoexec_fail:
        scripted = (
            c for c, curve in drivers if curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression
        )
        notes.add(
            "The file's scripts are disabled, so drivers that need Python did not run",
            (channel.label for channel in scripted),
        )
