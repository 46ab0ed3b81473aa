// The steps of `export` and `simplify`: bake, fit the skins to the engine, make the result small, and judge it.

import type { EngineProfile } from "../../../schemas/targets.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { lengthText } from "../../core/issues/lengths.js";
import { counted } from "../../core/issues/wording.js";
import { axisLength } from "../../core/math/axes.js";
import { FLOAT32_EPSILON } from "../../core/math/numbers.js";
import { describePlace, placeDetails, worstOf } from "../../runtime/compare/meter.js";
import type { BakeResult } from "../bake/bake.js";
import type { Baking, Measured } from "../bake/baking.js";
import { inCoordinateSystem } from "../bake/change-system.js";
import { completeClips } from "../bake/complete-clips.js";
import { fitScene } from "../bake/fit-scene.js";
import type { Losses } from "../bake/losses.js";
import { KeyReducer } from "../bake/reduce/key-reducer.js";
import { quantizeRotations, quantizeWeights } from "../bake/rounding.js";
import type { BakedMesh, BakedScene } from "../bake/scene.js";
import type { BakeSettings } from "../bake/settings.js";
import { FIT_SHARE } from "../bake/skin-fit/fit-skins.js";
import { mostInfluences } from "../bake/weights.js";
import type { Writer } from "../formats/format.js";
import { moreMorphs, reportBound, reportCorrectives, reportSkeletonChanges } from "./findings.js";

/** The shares of the budget to try. The first leaves room for the float32 arithmetic of a player. */
const ATTEMPTS = [0.99, 0.8, 0.4];
/** A proof from the joints leaves out the rounding of vertices, so it needs that room too. */
const PROVEN_SHARE = 0.995;

const quantized = (scene: BakedScene): BakedScene => ({
  ...quantizeWeights(scene),
  clips: scene.clips.map(quantizeRotations),
});

/** Quantizes as much as the bound allows: everything, or the weights alone, or nothing. */
export function quantizeWithin(baking: Baking, plain: Measured, bound = Infinity): Measured {
  const limit = plain.error > bound ? plain.error + bound : bound;
  const whole = baking.measure(quantized(plain.scene));
  if (whole.error <= limit) return whole;
  const weightsAlone = baking.measure(quantizeWeights(plain.scene));
  const [kept, what] = weightsAlone.error <= limit ? [weightsAlone, "Rotations"] : [plain, "Rotations and weights"];
  const message = `${what} stay in float32: in 16 bits the error would be ${lengthText(whole.error, baking.tolerances.unit)}, which is over max_error.`;
  baking.issues.add("FIELD_IGNORED", message, { error: whole.error, tolerance: bound });
  return kept;
}

/**
 * Drops keys. On each frame they may cost what the bake has left of the bound. A clip that is over the bound with
 * every key cannot be brought within it, and its keys may cost the whole bound.
 */
export function dropKeys(baking: Baking, dense: Measured, bound: number, bytesATimeAccessor: number): Measured {
  const { scene } = dense;
  const unit = axisLength(scene.sourceToScene, 0);
  const reducer = new KeyReducer(scene, unit * baking.tolerances.rotationRadius, bytesATimeAccessor);
  const spent = baking.byClip(dense.cost.errors);
  const limits = spent.map((errors) => {
    const isOver = errors.some((error) => error > bound);
    return errors.map((error) => (isOver ? error + bound : bound));
  });

  let result = dense;
  let open = scene.clips.map(() => true);
  for (let attempt = 0; open.includes(true); attempt++) {
    const clips = scene.clips.map((clip, index) => {
      if (!open[index]) return result.scene.clips[index];
      if (attempt === ATTEMPTS.length) return clip;
      const budgets = limits[index].map((limit, frame) => unit * ATTEMPTS[attempt] * (limit - spent[index][frame]));
      baking.progress?.("Dropping keys", index + 1, scene.clips.length);
      return reducer.reduce(clip, budgets);
    });
    result = baking.measure({ ...scene, clips }, PROVEN_SHARE * bound);
    open = baking
      .byClip(result.cost.errors)
      .map((errors, index) => attempt < ATTEMPTS.length && errors.some((error, frame) => error > limits[index][frame]));
  }
  return result;
}

/** Correctives aim at this share of a `max_error` that is over the tolerance, and leave the rest to dropping keys. */
const CORRECTIVE_SHARE = 0.5;
/** About what the accessor for a track's own key times takes in a glTF's JSON. */
const BYTES_A_TIME_ACCESSOR = 130;

export interface StepSettings {
  readonly engine: EngineProfile;
  /** Without one, the result is a rig document. */
  readonly writer?: Writer;
  /** In world units. Without it, the bound is the tolerance, and every key is kept. */
  readonly maxError: number | undefined;
  readonly maxMorphs: number;
  readonly quantize: boolean;
  /** The bones that `simplify` removes, and where their weights go. */
  readonly removal?: Pick<BakeSettings, "keptBones" | "weightTargets">;
}

function madeSmall(baking: Baking, dense: Measured, { writer, quantize, maxError }: StepSettings): Measured {
  if (writer?.isRigid) {
    if (quantize) baking.issues.add("FIELD_IGNORED", "quantize has no effect on an SMD, which is text.");
    return dense;
  }
  const rounded = quantize ? quantizeWithin(baking, dense, maxError) : dense;
  if (maxError === undefined) return rounded;
  const thinned = dropKeys(baking, rounded, maxError, writer ? BYTES_A_TIME_ACCESSOR : 0);
  if (!writer) return thinned;
  // A file stores equal tracks once, and thinning can make them differ.
  const limits = { ...baking.limits, reply_bytes: Infinity };
  const sizeOf = ({ scene }: Measured): number =>
    writer.write(completeClips(scene), undefined, new IssueList(), limits).length;
  return sizeOf(thinned) < sizeOf(rounded) ? thinned : rounded;
}

/** Measures each step against the one before, so that the report says what each cost. */
function explain(
  baking: Baking,
  baked: BakeResult,
  limited: BakedScene | undefined,
  losses: Losses,
  { removal, engine }: StepSettings,
): void {
  const whole = removal ? baking.bake() : baked;
  baking.explain(whole, losses);
  if (removal)
    baking.explainStep(whole.scene, baked.scene, losses, "Weights went to other bones", "`keep` protects a bone.");
  if (!limited) return;
  const { maxInfluences, leastWeight, compiler } = engine;
  const what = `Vertices were cut to ${counted(maxInfluences, "weight")}${leastWeight > 0 ? ` of at least ${leastWeight}` : ""}`;
  baking.explainStep(baked.scene, limited, losses, what, compiler ? "" : "A higher `max_influences` keeps more.");
}

export function runSteps(baking: Baking, settings: StepSettings): Measured {
  const { issues, tolerances } = baking;
  const { engine, writer, maxError } = settings;
  const baked = baking.bake(settings.removal);
  reportSkeletonChanges(baked, issues);
  const named = writer?.withNames?.(baked.scene, issues, engine.compiler) ?? baked.scene;
  const measure = (scene: BakedScene): Measured =>
    baking.measure(inCoordinateSystem(scene, { ...scene.system, ...writer?.coordinates }));
  const plain = measure(named);
  // No file holds a key more finely than float32 does at its distance from the origin.
  const tolerance = tolerances.tolerance + 2 * FLOAT32_EPSILON * plain.cost.furthest;
  const bound = maxError ?? tolerance;

  const maxMorphs = writer?.isRigid ? 0 : settings.maxMorphs;
  const isOverLimits = ({ skin }: BakedMesh): boolean =>
    !!skin && (mostInfluences(skin) > engine.maxInfluences || skin.weights.some((each) => each < engine.leastWeight));
  const meshes = named.meshes.flatMap((mesh, index) =>
    isOverLimits(mesh) || (mesh.skin && maxMorphs > 0 && plain.cost.ofMeshes[index].error > bound) ? index : [],
  );
  const aim = Math.max(FIT_SHARE * Math.min(tolerance, bound), CORRECTIVE_SHARE * bound);
  const { reweighted, corrected, fits, curve } = fitScene(baking, named, meshes, { ...engine, maxMorphs, bound: aim });
  const dense = meshes.length > 0 ? measure(corrected) : plain;
  reportCorrectives(baking, fits, dense);
  if (dense.error > tolerance) {
    const remark = corrected === reweighted ? undefined : "That is before any correctives.";
    const limited = named.meshes.some(isOverLimits) ? reweighted : undefined;
    explain(baking, baked, limited, { ...baking.lossesAt(dense), remark }, settings);
  }

  const small = madeSmall(baking, dense, settings);
  // Without `max_error`, the rounding that `quantize` asks for is not held to the tolerance.
  const { ofMeshes, ofNodes } = (maxError === undefined ? dense : small).cost;
  const meshesOver = ofMeshes.filter(({ error }) => error > bound);
  const scope = ofNodes.error > bound ? [] : meshesOver.flatMap(({ mesh }) => mesh ?? []);
  const place = meshesOver.length > 0 ? worstOf(meshesOver) : ofNodes;
  const ways = [
    maxMorphs > 0 && (curve.at(-1)?.morphs ?? 0) >= maxMorphs - 1 && moreMorphs(curve, aim),
    named.meshes.some(isOverLimits) && !engine.compiler && "raise `max_influences`",
    settings.removal && "keep more bones",
  ];
  reportBound(
    { ...placeDetails(place), scope },
    describePlace(place, tolerances.unit),
    bound,
    ways,
    tolerances,
    issues,
  );
  return small;
}
