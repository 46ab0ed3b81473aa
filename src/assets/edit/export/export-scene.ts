import type { ExportOptions } from "../../../../schemas/editing.js";
import type { Limits } from "../../../../schemas/limits.js";
import { gltfProfileOf } from "../../../../schemas/steps.js";
import { profileOf } from "../../../../schemas/targets.js";
import type { Progress } from "../../../core/model/progress.js";
import { lengthOn, tolerancesOf } from "../../../runtime/compare/tolerances.js";
import { Baking } from "../../bake/baking.js";
import { completeClips } from "../../bake/complete-clips.js";
import { deformingBones } from "../../bake/layout.js";
import type { BakedScene } from "../../bake/scene.js";
import type { ClipPlan } from "../../bake/settings.js";
import type { LoadedRig } from "../../document/load.js";
import { smdWriterFor } from "../../formats/qc/engine-writer.js";
import { writerOf } from "../../formats/table.js";
import { bakedEdit, type Edit } from "../edit.js";
import { runSteps } from "../steps.js";

/** Bakes the planned clips for the format that the options name. The scene is ready for that format's writer. */
export function exportScene(
  loaded: LoadedRig,
  plans: readonly ClipPlan[],
  options: ExportOptions,
  limits: Limits,
  progress?: Progress,
): { scene: BakedScene; edit: Edit } {
  const { flatten, segments, deform_only, quantize, max_morphs: maxMorphs } = options;
  const maxError = lengthOn(loaded.rig, options.max_error);
  const general = writerOf(options);
  const writer = general?.extension === "smd" ? smdWriterFor(loaded.rig, options.meters_per_unit) : general;
  const style = {
    isRigid: writer?.isRigid ?? false,
    flatten,
    segments,
    keepsPreserveVolume: false,
    keepsPose: !writer || plans.length === 0,
    keptBones: deform_only ? deformingBones(loaded.rig) : undefined,
    hasOneRoot: deform_only,
  };
  const tolerances = tolerancesOf(loaded.rig, options.tolerance);
  const tolerance = Math.min(tolerances.tolerance, maxError ?? Infinity);
  const baking = new Baking(loaded, plans, style, { ...tolerances, tolerance }, limits, progress);
  const engine = options.format === "glb" ? gltfProfileOf(options) : profileOf(options);
  const result = runSteps(baking, { engine, writer, maxError, maxMorphs, quantize });
  return { scene: completeClips(result.scene), edit: bakedEdit(baking, result) };
}
