// Edits of a glTF's meshes and skins. What several nodes share is copied first, so that an edit concerns one node.
import type { GLTF } from "@gltf-transform/core";
import type { JointWeights } from "../../../assets/bake/scene.js";
import { correctiveName, isCorrectiveName } from "../../../assets/bake/skin-fit/correctives.js";
import type { CorrectiveTarget } from "../../../assets/bake/skin-fit/unit-weights.js";
import { isRecord } from "../../../assets/document/read/reading.js";
import type { GltfMeshIndices, PrimitiveRange } from "../../../assets/formats/imported.js";
import { refuse } from "../../../core/issues/refusal.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import type { GltfFile } from "./gltf-file.js";

const INFLUENCES = /^(JOINTS|WEIGHTS)_\d+$/;

function ownMesh({ json }: GltfFile, node: number): GLTF.IMesh {
  const { nodes, meshes } = json;
  const mesh = nodes[node].mesh as number;
  if (nodes.filter((other) => other.mesh === mesh).length === 1) return meshes[mesh];
  nodes[node].mesh = meshes.push(structuredClone(meshes[mesh])) - 1;
  return meshes[meshes.length - 1];
}

/** Gives each primitive what `write` makes for its vertices. Primitives that share their vertices share that too. */
function forEachRange<Made>(
  mesh: GLTF.IMesh,
  ranges: readonly PrimitiveRange[],
  write: (range: PrimitiveRange) => Made,
  apply: (primitive: GLTF.IMeshPrimitive, made: Made) => void,
): void {
  const byFirst = new Map<number, Made>();
  for (const range of ranges) {
    const made = byFirst.get(range.first) ?? write(range);
    byFirst.set(range.first, made);
    apply(mesh.primitives[range.primitive], made);
  }
}

function influenceAttributes(
  file: GltfFile,
  skin: JointWeights,
  { first, count }: PrimitiveRange,
): Record<string, number> {
  const offsets = skin.offsets.subarray(first, first + count + 1);
  const most = offsets.subarray(1).reduce((found, end, vertex) => Math.max(found, end - offsets[vertex]), 1);
  const Joints = skin.joints.some((joint) => joint > 255) ? Uint16Array : Uint8Array;
  const attributes: Record<string, number> = {};
  for (let set = 0; 4 * set < most; set++) {
    const [joints, weights] = [new Joints(4 * count), new Float32Array(4 * count)];
    for (let vertex = 0; vertex < count; vertex++) {
      for (let i = 0, at = offsets[vertex] + 4 * set; i < 4 && at < offsets[vertex + 1]; i++, at++) {
        joints[4 * vertex + i] = skin.joints[at];
        weights[4 * vertex + i] = skin.weights[at];
      }
    }
    attributes[`JOINTS_${set}`] = file.addAccessor((out) => out.add(joints, 4, "vertices"));
    attributes[`WEIGHTS_${set}`] = file.addAccessor((out) => out.add(weights, 4, "vertices"));
  }
  return attributes;
}

export function setWeights(file: GltfFile, { node, primitives }: GltfMeshIndices, skin: JointWeights): void {
  const write = (range: PrimitiveRange): Record<string, number> => influenceAttributes(file, skin, range);
  forEachRange(ownMesh(file, node), primitives, write, ({ attributes, extensions }, made) => {
    // Draco's data stays as it is. An attribute that its extension does not list is read from its accessor.
    const draco = extensions?.KHR_draco_mesh_compression as { attributes: Record<string, number> } | undefined;
    for (const listed of [attributes, draco?.attributes ?? {}]) {
      for (const semantic of Object.keys(listed)) if (INFLUENCES.test(semantic)) delete listed[semantic];
    }
    Object.assign(attributes, made);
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

const targetCount = ({ primitives }: GLTF.IMesh): number =>
  primitives.reduce((most, { targets = [] }) => Math.max(most, targets.length), 0);

/** How many morph targets a node's mesh has, not counting the correctives that an earlier repair put after them. */
export function ownTargetCount({ json }: GltfFile, node: number): number {
  const mesh = json.meshes[json.nodes[node].mesh as number];
  const names = mesh.extras?.targetNames;
  if (!Array.isArray(names) || names.length !== targetCount(mesh)) return targetCount(mesh);
  return names.findLastIndex((name) => !isCorrectiveName(name)) + 1;
}

/** Sets the morph weights that a node has while no clip keys them. */
export function setDefaultWeights(file: GltfFile, node: number, weights: ArrayLike<number>): void {
  const holder = file.json.nodes[node].weights ? file.json.nodes[node] : ownMesh(file, node);
  holder.weights = weights.length > 0 ? Array.from(weights) : undefined;
}

function nameTargets(mesh: GLTF.IMesh, own: number, added: number): void {
  const extras: unknown = mesh.extras ?? {};
  if (!isRecord(extras)) return;
  const given: unknown = extras.targetNames ?? [];
  if (!Array.isArray(given)) {
    refuse(
      "CANNOT_REPAIR",
      "The targetNames in a mesh's extras are no list, so correctives cannot be named beside them.",
    );
  }
  // Readers call a target without a name by its number.
  const names = Array.from({ length: own + added }, (_, i) =>
    i < own ? (given[i] ?? String(i)) : correctiveName(i - own),
  );
  mesh.extras = { ...extras, targetNames: names };
}

/** Puts the correctives after the mesh's own morph targets, in place of those of an earlier repair. */
export function setCorrectives(
  file: GltfFile,
  { node, primitives }: GltfMeshIndices,
  correctives: readonly CorrectiveTarget[],
): void {
  const own = ownTargetCount(file, node);
  const mesh = ownMesh(file, node);
  const write = ({ first, count }: PrimitiveRange): Record<string, number>[] => {
    const add = (all: Float32Array): number =>
      file.addAccessor((out) => out.addOffsets(all.subarray(3 * first, 3 * (first + count))));
    return correctives.map(({ offsets, normalOffsets }) => ({
      POSITION: add(offsets),
      ...(normalOffsets && { NORMAL: add(normalOffsets) }),
    }));
  };
  forEachRange(mesh, primitives, write, (primitive, made) => {
    const kept = primitive.targets?.slice(0, own) ?? [];
    if (kept.length < own) {
      refuse("CANNOT_REPAIR", "The primitives of a mesh differ in their number of morph targets, which glTF forbids.");
    }
    // Where some targets move the colours and others do not, three.js adds the base colour for the others.
    const coloured = kept.find((target) => target.COLOR_0 !== undefined);
    const still = coloured && { COLOR_0: file.addZerosLike(coloured.COLOR_0) };
    const targets = [...kept, ...made.map((target) => ({ ...target, ...still }))];
    primitive.targets = targets.length > 0 ? targets : undefined;
  });
  nameTargets(mesh, own, correctives.length);
  const count = own + correctives.length;
  for (const holder of [mesh, file.json.nodes[node]]) {
    const { weights } = holder;
    holder.weights =
      weights && count > 0 ? Array.from({ length: count }, (_, i) => (i < own && weights[i]) || 0) : undefined;
  }
}
