// From a file's tree of nodes to a rig document's bones and objects. glTF and FBX both have such a tree.
import type { Bone } from "../../../schemas/bone.js";
import { FORMAT, type RigDocument } from "../../../schemas/document.js";
import type { DocumentClip, DocumentTrack } from "../../../schemas/motion.js";
import type { DocumentMesh, ObjectPlacement } from "../../../schemas/objects.js";
import type { Channels } from "../../../schemas/values.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import { determinant, IDENTITY, type Mat4, product, toRows } from "../../core/math/matrix.js";
import { triple } from "../../core/math/transform.js";
import { NONE, parentsFirst } from "../../core/model/skeleton.js";
import { matrixOfChannels } from "../document/compile/channels.js";
import { type Budget, BYTES_PER_TRACK } from "./budget.js";
import type { Imported } from "./imported.js";
import { freeName, uniqueNames } from "./unique-names.js";

/** A node's transform in its parent's space: channels, or a matrix if it shears. */
export type Local = Channels | Mat4;

export interface FileNode {
  readonly name: string;
  /** The name of its mesh, if it has one. */
  readonly meshName: string | undefined;
  readonly parent: number;
  readonly local: Local;
  readonly isJoint: boolean;
  readonly isAnimated: boolean;
  /** True for a node that the reader added, which stands for none of the source's bones. */
  readonly isHelper?: boolean;
  /** Whether only joints place its mesh, so that its own transform counts for its children alone. */
  readonly isSkinned: boolean;
}

/** The maps are by node. */
export interface NodeLayout {
  readonly nodes: readonly FileNode[];
  /** Joints, animated nodes and their ancestors, in the file's order. */
  readonly boneNames: ReadonlyMap<number, string>;
  /** Each node that has a mesh, and each that is not a bone. */
  readonly objectNames: ReadonlyMap<number, string>;
  readonly armatureName: string;
  readonly bones: Bone[];
  /** Of each object but the skinned meshes. */
  readonly placements: ReadonlyMap<number, ObjectPlacement>;
  /** The nodes whose global transforms have a negative determinant. */
  readonly mirroring: ReadonlySet<number>;
}

type Names = Pick<NodeLayout, "boneNames" | "objectNames" | "armatureName">;

/** Where names clash, joints keep theirs among the bones, and meshes among the objects. */
function namesOf(nodes: readonly FileNode[], issues: IssueList): Names {
  const all = [...nodes.keys()];
  const bones = new Set(all.filter((node) => nodes[node].isJoint || nodes[node].isAnimated));
  for (const node of bones) if (nodes[node].parent !== NONE) bones.add(nodes[node].parent);
  const hasMesh = (node: number): boolean => nodes[node].meshName !== undefined;
  const rank = (node: number): number => (nodes[node].isJoint ? 0 : hasMesh(node) ? 2 : 1);
  const boneNodes = [...bones].sort((a, b) => rank(a) - rank(b) || a - b);
  const ownNames = boneNodes.map((node) => nodes[node].name);
  const boneNames = uniqueNames(ownNames, "bones", issues);
  const objectNodes = [...all.filter(hasMesh), ...all.filter((node) => !hasMesh(node) && !bones.has(node))];
  const wanted = objectNodes.map((node) => nodes[node].meshName ?? nodes[node].name);
  const objectNames = uniqueNames(wanted, "meshes or objects", issues);
  return {
    boneNames: new Map(boneNodes.map((node, at) => [node, boneNames[at]] as const).sort(([a], [b]) => a - b)),
    objectNames: new Map(objectNodes.map((node, at) => [node, objectNames[at]])),
    armatureName: freeName("Armature", objectNames),
  };
}

function placementsOf(nodes: readonly FileNode[], order: Int32Array, names: Names): Map<number, ObjectPlacement> {
  const { boneNames, objectNames, armatureName } = names;
  const placements = new Map<number, ObjectPlacement>();
  // What a node's children hang from, and the transform of the skinned meshes' nodes that lie between.
  const anchors = new Map<number, { to: ObjectPlacement; offset: Mat4 }>();
  for (const node of order) {
    const { parent, local, isSkinned } = nodes[node];
    const [bone, object] = [boneNames.get(node), objectNames.get(node)];
    if (bone !== undefined) {
      const to = { parent: armatureName, parent_bone: bone };
      anchors.set(node, { to, offset: IDENTITY });
      if (object !== undefined && !isSkinned) placements.set(node, to);
      continue;
    }
    const { to, offset } = anchors.get(parent) ?? { to: { parent: armatureName }, offset: IDENTITY };
    const isMatrix = local instanceof Float64Array;
    if (isSkinned) {
      anchors.set(node, { to, offset: product(offset, isMatrix ? local : matrixOfChannels(local, "QUATERNION")) });
      continue;
    }
    anchors.set(node, { to: { parent: object }, offset: IDENTITY });
    placements.set(node, {
      ...to,
      ...(offset !== IDENTITY && { matrix_parent_inverse: toRows(offset) }),
      ...(isMatrix ? { matrix_basis: toRows(local) } : local),
    });
  }
  return placements;
}

/** A scale below this counts as zero. */
const LEAST_SCALE = 1e-12;

/** A rest needs an inverse, so a scale of zero becomes the bone's pose instead. */
function restOf(local: Local): Pick<Bone, "rest" | "scale"> {
  if (local instanceof Float64Array) return { rest: { matrix: toRows(local) } };
  const { scale } = local;
  if (!scale?.some((factor) => Math.abs(factor) < LEAST_SCALE)) return { rest: local };
  return {
    rest: { ...local, scale: triple(scale.map((factor) => (Math.abs(factor) < LEAST_SCALE ? 1 : factor))) },
    scale: triple(scale.map((factor) => (Math.abs(factor) < LEAST_SCALE ? 0 : 1))),
  };
}

export function mirrors(local: Local): boolean {
  if (local instanceof Float64Array) return determinant(local) < 0;
  const [x, y, z] = local.scale ?? [1, 1, 1];
  return x * y * z < 0;
}

/** The nodes' parents must not form a cycle. */
export function layOutNodes(nodes: readonly FileNode[], issues: IssueList): NodeLayout {
  const order = parentsFirst(nodes.map(({ parent }) => parent));
  const names = namesOf(nodes, issues);
  const placements = placementsOf(nodes, order, names);
  const parentBones = new Set([...placements.values()].map((placement) => placement.parent_bone));
  const bones = [...names.boneNames].map(([node, name]) => ({
    name,
    parent: names.boneNames.get(nodes[node].parent) ?? null,
    ...restOf(nodes[node].local),
    // An attachment hangs from a bone's tail, and a node's child from its origin.
    ...(parentBones.has(name) && { length: 0 }),
  }));
  const mirroring = new Set<number>();
  for (const node of order) if (mirrors(nodes[node].local) !== mirroring.has(nodes[node].parent)) mirroring.add(node);
  return { ...names, nodes, bones, placements, mirroring };
}

/** Clips start from the rest, so a bone whose scale is zero by default needs a key to stay so. */
function withZeroScales(tracks: readonly DocumentTrack[], { bones }: NodeLayout, budget: Budget): DocumentTrack[] {
  const flat = bones.filter((bone) => bone.scale);
  budget.spend(bones.length + BYTES_PER_TRACK * flat.length);
  const scaled = new Set(tracks.filter(({ path }) => path === "scale").map(({ bone }) => bone));
  const times = Float32Array.of(tracks[0]?.times[0] ?? 0);
  const added = flat.flatMap(({ name, rest, scale = [] }): DocumentTrack | [] => {
    const values = Float32Array.from(scale, (factor, axis) => factor * (rest?.scale?.[axis] ?? 1));
    return scaled.has(name) ? [] : { bone: name, path: "scale", times, values };
  });
  return [...tracks, ...added];
}

/** What a reader found on the nodes. Each mesh and clip comes with the names that it has in the file. */
interface FileScene extends Pick<RigDocument, "fps" | "conventions"> {
  readonly meshes: readonly { mesh: DocumentMesh; ownNames: readonly string[]; isMirrored: boolean }[];
  readonly clips: readonly (DocumentClip & { ownName: string })[];
}

export function importScene(layout: NodeLayout, { meshes, clips, ...header }: FileScene, bytes: Budget): Imported {
  const { nodes, boneNames, objectNames, placements } = layout;
  const meshNames = new Map(meshes.map(({ mesh, ownNames }) => [mesh.name, ownNames]));
  const isPairable = ({ isJoint, isHelper, meshName }: FileNode): boolean => isJoint || !(isHelper || meshName);
  return {
    document: {
      format: FORMAT,
      ...header,
      armature: { name: layout.armatureName, bones: layout.bones },
      meshes: meshes.map(({ mesh }) => mesh),
      objects: [...objectNames].flatMap(([node, name]) =>
        meshNames.has(name) ? [] : { name, ...placements.get(node) },
      ),
      clips: clips.map(({ name, tracks }) => ({ name, tracks: withZeroScales(tracks, layout, bytes) })),
    },
    boneNames: new Map(
      [...boneNames].flatMap(([node, name]) => (isPairable(nodes[node]) ? [[name, nodes[node].name]] : [])),
    ),
    meshNames,
    clipNames: new Map(clips.map(({ name, ownName }) => [name, ownName])),
    mirrored: new Set(meshes.flatMap(({ mesh, isMirrored }) => (isMirrored ? mesh.name : []))),
  };
}
