// Predicts what an engine will lose, by making each loss on purpose at every frame.
import { profileOf, type TargetOptions } from "../../../../schemas/targets.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText } from "../../../core/issues/lengths.js";
import { quote } from "../../../core/issues/wording.js";
import { atMoment, momentDetails } from "../../../core/model/moment.js";
import type { Moment } from "../../../core/model/motion.js";
import { measureCost, playedBy, worstOf } from "../../../runtime/compare/meter.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import type { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { Replay } from "../../diagnose/mistakes/replay.js";
import { momentsIn, type Scope } from "../scope.js";
import { scaleNotHeld, shearNotHeld } from "./bone-shapes.js";
import { checkCompiler } from "./compilers.js";
import type { Loss, TargetCheck } from "./loss.js";
import { bendyBonesNotHeld, lightWeightsNotHeld, preserveVolumeNotHeld, tooManyInfluences } from "./skin-losses.js";
import { tooManyBones } from "./too-many-bones.js";

export const LOSSES = [
  tooManyBones,
  tooManyInfluences,
  lightWeightsNotHeld,
  scaleNotHeld,
  shearNotHeld,
  preserveVolumeNotHeld,
  bendyBonesNotHeld,
];

export const hasTarget = ({ target, max_bones, max_influences }: TargetOptions): boolean =>
  (target ?? max_bones ?? max_influences) !== undefined;

/** Makes the loss at each moment where it occurs, and reports how far that moves the rig. */
function reportLoss(loss: Loss, evaluator: Evaluator, moments: Moment[], target: TargetCheck, issues: IssueList): void {
  const { rig, tolerances, scale } = target;
  const { tolerance, rotationRadius, unit } = tolerances;
  const affected = moments.filter((moment) => {
    if (loss.occursIn) evaluator.evaluate(moment);
    return loss.occursIn?.(evaluator) ?? true;
  });
  if (affected.length === 0) return;
  const hasMeshes = rig.meshes.length > 0;
  const played = {
    ...playedBy(new Replay(rig, [loss.stages]), hasMeshes ? [] : rig.skeleton.bones.keys()),
    inWorld: true,
  };
  const cost = measureCost(evaluator, played, affected, { ...tolerances, rotationRadius: rotationRadius / scale });
  const worst = worstOf(hasMeshes ? cost.ofMeshes : [cost.ofNodes]);
  const [{ mesh, vertex }, error] = [worst, scale * worst.error];
  const { message, ...details } = loss.finding(error > tolerance ? "error" : "warning");
  const what = mesh === undefined ? "a bone" : `vertex ${vertex} of ${quote(mesh)}`;
  const still = hasMeshes
    ? "no vertex would move in the poses checked"
    : "no bone would move, and there is no mesh to measure";
  const effect =
    error > tolerance ? `${what} would be off by ${lengthText(error, unit)}${atMoment(worst.moment)}` : still;
  // `vertices` are those of the finding's own mesh.
  const place = mesh !== undefined && { mesh, vertex, vertices: mesh === details.mesh ? details.vertices : undefined };
  const when = momentDetails(error > 0 ? worst.moment : affected[0]);
  issues.add(loss.code, `${message} ${effect}.`, { ...details, ...place, ...when, error, tolerance });
}

export function checkTarget(
  evaluator: Evaluator,
  scope: Scope,
  options: TargetOptions,
  tolerances: Tolerances,
  issues: IssueList,
  file?: Pick<TargetCheck, "joints" | "isSmd" | "scale">,
): void {
  const { rig } = evaluator;
  const target: TargetCheck = {
    rig,
    profile: profileOf(options),
    engine: options.target,
    tolerances,
    scale: 1,
    ...file,
  };
  checkCompiler(evaluator, scope.frames.keys(), target, issues);
  const moments = momentsIn(scope);
  for (const loss of LOSSES.flatMap((find) => find(target) ?? [])) reportLoss(loss, evaluator, moments, target, issues);
  if (scope.isThinned) {
    const message = "There are too many frames to check each against the target, so they were checked at even steps.";
    issues.add("FRAMES_SKIPPED", `${message} Choose fewer with \`action\` or \`frames\`.`);
  }
}
