// Solves the IK chains that start at one bone, and writes the result back to the bones' poses.
import { mat3, mat4, quat, vec3 } from "gl-matrix";
import { axisLength, axisLengths, normalizeAxis, scaleAxis, X, Y, Z } from "../../../core/math/axes.js";
import { createMatrix, createQuaternion, createVector, invert, type Mat4 } from "../../../core/math/matrix.js";
import { compose, createTransform, decompose } from "../../../core/math/transform.js";
import type { Rules } from "../../../core/model/rules.js";
import type { PoseContext } from "../../../core/model/steps.js";
import { refuseChain } from "../chain-bones.js";
import { isLive } from "../site.js";
import { type Chain, Grouping, settingsOf } from "./chain.js";
import { Goal, TreeSpace } from "./goal.js";
import { Link } from "./link.js";
import { createMat3 } from "./rotations.js";
import { Tree } from "./tree.js";

const NO_TURN = createQuaternion();
const NO_SCALE = createVector().fill(1);

const turn = createMat3();
const change = createMatrix();
const armatureToParent = createMatrix();
const parts = createTransform();
const sizes = createVector();

/** What IK did to a bone, in its own space. A stretch scales all three axes, and is not passed on to the children. */
function changeOf(out: Mat4, link: Link, influence: number, rules: Rules): Mat4 {
  mat3.multiply(turn, mat3.transpose(turn, link.posed), link.joint.turn);
  const inherited = link.parent ? link.parent.stretch : 1;
  const stretch = inherited === 0 ? 1 : link.stretch / inherited;
  for (let i = 0; i < 9; i++) out[i + Math.floor(i / 3)] = turn[i] * stretch;
  if (influence === 1) return out;
  const { rotation, scale } = decompose(parts, out, rules.quaternionSlack);
  quat.slerp(rotation, NO_TURN, rotation, influence);
  vec3.lerp(scale, NO_SCALE, scale, influence);
  return compose(out, parts);
}

function setAxisLength(m: Mat4, axis: number, length: number): void {
  normalizeAxis(m, axis);
  scaleAxis(m, axis, length);
}

/** The bone turns as if it were scaled evenly, by its Y scale; then X and Z get their own scale back. */
function applyChange(boneToArmature: Mat4, by: Mat4): void {
  axisLengths(sizes, boneToArmature);
  setAxisLength(boneToArmature, X, sizes[Y]);
  setAxisLength(boneToArmature, Z, sizes[Y]);
  mat4.multiply(boneToArmature, boneToArmature, by);
  setAxisLength(boneToArmature, X, sizes[X] * axisLength(by, X));
  setAxisLength(boneToArmature, Z, sizes[Z] * axisLength(by, Z));
}

/** Within the tree, a bone follows its parent rigidly, whatever its inherit flags and constraints say. */
function writePose({ links, linkCount }: Tree, influence: number, rules: Rules): void {
  for (let i = linkCount - 1; i >= 0; i--) {
    const { boneToArmature, parentToArmature } = links[i];
    invert(armatureToParent, parentToArmature);
    mat4.multiply(boneToArmature, armatureToParent, boneToArmature);
  }
  for (let i = 0; i < linkCount; i++) {
    const { boneToArmature, parentToArmature } = links[i];
    mat4.multiply(boneToArmature, parentToArmature, boneToArmature);
    applyChange(boneToArmature, changeOf(change, links[i], influence, rules));
  }
}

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
