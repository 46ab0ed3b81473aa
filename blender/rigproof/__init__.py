"""Turns a Blender rig into a rigproof document. Installed, it is also the add-on."""

# Read by Blender before 4.2; later versions read blender_manifest.toml.
bl_info = {
    "name": "rigproof",
    "description": "Export a character, and prove that it moves as in Blender",
    "version": (0, 2, 0),
    "blender": (3, 4, 0),
    "location": "File > Export, and 3D Viewport > Sidebar > rigproof",
    "category": "Rigging",
}


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
