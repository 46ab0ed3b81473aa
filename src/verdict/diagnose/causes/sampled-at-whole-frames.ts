import type { CauseDetector } from "../detector.js";
import { linearBetweenFrames } from "../mistakes/between-keys.js";
import { type Mistake, saying, withFix } from "../mistakes/mistake.js";

const sampledEvery = (step: number): Mistake => ({
  rare: step > 1,
  between: linearBetweenFrames(step),
  describe: saying(
    `The motion was sampled ${step > 1 ? `every ${step} frames` : "at each whole frame"}, and is blended linearly in between.`,
    { step },
  ),
});

const atEachFrame = sampledEvery(1);
const sparser = [2, 3, 4, 5].map((step) => withFix(sampledEvery(step), "Sample the motion at every frame."));

export const sampledAtWholeFrames: CauseDetector = {
  code: "SAMPLED_AT_WHOLE_FRAMES",
  propose: ({ motions }) => (motions.length > 0 ? [atEachFrame, ...sparser] : []),
};
