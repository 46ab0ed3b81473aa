"""Builds a scene, saves it as a rig document and a .blend file, and times Blender's own loop over its frames.

blender -b --factory-startup --python bench/blender/measure.py -- SCENE FOLDER FRAMES RUNS SECONDS
SCENE is a module beside this one, whose build(rng, frames) returns the armature.
"""

import importlib
import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy
from bpy.types import Mesh, Object, bpy_prop_collection

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(ROOT / "test" / "blender"), str(ROOT / "blender")]

from builders import clear_scene  # noqa: E402
from rigproof.document import extract  # noqa: E402


class Effort(NamedTuple):
    """A loop over `frames` is run at least `runs` times, and for at least `seconds`."""

    frames: int
    runs: int
    seconds: int


def time_loop(collection: Callable[[], bpy_prop_collection], field: str, size: int, effort: Effort) -> dict:
    """The least milliseconds a frame, reading by Blender's fastest way, and the last frame's values."""
    values = numpy.empty(size, dtype=numpy.float32)
    times = []
    while len(times) < effort.runs or sum(times) < effort.seconds:
        start = time.perf_counter()
        for frame in range(1, effort.frames + 1):
            bpy.context.scene.frame_set(frame)
            collection().foreach_get(field, values)
        times.append(time.perf_counter() - start)
    return {"milliseconds": min(times) * 1000 / effort.frames, "last": values.tolist()}


def time_skin(skin: Object, preserve_volume: bool, effort: Effort) -> dict:
    skin.modifiers["Armature"].use_deform_preserve_volume = preserve_volume
    size = 3 * len(skin.data.vertices)

    def evaluated() -> Mesh:
        return skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data

    # Since 3.5 positions are an attribute, which is read in one copy.
    if "position" in skin.data.attributes:
        return time_loop(lambda: evaluated().attributes["position"].data, "vector", size, effort)
    return time_loop(lambda: evaluated().vertices, "co", size, effort)


def main() -> None:
    scene, folder, *counts = sys.argv[sys.argv.index("--") + 1 :]
    folder, effort = Path(folder), Effort(*map(int, counts))
    clear_scene()
    armature = importlib.import_module(scene).build(random.Random(scene), effort.frames)
    document = extract(armature.name, [1])
    del document["expected"]
    (folder / f"{scene}.json").write_text(json.dumps(document, separators=(",", ":")))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{scene}.blend"))

    skin = bpy.data.objects["Skin"]
    loops = {"linear": time_skin(skin, False, effort), "volume": time_skin(skin, True, effort)}
    bpy.data.objects.remove(skin)
    bones = armature.pose.bones
    loops["pose"] = time_loop(lambda: bones, "matrix", 16 * len(bones), effort)
    (folder / f"{scene}.loops.json").write_text(json.dumps(loops))


main()
