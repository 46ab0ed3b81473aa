"""The command line behind extract.py."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from .cbor import to_cbor
from .document import Choices, rig_document
from .errors import UserError
from .frames import parse_frames
from .load_warnings import exported_files, external_files
from .notes import quoted
from .select_armature import armatures_to_check
from .values import Json, write_file, write_json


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
    parser.add_argument("--every-final-pose", action="store_true", help="record large meshes' modifiers on every frame")
    options = parser.parse_args(_joined(arguments))
    try:
        frames = None if options.frames is None else parse_frames(options.frames)
        choices = Choices(frames, options.action, every_final_pose=options.every_final_pose)
        if options.all_armatures:
            write_all(Path(options.output), options.armature, choices, options.cbor)
        else:
            _write(Path(options.output), rig_document(options.armature, choices), options.cbor)
    except UserError as error:
        print(error, file=sys.stderr)
        write_json(options.output, {"error": str(error)})
        sys.exit(2)


def write_all(index: Path, armature: str | None, choices: Choices, as_cbor: bool = True) -> None:
    """Writes a document for each armature beside the index."""
    armatures = armatures_to_check() if armature is None else [armature]
    choices = replace(choices, one_of_several=len(armatures) > 1)
    rigs, unmatched = [], set(choices.actions or ()) if choices.one_of_several else set()
    for number, name in enumerate(armatures):
        document = rig_document(name, choices)
        kinds = {action["name"]: action["kind"] for action in document.get("actions", ())}
        unmatched -= set(kinds)
        path = index.with_name(f"{index.stem}.{number}.{'cbor' if as_cbor else 'json'}")
        _write(path, document, as_cbor)
        rigs.append({"armature": document["armature"]["name"], "file": path.name, "actions": kinds})
    if unmatched:
        raise UserError(f'No action named "{min(unmatched)}" moves any of the armatures {quoted(armatures)}.')
    write_json(str(index), {"rigs": rigs, "libraries": external_files(), "exported": exported_files()})


def _write(path: Path, document: Json, as_cbor: bool) -> None:
    if as_cbor:
        write_file(str(path), to_cbor(document))
    else:
        write_json(str(path), document)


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
