// The constraints that give their owner another transform to follow: a parent's, or an action's.
import { mat4 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLength, axisLengths } from "../../../core/math/axes.js";
import { type EulerOrder, eulerToMatrix } from "../../../core/math/euler.js";
import { createMatrix, createVector, fromRows, IDENTITY, type Mat4 } from "../../../core/math/matrix.js";
import { toDegrees } from "../../../core/math/numbers.js";
import { channelsToBasis } from "../../../core/model/basis.js";
import { CHANNELS_A_NODE, nodeOfSlot, RUN_AT_REST } from "../../../core/model/channels.js";
import type { Action, Curve } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import { ARMATURE, objectNode } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { sampleCurve } from "../../animation/curve.js";
import { axisIn } from "../aim.js";
import { anglesOf, eulerOrderOf } from "../angles.js";
import { type Apply, type Binder, targetOf } from "../effect.js";
import { mixTransforms, setAxes } from "../mix.js";

type ChildOf = ConstraintOf<"CHILD_OF">;

const LOCATION = ["use_location_x", "use_location_y", "use_location_z"] as const;
const ROTATION = ["use_rotation_x", "use_rotation_y", "use_rotation_z"] as const;
const SCALE = ["use_scale_x", "use_scale_y", "use_scale_z"] as const;

function usesEveryChannel(settings: ChildOf): boolean {
  for (let axis = 0; axis < 3; axis++) {
    if (!(settings[LOCATION[axis]] && settings[ROTATION[axis]] && settings[SCALE[axis]])) return false;
  }
  return true;
}

const angles = createVector();
const sizes = createVector();
const rotation = createMatrix();
const offset = createMatrix();

function dropUnusedChannels(m: Mat4, settings: ChildOf, order: EulerOrder): void {
  anglesOf(angles, m, order);
  axisLengths(sizes, m);
  for (let axis = 0; axis < 3; axis++) {
    if (!settings[LOCATION[axis]]) m[12 + axis] = 0;
    if (!settings[ROTATION[axis]]) angles[axis] = 0;
    if (!settings[SCALE[axis]]) sizes[axis] = 1;
  }
  setAxes(m, eulerToMatrix(rotation, angles, order), sizes);
}

/** `world = target × inverse_matrix × pose`: the target takes the place of the armature object. */
export const childOf: Binder<ChildOf> = (site, rig) => {
  const parent = targetOf(site);
  if (!parent) return undefined;
  const parentOrder = eulerOrderOf(rig, parent.bone === NONE ? objectNode(rig.skeleton, parent.object) : parent.bone);
  const ownOrder = eulerOrderOf(rig, site.bone);
  const inverse = site.settings.inverse_matrix ? fromRows(site.settings.inverse_matrix) : IDENTITY;
  const apply: Apply<ChildOf> = (owner, settings, target) => {
    mat4.copy(offset, inverse);
    if (!usesEveryChannel(settings)) {
      dropUnusedChannels(target, settings, parentOrder);
      dropUnusedChannels(offset, settings, ownOrder);
    }
    mat4.multiply(target, target, offset);
    mat4.multiply(target, target, owner);
    for (let axis = 0; axis < 3; axis++) if (!settings[LOCATION[axis]]) target[12 + axis] = owner[12 + axis];
    mat4.copy(owner, target);
  };
  return { target: parent, apply, givesWorld: true };
};

type ActionSettings = ConstraintOf<"ACTION">;
type NodeCurve = { readonly offset: number; readonly curve: Curve };

/** A rig can have thousands of these constraints on one action, so its curves are sorted by node once. */
const curvesByNode = oncePer((action: Action) => {
  const byNode = new Map<number, NodeCurve[]>(Array.from(action.nodes, (keyed) => [keyed, []]));
  for (const [i, slot] of action.slots.entries()) {
    byNode.get(nodeOfSlot(slot))?.push({ offset: slot % CHANNELS_A_NODE, curve: action.curves[i] });
  }
  return byNode;
});

const channels = new Float64Array(CHANNELS_A_NODE);
const basis = createMatrix();

/** Rotations are XYZ Euler angles, in degrees. */
function channelOf(target: Mat4, channel: ActionSettings["transform_channel"]): number {
  const axis = axisIn(channel);
  if (channel.startsWith("LOCATION")) return target[12 + axis];
  if (channel.startsWith("SCALE")) return axisLength(target, axis);
  return toDegrees(anglesOf(angles, target, "XYZ")[axis]);
}

function progress(settings: ActionSettings, target: Mat4): number {
  if (settings.use_eval_time) return settings.eval_time;
  const share = (channelOf(target, settings.transform_channel) - settings.min) / (settings.max - settings.min);
  return share > 0 ? Math.min(share, 1) : 0;
}

/** The target picks a frame, and the owner's basis in the action at that frame is mixed in. */
export const action: Binder<ActionSettings> = (site, rig) => {
  const played = site.resolveAction("action", site.settings.action);
  const needsTarget = !site.settings.use_eval_time || site.isKeyed("use_eval_time");
  const driver = needsTarget ? targetOf(site) : undefined;
  if (!played) return undefined;
  const armature = objectNode(rig.skeleton, ARMATURE);
  const ownCurves = curvesByNode(played).get(site.bone) ?? [];
  const objectCurves = curvesByNode(played).get(armature) ?? [];
  const modes = rig.baseChannels.rotationModes;
  const mayUseObject = site.settings.use_bone_object_action || site.isKeyed("use_bone_object_action");
  // Blender adds a stray half turn there.
  if (mayUseObject && modes[armature] === "QUATERNION") site.unmodelled("with an object action in quaternions");

  const apply: Apply<ActionSettings> = (owner, settings, target) => {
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
