"""What Blender read, and what it lost, when it opened the file."""

import os
from pathlib import Path

import bpy
from bpy.types import ID, Action, Library

from .notes import Notes


def external_files() -> list[str]:
    """The libraries, images, fonts, caches and other files that the .blend file names, even if they are missing."""
    paths = {Path(os.path.normpath(path)) for path in bpy.utils.blend_paths(absolute=True) if os.path.isabs(path)}
    # Geometry Nodes' bakes and the caches of simulations are folders of files.
    blend = Path(bpy.data.filepath)
    bakes = (getattr(modifier, "bake_directory", "") for ob in bpy.data.objects for modifier in ob.modifiers)
    baked = (each for folder in set(bakes) - {""} for each in Path(bpy.path.abspath(folder)).glob("*/blobs/*"))
    cached = (blend.parent / f"blendcache_{blend.stem}").rglob("*")
    return sorted(str(path) for path in {*paths, *baked, *cached} if not path.is_dir())


def exported_files() -> list[str]:
    """What the file's collection exporters write, from Blender 4.2."""
    exporters = (each for c in bpy.data.collections if not c.library for each in getattr(c, "exporters", ()))
    paths = (getattr(each.export_properties, "filepath", "") or getattr(each, "filepath", "") for each in exporters)
    return [os.path.normpath(bpy.path.abspath(path)) for path in paths if path]


def missing_blocks() -> list[ID]:
    """The placeholders for linked data that could not be found."""
    return [block for library in bpy.data.libraries for block in library.users_id if _is_missing(block)]


def note_load_warnings(sources: list[ID], notes: Notes) -> None:
    saved_by = {bpy.data.filepath: bpy.data.version, **{_path_of(each): each.version for each in bpy.data.libraries}}
    for path, (major, minor, _) in saved_by.items():
        if path and (major, minor) > bpy.app.version[:2]:
            name, running = Path(path).name, bpy.app.version_string
            reason = f"Blender {major}.{minor} saved {name}, and Blender {running} read it, so parts may be lost."
            notes.omit("NEWER_FILE", name, reason)
    for block in missing_blocks():
        path = block.library.filepath
        notes.add("Linked data could not be found in", [path])
        if block in sources or isinstance(block, Action):
            notes.omit("MISSING_DATA", block.name, f'"{block.name}" could not be loaded from {path}.')


def _path_of(library: Library) -> str:
    # Once a file is open, the paths of indirect libraries too are relative to that file.
    return os.path.normpath(bpy.path.abspath(library.filepath))


def _is_missing(block: ID) -> bool:
    if hasattr(block, "is_missing"):
        return block.is_missing
    return not block.library.packed_file and not Path(_path_of(block.library)).exists()
