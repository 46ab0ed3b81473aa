import { counted } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { deformingGroups, influenceCounts, LEAST_WEIGHT, weightTotals } from "../../../runtime/skin/vertex-weights.js";
import type { CauseDetector } from "../detector.js";
import { editSkinned, skinWithShares } from "../mistakes/mesh-edits.js";
import { type Mistake, naming, type SkinJob } from "../mistakes/mistake.js";

const USUAL_LIMITS = [4, 3, 2, 1, 8, 6, 5];

/** Which weights stay. Of equal ones, Blender's glTF exporter keeps the earlier. */
type Kept = "largest" | "largest, the later of equal ones" | "first";

/** The weights with all but `most` a vertex set to zero, and those too small to export. Masks stay as they are. */
function cutWeights(mesh: Mesh, rig: Rig, most: number, kept: Kept): Float32Array {
  const { offsets, groups } = mesh.weights;
  const deforms = deformingGroups(rig, mesh);
  const values = mesh.weights.values.slice();
  const live: number[] = [];
  for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
    live.length = 0;
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      if (!deforms[groups[i]]) continue;
      if (values[i] > LEAST_WEIGHT) live.push(i);
      else values[i] = 0;
    }
    if (live.length <= most) continue;
    if (kept !== "first") live.sort((a, b) => values[b] - values[a] || (kept === "largest" ? a - b : b - a));
    for (let i = most; i < live.length; i++) values[live[i]] = 0;
  }
  return values;
}

export function truncatedTo(most: number, kept: Kept = "largest"): Mistake {
  return {
    rare: kept !== "largest" || most > 4,
    rig: editSkinned((mesh, rig) => ({ weights: { ...mesh.weights, values: cutWeights(mesh, rig, most, kept) } })),
    describe: naming("meshes", `Each vertex kept at most ${counted(most, "weight")}: the ${kept}.`, {
      influences: most,
      kept,
    }),
  };
}

/** The weights were normalised before the cut, and not after it. */
function truncatedShort(most: number): Mistake {
  const before = new WeakMap<Mesh["positions"], Float32Array>();
  const shares = ({ rig, mesh }: SkinJob): Float32Array => {
    const whole = before.get(mesh.positions);
    return weightTotals(rig, mesh).map((total, vertex) => (whole && total > 0 ? total / whole[vertex] : 1));
  };
  return {
    rare: true,
    rig(rig) {
      for (const mesh of rig.meshes) before.set(mesh.positions, weightTotals(rig, mesh));
      return truncatedTo(most).rig?.(rig) ?? rig;
    },
    skin: skinWithShares(shares, "armature"),
    describe: naming("meshes", `Each vertex kept at most ${counted(most, "weight")}, which then no longer sum to 1.`, {
      influences: most,
      kept: "largest",
      normalized: false,
    }),
  };
}

const withoutTinyWeights: Mistake = {
  rig: truncatedTo(Infinity).rig,
  describe: naming("meshes", `Weights of ${LEAST_WEIGHT} or less were dropped.`, { least_weight: LEAST_WEIGHT }),
};

export const influencesTruncated: CauseDetector = {
  code: "INFLUENCES_TRUNCATED",
  propose({ result }) {
    const { rig } = result.comparisons[0].prediction;
    // Counted on the rig as the result varies it, since that may bring more bones into play.
    const most = rig.meshes.reduce(
      (soFar, mesh) => influenceCounts(rig, mesh).reduce((a, b) => Math.max(a, b), soFar),
      0,
    );
    const limits = USUAL_LIMITS.filter((limit) => limit < most);
    const oddForms = (limit: number): Mistake[] => [
      truncatedTo(limit, "largest, the later of equal ones"),
      truncatedTo(limit, "first"),
      truncatedShort(limit),
    ];
    return [
      ...(rig.meshes.some(({ weights }) => weights.values.some((value) => value > 0 && value <= LEAST_WEIGHT))
        ? [withoutTinyWeights]
        : []),
      ...limits.map((limit) => truncatedTo(limit)),
      ...limits.filter((limit) => limit <= 4).flatMap(oddForms),
    ];
  },
};
