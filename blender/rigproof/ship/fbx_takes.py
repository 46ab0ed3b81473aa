"""One FBX take for each clip, with only the keys that the bound needs.

Blender's exporter gives a take to one object's action at a time, and has no bound for the keys that it drops. So its
loop over the actions is replaced, while it still samples and writes each take.
"""

from unittest.mock import patch

import bpy
import numpy as np
from bpy.types import Object, PoseBone

from ..values import Json
from .exporters import export_prepared
from .keys import BakedClip, Channels, set_channels

_SHAPE_PERCENT = 1e-3  # How far the value of a shape key may be off.


def export_fbx(path: str, clips: list[BakedClip], settings: Json, slack: float, size: float) -> None:
    """`slack` is how far dropping keys may move a vertex, and `size` the character's size, in world units."""
    from io_scene_fbx import export_fbx_bin

    keyed = {key for clip in clips for key in clip.channels}
    rest: Channels = {(owner, path): np.array(owner.path_resolve(path)).reshape(1, -1) for owner, path in keyed}

    def go_to_rest(scene: bpy.types.Scene) -> None:
        set_channels(rest, 0)
        scene.frame_set(0)

    def sample(data: tuple, clip: BakedClip) -> tuple:
        def play(scene: bpy.types.Scene, *_: object) -> None:
            set_channels(clip.channels, scene.frame_current)

        go_to_rest(data.scene)
        bpy.app.handlers.frame_change_pre.append(play)
        # The action only gives the take an identity.
        action = bpy.data.actions.new(clip.name)
        take = export_fbx_bin.fbx_animations_do(data, action, 0, len(clip.frames) - 1, True, force_keep=True)
        bpy.app.handlers.frame_change_pre.remove(play)
        return (*take[:3], clip.name.encode(), *take[4:])

    def all_takes(data: tuple) -> tuple:
        takes = [sample(data, clip) for clip in clips]
        go_to_rest(data.scene)
        tolerances = {each.key: _tolerances(each.bdata, each.armature, slack, size) for each in data.objects}
        return takes, _thin(takes, tolerances), 0, max((take[5] for take in takes), default=0)

    with patch.object(export_fbx_bin, "fbx_animations", all_takes):
        export_prepared("fbx", path, settings)


def _tolerances(item: Object | bpy.types.Bone, armature: object, slack: float, size: float) -> dict[str, float]:
    """The joints of a chain share the slack. Their errors point every way, and so add up as a square root."""
    if not armature:
        return {}
    bone: PoseBone = armature.bdata.pose.bones[item.name]
    below, scale = [bone, *bone.children_recursive], max(armature.bdata.matrix_world.to_scale()) or 1
    share = slack / (3 * np.sqrt(1 + max(len(each.parent_recursive) for each in below)))
    reach = size / 5 + abs(scale) * max((each.tail - bone.head).length for each in below)
    return {
        "Lcl Translation": share / abs(scale),
        "Lcl Rotation": np.degrees(share / reach),
        "Lcl Scaling": share / reach,
    }


def _thin(takes: list[tuple], tolerances: dict[str, dict[str, float]]) -> set[tuple[str, str]]:
    """Drops the keys that lie on a line, and the properties that no take moves. Gives those that are left."""
    found = [
        (element, name, node[1])
        for take in takes
        for element, (_, nodes) in take[1].items()
        for name, node in nodes.items()
    ]
    moving = set()
    for element, name, curves in found:
        tolerance = tolerances.get(element, {}).get(name, 1e-6) if name.startswith("Lcl ") else _SHAPE_PERCENT
        for axis, (key, default, samples, flag) in curves.items():
            # Blender 3 has a list of pairs, and later versions two arrays.
            values = np.array([value for _, value in samples]) if isinstance(samples, list) else samples[1]
            kept = _corners(values, tolerance)
            fewer = [samples[at] for at in kept] if isinstance(samples, list) else (samples[0][kept], values[kept])
            curves[axis] = (key, default, fewer, flag)
            if np.abs(values - default).max() > tolerance:
                moving.add((element, name))
    # A take with no curve at all would not be read.
    moving = moving or {(element, name) for element, name, _ in found[:1]}
    for take in takes:
        for element, (_, nodes) in list(take[1].items()):
            for name in [name for name in nodes if (element, name) not in moving]:
                del nodes[name]
            if not nodes:
                del take[1][element]
    return moving


def _corners(values: np.ndarray, tolerance: float) -> list[int]:
    """The samples between which straight lines stay within the tolerance, by the Douglas-Peucker method."""
    kept, spans = {0, len(values) - 1}, [(0, len(values) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        gaps = np.abs(values[first : last + 1] - np.linspace(values[first], values[last], last - first + 1))
        if gaps.max() > tolerance:
            kept.add(worst := first + int(gaps.argmax()))
            spans += [(first, worst), (worst, last)]
    return sorted(kept)
