import { LEAST_WEIGHT, weightTotals } from "../../../runtime/skin/vertex-weights.js";
import type { CauseDetector } from "../detector.js";
import { type Remainder, skinWithShares } from "../mistakes/mesh-edits.js";
import { type Mistake, naming, type SkinJob } from "../mistakes/mistake.js";

/** What happens to a vertex with no weights at all is a cause of its own. */
const totals = ({ rig, mesh }: SkinJob): Float32Array =>
  weightTotals(rig, mesh).map((total) => (total > LEAST_WEIGHT ? total : 1));

const asGiven = (remainder: Remainder, effect: string): Mistake => ({
  rare: remainder === "unmoved",
  skin: skinWithShares(totals, remainder),
  describe: naming("meshes", `Weights were not divided by their sum, so vertices ${effect}.`),
});

const FORMS = [
  asGiven("armature", "are scaled about the armature's origin"),
  asGiven("world", "are scaled about the world's origin"),
  asGiven("unmoved", "move too little or too far"),
];

export const weightsNotNormalized: CauseDetector = {
  code: "WEIGHTS_NOT_NORMALIZED",
  propose: ({ rig }) => (rig.meshes.length > 0 ? FORMS : []),
};
