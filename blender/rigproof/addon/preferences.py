from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

# "rigproof" as an add-on, "bl_ext.<repository>.rigproof" as an extension.
_ADDON = __package__.rpartition(".")[0]


class Preferences(AddonPreferences):
    bl_idname = _ADDON

    url: StringProperty(name="Service", description="Where rigproof is running", default="http://127.0.0.1:3000")
    token: StringProperty(name="Token", description="The service's bearer token, if it has one", subtype="PASSWORD")

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "url")
        self.layout.prop(self, "token")


def preferences(context: Context) -> Preferences:
    return context.preferences.addons[_ADDON].preferences
