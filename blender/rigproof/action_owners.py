"""Which object or shape keys would play which part of an action."""

from enum import IntEnum

import bpy
from bpy.types import ID, Action, Key

from .channel import channel_of, path_exists
from .scene_objects import RigObjects
from .slots import Part, part_in, parts_of, strip_parts


class _Claim(IntEnum):
    NONE = 0
    FITS = 1  # At least half of its curves on bones or shape keys find theirs.
    NAMED = 2  # The slot has the ID's name.
    USES = 3  # It is in the ID's NLA.
    PLAYS = 4  # It is the ID's active action.


def fit_action(action: Action, owners: list[ID], others: list[ID]) -> dict[ID, Part]:
    """Gives each part to those that use it, or else to the one that it fits best. The rig's owners choose first."""
    chosen: dict[ID, Part] = {}
    _assign_parts(action, owners, chosen)
    ours, inside = set(chosen.values()), set(owners)
    _assign_parts(action, [block for block in others if block not in inside], chosen)
    # A second character that shares a part stays still.
    twins = {block for block, part in chosen.items() if part in ours and _share_found(part, block)} - inside
    return {block: part for block, part in chosen.items() if block not in twins}


def _assign_parts(action: Action, owners: list[ID], chosen: dict[ID, Part]) -> None:
    claims = [(claim, owner, part) for part in parts_of(action) for owner in owners if (claim := _claim(part, owner))]
    for claim, owner, part in sorted(claims, key=lambda each: (-each[0], -_share_found(each[2], each[1]))):
        holders = [each for each, held in chosen.items() if held == part]
        # A mesh that was given the armature's action has none of its bones, so the armature still gets it.
        is_free = not any(_share_found(part, each) for each in holders) if _share_found(part, owner) else not holders
        if owner not in chosen and (claim >= _Claim.USES or is_free):
            chosen[owner] = part


def spare_slots(action: Action, chosen: dict[ID, Part], rig: RigObjects) -> list[Part]:
    """Slots that fit the armature too, and that nothing else in the file plays."""
    spare = (part for part in parts_of(action) if part.slot and part not in chosen.values())
    return [part for part in spare if set(part.slot.users()) <= {rig.armature} and _claim(part, rig.armature)]


def moves(part: Part, owner: ID) -> bool:
    return any(channel_of(owner, curve) for curve in part.curves)


def is_used_by(part: Part, owner: ID) -> bool:
    data = owner.animation_data
    strips = (strip for track in data.nla_tracks for strip in track.strips) if data else ()
    return part == part_in(data) or part in strip_parts(strips)


def belongs_to_another(part: Part, owner: ID) -> bool:
    """Whether another armature, or another mesh's shape keys, uses the part or fits it better."""
    placed = (ob for ob in bpy.data.objects if ob.type == "ARMATURE" and ob.users_scene)
    rivals = (each for each in (bpy.data.shape_keys if isinstance(owner, Key) else placed) if each != owner)
    share = _share_found(part, owner)
    return any(is_used_by(part, rival) or _share_found(part, rival) > share for rival in rivals)


def _claim(part: Part, owner: ID) -> _Claim:
    if is_used_by(part, owner):
        # An armature's action that was left on its mesh by accident does not belong to the mesh.
        if part.curves and not moves(part, owner):
            return _Claim.NONE
        return _Claim.PLAYS if part == part_in(owner.animation_data) else _Claim.USES
    if not part.suits(owner):
        return _Claim.NONE
    if part.slot and part.slot.name_display == owner.name and moves(part, owner):
        return _Claim.NAMED
    return _Claim.FITS if _share_found(part, owner) >= 0.5 else _Claim.NONE


def _share_found(part: Part, owner: ID) -> float:
    """The share of the part's curves on bones, or on shape keys, that find theirs in `owner`."""
    prefix = "key_blocks[" if isinstance(owner, Key) else "pose.bones[" if getattr(owner, "pose", None) else None
    paths = [path for curve in part.curves if (path := curve.data_path).startswith(prefix)] if prefix else []
    found = {path for path in set(paths) if path_exists(owner, path)}
    return sum(path in found for path in paths) / max(len(paths), 1)
