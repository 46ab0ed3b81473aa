"""The command line behind extract.py."""

import argparse
import sys
from pathlib import Path

from .document import extract
from .errors import UserError
from .frames import parse_frames
from .load_warnings import external_files
from .notes import quoted
from .select_armature import armatures_to_check
from .values import write_json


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
    options = parser.parse_args(_joined(arguments))
    try:
        frames = None if options.frames is None else parse_frames(options.frames)
        if options.all_armatures:
            _write_all(Path(options.output), options.armature, frames, options.action)
        else:
            write_json(options.output, extract(options.armature, frames, options.action))
    except UserError as error:
        print(error, file=sys.stderr)
        write_json(options.output, {"error": str(error)})
        sys.exit(2)


def _write_all(index: Path, armature: str | None, frames: list[float] | None, actions: list[str] | None) -> None:
    armatures = armatures_to_check() if armature is None else [armature]
    rigs, unmatched = [], set(actions or ()) if len(armatures) > 1 else set()
    for number, name in enumerate(armatures):
        document = extract(name, frames, actions, one_of_several=len(armatures) > 1)
        unmatched -= {action["name"] for action in document.get("actions", ())}
        path = index.with_name(f"{index.stem}.{number}.json")
        write_json(str(path), document)
        rigs.append({"armature": document["armature"]["name"], "file": path.name})
    if unmatched:
        raise UserError(f'No action named "{min(unmatched)}" moves any of the armatures {quoted(armatures)}.')
    write_json(str(index), {"rigs": rigs, "libraries": external_files()})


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
