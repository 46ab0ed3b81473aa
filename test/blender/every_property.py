"""Keys every property of every kind of thing in a rig, whether it can be animated or not, and extracts the result.

blender -b --factory-startup --python-exit-code 1 --python test/blender/every_property.py -- OUT.json
"""

import random
import sys
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import add_empty, clear_scene, drive, fcurves  # noqa: E402
from characters import Character  # noqa: E402
from rigproof.document import extract  # noqa: E402
from rigproof.values import write_json  # noqa: E402

CUSTOM = {
    **{"float": 0.5, "int": 1, "flag": True, "text": "a", "bytes": b"a", 'quote"d.[0]': 0.5},
    **{"floats": [0.5, 1.5], "ints": [1, 2], "none": [], "texts": ["a", "b"], "groups": [{"a": 1}]},
    "group": {"float": 0.5, "group": {"floats": [0.5, 1.5]}},
}
NESTED = ('["group"]["float"]', '["group"]["group"]["floats"]', '["groups"][0]["a"]', '["floats"][1]', '["gone"]')
ODD = ("", ".", "[", '["', "pose", "pose.bones", 'pose.bones["Bone1"]', "pose.bones[1]", "pose.bones[1].location")
ODD += ("location.x", "location[1]", "matrix_world[0]", "data.bones[0].bbone_easein", "name.upper", "pose.bones.keys")


def held_value(owner, path, index):
    """The value that a curve must have to leave the property as it is."""
    try:
        value = owner.path_resolve(path)
        if isinstance(value, str):
            prop = owner.path_resolve(path, False)
            return prop.data.bl_rna.properties[path.rpartition(".")[2]].enum_items[value].value
        if not hasattr(value, "__len__"):
            return float(value)
        return float(value[index % 4][index // 4] if hasattr(value, "col") else value[index])
    except (ValueError, TypeError, KeyError, IndexError, AttributeError):
        return 0


def key(owner, path, indices=(0, 1, 99)):
    data = owner.animation_data_create()
    if not data.action:
        data.action = bpy.data.actions.new(owner.name)
    for index in indices:
        if path and not fcurves(owner).find(path, index=index):
            curve = fcurves(owner).new(path, index=index)
            for frame in (1, 3):
                curve.keyframe_points.insert(frame, held_value(owner, path, index))
            # A curve that has to be baked is read on every frame, and one that is copied is not.
            if index == 1:
                curve.modifiers.new("LIMITS")


def key_everything(struct):
    prefix = "" if isinstance(struct, bpy.types.ID) else struct.path_from_id()
    for prop in struct.bl_rna.properties:
        key(struct.id_data, f"{prefix}.{prop.identifier}".lstrip("."))
    if isinstance(struct, bpy.types.ID | bpy.types.PoseBone | bpy.types.Bone):
        for name, value in {**CUSTOM, "object": bpy.data.objects["Armature"]}.items():
            struct[name] = value
            key(struct.id_data, f'{prefix}["{bpy.utils.escape_identifier(name)}"]')
        for path in NESTED:
            key(struct.id_data, prefix + path)


clear_scene()
rng = random.Random(1)
hero = Character(rng)
armature, body, target = hero.armature, hero.body, add_empty(rng)
bone = hero.bones[-1]
for kind in ("COPY_ROTATION", "IK", "STRETCH_TO", "TRANSFORM", "CHILD_OF", "ACTION", "PIVOT"):
    constraint = bone.constraints.new(kind)
    constraint.target, constraint.influence = target, 0.5
for kind in ("MIRROR", "DATA_TRANSFER", "SOLIDIFY"):
    hero.add_modifier(kind, before=kind != "SOLIDIFY")
shape = hero.shape_key()
drive(hero.bones[0], "location", 0, armature, '["group"]["float"]')
bpy.context.view_layer.update()
for each in (
    *(armature, armature.data, armature.pose, bone, bone.bone, *bone.constraints, target),
    *(body, *body.modifiers, body.data, body.data.vertices[0], shape.id_data, shape),
):
    key_everything(each)
for odd in ODD:
    key(armature, odd)
write_json(sys.argv[-1], extract())
