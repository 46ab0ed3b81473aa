import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLength } from "../../../core/math/axes.js";
import { createMatrix, createVector, type Mat4 } from "../../../core/math/matrix.js";
import { toDegrees } from "../../../core/math/numbers.js";
import { channelsToBasis } from "../../../core/model/basis.js";
import { CHANNELS_A_NODE, nodeOfSlot, RUN_AT_REST } from "../../../core/model/channels.js";
import type { Action, Curve } from "../../../core/model/motion.js";
import { ARMATURE, objectNode } from "../../../core/model/rig.js";
import { sampleCurve } from "../../animation/curve.js";
import { axisIn } from "../aim.js";
import { anglesOf } from "../angles.js";
import { type Apply, type Binder, targetOf } from "../effect.js";
import { mixTransforms } from "../mix.js";

type Settings = ConstraintOf<"ACTION">;
type NodeCurve = { readonly offset: number; readonly curve: Curve };

/** A rig can have thousands of these constraints on one action, so its curves are sorted by node once. */
const curvesByNode = new WeakMap<Action, Map<number, NodeCurve[]>>();

function curvesOn(action: Action, node: number): readonly NodeCurve[] {
  let byNode = curvesByNode.get(action);
  if (!byNode) {
    byNode = new Map(Array.from(action.nodes, (keyed) => [keyed, []]));
    for (const [i, slot] of action.slots.entries()) {
      byNode.get(nodeOfSlot(slot))?.push({ offset: slot % CHANNELS_A_NODE, curve: action.curves[i] });
    }
    curvesByNode.set(action, byNode);
  }
  return byNode.get(node) ?? [];
}

const channels = new Float64Array(CHANNELS_A_NODE);
const basis = createMatrix();
const angles = createVector();

/** Rotations are XYZ Euler angles, in degrees. */
function channelOf(target: Mat4, channel: Settings["transform_channel"]): number {
  const axis = axisIn(channel);
  if (channel.startsWith("LOCATION")) return target[12 + axis];
  if (channel.startsWith("SCALE")) return axisLength(target, axis);
  return toDegrees(anglesOf(angles, target, "XYZ")[axis]);
}

function progress(settings: Settings, target: Mat4): number {
  if (settings.use_eval_time) return settings.eval_time;
  const share = (channelOf(target, settings.transform_channel) - settings.min) / (settings.max - settings.min);
  return share > 0 ? Math.min(share, 1) : 0;
}

/** The target picks a frame, and the owner's basis in the action at that frame is mixed in. */
export const action: Binder<Settings> = (site, rig) => {
  const played = site.resolveAction("action", site.settings.action);
  const needsTarget = !site.settings.use_eval_time || site.isKeyed("use_eval_time");
  const driver = needsTarget ? targetOf(site) : undefined;
  if (!played) return undefined;
  const armature = objectNode(rig.skeleton, ARMATURE);
  const ownCurves = curvesOn(played, site.bone);
  const objectCurves = curvesOn(played, armature);
  const modes = rig.baseChannels.rotationModes;
  const mayUseObject = site.settings.use_bone_object_action || site.isKeyed("use_bone_object_action");
  // Blender adds a stray half turn there.
  if (mayUseObject && modes[armature] === "QUATERNION") site.unmodelled("with an object action in quaternions");

  const apply: Apply<Settings> = (owner, settings, target) => {
    if (!driver && !settings.use_eval_time) return;
    const frame = settings.frame_start + progress(settings, target) * (settings.frame_end - settings.frame_start);
    const curves = settings.use_bone_object_action ? objectCurves : ownCurves;
    channels.set(RUN_AT_REST);
    for (let i = 0; i < curves.length; i++) channels[curves[i].offset] = sampleCurve(curves[i].curve, frame);
    channelsToBasis(basis, channels, 0, modes[settings.use_bone_object_action ? armature : site.bone]);
    mixTransforms(owner, basis, settings.mix_mode);
  };
  return { target: driver, apply };
};
