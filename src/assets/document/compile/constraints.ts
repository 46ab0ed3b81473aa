// From the bones' constraints to the steps of a frame.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { quoteAll } from "../../../core/issues/wording.js";
import type { Rig, Unmodelled } from "../../../core/model/rig.js";
import { bonePointer, type Skeleton } from "../../../core/model/skeleton.js";
import type { BoundConstraint, ChainSolver } from "../../../core/model/steps.js";
import { bindConstraint } from "../../../runtime/constraints/bind.js";
import { mayBeOn } from "../../../runtime/constraints/chain-bones.js";
import { CHAIN_TYPES } from "../../../runtime/constraints/chain-types.js";
import type { BareRig, Site } from "../../../runtime/constraints/site.js";
import { OWNER_TYPES } from "../../../runtime/constraints/types.js";
import { scheduleSteps } from "../../../runtime/evaluate/schedule.js";
import { constraintSites } from "./constraint-sites.js";

const mayApply = (site: Site): boolean => mayBeOn(site) && (site.settings.influence > 0 || site.isKeyed("influence"));

function bindStacks(rig: BareRig, sites: readonly Site[]): BoundConstraint[][] {
  const stacks = rig.skeleton.bones.map((): BoundConstraint[] => []);
  for (const site of sites) {
    const { type } = site.settings;
    if (CHAIN_TYPES.has(type) || !mayApply(site)) continue;
    const binder = OWNER_TYPES.get(type);
    if (!binder) site.unmodelled("");
    const bound = binder && bindConstraint(binder, site, rig);
    if (bound) stacks[site.bone].push(bound);
  }
  return stacks;
}

/** A chain is solved as a whole, so one bone that we cannot evaluate takes the others with it. */
function spreadAlongChains(unmodelled: Unmodelled[], solvers: readonly ChainSolver[]): void {
  const causes = new Map(unmodelled.map((entry) => [entry.bone, entry]));
  for (const { bones } of solvers.toSorted((a, b) => a.bones[0] - b.bones[0])) {
    const cause = bones.map((bone) => causes.get(bone)).find(Boolean);
    if (!cause) continue;
    for (const bone of bones.filter((member) => !causes.has(member))) {
      causes.set(bone, cause);
      unmodelled.push({ ...cause, bone, feature: `in its chain ${cause.feature}` });
    }
  }
}

/** What Blender makes of a cycle depends on what it evaluated before, so its bones count as not modelled. */
function reportCycle(cycle: readonly number[], skeleton: Skeleton, unmodelled: Unmodelled[], issues: IssueList): void {
  const bones = cycle.map((bone) => skeleton.bones[bone].name);
  const message = `There is a dependency cycle through ${quoteAll(bones)}, so Blender's own pose can lag or jitter.`;
  issues.add("DEPENDENCY_CYCLE", message, { pointer: bonePointer(skeleton, cycle[0]), bone: bones[0], bones });
  for (const bone of cycle) {
    unmodelled.push({ bone, feature: "a part in a dependency cycle", pointer: bonePointer(skeleton, bone) });
  }
}

export function compileConstraints(rig: BareRig, issues: IssueList): Pick<Rig, "unmodelled" | "schedule"> {
  const unmodelled: Unmodelled[] = [];
  if (!rig.skeleton.bones.some((bone) => bone.constraints?.length)) return { unmodelled, schedule: undefined };

  const sites = constraintSites(rig, unmodelled, issues);
  const stacks = bindStacks(rig, sites);
  const ofType = (type: string): Site[] => sites.filter((site) => site.settings.type === type);
  const solvers = [...CHAIN_TYPES].flatMap(([type, plan]) => plan(rig, ofType(type)));
  if (solvers.length === 0 && stacks.every((stack) => stack.length === 0)) return { unmodelled, schedule: undefined };

  const { schedule, cycles } = scheduleSteps(rig, stacks, solvers);
  for (const cycle of cycles) reportCycle(cycle, rig.skeleton, unmodelled, issues);
  spreadAlongChains(unmodelled, solvers);
  return { unmodelled, schedule };
}
