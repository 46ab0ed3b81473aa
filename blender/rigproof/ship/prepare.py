"""Turns the open scene into one that Blender's exporters write without loss."""

from pathlib import Path

import bpy

from ..character import find_character
from ..notes import Notes, quoted
from ..references import animatable_blocks, missing_blocks
from ..scene_setup import Changes, leave_edit_mode, save_copy
from ..select_armature import armatures_to_check, select_armature
from ..values import Json
from .clips import Stage, clip_names
from .exporters import LOSSLESS, run_exporter
from .keys import bake, write_actions
from .parts import find_parts
from .plain_scene import copy_parts, number_vertices, remove_originals


def prepare(job: Json, options: Json, folder: Path) -> list[str]:
    """Writes the prepared scene as a GLB, and says in sentences what was done to it."""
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
    return [f"{what} {quoted(dict.fromkeys(names), 4)}." for what, names in done.items() if names]


def _drop_missing_groups() -> None:
    """The glTF exporter fails on a material with a node group whose library is missing. The report warns of it."""
    missing = set(missing_blocks())
    for node in [node for tree in animatable_blocks() for node in getattr(tree, "nodes", ())]:
        if node.bl_idname == "ShaderNodeGroup" and node.node_tree in missing:
            node.id_data.nodes.remove(node)
