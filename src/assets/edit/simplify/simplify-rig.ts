import type { SimplifyOptions } from "../../../../schemas/editing.js";
import type { Limits } from "../../../../schemas/limits.js";
import { profileOf } from "../../../../schemas/targets.js";
import { counted, quoteAll } from "../../../core/issues/wording.js";
import type { Progress } from "../../../core/model/progress.js";
import { lengthOn, tolerancesOf } from "../../../runtime/compare/tolerances.js";
import { Baking } from "../../bake/baking.js";
import { planClips } from "../../bake/plans.js";
import type { BakeSettings } from "../../bake/settings.js";
import type { LoadedRig } from "../../document/load.js";
import { bakedEdit, type Edit } from "../edit.js";
import { runSteps } from "../steps.js";
import { limitBones } from "./limit-bones.js";
import { namedBones, weightTargetsOf } from "./named-bones.js";

/** The bake settings that remove bones, or nothing if every bone stays with its weights. */
function boneRemoval(
  { rig, moments, issues }: Baking,
  options: SimplifyOptions,
): Pick<BakeSettings, "keptBones" | "weightTargets"> | undefined {
  const { skeleton } = rig;
  const choice = limitBones(rig, namedBones(skeleton, options), profileOf(options), moments);
  const weightTargets = weightTargetsOf(skeleton, choice);
  if (weightTargets.every((target, bone) => target === bone && choice.kept[bone])) return undefined;

  const bones = skeleton.bones.filter((_, bone) => !choice.kept[bone]).map(({ name }) => name);
  const message = `${counted(bones.length, "bone was", "bones were")} removed: ${quoteAll(bones, 10)}.`;
  if (bones.length > 0) issues.add("BONES_REMOVED", message, { bones, count: bones.length });
  return { keptBones: choice.kept, weightTargets };
}

/** The rig with fewer bones or influences, and its motion baked to clips. */
export function simplifyRig(loaded: LoadedRig, options: SimplifyOptions, limits: Limits, progress?: Progress): Edit {
  const { rig } = loaded;
  const { flatten, segments } = options;
  const plans = planClips(rig, [...rig.motions.values()], limits);
  // Correctives are made for a linear skin, and then take the place of Preserve Volume.
  const style = { isRigid: false, flatten, segments, keepsPreserveVolume: options.max_morphs === 0, keepsPose: true };
  const baking = new Baking(loaded, plans, style, tolerancesOf(rig, options.tolerance), limits, progress);

  const result = runSteps(baking, {
    engine: profileOf(options),
    maxError: lengthOn(rig, options.max_error),
    maxMorphs: options.max_morphs,
    quantize: false,
    removal: boneRemoval(baking, options),
  });
  return bakedEdit(baking, result);
}
