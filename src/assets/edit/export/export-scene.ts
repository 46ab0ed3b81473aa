// Bakes a rig for a file format, makes up for what the format lacks, and then makes the result small.
import type { ExportOptions } from "../../../../schemas/editing.js";
import type { Limits } from "../../../../schemas/limits.js";
import { type EngineProfile, profileOf } from "../../../../schemas/targets.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import { FLOAT32_EPSILON } from "../../../core/math/numbers.js";
import type { Progress } from "../../../core/model/progress.js";
import { lengthOn, tolerancesOf } from "../../../runtime/compare/tolerances.js";
import type { BakeResult } from "../../bake/bake.js";
import { Baking, type Measured } from "../../bake/baking.js";
import { inCoordinateSystem } from "../../bake/change-system.js";
import { completeClips } from "../../bake/complete-clips.js";
import { withCorrectives, withFittedWeights } from "../../bake/fit-scene.js";
import { deformingBones } from "../../bake/kept-bones.js";
import { describeWeightLimits, withoutLightWeights } from "../../bake/light-weights.js";
import { exceedsInfluences } from "../../bake/limit-influences.js";
import { dropKeys, quantizeWithin } from "../../bake/reduce/within-bound.js";
import type { BakedScene } from "../../bake/scene.js";
import type { ClipPlan } from "../../bake/settings.js";
import type { LoadedRig } from "../../document/load.js";
import type { Writer } from "../../formats/format.js";
import { writerOf } from "../../formats/table.js";
import { bakedEdit, type Edit } from "../edit.js";
import { reportBound, reportCorrectives, reportSkeletonChanges } from "./findings.js";

/** Correctives aim at this share of the tolerance, which leaves room for the float32 arithmetic of a player. */
const CORRECTIVE_MARGIN = 0.8;
/** They aim at this share of a looser `max_error`, and leave the rest to the dropping of keys. */
const CORRECTIVE_SHARE = 0.5;
/** About what an accessor takes in a glTF's JSON. */
const BYTES_OF_OWN_TIMES = 130;

class Exporter {
  readonly #writer: Writer | undefined;
  readonly #engine: EngineProfile;

  constructor(
    private readonly baking: Baking,
    private readonly options: ExportOptions & { max_error?: number },
    private readonly limits: Limits,
  ) {
    this.#writer = writerOf(options);
    this.#engine = profileOf(options);
  }

  export(): Measured {
    const { baking } = this;
    const { issues, tolerances } = baking;
    const { max_error } = this.options;
    const baked = baking.bake();
    reportSkeletonChanges(baked, issues);
    const { maxInfluences, leastWeight, compiler } = this.#engine;
    const fitted = exceedsInfluences(baked.scene, maxInfluences)
      ? withFittedWeights(baking, baked.scene, maxInfluences, tolerances.tolerance)
      : baked.scene;
    const limited = withoutLightWeights(fitted, leastWeight);
    const named = this.#writer?.withNames?.(limited, issues, compiler) ?? limited;
    const plain = this.#measure(named);
    // No file holds a key more finely than float32 does at its distance from the origin.
    const tolerance = tolerances.tolerance + 2 * FLOAT32_EPSILON * plain.cost.furthest;
    const dense = this.#corrected(named, plain, tolerance);
    if (dense.error > tolerance) this.#explain(baked, limited, dense, dense !== plain);

    const small = this.#madeSmall(dense);
    // Without `max_error`, the rounding that `quantize` asks for is not held to the tolerance.
    if (max_error === undefined) reportBound(dense, tolerance, "The tolerance", issues);
    else reportBound(small, max_error, "max_error", issues);
    return small;
  }

  #measure(scene: BakedScene): Measured {
    return this.baking.measure(inCoordinateSystem(scene, { ...scene.system, ...this.#writer?.coordinates }));
  }

  /** `plain` is the measure of `scene`. It is the result too, unless correctives do better. */
  #corrected(scene: BakedScene, plain: Measured, tolerance: number): Measured {
    const { max_morphs, max_error = tolerance } = this.options;
    const meshes = [...scene.meshes.keys()].filter(
      (mesh) => scene.meshes[mesh].skin && plain.cost.ofMeshes[mesh].error > max_error,
    );
    if (meshes.length === 0 || max_morphs === 0 || this.#writer?.holdsMorphs === false) return plain;
    const aim = Math.max(CORRECTIVE_MARGIN * Math.min(tolerance, max_error), CORRECTIVE_SHARE * max_error);
    const corrected = withCorrectives(this.baking, scene, meshes, aim, max_morphs);
    if (corrected === scene) return plain;
    const measured = this.#measure(corrected);
    reportCorrectives(this.baking, plain, measured);
    return measured;
  }

  #explain(baked: BakeResult, limited: BakedScene, result: Measured, isCorrected: boolean): void {
    const { baking } = this;
    const losses = { ...baking.lossesAt(result), remark: isCorrected ? "That is before any correctives." : undefined };
    baking.explain(baked, losses);
    if (limited === baked.scene) return;
    const what = describeWeightLimits(this.#engine);
    baking.explainStep(
      baked.scene,
      limited,
      losses,
      what,
      this.#engine.compiler ? "" : "A higher `max_influences` keeps more.",
    );
  }

  #madeSmall(dense: Measured): Measured {
    const { baking } = this;
    const writer = this.#writer;
    const { quantize, max_error } = this.options;
    if (writer?.holdsKeyTimes === false) {
      if (quantize) baking.issues.add("FIELD_IGNORED", "quantize has no effect on an SMD, which is text.");
      return dense;
    }
    const rounded = quantize ? quantizeWithin(baking, dense, max_error) : dense;
    if (max_error === undefined) return rounded;
    const thinned = dropKeys(baking, rounded, max_error, writer ? BYTES_OF_OWN_TIMES : 0);
    if (!writer) return thinned;
    // A file stores equal tracks once, and thinning can make them differ.
    const limits = { ...this.limits, reply_bytes: Infinity };
    const sizeOf = ({ scene }: Measured): number =>
      writer.write(completeClips(scene), undefined, new IssueList(), limits).length;
    return sizeOf(thinned) < sizeOf(rounded) ? thinned : rounded;
  }
}

/** Bakes the planned clips for the format that the options name. The scene is ready for that format's writer. */
export function exportScene(
  loaded: LoadedRig,
  plans: readonly ClipPlan[],
  options: ExportOptions,
  limits: Limits,
  progress?: Progress,
): { scene: BakedScene; edit: Edit } {
  const { flatten, segments, deform_only } = options;
  const max_error = lengthOn(loaded.rig, options.max_error);
  const writer = writerOf(options);
  const style = {
    isRigid: writer?.holdsScale === false,
    flatten,
    segments,
    keepsPreserveVolume: false,
    keepsPose: !writer || plans.length === 0,
    keptBones: deform_only ? deformingBones(loaded.rig) : undefined,
    hasOneRoot: deform_only,
  };
  const tolerances = tolerancesOf(loaded.rig, options.tolerance);
  const tolerance = Math.min(tolerances.tolerance, max_error ?? Infinity);
  const baking = new Baking(loaded, plans, style, { ...tolerances, tolerance }, limits, progress);
  const result = new Exporter(baking, { ...options, max_error }, limits).export();
  return { scene: completeClips(result.scene), edit: bakedEdit(baking, result) };
}
