"""The panel's Check button."""

from bpy.types import Context, Operator

from ..document import extract
from ..errors import UserError
from .active import active_armature_name
from .client import Client
from .findings import NO_TARGET
from .preferences import preferences


class CheckRig(Operator):
    """Send the active armature, with its meshes and actions, to the rigproof service and list what it finds"""

    bl_idname = "rigproof.check"
    bl_label = "Check Rig"

    def execute(self, context: Context) -> set[str]:
        findings, settings = context.window_manager.rigproof, preferences(context)
        try:
            client = Client(settings.url, settings.token)
            document = extract(active_armature_name(context))
            report = client.verify(document, None if findings.target == NO_TARGET else findings.target)
        except UserError as error:
            findings.reset(str(error))
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        findings.show(active_armature_name(context) or document["armature"]["name"], report)
        self.report({"INFO" if findings.ok else "WARNING"}, findings.summary)
        return {"FINISHED"}
