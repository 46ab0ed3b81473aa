// Predicts what an engine will lose, by making each loss on purpose at every frame.
import { profileOf, type TargetOptions } from "../../../../schemas/targets.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { figure, quote } from "../../../core/issues/wording.js";
import { createMatrix, IDENTITY } from "../../../core/math/matrix.js";
import { atMoment, momentDetails } from "../../../core/model/moment.js";
import type { Moment } from "../../../core/model/motion.js";
import { pointsDifference } from "../../../runtime/compare/differences.js";
import { boneDistance } from "../../../runtime/compare/pose-differences.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import type { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { boneOutput } from "../../../runtime/pose/outputs.js";
import { Replay } from "../../diagnose/mistakes/replay.js";
import { momentsIn, type Scope } from "../scope.js";
import { scaleNotHeld, shearNotHeld } from "./bone-shapes.js";
import { checkCompilerNames } from "./compiler-names.js";
import { lightWeightsNotHeld } from "./light-weights.js";
import type { Loss, Target } from "./loss.js";
import { bendyBonesNotHeld, preserveVolumeNotHeld } from "./skinning-methods.js";
import { tooManyBones } from "./too-many-bones.js";
import { tooManyInfluences } from "./too-many-influences.js";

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

/** Where a loss is worst. Without a `mesh`, the error is a bone's. */
interface LossError {
  readonly error: number;
  readonly moment: Moment;
  readonly mesh?: string;
  readonly vertex?: number;
}

const value = createMatrix();

/** `skinned` are the evaluator's meshes in the world. */
function errorAt(
  moment: Moment,
  replay: Replay,
  { rig, pose }: Evaluator,
  skinned: readonly Float32Array[],
  rotationRadius: number,
): LossError {
  replay.evaluate(moment);
  let worst: LossError = { error: 0, moment };
  for (const [index, positions] of skinned.entries()) {
    const { distance, worst: vertex } = pointsDifference(replay.skin(index, "world").positions, positions, IDENTITY, 0);
    if (distance > worst.error && distance < Infinity)
      worst = { error: distance, moment, mesh: rig.meshes[index].name, vertex };
  }
  for (let bone = 0; skinned.length === 0 && bone < rig.skeleton.count; bone++) {
    const error = boneDistance(
      replay,
      { bone, output: "matrix", value: boneOutput(value, rig, pose, bone, "matrix") },
      rotationRadius,
    );
    if (error > worst.error && error < Infinity) worst = { error, moment };
  }
  return worst;
}

function report(
  loss: Loss,
  { error, moment, mesh, vertex }: LossError,
  hasMeshes: boolean,
  tolerance: number,
  issues: IssueList,
): void {
  const moves = error > tolerance;
  const { message, fix, details } = loss.finding(moves);
  const what = mesh === undefined ? "a bone" : `vertex ${vertex} of ${quote(mesh)}`;
  const still = hasMeshes
    ? "no vertex would move in the poses checked"
    : "no bone would move, and there is no mesh to measure";
  const effect = moves ? `${what} would be off by ${figure(error)}${atMoment(moment)}` : still;
  // `vertices` are those of the finding's own mesh.
  const place = mesh !== undefined && { mesh, vertex, vertices: mesh === details.mesh ? details.vertices : undefined };
  issues.add(loss.code, `${message} ${effect}. ${fix}`, {
    ...details,
    ...place,
    ...momentDetails(moment),
    error,
    tolerance,
  });
}

/** What is known about a rig that was read from an export. */
interface TargetFile {
  readonly joints: ReadonlySet<number>;
  /** An SMD's names are checked as it is read, line by line. */
  readonly isSmd: boolean;
}

export function checkTarget(
  evaluator: Evaluator,
  scope: Scope,
  options: TargetOptions,
  { rotationRadius, tolerance }: Tolerances,
  issues: IssueList,
  file?: TargetFile,
): void {
  const { rig } = evaluator;
  const target: Target = {
    rig,
    joints: file?.joints,
    profile: profileOf(options),
    engine: options.target,
    leastStretch: Math.max(tolerance / rotationRadius, 1e-5),
  };
  const { compiler } = target.profile;
  if (compiler && !file?.isSmd) checkCompilerNames(rig, compiler, issues);
  const losses = LOSSES.flatMap((find) => find(target) ?? []);
  const replays = losses.map(({ stages }) => new Replay(rig, [stages]));
  const errors = new Map<Loss, LossError>();
  for (const moment of losses.length > 0 ? momentsIn(scope) : []) {
    evaluator.evaluate(moment);
    let skinned: Float32Array[] | undefined;
    for (const [index, loss] of losses.entries()) {
      if (loss.occursIn?.(evaluator) === false) continue;
      skinned ??= rig.meshes.map((_, mesh) => evaluator.skin(mesh, "world").positions);
      const found = errorAt(moment, replays[index], evaluator, skinned, rotationRadius);
      if (found.error > (errors.get(loss)?.error ?? -1)) errors.set(loss, found);
    }
  }
  for (const [loss, worst] of errors) report(loss, worst, rig.meshes.length > 0, tolerance, issues);
  if (scope.isThinned) {
    issues.add(
      "FRAMES_SKIPPED",
      "There are too many frames to check each against the target, so they were checked at even steps. Choose fewer with `action` or `frames`.",
    );
  }
}
