import type { DocumentMesh, Placement } from "../../../../schemas/objects.js";
import { quote } from "../../../issues/wording.js";
import { IDENTITY, toRows } from "../../../math/matrix.js";
import type { Context } from "./context.js";
import { invalid } from "./schema.js";
import { surfaceOf } from "./surface.js";
import { join, shapeKeysOf, vectorsOf, weightsOf } from "./vertices.js";

/** About what a group's name and inverse bind weigh. */
const BYTES_A_GROUP = 512;

function groupsOf(skin: number, context: Context): Pick<DocumentMesh, "vertex_groups" | "inverse_bind_matrices"> {
  const { json, accessors, tree, budget } = context;
  const { joints, inverseBindMatrices: given } = json.get("skins", skin);
  budget.spend(BYTES_A_GROUP * joints.length);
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

/** The mesh of a node. One without a placement is skinned. */
export function meshOf(node: number, placement: Placement | undefined, context: Context): DocumentMesh {
  const { json, plan, tree, issues } = context;
  const { mesh = 0, skin, extensions } = json.get("nodes", node);
  const name = tree.objectNames.get(node) as string;
  const place = { pointer: `/nodes/${node}`, mesh: name };
  if (extensions?.EXT_mesh_gpu_instancing) {
    issues.add("DATA_DROPPED", `The instances of ${quote(name)} were left out; it stands once, on its node.`, place);
  }
  if (skin !== undefined && placement) {
    issues.add("FIELD_IGNORED", `${quote(name)} has a skin but no weights, so it stays on its node.`, place);
  }
  const primitives = plan.primitives.get(mesh) ?? [];
  const joined = join(primitives, context);
  const positions = vectorsOf(joined, "POSITION", ({ position }) => position, context);
  const hasNormals = primitives.length > 0 && primitives.every(({ attributes }) => attributes.NORMAL !== undefined);
  const shape_keys = shapeKeysOf(joined, positions, node, context);
  const groups = skin === undefined || placement ? undefined : groupsOf(skin, context);
  return {
    name,
    ...placement,
    positions,
    ...(hasNormals && { normals: vectorsOf(joined, "NORMAL", ({ attributes }) => attributes.NORMAL, context) }),
    ...surfaceOf(joined, context),
    ...(groups && { ...groups, weights: weightsOf(joined, groups.vertex_groups?.length ?? 0, name, context) }),
    ...(shape_keys && { shape_keys }),
  };
}
