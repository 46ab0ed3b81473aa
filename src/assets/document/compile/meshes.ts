import type { DocumentMesh, DocumentShapeKey } from "../../../../schemas/objects.js";
import type { Floats } from "../../../../schemas/values.js";
import { below, type IssueDetails, type IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { createMatrixList, fromRows, type MatrixList } from "../../../core/math/matrix.js";
import type { ArmatureModifier, KeyOffsets, Mesh, ShapeKey, Weights } from "../../../core/model/mesh.js";
import { oncePer } from "../../../core/model/once-per.js";
import { AMBIGUOUS, NONE, needLength, type Skeleton } from "../../../core/model/skeleton.js";
import { Budget } from "../../formats/budget.js";
import { checkMesh } from "./mesh-checks.js";

/** The place of every vertex under a key. Those that it does not list are at `base`. */
function wholePositions({ vertices, positions }: DocumentShapeKey, base: Floats): Floats {
  if (!vertices) return positions;
  const whole = vertices.length > 0 ? base.slice() : base;
  for (let i = 0; i < 3 * vertices.length; i++) whole[3 * vertices[Math.floor(i / 3)] + (i % 3)] = positions[i];
  return whole;
}

/** From `from`, which has every vertex, to the key. */
function offsetsFrom(from: Floats, key: Pick<DocumentShapeKey, "vertices" | "positions">): KeyOffsets {
  const { vertices: listed, positions } = key;
  const [vertices, vectors] = [new Uint32Array(positions.length / 3), new Float32Array(positions.length)];
  let count = 0;
  for (let i = 0; i < vertices.length; i++) {
    const vertex = listed ? listed[i] : i;
    const at = 3 * count;
    for (let axis = 0; axis < 3; axis++)
      vectors[at + axis] = Math.fround(positions[3 * i + axis]) - Math.fround(from[3 * vertex + axis]);
    if (vectors[at] !== 0 || vectors[at + 1] !== 0 || vectors[at + 2] !== 0) vertices[count++] = vertex;
  }
  return { vertices: vertices.slice(0, count), vectors: vectors.slice(0, 3 * count) };
}

const asFloat32 = (floats: Float32Array | Float64Array): Float32Array =>
  floats instanceof Float32Array ? floats : new Float32Array(floats);

/** The copies of a prop share their positions, and so this too. */
const noWeights = oncePer(
  ({ length }: Floats): Weights => ({
    offsets: new Uint32Array(Math.floor(length / 3) + 1),
    groups: new Uint32Array(0),
    values: new Float32Array(0),
  }),
);

function packWeights({ weights, positions }: DocumentMesh, vertexCount: number): Weights {
  if (!weights) return noWeights(positions);
  const offsets = new Uint32Array(vertexCount + 1);
  for (let vertex = 0; vertex < vertexCount; vertex++) offsets[vertex + 1] = offsets[vertex] + weights.counts[vertex];
  return { offsets, groups: weights.groups, values: asFloat32(weights.values) };
}

/** One more than the last bone that the mesh's weights number, or that one of its masks names. */
function groupsUsed({ weights, modifier, shape_keys = [] }: DocumentMesh, { lookup, documentIndex }: Skeleton): number {
  const weighted = weights?.groups.reduce((most, group) => Math.max(most, group + 1), 0) ?? 0;
  return [modifier, ...shape_keys].reduce((most, masked) => {
    const position = masked?.vertex_group ? documentIndex[lookup.find(masked.vertex_group)] : undefined;
    return Math.max(most, (position ?? NONE) + 1);
  }, weighted);
}

/** Left out, group i is bone i. Only as many are listed as the mesh can use, as a rig may have many meshes. */
function groupsOf(mesh: DocumentMesh, skeleton: Skeleton, issues: IssueList, place: IssueDetails) {
  const { vertex_groups: names } = mesh;
  if (!names) {
    const bones = skeleton.inDocumentOrder.slice(0, mesh.inverse_bind_matrices?.length ?? groupsUsed(mesh, skeleton));
    return { groupNames: Array.from(bones, (bone) => skeleton.bones[bone].name), groupBones: bones };
  }
  const bones = Int32Array.from(names, (name, group) => {
    const bone = skeleton.lookup.find(name);
    if (bone !== AMBIGUOUS) return bone;
    const message = `The vertex group ${quote(name)} names several bones. Leave out vertex_groups, so that group i is bone i.`;
    issues.add("AMBIGUOUS_NAME", message, below(place, `vertex_groups/${group}`));
    return NONE;
  });
  return { groupNames: names, groupBones: bones };
}

/** Finds a name in one of the mesh's lists. Blender ignores one that is not there, so we only warn. */
type Finder = (name: string | undefined, field: string) => number;

function finderOf(names: readonly string[], what: string, issues: IssueList, place: IssueDetails): Finder {
  const indices = new Map(names.map((name, index) => [name, index] as const).reverse());
  return (name, field) => {
    const index = name ? indices.get(name) : NONE;
    if (index !== undefined) return index;
    const details = { ...below(place, field), severity: "warning" as const };
    issues.add("UNKNOWN_REFERENCE", `The mesh has no ${what} ${quote(name ?? "")}, so the field was ignored.`, details);
    return NONE;
  };
}

function modifierOf({ modifier, weights }: DocumentMesh, findGroup: Finder): ArmatureModifier | undefined {
  if (!modifier && !weights) return undefined;
  return {
    usesGroups: modifier?.use_vertex_groups ?? true,
    usesEnvelopes: modifier?.use_bone_envelopes ?? false,
    preservesVolume: modifier?.use_deform_preserve_volume ?? false,
    volumeShares: modifier?.volume_shares,
    scalesInMeshSpace: modifier?.scales_in_mesh_space,
    maskGroup: findGroup(modifier?.vertex_group, "modifier/vertex_group"),
    invertsMask: modifier?.invert_vertex_group ?? false,
  };
}

/** Each such key costs as much as a whole mesh, however few vertices it lists. */
const MOST_RELATIVE_VERTICES = 50_000_000;

function shapeKeysOf(
  { shape_keys = [] }: DocumentMesh,
  basis: Floats,
  firstSlot: number,
  findGroup: Finder,
  findKey: Finder,
): ShapeKey[] {
  const relatives = shape_keys.map((key, at) =>
    Math.max(0, findKey(key.relative_key, `shape_keys/${at}/relative_key`)),
  );
  const spent = new Budget(MOST_RELATIVE_VERTICES, "vertices in shape keys that are relative to other keys");
  const offsetsOf = (index: number): KeyOffsets => {
    if (relatives[index] === 0) return offsetsFrom(basis, shape_keys[index]);
    spent.spend(basis.length / 3);
    const [from, positions] = [relatives[index], index].map((at) => wholePositions(shape_keys[at], basis));
    return offsetsFrom(from, { positions });
  };
  return shape_keys.map((key, index) => ({
    name: key.name,
    offsets: offsetsOf(index),
    slot: firstSlot + index,
    relativeKey: relatives[index],
    group: findGroup(key.vertex_group, `shape_keys/${index}/vertex_group`),
    muted: key.mute ?? false,
    min: key.slider_min ?? -Infinity,
    max: key.slider_max ?? Infinity,
  }));
}

function inverseBindsOf({ inverse_bind_matrices: given }: DocumentMesh): MatrixList | undefined {
  if (!given) return undefined;
  const binds = createMatrixList(given.length);
  for (const [group, rows] of given.entries()) fromRows(rows, binds.at[group]);
  return binds;
}

function needEnvelopeLengths(meshes: readonly Mesh[], skeleton: Skeleton, issues: IssueList): void {
  const isSkinned = meshes.some((mesh) => mesh.modifier);
  const usesEnvelopes = meshes.some((mesh) => mesh.modifier?.usesEnvelopes);
  skeleton.bones.forEach(({ use_envelope_multiply }, bone) => {
    const hasEnvelope = usesEnvelopes || (isSkinned && use_envelope_multiply);
    if (hasEnvelope && skeleton.deforms[bone]) needLength(skeleton, bone, "envelopes", issues);
  });
}

/** The shape keys' values get the channels from `firstSlot` on. */
export function compileMeshes(
  entries: readonly DocumentMesh[],
  skeleton: Skeleton,
  firstSlot: number,
  issues: IssueList,
): Mesh[] {
  let nextSlot = firstSlot;
  const meshes = entries.map((entry, index): Mesh => {
    const place = { pointer: `/meshes/${index}`, mesh: entry.name };
    const vertexCount = entry.positions.length / 3;
    const { groupNames, groupBones } = groupsOf(entry, skeleton, issues, place);
    checkMesh(entry, groupNames.length, skeleton.count, issues, place);
    const findGroup = finderOf(groupNames, "vertex group", issues, place);
    const findKey = finderOf(entry.shape_keys?.map((key) => key.name) ?? [], "shape key", issues, place);
    const basis = entry.shape_keys?.length ? wholePositions(entry.shape_keys[0], entry.positions) : entry.positions;
    const shapeKeys = shapeKeysOf(entry, basis, nextSlot, findGroup, findKey);
    nextSlot += shapeKeys.length;
    return {
      name: entry.name,
      index,
      object: 1 + index,
      vertexCount,
      positions: asFloat32(basis),
      normals: entry.normals && asFloat32(entry.normals),
      entry,
      surface: entry,
      weights: packWeights(entry, vertexCount),
      groupNames,
      groupBones,
      inverseBinds: inverseBindsOf(entry),
      modifier: modifierOf(entry, findGroup),
      shapeKeys,
    };
  });
  needEnvelopeLengths(meshes, skeleton, issues);
  return meshes;
}
