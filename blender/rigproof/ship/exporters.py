"""Blender's own exporters, with the settings that lose nothing of a prepared scene."""

import difflib
import sys

import addon_utils
import bpy

from ..errors import UserError
from ..values import Json

# A setting that a version of Blender lacks is left out.
LOSSLESS: dict[str, Json] = {
    "gltf": {
        "export_format": "GLB",
        "use_active_scene": True,
        # The keys are already baked, one action to a clip.
        "export_force_sampling": False,
        "export_frame_range": False,
        "export_optimize_animation_size": False,
        "export_anim_single_armature": False,
        "export_reset_pose_bones": False,
        "export_morph_reset_sk_data": False,
        "export_current_frame": True,
    },
    "fbx": {
        "use_mesh_modifiers": False,
        "add_leaf_bones": False,
        "apply_scale_options": "FBX_SCALE_ALL",
        "bake_anim_simplify_factor": 0.0,
        "mesh_smooth_type": "FACE",
        "path_mode": "COPY",
        "embed_textures": True,
    },
}


def _properties(exporter: str) -> bpy.types.bpy_prop_collection:
    addon_utils.enable({"gltf": "io_scene_gltf2", "fbx": "io_scene_fbx"}[exporter])
    return getattr(bpy.ops.export_scene, exporter).get_rna_type().properties


def typed_options(exporter: str, given: Json) -> Json:
    """The user's options, which may be text, as the types that the exporter takes."""
    properties, options = _properties(exporter), {}
    for name, value in given.items():
        if name in ("filepath", "export_format", "batch_mode"):
            raise UserError(
                f'The exporter\'s option "{name}" cannot be set: the output says what is written, and where.'
            )
        if name not in properties or name == "rna_type":
            hint = "".join(f' Did you mean "{each}"?' for each in difflib.get_close_matches(name, properties.keys(), 1))
            raise UserError(
                f'The {exporter} exporter of Blender {bpy.app.version_string} has no option "{name}".{hint}'
            )
        try:
            options[name] = _typed(properties[name], ",".join(value) if isinstance(value, list) else str(value))
        except (KeyError, ValueError):
            choices = ", ".join(getattr(properties[name], "enum_items", {}).keys())
            expected = choices or {"BOOLEAN": "true or false", "INT": "a whole number"}.get(properties[name].type)
            message = f'The exporter\'s option "{name}" is "{value}": expected {expected or "a number"}.'
            raise UserError(message) from None
    return options


def _typed(prop: bpy.types.Property, text: str) -> object:
    if prop.type == "BOOLEAN":
        return {"true": True, "false": False, "1": True, "0": False}[text.lower()]
    if prop.type == "ENUM" and prop.enum_items:
        known = {name.lower(): name for name in prop.enum_items.keys()}  # noqa: SIM118
        return {known[each] for each in text.lower().split(",")} if prop.is_enum_flag else known[text.lower()]
    return {"INT": int, "FLOAT": float}.get(prop.type, str)(text)


def run_exporter(exporter: str, path: str, settings: Json) -> None:
    known = _properties(exporter)
    try:
        getattr(bpy.ops.export_scene, exporter)(filepath=path, **{k: v for k, v in settings.items() if k in known})
    except RuntimeError as error:
        # Blender's own message is the start of a traceback, and may be cut off before the cause.
        cause = getattr(sys, "last_value", error)
        raise UserError(f"The {exporter} exporter of Blender {bpy.app.version_string} failed: {cause!r}.") from error
