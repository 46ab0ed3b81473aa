"""The document's `armature`, `meshes` and `objects`."""

from collections import Counter

from bpy.types import Constraint, Object, PoseBone

from .baked_transforms import BakedTransform
from .bones import bone_entries
from .placement import CHANNEL_DEFAULTS, placement
from .scene_objects import RigObjects, instance_offset
from .values import Json, plain, settings, truthy


def object_entries(
    rig: RigObjects,
    meshes: dict[Object, Json],
    transforms: dict[Object | PoseBone, BakedTransform],
    patches: dict[Constraint, Json],
    curves: dict[Object, Json],
) -> Json:
    placed = {ob: transforms[ob].entries() if ob in transforms else [placement(ob, rig)] for ob in rig.members}
    for ob, instancer in rig.instancers.items():
        if "parent" not in (root := placed[ob][-1]):
            root.update(parent=rig.names[instancer], matrix_parent_inverse=plain(instance_offset(instancer)))
    bones = bone_entries(rig.armature, list(meshes.values()))
    for entry, bone in zip(bones, rig.armature.pose.bones, strict=True):
        if bone in transforms:
            for name in CHANNEL_DEFAULTS:
                entry.pop(name, None)
            entry.update(transforms[bone].entries()[0])
        if bone.constraints:
            entry["constraints"] = [{**settings(c, rig.names), **patches[c]} for c in bone.constraints]
    solver = {"ik_solver": "ITASC"} if rig.armature.pose.ik_solver == "ITASC" else {}
    objects = [{**placed[ob][0], **({"curve": curves[ob]} if ob in curves else {})} for ob in rig.objects]
    users = Counter(ob.data for ob in meshes)
    return {
        "armature": {**placed[rig.armature][0], **solver, "bones": bones},
        "meshes": [{**placed[ob][0], **_facts(ob, rig, users), **entry} for ob, entry in meshes.items()],
        "objects": [*objects, *(shear_parent for entries in placed.values() for shear_parent in entries[1:])],
    }


def _facts(ob: Object, rig: RigObjects, users: Counter) -> Json:
    facts = {"object_type": ob.type != "MESH" and ob.type, "shared_data": users[ob.data] > 1 and ob.data.name}
    return truthy(facts)
