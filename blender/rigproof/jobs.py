"""The jobs that the command line gives Blender. Each writes its files in the job's folder."""

import json
from pathlib import Path

import bpy

from .command import write_all
from .document import Choices
from .errors import UserError
from .frames import parse_frames
from .select_armature import armatures_to_check
from .ship.exporters import run_exporter, typed_options
from .ship.prepare import prepare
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


def _prepare(job: Json, folder: Path) -> Json:
    """A mistake in the options is found before the work, and the rigs are read before the scene is changed."""
    options = typed_options(job["exporter"], job["options"])
    return {**_extract(job, folder), "lines": prepare(job, options, folder)}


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
