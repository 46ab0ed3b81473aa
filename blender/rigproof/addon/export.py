"""File > Export > Rig Document."""

from bpy.props import StringProperty
from bpy.types import Context, Menu, Operator
from bpy_extras.io_utils import ExportHelper

from ..document import extract
from ..errors import UserError
from ..frames import parse_frames
from ..values import write_json


class ExportRig(Operator, ExportHelper):
    """Write the active armature, its meshes and its actions as a rigproof document"""

    bl_idname = "export_scene.rigproof"
    bl_label = "Export Rig Document"

    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    frames: StringProperty(
        name="Frames",
        description="Where to record Blender's own poses, such as 1,2.5,7 or 1..60. Empty: a few frames of each action",
    )

    def execute(self, context: Context) -> set[str]:
        try:
            document = extract(_active_armature(context), parse_frames(self.frames) if self.frames else None)
            write_json(self.filepath, document)
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for sentence in (*document.get("left_out", ()), *(each["reason"] for each in document.get("omissions", ()))):
            self.report({"WARNING"}, sentence)
        self.report({"INFO"}, f'Exported "{document["armature"]["name"]}" to {self.filepath}')
        return {"FINISHED"}


def _active_armature(context: Context) -> str | None:
    """The name of the active object, or of the armature that deforms or carries it."""
    ob = context.view_layer.objects.active
    while ob and ob.type != "ARMATURE":
        ob = ob.find_armature() or ob.parent
    return ob.name_full if ob else None


def draw_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ExportRig.bl_idname, text="Rig Document (.json)")
