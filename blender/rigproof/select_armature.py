"""Which armature to extract."""

import bpy
from bpy.types import Object

from .character import find_character
from .errors import UserError
from .instances import included_objects, instancer_chains
from .modifier_stack import is_skinned
from .notes import Notes, quoted
from .scene_setup import Changes


def select_armature(name: str | None, notes: Notes) -> Object | None:
    """None if the file has no armature, or only ones that are in no scene or collection and deform nothing."""
    armatures = [ob for ob in bpy.data.objects if ob.type == "ARMATURE"]
    listing = quoted([ob.name_full for ob in armatures], limit=100) or "none"
    if name is not None:
        named = [ob for ob in armatures if ob.name_full == name] or [ob for ob in armatures if ob.name == name]
        if not named:
            raise UserError(f'The file has no armature named "{name}". It has {listing}.')
        return named[0]
    armatures = [ob for ob in armatures if ob.users_collection or _deforms_a_mesh(ob)]
    if len(armatures) <= 1:
        return next(iter(armatures), None)
    # The armatures that pass each test in turn are kept. A test that none passes is skipped.
    tests = (
        ("is in the scene", lambda ob: ob in instancer_chains(bpy.context.scene.objects)),
        ("is not a Rigify metarig", lambda ob: not _is_metarig(ob, kept)),
        ("deforms a mesh", _deforms_a_mesh),
    )
    kept = armatures
    for reason, passes in tests:
        kept = [ob for ob in kept if passes(ob)] or kept
        if len(kept) == 1:
            remark = f'Armature "{kept[0].name}" was chosen, as the only one that {reason}; these were left out'
            notes.add(remark, (ob.name_full for ob in armatures if ob not in kept))
            return kept[0]
    raise UserError(f"The file has several armatures: {listing}. Choose one with --armature, or select it in Blender.")


def armatures_to_check(named: str | None = None) -> list[str | None]:
    """Those in a scene that move a mesh. If none does, all in a scene, or else whatever `select_armature` takes."""
    if named is not None:
        return [named]
    armatures = [ob for ob in bpy.data.objects if ob.type == "ARMATURE"]
    included = included_objects()
    placed = [ob for ob in armatures if (ob.users_scene or ob in included) and not _is_metarig(ob, armatures)]
    chosen = [ob for ob in placed if len(placed) == 1 or _moves_a_mesh(ob)] or placed
    return [ob.name_full for ob in chosen] or [None]


def _moves_a_mesh(armature: Object) -> bool:
    with Changes() as changes:
        return _deforms_a_mesh(armature) or bool(find_character(armature, True, changes, {}).meshes)


def _deforms_a_mesh(armature: Object) -> bool:
    return any(is_skinned(mesh, armature) for mesh in bpy.data.objects if mesh.users)


def _is_metarig(armature: Object, armatures: list[Object]) -> bool:
    """Rigify marks what it generates with `rig_id`, and keeps a copy of each metarig bone in it as ORG-name."""
    if not armature.data.bones or _deforms_a_mesh(armature):
        return False
    generated = (ob.data for ob in armatures if ob != armature and "rig_id" in ob.data)
    return any(f"ORG-{armature.data.bones[0].name}" in data.bones for data in generated)
