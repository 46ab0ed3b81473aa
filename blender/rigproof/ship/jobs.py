"""The jobs behind ship.py. Each reads its settings from a JSON file, and writes its files beside that."""

import json
import sys
from pathlib import Path

import bpy

from .. import command
from ..changes import Changes
from ..character import find_character
from ..errors import UserError
from ..notes import Notes
from ..scene_setup import leave_edit_mode
from ..select_armature import armatures_to_check, select_armature
from ..values import Json, write_json
from .clips import Stage, clip_names
from .exporters import export_prepared, run_exporter, typed_options
from .keys import bake, write_actions
from .parts import find_parts
from .plain_scene import copy_parts, remove_originals


def main(job_file: str, *extractor_flags: str) -> None:
    job, folder = json.loads(Path(job_file).read_text(encoding="utf-8")), Path(job_file).parent
    try:
        if job["kind"] == "prepare":
            options = typed_options(job["exporter"], job["options"])
            command.main(list(extractor_flags))
            write_json(str(folder / "prepared.json"), _prepare(job, options, folder))
        elif job["kind"] == "fbx":
            _write_fbx(job, folder)
        else:
            run_exporter("gltf", str(folder / "plain.glb"), job["options"])
    except UserError as error:
        write_json(str(folder / "output.json"), {"error": str(error)})
        sys.exit(2)


def _prepare(job: Json, options: Json, folder: Path) -> Json:
    """Writes the prepared scene as a GLB, and says what was done to it."""
    leave_edit_mode(Changes())
    names = [job["armature"]] if "armature" in job else armatures_to_check()
    rigs = [find_character(select_armature(name, Notes()), len(names) > 1, Changes()) for name in names]
    parts, left_out = find_parts(rigs, only_rigs="armature" in job)
    done = {
        "applied": [
            p.source.name for p in parts if p.is_drawn and any(m.type != "ARMATURE" for m in p.source.modifiers)
        ],
        "converted": [p.source.name for p in parts if p.is_drawn and p.source.type != "MESH"],
        "realised": [p.source.name for p in parts if p.is_drawn and p.instance],
        "left_out": left_out,
    }
    stage = Stage(rigs, parts)
    recorded = [stage.record(name) for name in clip_names(stage.takes, job.get("action"))]
    rest = stage.rest()
    copies = copy_parts(parts, rest, job.get("deform_only", False))
    clips = bake(copies, rest, recorded)
    remove_originals(copies)

    settings = {"export_all_influences": job["all_influences"]}
    if job["exporter"] == "fbx":
        from .refit import number_vertices

        # This GLB is only for the fit. The scene is kept for the job that writes the FBX.
        number_vertices()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "prepared.blend"), copy=True, compress=False)
        options = {"export_materials": "NONE", "export_texcoords": False, "export_attributes": True}
    render = bpy.context.scene.render
    write_actions(clips, job.get("time_offset", 0) * render.fps / render.fps_base)
    export_prepared("gltf", str(folder / "prepared.glb"), settings | options)
    return {**done, "clips": [clip.name for clip in clips], "blender": bpy.app.version_string}


def _write_fbx(job: Json, folder: Path) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(folder / "prepared.blend"), load_ui=False, use_scripts=False)
    options = typed_options("fbx", job["options"])
    # These modules load the exporters' own, which `typed_options` has just enabled.
    from .fbx_takes import export_fbx
    from .refit import Refit

    clips = Refit(str(folder / "repaired.glb")).apply()
    export_fbx(str(folder / "shipped.fbx"), clips, options, job["slack"], job["size"])
