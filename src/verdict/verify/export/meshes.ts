// What the export's meshes lack or have wrong, in the bind pose.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText } from "../../../core/issues/lengths.js";
import { counted, figure, quote, quoteAll } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { BindPose } from "../../pairing/bind-pose.js";
import { hasNormals, NORMAL_DEGREES } from "../../pairing/meshes/normals.js";
import { faceCount, lacksFaces, type PairedGroup, type SurfaceGaps } from "../../pairing/meshes/pair-group.js";
import type { Pairing } from "../../pairing/pairing.js";
import { pairingRadius } from "../../pairing/sides.js";

/** Why a player would not miss the mesh, if so. */
export function whyUnseen({ surface, entry }: Mesh): string | undefined {
  if (surface.triangles?.length === 0) return "It has no faces.";
  return entry.helper || entry.hide_viewport ? "Blender does not show it." : undefined;
}

function reportMissingMeshes({ missing, unpaired, files, source }: Pairing, issues: IssueList): void {
  const others = unpaired.meshes.map(({ name }) => name);
  const hint =
    files.rig.meshes.length === 0
      ? " The export has no mesh at all: give the model's file too."
      : others.length > 0
        ? ` It has ${quoteAll(others, 5)}, with other vertices.`
        : "";
  for (const mesh of missing.meshes) {
    const unseen = whyUnseen(mesh);
    const message = `The mesh ${quote(mesh.name)} is not in the export.${unseen ? ` ${unseen}` : hint}`;
    const { pointer } = source.rig.objects[mesh.object];
    issues.add("MESH_MISSING", message, { severity: unseen ? "warning" : "error", pointer, mesh: mesh.name });
  }
}

export function reportMissingVertices(gaps: SurfaceGaps, error: number | undefined, issues: IssueList): void {
  const { mesh, missingVertices, missingFaces } = gaps;
  const { name, vertexCount, surface } = mesh;
  const lacked = `${missingVertices.length} of the ${counted(vertexCount, "vertex", "vertices")}`;
  const vertices =
    missingVertices.length > 0 ? [...missingVertices] : missingFaces.map((face) => surface.triangles?.[3 * face] ?? 0);
  const details = { mesh: name, vertex: vertices[0], vertices, count: missingFaces.length || vertices.length };
  if (missingFaces.length > 0) {
    const faces = `${missingFaces.length} of the ${counted(faceCount(mesh), "triangle")}`;
    const message = `The export lacks ${faces}${missingVertices.length > 0 ? ` and ${lacked}` : ""} of ${quote(name)}.`;
    issues.add("VERTICES_MISSING", message, { ...details, error });
  } else if (lacksFaces(gaps)) {
    const doubt = "The rig gives no `triangles`, so they may have had faces.";
    issues.add("VERTICES_MISSING", `The export lacks ${lacked} of ${quote(name)}. ${doubt}`, { ...details, error });
  } else if (missingVertices.length > 0) {
    const message = `The export lacks ${lacked} of ${quote(name)}. They are in no face that could be seen.`;
    issues.add("VERTICES_MISSING", message, { ...details, severity: "warning" });
  }
}

function reportSurface({ mesh, reversedFaces, wrongNormals }: SurfaceGaps, source: BindPose, issues: IssueList): void {
  const { name, surface } = mesh;
  if (reversedFaces.length > 0) {
    const fix = source.isMirrored(mesh)
      ? " The object has a negative scale: apply it, and recalculate the normals."
      : "";
    const message = `${reversedFaces.length} of the ${counted(faceCount(mesh), "triangle")} of ${quote(name)} are inside out in the export.${fix}`;
    const vertex = surface.triangles?.[3 * reversedFaces[0]];
    issues.add("FACES_REVERSED", message, { mesh: name, vertex, count: reversedFaces.length });
  }
  if (wrongNormals) {
    const { share, isPlainlyWrong, worstDegrees, vertex } = wrongNormals;
    const hint = isPlainlyWrong
      ? ""
      : " It is shaded flat or smooth where Blender is not, as when Smooth by Angle is not applied.";
    const message = `On ${figure(100 * share)}% of ${quote(name)}, the export's normals are more than ${NORMAL_DEGREES}° from Blender's. The worst, at vertex ${vertex}, is off by ${figure(worstDegrees)}°.`;
    const severity = isPlainlyWrong ? "error" : "warning";
    issues.add("NORMAL_MISMATCH", message + hint, { severity, mesh: name, vertex });
  }
}

function reportExportedMeshes(group: PairedGroup, pairing: Pairing, issues: IssueList): void {
  const { meshes, gaps, extraFaces, distance } = group;
  for (const { mesh, strays, pairs } of meshes) {
    const { name, vertexCount } = mesh;
    const extra = extraFaces.get(mesh) ?? [];
    const place = { file: pairing.files.file, mesh: name };
    // An optimiser joins the meshes that never move, whether or not they are the rig's.
    const isStatic = !mesh.modifier && pairing.exported.carrierOf(mesh) === NONE;
    const isJoined = isStatic && !gaps.some(lacksFaces) && pairing.renamed.meshes.some(([, each]) => each === mesh);
    if (strays.length > 0 && isJoined) {
      const message = `The export's ${quote(name)} also has ${counted(strays.length, "vertex", "vertices")} of something that is not in the rig.`;
      issues.add("UNPAIRED_MESH", message, { ...place, count: 1 });
    } else if (strays.length > 0) {
      const message = `${strays.length} of the ${vertexCount} exported vertices of ${quote(name)} are more than ${lengthText(pairingRadius(pairing), pairing.tolerances.unit)} from any of the rig's in the bind pose. The mesh was edited on one side since the export.`;
      const details = { ...place, vertex: strays[0], vertices: [...strays], count: strays.length, error: distance };
      issues.add("UNPAIRED_VERTICES", message, details);
    } else if (extra.length > 0) {
      const message = `The export's ${quote(name)} has ${counted(extra.length, "triangle")} where the rig has no face.`;
      const vertex = mesh.surface.triangles?.[3 * extra[0]];
      issues.add("UNPAIRED_VERTICES", message, { ...place, vertex, count: extra.length });
    }
    if (hasNormals(mesh) || faceCount(mesh) === 0 || !pairs.some(({ source }) => source.surface.corner_normals))
      continue;
    const message = `The export's ${quote(name)} has no normals, so the engine will make up its own.`;
    issues.add("NORMAL_MISMATCH", message, { severity: "warning", ...place });
  }
}

const DROPPED_WITH_MODIFIERS =
  "Exporters drop the shape keys of a mesh whose modifiers they apply. Turn off Apply Modifiers, and for FBX also Triangulate Faces.";

function reportShapeKeys({ shapeKeys, groups, original, tolerances }: Pairing, issues: IssueList): void {
  const { tolerance, unit } = tolerances;
  for (const { source, key, exported, target, error, vertex } of shapeKeys) {
    if (target && error <= tolerance) continue;
    const details = { mesh: source.name, shape_key: key.name, vertex, error, tolerance };
    const named = `The shape key ${quote(key.name)} of ${quote(source.name)}`;
    if (target) {
      const base = source.shapeKeys[key.relativeKey];
      const hint =
        key.relativeKey > 0
          ? ` It is relative to ${quote(base.name)}, and exporters write every key relative to the first.`
          : key.group >= 0
            ? ` It has the vertex group ${quote(source.groupNames[key.group])}, which exporters may ignore.`
            : "";
      const message = `${named} is off by ${lengthText(error, unit)} at vertex ${vertex}, at full value.${hint}`;
      issues.add("SHAPE_KEY_MISMATCH", message, details);
    } else {
      const hasModifiers =
        exported.shapeKeys.length === 0 && original.meshes[source.index].entry.stack?.modifiers.length;
      const hint = hasModifiers ? ` ${DROPPED_WITH_MODIFIERS}` : "";
      issues.add("SHAPE_KEY_MISSING", `${named} is not in the export.${hint}`, details);
    }
  }
  for (const mesh of groups.flatMap(({ sources }) => sources)) {
    for (const { name } of keysLostToModifiers(mesh, original.meshes[mesh.index])) {
      const message = `The shape key ${quote(name)} of ${quote(mesh.name)} is not in the export. ${DROPPED_WITH_MODIFIERS}`;
      issues.add("SHAPE_KEY_MISSING", message, { mesh: mesh.name, shape_key: name });
    }
  }
}

/** The shape keys that the rig's own mesh has, and its exported form does not. */
export const keysLostToModifiers = (form: Mesh, own: Mesh): Mesh["shapeKeys"] =>
  form.shapeKeys.length > 0 ? [] : own.shapeKeys.slice(1).filter(({ muted }) => !muted);

export function reportMeshes(pairing: Pairing, issues: IssueList): void {
  reportMissingMeshes(pairing, issues);
  for (const group of pairing.groups) {
    for (const gaps of group.gaps) {
      reportMissingVertices(gaps, gaps.missingVertices.length > 0 ? group.distance : undefined, issues);
      reportSurface(gaps, pairing.source, issues);
    }
    reportExportedMeshes(group, pairing, issues);
  }
  reportShapeKeys(pairing, issues);
}
