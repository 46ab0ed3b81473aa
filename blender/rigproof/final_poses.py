"""The vertices that Blender shows after every modifier, where a document cannot work them out."""

import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from .actions import Take
from .meshes import applied_mesh, unskinned_copy
from .modifier_stack import ModifierStack
from .notes import Notes
from .omissions import note_missing_geometry
from .player import Player
from .scene_objects import RigObjects
from .scene_setup import Changes
from .values import Json, read_array, vertex_positions
from .watching import is_same

# A vertex takes 12 bytes, or about 35 as JSON. The budget is passed only to give each action a few frames.
_VERTEX_BUDGET = 600_000
_VERTEX_LIMIT = 2_000_000
_EVERY_FRAME_LIMIT = 25_000_000
_FEW_FRAMES = 3


@dataclass
class _Recorded:
    ob: Object
    stack_entry: Json
    vertex_count: int  # As Blender evaluates the mesh while it is recorded.
    sources: np.ndarray  # For each vertex in the document, the evaluated vertex that gives its position.
    still: np.ndarray | None = None

    def add_pose(self, moment: Json, rig: RigObjects) -> bool:
        """Returns whether the pose differs from the first, which is the still one."""
        points = rig.world_points(self.ob)
        self.still = points if self.still is None else self.still
        if len(points) != self.vertex_count:
            self.stack_entry["topology_changes"] = True
        elif len(points):
            self.stack_entry["final_poses"].append({**moment, "positions": points[self.sources].ravel()})
        return not is_same(self.still, points)


def record_final_poses(
    rig: RigObjects,
    player: Player,
    stacks: dict[Object, ModifierStack],
    entries: dict[Object, Json],
    takes: list[Take],
    every_frame: bool,
    notes: Notes,
) -> set[str]:
    """Adds `final_poses` to the entry of each mesh in `stacks`. Returns the names of the takes that move those."""
    moving: set[str] = set()
    if not stacks:
        return moving
    with Changes() as changes:
        recorded = [_prepare(ob, stack, entries[ob], changes) for ob, stack in stacks.items()]
        for mesh in recorded:
            mesh.add_pose({}, rig)
        note_missing_geometry(rig, notes)
        vertices = max(sum(len(mesh.sources) for mesh in recorded), 1)
        budget, limit = (_EVERY_FRAME_LIMIT,) * 2 if every_frame else (_VERTEX_BUDGET, _VERTEX_LIMIT)
        poses_left = limit // vertices - 1
        for take, count in zip(takes, _frame_counts(takes, budget / vertices, poses_left), strict=True):
            frames = _spread(take, min(count, poses_left))
            poses_left -= len(frames)
            if not frames:
                reason = f'The meshes are too large to record their modifiers in "{take.name}". Use --action.'
                notes.omit("ANIMATION", take.name, reason)
            player.play(take)
            for frame in frames:
                player.go_to(frame)
                if frame in (frames[0], frames[len(frames) // 2], frames[-1]):
                    note_missing_geometry(rig, notes)
                moving |= {take.name for mesh in recorded if mesh.add_pose({"action": take.name, "frame": frame}, rig)}
    player.rewind()
    return moving


def _prepare(ob: Object, stack: ModifierStack, entry: Json, changes: Changes) -> _Recorded:
    entry["stack"]["final_poses"] = []
    count = len(entry["stack"].get("applied", entry)["positions"]) // 3
    unsplit = _without_edge_split(ob, stack, count) if any(m.type == "EDGE_SPLIT" for m in stack.after) else None
    for modifier in stack.after:
        changes.set(modifier, "show_viewport", not (unsplit and modifier.type == "EDGE_SPLIT"))
    return _Recorded(ob, entry["stack"], *(unsplit or (count, np.arange(count))))


def _without_edge_split(ob: Object, stack: ModifierStack, count: int) -> tuple[int, np.ndarray] | None:
    """Edge Split makes other vertices in each pose, but moves none, so the poses can be recorded without it.

    Gives the number of unsplit vertices, and which of them each split one comes from. None if a later modifier
    depends on the split.
    """
    with Changes() as changes:
        applied = stack.applicable()
        kept = [m for m in applied if m.type != "EDGE_SPLIT" or m in stack.before]
        split, whole = (applied_mesh(unskinned_copy(ob, each, changes), changes) for each in (applied, kept))
        if len(split.vertices) != count or len(split.loops) != len(whole.loops):
            return None
        split_corners, whole_corners = (read_array(mesh.loops, "vertex_index", 1, np.int32) for mesh in (split, whole))
        sources = np.arange(count).clip(max=len(whole.vertices) - 1)
        sources[split_corners] = whole_corners
        split_points, whole_points = (vertex_positions(mesh) for mesh in (split, whole))
        return (len(whole_points), sources) if np.array_equal(split_points, whole_points[sources]) else None


def _whole_frames(take: Take) -> range:
    first, last = take.manual_range or take.span()
    return range(math.ceil(first), max(math.floor(last), math.ceil(first)) + 1)


def _frame_counts(takes: list[Take], wanted: float, most: int) -> list[int]:
    """Every frame of every take if the budget allows; otherwise the same share of each."""
    lengths = [len(_whole_frames(take)) for take in takes]
    share = wanted / max(sum(lengths), 1)
    fewest = max(min(_FEW_FRAMES, most // max(len(takes), 1)), 1)
    return [min(length, max(int(length * share), fewest)) for length in lengths]


def _spread(take: Take, count: int) -> list[int]:
    """Evenly spaced frames. Very few are taken from the inside, as a loop has the same pose at both ends."""
    frames = _whole_frames(take)
    places = np.linspace(0, 1, count) if count > _FEW_FRAMES else np.linspace(0, 1, max(count, 0) + 2)[1:-1]
    return list(frames) if count >= len(frames) else sorted({frames[round(at * (len(frames) - 1))] for at in places})
