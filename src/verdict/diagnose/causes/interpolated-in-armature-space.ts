import type { Motion } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import type { Rig } from "../../../core/model/rig.js";
import { blendMatrices } from "../../../runtime/constraints/blend.js";
import type { CauseDetector } from "../detector.js";
import {
  type Bracket,
  betweenKeys,
  blendEach,
  blendParts,
  bracketAmong,
  bracketEvery,
  type MatrixBlend,
} from "../mistakes/between-keys.js";
import { type Mistake, saying } from "../mistakes/mistake.js";

const blendEntries: MatrixBlend = (out, from, to, t) => {
  for (let i = 0; i < 16; i++) out[i] = from[i] + t * (to[i] - from[i]);
};

const BLENDS: [string, MatrixBlend][] = [
  ["by polar decomposition", blendMatrices],
  ["entry by entry", blendEntries],
  ["as location, rotation and scale", blendParts],
];

/** Between the frames at which anything has a key. */
const bracketByKeys = oncePer(({ fps }: Rig): ((motion: Motion, frame: number) => Bracket) => {
  const framesOf = oncePer((motion: Motion): Float64Array => {
    const lists =
      motion.kind === "action"
        ? motion.curves.map(({ frames }) => frames)
        : motion.tracks.map(({ seconds }) => seconds.map((time) => time * fps));
    const frames = new Set<number>();
    for (const list of lists) for (const frame of list) frames.add(frame);
    return Float64Array.from(frames).sort();
  });
  return (motion, frame) => bracketAmong(framesOf(motion), frame);
});

const formsOf = (between: string, bracket: (motion: Motion, frame: number) => Bracket): Mistake[] =>
  BLENDS.map(([blended, blend]) => ({
    rare: blend === blendParts,
    between: betweenKeys(bracket, (evaluation, earlier, t) => blendEach(evaluation, earlier, t, blend)),
    describe: saying(`Between ${between}, the bones' armature-space matrices were blended ${blended}.`, {
      between,
      blended,
    }),
  }));

export const interpolatedInArmatureSpace: CauseDetector = {
  code: "INTERPOLATED_IN_ARMATURE_SPACE",
  propose: ({ motions, references, problem }) => [
    ...(motions.length > 0 ? formsOf("keys", bracketByKeys(problem.rig)) : []),
    ...(references.some(({ moment }) => moment.motion && !Number.isInteger(moment.frame))
      ? formsOf("whole frames", bracketEvery(1))
      : []),
  ],
};
