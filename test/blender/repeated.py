"""Extracts scenes with a stashed NLA track many times each, and fails unless the bytes are always the same.

blender -b --factory-startup --python-exit-code 1 --python test/blender/repeated.py -- SCRATCH.blend
"""

import random
import sys
from pathlib import Path

import bpy
import numpy as np

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import add_strip, clear_scene, put_away  # noqa: E402
from characters import Character  # noqa: E402
from rigproof.cbor import to_cbor  # noqa: E402
from rigproof.document import Choices, extract, rig_document  # noqa: E402

FILE, RUNS = sys.argv[-1], 40


def save_scene(has_active_action):
    clear_scene()
    hero = Character(random.Random(1))
    hero.frames = (1, 5, 9)
    hero.act("Walk")
    strip = add_strip(hero.armature, put_away(hero.armature, "Walk"), 1, "Stash")
    strip.repeat, strip.extrapolation = 10, "HOLD_FORWARD"
    hero.armature.animation_data.nla_tracks[0].mute = True
    if has_active_action:
        hero.act("Wave")
    bpy.ops.wm.save_as_mainfile(filepath=FILE)


def reopened_bytes():
    bpy.ops.wm.open_mainfile(filepath=FILE)
    return bytes(to_cbor(rig_document(None, Choices())))


for has_active_action in (False, True):
    save_scene(has_active_action)
    results = {reopened_bytes() for _ in range(RUNS)}
    assert len(results) == 1, f"{RUNS} runs gave {len(results)} different documents."
    # A race shows only now and then, but its cause also leaves the track's poses standing still.
    poses = {(pose.get("action"), pose.get("frame")): pose for pose in extract(frames=[3, 5, 11, 13])["expected"]}
    for frame in (3, 5):
        walked, repeated = (
            poses[moment]["meshes"][0]["positions"] for moment in (("Walk", frame), ("Stash", frame + 8))
        )
        np.testing.assert_allclose(repeated, walked, atol=1e-5)
print("Always the same")
