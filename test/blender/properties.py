"""Lists what can be set on the things that move a rig.

blender -b --factory-startup --python-exit-code 1 --python test/blender/properties.py -- OUT.json
"""

import json
import sys
from pathlib import Path

import bpy

# The extractor copies from these. It has Blender evaluate the rest, such as drivers and the other modifiers.
COPIED = ("Object", "Armature", "Bone", "Pose", "PoseBone", "Key", "ShapeKey")
COPIED += ("Modifier", "ArmatureModifier", "HookModifier", "FModifier", "FModifierCycles", "FCurve", "Keyframe")
COPIED += ("AnimData", "NlaTrack", "NlaStrip", "Action", "ActionLayer", "ActionStrip", "ActionChannelbag")


def settings_of(rna, inherited=()):
    """Each setting, and each choice of one as `setting=CHOICE`."""
    own = [prop for prop in rna.properties if prop.identifier not in inherited and prop.identifier != "id_root"]
    settings = [prop for prop in own if not prop.is_readonly or prop.type == "ENUM"]
    choices = [f"{prop.identifier}={item.identifier}" for prop in settings for item in getattr(prop, "enum_items", ())]
    return [prop.identifier for prop in settings] + choices


bpy.ops.object.armature_add()
stack = bpy.context.object.pose.bones[0].constraints
kinds = [item.identifier for item in bpy.types.Constraint.bl_rna.properties["type"].enum_items]
structs = {name: getattr(bpy.types, name).bl_rna for name in COPIED if hasattr(bpy.types, name)}
listed = {
    "constraints": {kind: settings_of(stack.new(kind).bl_rna, ["type"]) for kind in kinds},
    "structs": {
        name: settings_of(rna, rna.base.properties.keys() if rna.base else ()) for name, rna in structs.items()
    },
}
Path(sys.argv[-1]).write_text(json.dumps(listed))
