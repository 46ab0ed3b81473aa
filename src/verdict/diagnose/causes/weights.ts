// Mistakes about which weights count, and what they sum to.
import { counted, quoteAll } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { influenceCounts, LEAST_WEIGHT, weightTotals } from "../../../runtime/skin/vertex-weights.js";
import { naming, saying } from "../fault.js";
import { editModifiers, keepWeights, type Remainder, skinWithShares } from "../mistakes/mesh-edits.js";
import { type Mistake, rare, type SkinJob, type Stages } from "../mistakes/mistake.js";
import { withSkeleton } from "../mistakes/pose-edits.js";
import type { Detectors, RigDetectors } from "../search/detector.js";

const groupsOnly: Mistake = {
  rig(rig) {
    const bones = rig.skeleton.bones.map((bone) => ({ ...bone, use_envelope_multiply: false }));
    return editModifiers({ usesEnvelopes: false, usesGroups: true })(withSkeleton(rig, { bones }));
  },
  describe: naming("meshes", "The vertices were skinned by their groups alone, without the bones' envelopes."),
};

const unmasked: Mistake = {
  rig: editModifiers({ maskGroup: NONE }),
  describe: naming(
    "meshes",
    "The vertices were skinned in full, whatever their weight in the modifier's vertex group.",
  ),
};

/** Settings of the bones and the modifier that decide what a vertex's weights come to. */
export const WEIGHT_RULES: RigDetectors = {
  ENVELOPES_IGNORED: ({ rig: { meshes, skeleton } }) =>
    meshes.some(({ modifier }) => modifier?.usesEnvelopes) || skeleton.bones.some((bone) => bone.use_envelope_multiply)
      ? [groupsOnly]
      : [],
  MODIFIER_MASK_IGNORED: ({ rig }) =>
    rig.meshes.some(({ modifier }) => modifier && modifier.maskGroup !== NONE) ? [unmasked] : [],
  NON_DEFORMING_BONES_USED({ rig: { meshes, skeleton } }) {
    const weighted = meshes.flatMap(({ weights, groupBones }) =>
      [...new Set(weights.groups)].map((at) => groupBones[at]),
    );
    const bones = [...new Set(weighted)].flatMap((bone) =>
      skeleton.deforms[bone] === 0 ? skeleton.bones[bone].name : [],
    );
    const describe = saying(`The weights of ${quoteAll(bones, 5)} were used, though Deform is off.`, { bones });
    const deforms = new Uint8Array(skeleton.count).fill(1);
    return bones.length > 0 ? [{ rig: (rig) => withSkeleton(rig, { deforms }), describe }] : [];
  },
};

const USUAL_LIMITS = [4, 3, 2, 1, 8, 6, 5];

/** Which weights stay. Of equal ones, Blender's glTF exporter keeps the earlier. */
const KEPT = ["largest", "largest, the later of equal ones", "first"] as const;

/** Weights that are too small to export go too. */
export function truncatedTo(most: number, kept: (typeof KEPT)[number] = "largest"): Mistake {
  const rig = keepWeights((own, values) => {
    const live = own.filter((at) => values[at] > LEAST_WEIGHT);
    if (live.length <= most) return live;
    if (kept !== "first") live.sort((a, b) => values[b] - values[a] || (kept === "largest" ? a - b : b - a));
    return live.slice(0, most);
  });
  const message = `Each vertex kept at most ${counted(most, "weight")}: the ${kept}.`;
  return { rare: kept !== "largest" || most > 4, rig, describe: naming("meshes", message, { influences: most, kept }) };
}

/** Drops each weight that is under `least` of its vertex's total, and is not its heaviest. */
export const lightWeightsDropped = (least: number): Required<Pick<Stages, "rig">> => ({
  rig: keepWeights((own, values) => {
    const weights = own.map((at) => values[at]);
    // The slack keeps a weight of just `least`, whatever the rounding of the total.
    const threshold = Math.min(Math.max(...weights), (1 - 1e-6) * least * weights.reduce((a, b) => a + b, 0));
    return own.filter((at) => values[at] >= threshold);
  }),
});

/** The weights were normalised before the cut, and not after it. */
function truncatedShort(most: number): Mistake {
  const before = new WeakMap<Mesh["positions"], Float32Array>();
  const shares = ({ rig, mesh }: SkinJob): Float32Array => {
    const whole = before.get(mesh.positions);
    return weightTotals(rig, mesh).map((total, vertex) => (whole && total > 0 ? total / whole[vertex] : 1));
  };
  const cut = (rig: Rig): Rig => {
    for (const mesh of rig.meshes) before.set(mesh.positions, weightTotals(rig, mesh));
    return truncatedTo(most).rig?.(rig) ?? rig;
  };
  const message = `Each vertex kept at most ${counted(most, "weight")}, which then no longer sum to 1.`;
  const describe = naming("meshes", message, { influences: most, kept: "largest", normalized: false });
  return rare({ rig: cut, skin: skinWithShares(shares, "armature"), describe });
}

const isWeighted = ({ rig, mesh }: SkinJob) => weightTotals(rig, mesh).map((total) => Number(total > LEAST_WEIGHT));

const collapsed = (to: Remainder, effect = `collapsed to the ${to}'s origin`): Mistake => ({
  skin: skinWithShares(isWeighted, to),
  describe: naming("meshes", `Vertices without weights ${effect}.`, { to }),
});

/** What happens to a vertex with no weights at all is a cause of its own. */
const totals = ({ rig, mesh }: SkinJob) => weightTotals(rig, mesh).map((total) => (total > LEAST_WEIGHT ? total : 1));

const asGiven = (remainder: Remainder, effect = `are scaled about the ${remainder}'s origin`): Mistake => ({
  skin: skinWithShares(totals, remainder),
  describe: naming("meshes", `Weights were not divided by their sum, so vertices ${effect}.`),
});

export const WEIGHTS: Detectors = {
  INFLUENCES_TRUNCATED({ trial }) {
    // Counted on the rig as the trial varies it, since that may bring more bones into play.
    const { rig } = trial.comparisons[0].prediction;
    const counts = rig.meshes.map((mesh) => influenceCounts(rig, mesh));
    const limits = USUAL_LIMITS.filter((limit) => counts.some((each) => each.some((count) => count > limit)));
    const few = limits.filter((limit) => limit <= 4);
    const forms = KEPT.flatMap((kept) => (kept === "largest" ? limits : few).map((limit) => truncatedTo(limit, kept)));
    return [...forms, ...few.map(truncatedShort)];
  },
  UNWEIGHTED_COLLAPSED: ({ rig }) =>
    rig.skeleton.count > 0 &&
    rig.meshes.some((mesh) => mesh.modifier && weightTotals(rig, mesh).some((total) => total <= LEAST_WEIGHT))
      ? [collapsed("armature"), collapsed("world"), rare(collapsed("first bone", "follow the first bone"))]
      : [],
  WEIGHTS_NOT_NORMALIZED: ({ rig }) =>
    rig.meshes.length > 0
      ? [asGiven("armature"), asGiven("world"), rare(asGiven("unmoved", "move too little or too far"))]
      : [],
};
