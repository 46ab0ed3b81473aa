import { quoteAll } from "../../../core/issues/wording.js";
import { heavyWeights, lightWeightsDropped } from "../../diagnose/mistakes/light-weights.js";
import type { Loss, Target } from "./loss.js";

export function lightWeightsNotHeld({ rig, profile: { leastWeight }, engine }: Target): Loss | undefined {
  const meshes = (leastWeight > 0 ? rig.meshes : []).filter((mesh) =>
    heavyWeights(rig, mesh, leastWeight).some((weight, i) => weight !== mesh.weights.values[i]),
  );
  if (meshes.length === 0) return undefined;
  const names = meshes.map(({ name }) => name);
  return {
    code: "WEIGHTS_DROPPED",
    stages: lightWeightsDropped(leastWeight),
    finding: (moves) => ({
      message: `${engine} drops the weights under ${leastWeight} of ${quoteAll(names, 5)}. Without them,`,
      fix: `Use Weights > Clean with a limit of ${leastWeight} to see what the engine shows.`,
      details: {
        severity: moves ? "error" : "warning",
        pointer: `${rig.objects[meshes[0].object].pointer}/weights`,
        mesh: names[0],
        scope: names,
      },
    }),
  };
}
