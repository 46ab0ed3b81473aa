import { vec3 } from "gl-matrix";
import { figure, quoteAll } from "../../../core/issues/wording.js";
import { createVector, type Vec3 } from "../../../core/math/matrix.js";
import type { Motion } from "../../../core/model/motion.js";
import { cached } from "../cached.js";
import type { CauseDetector } from "../detector.js";
import { surveysOf } from "../export/channel-survey.js";
import { type Channel, type ChannelEdit, channelDetails, channelsOf, numbersOf } from "../export/channels.js";
import type { ExportedFile } from "../export/exported-file.js";
import type { Mistake } from "../mistakes/mistake.js";

/** What is scaled: a joint's whole translation, or only its way from its rest. */
type Origin = "parent" | "rest";

interface Scaled {
  readonly channel: Channel;
  readonly origin: Vec3;
  readonly factor: number;
  readonly moves: boolean;
}

/** Outside this range a factor is a track that is missing, or rounding. */
const LEAST_FACTOR = 1e-4;
const SAME_FACTOR = 2e-3;

/** The wrong translations that one factor each, found by least squares, puts right. The worst comes first. */
function scaledTranslations(file: ExportedFile, motion: Motion, from: Origin): Scaled[] {
  const { wrong, samples } = surveysOf(file)(motion);
  const { restToParent } = file.pairing.exported.rig.skeleton;
  return wrong.flatMap(({ channel, wantedTravel }): Scaled[] => {
    if (channel.kind !== "translation") return [];
    const origin = from === "rest" ? restToParent.at[channel.joint].slice(12, 15) : createVector();
    const offsetIn = (values: Float64Array) => vec3.subtract(createVector(), numbersOf(channel, values), origin);
    const pairs = samples.map(({ wanted, stored }) => [offsetIn(wanted), offsetIn(stored)]);
    const sumOf = (side: number): number => pairs.reduce((sum, pair) => sum + vec3.dot(pair[0], pair[side]), 0);
    const factor = sumOf(1) / sumOf(0);
    const fits = ([wanted, stored]: vec3[]): boolean =>
      channel.reach * vec3.distance(vec3.scale(createVector(), wanted, factor), stored) <= file.tolerance;
    const isScaled = factor > LEAST_FACTOR && Math.abs(factor - 1) > SAME_FACTOR && pairs.every(fits);
    return isScaled ? [{ channel, origin, factor, moves: Math.max(...wantedTravel) > file.tolerance }] : [];
  });
}

function scaling(file: ExportedFile, from: Origin, factor: number): Mistake {
  const editsOf = cached((motion: Motion) =>
    scaledTranslations(file, motion, from)
      .filter((each) => Math.abs(each.factor / factor - 1) < 10 * SAME_FACTOR)
      .map(({ channel, origin }): ChannelEdit => ({ channel, edit: (out) => vec3.lerp(out, origin, out, factor) })),
  );
  return {
    ...channelsOf(file).editing(editsOf),
    describe({ motions }) {
      const channels = motions.flatMap(editsOf).map(({ channel }) => channel);
      const names = [...new Set(channels.map(({ name }) => name))];
      const what = from === "rest" ? "move from their rest by" : "are";
      return {
        message: `The translation keys of ${quoteAll(names, 5)} ${what} ${figure(factor)} times what they should, while the mesh has the right size.`,
        details: { ...channelDetails(channels), factor: Number(factor.toPrecision(4)) },
      };
    },
  };
}

export const translationScaled: CauseDetector = {
  code: "TRANSLATION_SCALED",
  propose({ problem: { file }, motions }) {
    if (!file || motions.length === 0) return [];
    return (["parent", "rest"] as const).flatMap((from) => {
      const [worst, ...others] = motions.flatMap((motion) => scaledTranslations(file, motion, from));
      // One joint that stands still in another place shows no unit.
      const isBorneOut =
        worst?.moves ||
        others.some(
          ({ channel, factor }) => channel !== worst.channel && Math.abs(factor / worst.factor - 1) < SAME_FACTOR,
        );
      return isBorneOut ? scaling(file, from, worst.factor) : [];
    });
  },
};
