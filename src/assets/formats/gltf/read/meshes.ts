import type { DocumentMesh, ObjectPlacement } from "../../../../../schemas/objects.js";
import { pointerTo, quote } from "../../../../core/issues/wording.js";
import { IDENTITY, toRows } from "../../../../core/math/matrix.js";
import { isRecord } from "../../../document/read/reading.js";
import { BYTES_PER_GROUP } from "../../budget.js";
import { omitting } from "../../omissions.js";
import { withBasis } from "../../sparse-key.js";
import type { GltfContext } from "./context.js";
import { instanceChannels, instancingOf } from "./instances.js";
import { checked, type GltfJson, invalid, textureInfoSchema } from "./schema.js";
import { type Joined, join, oneEach, type Run, shapeKeysOf, vectorsOf, weightsOf } from "./vertices.js";

/** Every property whose name ends in "Texture", in the core or in an extension, with its JSON pointer. */
function* texturesIn(value: unknown, pointer: string, depth = 0): Generator<[unknown, string]> {
  if (!isRecord(value) || depth > 2) return;
  for (const [key, child] of Object.entries(value)) {
    if (key.endsWith("Texture") && isRecord(child)) yield [child, pointer + pointerTo([key])];
    else if (key !== "extras") yield* texturesIn(child, pointer + pointerTo([key]), depth + 1);
  }
}

function texturesOf(json: GltfJson, material: number | undefined): [unknown, string][] {
  if (material === undefined) return [];
  return [...texturesIn(json.get("materials", material, "/meshes"), `/materials/${material}`)];
}

export const hasTextures = (json: GltfJson, material: number | undefined): boolean =>
  texturesOf(json, material).length > 0;

/** KHR_texture_transform for TEXCOORD_0, as 2 × 3 numbers. A mesh has one set of coordinates, so the base colour's wins. */
function uvTransformOf(json: GltfJson, material: number | undefined): number[] {
  const isBaseColor = (pointer: string): number => Number(pointer.endsWith("/baseColorTexture"));
  const texture = texturesOf(json, material)
    .sort(([, a], [, b]) => isBaseColor(b) - isBaseColor(a))
    .map(([value, pointer]) => checked(textureInfoSchema, value, pointer))
    .find(({ texCoord, extensions }) => (extensions?.KHR_texture_transform?.texCoord ?? texCoord) === 0);
  const { offset = [0, 0], scale = [1, 1], rotation = 0 } = texture?.extensions?.KHR_texture_transform ?? {};
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  return [cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1]];
}

const [TRIANGLES, STRIP, FAN] = [4, 5, 6];

/** Three indices for each triangle, into the primitive's own vertices. */
function cornersOf({ primitive, count }: Run, { accessors, bytes, issues }: GltfContext): Uint32Array {
  const { mode, pointer } = primitive;
  if (mode < TRIANGLES) {
    issues.add("DATA_DROPPED", "Points and lines were kept only as vertices.", { pointer, severity: "info" });
    return new Uint32Array(0);
  }
  const indices =
    primitive.indices === undefined ? undefined : accessors.indices(primitive.indices, "SCALAR", "indices");
  const given = indices?.length ?? count;
  if (mode === TRIANGLES && given % 3 !== 0) invalid(pointer, `its ${given} corners do not make whole triangles`);
  const length = mode === TRIANGLES ? given : 3 * Math.max(0, given - 2);
  bytes.spend(16 * length);
  return new Uint32Array(length).map((_, at) => {
    const triangle = Math.floor(at / 3);
    const corner = at % 3;
    let place = at;
    if (mode === STRIP) place = triangle + (triangle % 2 === 1 && corner > 0 ? 3 - corner : corner);
    if (mode === FAN) place = corner === 2 ? 0 : triangle + corner + 1;
    const vertex = indices ? indices[place] : place;
    return vertex < count ? vertex : invalid(pointer, `it has the index ${vertex}, and only ${count} vertices`);
  });
}

export function surfaceOf({ runs }: Joined, context: GltfContext): Partial<DocumentMesh> {
  const { json, accessors } = context;
  const cornerLists = runs.map((run) => cornersOf(run, context));
  const triangles = new Uint32Array(cornerLists.reduce((sum, corners) => sum + corners.length, 0));
  if (triangles.length === 0) return {};
  const hasUvs = runs.some(({ primitive }) => primitive.attributes.TEXCOORD_0 !== undefined);
  const uvs = new Float32Array(hasUvs ? 2 * triangles.length : 0);
  const slots = new Map<number | undefined, number>();
  const triangle_materials = new Uint32Array(triangles.length / 3);
  let end = 0;
  runs.forEach((run, index) => {
    const { material, attributes } = run.primitive;
    const corners = cornerLists[index];
    const ofVertex =
      attributes.TEXCOORD_0 !== undefined &&
      oneEach(accessors.floats(attributes.TEXCOORD_0, "VEC2", "TEXCOORD_0"), 2, run, "TEXCOORD_0");
    const [uu, uv, u0, vu, vv, v0] = uvTransformOf(json, material);
    slots.set(material, slots.get(material) ?? slots.size);
    triangle_materials.fill(slots.get(material) as number, end / 3, (end + corners.length) / 3);
    for (const vertex of corners) {
      if (ofVertex) {
        const [u, v] = [ofVertex[2 * vertex], ofVertex[2 * vertex + 1]];
        uvs[2 * end] = uu * u + uv * v + u0;
        // glTF counts v down from the top, and Blender up from the bottom.
        uvs[2 * end + 1] = 1 - (vu * u + vv * v + v0);
      }
      triangles[end++] = run.first + vertex;
    }
  });
  const materials = [...slots.keys()].map((material) =>
    material === undefined ? "" : json.get("materials", material, "/meshes").name || `material_${material}`,
  );
  return { triangles, ...(hasUvs && { uvs }), ...(materials.some(Boolean) && { materials, triangle_materials }) };
}

function groupsOf(skin: number, context: GltfContext): Pick<DocumentMesh, "vertex_groups" | "inverse_bind_matrices"> {
  const { json, accessors, tree, bytes } = context;
  const { joints, inverseBindMatrices: given } = json.get("skins", skin);
  bytes.spend(BYTES_PER_GROUP * joints.length);
  if (given !== undefined) json.get("accessors", given, `/skins/${skin}/inverseBindMatrices`);
  const binds = given === undefined ? undefined : accessors.floats(given, "MAT4", "inverse bind matrices");
  if (binds && binds.length < 16 * joints.length) {
    invalid(`/skins/${skin}`, `it has ${joints.length} joints, and ${binds.length / 16} inverse bind matrices`);
  }
  return {
    vertex_groups: joints.map((joint) => tree.boneNames.get(joint) as string),
    inverse_bind_matrices: joints.map((_, group) => {
      const rows = toRows(binds?.subarray(16 * group, 16 * group + 16) ?? IDENTITY);
      const [x, y, z, w] = rows[3];
      if (Math.hypot(x, y, z, w - 1) > 1e-4) {
        invalid(`/skins/${skin}/inverseBindMatrices`, `the last row of matrix ${group} must be 0, 0, 0, 1`);
      }
      rows[3] = [0, 0, 0, 1];
      return rows;
    }),
  };
}

function reportIgnoredSkin(node: number, mesh: string, { json, issues }: GltfContext): void {
  const place = { pointer: `/nodes/${node}`, mesh };
  const ofInstances = `${quote(mesh)} is both skinned and instanced, which engines play in different ways.`;
  if (instancingOf(json, node)) issues.add("NOT_PLAYED", ofInstances, place);
  else issues.add("FIELD_IGNORED", `${quote(mesh)} has a skin but no weights, so it stays on its node.`, place);
}

function geometryOf(node: number, joined: Joined, context: GltfContext): Omit<DocumentMesh, "name"> {
  const primitives = joined.runs.map(({ primitive }) => primitive);
  const positions = vectorsOf(joined, "POSITION", ({ position }) => position, context);
  const hasNormals = primitives.length > 0 && primitives.every(({ attributes }) => attributes.NORMAL !== undefined);
  const semantics = primitives.flatMap(({ attributes }) => Object.keys(attributes));
  return {
    positions,
    ...(hasNormals && { normals: vectorsOf(joined, "NORMAL", ({ attributes }) => attributes.NORMAL, context) }),
    ...surfaceOf(joined, context),
    ...withBasis(shapeKeysOf(joined, positions, node, context), positions),
    ...omitting({
      textures: primitives.some(({ material }) => hasTextures(context.json, material)),
      uv_maps: semantics.includes("TEXCOORD_1"),
      colors: semantics.includes("COLOR_0"),
    }),
  };
}

/** The mesh of a node, or one for each instance. One without a placement is skinned. */
export function meshesOf(node: number, placement: ObjectPlacement | undefined, context: GltfContext) {
  const { json, plan, tree, bytes } = context;
  const { mesh = 0, skin } = json.get("nodes", node);
  const name = tree.objectNames.get(node) as string;
  if (skin !== undefined && placement) reportIgnoredSkin(node, name, context);
  const groups = skin === undefined || placement ? undefined : groupsOf(skin, context);
  const prop = groups ? undefined : context.props.get(mesh);
  const spentBefore = bytes.spent;
  const joined = join(prop ? [] : (plan.primitives.get(mesh) ?? []), context);
  const stored = groups && weightsOf(joined, groups.vertex_groups?.length ?? 0, name, context);
  const { geometry, size, ranges } = prop ?? {
    geometry: { ...geometryOf(node, joined, context), ...(stored && { ...groups, weights: stored.weights }) },
    size: bytes.spent - spentBefore,
    ranges: joined.runs.map(({ primitive, first, count }) => ({ primitive: primitive.index, first, count })),
  };
  const isProp = !groups && !geometry.shape_keys;
  if (isProp) context.props.set(mesh, { geometry, size, ranges });
  const instancing = instancingOf(json, node);
  const copies = context.isExact || !isProp ? (instancing?.count ?? 1) - (prop ? 0 : 1) : 0;
  context.vertices.spend((copies * geometry.positions.length) / 3);
  bytes.spend(copies * size);
  const meshes = (tree.meshNames.get(node) ?? []).map((own, instance) => ({
    name: own,
    ...(instancing ? { parent: name, ...instanceChannels(instancing, instance, context.accessors) } : placement),
    ...geometry,
  }));
  return { meshes, indices: { node, mesh, skin: groups && skin, primitives: ranges }, weightSums: stored?.sums };
}
