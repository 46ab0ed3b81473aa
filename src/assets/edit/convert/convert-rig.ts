import type { RigDocument } from "../../../../schemas/document.js";
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { Y } from "../../../core/math/axes.js";
import { IDENTITY } from "../../../core/math/matrix.js";
import { CoordinateChange, systemOf } from "../../../core/model/coordinate-change.js";
import type { CoordinateSystem } from "../../../core/model/coordinate-system.js";
import type { Progress } from "../../../core/model/progress.js";
import { meshAt, objectNode, type Rig } from "../../../core/model/rig.js";
import { describePlace, editedInPlace, measureCost, placeDetails, worstOf } from "../../../runtime/compare/meter.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { Baking } from "../../bake/baking.js";
import { momentsOfPlans, planClips, planSampledClips } from "../../bake/plans.js";
import { withRoomForJoints } from "../../bake/play-scene.js";
import { type LoadedRig, recompile } from "../../document/load.js";
import type { Edit } from "../edit.js";
import { conjugateRig } from "./conjugate.js";
import { needsBlenderRules, placeRig } from "./place.js";

interface Conversion {
  readonly loaded: LoadedRig;
  readonly system: Required<CoordinateSystem>;
  readonly change: CoordinateChange;
  readonly tolerances: Tolerances;
  readonly limits: Limits;
  readonly progress: Progress | undefined;
}

const hasConstraints = ({ skeleton }: Rig): boolean => skeleton.bones.some(({ constraints }) => constraints?.length);

/** Plays a converted document beside the rig. Only a constraint can make a conversion wrong on some frames alone. */
function measured(
  { loaded, system, change, tolerances, limits, progress }: Conversion,
  document: RigDocument,
  isConjugated: boolean,
): Edit {
  const { rig } = loaded;
  const result = recompile({ ...document, conventions: system }, withRoomForJoints(limits));
  const byName = new Map(result.objects.map(({ name }, object) => [name, objectNode(result.skeleton, object)]));
  const keepsBones = result.skeleton.count === rig.skeleton.count;
  const sameNodes = [
    ...rig.skeleton.bones.map(({ name }, bone) => {
      const found = result.skeleton.lookup.find(name);
      return found < 0 && keepsBones ? bone : found;
    }),
    ...rig.objects.map(({ name }, object) => (meshAt(rig, object)?.modifier ? -1 : (byName.get(name) ?? -1))),
  ];
  const sourceToResult = isConjugated ? change.matrix : IDENTITY;
  const nodes = sameNodes.flatMap((node, source) => (node < 0 ? [] : { source, result: node, sourceToResult }));
  const edited = editedInPlace(result, change.matrix, nodes);
  const plans = hasConstraints(rig) ? planClips(rig, [...rig.motions.values()], limits) : planSampledClips(rig, limits);
  const moments = momentsOfPlans(plans, true);
  const cost = measureCost(new Evaluator(rig), edited, moments, tolerances, { progress });
  return { loaded, result, moments: moments.map(edited.momentFor), cost, tolerances };
}

function conjugated(conversion: Conversion): Edit {
  const { loaded, change } = conversion;
  if (!change.keepsAxis(Y) && loaded.rig.skeleton.lengths.some((length) => length > 0)) {
    const message =
      "The bones' own axes were converted too, so a tail, which is always on Y, is no longer where it was.";
    loaded.issues.add("DATA_DROPPED", message);
  }
  return measured(conversion, conjugateRig(loaded.rig, change), true);
}

/** A constraint that works along the world's axes, or in its units, would act otherwise in the new system. */
function placed(conversion: Conversion): Edit {
  const { loaded, change, tolerances, limits, progress } = conversion;
  const { rig, issues } = loaded;
  const edit = measured(conversion, placeRig(rig, change), false);
  const worst = worstOf([edit.cost.ofNodes, ...edit.cost.ofMeshes]);
  if (worst.error <= tolerances.tolerance || !hasConstraints(rig)) return edit;

  const message = `The rig's constraints depend on the world's axes or unit, and in the new system would move ${describePlace(worst, tolerances.unit)}. So the rig was baked to clips first.`;
  issues.add("DATA_DROPPED", message, placeDetails(worst));
  const style = { isRigid: false, flatten: true, segments: true, keepsPreserveVolume: true, keepsPose: true };
  const plans = planClips(rig, [...rig.motions.values()], limits);
  const baking = new Baking(loaded, plans, style, tolerances, limits, progress);
  const baked = baking.bake();
  const played = baking.measure(baked.scene);
  if (played.error > tolerances.tolerance) baking.explain(baked, baking.lossesAt(played));
  return { ...measured(conversion, placeRig(played.edited.player.rig, change), false), bakedMoments: baking.moments };
}

/** The rig in another coordinate system. */
export function convertRig(
  loaded: LoadedRig,
  system: Required<CoordinateSystem>,
  tolerances: Tolerances,
  limits: Limits,
  progress?: Progress,
): Edit {
  const { rig } = loaded;
  const change = CoordinateChange.between(systemOf(rig.document), system);
  if (!(change.unit > 1e-12 && change.unit < 1e12)) {
    refuse("INVALID_OPTION", `meters_per_unit would scale the rig by ${change.unit}, which float32 cannot follow.`);
  }
  const conversion = { loaded, system, change, tolerances, limits, progress };
  if (change.isIdentity) return measured(conversion, rig.document, false);
  return needsBlenderRules(rig) ? placed(conversion) : conjugated(conversion);
}
