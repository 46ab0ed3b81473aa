"""An object's modifiers, on either side of its skinning."""

from dataclasses import dataclass

from bpy.types import ID, ArmatureModifier, Modifier, Object, bpy_struct

from .references import all_nodes, pointed_at
from .values import Json

_WITHOUT_EFFECT_ON_SHAPE = {"COLLISION", "PARTICLE_SYSTEM", "SURFACE", "UV_PROJECT", "UV_WARP"}
_IDLE_WITHOUT_TARGET = {"ARMATURE", "LATTICE", "CURVE", "HOOK", "SHRINKWRAP", "MESH_DEFORM", "SURFACE_DEFORM"}
_SHADING = {"EDGE_SPLIT", "TRIANGULATE", "WEIGHTED_NORMAL", "NORMAL_EDIT"}
_SHADING_NODES = {"GROUP_INPUT", "GROUP", "REROUTE", "SWITCH", "SET_SHADE_SMOOTH"}
_SIMULATIONS = {"CLOTH", "SOFT_BODY"}
_TIME_DEPENDENT = {*_SIMULATIONS, "DYNAMIC_PAINT", "WAVE", "OCEAN", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
REALISING_GROUP = "rigproof instances"  # The name of the node group that `realise_instances` adds.


@dataclass(frozen=True)
class ModifierStack:
    """The modifiers that are on in the viewport. On a rigid mesh, all are `before`."""

    before: list[Modifier]
    after: list[Modifier]

    def applicable(self) -> list[Modifier]:
        """Those that an exporter's Apply Modifiers applies."""
        return [modifier for modifier in (*self.before, *self.after) if modifier.type != "ARMATURE"]

    def entries(self) -> list[Json]:
        stages = (("BEFORE", self.before), ("AFTER", self.after))
        return [{"name": m.name, "type": _type_of(m), "stage": stage} for stage, modifiers in stages for m in modifiers]

    def needs_final_poses(self, animated: set[bpy_struct]) -> bool:
        """Whether Blender can show something other than the skinned result of the earlier modifiers."""
        before, after = ([m for m in modifiers if not _only_shades(m)] for modifiers in (self.before, self.after))
        return bool(after) or any(can_move(m) or m in animated for m in before)


def read_stack(ob: Object, armature: Object) -> ModifierStack:
    stack = list(ob.modifiers)
    if is_skinned_by_parent(ob, armature):
        return ModifierStack([], _in_effect(stack))
    skinning = armature_modifier(ob, armature)
    at = stack.index(skinning) if skinning else len(stack)
    return ModifierStack(_in_effect(stack[:at]), _in_effect(stack[at + 1 :]))


def _type_of(modifier: Modifier) -> str:
    group = getattr(modifier, "node_group", None)
    return "INSTANCES" if group and group.name.startswith(REALISING_GROUP) else modifier.type


def _in_effect(modifiers: list[Modifier]) -> list[Modifier]:
    live = (m for m in modifiers if m.show_viewport and m.type not in _WITHOUT_EFFECT_ON_SHAPE)
    return [m for m in live if m.type not in _IDLE_WITHOUT_TARGET or any(pointed_at(m))]


def _only_shades(modifier: Modifier) -> bool:
    """Whether it leaves the surface where it is, as Smooth by Angle does."""
    if modifier.type != "NODES":
        return modifier.type in _SHADING
    makers = (node for node in all_nodes(modifier.node_group) if any(out.type == "GEOMETRY" for out in node.outputs))
    return all(node.type in _SHADING_NODES for node in makers)


def is_simulation(modifier: Modifier) -> bool:
    """Whether its result depends on the frames that were played before."""
    nodes = all_nodes(getattr(modifier, "node_group", None))
    return modifier.type in _SIMULATIONS or any(node.type == "SIMULATION_OUTPUT" for node in nodes)


def can_move(modifier: Modifier) -> bool:
    return modifier.type in _TIME_DEPENDENT or any(pointed_at(modifier, ID))


def armature_modifier(ob: Object, armature: Object) -> ArmatureModifier | None:
    """A mesh's first that follows `armature`, preferring one that is on in the viewport."""
    following = [m for m in ob.modifiers if m.type == "ARMATURE" and m.object == armature and ob.type == "MESH"]
    live = [m for m in following if m.show_viewport] or [m for m in following if m.show_render]
    return live[0] if live else None


def is_skinned_by_parent(ob: Object, armature: Object) -> bool:
    return ob.type == "MESH" and ob.parent == armature and ob.parent_type == "ARMATURE"


def is_skinned(ob: Object, armature: Object) -> bool:
    return is_skinned_by_parent(ob, armature) or armature_modifier(ob, armature) is not None


def skinning_armatures(ob: Object) -> list[Object]:
    by_parent = [ob.parent] if ob.parent_type == "ARMATURE" else []
    by_modifier = [m.object for m in ob.modifiers if m.type == "ARMATURE" and m.show_viewport]
    return [armature for armature in (*by_parent, *by_modifier) if armature]


def is_skinned_by_another(ob: Object, armature: Object) -> bool:
    return not is_skinned(ob, armature) and any(other != armature for other in skinning_armatures(ob))
