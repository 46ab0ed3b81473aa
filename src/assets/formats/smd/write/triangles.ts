import type { IssueList } from "../../../../core/issues/issue-list.js";
import { counted, quote } from "../../../../core/issues/wording.js";
import type { BakedMesh, JointWeights } from "../../../bake/scene.js";
import { withVertexNormals } from "../../../bake/vertex-normals.js";
import { NO_MATERIAL } from "./names.js";
import { decimal, decimals } from "./numbers.js";

function linksOf({ offsets, joints, weights }: JointWeights, vertex: number): string {
  let links = String(offsets[vertex + 1] - offsets[vertex]);
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) links += ` ${joints[i]} ${decimal(weights[i])}`;
  return links;
}

/** An SMD has only triangles, so a mesh with none gets one without area at each vertex. */
function trianglesOf({ name, positions, triangles }: BakedMesh, issues: IssueList): Uint32Array {
  if (!triangles?.length) return new Uint32Array(positions.length).map((_, corner) => corner / 3);
  const loose = positions.length / 3 - new Set(triangles).size;
  const message = `${quote(name)} has ${counted(loose, "vertex", "vertices")} in no triangle, which an SMD cannot hold.`;
  if (loose > 0) issues.add("DATA_DROPPED", message, { mesh: name });
  return triangles;
}

/** The lines of a mesh's triangles. Its skin's joints are the file's nodes. */
export function* triangleLines(mesh: BakedMesh, skin: JointWeights, issues: IssueList): Generator<string> {
  const { positions, uvs, materials = [], triangleMaterials } = mesh;
  const triangles = trianglesOf(mesh, issues);
  const shaded = withVertexNormals(mesh, triangles);
  const words: [start: string, links: string][] = new Array(shaded.sources.length);
  for (let corner = 0; corner < triangles.length; corner++) {
    if (corner % 3 === 0) yield materials[triangleMaterials?.[corner / 3] ?? 0] ?? NO_MATERIAL;
    const [vertex, copy] = [triangles[corner], shaded.triangles[corner]];
    words[copy] ??= [
      `${skin.joints[skin.offsets[vertex]]} ${decimals(positions, 3 * vertex, 3)} ${decimals(shaded.values, 3 * copy, 3)}`,
      linksOf(skin, vertex),
    ];
    yield `${words[copy][0]} ${uvs?.length ? decimals(uvs, 2 * corner, 2) : "0 0"} ${words[copy][1]}`;
  }
}
