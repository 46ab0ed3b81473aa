"""Which actions the document gets, and which object or shape keys play which part of each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import bpy
from bpy.types import ID, Action, Constraint, FCurve, Key, NlaStrip, NlaTrack, Object

from .channel import channel_of, path_exists
from .errors import UserError
from .notes import Notes, quoted
from .scene_objects import RigObjects, unique_name
from .slots import HAS_SLOTS, Part, has_live_stack, live_strips, part_in, parts_of, strip_parts, unmuted_strips
from .values import Json, floats, truthy

Kind = Literal["ACTION", "BORROWED", "CONSTRAINT", "POSES", "SCENE", "NLA"]


@dataclass
class Take:
    """One entry of the document's `actions`: an action of the file, or several that play together."""

    name: str
    parts: dict[ID, Part] = field(default_factory=dict)
    stacks: dict[ID, list[NlaStrip]] = field(default_factory=dict)  # These play their NLA strips too.
    kind: Kind = "SCENE"
    action: Action | None = None  # None if it is several.
    constraints: list[Constraint] = field(default_factory=list)  # The Action constraints that read it.
    solos: dict[ID, NlaTrack] = field(default_factory=dict)  # Of their NLA tracks, these play only one.

    @property
    def own_parts(self) -> dict[ID, Part]:
        """Without what only plays in the background."""
        return {owner: part for owner, part in self.parts.items() if self.action in (None, part.action)}

    @property
    def manual_range(self) -> list[float] | None:
        return floats(self.action.frame_range) if self.action and self.action.use_frame_range else None

    @property
    def is_empty_action(self) -> bool:
        return self.action is not None and not any(part.curves for part in self.own_parts.values())

    def all_curves(self) -> Iterator[tuple[ID, FCurve]]:
        stacked = [(owner, part) for owner, strips in self.stacks.items() for part in strip_parts(strips)]
        return ((owner, curve) for owner, part in (*self.parts.items(), *stacked) for curve in part.curves)

    def span(self) -> tuple[float, float]:
        """From the first key or strip to the last; the scene's range if only modifiers and drivers make motion."""
        curves = [curve for owner, part in self.own_parts.items() for curve in part.curves if channel_of(owner, curve)]
        times = [point.co.x for curve in curves for point in (*curve.keyframe_points, *curve.sampled_points)]
        if not self.action:
            times += [end for strips in self.stacks.values() for s in strips for end in (s.frame_start, s.frame_end)]
        if not times or (min(times) == max(times) and any(curve.modifiers for curve in curves)):
            times += [bpy.context.scene.frame_start, bpy.context.scene.frame_end]
        return min(times), max(times)


def timeline_take(blocks: list[ID]) -> Take:
    """What these play when the user presses Play."""
    animated = [block for block in blocks if block.animation_data]
    active = {b: part for b in animated if (part := part_in(b.animation_data)) and moves(part, b)}
    return Take("", active, {b: live_strips(b.animation_data) for b in animated if has_live_stack(b.animation_data)})


def find_takes(rig: RigObjects, notes: Notes) -> list[Take]:
    """The armature's active action comes first, and the combinations last."""
    sources = [source for source in rig.sources if hasattr(source, "animation_data")]
    timeline, owners = timeline_take(sources), set(rig.owners)
    active, stacks = timeline.parts, timeline.stacks
    outside_stacks = {source: strips for source, strips in stacks.items() if source not in owners}

    takes = [take for action in bpy.data.actions for take in _action_takes(action, rig, sources, notes)]
    # An action that is wholly outside the rig, as on a node tree, is a take unless it already plays in the background.
    playing = {*active.items(), *((s, part) for s, strips in outside_stacks.items() for part in strip_parts(strips))}
    takes = [t for t in takes if any(pair[0] in owners or pair not in playing for pair in t.parts.items())]
    takes.sort(key=lambda take: rig.armature not in active or take.parts.get(rig.armature) != active[rig.armature])
    is_one_action = not outside_stacks and any(take.parts == active for take in takes)
    for take in takes:
        if rig.armature in take.parts:
            # What only drivers read keeps playing, as it does when the user gives the armature this action.
            take.parts = {**{s: part for s, part in active.items() if s not in owners}, **take.parts}
            take.stacks = outside_stacks
    if not is_one_action:
        takes.append(Take("Scene", active, outside_stacks))
    if stacked := [owner for owner in stacks if owner in owners]:
        # Blender's exporters name a clip after its track.
        tracks = {name for owner in stacked for name in _live_tracks(owner, stacks[owner])}
        takes.append(Take(tracks.pop() if len(tracks) == 1 else "NLA", active, stacks, "NLA"))
    for take in _track_takes([source for source in sources if source in owners and source.animation_data]):
        if not any(other.parts == take.parts and other.stacks == take.stacks for other in takes):
            takes.append(take)
    for constraint in _action_constraints(rig.armature):
        part = part_in(constraint)
        if not (take := next((each for each in takes if each.action and each.parts.get(rig.armature) == part), None)):
            takes.append(take := Take(part.action.name, {rig.armature: part}, kind="CONSTRAINT", action=part.action))
        take.constraints.append(constraint)

    # An action keeps its own name before a take that is named after something else.
    taken: set[str] = set()
    for take in sorted(takes, key=lambda take: take.action is None or take.action.name != take.name):
        take.name = unique_name(take.name, taken)
    return takes


def _track_takes(owners: list[ID]) -> Iterator[Take]:
    """Exporters can write a clip for each name of a track. These are the ones that are more than an action as it is."""
    named: dict[str, dict[ID, NlaTrack]] = {}
    for owner in owners:
        for track in owner.animation_data.nla_tracks:
            named.setdefault(track.name, {})[owner] = track
    for name, tracks in named.items():
        stacks = {owner: strips for owner, track in tracks.items() if (strips := unmuted_strips(track))}
        firsts = (strips[0] for strips in stacks.values())
        is_retimed = any(s.scale != 1 or s.repeat != 1 or s.use_reverse or s.use_animated_time for s in firsts)
        if is_retimed or any(len(strips) > 1 for strips in stacks.values()):
            yield Take(name, stacks=stacks, kind="NLA", solos=tracks)


def select_takes(takes: list[Take], names: list[str], must_exist: bool) -> list[Take]:
    """The named ones, and those that Action constraints need."""
    if must_exist and (unknown := [name for name in names if all(take.name != name for take in takes)]):
        known = [take.name for take in takes if take.parts or take.stacks]
        listing = f"These do: {quoted(known, limit=100)}." if known else "No action does."
        raise UserError(f'No action named "{unknown[0]}" fits the armature. {listing}')
    for take in takes:
        if take.constraints and take.name not in names:
            take.kind = "CONSTRAINT"
    return [take for take in takes if take.name in names or take.constraints]


def take_entry(take: Take, rig: RigObjects) -> Json:
    """All but its kind and its curves. Call this before the player reassigns the actions."""
    playing = {*take.own_parts, *take.stacks}
    owners = [entry for owner in rig.owners if owner in playing for entry in _owner_entries(take, owner, rig)]
    paths = ((owner, curve.data_path) for owner, part in take.own_parts.items() for curve in part.curves)
    broken = [path for owner, path in dict.fromkeys(paths) if not path_exists(owner, path)] if take.action else []
    facts = truthy({"frame_range": take.manual_range, "broken_paths": broken})
    return {"name": take.name, "owners": owners, **facts}


def _owner_entries(take: Take, owner: ID, rig: RigObjects) -> list[Json]:
    data, part = owner.animation_data, take.parts.get(owner)
    if take.action:
        tracks = [track.name for track in data.nla_tracks if part in strip_parts(track.strips)] if data else []
    else:
        tracks = _live_tracks(owner, take.stacks.get(owner, []))
    no_slot = HAS_SLOTS and take.action and _is_used_by(Part(take.action, None), owner) and part.slot is not None
    use = truthy({"active": part is not None and part == part_in(data), "nla_tracks": tracks, "no_slot": no_slot})
    use |= {"slot": part.slot.identifier} if take.action and part.slot else {}
    if isinstance(owner, Object):
        return [{"object": rig.names[owner], **use}]
    return [{"object": rig.names[ob], "shape_keys": True, **use} for ob in rig.meshes if ob.data.shape_keys == owner]


def _live_tracks(owner: ID, strips: list[NlaStrip]) -> list[str]:
    return [track.name for track in owner.animation_data.nla_tracks if set(track.strips) & set(strips)]


def _action_takes(action: Action, rig: RigObjects, sources: list[ID], notes: Notes) -> list[Take]:
    """The action alone, then its spare slots, if it has any."""
    parts = fit_action(action, rig.owners, sources)
    if not parts and any(curve.data_path.startswith("pose.") for part in parts_of(action) for curve in part.curves):
        notes.add("Actions were left out, as most of their bones are not in the armature", [action.name])
    takes = [Take(action.name, parts, kind=_kind_of(parts), action=action)] if parts else []
    is_used = any(_is_used_by(part, owner) for owner, part in parts.items())
    for part in _spare_slots(action, parts, rig):
        # Beside a slot that is in use, one that nothing uses is left over, as from a deleted copy of the armature.
        kind = "BORROWED" if is_used and not _is_used_by(part, rig.armature) else _kind_of({rig.armature: part})
        takes.append(Take(f"{action.name}: {part.slot.name_display}", {rig.armature: part}, kind=kind, action=action))
    return takes


def _kind_of(parts: dict[ID, Part]) -> Kind:
    if any(_is_used_by(part, owner) for owner, part in parts.items()):
        return "ACTION"
    if all(map(_is_pose_library, parts.values())):
        return "POSES"
    armatures = {owner: part for owner, part in parts.items() if getattr(owner, "pose", None)}
    if any(part_in(c) == part for owner, part in armatures.items() for c in _action_constraints(owner)):
        return "CONSTRAINT"
    return "BORROWED" if all(_belongs_to_another(part, owner) for owner, part in parts.items()) else "ACTION"


def _is_pose_library(part: Part) -> bool:
    """A pose asset is one frame. An older pose library has a pose marker on each frame that has keys."""
    frames = {round(key.co.x) for curve in part.curves for key in curve.keyframe_points}
    is_asset = part.action.asset_data is not None and len(frames) == 1
    return is_asset or (bool(frames) and frames <= {marker.frame for marker in part.action.pose_markers})


def _action_constraints(armature: Object) -> list[Constraint]:
    return [c for bone in armature.pose.bones for c in bone.constraints if c.type == "ACTION" and c.action]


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


def _spare_slots(action: Action, chosen: dict[ID, Part], rig: RigObjects) -> list[Part]:
    """Slots that fit the armature too, and that nothing else in the file plays."""
    spare = (part for part in parts_of(action) if part.slot and part not in chosen.values())
    return [part for part in spare if set(part.slot.users()) <= {rig.armature} and _claim(part, rig.armature)]


def moves(part: Part, owner: ID) -> bool:
    return any(channel_of(owner, curve) for curve in part.curves)


def _is_used_by(part: Part, owner: ID) -> bool:
    data = owner.animation_data
    strips = (strip for track in data.nla_tracks for strip in track.strips) if data else ()
    return part == part_in(data) or part in strip_parts(strips)


def _belongs_to_another(part: Part, owner: ID) -> bool:
    """Whether another armature, or another mesh's shape keys, uses the part or fits it better."""
    placed = (ob for ob in bpy.data.objects if ob.type == "ARMATURE" and ob.users_scene)
    rivals = (each for each in (bpy.data.shape_keys if isinstance(owner, Key) else placed) if each != owner)
    share = _share_found(part, owner)
    return any(_is_used_by(part, rival) or _share_found(part, rival) > share for rival in rivals)


def _claim(part: Part, owner: ID) -> _Claim:
    if _is_used_by(part, owner):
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
