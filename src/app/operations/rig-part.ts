import type { Limits } from "../../../schemas/limits.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { PartSpec, Parts } from "../../assets/document/parts.js";
import { loadRigFile } from "../../assets/formats/load-rig-file.js";
import { refuse } from "../../core/issues/refusal.js";

export const RIG_PART: PartSpec = { name: "rig", description: "A rig document.", holds: "rig" };

export function loadRigPart(parts: Parts, limits: Limits): LoadedRig {
  return loadRigFile(parts.rig?.[0] ?? refuse("INVALID_PARTS", 'The part "rig" is missing.'), limits);
}
