"""The open file as a rig document."""

import math

import bpy
from bpy.types import Object

from .bones import bone_entries
from .cast import Cast, gather_cast
from .choice import choose_armature
from .constraints import settings
from .fcurves import fcurve_entry
from .frames import spot_frames
from .meshes import mesh_entry
from .placement import placement
from .readout import read_pose
from .values import Json, floats


def extract(armature: str | None = None, frames: list[float] | None = None, actions: list[str] | None = None) -> Json:
    notes: list[str] = []
    cast = gather_cast(choose_armature(armature, notes))
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current)
    meshes = [{**placement(ob, cast), **mesh_entry(ob, cast.armature)} for ob in cast.meshes]
    bones = bone_entries(cast.armature, meshes)
    for entry, bone in zip(bones, cast.armature.pose.bones, strict=True):
        if bone.constraints:
            entry["constraints"] = [settings(constraint, cast.names) for constraint in bone.constraints]
    document = {
        "format": 1,
        "blender_version": ".".join(map(str, bpy.app.version)),
        "fps": floats(scene.render.fps / scene.render.fps_base),
        "armature": {**placement(cast.armature, cast), "bones": bones},
        "meshes": meshes,
        "objects": [object_entry(ob, cast) for ob in cast.objects],
        "actions": [],
        "expected": [read_pose(cast)],
        "left_out": notes,
    }
    _add_active_action(document, cast, frames)
    return {key: value for key, value in document.items() if value != []}


def object_entry(ob: Object, cast: Cast) -> Json:
    return placement(ob, cast)


def _add_active_action(document: Json, cast: Cast, frames: list[float] | None) -> None:
    owners = [(ob, ob) for ob in cast.members] + [(ob, ob.data.shape_keys) for ob in cast.meshes]
    playing = [(ob, id.animation_data.action) for ob, id in owners if id and getattr(id.animation_data, "action", None)]
    if not playing:
        return
    name = playing[0][1].name
    curves = [{"object": cast.names[ob], **fcurve_entry(curve)} for ob, action in playing for curve in action.fcurves]
    document["actions"].append({"name": name, "fcurves": curves})
    times = [key["co"][0] for curve in curves for key in curve["keyframe_points"]]
    for frame in frames or spot_frames(min(times), max(times)):
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        document["expected"].append({"action": name, "frame": frame, **read_pose(cast)})
