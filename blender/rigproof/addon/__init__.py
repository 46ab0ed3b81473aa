"""The add-on's menu entry, panel and preferences."""

import bpy

from .check import CheckRig
from .export import ExportRig, draw_menu_entry
from .findings import Finding, Findings
from .panel import FindingList, RigproofPanel
from .preferences import Preferences
from .selection import SelectFinding

_register, _unregister = bpy.utils.register_classes_factory(
    (Preferences, Finding, Findings, ExportRig, CheckRig, SelectFinding, FindingList, RigproofPanel)
)


def register() -> None:
    _register()
    # On the window manager, results are neither saved in the file nor part of undo.
    bpy.types.WindowManager.rigproof = bpy.props.PointerProperty(type=Findings)
    bpy.types.TOPBAR_MT_file_export.append(draw_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(draw_menu_entry)
    del bpy.types.WindowManager.rigproof
    _unregister()
