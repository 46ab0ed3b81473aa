// Rearranges the nodes whose transform in their parent would shear.
import { mat4 } from "gl-matrix";
import { axisLengths, isSingular, shearOf } from "../../core/math/axes.js";
import {
  createMatrix,
  createMatrixList,
  createVector,
  IDENTITY,
  invert,
  isSameMatrix,
  type Mat4,
  multiplyAffine,
} from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE, objectNode } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { NamePool } from "../document/names.js";
import { hangsAsInRig, type LayoutNode, placeNodes, plainLocal } from "./layout-node.js";
import { type BakeSettings, negligibleStrain } from "./settings.js";

const [local, rebuilt] = [createMatrix(), createMatrix()];
const lengths = createVector();

/** Whether translation, rotation and scale can take a parent to a child. `plain` is tried for a singular parent. */
function canReach(parent: Mat4, child: Mat4, plain: Mat4, slack: number): boolean {
  if (!isSingular(parent) && invert(local, parent)) {
    mat4.multiply(local, local, child);
    return shearOf(local) <= slack;
  }
  mat4.multiply(rebuilt, parent, plain);
  return isSameMatrix(rebuilt, child, slack) && shearOf(plain) <= slack;
}

/** Whether a child is only moved, turned and evenly scaled in its parent, so that it shears nothing below it. */
function isUniform(parent: Mat4, child: Mat4, slack: number): boolean {
  if (isSingular(parent) || isSingular(child) || !invert(local, parent)) return false;
  const [x, y, z] = axisLengths(lengths, multiplyAffine(local, local, child));
  return shearOf(local) <= slack && Math.max(x, y, z) <= (1 + slack) * Math.min(x, y, z);
}

const SHEARS_IN_PARENT = 1;
const SHEARS_IN_ANCHOR = 2;
const UNEVEN_IN_ANCHOR = 4;

/** For each node, those of the three flags that hold at some moment. */
function findShear(
  evaluator: Evaluator,
  layout: readonly LayoutNode[],
  anchors: readonly number[],
  moments: readonly Moment[],
  slack: number,
): Uint8Array {
  const { rig, state } = evaluator;
  const wanted = createMatrixList(layout.length);
  const isPlain = layout.map((node) => hangsAsInRig(rig, layout, node));
  const plain = createMatrix();
  const found = new Uint8Array(layout.length);
  for (const moment of moments) {
    evaluator.evaluate(moment);
    placeNodes(wanted, layout, evaluator);
    layout.forEach(({ parent, follows }, index) => {
      const child = wanted.at[index];
      const fallback = isPlain[index] ? plainLocal(plain, rig, state, follows) : IDENTITY;
      const anchor = wanted.at[anchors[index]] ?? IDENTITY;
      const lacks = (flag: number): boolean => (found[index] & flag) === 0;
      if (lacks(SHEARS_IN_PARENT) && !canReach(wanted.at[parent] ?? IDENTITY, child, fallback, slack))
        found[index] |= SHEARS_IN_PARENT;
      if (lacks(UNEVEN_IN_ANCHOR) && !isUniform(anchor, child, slack / 2)) found[index] |= UNEVEN_IN_ANCHOR;
      if (!lacks(UNEVEN_IN_ANCHOR) && lacks(SHEARS_IN_ANCHOR) && !canReach(anchor, child, IDENTITY, slack))
        found[index] |= SHEARS_IN_ANCHOR;
    });
  }
  return found;
}

/**
 * Hangs a joint that would shear from its nearest ancestor that is always evenly scaled, or else from the armature,
 * and an object from the world. One that shears even there gets a helper as its parent. A B-Bone's joints stay with
 * their bone, and get their helpers without `flatten`.
 */
export function flatten(
  evaluator: Evaluator,
  layout: readonly LayoutNode[],
  moments: readonly Moment[],
  settings: BakeSettings,
): LayoutNode[] {
  const armatureNode = objectNode(evaluator.rig.skeleton, ARMATURE);
  const armature = layout.findIndex(({ follows, role }) => follows === armatureNode && role === "own");
  const anchors = layout.map(({ role, parent, isJoint }) => (role === "segment" ? parent : isJoint ? armature : NONE));
  const found = findShear(evaluator, layout, anchors, moments, negligibleStrain(settings));

  const names = new NamePool([...layout, ...evaluator.rig.objects].map(({ name }) => name));
  const flattened: LayoutNode[] = [];
  const moved: number[] = [];
  // For each node, the nearest joint at or above it that is always evenly scaled.
  const evenAncestors: number[] = [];
  layout.forEach((node, index) => {
    const isFreed = found[index] & SHEARS_IN_PARENT && (settings.flatten || node.role === "segment");
    const newParent = anchors[index] === armature ? (evenAncestors[node.parent] ?? armature) : anchors[index];
    const isEven = node.isJoint && anchors[index] === armature && !(found[index] & UNEVEN_IN_ANCHOR);
    evenAncestors.push(isEven ? index : (evenAncestors[node.parent] ?? armature));
    let parent = moved[isFreed ? newParent : node.parent] ?? NONE;
    if (isFreed && found[index] & SHEARS_IN_ANCHOR) {
      parent = flattened.push({ ...node, name: names.claim(`${node.name}.shear`), parent, role: "helper" }) - 1;
    }
    moved.push(flattened.push({ ...node, parent, ...(isFreed && newParent !== node.parent && { isFreed: true }) }) - 1);
  });
  return flattened;
}
