"""The open file as a rig document."""

from collections import Counter
from dataclasses import dataclass

import bpy
from bpy.types import Constraint, Object, PoseBone, ShapeKey

from .actions import find_takes, select_takes, take_entry
from .baked_transforms import BakedTransform, baked_transforms
from .channel import live_drivers
from .character import find_character
from .curves import followed_curves
from .final_poses import record_final_poses
from .instances import realise_instances, shown_objects, visibility_entries
from .keying import Keying
from .meshes import fold_mutes, mesh_entry
from .modifier_stack import read_stack
from .notes import Notes
from .omissions import note_load_warnings, note_missing_geometry, note_python_drivers, note_simulations, note_switches
from .placement import CHANNEL_DEFAULTS, bone_entries, placement
from .player import Player
from .recorder import PoseReader, Recorder
from .scene_objects import RigObjects, instance_offset
from .scene_setup import Changes, leave_edit_mode, prepare_scene
from .select_armature import select_armature
from .unmodelled import add_target_empties, aim_action_constraints, fix_constraints, unmodelled_bones
from .values import Json, fields, floats, plain, settings, truthy, with_lists

_BAKED = (
    "Constraints, delta transforms, unusual parents, and keyed rotation modes or inheritance were baked into "
    "plain transforms, which are exact on each whole frame of an action"
)


@dataclass(frozen=True)
class Choices:
    frames: list[float] | None = None  # Where to record each action. By default, on a few of its frames.
    actions: list[str] | None = None
    # The other armatures get documents too, so they keep their meshes, and `actions` may name theirs.
    one_of_several: bool = False
    every_final_pose: bool = False  # Record what the modifiers make on every frame, also of large meshes.


def extract(armature: str | None = None, frames: list[float] | None = None, actions: list[str] | None = None) -> Json:
    """The document as plain JSON data."""
    return with_lists(rig_document(armature, Choices(frames, actions)))


def rig_document(armature: str | None, choices: Choices) -> Json:
    """Its long lists of numbers are numpy arrays. Blender's own poses are recorded as `expected`.

    The scene is left as it was found. Raises UserError for an armature or action that cannot be told.
    """
    notes = Notes()
    with Changes() as changes:
        body = _describe(select_armature(armature, notes), choices, changes, notes)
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


def _describe(armature: Object | None, choices: Choices, changes: Changes, notes: Notes) -> Json:
    leave_edit_mode(changes)
    # Only the graph that the context hands out writes animated values back to where bpy reads them.
    bpy.context.evaluated_depsgraph_get()
    shown = shown_objects()
    rig = find_character(armature, choices.one_of_several, changes, shown)
    note_load_warnings(rig.sources, notes)
    takes, frames = find_takes(rig, notes), choices.frames
    # What the document says of each take, and of the armature and each mesh, as the file was saved.
    saved = {take.name: take_entry(take, rig) for take in takes} | visibility_entries(rig, shown)
    player = Player(rig.sources, takes, changes)
    prepare_scene(rig, changes, notes)
    if choices.actions is not None:
        takes = select_takes(takes, choices.actions, not choices.one_of_several)

    realise_instances(rig.meshes, changes)
    stacks = {ob: read_stack(ob, rig.armature) for ob in rig.meshes}
    note_simulations(rig, stacks, notes)
    note_missing_geometry(rig, notes)
    for modifier in (modifier for stack in stacks.values() for modifier in stack.after):
        changes.set(modifier, "show_viewport", False)
    patches = add_target_empties(rig, changes, notes)
    player.freeze(changes)
    note_switches(rig, takes, player, notes)

    switched = {c.struct for c in player.channels if isinstance(c.struct, ShapeKey) and c.name == "mute"}
    meshes = {ob: mesh_entry(ob, rig.armature, stacks[ob], notes) | saved[ob] for ob in rig.meshes}
    fold_mutes(meshes, switched)
    player.rewind()
    transforms = baked_transforms(rig, player.channels)
    curves = followed_curves(rig, player.channels, notes)
    unmodelled = unmodelled_bones(rig.armature, patches, set(curves), player.channels)
    reader = PoseReader(rig, meshes, unmodelled, notes)
    current_pose = reader.pose()
    if frames is None:
        reader.limit_vertices(len(takes))

    drivers = live_drivers(rig.sources)
    keying = Keying(rig, meshes, set(transforms), switched)
    recorder = Recorder(rig, player, keying, [channel for channel, _ in drivers], transforms, reader, notes)
    recordings = [recorder.record(take, frames) for take in takes]
    player.rewind()
    animated = {channel.struct for channel in player.channels}
    stacks = {ob: stack for ob, stack in stacks.items() if stack.needs_final_poses(animated)}
    # With no action to play, the timeline is worth recording only if a modifier may follow the clock.
    played = [each.take for each in recordings if each.frames or len(recordings) == 1]
    reshaping = record_final_poses(rig, player, stacks, meshes, played, choices.every_final_pose, notes)
    moving = []
    for recording in recordings:
        take, fcurves = recording.take, recorder.curves(recording)
        if fcurves or recording.moves_vertices or take.name in reshaping or take.constraints or take.is_empty_action:
            moving.append((recording, fcurves))
        elif take.action:
            notes.add("Actions were left out, as they move nothing in the rig", [take.name])
    kept = {None, *(recording.take.name for recording, _ in moving)}
    for stack in (meshes[ob]["stack"] for ob in stacks):
        stack["final_poses"] = [pose for pose in stack["final_poses"] if pose.get("action") in kept]
    note_python_drivers(drivers, notes)
    notes.add(_BAKED, (rig.names.get(owner, owner.name) for owner in transforms))
    notes.add("Blender's own poses stand in, on each whole frame, for bones under unmodelled constraints", unmodelled)

    actions = []
    for recording, fcurves in moving:
        actions.append({**saved[recording.take.name], "kind": recording.take.kind, "fcurves": fcurves})
        if from_rest := recorder.curves_from_rest(recording):
            actions[-1]["fcurves_from_rest"] = from_rest
    baked = {*transforms, *(channel.struct for channel in recorder.driven if keying.targets(channel))}
    actions += aim_action_constraints(rig.armature, takes, baked, patches)
    fix_constraints(rig.armature, patches, notes)
    entries = _object_entries(rig, meshes, transforms, patches, curves)
    entries["armature"] |= saved[rig.armature]
    return {
        **entries,
        "actions": actions,
        "expected": [*filter(None, [current_pose]), *(pose for recording, _ in moving for pose in recording.expected)],
    }


def _object_entries(
    rig: RigObjects,
    meshes: dict[Object, Json],
    transforms: dict[Object | PoseBone, BakedTransform],
    patches: dict[Constraint, Json],
    curves: dict[Object, Json],
) -> Json:
    placed = {ob: transforms[ob].entries() if ob in transforms else [placement(ob, rig)] for ob in rig.members}
    for ob, instancer in rig.instancers.items():
        if "parent" not in (root := placed[ob][-1]):
            root.update(parent=rig.names[instancer], matrix_parent_inverse=plain(instance_offset(instancer)))
    bones = bone_entries(rig.armature, list(meshes.values()))
    for entry, bone in zip(bones, rig.armature.pose.bones, strict=True):
        if bone in transforms:
            for name in CHANNEL_DEFAULTS:
                entry.pop(name, None)
            entry.update(transforms[bone].entries()[0])
        if bone.constraints:
            entry["constraints"] = [{**settings(c, rig.names), **patches[c]} for c in bone.constraints]
    solver = {"ik_solver": "ITASC"} if rig.armature.pose.ik_solver == "ITASC" else {}
    objects = [{**placed[ob][0], **({"curve": curves[ob]} if ob in curves else {})} for ob in rig.objects]
    users = Counter(ob.data for ob in meshes)
    return {
        "armature": {**placed[rig.armature][0], **solver, "bones": bones},
        "meshes": [{**placed[ob][0], **_facts(ob, users), **entry} for ob, entry in meshes.items()],
        "objects": [*objects, *(shear_parent for entries in placed.values() for shear_parent in entries[1:])],
    }


def _facts(ob: Object, users: Counter) -> Json:
    return truthy({"object_type": ob.type != "MESH" and ob.type, "shared_data": users[ob.data] > 1 and ob.data.name})
