import type { DocumentMesh, MeshGeometry } from "../../../../schemas/objects.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { counted, quote } from "../../../core/issues/wording.js";
import { oncePer } from "../../../core/model/once-per.js";

/** The copies of a prop share their lists, which are then read once. */
const largestIn = oncePer((indices: Uint32Array): number => {
  let largest = -1;
  for (let i = 0; i < indices.length; i++) if (indices[i] > largest) largest = indices[i];
  return largest;
});

/** Where a mesh, or one of its variants, is in the document. */
interface Place extends IssueDetails {
  readonly pointer: string;
  readonly mesh: string;
}

const at = (place: Place, field: string): Place => ({ ...place, pointer: `${place.pointer}/${field}` });

function fault(field: string, cause: string, issues: IssueList, place: Place): void {
  issues.add("INVALID_FIELD", `${field} of the mesh ${quote(place.mesh)}: ${cause}.`, at(place, field));
}

type CountCheck = (field: string, given: number | undefined, wanted: number, what: string) => void;

function countChecker(issues: IssueList, place: Place): CountCheck {
  return (field, given, wanted, what) => {
    if (given === undefined || given === wanted) return;
    fault(field, `expected ${wanted}, one a ${what}, got ${given}`, issues, place);
  };
}

function checkShapeKeys(mesh: MeshGeometry, issues: IssueList, place: Place): void {
  const names = new Set<string>();
  for (const [index, { name, slider_min = -Infinity, slider_max = Infinity }] of mesh.shape_keys?.entries() ?? []) {
    if (names.has(name)) {
      const message = `Two shape keys of ${quote(place.mesh)} are named ${quote(name)}.`;
      issues.add("DUPLICATE_NAME", message, at(place, `shape_keys/${index}/name`));
    }
    names.add(name);
    if (slider_min <= slider_max) continue;
    const message = `The shape key ${quote(name)} has slider_min ${slider_min}, above its slider_max ${slider_max}.`;
    issues.add("INVALID_FIELD", message, at(place, `shape_keys/${index}/slider_min`));
  }
}

function checkGeometry(mesh: MeshGeometry, groupCount: number, issues: IssueList, place: Place): void {
  const oneEach = countChecker(issues, place);
  const inRange = (
    field: string,
    indices: Uint32Array | undefined,
    count: number,
    one: string,
    many?: string,
  ): void => {
    const beyond = indices ? largestIn(indices) : -1;
    if (beyond < count) return;
    fault(field, `${one} ${beyond} is out of range; there are ${counted(count, one, many)}`, issues, place);
  };

  const vertices = mesh.positions.length / 3;
  const corners = mesh.triangles?.length ?? 0;
  oneEach("weights", mesh.weights?.counts.length, vertices, "vertex");
  inRange("weights", mesh.weights?.groups, groupCount, "group");
  for (const [index, key] of mesh.shape_keys?.entries() ?? []) {
    oneEach(`shape_keys/${index}/positions`, key.positions.length / 3, key.vertices?.length ?? vertices, "vertex");
    inRange(`shape_keys/${index}/vertices`, key.vertices, vertices, "vertex", "vertices");
    if (key.vertices?.some((vertex, at, all) => vertex <= all[at - 1]))
      fault(`shape_keys/${index}/vertices`, "expected rising indices", issues, place);
  }
  checkShapeKeys(mesh, issues, place);
  inRange("triangles", mesh.triangles, vertices, "vertex", "vertices");
  inRange("triangle_materials", mesh.triangle_materials, mesh.materials?.length ?? 0, "material");
  oneEach("uvs", mesh.uvs && mesh.uvs.length / 2, corners, "triangle corner");
  oneEach("corner_normals", mesh.corner_normals && mesh.corner_normals.length / 3, corners, "triangle corner");
  if (corners % 3 !== 0) fault("triangles", `expected a multiple of 3 indices, got ${corners}`, issues, place);
  else oneEach("triangle_materials", mesh.triangle_materials?.length, corners / 3, "triangle");
}

function checkStack({ stack, positions }: DocumentMesh, boneCount: number, issues: IssueList, place: Place): void {
  for (const name of ["unmodified", "applied"] as const) {
    const variant = stack?.[name];
    if (variant) checkGeometry(variant, variant.vertex_groups?.length ?? boneCount, issues, at(place, `stack/${name}`));
  }
  const oneEach = countChecker(issues, place);
  const vertices = (stack?.applied?.positions ?? positions).length / 3;
  for (const [index, pose] of stack?.final_poses?.entries() ?? []) {
    oneEach(`stack/final_poses/${index}/positions`, pose.positions.length / 3, vertices, "vertex");
  }
}

/** Checks that a mesh's lists agree in length, and that its indices are in range. */
export function checkMesh(
  mesh: DocumentMesh,
  counts: { groups: number; bones: number },
  issues: IssueList,
  place: Place,
): void {
  const oneEach = countChecker(issues, place);
  oneEach("normals", mesh.normals && mesh.normals.length / 3, mesh.positions.length / 3, "vertex");
  oneEach("modifier/volume_shares", mesh.modifier?.volume_shares?.length, mesh.positions.length / 3, "vertex");
  oneEach("inverse_bind_matrices", mesh.inverse_bind_matrices?.length, counts.groups, "group");
  if (mesh.inverse_bind_matrices && !mesh.weights && !mesh.modifier) {
    const message = `The mesh ${quote(mesh.name)} has no weights, so its inverse_bind_matrices were ignored.`;
    issues.add("FIELD_IGNORED", message, at(place, "inverse_bind_matrices"));
  }
  checkGeometry(mesh, counts.groups, issues, place);
  checkStack(mesh, counts.bones, issues, place);
}
