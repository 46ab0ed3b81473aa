// The meshes to draw of a rig: each in the form that was compared, with the faces that the export lacks.
import type { PlayedMesh } from "../../../../schemas/play.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import type { PairedGroup } from "../../pairing/meshes/pair-group.js";
import type { Pairing } from "../../pairing/pairing.js";
import { whyUnseen } from "../export/meshes.js";

const NO_TRIANGLES = new Uint32Array(0);

function trianglesMissingIn(groups: readonly PairedGroup[], mesh: Mesh): Uint32Array {
  const { triangles = NO_TRIANGLES } = mesh.surface;
  const faces = groups.flatMap(({ gaps }) => gaps).find((gaps) => gaps.mesh === mesh)?.missingFaces ?? [];
  return new Uint32Array(3 * faces.length).map((_, at) => triangles[3 * faces[Math.floor(at / 3)] + (at % 3)]);
}

const entryOf = (mesh: Mesh, form: PlayedMesh["form"], missing: Uint32Array = NO_TRIANGLES): PlayedMesh => ({
  name: mesh.name,
  form,
  vertex_count: mesh.vertexCount,
  triangles: mesh.surface.triangles,
  missing_triangles: missing,
});

/** The rig's meshes in their order, and then one for each of `pairing.unapplied`. */
export function drawnMeshes(rig: Rig, pairing: Pairing | undefined): PlayedMesh[] {
  if (!pairing) return rig.meshes.map((mesh) => entryOf(mesh, "document"));
  const { source, groups, missing, unapplied } = pairing;
  const compared = source.rig.meshes.map((mesh) => {
    const isMissed = missing.meshes.includes(mesh) && !whyUnseen(mesh);
    const lacked = isMissed ? mesh.surface.triangles : trianglesMissingIn(groups, mesh);
    return entryOf(mesh, mesh === rig.meshes[mesh.index] ? "document" : "modified", lacked);
  });
  return [
    ...compared,
    ...unapplied.map(({ shown, againstShown }) => entryOf(shown, "shown", trianglesMissingIn([againstShown], shown))),
  ];
}
