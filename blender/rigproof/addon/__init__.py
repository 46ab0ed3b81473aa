"""The add-on's menu entry, panel and preferences."""

import bpy

from .commands import Check, Export, ExportRig, Preferences, Run, draw_menu_entry
from .findings import Finding, Findings
from .panel import FindingList, RigproofPanel, SelectFinding

_register, _unregister = bpy.utils.register_classes_factory(
    (Preferences, Finding, Findings, ExportRig, Export, Check, SelectFinding, FindingList, RigproofPanel)
)


def register() -> None:
    _register()
    # On the window manager, results are neither saved in the file nor part of undo.
    bpy.types.WindowManager.rigproof = bpy.props.PointerProperty(type=Findings)
    bpy.types.Scene.rigproof_export = bpy.props.StringProperty(
        name="File",
        description="The .glb, .gltf or .fbx file to export and to check. Empty: a .glb beside the .blend file",
        subtype="FILE_PATH",
        **({"options": {"PATH_SUPPORTS_BLEND_RELATIVE"}} if bpy.app.version >= (4, 5) else {}),
    )
    bpy.types.TOPBAR_MT_file_export.append(draw_menu_entry)


def unregister() -> None:
    if Run.current:
        Run.current.stop()
    bpy.types.TOPBAR_MT_file_export.remove(draw_menu_entry)
    del bpy.types.WindowManager.rigproof, bpy.types.Scene.rigproof_export
    _unregister()
