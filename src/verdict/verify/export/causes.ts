// Joins the causes that the pairing found in the bind pose with those that the search found in the motion.
import type { Cause } from "../../../../schemas/report.js";
import type { Explain } from "../../../core/issues/explanation.js";
import { meshSimplified } from "../../diagnose/causes/mesh-simplified.js";
import { type ModifierLoss, modifiersNotApplied } from "../../diagnose/causes/modifiers-not-applied.js";
import type { Pairing } from "../../pairing/pairing.js";

interface Causes {
  readonly causes: readonly Cause[];
  readonly explain: Explain;
}

/** `worst` is the largest error of the comparison, which used each mesh in the form that was exported. */
export function withMeshCauses(
  ofMotion: Causes,
  losses: readonly ModifierLoss[],
  pairing: Pairing,
  worst: number,
): Causes {
  const [best] = ofMotion.causes;
  const ofBest = best ? [best.code, ...(best.with ?? [])] : [];
  const simplified = meshSimplified(pairing);
  const ofMeshes = [...modifiersNotApplied(losses), ...simplified];
  const alsoWith = (cause: Cause, others: readonly string[]): Cause => {
    const codes = [...ofMeshes.map(({ code }) => code), ...others].filter((code) => code !== cause.code);
    return codes.length > 0 ? { ...cause, with: codes } : cause;
  };
  const thinned = new Set(simplified.flatMap(({ details }) => details?.meshes as string[]));
  return {
    causes: [
      ...ofMeshes.map((cause) => alsoWith({ ...cause, residual: best?.residual ?? worst }, ofBest)),
      ...ofMotion.causes.map((cause) => alsoWith(cause, cause.with ?? [])),
    ],
    explain(issue) {
      const { code, mesh = "" } = issue;
      if (losses.some((loss) => loss.code === code && loss.mesh.name === mesh))
        return [[{ code: "MODIFIERS_NOT_APPLIED" }]];
      return code === "VERTICES_MISSING" && thinned.has(mesh)
        ? [[{ code: "MESH_SIMPLIFIED" }]]
        : ofMotion.explain(issue);
    },
  };
}
