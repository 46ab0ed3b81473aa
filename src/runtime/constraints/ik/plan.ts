// IK by the method of Blender's standard solver: see tree.ts. This finds the chains, at compile time.
import type { BoneReference } from "../../../../schemas/values.js";
import { quote } from "../../../core/issues/wording.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { ChainSolver } from "../../../core/model/steps.js";
import { ChainFinder, isGiven, mayBeOn, refuseChain, Stacks } from "../chain-bones.js";
import { type BareRig, isLive, type Site } from "../site.js";
import type { Chain, IkSettings } from "./chain.js";
import { type Root, RootSolver } from "./root-solver.js";

/** Blender's own bound, which cuts a chain short. */
const LONGEST_CHAIN = 256;
const MOST_CHAINS_A_ROOT = 32;
/** The operations that all of a rig's IK may spend on one frame: a few seconds' worth. */
const WORK_A_FRAME = 2e9;

interface Candidate {
  readonly site: Site<IkSettings>;
  readonly bones: readonly number[];
}

/** A muted chain matters only where it shares bones with another. */
function findCandidates({ skeleton }: BareRig, sites: readonly Site<IkSettings>[]): Candidate[] {
  const finder = new ChainFinder(skeleton);
  const all = sites.map((site) => {
    const tip = site.settings.use_tail ? site.bone : skeleton.parents[site.bone];
    return { site, bones: finder.bonesOf(site, tip, site.settings.chain_count || LONGEST_CHAIN) };
  });
  const moved = new Set(all.flatMap(({ site, bones }) => (mayBeOn(site) ? bones : [])));
  return all.filter(({ bones }) => bones.some((bone) => moved.has(bone)));
}

function unmodelledPart(rig: BareRig, site: Site<IkSettings>): string | undefined {
  if (rig.document.armature.ik_solver === "ITASC") return "with the iTaSC solver";
  if (site.settings.target_space !== "WORLD") return "with a target_space other than WORLD";
  const keyed = ["use_tail", "chain_count"].find((setting) => site.isKeyed(setting));
  return keyed && `with a keyed ${keyed}`;
}

/** Why a pair of fields that did not resolve may still move the chain in Blender. */
function unmodelledAim(
  rig: BareRig,
  owner: number,
  object?: string | null,
  bone?: BoneReference | null,
): string | undefined {
  if (object === null || !isGiven(bone)) return undefined;
  if (isGiven(object) && object !== rig.objects[ARMATURE].name) return `aimed at a part of ${quote(object)}`;
  return rig.skeleton.lookup.find(bone) === owner ? "aimed at its own bone" : undefined;
}

/** Without a target, or with a pole that names the armature but none of its bones, a constraint does nothing. */
function compileChain(rig: BareRig, { site, bones }: Candidate, stacks: Stacks): Chain | undefined {
  const { target: object, subtarget, pole_target: poleObject, pole_subtarget: poleBone } = site.settings;
  const target = site.resolve("target", object, subtarget);
  const pole = target && site.resolve("pole_target", poleObject, poleBone);
  const lacksPole = !pole && (isGiven(poleObject) || (poleObject === undefined && isGiven(poleBone)));
  let reason: string | undefined;
  if (!target) reason = unmodelledAim(rig, site.bone, object, subtarget);
  else reason = lacksPole ? unmodelledAim(rig, site.bone, poleObject, poleBone) : unmodelledPart(rig, site);
  if (reason && mayBeOn(site)) site.unmodelled(reason, bones);
  if (reason || !target || lacksPole) return undefined;
  for (const bone of bones) site.needLength(bone);
  return { bone: site.bone, index: site.index, earlier: stacks.add(site), bones, target, pole };
}

/** Where Blender drops an idle chain that branches off another, it poses the branch from the evaluation before. */
function reportIdleBranches(chains: readonly Candidate[]): void {
  const uses = new Map<number, number>();
  for (const bone of chains.flatMap(({ bones }) => bones)) uses.set(bone, (uses.get(bone) ?? 0) + 1);
  for (const { site, bones } of chains) {
    const mayBeIdle = !isLive(site.settings) || ["mute", "enabled", "influence"].some(site.isKeyed);
    const own = bones.filter((bone) => uses.get(bone) === 1);
    const branches = own.length < bones.length && own.at(-1) === bones.at(-1);
    if (mayBeIdle && branches) site.unmodelled("that can be off while it shares bones, before Blender 4.0", own);
  }
}

/** The chains of each root, in the order of the document, which is Blender's. */
function chainsByRoot(rig: BareRig, sites: readonly Site<IkSettings>[]): Chain[][] {
  const { documentIndex } = rig.skeleton;
  const inOrder = [...sites].sort((a, b) => documentIndex[a.bone] - documentIndex[b.bone]);
  const stacks = new Stacks(rig.skeleton);
  const roots = new Map<number, Chain[]>();
  const compiled: Candidate[] = [];
  for (const candidate of findCandidates(rig, inOrder)) {
    const chain = compileChain(rig, candidate, stacks);
    if (!chain) continue;
    compiled.push(candidate);
    const chains = roots.get(chain.bones[0]) ?? [];
    roots.set(chain.bones[0], chains);
    if (chains.push(chain) > MOST_CHAINS_A_ROOT) {
      refuseChain(rig.skeleton, chain, `is one of more than ${MOST_CHAINS_A_ROOT} IK chains that start at one bone`);
    }
  }
  if (rig.rules.dropsIdleChains) reportIdleBranches(compiled);
  return [...roots.values()];
}

function solverOf(root: Root): ChainSolver {
  return {
    bones: root.bones,
    goals: root.chains.map((chain) => chain.target),
    reads: root.chains.flatMap((chain) => chain.pole ?? []),
    start(context, repose) {
      const solver = new RootSolver(context, root, repose);
      return () => solver.run();
    },
  };
}

const sizeOf = (chains: readonly Chain[]): number => chains.reduce((sum, chain) => sum + chain.bones.length, 0);

export function planIk(rig: BareRig, sites: readonly Site[]): ChainSolver[] {
  const roots = chainsByRoot(rig, sites as readonly Site<IkSettings>[]);
  const workABone = WORK_A_FRAME / sizeOf(roots.flat());
  return roots.map((chains) => {
    const bones = [...new Set(chains.flatMap((chain) => chain.bones))];
    return solverOf({ bones, chains, work: workABone * sizeOf(chains) });
  });
}
