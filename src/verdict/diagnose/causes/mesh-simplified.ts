// Simplifying keeps some of a mesh's vertices where they were, and covers the same surface with fewer faces.
import type { Cause } from "../../../../schemas/report.js";
import { CAUSES } from "../../../core/issues/causes.js";
import { quoteAll } from "../../../core/issues/wording.js";
import { lacksFaces } from "../../pairing/meshes/pair-group.js";
import type { Pairing } from "../../pairing/pairing.js";

/** A small hole changes the area as little, but it brings no new faces. */
const AREA_SLACK = 0.02;

export function meshSimplified({ groups }: Pairing): Omit<Cause, "residual">[] {
  const simplified = groups.filter(
    ({ meshes, gaps, areaRatio, hasNewFaces }) =>
      hasNewFaces &&
      Math.abs(areaRatio - 1) < AREA_SLACK &&
      gaps.some(({ missingVertices }) => missingVertices.length > 0) &&
      meshes.every(({ strays }) => strays.length === 0),
  );
  const lacking = simplified.flatMap(({ gaps }) => gaps.filter(lacksFaces));
  if (lacking.length === 0) return [];
  const meshes = lacking.map(({ mesh }) => mesh.name);
  return [
    {
      code: "MESH_SIMPLIFIED",
      message: `The export covers the surface of ${quoteAll(meshes, 5)} with fewer of its vertices. The others could not be compared.`,
      fix: CAUSES.MESH_SIMPLIFIED.fix,
      mesh: meshes[0],
      vertex: lacking[0].missingVertices.at(0),
      details: { meshes },
    },
  ];
}
