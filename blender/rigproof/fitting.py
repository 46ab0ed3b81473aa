"""Which ID would play which part of an action."""

from enum import IntEnum

from bpy.types import ID, Action, Key, Object

from .cast import Cast
from .channel import channel_of
from .slots import Part, part_in, parts_of, strip_parts


class _Claim(IntEnum):
    NONE = 0
    FITS = 1  # At least half of its curves on bones or shape keys find theirs.
    NAMED = 2  # The slot has the ID's name.
    USES = 3  # It is in the ID's NLA.
    PLAYS = 4  # It is the ID's active action.


def fit_action(action: Action, cast: Cast, sources: list[ID]) -> dict[ID, Part]:
    """Gives each part to those that use it, or else to the one that it fits best. Empty if none is in the cast."""
    chosen: dict[ID, Part] = {}
    owners = cast.owners
    inside = set(owners)
    _hand_out(action, owners, cast.armature, chosen)
    if not chosen:
        return {}
    # Outside the cast, only other slots join in: a second character that shares the action stays still.
    ours = set(chosen.values())
    _hand_out(action, [source for source in sources if source not in inside], cast.armature, chosen)
    return {source: part for source, part in chosen.items() if source in inside or part not in ours}


def _hand_out(action: Action, owners: list[ID], armature: Object, chosen: dict[ID, Part]) -> None:
    claims = [(_claim(part, owner, armature), owner, part) for part in parts_of(action) for owner in owners]
    for claim, owner, part in sorted(claims, key=lambda each: -each[0]):
        if claim and owner not in chosen and (claim >= _Claim.USES or part not in chosen.values()):
            chosen[owner] = part


def spare_slots(action: Action, chosen: dict[ID, Part], cast: Cast) -> list[Part]:
    """Slots that fit the armature too, and that nothing else in the file plays."""
    spare = (part for part in parts_of(action) if part.slot and part not in chosen.values())
    return [p for p in spare if set(p.slot.users()) <= {cast.armature} and _claim(p, cast.armature, cast.armature)]


def moves(part: Part, owner: ID) -> bool:
    return any(channel_of(owner, curve) for curve in part.curves)


def _claim(part: Part, owner: ID, armature: Object) -> _Claim:
    data = owner.animation_data
    strips = (strip for track in data.nla_tracks for strip in track.strips) if data else ()
    if part == part_in(data) or part in strip_parts(strips):
        # An armature's action that was left on its mesh by accident does not belong to the mesh.
        return _Claim.NONE if not moves(part, owner) else _Claim.PLAYS if part == part_in(data) else _Claim.USES
    if not part.suits(owner):
        return _Claim.NONE
    if part.slot and part.slot.name_display == owner.name and moves(part, owner):
        return _Claim.NAMED
    prefix = "key_blocks[" if isinstance(owner, Key) else "pose.bones[" if owner == armature else None
    named = [curve for curve in part.curves if curve.data_path.startswith(prefix)] if prefix else []
    found = sum(channel_of(owner, curve) is not None for curve in named)
    return _Claim.FITS if named and 2 * found >= len(named) else _Claim.NONE
