// `$ikchain`, which names the end bone of a limb. The compiler takes its parent and grandparent as the chain.
import { mat4, quat, vec3 } from "gl-matrix";
import { quoteAll } from "../../../core/issues/wording.js";
import {
  createMatrix,
  createVector,
  inverseOf,
  type Mat4,
  pointAlongY,
  product,
  type Vec3,
} from "../../../core/math/matrix.js";
import { scaleOf } from "../../../core/model/coordinate-system.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { tolerancesOf } from "../../../runtime/compare/tolerances.js";
import { isLive } from "../../../runtime/constraints/site.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { type BakedNode, type BakedScene, withNodeValues } from "../../bake/scene.js";
import type { QcModel } from "./model.js";

/** Joints nearer than this share of the rig's size are in one place. */
const SAME_PLACE = 1e-3;

/**
 * For each two-bone chain of the source, the scene's nodes from its top to its end, or none if the scene lacks them.
 * A control rig solves IK on bones that are not exported, so a chain is found by where its joints are.
 */
export function limbsOf(source: Rig, { nodes, sourceToScene }: BakedScene): { name: string; joints: number[] }[] {
  const { bones, parents, lengths, restToArmature } = source.skeleton;
  const armatureToScene = product(sourceToScene, restPose(source).objectToWorld.at[ARMATURE]);
  const slack = SAME_PLACE * tolerancesOf(source).size * scaleOf(sourceToScene);
  const heads = nodes.map(({ inverseBind }) => pointAlongY(createVector(), inverseOf(inverseBind), 0));
  const isAt = (node: number, bone: number, distance = 0): boolean => {
    const place = pointAlongY(createVector(), product(armatureToScene, restToArmature.at[bone]), distance);
    return node !== NONE && vec3.distance(heads[node], place) <= slack;
  };
  return bones.flatMap(({ name, constraints = [] }, owner) =>
    constraints.flatMap((constraint) => {
      if (constraint.type !== "IK" || !isLive(constraint)) return [];
      const lower = constraint.use_tail ? owner : parents[owner];
      const upper = parents[lower] ?? NONE;
      const hasTwo = constraint.chain_count === 2 || (constraint.chain_count === 0 && parents[upper] === NONE);
      if (upper === NONE || !hasTwo) return [];
      const end = nodes.findIndex(
        ({ source: from, parent }, node) =>
          from !== NONE &&
          isAt(node, lower, lengths[lower]) &&
          isAt(parent, lower) &&
          isAt(nodes[parent].parent, upper),
      );
      return { name, joints: end === NONE ? [] : [nodes[nodes[end].parent].parent, nodes[end].parent, end] };
    }),
  );
}

const STILL = Float64Array.of(0, 0, 0, 1);
/** It takes X to Y, Y to Z and Z to X, so a knee that bends about X in Blender bends about Z. */
const X_TO_Y = Float64Array.of(0.5, 0.5, 0.5, 0.5);

/**
 * Source's compiler turns the upper two bones of a chain until X points at the next, and leaves their hitboxes and
 * joint limits in the old axes. It has nothing to turn in the scene that this returns, which moves just as before.
 */
export function withLimbsAlongX(source: Rig, scene: BakedScene): BakedScene {
  const turns: quat[] = [];
  for (const { joints } of limbsOf(source, scene)) {
    for (const child of joints.slice(1)) {
      const { parent, rest } = scene.nodes[child];
      const towards = vec3.normalize(createVector(), rest.location) as Vec3;
      const turn = quat.rotationTo(STILL.slice(), [0, 1, 0], towards);
      turns[parent] = quat.multiply(turn, turn, X_TO_Y);
    }
  }
  const undoOf = (node: number): quat => quat.conjugate(STILL.slice(), turns[node] ?? STILL);
  const rebound = (node: number, toNode: Mat4): Mat4 =>
    product(mat4.fromQuat(createMatrix(), undoOf(node)) as Mat4, toNode);
  /** A node's matrix M becomes P⁻¹ × M × R, where R is its own turn and P is its parent's. */
  const turned = <List extends Float32Array | Float64Array>(node: number, path: string, given: List): List => {
    const [values, undo] = [given.slice() as List, undoOf(scene.nodes[node].parent)];
    for (let at = 0; at < values.length; at += path === "rotation" ? 4 : 3) {
      const key = values.subarray(at);
      if (path === "location") vec3.transformQuat(key, key, undo);
      if (path === "rotation") quat.multiply(key, quat.multiply(key, undo, key), turns[node] ?? STILL);
    }
    return values;
  };
  if (turns.length === 0) return scene;
  const { nodes, ...rest } = withNodeValues(scene, turned);
  const rebind = (each: BakedNode, node: number): BakedNode => ({
    ...each,
    inverseBind: rebound(node, each.inverseBind),
    sourceToNode: rebound(node, each.sourceToNode),
  });
  return { ...rest, nodes: nodes.map(rebind) };
}

export function ikChainLines({ source, scene, issues }: QcModel): string[] {
  const limbs = limbsOf(source, scene);
  const leftOut = limbs.flatMap(({ name, joints }) => (joints.length > 0 ? [] : name));
  const message = `An $ikchain needs three deforming bones, each the parent of the next, so the IK of ${quoteAll(leftOut, 5)} has none. Its motion is in the sequences.`;
  if (leftOut.length > 0) issues.add("DATA_DROPPED", message, { severity: "info", bones: leftOut });
  const ends = new Set(limbs.flatMap(({ joints }) => joints.slice(2).map((end) => scene.nodes[end].name)));
  return Array.from(ends, (end) => `$ikchain "${end}" "${end}"`);
}
