"""Plays each take, to bake what must be baked and to read Blender's own poses."""

from dataclasses import dataclass, field

from bpy.types import Object, PoseBone, ShapeKey
from mathutils import Matrix

from .actions import Take
from .baked_transforms import BakedTransform
from .channel import Channel, channel_of
from .expected_poses import PoseReader
from .fcurves import baked_curve, fcurve_entry
from .frames import spot_frames, whole_frames
from .keying import CurvePlan, Keying, plan_take
from .notes import Notes
from .omissions import note_missing_geometry
from .placement import CHANNEL_DEFAULTS
from .player import Player
from .scene_objects import RigObjects
from .values import Json, floats

_FRAMES_TRIED = 5


@dataclass
class Samples:
    """One item of each list for each frame."""

    values: dict[Channel, list[float]] = field(default_factory=dict)
    matrices: dict[BakedTransform, list[Matrix]] = field(default_factory=dict)


@dataclass
class Recording:
    take: Take
    plan: CurvePlan
    frames: list[float] = field(default_factory=list)
    saved: dict[Channel, float] = field(default_factory=dict)  # The document's value of each sampled channel.
    samples: Samples = field(default_factory=Samples)
    from_rest: Samples = field(default_factory=Samples)  # Those that differ if the take starts from the rest pose.
    expected: list[Json] = field(default_factory=list)
    moves_vertices: bool = False  # As Blender showed them, whatever the curves say.


@dataclass
class Recorder:
    rig: RigObjects
    player: Player
    keying: Keying
    driven: list[Channel]
    transforms: dict[Object | PoseBone, BakedTransform]
    reader: PoseReader
    notes: Notes

    def record(self, take: Take, wanted: list[float] | None) -> Recording:
        recording = Recording(take, plan_take(take, self.driven, self.keying, self.notes))
        watched = [*recording.plan.baked, *recording.plan.lost]
        if watched:
            self.player.rewind()
            recording.saved = {channel: channel.number() for channel in watched}
        span = [floats(end) for end in take.span()]
        self.player.play(take)
        if not (take.parts or take.stacks or self._moves_by_itself(recording, spot_frames(*span))):
            return recording
        checked = set(spot_frames(*span) if wanted is None else wanted)
        is_dense = watched or self.transforms or self.reader.unmodelled
        baked_spans = filter(None, (span, take.manual_range)) if is_dense else ()
        recording.frames = sorted(checked.union(*(whole_frames(*each) for each in baked_spans)))
        self.reader.start_action()
        for frame in recording.frames:
            self.player.go_to(frame)
            self._sample(recording, recording.samples)
            if frame in checked:
                note_missing_geometry(self.rig, self.notes)
                recording.moves_vertices = recording.moves_vertices or self.reader.has_moved()
            if pose := self.reader.pose() if frame in checked else self.reader.stand_in_pose():
                recording.expected.append({"action": take.name, "frame": frame, **pose})
        if watched or self.transforms:
            self._record_from_rest(recording)
        for samples in (recording.samples, recording.from_rest):
            for transform, matrices in samples.matrices.items():
                transform.allow_for(matrices)
        return recording

    def curves(self, recording: Recording) -> list[Json]:
        """Call this, and `curves_from_rest`, when every take has been recorded."""
        entries = {channel: fcurve_entry(curve) for channel, curve in recording.plan.copied.items()}
        for channel, values in recording.samples.values.items():
            if set(values) == {recording.saved[channel]}:
                continue
            if baking := recording.plan.baked.get(channel):
                entries[channel] = baked_curve(recording.frames, values, baking.source)
                self.notes.add(baking.remark, [channel.label])
            elif self.keying.is_in_recorded_poses(channel):
                self.notes.add("Animation that a document cannot key is only in the recorded poses", [channel.label])
            else:
                reason = f'"{channel.label}" is animated, which a rig document cannot hold.'
                self.notes.omit("ANIMATION", channel.owner_name, reason)
        curves = self._addressed(entries)
        for transform, matrices in recording.samples.matrices.items():
            curves += transform.curves(recording.frames, matrices)
        return curves

    def curves_from_rest(self, recording: Recording) -> list[Json]:
        frames, baked = recording.frames, recording.plan.baked
        sampled = recording.from_rest.values.items()
        curves = self._addressed({c: baked_curve(frames, values, baked[c].source) for c, values in sampled})
        for transform, matrices in recording.from_rest.matrices.items():
            curves += transform.curves(frames, matrices, every_channel=True)
        return curves

    def _addressed(self, entries: dict[Channel, Json]) -> list[Json]:
        return [{**target, **entry} for channel, entry in entries.items() for target in self.keying.targets(channel)]

    def _sample(self, recording: Recording, samples: Samples) -> None:
        for channel in recording.saved:
            samples.values.setdefault(channel, []).append(channel.number())
        for transform in self.transforms.values():
            samples.matrices.setdefault(transform, []).append(transform.read())

    def _record_from_rest(self, recording: Recording) -> None:
        """Exporters may clear the pose before each action, and a driver or a constraint can read what they clear."""
        own = {channel_of(*pair) for pair in recording.take.all_curves()}
        rest = {c: value for c in self.player.keyed - own if (value := rest_value(c)) not in (None, c.read())}
        if not rest:
            return
        for channel, value in rest.items():
            channel.write(value)
        # Most drivers read none of them, so a few frames are tried before all are.
        few = self._differing(recording, max(len(recording.frames) // _FRAMES_TRIED, 1))
        if few.values or few.matrices:
            recording.from_rest = self._differing(recording, 1)

    def _differing(self, recording: Recording, step: int) -> Samples:
        """Samples every `step`th frame again, and keeps what has changed."""
        again, before = Samples(), recording.samples
        for frame in recording.frames[::step]:
            self.player.go_to(frame)
            self._sample(recording, again)
        baked = {channel: values for channel, values in again.values.items() if channel in recording.plan.baked}
        return Samples(
            {channel: values for channel, values in baked.items() if values != before.values[channel][::step]},
            {each: found for each, found in again.matrices.items() if found != before.matrices[each][::step]},
        )

    def _moves_by_itself(self, recording: Recording, frames: list[float]) -> bool:
        """With no action at all, a driver may still read the clock."""
        for frame in frames:
            self.player.go_to(frame)
            if any(channel.number() != value for channel, value in recording.saved.items()):
                return True
            if any(each.has_moved() for each in (self.reader, *self.transforms.values())):
                return True
        return False


def rest_value(channel: Channel) -> float | None:
    """None for what has no rest pose, such as an object or a custom property."""
    if isinstance(channel.struct, PoseBone) and not channel.is_custom and channel.name in CHANNEL_DEFAULTS:
        return CHANNEL_DEFAULTS[channel.name][channel.index]
    return 0 if isinstance(channel.struct, ShapeKey) and channel.name == "value" else None
