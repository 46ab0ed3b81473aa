"""Extracts scenes of many kinds, and fails if anything that bpy can see is not as it was.

blender -b --factory-startup --python-exit-code 1 --python test/blender/untouched.py
"""

import random
import sys
from pathlib import Path
from unittest import mock

import bpy

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import add_object, clear_scene  # noqa: E402
from rigproof import recorder  # noqa: E402
from rigproof.document import extract  # noqa: E402
from rigproof.values import plain  # noqa: E402
from suites import baking, modifiers, outside_targets  # noqa: E402

KINDS = ("objects", "meshes", "armatures", "shape_keys", "actions", "collections", "scenes")
# Links back up the tree, and results of evaluation, which are stale on what is hidden or in Edit Mode.
SKIPPED = {"rna_type", "original", "depsgraph", "tool_settings", "preview", "parent", "child", "children"}
SKIPPED |= {"execution_time", "loop_triangles", "loop_triangle_polygons", "bound_box", "dimensions", "is_valid"}
# Reading an attribute's values, as this test does, changes how they are stored.
SKIPPED |= {"storage_type"}
SKIPPED |= {"matrix", "matrix_world", "matrix_local", "matrix_channel", "head", "tail", "center", "vector", "length"}


def dump(struct, path, found, seen):
    """Every value below a struct, by its path."""
    if (struct.as_pointer(), type(struct)) in seen:
        return
    seen.add((struct.as_pointer(), type(struct)))
    if isinstance(struct, bpy.types.ID | bpy.types.PoseBone):
        found.update({f"{path}[{key}]": value for key, value in struct.items() if isinstance(value, float)})
    for prop in struct.bl_rna.properties:
        if prop.identifier in SKIPPED:
            continue
        value = getattr(struct, prop.identifier)
        if prop.type not in ("POINTER", "COLLECTION"):
            found[f"{path}.{prop.identifier}"] = repr(value if isinstance(value, bytes) else plain(value))
            continue
        for index, item in enumerate(value if prop.type == "COLLECTION" else [value]):
            if item is None or isinstance(item, bpy.types.ID):
                found[f"{path}.{prop.identifier}[{index}]"] = item and item.name
            else:
                dump(item, f"{path}.{prop.identifier}[{index}]", found, seen)


def state():
    bpy.context.evaluated_depsgraph_get()
    found, seen = {"mode": bpy.context.mode}, set()
    for kind in KINDS:
        for block in getattr(bpy.data, kind):
            dump(block, f"{kind}[{block.name}]", found, seen)
    return found


def unkeyed_pose(armature):
    bystander = add_object("Bystander")
    bystander.keyframe_insert("location")
    bpy.context.view_layer.update()
    bystander.location.x += 0.25
    armature.pose.bones[0].location.x += 0.25
    armature.pose.bones[0].scale.y += 0.25


def edit_mode(armature):
    if armature.visible_get():
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="POSE")
        bpy.ops.object.mode_set(mode="EDIT")


def tweak_mode(armature):
    tracks = armature.animation_data.nla_tracks if armature.animation_data else None
    if tracks:
        tracks.active = tracks[0]
        tracks[0].strips[0].select = True
        armature.animation_data.use_tweak_mode = True


def fails_midway():
    with mock.patch.object(recorder.Recorder, "curves", side_effect=InterruptedError):
        try:
            extract("Armature")
        except InterruptedError:
            return
    raise AssertionError("The extractor was not interrupted.")


def check(suite, index, prepare, run):
    clear_scene()
    case = suite.build(random.Random(index), index)
    bpy.context.evaluated_depsgraph_get()
    prepare(bpy.data.objects["Armature"])
    before = state()
    run()
    after = state()
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    changed = [path for path in {**before, **after} if before.get(path) != after.get(path)]
    return [
        f"{case.label}, {prepare.__name__}: {path}: {before.get(path)} -> {after.get(path)}" for path in changed[:4]
    ]


def main():
    trials = [(unkeyed_pose, fails_midway)]
    trials += [(prepare, lambda: extract("Armature")) for prepare in (unkeyed_pose, edit_mode, tweak_mode)]
    scenes = [(suite, index) for suite in (baking, modifiers) for index in range(suite.COUNT)] + [(outside_targets, 0)]
    faults = [fault for scene in scenes for trial in trials for fault in check(*scene, *trial)]
    assert not faults, "\n".join(faults)
    print(f"Untouched in {len(scenes) * len(trials)} trials")


main()
