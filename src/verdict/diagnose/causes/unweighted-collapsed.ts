import { LEAST_WEIGHT, weightTotals } from "../../../runtime/skin/vertex-weights.js";
import type { CauseDetector } from "../detector.js";
import { skinWithShares } from "../mistakes/mesh-edits.js";
import { type Mistake, naming, type SkinJob } from "../mistakes/mistake.js";

const weighted = ({ rig, mesh }: SkinJob): Float32Array =>
  weightTotals(rig, mesh).map((total) => (total > LEAST_WEIGHT ? 1 : 0));

const collapsed = (space: "armature" | "world"): Mistake => ({
  skin: skinWithShares(weighted, space),
  describe: naming("meshes", `Vertices without weights collapsed to the ${space}'s origin.`, { to: space }),
});

const toFirstBone: Mistake = {
  rare: true,
  skin: skinWithShares(weighted, "first bone"),
  describe: naming("meshes", "Vertices without weights follow the first bone.", { to: "first bone" }),
};

export const unweightedCollapsed: CauseDetector = {
  code: "UNWEIGHTED_COLLAPSED",
  propose: ({ rig }) =>
    rig.skeleton.count > 0 &&
    rig.meshes.some((mesh) => mesh.modifier && weightTotals(rig, mesh).some((total) => total <= LEAST_WEIGHT))
      ? [collapsed("armature"), collapsed("world"), toFirstBone]
      : [],
};
