import type { PoseContext } from "../../../core/model/steps.js";
import { refuseChain } from "../chain-bones.js";
import { isLive } from "../site.js";
import { TreeSpace } from "./aim.js";
import { type Chain, settingsOf } from "./chain.js";
import { Goal } from "./goal.js";
import { Grouping } from "./grouping.js";
import { Link } from "./link.js";
import { Tree } from "./tree.js";
import { writePose } from "./write-pose.js";

/** The chains that start at one bone. */
export interface Root {
  /** Those of all the chains, parents first. */
  readonly bones: readonly number[];
  readonly chains: readonly Chain[];
  /** The operations that it may spend on a frame. */
  readonly work: number;
}

/** One evaluator's solver for a Root. */
export class RootSolver {
  readonly #context: PoseContext;
  readonly #root: Root;
  readonly #repose: (bone: number) => void;
  readonly #links: Link[] = [];
  /** For each chain, its indices into the links. */
  readonly #paths: number[][];
  readonly #goals: Goal[];
  /** For each link, the number of the last tree that had it in this frame, counting from 1. */
  readonly #lastTree: Int32Array;
  readonly #grouping: Grouping;
  readonly #space: TreeSpace;
  readonly #tree: Tree;
  #treeCount = 0;

  constructor(context: PoseContext, root: Root, repose: (bone: number) => void) {
    this.#context = context;
    this.#root = root;
    this.#repose = repose;
    const places = new Map(root.bones.map((bone, place) => [bone, place]));
    for (const bone of root.bones) {
      const parent = places.get(context.rig.skeleton.parents[bone]);
      this.#links.push(new Link(context, bone, parent === undefined ? undefined : this.#links[parent]));
    }
    this.#paths = root.chains.map((chain) => chain.bones.map((bone) => places.get(bone) ?? 0));
    this.#goals = root.chains.map(() => new Goal(this.#links[0]));
    this.#lastTree = new Int32Array(root.bones.length);
    this.#grouping = new Grouping(root.chains);
    this.#space = new TreeSpace(context);
    this.#tree = new Tree(root.bones.length, root.chains.length);
  }

  run(): void {
    const { treeOf } = this.#grouping;
    this.#grouping.update(this.#context);
    this.#tree.workLeft = this.#root.work;
    this.#treeCount = 0;
    for (let i = 0; i < this.#links.length; i++) this.#lastTree[i] = 0;
    for (let chain = 0; chain < treeOf.length; chain++) if (treeOf[chain] === chain) this.#solveTree(chain);
    if (this.#treeCount === 0) return;
    for (let i = 0; i < this.#links.length; i++) if (this.#lastTree[i] === 0) this.#repose(this.#links[i].bone);
  }

  /** A tree takes the most iterations of its chains. It stretches if its first chain does and no other does. */
  #solveTree(name: number): void {
    const tree = this.#tree;
    let iterations = 0;
    let stretches = false;
    let live = false;
    tree.linkCount = tree.goalCount = 0;
    this.#treeCount++;
    for (let chain = 0; chain <= name; chain++) {
      if (this.#grouping.treeOf[chain] !== name) continue;
      const settings = settingsOf(this.#context, this.#root.chains[chain]);
      iterations = Math.max(iterations, settings.iterations);
      stretches = tree.goalCount === 0 ? settings.use_stretch : stretches && !settings.use_stretch;
      live ||= isLive(settings);
      this.#addChain(chain);
    }
    if (!live) return;

    tree.system.clear();
    for (let i = 0; i < tree.linkCount; i++) {
      tree.links[i].begin(this.#context.state.bones[tree.links[i].bone], stretches, tree.system);
    }
    const influence = this.#aimTree(name);
    tree.solve(iterations);
    if (tree.workLeft < 0) {
      const cause = "needs too much work for one frame; lower its `iterations` or `chain_count`";
      refuseChain(this.#context.rig.skeleton, this.#root.chains[name], cause);
    }
    writePose(tree, influence, this.#context.rig.rules);
  }

  /** The goal goes to the tree's newest bone. That is the chain's tip, unless the tree had the whole chain already. */
  #addChain(chain: number): void {
    const tree = this.#tree;
    const path = this.#paths[chain];
    for (let i = 0; i < path.length; i++) {
      const link = path[i];
      if (this.#lastTree[link] === this.#treeCount) continue;
      if (this.#lastTree[link] === 0 && this.#treeCount > 1) this.#repose(this.#links[link].bone);
      this.#lastTree[link] = this.#treeCount;
      tree.links[tree.linkCount++] = this.#links[link];
    }
    this.#goals[chain].tip = tree.links[tree.linkCount - 1];
    tree.goals[tree.goalCount++] = this.#goals[chain];
  }

  /**
   * Influence moves a goal, up to the first chain with a pole. From there on the goals are taken whole, and the
   * last such chain's influence, which is returned, weakens the result instead.
   */
  #aimTree(name: number): number {
    const { pole } = this.#tree;
    let hasPole = false;
    let resultInfluence = 1;
    pole.goal = undefined;
    this.#space.moveTo(this.#links[0]);
    for (let i = 0; i <= name; i++) {
      if (this.#grouping.treeOf[i] !== name) continue;
      const chain = this.#root.chains[i];
      const settings = settingsOf(this.#context, chain);
      const influence = isLive(settings) ? settings.influence : 0;
      hasPole ||= chain.pole !== undefined;
      this.#space.aim(this.#goals[i], chain.target, settings, hasPole ? 1 : influence);
      if (!chain.pole) continue;
      resultInfluence = influence;
      if (this.#goals[i].positionWeight === 0) continue;
      pole.goal = this.#goals[i];
      pole.angle = settings.pole_angle;
      this.#space.locate(pole.position, chain.pole);
    }
    return resultInfluence;
  }
}
