import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import { nodeOfSlot } from "../../../core/model/channels.js";
import type { Action, Curve } from "../../../core/model/motion.js";
import { keyValue, sampleCurve } from "../../../runtime/animation/curve.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import type { RigDetector } from "../detector.js";
import { blendParts, bracketAmong } from "../mistakes/between-keys.js";
import type { Evaluation } from "../mistakes/evaluation.js";
import { type Mistake, naming } from "../mistakes/mistake.js";
import { rebuildBasis } from "../mistakes/pose-edits.js";

function straightValue(curve: Curve, frame: number): number {
  const keys = bracketAmong(curve.frames, frame);
  if (!keys) return sampleCurve(curve, frame);
  const key = keyAtOrBefore(curve.frames, frame);
  const t = (frame - keys[0]) / (keys[1] - keys[0]);
  return (1 - t) * keyValue(curve, key) + t * keyValue(curve, key + 1);
}

function playStraight(evaluation: Evaluation, { curves, slots, nodes }: Action, frame: number): void {
  for (const [i, curve] of curves.entries()) evaluation.state.channels[slots[i]] = straightValue(curve, frame);
  for (const node of nodes) rebuildBasis(evaluation, node);
}

/** For each node, the indices of its curves. */
function curvesByNode({ slots, nodes }: Action): Map<number, number[]> {
  const byNode = new Map(Array.from(nodes, (node): [number, number[]] => [node, []]));
  for (const [i, slot] of slots.entries()) byNode.get(nodeOfSlot(slot))?.push(i);
  return byNode;
}

const earlier: Mat4 = createMatrix();

/** Each node is sampled wherever one of its curves has a key, and blended as an engine does it. */
function playAsEngine(evaluation: Evaluation, action: Action, frame: number): void {
  const { curves, slots } = action;
  const { channels, bases } = evaluation.state;
  playStraight(evaluation, action, frame);
  for (const [node, own] of curvesByNode(action)) {
    let [before, after] = [-Infinity, Infinity];
    for (const i of own) {
      const keys = bracketAmong(curves[i].frames, frame);
      if (keys) [before, after] = [Math.max(before, keys[0]), Math.min(after, keys[1])];
    }
    if (after === Infinity) continue;
    for (const key of [before, after]) {
      earlier.set(bases.at[node]);
      for (const i of own) channels[slots[i]] = sampleCurve(curves[i], key);
      rebuildBasis(evaluation, node);
    }
    blendParts(bases.at[node], earlier, bases.at[node], (frame - before) / (after - before));
  }
}

const played = (play: typeof playStraight, message: string): Mistake => ({
  channels(evaluation, { motion, frame = 0 }) {
    if (motion?.kind === "action") play(evaluation, motion, frame);
  },
  describe: naming("bones", message),
});

const FORMS = [
  played(playStraight, "Each curve's keys were joined by straight lines."),
  played(
    playAsEngine,
    "Only the keys were exported, and they are blended linearly, with rotations along the shorter arc.",
  ),
];

export const keysAsLinear: RigDetector = {
  code: "KEYS_AS_LINEAR",
  propose: ({ motions }) => (motions.some(({ kind }) => kind === "action") ? FORMS : []),
};
