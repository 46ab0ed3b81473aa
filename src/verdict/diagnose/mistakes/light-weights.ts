import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { deformingGroups, weightTotals } from "../../../runtime/skin/vertex-weights.js";
import { editSkinned } from "./mesh-edits.js";
import { type Mistake, naming } from "./mistake.js";

/** The mesh's weights, with zero for each that is under `least` of its vertex's total, and is not its heaviest. */
export function heavyWeights(rig: Rig, mesh: Mesh, least: number): Float32Array {
  const { offsets, groups, values } = mesh.weights;
  const deforms = deformingGroups(rig, mesh);
  const totals = weightTotals(rig, mesh);
  const kept = values.slice();
  for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
    let heaviest = 0;
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      if (deforms[groups[i]]) heaviest = Math.max(heaviest, values[i]);
    }
    // The slack keeps a weight of just `least`, whatever the rounding of the total.
    const threshold = Math.min(heaviest, (1 - 1e-6) * least * totals[vertex]);
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      if (deforms[groups[i]] && values[i] < threshold) kept[i] = 0;
    }
  }
  return kept;
}

export function lightWeightsDropped(least: number): Mistake {
  return {
    rig: editSkinned((mesh, rig) => ({ weights: { ...mesh.weights, values: heavyWeights(rig, mesh, least) } })),
    describe: naming("meshes", `Weights under ${least} were dropped.`, { least_weight: least }),
  };
}
