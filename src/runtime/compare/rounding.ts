// Where float32 rounding decides Blender's own pose, nothing could match ours. There the other side's is accepted.
import { vec3 } from "gl-matrix";
import type { Constraint } from "../../../schemas/constraints.js";
import { getAxis, scaleAxis } from "../../core/math/axes.js";
import { copyTranslation, createVector, inverseOf, pointAlongY, product } from "../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../core/math/numbers.js";
import { slotOf } from "../../core/model/channels.js";
import type { Moment } from "../../core/model/motion.js";
import type { Reference } from "../../core/model/reference.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { axisIn, normalize, squareTo } from "../constraints/aim.js";
import { isLive } from "../constraints/site.js";
import type { Evaluator } from "../evaluate/evaluator.js";
import type { Posed } from "./pose-differences.js";

const AIMING = ["DAMPED_TRACK", "LOCKED_TRACK", "TRACK_TO", "STRETCH_TO"] as const;
type Aiming = Extract<Constraint, { type: (typeof AIMING)[number] }>;

const aims = (constraint: Constraint): constraint is Aiming =>
  (AIMING as readonly string[]).includes(constraint.type) && isLive(constraint);

/** A bone's head is off by about this share of the largest distance from the origin that went into it. */
const HEAD_ROUNDING = 8 * FLOAT32_EPSILON;
/** Blender's curves are good to about this much. */
const CURVE_ROUNDING = 2e-6;
/** A smaller doubt, in radians, is within the default tolerance. */
const LEAST_DOUBT = 1e-3;

const [head, aim, axis, other] = [createVector(), createVector(), createVector(), createVector()];

/** About how many radians rounding may turn a bone through this constraint. From 1 on it may point anywhere. */
export function doubtOfAim({ rig, pose }: Posed, bone: number, constraint: Constraint): number {
  if (!aims(constraint)) return 0;
  const { skeleton, objects } = rig;
  const { target = objects[ARMATURE].name, subtarget, head_tail } = constraint;
  const [{ at }, armatureToWorld] = [pose.boneToArmature, pose.objectToWorld.at[ARMATURE]];
  const object = objects.findIndex(({ name }) => name === target);
  const targetBone = object === ARMATURE ? skeleton.lookup.find(subtarget ?? "") : NONE;
  if (object < 0 || targetBone === bone || (object === ARMATURE && targetBone < 0)) return 0;
  const inWorld = (out: Float64Array, of: number, along = 0): vec3 =>
    vec3.transformMat4(out, pointAlongY(out, at[of], along), armatureToWorld);
  if (object === ARMATURE) inWorld(aim, targetBone, head_tail && head_tail * skeleton.lengths[targetBone]);
  else pointAlongY(aim, pose.objectToWorld.at[object], 0);
  vec3.subtract(aim, aim, inWorld(head, bone));
  let reach = 0;
  for (let each = bone; each !== NONE; each = skeleton.parents[each])
    reach = Math.max(reach, vec3.length(inWorld(head, each)));
  if (constraint.type !== "LOCKED_TRACK") return (HEAD_ROUNDING * reach) / vec3.length(aim) || 0;
  // It turns only about its locked axis, so only the distance from that axis steers it.
  normalize(getAxis(axis, product(armatureToWorld, at[bone]), axisIn(constraint.lock_axis)));
  return (HEAD_ROUNDING * reach) / squareTo(aim, axis) || 0;
}

/** By bone, how far rounding may turn it in the evaluator's pose, where that is far enough to matter. */
function doubtsOf(evaluator: Evaluator, { motion }: Moment): Map<number, number> {
  const { rig, state } = evaluator;
  const { bones, pins } = rig.skeleton;
  const doubts = new Map<number, number>();
  const add = (bone: number, doubt: number): unknown =>
    doubt > (doubts.get(bone) ?? LEAST_DOUBT) && doubts.set(bone, doubt);
  if (motion?.kind === "clip") return doubts;
  for (let bone = 0; rig.schedule && bone < bones.length; bone++)
    for (const each of pins.has(bone) ? [] : (bones[bone].constraints ?? []))
      add(bone, doubtOfAim(evaluator, bone, each));
  for (const node of motion?.nodes ?? []) {
    if (node >= bones.length || rig.baseChannels.rotationModes[node] !== "QUATERNION") continue;
    const [at, { channels }] = [slotOf(node, "rotation_quaternion"), state];
    const square = channels[at] ** 2 + channels[at + 1] ** 2 + channels[at + 2] ** 2 + channels[at + 3] ** 2;
    add(node, CURVE_ROUNDING / Math.sqrt(square));
  }
  return doubts;
}

/**
 * Brings the evaluator to the reference's moment, and pins each bone in doubt to the reference's axes, if they are within
 * that doubt of its own. Returns those bones.
 */
export function evaluateAsRounded(evaluator: Evaluator, { moment, bones }: Reference): number[] {
  const { boneToArmature, objectToWorld } = evaluator.evaluate(moment);
  const doubts = doubtsOf(evaluator, moment);
  const pinned: number[] = [];
  for (const { bone, output, value } of doubts.size > 0 ? bones : []) {
    const doubt = doubts.get(bone);
    if (doubt === undefined || (output !== "matrix" && output !== "matrix_world")) continue;
    const own = boneToArmature.at[bone];
    const pin = output === "matrix" ? value.slice() : product(inverseOf(objectToWorld.at[ARMATURE]), value);
    const stretches = evaluator.rig.skeleton.bones[bone].constraints?.some(({ type }) => type === "STRETCH_TO");
    const isWithinDoubt = [0, 1, 2].every((each) => {
      const [ours, theirs] = [normalize(getAxis(axis, own, each)), normalize(getAxis(other, pin, each))];
      if (theirs > 0 && !(stretches && Math.abs(theirs - ours) <= doubt * ours)) scaleAxis(pin, each, ours / theirs);
      return doubt >= 1 || vec3.distance(axis, other) <= 2 * doubt;
    });
    if (!isWithinDoubt) continue;
    copyTranslation(pin, own);
    evaluator.state.pins = new Map([...evaluator.state.pins, [bone, pin]]);
    evaluator.solve();
    pinned.push(bone);
  }
  return pinned;
}
