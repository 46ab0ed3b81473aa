import type { DocumentMesh } from "../../../schemas/objects.js";
import type { IssueDetails, IssueList } from "../../issues/issue-list.js";
import { counted, quote } from "../../issues/wording.js";

function firstAtLeast(indices: Uint32Array | undefined, limit: number): number | undefined {
  for (let i = 0; indices && i < indices.length; i++) if (indices[i] >= limit) return indices[i];
  return undefined;
}

function checkSkinAndKeys(mesh: DocumentMesh, issues: IssueList, place: IssueDetails): void {
  const at = (field: string): IssueDetails => ({ ...place, pointer: `${place.pointer}/${field}` });
  if (mesh.inverse_bind_matrices && !mesh.weights && !mesh.modifier) {
    const message = `The mesh ${quote(mesh.name)} has no weights, so its inverse_bind_matrices were ignored.`;
    issues.add("FIELD_IGNORED", message, at("inverse_bind_matrices"));
  }
  const names = new Set<string>();
  for (const [index, { name, slider_min = -Infinity, slider_max = Infinity }] of mesh.shape_keys?.entries() ?? []) {
    if (names.has(name)) {
      const message = `Two shape keys of ${quote(mesh.name)} are named ${quote(name)}.`;
      issues.add("DUPLICATE_NAME", message, at(`shape_keys/${index}/name`));
    }
    names.add(name);
    if (slider_min <= slider_max) continue;
    const message = `The shape key ${quote(name)} has slider_min ${slider_min}, above its slider_max ${slider_max}.`;
    issues.add("INVALID_FIELD", message, at(`shape_keys/${index}/slider_min`));
  }
}

/** Checks that a mesh's lists agree in length, and that its indices are in range. */
export function checkMesh(mesh: DocumentMesh, groupCount: number, issues: IssueList, place: IssueDetails): void {
  const fault = (field: string, cause: string): void => {
    const details = { ...place, pointer: `${place.pointer}/${field}` };
    issues.add("INVALID_FIELD", `${field} of the mesh ${quote(mesh.name)}: ${cause}.`, details);
  };
  const oneEach = (field: string, given: number | undefined, wanted: number, what: string): void => {
    if (given !== undefined && given !== wanted) fault(field, `expected ${wanted}, one a ${what}, got ${given}`);
  };
  const inRange = (
    field: string,
    indices: Uint32Array | undefined,
    count: number,
    one: string,
    many?: string,
  ): void => {
    const beyond = firstAtLeast(indices, count);
    if (beyond !== undefined) fault(field, `${one} ${beyond} is out of range; there are ${counted(count, one, many)}`);
  };

  const vertices = mesh.positions.length / 3;
  const corners = mesh.triangles?.length ?? 0;
  oneEach("normals", mesh.normals && mesh.normals.length / 3, vertices, "vertex");
  oneEach("weights", mesh.weights?.counts.length, vertices, "vertex");
  inRange("weights", mesh.weights?.groups, groupCount, "group");
  oneEach("inverse_bind_matrices", mesh.inverse_bind_matrices?.length, groupCount, "group");
  for (const [index, key] of mesh.shape_keys?.entries() ?? []) {
    oneEach(`shape_keys/${index}/positions`, key.positions.length / 3, vertices, "vertex");
  }
  checkSkinAndKeys(mesh, issues, place);
  inRange("triangles", mesh.triangles, vertices, "vertex", "vertices");
  inRange("triangle_materials", mesh.triangle_materials, mesh.materials?.length ?? 0, "material");
  oneEach("uvs", mesh.uvs && mesh.uvs.length / 2, corners, "triangle corner");
  if (corners % 3 !== 0) fault("triangles", `expected a multiple of 3 indices, got ${corners}`);
  else oneEach("triangle_materials", mesh.triangle_materials?.length, corners / 3, "triangle");
}
