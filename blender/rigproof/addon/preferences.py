from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

# "rigproof" as an add-on, "bl_ext.<repository>.rigproof" as an extension.
_ADDON = __package__.rpartition(".")[0]


class Preferences(AddonPreferences):
    bl_idname = _ADDON

    command: StringProperty(name="Command", description="What runs rigproof: a name or a path", default="rigproof")

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "command")


def preferences(context: Context) -> Preferences:
    return context.preferences.addons[_ADDON].preferences
