// Holds hypotheses that fit a sample to whole meshes and whole actions, and measures the share of each.

import { groupBy } from "../../../core/math/lists.js";
import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import type { Account } from "../accounts.js";
import { blaming } from "../fault.js";
import { type Part, referenceAt } from "../mismatch.js";
import { boneToParent } from "../mistakes/pose-edits.js";
import { Replay } from "../mistakes/replay.js";
import { Tally } from "./proof.js";
import { compare, type Hypothesis, pointCount, type SearchInput } from "./trial.js";

const differ = (a: Mat4, b: Mat4): boolean =>
  a.some((value, i) => Math.abs(value - b[i]) > 1e-4 * (1 + Math.abs(value)));

const [ours, theirs] = [createMatrix(), createMatrix()];

/** Adds the bones at which a difference between two replays starts, and the objects that differ. */
function noteChanges(changed: Set<object>, made: Replay, omitted: Replay, { skeleton, objects }: Rig): void {
  for (const [at, bone] of skeleton.bones.entries())
    if (!changed.has(bone) && differ(boneToParent(ours, made, at), boneToParent(theirs, omitted, at)))
      changed.add(bone);
  for (const [at, object] of objects.entries())
    if (differ(made.pose.objectToWorld.at[at], omitted.pose.objectToWorld.at[at])) changed.add(object);
}

/** The accounts of those parts that need at least one hypothesis, and the error that is left in each pose examined. */
export function confirm(problem: SearchInput, hypotheses: readonly Hypothesis[], parts: readonly Part[]) {
  const { rig, mismatch, tolerance, rotationRadius } = problem;
  const made = new Replay(rig, hypotheses);
  const replays = hypotheses.map((_, index) => new Replay(rig, hypotheses.toSpliced(index, 1)));
  const [accounts, errors] = [new Map<Part, Account>(), new Map<number, number>()];

  for (const [motion, inAction] of groupBy(parts, (part) => part.motion)) {
    const changes = hypotheses.map(() => new Set<object>());
    const results = inAction.map((part) => {
      const place: { moment: Moment; vertex?: number } = { moment: {} };
      return { part, residual: 0, shares: hypotheses.map(() => ({ tally: new Tally(tolerance), error: 0, place })) };
    });
    const examine = (pose: number): void => {
      const moment = mismatch.moments[pose];
      for (const replay of [made, ...replays]) replay.evaluate(moment);
      for (const [index, replay] of replays.entries()) noteChanges(changes[index], made, replay, rig);
      for (const result of results) {
        const reference = referenceAt(mismatch, pose, [result.part.mesh]);
        const points = reference.meshes.length > 0 ? pointCount(reference.meshes[0]) : 0;
        const after = compare(made, reference, rotationRadius).distances;
        const left = after.reduce((most, distance) => Math.max(most, distance), 0);
        result.residual = Math.max(result.residual, left);
        errors.set(pose, Math.max(errors.get(pose) ?? 0, left));
        for (const [index, share] of result.shares.entries()) {
          const before = compare(replays[index], reference, rotationRadius).distances;
          share.tally.add(before, after);
          for (let at = 0; at < after.length; at++) {
            const removed = before[at] - after[at];
            if (!(removed > share.error && removed < Infinity)) continue;
            [share.error, share.place] = [removed, { moment, vertex: at < points ? at : undefined }];
          }
        }
      }
    };

    const worst = new Set(inAction.map(({ worstPose }) => worstPose));
    worst.forEach(examine);
    if (!results.some((each) => each.residual <= tolerance || each.shares.some(({ tally }) => tally.explained)))
      continue;
    inAction[0].poses.filter((pose) => !worst.has(pose)).forEach(examine);

    const blames = changes.map((changed) => {
      const isChanged = (each: object): boolean => changed.has(each);
      const [bones, objects] = [rig.skeleton.bones.filter(isChanged), rig.objects.filter(isChanged)];
      return [...blaming("bone", bones), ...blaming("object", objects)];
    });
    for (const { part, residual, shares: measured } of results) {
      const all = measured.map(({ tally, error, place }, index) => {
        // Another mistake may make things worse where this one is left out, but no share exceeds the whole.
        return { fault: hypotheses[index], blamed: blames[index], error: Math.min(error, part.error), tally, ...place };
      });
      // A part that is reproduced needs each mistake without which it is not. Where either of two would do, it has both.
      const needed = all.filter(({ tally }) => (residual > tolerance ? tally.isShown : tally.worstBefore > tolerance));
      const shares = needed.length > 0 || residual > tolerance ? needed : all.filter(({ error }) => error > 0);
      if (shares.length > 0 && residual < Infinity)
        accounts.set(part, { shares, residual, mesh: rig.meshes[part.mesh]?.name, motion });
    }
  }
  return { accounts, errors };
}
