"""Which actions the document gets, and what plays in each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import bpy
from bpy.types import ID, Action, Constraint, FCurve, NlaStrip, NlaTrack, Object

from .action_owners import belongs_to_another, fit_action, is_used_by, moves, spare_slots
from .channel import path_exists
from .errors import UserError
from .notes import Notes, quoted
from .scene_objects import RigObjects, unique_name
from .slots import (
    HAS_SLOTS,
    Part,
    has_live_stack,
    is_retimed,
    live_strips,
    part_in,
    parts_of,
    strip_parts,
    unmuted_strips,
)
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
        _take_for(part_in(constraint), rig.armature, takes).constraints.append(constraint)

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
        if any(len(strips) > 1 or is_retimed(strips[0]) for strips in stacks.values()):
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
    no_slot = HAS_SLOTS and take.action and is_used_by(Part(take.action, None), owner) and part.slot is not None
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
    is_used = any(is_used_by(part, owner) for owner, part in parts.items())
    for part in spare_slots(action, parts, rig):
        # Beside a slot that is in use, one that nothing uses is left over, as from a deleted copy of the armature.
        kind = "BORROWED" if is_used and not is_used_by(part, rig.armature) else _kind_of({rig.armature: part})
        takes.append(Take(f"{action.name}: {part.slot.name_display}", {rig.armature: part}, kind=kind, action=action))
    return takes


def _kind_of(parts: dict[ID, Part]) -> Kind:
    if any(is_used_by(part, owner) for owner, part in parts.items()):
        return "ACTION"
    if all(map(_is_pose_library, parts.values())):
        return "POSES"
    armatures = {owner: part for owner, part in parts.items() if getattr(owner, "pose", None)}
    if any(part_in(c) == part for owner, part in armatures.items() for c in _action_constraints(owner)):
        return "CONSTRAINT"
    return "BORROWED" if all(belongs_to_another(part, owner) for owner, part in parts.items()) else "ACTION"


def _is_pose_library(part: Part) -> bool:
    """A pose asset is one frame. An older pose library has a pose marker on each frame that has keys."""
    frames = {round(key.co.x) for curve in part.curves for key in curve.keyframe_points}
    is_asset = part.action.asset_data is not None and len(frames) == 1
    return is_asset or (bool(frames) and frames <= {marker.frame for marker in part.action.pose_markers})


def _action_constraints(armature: Object) -> list[Constraint]:
    return [c for bone in armature.pose.bones for c in bone.constraints if c.type == "ACTION" and c.action]


def _take_for(part: Part, armature: Object, takes: list[Take]) -> Take:
    for take in takes:
        if take.action and take.parts.get(armature) == part:
            return take
    takes.append(Take(part.action.name, {armature: part}, kind="CONSTRAINT", action=part.action))
    return takes[-1]
