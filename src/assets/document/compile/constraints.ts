// From the bones' constraints to the steps of a frame.

import type { Constraint } from "../../../../schemas/constraints.js";
import type { BoneReference } from "../../../../schemas/values.js";
import { below, type IssueList } from "../../../core/issues/issue-list.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import type { Action } from "../../../core/model/motion.js";
import { ARMATURE, type Rig, type Unmodelled } from "../../../core/model/rig.js";
import { bonePointer, NONE, needLength, type Skeleton } from "../../../core/model/skeleton.js";
import type { BoundConstraint, ChainSolver, ConstraintTarget } from "../../../core/model/steps.js";
import { bindConstraint } from "../../../runtime/constraints/bind.js";
import { mayBeOn } from "../../../runtime/constraints/chain-bones.js";
import type { BareRig, Site } from "../../../runtime/constraints/site.js";
import { CHAIN_TYPES, OWNER_TYPES } from "../../../runtime/constraints/types.js";
import { scheduleSteps } from "../../../runtime/evaluate/schedule.js";

/** Every constraint of the rig, parents' first. What they cannot model is added to `unmodelled`. */
export function constraintSites(rig: BareRig, unmodelled: Unmodelled[], issues: IssueList): Site[] {
  const { skeleton, motions } = rig;
  const objects = new Map(rig.objects.map(({ name }, object) => [name, object]));
  const groupsOfMeshes = rig.meshes.map((mesh) => new Set<BoneReference>(mesh.groupNames));
  // `bone/index/setting` and `bone/index/` for each constraint setting that some action keys.
  const keyed = new Set<string>();
  for (const { bone, path } of [...motions.values()].flatMap((each) => (each.kind === "action" ? each.settings : []))) {
    if (path[0] === "constraints") keyed.add(`${bone}/${path[1]}/`).add(`${bone}/${path[1]}/${path[2]}`);
  }
  // The actions of Action constraints, whose findings now matter.
  const played = new Set<Action>();

  const siteOf = (bone: number, index: number, settings: Constraint): Site => {
    const { type, name: ownName } = settings;
    const place = { pointer: `${bonePointer(skeleton, bone)}/constraints/${index}`, bone: skeleton.bones[bone].name };
    const role = (field: string): string =>
      `The ${field.slice(field.lastIndexOf("/") + 1)} of a ${type} constraint on ${quote(place.bone)}`;
    const missing = (field: string, name: string, kind: string): undefined => {
      const hint = kind === "object" && skeleton.lookup.find(name) !== NONE ? " A bone goes in subtarget." : "";
      const message = `${role(field)} is ${quote(name)}, and there is no such ${kind}.${hint}`;
      issues.add("UNKNOWN_REFERENCE", message, below(place, field), `${kind} ${name}`);
    };
    /** Blender turns off a constraint whose bone is missing, or is its owner. */
    const resolveBone = (field: string, reference: BoneReference): ConstraintTarget | undefined => {
      const details = { ...below(place, field), severity: "warning" as const };
      const found = skeleton.lookup.resolve(reference, issues, "UNKNOWN_REFERENCE", role(field), details);
      return found === NONE || found === bone ? undefined : { object: ARMATURE, bone: found };
    };
    // An IK chain without `use_tail` ends at its owner's parent.
    const endsAtParent = "use_tail" in settings && !settings.use_tail && skeleton.parents[bone] !== NONE;
    const site: Site = {
      bone,
      index,
      settings,
      isKeyed: (setting = "") => keyed.has(`${bone}/${index}/${setting}`),
      needLength: (needed) => needLength(skeleton, needed, `${type} constraints`, issues),
      resolve(field, name, part) {
        const subtarget = part === "" || part === null ? undefined : part;
        if (name === null || name === "") return undefined;
        const object = name === undefined ? ARMATURE : objects.get(name);
        if (object === undefined) return missing(field, name ?? "", "object");
        const subfield = field.replace(/(target|object)$/, "subtarget");
        if (object === ARMATURE) return subtarget === undefined ? undefined : resolveBone(subfield, subtarget);
        // Blender ignores a vertex group that the mesh does not have.
        const groups = groupsOfMeshes[object - 1];
        if (subtarget === undefined || groups?.has(subtarget) === false) return { object, bone: NONE };
        site.unmodelled(`aimed at ${groups ? "a vertex group" : "a part"} of ${quote(name ?? "")}`);
        // It may be an empty, on which Blender ignores a subtarget, so that is the best guess.
        return groups ? undefined : { object, bone: NONE };
      },
      resolveAction(field, name) {
        if (!name) return undefined;
        const motion = motions.get(name);
        if (motion?.kind !== "action") return missing(field, name, "action");
        if (!played.has(motion)) issues.addAll(motion.issues);
        played.add(motion);
        return motion;
      },
      unmodelled(reason, bones = [endsAtParent ? skeleton.parents[bone] : bone]) {
        const kind = /^\w{1,40}$/.test(type) ? type : quote(type);
        const feature = `the ${kind} constraint${ownName ? ` ${quote(ownName)}` : ""} ${reason}`.trimEnd();
        for (const moved of bones) unmodelled.push({ bone: moved, feature, pointer: place.pointer });
      },
    };
    return site;
  };
  return skeleton.bones.flatMap(({ constraints = [] }, bone) =>
    constraints.map((each, index) => siteOf(bone, index, each)),
  );
}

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
