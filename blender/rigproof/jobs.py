"""The jobs that the command line gives Blender. Each writes its files in the job's folder."""

import json
from pathlib import Path

import bpy

from .character import find_character
from .command import write_all
from .document import Choices
from .errors import UserError
from .frames import parse_frames
from .notes import Notes, quoted
from .references import animatable_blocks, missing_blocks
from .scene_setup import Changes, leave_edit_mode, save_copy
from .select_armature import armatures_to_check, select_armature
from .ship.clips import Stage, clip_names
from .ship.exporters import LOSSLESS, run_exporter, typed_options
from .ship.keys import bake, write_actions
from .ship.parts import find_parts
from .ship.plain_scene import copy_parts, number_vertices, remove_originals
from .values import Json, write_json


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    try:
        result = {"extract": _extract, "prepare": _prepare, "fbx": _fbx, "plain": _plain}[job["kind"]](job, folder)
    except UserError as error:
        result = {"error": str(error)}
    write_json(folder / "result.json", result)


def _extract(job: Json, folder: Path) -> Json:
    frames = parse_frames(job["frames"]) if "frames" in job else None
    choices = Choices(frames, job.get("action") or None, every_final_pose=job.get("everyFinalPose", False))
    armatures = [job.get("armature")] if job.get("single") else armatures_to_check(job.get("armature"))
    return write_all(folder / "rig", armatures, choices, not job.get("asJson"))


def _fbx(job: Json, folder: Path) -> str:
    bpy.ops.wm.open_mainfile(filepath=str(folder / "prepared.blend"), load_ui=False, use_scripts=False)
    options = typed_options("fbx", job["options"])
    # These modules load the exporters' own, which `typed_options` has just enabled.
    from .ship.fbx_takes import export_fbx
    from .ship.refit import Refit

    clips = Refit(str(folder / "repaired.glb")).apply()
    export_fbx(str(folder / "shipped.fbx"), clips, options, job["slack"], job["size"])
    return "shipped.fbx"


def _plain(job: Json, folder: Path) -> str:
    """The scene as it is, as an engine that imports .blend files gets it."""
    run_exporter("gltf", str(folder / "plain.glb"), job["options"])
    return "plain.glb"


def _prepare(job: Json, folder: Path) -> Json:
    """Makes a scene that Blender's exporters write without loss, writes it as a GLB, and says what was done to it."""
    # A mistake in the options is found before the work, and the rigs are read before the scene is changed.
    options, index = typed_options(job["exporter"], job["options"]), _extract(job, folder)
    leave_edit_mode(Changes())
    names = armatures_to_check(job.get("armature"))
    rigs = [find_character(select_armature(name, Notes()), len(names) > 1, Changes()) for name in names]
    parts, left_out = find_parts(rigs, only_rigs="armature" in job)
    drawn = [part.source for part in parts if part.is_drawn]
    done = {
        "Applied the modifiers of": [ob.name for ob in drawn if any(m.type != "ARMATURE" for m in ob.modifiers)],
        "Made meshes of": [ob.name for ob in drawn if ob.type != "MESH"],
        "Realised the instances of": [part.source.name for part in parts if part.is_drawn and part.instance],
        "Left out": left_out,
    }
    stage = Stage(rigs, parts)
    recorded = [stage.record(name) for name in job.get("action") or clip_names(stage.takes)]
    rest = stage.rest()
    copies = copy_parts(parts, rest, job.get("deform_only", False))
    clips = bake(copies, rest, recorded)
    remove_originals(copies)
    _drop_missing_groups()

    if job["exporter"] == "fbx":
        # This GLB is only for the fit. The scene is kept for the job that writes the FBX.
        number_vertices()
        save_copy(folder / "prepared.blend")
        options = {"export_materials": "NONE", "export_texcoords": False, "export_attributes": True}
    render = bpy.context.scene.render
    write_actions(clips, job.get("time_offset", 0) * render.fps / render.fps_base)
    settings = {**LOSSLESS["gltf"], "export_all_influences": job["all_influences"], **options}
    run_exporter("gltf", str(folder / "prepared.glb"), settings)
    count = f"{len(clips)} clip{'s' * (len(clips) != 1)}"
    done[f"Baked {count} in Blender {bpy.app.version_string}:"] = [clip.name for clip in clips]
    lines = [f"{what} {quoted(dict.fromkeys(names), 4)}." for what, names in done.items() if names]
    return {**index, "lines": lines}


def _drop_missing_groups() -> None:
    """The glTF exporter fails on a material with a node group whose library is missing. The report warns of it."""
    missing = set(missing_blocks())
    for node in [node for tree in animatable_blocks() for node in getattr(tree, "nodes", ())]:
        if node.bl_idname == "ShaderNodeGroup" and node.node_tree in missing:
            node.id_data.nodes.remove(node)
