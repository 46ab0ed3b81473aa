"""The command line behind extract.py."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

import bpy

from .document import Choices, rig_document
from .errors import UserError
from .frames import parse_frames
from .notes import quoted
from .select_armature import armatures_to_check
from .values import Json, write_json


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="extract.py", description="Write the open file as a rig document.")
    parser.add_argument("--output", required=True, help="the JSON file to write")
    parser.add_argument("--armature", help="the armature object, if the file has several")
    parser.add_argument("--frames", help="where to record expected poses: 1,2.5,7 or 1..60 or 1..60:0.5")
    parser.add_argument("--action", action="extend", nargs="+", help="export only these actions")
    parser.add_argument(
        "--all-armatures",
        action="store_true",
        help="write a document for each armature beside the output, and list them and the linked files in it",
    )
    parser.add_argument("--cbor", action="store_true", help="write documents as CBOR, which is smaller and quicker")
    options = parser.parse_args(_joined(arguments))
    output = Path(options.output)
    try:
        choices = Choices(None if options.frames is None else parse_frames(options.frames), options.action)
        if options.all_armatures:
            write_json(output, write_all(output, armatures_to_check(options.armature), choices, options.cbor))
        else:
            write_json(output, rig_document(options.armature, choices), options.cbor)
    except UserError as error:
        print(error, file=sys.stderr)
        write_json(output, {"error": str(error)})
        sys.exit(2)


def write_all(index: Path, armatures: list[str | None], choices: Choices, as_cbor: bool) -> Json:
    """Writes a document for each armature, under the name of the index and a number. Gives what the index holds."""
    choices = replace(choices, one_of_several=len(armatures) > 1)
    rigs, unmatched = [], set(choices.actions or ()) if choices.one_of_several else set()
    for number, name in enumerate(armatures):
        document = rig_document(name, choices)
        kinds = {action["name"]: action["kind"] for action in document.get("actions", ())}
        unmatched -= set(kinds)
        path = index.with_name(f"{index.stem}.{number}.{'cbor' if as_cbor else 'json'}")
        write_json(path, document, as_cbor)
        rigs.append({"armature": document["armature"]["name"], "file": path.name, "actions": kinds})
    if unmatched:
        raise UserError(f'No action named "{min(unmatched)}" moves any of the armatures {quoted(armatures)}.')
    return {"rigs": rigs, "libraries": _external_files(), "exported": _exported_files()}


def _joined(arguments: list[str]) -> list[str]:
    """argparse takes a value such as -5..5 for a flag, unless it is joined to its own flag."""
    joined: list[str] = []
    for argument in arguments:
        is_value = joined and joined[-1] in ("--output", "--armature", "--frames", "--action")
        if is_value and argument.startswith("-"):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _external_files() -> list[str]:
    """The libraries, images, fonts, caches and other files that the .blend file names, even if they are missing."""
    paths = {Path(os.path.normpath(path)) for path in bpy.utils.blend_paths(absolute=True) if os.path.isabs(path)}
    # Geometry Nodes' bakes and the caches of simulations are folders of files.
    blend = Path(bpy.data.filepath)
    bakes = (getattr(modifier, "bake_directory", "") for ob in bpy.data.objects for modifier in ob.modifiers)
    baked = (each for folder in set(bakes) - {""} for each in Path(bpy.path.abspath(folder)).glob("*/blobs/*"))
    cached = (blend.parent / f"blendcache_{blend.stem}").rglob("*")
    return sorted(str(path) for path in {*paths, *baked, *cached} if not path.is_dir())


def _exported_files() -> list[str]:
    """What the file's collection exporters write, from Blender 4.2."""
    exporters = (each for c in bpy.data.collections if not c.library for each in getattr(c, "exporters", ()))
    paths = (getattr(each.export_properties, "filepath", "") or getattr(each, "filepath", "") for each in exporters)
    return [os.path.normpath(bpy.path.abspath(path)) for path in paths if path]
