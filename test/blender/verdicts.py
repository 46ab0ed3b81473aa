"""Puts random characters through an exporter of Blender's, under its common options.

blender -b --factory-startup --python-exit-code 1 --python test/blender/verdicts.py -- FOLDER SEED COUNT glb

Writes N.rig.json, N.glb, and N.truth.json with what was done and Blender's own vertices. With `--clips-apart`, some
have their clips in N.clips.glb. Add `--save-blend` to look at a failure.
"""

import argparse
import json
import random
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import chance, clear_scene  # noqa: E402
from characters import blender_truth, random_character  # noqa: E402
from rigproof.document import extract  # noqa: E402
from rigproof.values import write_json  # noqa: E402

# For each file extension: the operator, and the options that users change, each with its chance.
EXPORTERS = {
    "glb": (
        bpy.ops.export_scene.gltf,
        [
            (0.75, "export_apply", True),
            (0.12, "export_force_sampling", False),
            (0.15, "export_def_bones", True),
            (0.05, "export_frame_step", 3),
            (0.2, "export_optimize_animation_size", False),
            (0.2, "export_anim_slide_to_zero", True),
            (0.1, "export_rest_position_armature", False),
            (0.1, "export_hierarchy_flatten_bones", True),
            (0.1, "export_leaf_bone", True),
            (0.1, "export_reset_pose_bones", False),
            (0.1, "export_bake_animation", True),
            (0.1, "export_armature_object_remove", True),
            (0.1, "export_current_frame", True),
            (0.15, "export_frame_range", True),
            (0.08, "export_nla_strips", False),
            (0.1, "export_animation_mode", "NLA_TRACKS"),
            (0.08, "export_animation_mode", "SCENE"),
            (0.08, "export_animation_mode", "ACTIVE_ACTIONS"),
            (0.05, "export_normals", False),
            (0.05, "export_morph", False),
            (0.03, "export_animations", False),
        ],
    ),
    "fbx": (
        bpy.ops.export_scene.fbx,
        [
            (0.7, "bake_anim_simplify_factor", 0),
            (0.3, "add_leaf_bones", False),
            (0.15, "use_armature_deform_only", True),
            (0.15, "primary_bone_axis", "Z"),
            (0.1, "use_triangles", True),
            (0.1, "use_mesh_modifiers", False),
            (0.1, "bake_anim_use_all_bones", False),
            (0.05, "bake_anim_step", 3),
            (0.03, "bake_anim", False),
        ],
    ),
}

# For each file extension: the options that leave out the clips, and those that leave out the meshes.
WITHOUT_CLIPS = {"glb": {"export_animations": False}, "fbx": {"bake_anim": False}}
WITHOUT_MESHES = {"glb": {"use_selection": True}, "fbx": {"object_types": {"ARMATURE", "EMPTY"}}}


def export(stem, extension, settings, layout):
    operator = EXPORTERS[extension][0]
    if layout == "one_file":
        operator(filepath=f"{stem}.{extension}", **settings)
        return
    operator(filepath=f"{stem}.{extension}", **{**settings, **WITHOUT_CLIPS[extension]})
    for ob in bpy.context.view_layer.objects:
        ob.select_set(ob.type != "MESH")
    only_skeleton = WITHOUT_MESHES[extension] if layout == "clips_without_meshes" else {}
    operator(filepath=f"{stem}.clips.{extension}", **settings, **only_skeleton)


def write_case(index, seed, options):
    rng = random.Random(seed)
    clear_scene()
    character = random_character(rng)
    operator, choices = EXPORTERS[options.extension]
    chosen = {name: value for probability, name, value in choices if chance(rng, probability) and not options.defaults}
    settings = {name: value for name, value in chosen.items() if name in operator.get_rna_type().properties}
    stem = options.folder / str(index)
    if options.save_blend:
        bpy.ops.wm.save_as_mainfile(filepath=f"{stem}.blend", copy=True)
    write_json(f"{stem}.rig.json", extract())
    layouts = ["one_file", "one_file", "clips_with_meshes", "clips_without_meshes"]
    layout = rng.choice(layouts) if options.clips_apart else "one_file"
    export(stem, options.extension, settings, layout)

    # An exporter may leave the scene changed, so the truth is read from a second build.
    clear_scene()
    truth = blender_truth(random_character(random.Random(seed)))
    done = {"features": character.features, "settings": settings, "layout": layout}
    Path(f"{stem}.truth.json").write_text(json.dumps({**done, **truth}))


def main():
    parser = argparse.ArgumentParser(prog="verdicts.py")
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed")
    parser.add_argument("count", type=int)
    parser.add_argument("extension", choices=EXPORTERS)
    parser.add_argument("--defaults", action="store_true", help="change none of the exporter's options")
    parser.add_argument("--clips-apart", action="store_true", help="give half of the characters a file of clips")
    parser.add_argument("--save-blend", action="store_true")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])
    for index in range(options.count):
        try:
            write_case(index, f"{options.seed}/{index}", options)
        except RuntimeError:
            # Blender's exporters crash on a few combinations of their options, so another scene takes that place.
            write_case(index, f"{options.seed}/{index}/other", options)


main()
