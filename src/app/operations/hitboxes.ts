import {
  type HitboxesOptions,
  type HitboxesReply,
  hitboxesOptionsSchema,
  hitboxesReplySchema,
} from "../../../schemas/hitboxes.js";
import { momentsOfPlans, planClips } from "../../assets/bake/plans.js";
import { asDrawn } from "../../assets/edit/export/as-drawn.js";
import { describeFit, hitboxesOf } from "../../assets/hitboxes/hitboxes.js";
import { skinOf } from "../../assets/hitboxes/skin.js";
import type { Progress } from "../../core/model/progress.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { chooseMotion } from "../../runtime/evaluate/moments.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";
import { animations } from "./export-clips.js";
import { loadRigPart, type Operation, RIG_PART } from "./operation.js";

export const hitboxesOperation = {
  name: "hitboxes",
  summary: "A box for each bone that carries skin, and each joint's limits",
  description:
    "Fits boxes around the skin at rest, and measures on every frame how far the skin strays outside them. " +
    "A joint's limits come from Limit Rotation, from IK limits, or else from the range that the actions use.",
  options: hitboxesOptionsSchema,
  parts: [RIG_PART],
  reply: hitboxesReplySchema,
  run(parts, options, limits, progress?: Progress) {
    const loaded = asDrawn(loadRigPart(parts, limits), limits);
    const { rig, issues } = loaded;
    const { action, min_share: minShare, max_boxes: maxBoxes = Infinity } = options;
    const chosen = action === undefined ? undefined : chooseMotion(rig, action);
    const plans = planClips(rig, chosen ? [chosen] : animations(rig), limits);
    const moments = momentsOfPlans(plans, plans.length === 0);
    const { tolerance } = tolerancesOf(rig, options.tolerance);
    const found = hitboxesOf(rig, skinOf(rig), moments, { minShare, maxBoxes, tolerance, progress });
    if (found.boxes.length === 0) issues.add("NO_HITBOXES", "No bone moves a vertex, so there are no hitboxes.");

    const nameOf = (bone: number): string => rig.skeleton.bones[bone].name;
    const hitboxes = found.boxes.map(({ bone, parent, min, max, members, share, limits, worst }) => ({
      bone: nameOf(bone),
      parent: rig.skeleton.bones[parent]?.name ?? null,
      min,
      max,
      merged: members.filter((member) => member !== bone).map(nameOf),
      share,
      limits,
      worst,
    }));
    const report = verifyRig(loaded, { moments, references: [], options, limits });
    const value: HitboxesReply = { hitboxes, fit: found.fit, verification: report };
    return { kind: "value", value, report, lines: hitboxes.length > 0 ? [describeFit(found)] : [] };
  },
} satisfies Operation<HitboxesOptions>;
