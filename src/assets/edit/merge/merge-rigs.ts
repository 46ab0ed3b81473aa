import type { Limits } from "../../../../schemas/limits.js";
import { inFile, withinFile } from "../../../core/issues/refusal.js";
import { IDENTITY, inverseOf, type Mat4, product, transformPoints } from "../../../core/math/matrix.js";
import { CoordinateChange, systemOf } from "../../../core/model/coordinate-system.js";
import { createFrameState } from "../../../core/model/frame.js";
import type { Progress } from "../../../core/model/progress.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { pointsDifference } from "../../../runtime/compare/differences.js";
import {
  describePlace,
  editedInPlace,
  measureCost,
  placeDetails,
  type WorstPlace,
  worstOf,
} from "../../../runtime/compare/meter.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { Skinner } from "../../../runtime/skin/skinner.js";
import { momentsOfPlans, planSampledClips } from "../../bake/plans.js";
import { type LoadedRig, recompile } from "../../document/load.js";
import type { InputFile } from "../../document/parts.js";
import { loadRigFile } from "../../formats/load-files.js";
import { conjugateRig } from "../convert/conjugate.js";
import type { Edit } from "../edit.js";
import { mergePart } from "./merge-part.js";

/**
 * How far a part's vertices are, with every bone at rest, from where the part alone had them. The part may have stood
 * anywhere, so this is the lesser of that distance in the world and in the armature.
 */
function restShift(part: Rig, merged: Rig, firstMesh: number): WorstPlace {
  const [partRest, mergedRest] = [restPose(part), restPose(merged)];
  const [partState, mergedState] = [createFrameState(part), createFrameState(merged)];
  const ways: Mat4[] = [
    CoordinateChange.between(systemOf(part.document), systemOf(merged.document)).matrix,
    product(mergedRest.objectToWorld.at[ARMATURE], inverseOf(partRest.objectToWorld.at[ARMATURE])),
  ];
  const shifts = ways.map((): WorstPlace[] => []);
  for (const [index, own] of part.meshes.entries()) {
    const mesh = merged.meshes[firstMesh + index];
    const before = new Skinner(part, own).skin(partState, partRest, "world", false).positions;
    const after = new Skinner(merged, mesh).skin(mergedState, mergedRest, "world", false).positions;
    const carried = new Float64Array(before.length);
    for (const [way, matrix] of ways.entries()) {
      transformPoints(carried, before, matrix);
      const { distance, worst } = pointsDifference(after, carried, IDENTITY, 0);
      shifts[way].push({ error: distance, moment: {}, mesh: mesh.name, vertex: worst });
    }
  }
  const [inWorld, inArmature] = shifts.map(worstOf);
  return inArmature.error < inWorld.error ? inArmature : inWorld;
}

/** A binding is between a mesh and a bone, so the world's axes do not come into it. The unit does. */
function inUnitsOf({ document }: Rig, part: Rig, limits: Limits): Rig {
  const { meters_per_unit } = systemOf(document);
  const system = { ...systemOf(part.document), meters_per_unit };
  const change = CoordinateChange.between(systemOf(part.document), system);
  return change.isIdentity ? part : recompile({ ...conjugateRig(part, change), conventions: system }, limits);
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
  let result = rig;
  for (const [index, file] of files.entries()) {
    const label = file.name ?? `part ${index + 1}`;
    withinFile(label, () => {
      const { rig: given, issues, locate } = loadRigFile(file, limits);
      const [part, firstMesh] = [inUnitsOf(result, given, limits), result.meshes.length];
      result = recompile(mergePart(result, part, rig.skeleton.count, issues), limits);
      const shift = restShift(part, result, firstMesh);
      if (shift.error > tolerances.tolerance) {
        const message = `The rig's bones do not rest where the part's do, which moves ${describePlace(shift, tolerances.unit)}.`;
        issues.add("REST_DIFFERS", message, { ...placeDetails(shift), tolerance: tolerances.tolerance });
      }
      loaded.issues.addAll(issues.toArray().map((issue) => inFile(locate(issue), label)));
    });
  }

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
