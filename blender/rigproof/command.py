"""The command line behind extract.py."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from .document import Choices, rig_document
from .errors import UserError
from .frames import parse_frames
from .load_warnings import exported_files, external_files
from .notes import quoted
from .select_armature import armatures_to_check
from .values import Json, write_cbor, write_json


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
            (write_cbor if options.cbor else write_json)(output, rig_document(options.armature, choices))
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
        (write_cbor if as_cbor else write_json)(path, document)
        rigs.append({"armature": document["armature"]["name"], "file": path.name, "actions": kinds})
    if unmatched:
        raise UserError(f'No action named "{min(unmatched)}" moves any of the armatures {quoted(armatures)}.')
    return {"rigs": rigs, "libraries": external_files(), "exported": exported_files()}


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
