// Bones that aim at their own head. Blender aims them along whatever float32 rounding leaves between the two points.
import { vec3 } from "gl-matrix";
import type { Constraint } from "../../../schemas/constraints.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";
import { createVector, pointAlongY } from "../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../core/math/numbers.js";
import { atMoment, momentDetails } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE } from "../../core/model/rig.js";
import { bonePointer } from "../../core/model/skeleton.js";
import type { Posed } from "../../runtime/compare/pose-differences.js";
import { isLive } from "../../runtime/constraints/site.js";

const AIMING = ["DAMPED_TRACK", "LOCKED_TRACK", "TRACK_TO", "STRETCH_TO"] as const;
type Aiming = Extract<Constraint, { type: (typeof AIMING)[number] }>;

const aims = (constraint: Constraint): constraint is Aiming =>
  (AIMING as readonly string[]).includes(constraint.type) && isLive(constraint);

const [head, aim] = [createVector(), createVector()];

function aimsAtOwnHead({ rig, pose }: Posed, bone: number, { target, subtarget, head_tail }: Aiming): boolean {
  const { skeleton } = rig;
  if (target !== undefined && target !== rig.objects[ARMATURE].name) return false;
  const other = skeleton.lookup.find(subtarget ?? "");
  if (other < 0 || other === bone) return false;
  const { at } = pose.boneToArmature;
  pointAlongY(head, at[bone], 0);
  pointAlongY(aim, at[other], head_tail && head_tail * skeleton.lengths[other]);
  return vec3.distance(head, aim) <= 8 * FLOAT32_EPSILON * vec3.length(head);
}

/** The place, among the bone's constraints, of the first that aims it at its own head, or -1. */
function undefinedAimOf(posed: Posed, bone: number): number {
  const { bones, pins } = posed.rig.skeleton;
  const { constraints } = bones[bone];
  return constraints && !pins.has(bone)
    ? constraints.findIndex((each) => aims(each) && aimsAtOwnHead(posed, bone, each))
    : -1;
}

/** The bones that aim at their own head in this pose. */
export function bonesWithUndefinedAim(posed: Posed): number[] {
  const { skeleton, schedule } = posed.rig;
  return schedule ? [...skeleton.bones.keys()].filter((bone) => undefinedAimOf(posed, bone) >= 0) : [];
}

export function checkAims(posed: Posed, moment: Moment, issues: IssueList): void {
  const { skeleton } = posed.rig;
  for (const bone of moment.motion?.kind === "clip" ? [] : bonesWithUndefinedAim(posed)) {
    const { name } = skeleton.bones[bone];
    const message = `${quote(name)} aims at its own head${atMoment(moment)}. Rounding decides where Blender points it, so this pose may differ from Blender's. Move the target.`;
    const pointer = `${bonePointer(skeleton, bone)}/constraints/${undefinedAimOf(posed, bone)}`;
    issues.add("AIM_UNDEFINED", message, { pointer, bone: name, ...momentDetails(moment) }, String(bone));
  }
}
