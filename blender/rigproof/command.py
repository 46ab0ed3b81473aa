"""The command line behind extract.py."""

import argparse
import sys

from .document import extract
from .errors import UserError
from .frames import parse_frames
from .values import write_json


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="extract.py", description="Write the open file as a rig document.")
    parser.add_argument("--output", required=True, help="the JSON file to write")
    parser.add_argument("--armature", help="the armature object, if the file has several")
    parser.add_argument("--frames", help="where to record expected poses: 1,2.5,7 or 1..60 or 1..60:0.5")
    parser.add_argument("--action", action="extend", nargs="+", help="export only these actions")
    options = parser.parse_args(_joined(arguments))
    try:
        frames = None if options.frames is None else parse_frames(options.frames)
        write_json(options.output, extract(options.armature, frames, options.action))
    except UserError as error:
        print(error, file=sys.stderr)
        write_json(options.output, {"error": str(error)})
        sys.exit(2)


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
