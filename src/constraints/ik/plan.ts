// IK by the method of Blender's standard solver: see tree.ts. This finds the chains, at compile time.
import type { ChainSolver } from "../../model/steps.js";
import { ChainFinder, mayBeOn, refuseChain, Stacks } from "../chain-bones.js";
import type { BareRig, Site } from "../site.js";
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

function compileChain(rig: BareRig, { site, bones }: Candidate, stacks: Stacks): Chain | undefined {
  const { settings } = site;
  const target = site.resolve("target", settings.target, settings.subtarget);
  if (!target) return undefined;
  const reason = unmodelledPart(rig, site);
  if (reason) {
    if (mayBeOn(site)) site.unmodelled(reason, bones);
    return undefined;
  }
  const pole = site.resolve("pole_target", settings.pole_target, settings.pole_subtarget);
  for (const bone of bones) site.needLength(bone);
  return { bone: site.bone, index: site.index, earlier: stacks.add(site), bones, target, pole };
}

/** The chains of each root, in the order of the document, which is Blender's. */
function chainsByRoot(rig: BareRig, sites: readonly Site<IkSettings>[]): Chain[][] {
  const { documentIndex } = rig.skeleton;
  const inOrder = [...sites].sort((a, b) => documentIndex[a.bone] - documentIndex[b.bone]);
  const stacks = new Stacks(rig.skeleton);
  const roots = new Map<number, Chain[]>();
  for (const candidate of findCandidates(rig, inOrder)) {
    const chain = compileChain(rig, candidate, stacks);
    if (!chain) continue;
    const chains = roots.get(chain.bones[0]) ?? [];
    roots.set(chain.bones[0], chains);
    if (chains.push(chain) > MOST_CHAINS_A_ROOT) {
      refuseChain(rig.skeleton, chain, `is one of more than ${MOST_CHAINS_A_ROOT} IK chains that start at one bone`);
    }
  }
  return [...roots.values()];
}

function solverOf(root: Root): ChainSolver {
  return {
    bones: root.bones,
    goals: root.chains.map((chain) => chain.target),
    reads: root.chains.flatMap((chain) => chain.pole ?? []),
    start(scene, repose) {
      const solver = new RootSolver(scene, root, repose);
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
