"""Lets a Python that has the `bpy` package stand in for Blender's command line, in background mode.

python launch_bpy.py [--enable-autoexec] [FILE.blend] [--python SCRIPT] [--python-expr CODE] [-- ARGUMENTS]
"""

import argparse
import os
import runpy
import sys
import traceback
from importlib.metadata import version
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--version", action="store_true")
    parser.add_argument("-y", "--enable-autoexec", action="store_true")
    # As in Blender, scripts and expressions run in the order in which they are given.
    parser.add_argument("-P", "--python", dest="scripts", action="append", type=Path, default=[])
    parser.add_argument("--python-expr", dest="scripts", action="append")
    parser.add_argument("--python-exit-code", help="ignored: a script that raises always ends with 1")
    options, _ = parser.parse_known_args(sys.argv[1 : [*sys.argv, "--"].index("--")])
    if options.version:
        # The package's metadata is read in a small part of the time that its import takes.
        print("Blender", version("bpy"))
        return
    import bpy

    bpy.context.preferences.filepaths.use_scripts_auto_execute = options.enable_autoexec
    try:
        if options.file:
            bpy.ops.wm.open_mainfile(filepath=os.path.abspath(options.file), use_scripts=options.enable_autoexec)
    except RuntimeError as error:
        # Blender also raises for faults that it has mended while reading, and then the file is open.
        if not bpy.data.filepath:
            sys.exit(str(error))
    for script in options.scripts:
        if isinstance(script, Path):
            runpy.run_path(str(script), run_name="__main__")
        else:
            exec(script, {"__name__": "__main__"})


code = 0
try:
    main()
except SystemExit as end:
    code = end.code or 0
except Exception:
    code = traceback.format_exc()
print(code if isinstance(code, str) else "", end="", file=sys.stderr, flush=True)
sys.stdout.flush()
# Python's own shutdown unloads `bpy`, which is slow and can crash after the work is done.
os._exit(1 if isinstance(code, str) else code)
