import { IssueList } from "../../core/issues/issue-list.js";
import { axisLength } from "../../core/math/axes.js";
import type { Action, Moment } from "../../core/model/motion.js";
import { oncePer } from "../../core/model/once-per.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { checkConnectedLocations, checkRotationModes } from "./channels.js";
import { checkRotationFlips } from "./rotation-flips.js";
import type { Scope } from "./scope.js";
import { checkSingular, framesAtRisk } from "./singular-poses.js";
import { checkAims } from "./undefined-aims.js";
import { checkWeights } from "./weights.js";

/** Keeps a rig with very many bones and very many actions from costing their product. */
const MOST_BONES_POSED = 2_000_000;

/** A loaded rig is checked in every call, so what depends only on it and on one of its actions is remembered. */
const issuesOfAction = oncePer((rig: Rig) =>
  oncePer((action: Action) => {
    const found = new IssueList();
    checkRotationModes(rig, action, found);
    checkRotationFlips(rig, action, found);
    return found;
  }),
);
const issuesOfWeights = oncePer(checkWeights);

/** Checks the rig itself. It reads the keys, and poses only a few moments, however many the scope has. */
export function checkRig(evaluator: Evaluator, scope: Scope, tolerances: Tolerances, issues: IssueList): void {
  const { rig, pose } = evaluator;
  const moments: Moment[] = scope.hasOwnPose ? [{}] : [];
  for (const [motion, frames] of scope.frames) {
    for (const frame of framesAtRisk(rig, motion, frames)) moments.push({ motion, frame });
  }
  for (const moment of moments.slice(0, Math.ceil(MOST_BONES_POSED / (rig.skeleton.count + 1)))) {
    evaluator.evaluate(moment);
    checkSingular(evaluator, moment, issues);
    checkAims(evaluator, moment, issues);
  }

  const actions = [...scope.frames.keys()].filter((motion) => motion.kind === "action");
  const armatureScale = axisLength(pose.objectToWorld.at[ARMATURE], 0) || 1;
  issues.append(issuesOfWeights(rig));
  checkConnectedLocations(rig, actions, tolerances.tolerance / armatureScale, issues);
  for (const action of actions) issues.append(issuesOfAction(rig)(action));
}
