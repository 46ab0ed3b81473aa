"""A character made ready to be played."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import Object

from .actions import Take, find_takes, take_entry
from .changes import Changes
from .character import find_character
from .instances import shown_objects
from .load_warnings import note_load_warnings
from .notes import Notes
from .player import Player
from .scene_objects import RigObjects
from .scene_setup import leave_edit_mode, prepare_scene
from .values import Json
from .visibility import visibility_entries


@dataclass
class Stage:
    rig: RigObjects
    takes: list[Take]
    player: Player
    changes: Changes  # These are taken back when the stage is left.
    # What the document says of each take, and of the armature and each mesh, as the file was saved.
    saved: dict[str | Object, Json]


@contextmanager
def staged(armature: Object | None, separate: bool, notes: Notes) -> Iterator[Stage]:
    """Shows and poses every member of the character, and afterwards leaves the scene as it was found.

    Call `player.freeze` before playing a take. `armature` and `separate` are those of `find_character`.
    """
    with Changes() as changes:
        leave_edit_mode(changes)
        # Only the graph that the context hands out writes animated values back to where bpy reads them.
        bpy.context.evaluated_depsgraph_get()
        shown = shown_objects()
        rig = find_character(armature, separate, changes, shown)
        note_load_warnings(rig.sources, notes)
        takes = find_takes(rig, notes)
        saved = {take.name: take_entry(take, rig) for take in takes} | visibility_entries(rig, shown)
        player = Player(rig.sources, takes, changes)
        prepare_scene(rig, changes, notes)
        yield Stage(rig, takes, player, changes, saved)
