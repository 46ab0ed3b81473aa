import { quote, quoteAll } from "../../../core/issues/wording.js";
import { CHANNELS_A_NODE, nodeOfSlot } from "../../../core/model/channels.js";
import type { Action } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import type { Rig } from "../../../core/model/rig.js";
import { sampleCurve } from "../../../runtime/animation/curve.js";
import type { CauseDetector, DetectorInput } from "../detector.js";
import { differs, fitHeldValues, type HeldValues, restValue } from "../mistakes/held-values.js";
import { type Mistake, naming } from "../mistakes/mistake.js";
import { rebuildBasis } from "../mistakes/pose-edits.js";

const MOST_ESTIMATED = 30;
const MOST_OTHER_ACTIONS = 3;

/** Writes, for each action, values into the channels that it does not key. */
function holding(valuesFor: (action: Action) => HeldValues): Omit<Mistake, "describe"> {
  const heldIn = oncePer((action: Action) => {
    const keyed = new Set(action.slots);
    const values = [...valuesFor(action)].filter(([slot]) => !keyed.has(slot));
    return { values, nodes: new Set(values.map(([slot]) => nodeOfSlot(slot))) };
  });
  return {
    channels(evaluation, { motion }) {
      if (motion?.kind !== "action") return;
      const { channels, bases } = evaluation.state;
      const { values, nodes } = heldIn(motion);
      for (const [slot, value] of values) channels[slot] = value;
      for (const node of nodes) if (node < bases.at.length) rebuildBasis(evaluation, node);
    },
  };
}

/** Resetting the pose between actions is what loses these values, so that is not advised. */
export const describeAtRest: Mistake["describe"] = (affected) => ({
  ...naming("bones", "Channels that the action does not key are at rest, and not as the rig has them.", {
    held: "rest",
  })(affected),
  fix: "Key these channels in every action, or use Pose > Apply > Apply Pose as Rest Pose if they should always be so.",
});

/** The rest values of the bones' channels that the rig has posed. */
export function valuesAtRest({ skeleton, baseChannels: { channels } }: Rig): HeldValues {
  const posed = [...channels.subarray(0, skeleton.count * CHANNELS_A_NODE).keys()].filter(
    (slot) => channels[slot] !== restValue(slot),
  );
  return new Map(posed.map((slot) => [slot, restValue(slot)]));
}

export const valuesAt = ({ curves, slots }: Action, frame: number): HeldValues =>
  new Map(curves.map((curve, i) => [slots[i], sampleCurve(curve, frame)]));

function leftBy(other: Action, frame: number): Mistake {
  const message = `Channels that the action does not key have the values of ${quote(other.name)} at frame ${frame}.`;
  return {
    rare: true,
    ...holding(() => valuesAt(other, frame)),
    describe: naming("bones", message, { held: "action", action: other.name, frame }),
  };
}

function fitted(input: DetectorInput): Mistake {
  const valuesOf = oncePer((action: Action) => fitHeldValues(input, action));
  const { bones: entries } = input.rig.skeleton;
  return {
    rare: true,
    ...holding(valuesOf),
    describe(affected) {
      const { motions } = affected;
      const held = motions.flatMap((motion) => (motion.kind === "action" ? [...valuesOf(motion)] : []));
      if (held.length > 0 && held.every(([slot, value]) => !differs(restValue(slot), value)))
        return describeAtRest(affected);
      const bones = [...new Set(held.map(([slot]) => entries[nodeOfSlot(slot)].name))];
      const actions = motions.map(({ name }) => name);
      const message = `In ${quoteAll(actions, 5)}, unkeyed channels of ${quoteAll(bones, 5)} hold other values than the rig's.`;
      return { message, details: { held: "other values", bones } };
    },
  };
}

export const unkeyedChannelsDiffer: CauseDetector = {
  code: "UNKEYED_CHANNELS_DIFFER",
  propose(input) {
    const { rig, motions, references, estimate } = input;
    if (!motions.some(({ kind }) => kind === "action")) return [];
    const others = [...rig.motions.values()].filter(
      (motion): motion is Action => motion.kind === "action" && motion.name !== motions[0].name,
    );
    const leftovers = others
      .slice(0, MOST_ESTIMATED)
      .flatMap((other) => [leftBy(other, other.lastFrame), leftBy(other, other.firstFrame)]);
    const likeliest = leftovers.map((form) => ({ form, misfit: estimate(form) })).sort((a, b) => a.misfit - b.misfit);
    return [
      { ...holding(() => valuesAtRest(rig)), describe: describeAtRest },
      ...likeliest.slice(0, MOST_OTHER_ACTIONS).map(({ form }) => form),
      ...(references.some(({ bones }) => bones.length > 0) ? [fitted(input)] : []),
    ];
  },
};
