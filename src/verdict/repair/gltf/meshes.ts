// Edits of a glTF's meshes and skins. What several nodes share is copied first, so that an edit concerns one node.
import type { GLTF } from "@gltf-transform/core";
import type { JointWeights } from "../../../assets/bake/scene.js";
import { correctiveName, isCorrectiveName } from "../../../assets/bake/skin-fit/correctives.js";
import type { CorrectiveTarget } from "../../../assets/bake/skin-fit/unit-weights.js";
import { isRecord } from "../../../assets/document/read/reading.js";
import { influenceAttributes } from "../../../assets/formats/gltf/write/meshes.js";
import type { GltfMeshIndices, PrimitiveRange } from "../../../assets/formats/imported.js";
import { refuse } from "../../../core/issues/refusal.js";
import { groupBy, maxOf } from "../../../core/math/lists.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import type { GltfFile } from "./gltf-file.js";
import { namesakeIn } from "./nodes.js";
import { dracoOf } from "./references.js";

/** A mesh's place in one of the files. */
export interface MeshCopy extends GltfMeshIndices {
  readonly file: GltfFile;
}

function ownMesh({ json }: GltfFile, node: number): GLTF.IMesh {
  const { nodes, meshes } = json;
  const mesh = nodes[node].mesh as number;
  if (nodes.filter((other) => other.mesh === mesh).length === 1) return meshes[mesh];
  nodes[node].mesh = meshes.push(structuredClone(meshes[mesh])) - 1;
  return meshes[meshes.length - 1];
}

/** Each of the mesh's primitives, with what `write` makes for its vertices. Those that share their vertices share that. */
function madeForEach<Made>({ file, node, primitives }: MeshCopy, write: (range: PrimitiveRange) => Made) {
  const mesh = ownMesh(file, node);
  return [...groupBy(primitives, ({ first }) => first).values()].flatMap((ranges) => {
    const made = write(ranges[0]);
    return ranges.map(({ primitive }) => [mesh.primitives[primitive], made] as const);
  });
}

/** Puts what `write` makes in place of the attributes that `replaced` matches. Draco's data no longer lists those. */
function setAttributes(copy: MeshCopy, replaced: RegExp, write: (range: PrimitiveRange) => Record<string, number>) {
  for (const [primitive, made] of madeForEach(copy, write)) {
    for (const listed of [primitive.attributes, dracoOf(primitive)?.attributes ?? {}]) {
      for (const semantic of Object.keys(listed)) if (replaced.test(semantic)) delete listed[semantic];
    }
    Object.assign(primitive.attributes, made);
  }
}

export function setPositions(copy: MeshCopy, positions: Float32Array): void {
  setAttributes(copy, /^POSITION$/, ({ first, count }) => ({
    POSITION: copy.file.addAccessor((out) =>
      out.add(positions.subarray(3 * first, 3 * (first + count)), 3, "vertices", { withRange: true }),
    ),
  }));
}

/** `nodes` has the file's node for each of the joints that the weights name. */
export function setWeights(copy: MeshCopy, skin: JointWeights, nodes: readonly number[]): void {
  const { file } = copy;
  const { joints } = file.json.skins[file.json.nodes[copy.node].skin as number];
  const indices = new Map(nodes.map((node, at) => [at, joints[at] === node ? at : joints.indexOf(node)]));
  setAttributes(copy, /^(JOINTS|WEIGHTS)_\d+$/, ({ first, count }) => {
    const vertices = new Uint32Array(count).map((_, at) => first + at);
    return influenceAttributes(skin, vertices, indices, false, (write) => file.addAccessor(write));
  });
}

/** Gives these nodes, which have one skin or none, a skin with these joints and inverse binds. */
export function setSkin(
  file: GltfFile,
  users: readonly number[],
  joints: readonly number[],
  binds: readonly Mat4[],
): void {
  const { nodes, skins } = file.json;
  const old = nodes[users[0]].skin;
  const isShared = nodes.some(({ skin }, node) => skin === old && !users.includes(node));
  const index = old === undefined || isShared ? skins.length : old;
  const matrices = Float32Array.from(binds.flatMap((bind) => [...bind]));
  // Products leave rounding in the last row, which glTF wants exact.
  for (let at = 3; at < matrices.length; at += 4) matrices[at] = Number(at % 16 === 15);
  const inverseBindMatrices = file.addAccessor((out) => out.add(matrices, 16));
  skins[index] = { ...skins[old ?? index], joints: [...joints], inverseBindMatrices };
  for (const node of users) nodes[node].skin = index;
}

const targetCount = ({ primitives }: GLTF.IMesh): number => maxOf(primitives, ({ targets = [] }) => targets.length);

/** How many morph targets a node's mesh has, not counting the correctives that an earlier repair put after them. */
export function ownTargetCount({ file: { json }, node }: MeshCopy): number {
  const mesh = json.meshes[json.nodes[node].mesh as number];
  const names = mesh.extras?.targetNames;
  if (!Array.isArray(names) || names.length !== targetCount(mesh)) return targetCount(mesh);
  return names.findLastIndex((name) => !isCorrectiveName(name)) + 1;
}

/** Sets the morph weights that a node has while no clip keys them. */
export function setDefaultWeights({ file, node }: MeshCopy, weights: ArrayLike<number>): void {
  const holder = file.json.nodes[node].weights ? file.json.nodes[node] : ownMesh(file, node);
  holder.weights = weights.length > 0 ? Array.from(weights) : undefined;
}

function nameTargets(mesh: GLTF.IMesh, own: number, added: number): void {
  const extras: unknown = mesh.extras ?? {};
  if (!isRecord(extras)) return;
  const given: unknown = extras.targetNames ?? [];
  const message = "The targetNames in a mesh's extras are no list, so correctives cannot be named beside them.";
  if (!Array.isArray(given)) refuse("CANNOT_REPAIR", message);
  // Readers call a target without a name by its number.
  const names = Array.from({ length: own + added }, (_, i) =>
    i < own ? (given[i] ?? String(i)) : correctiveName(i - own),
  );
  mesh.extras = { ...extras, targetNames: names };
}

/** Puts the correctives after the mesh's own morph targets, in place of those of an earlier repair. */
export function setCorrectives(copy: MeshCopy, correctives: readonly CorrectiveTarget[]): void {
  const { file, node } = copy;
  const own = ownTargetCount(copy);
  const mesh = ownMesh(file, node);
  const write = ({ first, count }: PrimitiveRange): Record<string, number>[] => {
    const add = (all: Float32Array): number =>
      file.addAccessor((out) => out.addOffsets(all.subarray(3 * first, 3 * (first + count))));
    return correctives.map(({ offsets, normalOffsets }) => ({
      POSITION: add(offsets),
      ...(normalOffsets && { NORMAL: add(normalOffsets) }),
    }));
  };
  for (const [primitive, made] of madeForEach(copy, write)) {
    const kept = primitive.targets?.slice(0, own) ?? [];
    if (kept.length < own) {
      refuse("CANNOT_REPAIR", "The primitives of a mesh differ in their number of morph targets, which glTF forbids.");
    }
    // Where some targets move the colours and others do not, three.js adds the base colour for the others.
    const coloured = kept.find((target) => target.COLOR_0 !== undefined);
    const still = coloured && { COLOR_0: file.addZerosLike(coloured.COLOR_0) };
    const targets = [...kept, ...made.map((target) => ({ ...target, ...still }))];
    primitive.targets = targets.length > 0 ? targets : undefined;
  }
  nameTargets(mesh, own, correctives.length);
  const count = own + correctives.length;
  for (const holder of [mesh, file.json.nodes[node]]) {
    const { weights } = holder;
    holder.weights =
      weights && count > 0 ? Array.from({ length: count }, (_, i) => (i < own && weights[i]) || 0) : undefined;
  }
}

/**
 * glTF keys morph weights only on a node with a mesh. So a file of animations alone gets a single point under the
 * mesh's name, with targets of the same names, and an engine binds its tracks to the model's mesh. Gives that node.
 */
export function placeholderFor({ file: model, node }: MeshCopy, file: GltfFile): number {
  const { json } = file;
  const original = model.json.meshes[model.json.nodes[node].mesh as number];
  const own = namesakeIn(json, model.json, node);
  const POSITION = file.addAccessor((out) => out.add(new Float32Array(3), 3, "vertices", { withRange: true }));
  const targets = Array.from({ length: targetCount(original) }, () => ({ POSITION }));
  const primitives = [{ mode: 0 as const, attributes: { POSITION }, targets }];
  const mesh = json.nodes[own].mesh ?? json.meshes.length;
  json.meshes[mesh] = { name: original.name, primitives, extras: { targetNames: original.extras?.targetNames } };
  json.nodes[own].mesh = mesh;
  return own;
}
