// What an export tells its user about the changes that it made, and about the error that is left.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { counted, figure, quote, quoteAll } from "../../../core/issues/wording.js";
import type { BakeResult } from "../../bake/bake.js";
import type { Baking, Measured } from "../../bake/baking.js";
import { describePlace, placeDetails, worstOf } from "../../bake/cost/cost.js";
import type { LayoutNode } from "../../bake/layout-node.js";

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

export function reportCorrectives({ rig, issues }: Baking, before: Measured, after: Measured): void {
  for (const [index, { name, targets }] of after.scene.meshes.entries()) {
    const count = targets.length - before.scene.meshes[index].targets.length;
    if (count === 0) continue;
    const [was, error] = [before, after].map(({ cost }) => cost.ofMeshes[index].error);
    const reason = rig.meshes[index].modifier?.preservesVolume ? "Preserve Volume" : "what a linear skin misses";
    const message =
      `${quote(name)} got ${counted(count, "corrective morph target")} for ${reason}, which cut its error from ${figure(was)} to ${figure(error)}. ` +
      "They hold for the file's clips, and not for poses made at run time. `max_morphs=0` leaves them out.";
    issues.add("CORRECTIVES_ADDED", message, { mesh: name, error });
  }
}

/** `name` is what the user knows the bound as. */
export function reportBound({ cost, error }: Measured, bound: number, name: string, issues: IssueList): void {
  if (error <= bound) return;
  const meshesOver = cost.ofMeshes.filter((place) => place.error > bound);
  const place = meshesOver.length > 0 ? worstOf(meshesOver) : cost.ofNodes;
  const message = `${name} is ${figure(bound)}, but the export moves ${describePlace(place)}.`;
  const scope = cost.ofNodes.error > bound ? [] : meshesOver.flatMap(({ mesh }) => mesh ?? []);
  issues.add("BOUND_EXCEEDED", message, { ...placeDetails(place), error, tolerance: bound, scope });
}
