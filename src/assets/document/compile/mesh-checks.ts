import type { DocumentMesh, DocumentShapeKey, MeshGeometry } from "../../../../schemas/objects.js";
import { below, type IssueDetails, type IssueList } from "../../../core/issues/issue-list.js";
import { refuse } from "../../../core/issues/refusal.js";
import { counted, quote } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { oncePer } from "../../../core/model/once-per.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";

/** The copies of a prop share their lists, which are then read once. */
const largestIn = oncePer((indices: Uint32Array): number => {
  let largest = -1;
  for (let i = 0; i < indices.length; i++) if (indices[i] > largest) largest = indices[i];
  return largest;
});

function checkShapeKeys(keys: DocumentShapeKey[], mesh: string, issues: IssueList, place: IssueDetails): void {
  const names = new Set<string>();
  for (const [index, { name, slider_min = -Infinity, slider_max = Infinity }] of keys.entries()) {
    if (names.has(name)) {
      const message = `Two shape keys of ${quote(mesh)} are named ${quote(name)}.`;
      issues.add("DUPLICATE_NAME", message, below(place, `shape_keys/${index}/name`));
    }
    names.add(name);
    if (slider_min <= slider_max) continue;
    const message = `The shape key ${quote(name)} has slider_min ${slider_min}, above its slider_max ${slider_max}.`;
    issues.add("INVALID_FIELD", message, below(place, `shape_keys/${index}/slider_min`));
  }
}

/** Checks that a mesh's lists agree in length, and that its indices are in range. */
export function checkMesh(
  mesh: DocumentMesh,
  groups: number,
  bones: number,
  issues: IssueList,
  place: IssueDetails,
): void {
  // A variant's fields are named as the mesh's own are, and only the pointer tells them apart.
  const checksAt = (where: IssueDetails) => {
    const fault = (field: string, cause: string): void =>
      issues.add("INVALID_FIELD", `${field} of the mesh ${quote(mesh.name)}: ${cause}.`, below(where, field));
    const oneEach = (
      field: string,
      list: { length: number } | undefined,
      width: number,
      wanted: number,
      what: string,
    ) => {
      if (list && list.length !== width * wanted)
        fault(field, `expected ${wanted}, one a ${what}, got ${list.length / width}`);
    };
    const inRange = (field: string, indices: Uint32Array | undefined, count: number, one: string, many?: string) => {
      const beyond = indices ? largestIn(indices) : -1;
      if (beyond >= count) fault(field, `${one} ${beyond} is out of range; there are ${counted(count, one, many)}`);
    };
    return { fault, oneEach, inRange };
  };
  const checkGeometry = (geometry: MeshGeometry, groupCount: number, where: IssueDetails): void => {
    const { fault, oneEach, inRange } = checksAt(where);
    const { weights, triangles, triangle_materials, shape_keys = [] } = geometry;
    const [vertices, corners] = [geometry.positions.length / 3, triangles?.length ?? 0];
    oneEach("weights", weights?.counts, 1, vertices, "vertex");
    inRange("weights", weights?.groups, groupCount, "group");
    for (const [index, key] of shape_keys.entries()) {
      oneEach(`shape_keys/${index}/positions`, key.positions, 3, key.vertices?.length ?? vertices, "vertex");
      inRange(`shape_keys/${index}/vertices`, key.vertices, vertices, "vertex", "vertices");
      if (key.vertices?.some((vertex, at, all) => vertex <= all[at - 1]))
        fault(`shape_keys/${index}/vertices`, "expected rising indices");
    }
    checkShapeKeys(shape_keys, mesh.name, issues, where);
    inRange("triangles", triangles, vertices, "vertex", "vertices");
    inRange("triangle_materials", triangle_materials, geometry.materials?.length ?? 0, "material");
    oneEach("uvs", geometry.uvs, 2, corners, "triangle corner");
    oneEach("corner_normals", geometry.corner_normals, 3, corners, "triangle corner");
    if (corners % 3 !== 0) fault("triangles", `expected a multiple of 3 indices, got ${corners}`);
    else oneEach("triangle_materials", triangle_materials, 1, corners / 3, "triangle");
  };

  const { oneEach } = checksAt(place);
  const { positions, stack, modifier, inverse_bind_matrices } = mesh;
  oneEach("normals", mesh.normals, 3, positions.length / 3, "vertex");
  oneEach("modifier/volume_shares", modifier?.volume_shares, 1, positions.length / 3, "vertex");
  oneEach("inverse_bind_matrices", inverse_bind_matrices, 1, groups, "group");
  if (inverse_bind_matrices && !mesh.weights && !modifier) {
    const message = `The mesh ${quote(mesh.name)} has no weights, so its inverse_bind_matrices were ignored.`;
    issues.add("FIELD_IGNORED", message, below(place, "inverse_bind_matrices"));
  }
  checkGeometry(mesh, groups, place);
  for (const name of ["unmodified", "applied"] as const) {
    const variant = stack?.[name];
    if (variant) checkGeometry(variant, variant.vertex_groups?.length ?? bones, below(place, `stack/${name}`));
  }
  const drawn = (stack?.applied?.positions ?? positions).length / 3;
  for (const [index, pose] of stack?.final_poses?.entries() ?? []) {
    oneEach(`stack/final_poses/${index}/positions`, pose.positions, 3, drawn, "vertex");
  }
}

/** Each mesh keeps matrices for every bone or B-Bone joint that can move it, so a small body could ask for gigabytes. */
const MOST_PAIRS = 500_000;

export function checkSkinSize(meshes: readonly Mesh[], { bones, deforms }: Skeleton): void {
  const joints = bones.map(
    ({ bbone_segments = 1 }, bone) => deforms[bone] * (bbone_segments > 1 ? bbone_segments + 1 : 1),
  );
  const ofAllBones = joints.reduce((sum, count) => sum + count, 0);
  let pairs = 0;
  for (const { modifier, weights, groupBones } of meshes) {
    if (modifier?.usesEnvelopes) pairs += ofAllBones;
    const isUsed = new Uint8Array(groupBones.length);
    for (let i = 0; i < weights.groups.length; i++) isUsed[weights.groups[i]] = 1;
    for (const [group, bone] of groupBones.entries()) if (isUsed[group] && bone !== NONE) pairs += joints[bone];
  }
  if (pairs <= MOST_PAIRS) return;
  const message = `There are ${pairs} pairs of a mesh and a bone or B-Bone joint that can move it; the limit is ${MOST_PAIRS}.`;
  refuse("LIMIT_EXCEEDED", `${message} Join the meshes, or send them in several requests.`, { pointer: "/meshes" });
}
