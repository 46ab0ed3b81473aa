// Rotations that go the long way round between two keys. Blender follows the curves; an engine takes the short way.

import type { IssueList } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";
import { toDegrees } from "../../core/math/numbers.js";
import { rotationChannel, slotOf } from "../../core/model/channels.js";
import type { Action, Curve } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { keyValue, sampleCurve } from "../../runtime/animation/curve.js";

interface Flip {
  readonly from: number;
  readonly to: number;
  readonly degrees: number;
}

/** A turn of just half a circle has no long way. */
const PAST_HALF = Math.PI + 0.02;

const flipAt = ({ frames }: Curve, key: number, angle: number): Flip => ({
  from: frames[key],
  to: frames[key + 1],
  degrees: Math.round(toDegrees(angle)),
});

/** A constant key holds, and then jumps. */
const holds = (curve: Curve, key: number): boolean =>
  sampleCurve(curve, (curve.frames[key] + curve.frames[key + 1]) / 2) === keyValue(curve, key);

/** `parts` are w, x, y and z: each a curve, or the value of a channel without one. */
function quaternionFlip(parts: readonly (Curve | number)[]): Flip | undefined {
  const curves = parts.filter((part) => typeof part !== "number");
  const densest = curves.reduce((most, curve) => (curve.frames.length > most.frames.length ? curve : most));
  const valueAt = (part: Curve | number, key: number): number => {
    if (typeof part === "number") return part;
    return part.frames[key] === densest.frames[key] ? keyValue(part, key) : sampleCurve(part, densest.frames[key]);
  };
  for (let key = 0; key + 1 < densest.frames.length; key++) {
    let [dot, before, after] = [0, 0, 0];
    for (const part of parts) {
      const from = valueAt(part, key);
      const to = valueAt(part, key + 1);
      dot += from * to;
      before += from * from;
      after += to * to;
    }
    if (dot >= 0) continue;
    const angle = 2 * Math.acos(Math.max(-1, dot / Math.sqrt(before * after)));
    const isHeld = curves.every((curve) => curve.frames[key + 1] !== densest.frames[key + 1] || holds(curve, key));
    if (angle > PAST_HALF && !isHeld) return flipAt(densest, key, angle);
  }
  return undefined;
}

/** An angle that was wrapped to ±180°. A key outside that range, or a whole turn, is taken as meant. */
function eulerFlip(curve: Curve): Flip | undefined {
  for (let key = 0; key + 1 < curve.frames.length; key++) {
    const from = keyValue(curve, key);
    const to = keyValue(curve, key + 1);
    const angle = Math.abs(to - from);
    const isWrapped = Math.max(Math.abs(from), Math.abs(to)) <= PAST_HALF && Math.abs(angle - 2 * Math.PI) > 1e-4;
    if (angle > PAST_HALF && isWrapped && !holds(curve, key)) return flipAt(curve, key, angle);
  }
  return undefined;
}

export function checkRotationFlips({ skeleton, objects, baseChannels }: Rig, action: Action, issues: IssueList): void {
  const bySlot = new Map(action.curves.map((curve, i) => [action.slots[i], curve]));
  for (const node of action.nodes) {
    const channel = rotationChannel(baseChannels.rotationModes[node]);
    if (channel === "rotation_axis_angle") continue;
    const slots = Array.from({ length: channel === "rotation_euler" ? 3 : 4 }, (_, i) => slotOf(node, channel) + i);
    const curves = slots.flatMap((slot) => bySlot.get(slot) ?? []);
    if (curves.length === 0) continue;
    const flip =
      channel === "rotation_euler"
        ? curves.map(eulerFlip).find(Boolean)
        : quaternionFlip(slots.map((slot) => bySlot.get(slot) ?? baseChannels.channels[slot]));
    if (!flip) continue;
    const { name } = skeleton.bones[node] ?? objects[node - skeleton.count];
    const fix = channel === "rotation_euler" ? "Use the Discontinuity (Euler) Filter" : "Negate one key's quaternion";
    const message = `In ${quote(action.name)}, ${quote(name)} turns ${flip.degrees}° between frames ${flip.from} and ${flip.to}, where ${360 - flip.degrees}° would do. ${fix}, or add a key between them.`;
    const place = { pointer: action.pointer, action: action.name, frame: flip.from };
    issues.add("ROTATION_FLIP", message, { ...place, [node < skeleton.count ? "bone" : "object"]: name }, String(node));
  }
}
