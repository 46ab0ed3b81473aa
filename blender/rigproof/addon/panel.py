"""3D Viewport > Sidebar > rigproof."""

import textwrap

from bpy.types import Context, Panel, UILayout, UIList

from .commands import Check, Export
from .findings import Finding
from .selection import SelectFinding

_ICONS = {"cause": "LIGHT", "error": "CANCEL", "warning": "ERROR"}
_PIXELS_A_LETTER = 7


class FindingList(UIList):
    bl_idname = "RIGPROOF_UL_findings"

    def draw_item(
        self, _context: Context, layout: UILayout, _data: object, item: Finding, _icon: int, _owner: object, _key: str
    ) -> None:
        place = item.where()
        subject = place.get("mesh") or place.get("object") or next(iter(place.get("bones", ())), "")
        title = item.name.replace("_", " ").capitalize()
        layout.label(text=f"{title}: {subject}" if subject else title, icon=_ICONS.get(item.kind, "INFO"))


class RigproofPanel(Panel):
    bl_idname = "RIGPROOF_PT_check"
    bl_label = "rigproof"
    bl_category = "rigproof"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Context) -> None:
        layout, findings = self.layout, context.window_manager.rigproof
        layout.prop(context.scene, "rigproof_export")
        layout.prop(findings, "target")
        buttons = layout.row()
        buttons.operator(Export.bl_idname)
        buttons.operator(Check.bl_idname)
        _paragraph(context, layout, findings.summary)
        if findings.entries:
            layout.template_list(FindingList.bl_idname, "", findings, "entries", findings, "index")
        if finding := findings.current():
            box = layout.box()
            _paragraph(context, box, finding.message)
            _paragraph(context, box, finding.fix and f"Fix: {finding.fix}")
            layout.operator(SelectFinding.bl_idname, icon="RESTRICT_SELECT_OFF")


def _paragraph(context: Context, layout: UILayout, text: str) -> None:
    """Labels do not wrap by themselves."""
    letters = int(context.region.width / (_PIXELS_A_LETTER * context.preferences.system.ui_scale)) - 6
    column = layout.column(align=True)
    for line in textwrap.wrap(text, max(letters, 16)):
        column.label(text=line, translate=False)
