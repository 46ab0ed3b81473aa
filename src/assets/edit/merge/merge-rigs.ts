import type { Limits } from "../../../../schemas/limits.js";
import { errorInFile, inFile } from "../../../core/issues/in-file.js";
import { IDENTITY } from "../../../core/math/matrix.js";
import { CoordinateChange, systemOf } from "../../../core/model/coordinate-change.js";
import type { Progress } from "../../../core/model/progress.js";
import type { Rig } from "../../../core/model/rig.js";
import { describePlace, editedInPlace, measureCost, placeDetails } from "../../../runtime/compare/meter.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { momentsOfPlans, planSampledClips } from "../../bake/plans.js";
import { type LoadedRig, recompile } from "../../document/load.js";
import type { InputFile } from "../../document/parts.js";
import { loadRigFile } from "../../formats/load-rig-file.js";
import { conjugateRig } from "../convert/conjugate.js";
import type { Edit } from "../edit.js";
import { mergePart } from "./merge-part.js";
import { restShift } from "./rest-shift.js";

/** A binding is between a mesh and a bone, so the world's axes do not come into it. The unit does. */
function inUnitsOf({ document }: Rig, part: Rig, limits: Limits): Rig {
  const { meters_per_unit } = systemOf(document);
  const system = { ...systemOf(part.document), meters_per_unit };
  const change = CoordinateChange.between(systemOf(part.document), system);
  return change.isIdentity ? part : recompile({ ...conjugateRig(part, change), conventions: system }, limits);
}

function withPart(
  rig: Rig,
  file: InputFile,
  label: string,
  first: LoadedRig,
  tolerances: Tolerances,
  limits: Limits,
): Rig {
  try {
    const loaded = loadRigFile(file, limits);
    const part = inUnitsOf(rig, loaded.rig, limits);
    const merged = recompile(mergePart(rig, part, first.rig.skeleton.count, loaded.issues), limits);
    const shift = restShift(part, merged, rig.meshes.length);
    if (shift.error > tolerances.tolerance) {
      const message = `The rig's bones do not rest where the part's do, which moves ${describePlace(shift, tolerances.unit)}.`;
      loaded.issues.add("REST_DIFFERS", message, { ...placeDetails(shift), tolerance: tolerances.tolerance });
    }
    first.issues.addAll(loaded.issues.toArray().map((issue) => inFile(loaded.locate(issue), label)));
    return merged;
  } catch (error) {
    throw errorInFile(error, label);
  }
}

/** The rig with each part bound to its skeleton. The cost is measured on the rig's own bones and meshes. */
export function mergeRigs(
  loaded: LoadedRig,
  files: readonly InputFile[],
  tolerances: Tolerances,
  limits: Limits,
  progress?: Progress,
): Edit {
  const { rig } = loaded;
  const result = files.reduce(
    (merged, file, index) => withPart(merged, file, file.name ?? `part ${index + 1}`, loaded, tolerances, limits),
    rig,
  );

  const nodes = Array.from(rig.skeleton.inDocumentOrder, (source, position) => ({
    source,
    result: result.skeleton.inDocumentOrder[position],
    sourceToResult: IDENTITY,
  }));
  const edited = editedInPlace(result, IDENTITY, nodes);
  const moments = momentsOfPlans(planSampledClips(rig, limits), true);
  const cost = measureCost(new Evaluator(rig), edited, moments, tolerances, { progress });
  return { loaded, result, moments: moments.map(edited.momentFor), cost, tolerances };
}
