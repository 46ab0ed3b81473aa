"""One FBX take for each clip, with only the keys that the bound needs.

Blender's exporter gives a take to one object's action at a time, and has no bound for the keys that it drops. So its
loop over the actions is replaced, while it still samples and writes each take.
"""

from unittest.mock import patch

import bpy
import numpy as np
from io_scene_fbx import export_fbx_bin
from io_scene_fbx.fbx_utils import ObjectWrapper

from ..values import Json
from .exporters import LOSSLESS, run_exporter
from .keys import BakedClip, Channels, set_channels

_ROTATION = "Lcl Rotation"
_SHAPE_PERCENT = 1e-3  # How far the value of a shape key may be off.


def export_fbx(path: str, clips: list[BakedClip], settings: Json, slack: float, size: float) -> None:
    """`slack` is how far dropping keys may move a vertex, and `size` the character's size, in world units."""
    keyed = {key for clip in clips for key in clip.channels}
    rest: Channels = {(owner, path): np.array(owner.path_resolve(path)).reshape(1, -1) for owner, path in keyed}

    def sample(data: tuple, clip: BakedClip) -> tuple:
        def play(scene: bpy.types.Scene, *_: object) -> None:
            set_channels(clip.channels, scene.frame_current)

        bpy.app.handlers.frame_change_pre.append(play)
        # The action only gives the take an identity.
        action = bpy.data.actions.new(clip.name)
        take = export_fbx_bin.fbx_animations_do(data, action, 0, len(clip.frames) - 1, True, force_keep=True)
        bpy.app.handlers.frame_change_pre.remove(play)
        set_channels(rest, 0)
        data.scene.frame_set(0)
        return (*take[:3], clip.name.encode(), *take[4:])

    def all_takes(data: tuple) -> tuple:
        takes = [sample(data, clip) for clip in clips]
        moving = _thin([take[1] for take in takes], {each.key: _tolerances(each, slack, size) for each in data.objects})
        return takes, moving, 0, max((take[5] for take in takes), default=0)

    with patch.object(export_fbx_bin, "fbx_animations", all_takes):
        run_exporter("fbx", path, LOSSLESS["fbx"] | settings)


def _tolerances(node: ObjectWrapper, slack: float, size: float) -> dict[str, float]:
    """The joints of a chain share the slack. Their errors point every way, and so add up as a square root."""
    scale = max(map(abs, (node.armature or node).bdata.matrix_world.to_scale())) or 1
    share, reach = slack / 10, size
    if node.armature:
        below = [node.bdata, *node.bdata.children_recursive]
        share = slack / (3 * np.sqrt(1 + max(len(each.parent_recursive) for each in below)))
        reach = size / 5 + scale * max((each.tail_local - node.bdata.head_local).length for each in below)
    return {"Lcl Translation": share / scale, _ROTATION: np.degrees(share / reach), "Lcl Scaling": share / reach}


def _thin(takes: list[dict], tolerances: dict[str, dict[str, float]]) -> set[tuple[str, str]]:
    """Drops the keys that lie on a line, and the properties that no take moves. Gives those that are left."""
    found = [(take, key, name) for take in takes for key, (_, properties) in take.items() for name in properties]
    moving = set()
    for take, key, name in found:
        curves, tolerance = take[key][1][name][1], tolerances.get(key, {}).get(name, _SHAPE_PERCENT)
        # Blender 3 has a list of times and values, and later versions have two arrays.
        keys = [each if isinstance(each, tuple) else np.array(each).T for _, _, each, _ in curves.values()]
        rows = np.column_stack([values for _, values in keys])
        kept = _corners(rows, tolerance, name == _ROTATION)
        for axis, (identity, default, each, flag) in curves.items():
            fewer = (each[0][kept], each[1][kept]) if isinstance(each, tuple) else [each[at] for at in kept]
            curves[axis] = (identity, default, fewer, flag)
        if np.abs(rows - [default for _, default, _, _ in curves.values()]).max() > tolerance:
            moving.add((key, name))
    # A take with no curve at all would not be read.
    moving = moving or {(key, name) for _, key, name in found[:1]}
    for take, key, name in found:
        if (key, name) not in moving:
            del take[key][1][name]
    return moving


def _corners(rows: np.ndarray, tolerance: float, are_degrees: bool) -> list[int]:
    """The rows between which straight lines stay within the tolerance, by the Douglas-Peucker method."""
    kept, spans = {0, len(rows) - 1}, [(0, len(rows) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        gaps = np.abs(rows[first : last + 1] - np.linspace(rows[first], rows[last], last - first + 1)).max(axis=1)
        # Some engines blend the keys as quaternions. Turns of a and b about two axes then differ by up to ab/8.
        turns = np.abs(rows[last] - rows[first]) * are_degrees
        strays = turns.max() > 90 or np.radians(turns) @ np.roll(turns, 1) / 8 > tolerance
        if gaps.max() > tolerance or strays:
            kept.add(split := first + int(gaps.argmax()) if gaps.max() > tolerance else (first + last) // 2)
            spans += [(first, split), (split, last)]
    return sorted(kept)
