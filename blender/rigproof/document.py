"""The open file as a rig document."""

from dataclasses import dataclass

import bpy
from bpy.types import ID, Constraint, Object, PoseBone, ShapeKey

from .actions import Take, find_takes, require_takes, select_takes, take_entry
from .baked_transforms import BakedTransform, baked_transforms
from .changes import Changes
from .constraint_actions import aim_action_constraints
from .constraint_fixes import fix_constraints
from .curve_plan import live_drivers
from .curves import followed_curves, stored_bindings
from .dependencies import animatable_sources
from .expected_poses import PoseReader
from .final_poses import record_final_poses
from .keying import Keying
from .load_warnings import note_load_warnings
from .meshes import fold_mutes, mesh_entry
from .modifier_stack import ModifierStack, read_stack
from .notes import Notes
from .object_entries import object_entries
from .omissions import note_keyed_switches, note_missing_geometry, note_python_drivers, note_simulations
from .player import Player
from .recorder import Recorder, Recording
from .scene_objects import RigObjects, gather_rig_objects, moved_by
from .scene_setup import leave_edit_mode, leave_tweak_mode, prepare_scene
from .select_armature import select_armature
from .target_empties import add_target_empties
from .unmodelled import unmodelled_bones
from .values import Json, fields, floats
from .visibility import included_objects, visibility_entries


@dataclass
class _AsSaved:
    """What has to be read before the extractor reassigns actions, shows objects and turns modifiers off."""

    take_entries: dict[str, Json]
    stacks: dict[Object, ModifierStack]
    visibility: dict[Object, Json]


def extract(
    armature: str | None = None,
    frames: list[float] | None = None,
    actions: list[str] | None = None,
    one_of_several: bool = False,
) -> Json:
    """Blender's own poses are recorded as `expected`: the current one, and each action at `frames`.

    With `one_of_several`, the other armatures get documents too, so they keep their meshes, and `actions` may name
    theirs. The scene is left as it was found. Raises UserError for an armature or action that cannot be told.
    """
    notes = Notes()
    with Changes() as changes:
        leave_edit_mode(changes)
        # Only the graph that the context hands out writes animated values back to where bpy reads them.
        bpy.context.evaluated_depsgraph_get()
        rig = gather_rig_objects(select_armature(armature, notes), one_of_several)
        sources = animatable_sources(rig.members)
        note_load_warnings(sources, notes)
        leave_tweak_mode(sources, changes)
        all_takes = find_takes(rig, sources, notes)
        if not one_of_several:
            require_takes(all_takes, actions or [])
        takes = all_takes if actions is None else select_takes(all_takes, actions)
        saved = _AsSaved(
            {take.name: take_entry(take, rig) for take in takes},
            {ob: read_stack(ob, rig.armature) for ob in rig.meshes},
            visibility_entries(rig),
        )
        at_rest = {"pose_position": "REST"} if rig.armature.data.pose_position == "REST" else {}
        excluded = {"excluded": True} if rig.armature not in included_objects() else {}
        note_keyed_switches(rig, takes, notes)
        note_simulations(rig, saved.stacks, notes)

        player = Player(sources, all_takes, changes)
        prepare_scene(rig, saved.stacks, changes, notes)
        note_missing_geometry(rig, moved_by(rig.armature, one_of_several), notes)
        patches = add_target_empties(rig, changes, notes)
        player.freeze(changes)
        body = _describe(rig, saved, player, takes, frames, patches, sources, notes)
    body["armature"] |= at_rest | excluded
    document = {**_header(), **body, **notes.entries()}
    return {key: value for key, value in document.items() if value != []}


def _header() -> Json:
    scene = bpy.context.scene
    units = scene.unit_settings
    is_scaled = units.system != "NONE" and units.scale_length != 1
    return {
        "format": 1,
        "blender_version": ".".join(map(str, bpy.app.version)),
        "fps": floats(scene.render.fps / scene.render.fps_base),
        "scene": fields(scene, ("frame_start", "frame_end", "frame_current")),
        **({"unit_scale": floats(units.scale_length)} if is_scaled else {}),
        **({} if units.system == "METRIC" else {"unit_system": units.system}),
    }


def _describe(
    rig: RigObjects,
    saved: _AsSaved,
    player: Player,
    takes: list[Take],
    frames: list[float] | None,
    patches: dict[Constraint, Json],
    sources: list[ID],
    notes: Notes,
) -> Json:
    switched = {c.struct for c in player.channels if isinstance(c.struct, ShapeKey) and c.name == "mute"}
    meshes = {ob: mesh_entry(ob, rig.armature, saved.stacks[ob], notes) | saved.visibility[ob] for ob in rig.meshes}
    fold_mutes(meshes, switched)
    player.rewind()
    transforms = baked_transforms(rig, player.channels)
    curves = followed_curves(rig, player.channels, notes)
    unmodelled = unmodelled_bones(rig.armature, patches, set(curves), player.channels)
    reader = PoseReader(rig, meshes, unmodelled, notes)
    current_pose = reader.pose()
    if frames is None:
        reader.limit_vertices(len(takes))

    drivers = live_drivers(sources)
    keying = Keying(rig, meshes, set(transforms), switched)
    recorder = Recorder(player, keying, [channel for channel, _ in drivers], transforms, reader, notes)
    moving = _moving(recorder, [recorder.record(take, frames) for take in takes])
    player.rewind()
    animated = {channel.struct for channel in player.channels}
    stacks = {ob: stack for ob, stack in saved.stacks.items() if stack.needs_final_poses(animated)}
    record_final_poses(stacks, meshes, player, [recording.take for recording, _ in moving], notes)
    note_python_drivers(drivers, notes)
    _note_baking(rig, transforms, unmodelled, notes)

    actions = []
    for recording, fcurves in moving:
        actions.append({**saved.take_entries[recording.take.name], "fcurves": fcurves})
        if from_rest := recorder.curves_from_rest(recording):
            actions[-1]["fcurves_from_rest"] = from_rest
    baked = {*transforms, *(channel.struct for channel in recorder.driven if keying.targets(channel))}
    actions += aim_action_constraints(rig.armature, takes, baked, patches)
    fix_constraints(rig.armature, patches, notes)
    for constraint, joints in stored_bindings(rig.armature).items():
        patches.setdefault(constraint, {})["joint_bindings"] = joints
    return {
        **object_entries(rig, meshes, transforms, patches, curves),
        "actions": actions,
        "expected": [*filter(None, [current_pose]), *(pose for recording, _ in moving for pose in recording.expected)],
    }


def _moving(recorder: Recorder, recordings: list[Recording]) -> list[tuple[Recording, list[Json]]]:
    """The recordings that the document keeps, each with its curves."""
    kept = []
    for recording in recordings:
        take, curves = recording.take, recorder.curves(recording)
        if curves or take.constraints or take.is_empty_action or recorder.changes_modifiers(recording):
            kept.append((recording, curves))
        elif take.action:
            recorder.notes.add("Actions were left out, as they move nothing in the rig", [take.name])
    return kept


def _note_baking(
    rig: RigObjects, transforms: dict[Object | PoseBone, BakedTransform], unmodelled: list[str], notes: Notes
) -> None:
    notes.add(
        "Constraints, delta transforms, unusual parents, and keyed rotation modes or inheritance were baked into "
        "plain transforms, which are exact on each whole frame of an action",
        (rig.names.get(owner, owner.name) for owner in transforms),
    )
    notes.add("Blender's own poses stand in, on each whole frame, for bones under unmodelled constraints", unmodelled)
