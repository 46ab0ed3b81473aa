// The nodes of a scene that is being baked, and the world matrix that each must have in a pose.
import { mat4 } from "gl-matrix";
import { createMatrix, IDENTITY, invert, type Mat4, type MatrixList, multiplyAffine } from "../../core/math/matrix.js";
import type { BendyBone } from "../../core/model/bendy-bone.js";
import type { FrameState } from "../../core/model/frame.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";

/** A B-Bone's joint, and where it lay in the armature when the meshes were bound. */
interface Segment {
  readonly bone: number;
  readonly joint: number;
  readonly restToArmature: Mat4;
}

export interface LayoutNode {
  readonly name: string;
  /** The index of an earlier node, or NONE. */
  readonly parent: number;
  readonly isJoint: boolean;
  /** The rig's node whose matrix it follows. */
  readonly follows: number;
  readonly segment?: Segment;
  /** A `helper` takes the stretch out of the matrix of the next node, its child. Only an `own` node is the rig's. */
  readonly role: "own" | "added" | "root" | "segment" | "helper";
  /** True if `flatten` gave it another parent. */
  readonly isFreed?: true;
  /** True for the joint that holds the vertices which no bone moves. */
  readonly isNeutral?: true;
  /** For a joint of a moving mesh: that mesh's object, and the rest matrices from the armature and to the mesh. */
  readonly movingMesh?: { readonly object: number; readonly fromArmature: Mat4; readonly toMesh: Mat4 };
  readonly restToWorld: Mat4;
  /** From its own space to that of what it follows, where they differ. */
  readonly nodeToSource?: Mat4;
}

/** The rig's node that a node hangs from, or NONE. */
export function sourceParent({ skeleton, objects }: Rig, node: number): number {
  const { count, parents } = skeleton;
  if (node < count) return parents[node] === NONE ? count + ARMATURE : parents[node];
  const { parent, parentBone } = objects[node - count];
  if (parentBone !== NONE) return parentBone;
  return parent === NONE ? NONE : count + parent;
}

/** Finds the index of a rig node (NONE for the neutral joint), of a B-Bone's joint, or of a moving mesh's. */
export function nodeFinder(layout: readonly LayoutNode[]): (node: number, joint?: number, object?: number) => number {
  const byKey = new Map<string, number>();
  for (const [index, { role, isNeutral, follows, segment, movingMesh }] of layout.entries()) {
    const node = isNeutral ? NONE : follows;
    if (role !== "helper" && role !== "root")
      byKey.set(`${node} ${segment?.joint ?? NONE} ${movingMesh?.object}`, index);
  }
  return (node, joint = NONE, object) =>
    byKey.get(`${node} ${joint} ${object}`) ?? byKey.get(`${node} ${joint} ${undefined}`) ?? NONE;
}

const worldToArmature = createMatrix();

/** Fills `wanted` with each node's world matrix, for the pose that the evaluator holds. */
export function placeNodes(
  wanted: MatrixList,
  layout: readonly Pick<LayoutNode, "follows" | "segment" | "movingMesh" | "nodeToSource">[],
  { rig, state, pose }: Evaluator,
): void {
  const { count } = rig.skeleton;
  let bent: MatrixList | undefined;
  let bentBone = NONE;
  for (let index = 0; index < layout.length; index++) {
    const { follows, segment, movingMesh, nodeToSource } = layout[index];
    const out = wanted.at[index];
    if (follows >= count) mat4.copy(out, pose.objectToWorld.at[follows - count]);
    else multiplyAffine(out, pose.objectToWorld.at[ARMATURE], pose.boneToArmature.at[follows]);
    if (segment) {
      const bendy = rig.bendyBones.get(segment.bone) as BendyBone;
      if (!bent || bentBone !== segment.bone) bent = bendy.bend(rig, state, pose);
      bentBone = segment.bone;
      // An inverse bind cannot change, so the joint also carries any keyed change of the rest shape.
      mat4.multiply(out, out, bent.at[segment.joint]);
      mat4.multiply(out, out, bendy.armatureToRest.at[segment.joint]);
      mat4.multiply(out, out, segment.restToArmature);
    }
    if (movingMesh) {
      invert(worldToArmature, pose.objectToWorld.at[ARMATURE]);
      mat4.multiply(out, mat4.multiply(out, out, movingMesh.fromArmature), worldToArmature);
      mat4.multiply(out, mat4.multiply(out, out, pose.objectToWorld.at[movingMesh.object]), movingMesh.toMesh);
    }
    if (nodeToSource) mat4.multiply(out, out, nodeToSource);
    out[15] = 1;
  }
}

/** Whether the node is one of the rig's nodes, under the parent that it has there. */
export function hangsAsInRig(rig: Rig, layout: readonly LayoutNode[], { role, parent, follows }: LayoutNode): boolean {
  if (role !== "own" || (parent !== NONE && layout[parent].role !== "own")) return false;
  return sourceParent(rig, follows) === (parent === NONE ? NONE : layout[parent].follows);
}

/** A bone's transform in its parent under plain inheritance. It is used where the parent cannot be inverted. */
export function plainLocal(out: Mat4, { skeleton }: Rig, state: FrameState, node: number): Mat4 {
  const rest = node >= skeleton.count || state.parentRelative ? IDENTITY : skeleton.restToParent.at[node];
  mat4.multiply(out, rest, state.bases.at[node]);
  return out;
}
