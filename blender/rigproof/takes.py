"""Which actions the document gets, and who plays what in each."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import bpy
from bpy.types import ID, Action, Constraint, FCurve, NlaStrip, Object

from .cast import Cast, unique_name
from .errors import UserError
from .fitting import fit_action, moves, spare_slots
from .notes import Notes, quoted
from .slots import Part, has_live_stack, live_strips, part_in, parts_of, strip_parts


@dataclass
class Take:
    """One entry of `actions`."""

    name: str
    parts: dict[ID, Part] = field(default_factory=dict)
    stacks: dict[ID, list[NlaStrip]] = field(default_factory=dict)  # These play their NLA strips too.
    constraints: list[Constraint] = field(default_factory=list)  # The Action constraints that read it.

    def all_curves(self) -> Iterator[tuple[ID, FCurve]]:
        stacked = [(owner, part) for owner, strips in self.stacks.items() for part in strip_parts(strips)]
        return ((owner, curve) for owner, part in (*self.parts.items(), *stacked) for curve in part.curves)


def find_takes(cast: Cast, sources: list[ID], notes: Notes) -> list[Take]:
    takes = _timeline_takes(cast, sources, notes)
    for action in bpy.data.actions:
        takes += _action_takes(action, takes[0].parts, cast, sources, notes)
    for constraint in _action_constraints(cast.armature):
        _take_for(part_in(constraint), cast.armature, takes).constraints.append(constraint)
    # An action keeps its own name before a take that is named after something else.
    taken: set[str] = set()
    for take in sorted(takes, key=lambda take: all(part.action.name != take.name for part in take.parts.values())):
        take.name = unique_name(take.name, taken)
    return takes


def select_takes(takes: list[Take], names: list[str] | None) -> list[Take]:
    """The named ones, and those that Action constraints need."""
    known = [take.name for take in takes if take.parts or take.stacks]
    for name in names or ():
        if all(take.name != name for take in takes):
            listing = f"These do: {quoted(known, limit=100)}." if known else "No action does."
            raise UserError(f'No action named "{name}" fits the armature. {listing}')
    return [take for take in takes if names is None or take.name in names or take.constraints]


def _timeline_takes(cast: Cast, sources: list[ID], notes: Notes) -> list[Take]:
    """What plays when the user presses Play: first without the cast's NLA strips, then with them if it has any."""
    animated = [source for source in sources if source.animation_data]
    parts = {s: part for s in animated if (part := part_in(s.animation_data)) and moves(part, s)}
    stacks = {s: live_strips(s.animation_data) for s in animated if has_live_stack(s.animation_data)}
    owners = cast.owners
    actions = list(dict.fromkeys(parts[owner].action.name for owner in owners if owner in parts))
    outside = {source: strips for source, strips in stacks.items() if source not in owners}
    takes = [Take(actions[0] if actions else "Scene", parts, outside)]
    notes.add(f'These actions play at the same time as "{takes[0].name}", and were joined to it', actions[1:])
    if stacked := [owner.animation_data for owner in owners if owner in stacks]:
        # Blender's exporters name a clip after its track.
        tracks = {t.name for data in stacked for t in data.nla_tracks if set(t.strips) & set(live_strips(data))}
        takes.append(Take(tracks.pop() if len(tracks) == 1 else "NLA", parts, stacks))
    return takes


def _action_takes(action: Action, active: dict[ID, Part], cast: Cast, sources: list[ID], notes: Notes) -> list[Take]:
    """The action alone, unless it is the one that plays already; then its spare slots, if it has any."""
    parts = fit_action(action, cast, sources)
    if not parts and any(curve.data_path.startswith("pose.") for part in parts_of(action) for curve in part.curves):
        notes.add("Actions were left out, as most of their bones are not in the armature", [action.name])
    leading = [cast.armature] if cast.armature in parts else parts
    is_playing = all(active.get(owner) == parts[owner] for owner in leading)
    spare = [
        Take(f"{action.name}: {p.slot.name_display}", {cast.armature: p}) for p in spare_slots(action, parts, cast)
    ]
    return spare if is_playing else [Take(action.name, parts), *spare]


def _action_constraints(armature: Object) -> list[Constraint]:
    return [c for bone in armature.pose.bones for c in bone.constraints if c.type == "ACTION" and c.action]


def _take_for(part: Part, armature: Object, takes: list[Take]) -> Take:
    for take in takes:
        if take.parts.get(armature) == part and armature not in take.stacks:
            return take
    takes.append(Take(part.action.name, {armature: part}))
    return takes[-1]
