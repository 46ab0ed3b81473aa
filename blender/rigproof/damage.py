"""What Blender itself lost when it opened the file."""

from pathlib import Path

import bpy
from bpy.types import Library

from .notes import Notes


def note_damage(notes: Notes) -> None:
    saved_by = tuple(bpy.data.version[:2])
    if bpy.data.filepath and saved_by > bpy.app.version[:2]:
        remark = "This Blender may have lost part of the file, which was saved by a newer version"
        notes.add(remark, [".".join(map(str, saved_by))])
    notes.add("Linked data could not be found in", (each.filepath for each in bpy.data.libraries if _is_missing(each)))


def _is_missing(library: Library) -> bool:
    if hasattr(library, "is_missing"):
        return any(block.is_missing for block in library.users_id)
    return not library.packed_file and not Path(bpy.path.abspath(library.filepath)).exists()
