"""Which of Blender's animated values a document can key, and which curves are copied, baked or lost."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bpy.types import Bone, Constraint, ConstraintTargetBone, FCurve, Key, Modifier, Object, PoseBone, ShapeKey

from .actions import Take
from .channel import Channel, channel_of
from .fcurves import is_empty, is_modelled, is_muted
from .notes import Notes
from .placement import BBONE_POSE, CHANNEL_DEFAULTS, IK_DEFAULTS, INHERITANCE_FLAGS
from .scene_objects import RigObjects
from .values import Json

_POSE_BONE = {*CHANNEL_DEFAULTS, *BBONE_POSE, *IK_DEFAULTS}
_DISPLAY_ONLY = (
    *("hide", "select", "show_", "color", "display", "empty_display", "custom_shape", "use_custom_shape", "visible_"),
    *("bbone_x", "bbone_z", "layers", "is_visible", "is_solo", "lock_location", "lock_rotation", "lock_scale"),
)
_EXACT = "into plain curves, which are exact on each whole frame of an action"


def is_display_only(channel: Channel) -> bool:
    return channel.name.startswith(_DISPLAY_ONLY)


class _ShapeWeight(Channel):
    """A shape key's value, or 0 while it is muted."""

    def number(self) -> float:
        return 0.0 if self.struct.mute else self.struct.value


class Keying:
    def __init__(
        self, rig: RigObjects, meshes: dict[Object, Json], baked: set[Object | PoseBone], switched: set[ShapeKey]
    ) -> None:
        self._rig = rig
        self._baked = baked
        self._switched = switched
        self._later_modifiers = {
            ob.modifiers[modifier["name"]]
            for ob, entry in meshes.items()
            for modifier in entry["stack"]["modifiers"]
            if modifier["stage"] == "AFTER"
        }
        self._key_users: dict[ShapeKey, list[str]] = {}
        for ob, entry in meshes.items():
            for key_entry in entry.get("shape_keys", ()):
                key = ob.data.shape_keys.key_blocks[key_entry["name"]]
                self._key_users.setdefault(key, []).append(rig.names[ob])

    def proxy(self, channel: Channel) -> Channel:
        """What the document keys in this value's place; usually the value itself."""
        if isinstance(channel.struct, Constraint) and channel.name == "enabled":
            return replace(channel, name="mute")
        if channel.struct in self._switched and channel.name in ("mute", "value"):
            return _ShapeWeight(channel.struct, "value", None, False)
        return channel

    def targets(self, channel: Channel) -> list[Json]:
        """The `object`, `data_path` and `array_index` of each curve that keys this value in the document."""
        channel = self.proxy(channel)
        path = f"data.{channel.path}" if isinstance(channel.struct, Bone) else channel.path
        address = {"data_path": path, "array_index": channel.index or 0}
        armature = self._rig.names[self._rig.armature]
        return [{**({} if name == armature else {"object": name}), **address} for name in self._objects(channel)]

    def is_lost(self, channel: Channel) -> bool:
        """Whether this value shapes the rig, and a document can neither key it nor bake its effect."""
        struct, owner = channel.struct, channel.struct.id_data
        if channel.is_custom and not isinstance(struct, Modifier):
            return False
        # A curve's Evaluation Time moves only what follows the path, and that is baked.
        if is_display_only(channel) or (channel.name == "eval_time" and not isinstance(owner, Key)):
            return False
        if isinstance(struct, Modifier):
            return struct in self._later_modifiers or (
                struct.show_viewport and (owner in self._rig.meshes or owner.type == "CURVE")
            )
        if isinstance(struct, Bone):
            return owner == self._rig.armature.data and channel.name not in INHERITANCE_FLAGS
        shaped = [ob.data for ob in self._rig.members if ob.type == "CURVE" or ob in self._rig.meshes]
        return (owner.user if isinstance(owner, Key) else owner) in shaped and not self._objects(channel)

    def is_in_recorded_poses(self, channel: Channel) -> bool:
        """Whether a lost value's effect is recorded: in a mesh's final poses, or in the bones that follow a curve."""
        owner = channel.struct.id_data
        data = owner.user if isinstance(owner, Key) else owner
        return all(ob.data != data for ob in (self._rig.armature, *self._rig.meshes))

    def _objects(self, channel: Channel) -> list[str]:
        struct, name = channel.struct, channel.name
        if channel.is_custom or (struct in self._baked and name in CHANNEL_DEFAULTS):
            return []
        if isinstance(struct, ShapeKey):
            return self._key_users.get(struct, []) if name == "value" else []
        if isinstance(struct, Bone):
            armature = self._rig.armature
            return [self._rig.names[armature]] if name in BBONE_POSE and struct.id_data == armature.data else []
        if isinstance(struct, Object):
            return [self._rig.names[struct]] if name in CHANNEL_DEFAULTS and struct in self._rig.names else []
        is_setting = isinstance(struct, Constraint | ConstraintTargetBone) and channel.path.startswith("pose.")
        if is_setting and not getattr(struct, "is_valid", True):
            return []
        is_keyable = is_setting or (isinstance(struct, PoseBone) and name in _POSE_BONE)
        return [self._rig.names[struct.id_data]] if is_keyable and struct.id_data == self._rig.armature else []


class Baking(NamedTuple):
    source: str  # The curve's `baked`.
    remark: str  # For `left_out`, if the curve turns out to move.


_FROM_STRIPS = Baking("KEYS", f"NLA strips were baked {_EXACT}")
_FROM_DRIVER = Baking("DRIVER", f"Drivers were baked {_EXACT}")
_FROM_CURVE = Baking(
    "KEYS", f"Curves that cannot be copied, such as those with modifiers other than Cycles, were baked {_EXACT}"
)


@dataclass
class CurvePlan:
    copied: dict[Channel, FCurve] = field(default_factory=dict)
    baked: dict[Channel, Baking] = field(default_factory=dict)
    lost: list[Channel] = field(default_factory=list)


def plan_take(take: Take, driven: list[Channel], keying: Keying, notes: Notes) -> CurvePlan:
    plan = CurvePlan()
    for owner, curve in take.all_curves():
        if is_empty(curve):
            continue
        channel = channel_of(owner, curve)
        if channel is None:
            notes.add("Curves were left out, as what they key does not exist or cannot be animated", [curve.data_path])
        elif owner in take.stacks:
            _bake(plan, channel, _FROM_STRIPS, keying)
        elif not keying.targets(channel):
            if keying.is_lost(channel):
                plan.lost.append(channel)
            elif channel.is_custom:
                notes.add("Curves on custom properties were left out; what they drive was baked", [channel.label])
        elif is_modelled(curve) and channel == keying.proxy(channel):
            if not (is_muted(curve) and channel in plan.copied):
                plan.copied[channel] = curve
        elif not is_muted(curve):
            _bake(plan, channel, _FROM_CURVE, keying)
    for channel in driven:
        _bake(plan, channel, _FROM_DRIVER, keying)
    plan.copied = {channel: curve for channel, curve in plan.copied.items() if channel not in plan.baked}
    return plan


def _bake(plan: CurvePlan, channel: Channel, baking: Baking, keying: Keying) -> None:
    if keying.targets(channel):
        plan.baked[keying.proxy(channel)] = baking
    elif keying.is_lost(channel):
        plan.lost.append(channel)
