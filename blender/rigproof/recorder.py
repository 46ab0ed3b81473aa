"""Plays each take, to bake what must be baked and to read Blender's own poses."""

import math
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object, PoseBone, ShapeKey
from mathutils import Matrix

from .actions import Take
from .baked_transforms import BakedTransform
from .channel import Channel, channel_of
from .fcurves import baked_curve, fcurve_entry
from .frames import spot_frames, whole_frames
from .keying import CurvePlan, Keying, plan_take
from .notes import Notes
from .omissions import note_missing_geometry
from .placement import CHANNEL_DEFAULTS
from .player import Player
from .scene_objects import RigObjects
from .values import Json, floats, truthy
from .watching import evaluated, is_same, pose_matrices

_VERTEX_BUDGET = 1_000_000  # 12 MB as bytes, and about 35 MB of JSON.
_FRAMES_TRIED = 5


class PoseReader:
    """`verify` holds the document to these poses, so they show whatever the document failed to describe."""

    def __init__(self, rig: RigObjects, meshes: dict[Object, Json], unmodelled: list[str], notes: Notes) -> None:
        self.unmodelled = unmodelled
        self._rig = rig
        self._notes = notes
        self._vertex_counts = {ob: len(entry["positions"]) // 3 for ob, entry in meshes.items()}
        self._still = {ob: rig.world_points(ob) for ob in meshes}
        self._mesh_poses_an_action = self._mesh_poses_left = self._mesh_poses_in_all = math.inf

    def limit_vertices(self, actions: int) -> None:
        """Keeps a large character with many actions within the size of a request."""
        self._mesh_poses_in_all = _VERTEX_BUDGET // max(sum(self._vertex_counts.values()), 1)
        self._mesh_poses_an_action = max(self._mesh_poses_in_all // max(actions, 1), 1)

    def start_action(self) -> None:
        self._mesh_poses_left = self._mesh_poses_an_action

    def has_moved(self) -> bool:
        """Whether a vertex has left the place that it has in the document's own pose."""
        return not all(is_same(still, self._rig.world_points(ob)) for ob, still in self._still.items())

    def pose(self) -> Json:
        rig = self._rig
        objects = [{"name": rig.names[ob], "matrix_world": floats(rig.world_matrix(ob))} for ob in rig.objects]
        return truthy({"bones": self._bones(), "objects": objects, "meshes": self._meshes()})

    def stand_in_pose(self) -> Json | None:
        """Only the bones that the service cannot pose."""
        if not self.unmodelled:
            return None
        bones = evaluated(self._rig.armature).pose.bones
        return {"bones": [{"name": name, "matrix": floats(bones[name].matrix)} for name in self.unmodelled]}

    def _bones(self) -> list[Json]:
        bones, matrices = evaluated(self._rig.armature).pose.bones, pose_matrices(self._rig.armature)
        in_world = np.array(self._rig.world_matrix(self._rig.armature)) @ matrices
        rows = zip(bones, floats(matrices), floats(in_world), strict=True)
        return [{"name": bone.name, "matrix": matrix, "matrix_world": world} for bone, matrix, world in rows]

    def _meshes(self) -> list[Json]:
        has_room = min(self._mesh_poses_left, self._mesh_poses_in_all) > 0
        self._mesh_poses_left -= has_room
        self._mesh_poses_in_all -= has_room
        return [{"name": self._rig.names[ob], **shape} for ob in self._still if (shape := self._mesh(ob, has_room))]

    def _mesh(self, ob: Object, has_room: bool) -> Json | None:
        """Its vertices, or else their bounds, which still show a gross difference."""
        points = self._rig.world_points(ob)
        if len(points) != self._vertex_counts[ob]:
            name = self._rig.names[ob]
            self._notes.omit("ANIMATION", name, f'"{name}" has another number of vertices on some frames.')
        elif has_room:
            return {"positions": points.ravel()}
        columns = np.ascontiguousarray(points.T)
        return {"bounds": {"min": floats(columns.min(1)), "max": floats(columns.max(1))}} if len(points) else None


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
