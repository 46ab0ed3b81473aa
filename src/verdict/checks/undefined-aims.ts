// Bones that aim at their own head. Blender aims them along whatever float32 rounding leaves between the two points.

import type { IssueList } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";
import { atMoment, momentDetails } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import { bonePointer } from "../../core/model/skeleton.js";
import type { Posed } from "../../runtime/compare/pose-differences.js";
import { doubtOfAim } from "../../runtime/compare/rounding.js";

export function checkAims(posed: Posed, moment: Moment, issues: IssueList): void {
  const { skeleton } = posed.rig;
  if (!posed.rig.schedule || moment.motion?.kind === "clip") return;
  for (const [bone, { name, constraints = [] }] of skeleton.bones.entries()) {
    const at = constraints.findIndex((each) => doubtOfAim(posed, bone, each) >= 1);
    if (at < 0 || skeleton.pins.has(bone)) continue;
    const message = `${quote(name)} aims at its own head or along its locked axis${atMoment(moment)}. Rounding decides where Blender points it, so this pose may differ from Blender's. Move the target.`;
    const pointer = `${bonePointer(skeleton, bone)}/constraints/${at}`;
    issues.add("AIM_UNDEFINED", message, { pointer, bone: name, ...momentDetails(moment) }, String(bone));
  }
}
