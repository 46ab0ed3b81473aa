// The export's joints and objects as one tree, each beside the bone or object of the source that it stands for.
import { mat4 } from "gl-matrix";
import { isSingular } from "../../core/math/axes.js";
import {
  createMatrix,
  createMatrixList,
  invert,
  type Mat4,
  type MatrixList,
  multiplyAffine,
} from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { Pairing } from "../pairing/pairing.js";

/** What a node of the export stands for. */
export interface NodeSource {
  readonly kind: "bone" | "object";
  /** Among the source's bones or objects. */
  readonly index: number;
  /** The counterpart's matrix in the world, times this, is the one that the node should have. */
  readonly nodeToSource: Mat4;
  /** Set where the bone's rest has moved: the node's rest in its parent is this times the wanted one. */
  readonly restOffset?: Mat4;
}

/** Writes the matrix from a node to the source's world that a pose of the source wants. */
export function placeNode(out: Mat4, { kind, index, nodeToSource }: NodeSource, pose: Pose): Mat4 {
  const { objectToWorld, boneToArmature } = pose;
  if (kind === "object") return multiplyAffine(out, objectToWorld.at[index], nodeToSource);
  return multiplyAffine(out, objectToWorld.at[ARMATURE], multiplyAffine(out, boneToArmature.at[index], nodeToSource));
}

/** Nodes are numbered as in the export's rig: its joints, then its objects. An object hangs from the nearest joint. */
function parentsOf({ skeleton, objects, objectOrder }: Rig): Int32Array {
  const top = objectNode(skeleton, ARMATURE);
  const parents = Int32Array.from([
    ...skeleton.parents.map((up) => (up === NONE ? top : up)),
    ...objects.map(() => NONE),
  ]);
  for (const object of objectOrder.filter((each) => each !== ARMATURE)) {
    const { parent, parentBone } = objects[object];
    const above = parent === ARMATURE ? top : parent === NONE ? NONE : parents[objectNode(skeleton, parent)];
    parents[objectNode(skeleton, object)] = parentBone === NONE ? above : parentBone;
  }
  return parents;
}

const inverse = createMatrix();

/** `out = parent⁻¹ × world`. A parent with no volume hides that, and `out` is then left as it is. */
export function within(out: Mat4, parent: Mat4, world: Mat4): Mat4 {
  return !isSingular(parent) && invert(inverse, parent) ? multiplyAffine(out, inverse, world) : out;
}

export class NodeTree {
  readonly parents: Int32Array;
  /** Parents first. */
  readonly order: readonly number[];
  /** By node. One that stands for nothing, such as a helper that the exporter added, is taken to be right. */
  readonly counterparts: (NodeSource | undefined)[] = [];
  readonly played: Evaluator;
  /** Each node in its parent, as the export has it and as the source wants it, and the wanted node in the world. */
  readonly found: MatrixList;
  readonly wanted: MatrixList;
  readonly wantedWorld: MatrixList;

  constructor(private readonly pairing: Pairing) {
    const { rig } = pairing.exported;
    const top = objectNode(rig.skeleton, ARMATURE);
    this.parents = parentsOf(rig);
    this.order = [...new Set([top, ...this.parents.keys()])];
    this.played = new Evaluator(rig);
    [this.found, this.wanted, this.wantedWorld] = [0, 1, 2].map(() => createMatrixList(this.parents.length));
  }

  /** The matrix of a node's parent, from a list of matrices to the source's world. */
  above(node: number, worlds: readonly Mat4[]): Mat4 {
    return worlds[this.parents[node]] ?? this.pairing.exportToWorld;
  }

  /** Fills `found` for a moment of the export. */
  play(moment: Moment): readonly Mat4[] {
    const { state, rig } = this.played;
    const { boneToArmature, objectToWorld } = this.played.evaluate(moment);
    const { count } = rig.skeleton;
    for (const [node, local] of this.found.at.entries()) {
      const parent = this.parents[node];
      if (node < count && state.parentRelative) mat4.copy(local, state.bases.at[node]);
      else if (node < count && parent < count) within(local, boneToArmature.at[parent], boneToArmature.at[node]);
      else if (node < count) mat4.copy(local, boneToArmature.at[node]);
      else if (parent === NONE) mat4.copy(local, objectToWorld.at[node - count]);
      else {
        const above = objectToWorld.at[ARMATURE].slice();
        if (parent < count) multiplyAffine(above, above, boneToArmature.at[parent]);
        within(local, above, objectToWorld.at[node - count]);
      }
    }
    return this.found.at;
  }

  /** Fills `wanted` and `wantedWorld` for a pose of the source. Call `play` first. */
  want(pose: Pose): readonly Mat4[] {
    const worlds = this.wantedWorld.at;
    for (const node of this.order) {
      const [counterpart, above] = [this.counterparts[node], this.above(node, worlds)];
      const local = mat4.copy(this.wanted.at[node], this.found.at[node]) as Mat4;
      if (counterpart) within(local, above, placeNode(worlds[node], counterpart, pose));
      else multiplyAffine(worlds[node], above, local);
    }
    return this.wanted.at;
  }

  /** Multiplies matrices that are each in the node's parent down the tree, in place. */
  chain(locals: readonly Mat4[]): readonly Mat4[] {
    for (const node of this.order) multiplyAffine(locals[node], this.above(node, locals), locals[node]);
    return locals;
  }
}
