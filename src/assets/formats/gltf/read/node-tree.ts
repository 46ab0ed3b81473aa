// A glTF's nodes, checked and laid out as bones, meshes and objects.
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { figure } from "../../../../core/issues/wording.js";
import { isSingular, shearOf } from "../../../../core/math/axes.js";
import { nearestTransform } from "../../../../core/math/nearest-transform.js";
import { channelsOf, createTransform, toWxyz, triple } from "../../../../core/math/transform.js";
import { NONE, parentsFirst } from "../../../../core/model/skeleton.js";
import { type FileNode, type Local, layOutNodes, type NodeLayout } from "../../node-layout.js";
import { numberRepeats } from "../../unique-names.js";
import { instancingOf } from "./instances.js";
import type { Plan } from "./plan.js";
import { type GltfJson, invalid } from "./schema.js";

export interface GltfTree extends NodeLayout {
  /** By node: its one mesh, which is the node's object, or its instances, which hang from that object. */
  readonly meshNames: ReadonlyMap<number, readonly string[]>;
}

function parentsOf(json: GltfJson): Int32Array {
  const parents = new Int32Array(json.count("nodes")).fill(NONE);
  json.all("nodes").forEach(({ children }, node) => {
    const pointer = `/nodes/${node}/children`;
    for (const child of children) {
      json.get("nodes", child, pointer);
      if (parents[child] !== NONE) invalid(pointer, `node ${child} is already a child of node ${parents[child]}`);
      parents[child] = node;
    }
  });
  parentsFirst(parents, ([node]) =>
    refuse("PARENT_CYCLE", `The parents of the glTF's node ${node} form a cycle.`, { pointer: `/nodes/${node}` }),
  );
  return parents;
}

function localOf(node: number, json: GltfJson, issues: IssueList): Local {
  const { matrix, translation, rotation, scale } = json.get("nodes", node);
  const pointer = `/nodes/${node}`;
  if (matrix) {
    const given = Float64Array.from(matrix);
    if (Math.hypot(given[3], given[7], given[11], given[15] - 1) > 1e-4) {
      invalid(`${pointer}/matrix`, "its last row must be 0, 0, 0, 1, and it is stored column by column");
    }
    if (translation || rotation || scale) {
      issues.add("FIELD_IGNORED", "A node's translation, rotation and scale were ignored beside its matrix.", {
        pointer,
      });
    }
    if (shearOf(given) > 1e-6 && !isSingular(given)) return given;
    return channelsOf(nearestTransform(createTransform(), given));
  }
  const length = rotation ? Math.hypot(...rotation) : 1;
  if (Math.abs(length - 1) > 0.1) invalid(`${pointer}/rotation`, `its length is ${figure(length)}, and must be 1`);
  return {
    ...(translation && { location: triple(translation) }),
    ...(rotation && { rotation_quaternion: toWxyz(rotation.map((part) => part / length)) }),
    ...(scale && { scale: triple(scale) }),
  };
}

function meshNamesOf(json: GltfJson, { objectNames, armatureName }: NodeLayout): GltfTree["meshNames"] {
  const withMesh = [...objectNames]
    .filter(([node]) => json.get("nodes", node).mesh !== undefined)
    .map(([node, name]) => ({ node, name, count: instancingOf(json, node)?.count ?? 0 }));
  const instances = withMesh.flatMap(({ name, count }) => Array.from({ length: count }, (_, at) => `${name}_${at}`));
  const names = numberRepeats([...objectNames.values(), armatureName, ...instances]);
  let next = objectNames.size + 1;
  return new Map(
    withMesh.map(({ node, name, count }) => {
      next += count;
      return [node, count > 0 ? names.slice(next - count, next) : [name]];
    }),
  );
}

export function nodeTreeOf(json: GltfJson, plan: Plan, issues: IssueList): GltfTree {
  const parents = parentsOf(json);
  const skins = json.all("skins");
  for (const [at, { joints }] of skins.entries())
    for (const joint of joints) json.get("nodes", joint, `/skins/${at}/joints`);
  const joints = new Set(skins.flatMap((skin) => skin.joints));
  const channels = plan.animations.flatMap((animation) => animation.channels);
  const moved = new Set(channels.flatMap(({ node, path }) => (path === "weights" || path === "visible" ? [] : node)));
  // A file of animations alone need not have a skin to say which nodes are joints.
  const allAreJoints = plan.primitives.size === 0 && joints.size === 0;
  const nodes = json.all("nodes").map(({ name, mesh, skin }, node): FileNode => {
    const hasWeights = plan.primitives.get(mesh ?? NONE)?.some(({ influenceSets }) => influenceSets.length > 0);
    return {
      name: name || `node_${node}`,
      meshName: mesh === undefined ? undefined : name || json.get("meshes", mesh).name || `mesh_${mesh}`,
      parent: parents[node],
      local: localOf(node, json, issues),
      isJoint: allAreJoints || joints.has(node),
      isAnimated: moved.has(node),
      isSkinned: skin !== undefined && hasWeights === true && !instancingOf(json, node),
    };
  });
  const layout = layOutNodes(nodes, issues);
  return { ...layout, meshNames: meshNamesOf(json, layout) };
}
