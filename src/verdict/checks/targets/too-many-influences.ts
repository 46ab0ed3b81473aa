import { counted, quote } from "../../../core/issues/wording.js";
import { influenceCounts } from "../../../runtime/skin/vertex-weights.js";
import { truncatedTo } from "../../diagnose/causes/influences-truncated.js";
import type { Loss, Target } from "./loss.js";

export function tooManyInfluences({ rig, profile, engine }: Target): Loss | undefined {
  const { maxInfluences, influencesByCustom } = profile;
  const crowded = rig.meshes.flatMap((mesh) => {
    const counts = influenceCounts(rig, mesh);
    const vertices = [...counts.keys()].filter((vertex) => counts[vertex] > maxInfluences);
    return vertices.length > 0 ? { mesh, vertices, most: counts.reduce((a, b) => Math.max(a, b)) } : [];
  });
  if (crowded.length === 0) return undefined;
  const [{ mesh, vertices }] = crowded;
  const count = crowded.reduce((sum, one) => sum + one.vertices.length, 0);
  const most = crowded.reduce((soFar, one) => Math.max(soFar, one.most), 0);
  const where = crowded.length > 1 ? `${crowded.length} meshes` : quote(mesh.name);
  const limit = influencesByCustom ? `most readers of ${engine} use` : "the limit is";
  return {
    code: "TOO_MANY_INFLUENCES",
    stages: truncatedTo(maxInfluences),
    finding: () => ({
      message: `In ${where}, ${counted(count, "vertex has", "vertices have")} up to ${most} weights; ${limit} ${maxInfluences}. With only the largest,`,
      fix: "Use Weights > Limit Total, or simplify.",
      details: {
        severity: influencesByCustom ? "warning" : "error",
        pointer: `${rig.objects[mesh.object].pointer}/weights`,
        mesh: mesh.name,
        vertices,
        count,
        scope: crowded.map((one) => one.mesh.name),
      },
    }),
  };
}
