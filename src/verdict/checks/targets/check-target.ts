// Predicts what an engine will lose, by making each loss on purpose at every frame.
import { profileOf, type TargetOptions } from "../../../../schemas/targets.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText } from "../../../core/issues/lengths.js";
import { quote } from "../../../core/issues/wording.js";
import { atMoment, momentDetails } from "../../../core/model/moment.js";
import type { Moment } from "../../../core/model/motion.js";
import { Meter, playedBy, worstOf } from "../../../runtime/compare/meter.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import type { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { Replay } from "../../diagnose/mistakes/replay.js";
import { momentsIn, type Scope } from "../scope.js";
import { scaleNotHeld, shearNotHeld } from "./bone-shapes.js";
import { checkCompilerNames } from "./compiler-names.js";
import { checkGoldSrcLimits } from "./goldsrc-limits.js";
import type { Loss, Target } from "./loss.js";
import { bendyBonesNotHeld, lightWeightsNotHeld, preserveVolumeNotHeld, tooManyInfluences } from "./skin-losses.js";
import { countedBones, tooManyBones } from "./too-many-bones.js";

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

/** `scale` takes the meter's distances to those of the report. */
function report(
  loss: Loss,
  meter: Meter,
  moment: Moment,
  scale: number,
  { tolerance, unit }: Tolerances,
  issues: IssueList,
): void {
  const hasMeshes = meter.ofMeshes.length > 0;
  const worst = worstOf(hasMeshes ? meter.ofMeshes : [meter.ofNodes]);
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
  const when = momentDetails(error > 0 ? worst.moment : moment);
  issues.add(loss.code, `${message} ${effect}.`, { ...details, ...place, ...when, error, tolerance });
}

/** What is known about a rig that was read from an export. */
interface TargetFile {
  readonly joints: ReadonlySet<number>;
  /** An SMD's names are checked as it is read, line by line. */
  readonly isSmd: boolean;
  /** The length of its unit in the source's. */
  readonly scale: number;
}

export function checkTarget(
  evaluator: Evaluator,
  scope: Scope,
  options: TargetOptions,
  tolerances: Tolerances,
  issues: IssueList,
  file?: TargetFile,
): void {
  const { rig } = evaluator;
  const target: Target = {
    rig,
    joints: file?.joints,
    profile: profileOf(options),
    engine: options.target,
    leastStretch: Math.max(tolerances.tolerance / tolerances.rotationRadius, 1e-5),
  };
  const { compiler } = target.profile;
  if (compiler && !file?.isSmd) checkCompilerNames(rig, compiler, issues);
  if (compiler === "goldsrc")
    checkGoldSrcLimits(evaluator, scope.frames.keys(), countedBones(target), !!file?.isSmd, issues);
  const losses = LOSSES.flatMap((find) => find(target) ?? []);
  const [moments, scale] = [momentsIn(scope), file?.scale ?? 1];
  const rotationRadius = tolerances.rotationRadius / scale;
  for (const loss of losses) {
    const played = playedBy(new Replay(rig, [loss.stages]), rig.meshes.length > 0 ? [] : rig.skeleton.bones.keys());
    const meter = new Meter(evaluator, { ...played, inWorld: true }, { ...tolerances, rotationRadius });
    const affected = moments.filter((moment) => {
      if (loss.occursIn) evaluator.evaluate(moment);
      return loss.occursIn?.(evaluator) ?? true;
    });
    for (const moment of affected) meter.add(moment);
    if (affected.length > 0) report(loss, meter, affected[0], scale, tolerances, issues);
  }
  if (scope.isThinned) {
    const message = "There are too many frames to check each against the target, so they were checked at even steps.";
    issues.add("FRAMES_SKIPPED", `${message} Choose fewer with \`action\` or \`frames\`.`);
  }
}
