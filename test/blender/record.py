"""Builds seeded random scenes in Blender, and records them through the extractor with Blender's own answers.

    blender -b --factory-startup --python-exit-code 1 --python test/blender/record.py -- \
        --output test/fixtures [--seed TEXT] [--count N] [--save-blend] [SUITE ...]

A suite is a file in suites/ with:
    TOLERANCE          the relative error that its cases may have
    COUNT              how many cases it records unless --count is given
    build(rng, index)  fills the empty scene, and returns a builders.Case or None
"""

import argparse
import gzip
import importlib
import json
import random
import sys
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import Case, clear_scene  # noqa: E402
from rigproof.document import extract  # noqa: E402


def record_case(name, suite, index, options):
    clear_scene()
    case = suite.build(random.Random(f"{options.seed}/{name}/{index}"), index) or Case()
    title = f"{case.label or name}-{index:03}"
    if options.save_blend:
        bpy.ops.wm.save_as_mainfile(filepath=str(options.output / f"{name}.{title}.blend"), copy=True)
    rig = extract(case.armature, case.frames)
    if case.edit:
        case.edit(rig)
    return {"name": title, "rig": rig}


def record_suite(name, options):
    suite = importlib.import_module(f"suites.{name}")
    version = ".".join(map(str, bpy.app.version))
    recording = {
        "suite": name,
        "blender_version": version,
        "seed": options.seed,
        "tolerance": suite.TOLERANCE,
        "cases": [record_case(name, suite, index, options) for index in range(options.count or suite.COUNT)],
    }
    text = json.dumps(recording, separators=(",", ":"), allow_nan=False)
    (options.output / f"{name}.{version}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main():
    parser = argparse.ArgumentParser(prog="record.py")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--seed", default="fixtures")
    parser.add_argument("--count", type=int)
    parser.add_argument("--save-blend", action="store_true", help="also save each scene, to look at a failure")
    parser.add_argument("suites", nargs="*")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])
    options.output = options.output.resolve()
    options.output.mkdir(parents=True, exist_ok=True)
    for name in options.suites or sorted(path.stem for path in (HERE / "suites").glob("[!_]*.py")):
        record_suite(name, options)


main()
