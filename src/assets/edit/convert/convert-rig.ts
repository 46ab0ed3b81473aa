import type { RigDocument } from "../../../../schemas/document.js";
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { Y } from "../../../core/math/axes.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { IDENTITY } from "../../../core/math/matrix.js";
import { CoordinateChange, systemOf } from "../../../core/model/coordinate-change.js";
import type { CoordinateSystem } from "../../../core/model/coordinate-system.js";
import type { Progress } from "../../../core/model/progress.js";
import { meshAt, objectNode, type Rig } from "../../../core/model/rig.js";
import { describePlace, editedInPlace, measureCost, placeDetails, worstOf } from "../../../runtime/compare/meter.js";
import type { Counterpart } from "../../../runtime/compare/node-meter.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { Baking } from "../../bake/baking.js";
import { momentsOfPlans, planClips, planSampledClips } from "../../bake/plans.js";
import { withRoomForJoints } from "../../bake/play-scene.js";
import { type LoadedRig, recompile } from "../../document/load.js";
import type { Edit } from "../edit.js";
import { conjugateRig } from "./conjugate.js";
import { needsBlenderRules, placeRig } from "./place.js";

/** For each of the rig's bones and unskinned objects, the same node of a converted rig. */
function sameNodes(rig: Rig, result: Rig, sourceToResult: Mat4): Counterpart[] {
  const byName = new Map(result.objects.map(({ name }, object) => [name, objectNode(result.skeleton, object)]));
  const keepsBones = result.skeleton.count === rig.skeleton.count;
  const bones = rig.skeleton.bones.map(({ name }, bone) => {
    const found = result.skeleton.lookup.find(name);
    return found < 0 && keepsBones ? bone : found;
  });
  const objects = rig.objects.map(({ name }, object) =>
    meshAt(rig, object)?.modifier ? -1 : (byName.get(name) ?? -1),
  );
  return [...bones, ...objects].flatMap((node, source) => (node < 0 ? [] : { source, result: node, sourceToResult }));
}

/** The rig in another coordinate system. */
export function convertRig(
  loaded: LoadedRig,
  system: Required<CoordinateSystem>,
  tolerances: Tolerances,
  limits: Limits,
  progress?: Progress,
): Edit {
  const { rig, issues } = loaded;
  const change = CoordinateChange.between(systemOf(rig.document), system);
  if (!(change.unit > 1e-12 && change.unit < 1e12)) {
    refuse("INVALID_OPTION", `meters_per_unit would scale the rig by ${change.unit}, which float32 cannot follow.`);
  }
  // Only a constraint can make a conversion wrong on some frames alone.
  const hasConstraints = rig.skeleton.bones.some(({ constraints }) => constraints?.length);
  const plans = hasConstraints ? planClips(rig, [...rig.motions.values()], limits) : planSampledClips(rig, limits);
  const moments = momentsOfPlans(plans, true);
  const measured = (document: RigDocument, nodeChange = IDENTITY): Edit => {
    const result = recompile({ ...document, conventions: system }, withRoomForJoints(limits));
    const edited = editedInPlace(result, change.matrix, sameNodes(rig, result, nodeChange));
    const cost = measureCost(new Evaluator(rig), edited, moments, tolerances, { progress });
    return { loaded, result, moments: moments.map(edited.momentFor), cost, tolerances };
  };
  if (change.isIdentity) return measured(rig.document);
  if (!needsBlenderRules(rig)) {
    const message =
      "The bones' own axes were converted too, so a tail, which is always on Y, is no longer where it was.";
    if (!change.keepsAxis(Y) && rig.skeleton.lengths.some((length) => length > 0)) issues.add("DATA_DROPPED", message);
    return measured(conjugateRig(rig, change), change.matrix);
  }

  const edit = measured(placeRig(rig, change));
  const worst = worstOf([edit.cost.ofNodes, ...edit.cost.ofMeshes]);
  if (worst.error <= tolerances.tolerance || !hasConstraints) return edit;
  // A constraint that works along the world's axes, or in its units, would act otherwise in the new system.
  const message = `The rig's constraints depend on the world's axes or unit, and in the new system would move ${describePlace(worst, tolerances.unit)}. So the rig was baked to clips first.`;
  issues.add("DATA_DROPPED", message, placeDetails(worst));
  const style = { isRigid: false, flatten: true, segments: true, keepsPreserveVolume: true, keepsPose: true };
  const baking = new Baking(loaded, plans, style, tolerances, limits, progress);
  const baked = baking.bake();
  const played = baking.measure(baked.scene);
  if (played.error > tolerances.tolerance) baking.explain(baked, baking.lossesAt(played));
  return { ...measured(placeRig(played.edited.player.rig, change)), bakedMoments: baking.moments };
}
