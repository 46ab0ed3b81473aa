import type { DocumentMesh, Placement } from "../../../../../schemas/objects.js";
import { quote } from "../../../../core/issues/wording.js";
import { IDENTITY, toRows } from "../../../../core/math/matrix.js";
import { BYTES_PER_GROUP } from "../../budget.js";
import { omitting } from "../../omissions.js";
import { withBasis } from "../../sparse-key.js";
import type { Context } from "./context.js";
import { instanceChannels, instancingOf } from "./instances.js";
import { invalid } from "./schema.js";
import { hasTextures, surfaceOf } from "./surface.js";
import { type Joined, join, shapeKeysOf, vectorsOf, weightsOf } from "./vertices.js";

function groupsOf(skin: number, context: Context): Pick<DocumentMesh, "vertex_groups" | "inverse_bind_matrices"> {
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

function reportIgnoredSkin(node: number, mesh: string, { json, issues }: Context): void {
  const place = { pointer: `/nodes/${node}`, mesh };
  const ofInstances = `${quote(mesh)} is both skinned and instanced, which engines play in different ways.`;
  if (instancingOf(json, node)) issues.add("NOT_PLAYED", ofInstances, place);
  else issues.add("FIELD_IGNORED", `${quote(mesh)} has a skin but no weights, so it stays on its node.`, place);
}

function geometryOf(node: number, joined: Joined, context: Context): Omit<DocumentMesh, "name"> {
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
export function meshesOf(node: number, placement: Placement | undefined, context: Context) {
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
