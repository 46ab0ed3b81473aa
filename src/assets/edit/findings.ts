// What an edit tells its user about the changes that it made, and about the error that is left.

import type { IssueDetails, IssueList } from "../../core/issues/issue-list.js";
import { type Dimensions, lengthText } from "../../core/issues/lengths.js";
import { counted, quote, quoteAll } from "../../core/issues/wording.js";
import type { BakeResult } from "../bake/bake.js";
import type { Baking, Measured } from "../bake/baking.js";
import type { LayoutNode } from "../bake/layout-node.js";
import type { Correctives } from "../bake/skin-fit/correctives.js";
import type { FittedSkin } from "../bake/skin-fit/fit-skins.js";

export function reportSkeletonChanges({ layout }: BakeResult, issues: IssueList): void {
  const report = (isChanged: (node: LayoutNode) => unknown, say: (count: number) => string, option: string): void => {
    const bones = layout.filter(isChanged).map(({ name }) => name);
    const message = `${say(bones.length)}: ${quoteAll(bones, 3)}. Turn \`${option}\` off to keep the skeleton as it is.`;
    if (bones.length > 0) issues.add("SKELETON_CHANGED", message, { bones, count: bones.length });
  };
  const added = (reason: string) => (count: number) => `${counted(count, "joint was", "joints were")} added ${reason}`;
  report(({ role }) => role === "segment", added("to bend as B-Bones do"), "segments");
  report(
    ({ isFreed }) => isFreed,
    (count) => `${counted(count, "node")} would shear, and got another parent`,
    "flatten",
  );
  report(({ role, segment }) => role === "helper" && !segment, added("to hold shear"), "flatten");
  report(
    ({ role, movingMesh }) => role === "added" && movingMesh,
    added("for meshes that move within the armature"),
    "flatten",
  );
}

export function reportCorrectives(baking: Baking, fits: ReadonlyMap<number, FittedSkin>, { cost }: Measured): void {
  const { rig, issues, tolerances } = baking;
  for (const [index, { targets, error: was }] of fits) {
    if (targets.length === 0) continue;
    const { name, modifier } = rig.meshes[index];
    const { error } = cost.ofMeshes[index];
    const reason = modifier?.preservesVolume ? "Preserve Volume" : "what a linear skin misses";
    const message =
      `${quote(name)} got ${counted(targets.length, "corrective morph target")} for ${reason}, which cut its error from ${lengthText(was, tolerances.unit)} to ${lengthText(error, tolerances.unit)}. ` +
      "They hold for the file's clips, and not for poses made at run time. `max_morphs=0` leaves them out.";
    issues.add("CORRECTIVES_ADDED", message, { mesh: name, error });
  }
}

/** Says about how many correctives would reach the bound, from how fast the later half of them lowered the error. */
export function moreMorphs(curve: Correctives["curve"], bound: number): string {
  const [middle, last] = [curve.at(curve.length >> 1), curve.at(-1)];
  const rate = middle && last ? Math.log(middle.error / last.error) / (last.morphs - middle.morphs) : 0;
  const needed = last && rate > 0 ? Math.ceil(1.25 * (last.morphs + Math.log(last.error / bound) / rate)) : 0;
  return `raise \`max_morphs\`${needed > 0 ? ` to about ${Math.min(256, needed)}` : ""}`;
}

/**
 * The one rule for the verdict on an edit: its result fails if it is further from the rig than the bound.
 * `what` names the worst place with its distance, and `ways` are what would bring the result nearer.
 */
export function reportBound(
  details: IssueDetails,
  what: string,
  bound: number,
  ways: readonly (string | false | undefined)[],
  { unit }: Dimensions,
  issues: IssueList,
): void {
  const { error = 0 } = details;
  if (error <= bound) return;
  const enough = Number((1.05 * error).toPrecision(2));
  const nearer = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(ways.filter((way) => !!way) as string[]);
  const fix = `${nearer && `To come nearer, ${nearer}. `}To accept this distance, set \`max_error\` to ${enough}.`;
  const message = `The bound is ${lengthText(bound, unit)}, but the result moves ${what}.`;
  issues.add("BOUND_EXCEEDED", message, { ...details, tolerance: bound, fix });
}
