import { quote, quoteAll } from "../../../core/issues/wording.js";
import { CHANNELS_A_NODE, nodeOfSlot } from "../../../core/model/channels.js";
import type { Action } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import { sampleCurve } from "../../../runtime/animation/curve.js";
import { SourceActions } from "../../pairing/clips/source-actions.js";
import { cached } from "../cached.js";
import type { CauseDetector, DetectorInput } from "../detector.js";
import { differs, fitHeldValues, type HeldValues, restValue } from "../mistakes/held-values.js";
import { type Mistake, naming, saying, withFix } from "../mistakes/mistake.js";
import { rebuildBasis } from "../mistakes/pose-edits.js";
import type { Problem } from "../problem.js";

const MOST_ESTIMATED = 30;
const MOST_OTHER_ACTIONS = 3;

/** The values that an exporter may rightly give to the channels that an action does not key, the saved ones first. */
const rightChoicesOf = cached((rig: Rig): HeldValues[] => {
  const choices = new SourceActions(rig).unkeyedChoices.filter(({ size }) => size > 0);
  const slots = choices.flatMap((choice) => [...choice.keys()]);
  const saved = new Map(slots.map((slot) => [slot, rig.baseChannels.channels[slot]]));
  return choices.length > 0 ? [saved, ...choices.map((choice) => new Map([...saved, ...choice]))] : [];
});

/** Writes, for each action, values into the channels that it does not key. */
function holding({ file, rig }: Problem, valuesFor: (action: Action) => HeldValues): Omit<Mistake, "describe"> {
  const heldIn = cached((action: Action) => {
    const keyed = new Set(action.slots);
    const values = [...valuesFor(action)].filter(([slot]) => !keyed.has(slot));
    return { values, nodes: new Set(values.map(([slot]) => nodeOfSlot(slot))) };
  });
  const isRight = ([slot, value]: [number, number]): boolean =>
    !differs(rig.baseChannels.channels[slot], value) ||
    rightChoicesOf(rig).some((choice) => !differs(choice.get(slot) ?? rig.baseChannels.channels[slot], value));
  return {
    channels(evaluation, { motion }) {
      if (motion?.kind !== "action") return;
      const { channels, bases } = evaluation.state;
      const { values, nodes } = heldIn(motion);
      for (const [slot, value] of values) channels[slot] = value;
      for (const node of nodes) if (node < bases.at.length) rebuildBasis(evaluation, node);
    },
    isPermitted: (motion) => file !== undefined && motion?.kind === "action" && heldIn(motion).values.every(isRight),
  };
}

/** Resetting the pose between actions is what loses these values, so that is not advised. */
const describeAtRest: Mistake["describe"] = (affected) => ({
  ...naming("bones", "Channels that the action does not key are at rest, and not as the rig has them.", {
    held: "rest",
  })(affected),
  fix: "Key these channels in every action, or use Pose > Apply > Apply Pose as Rest Pose if they should always be so.",
});

function atRest(problem: Problem): Mistake {
  const { skeleton, baseChannels } = problem.rig;
  const values = new Map<number, number>();
  for (let slot = 0; slot < skeleton.count * CHANNELS_A_NODE; slot++) {
    if (baseChannels.channels[slot] !== restValue(slot)) values.set(slot, restValue(slot));
  }
  return { ...holding(problem, () => values), describe: describeAtRest };
}

function leftBy(problem: Problem, other: Action, frame: number): Mistake {
  const values = new Map(other.curves.map((curve, i) => [other.slots[i], sampleCurve(curve, frame)]));
  const message = `Channels that the action does not key have the values of ${quote(other.name)} at frame ${frame}.`;
  return {
    rare: true,
    ...holding(problem, () => values),
    describe: naming("bones", message, { held: "action", action: other.name, frame }),
  };
}

function fitted(input: DetectorInput): Mistake {
  const valuesOf = cached((action: Action) => fitHeldValues(input, action));
  const { bones: entries } = input.rig.skeleton;
  return {
    rare: true,
    ...holding(input.problem, valuesOf),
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

/** The pairing chose among the right values for unkeyed channels, and another mistake may have misled it. */
const rightForms = (problem: Problem): Mistake[] =>
  rightChoicesOf(problem.rig).map((choice) => ({
    ...holding(problem, () => choice),
    describe: saying("Channels that the action does not key have other values that are right too."),
  }));

/** The action was exported while other motions played beneath it. A later one covers an earlier one, and all cover `rest`. */
function playedOver(problem: Problem, others: readonly Action[], rest: HeldValues): Mistake {
  const held = holding(problem, () => rest);
  const keyedBy = cached(({ slots }: Action) => new Set(slots));
  const names = others.map(({ name }) => name);
  const mistake: Mistake = {
    rare: true,
    channels(evaluation, moment) {
      const { motion, frame = 0 } = moment;
      if (motion?.kind !== "action") return;
      held.channels?.(evaluation, moment);
      for (const { curves, slots, nodes } of others) {
        for (const [i, slot] of slots.entries()) {
          if (!keyedBy(motion).has(slot)) evaluation.state.channels[slot] = sampleCurve(curves[i], frame);
        }
        for (const node of nodes) rebuildBasis(evaluation, node);
      }
    },
    describe: naming(
      "bones",
      `Channels that the action does not key move as in ${quoteAll(names, 3)}, which played beneath it.`,
      { held: "NLA", beneath: names },
    ),
  };
  const inFbx = problem.file?.format === "fbx" ? ", or turn off Animation > All Actions in the FBX exporter" : "";
  return withFix(mistake, `Mute the NLA tracks before exporting${inFbx}, or key these channels in every action.`);
}

function overNla(problem: Problem): Mistake[] {
  const { document, motions } = problem.rig;
  const ofKind = (kind: string): Action[] =>
    (document.actions ?? []).flatMap((entry) => {
      const motion = motions.get(entry.name);
      return entry.kind === kind && motion?.kind === "action" ? motion : [];
    });
  const tracks = ofKind("NLA");
  const stacks = [...(tracks.length > 1 ? [tracks] : []), ...[...ofKind("SCENE"), ...tracks].map((one) => [one])];
  const [saved = new Map(), ...others] = rightChoicesOf(problem.rig);
  return [saved, ...others]
    .flatMap((rest) => stacks.map((stack) => playedOver(problem, stack, rest)))
    .slice(0, MOST_ESTIMATED);
}

export const unkeyedChannelsDiffer: CauseDetector = {
  code: "UNKEYED_CHANNELS_DIFFER",
  propose(input) {
    const { rig, motions, references, estimate, problem } = input;
    if (!motions.some(({ kind }) => kind === "action")) return [];
    const others = [...rig.motions.values()].filter(
      (motion): motion is Action => motion.kind === "action" && motion.name !== motions[0].name,
    );
    const leftovers = others
      .slice(0, MOST_ESTIMATED)
      .flatMap((other) => [leftBy(problem, other, other.lastFrame), leftBy(problem, other, other.firstFrame)]);
    const likeliest = [...leftovers, ...(problem.file ? overNla(problem) : [])]
      .map((form) => ({ form, misfit: estimate(form) }))
      .sort((a, b) => a.misfit - b.misfit);
    return [
      ...(problem.file ? rightForms(problem) : []),
      atRest(problem),
      ...likeliest.slice(0, MOST_OTHER_ACTIONS).map(({ form }) => form),
      ...(references.some(({ bones }) => bones.length > 0) ? [fitted(input)] : []),
    ];
  },
};
