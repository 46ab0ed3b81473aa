// How much of the source was compared, and on what terms.

import type { Coverage } from "../../../../schemas/report.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText } from "../../../core/issues/lengths.js";
import { quote } from "../../../core/issues/wording.js";
import { sumOf } from "../../../core/math/lists.js";
import type { Motion } from "../../../core/model/motion.js";
import { fileNameOf } from "../../pairing/clips/clip-names.js";
import { faceCount } from "../../pairing/meshes/pair-group.js";
import type { Pairing } from "../../pairing/pairing.js";
import { keysLostToModifiers } from "./meshes.js";

export function coverageOf(pairing: Pairing, missingActions: readonly Motion[]): Coverage {
  const { groups, missing, unapplied, shapeKeys, source, original, neededActions } = pairing;
  // A mesh that lacks its modifiers is counted as Blender shows it.
  const asShown = unapplied.flatMap(({ shown, againstShown }) =>
    againstShown.gaps.filter(({ mesh }) => mesh === shown),
  );
  const gaps = groups
    .flatMap((group) => group.gaps)
    .map((own) => asShown.find(({ mesh }) => mesh.index === own.mesh.index) ?? own);
  const faces = sumOf(gaps, ({ mesh }) => faceCount(mesh));
  const lostFaces = sumOf(gaps, ({ missingFaces }) => missingFaces.length);
  const keys = new Set(shapeKeys.map(({ key }) => key));
  const absentKeys = new Set(shapeKeys.flatMap(({ key, target }) => (target ? [] : key)));
  const lostKeys =
    sumOf(missing.meshes, (mesh) => mesh.shapeKeys.slice(1).filter(({ muted }) => !muted).length) +
    sumOf(gaps, ({ mesh: { index } }) => keysLostToModifiers(source.rig.meshes[index], original.meshes[index]).length);
  const actions = neededActions.length - missing.actions.length;
  return {
    meshes: { total: gaps.length + missing.meshes.length, compared: gaps.length },
    faces: { total: faces + sumOf(missing.meshes, faceCount), compared: faces - lostFaces },
    shape_keys: { total: keys.size + lostKeys, compared: keys.size - absentKeys.size },
    actions: { total: actions + missingActions.length, compared: actions },
  };
}

function reportRenamed(pairing: Pairing, issues: IssueList): void {
  const { source, files, jointOf, renamed, shapeKeys, clips } = pairing;
  const report = (what: string, field: string, name: string, exported: string): void => {
    const message = `The ${what} ${quote(name)} is ${quote(exported)} in the export. Game code that looks for it by name will not find it.`;
    issues.add("NAMES_DIFFER", message, { [field]: name }, what);
  };
  for (const bone of renamed.bones)
    report("bone", "bone", source.rig.skeleton.bones[bone].name, files.rig.skeleton.bones[jointOf[bone]].name);
  for (const [mesh, exported] of renamed.meshes) report("mesh", "mesh", mesh.name, exported.name);
  for (const { key, target, isRenamed } of shapeKeys)
    if (isRenamed && target) report("shape key", "shape_key", key.name, target.name);
  for (const { motion, clip, isRenamed } of clips) {
    if (isRenamed && source.rig.motions.has(motion.name))
      report("action", "action", motion.name, fileNameOf(clip, pairing));
  }
}

function reportPrecision({ precision, tolerances, askedTolerance }: Pairing, issues: IssueList): void {
  const { tolerance, unit } = tolerances;
  const error = tolerance - askedTolerance;
  if (error <= 0) return;
  const float32 = error - precision.quantization;
  const parts = [
    precision.quantization > 0 && `${lengthText(precision.quantization, unit)} for the file's quantisation`,
    float32 > error / 1000 && `${lengthText(float32, unit)} for float32 at the rig's distance from the origin`,
  ];
  const message = `Differences up to ${lengthText(tolerance, unit)} were accepted: the tolerance, plus ${parts.filter(Boolean).join(" and ")}.`;
  issues.add("STORAGE_PRECISION", message, { error, tolerance });
}

/** How the first release's extractor began its notes on what it could not carry of a character. */
const LOSS_NOTES = [
  "Modifiers after the Armature modifier",
  "Absolute shape keys",
  "Animation that a document cannot hold",
  "Modifiers that follow another object",
  "Shape keys were left out",
];

function reportUnchecked({ original, groups }: Pairing, issues: IssueList): void {
  const { document, meshes } = original;
  for (const { name } of meshes.filter(({ entry }) => entry.stack?.topology_changes)) {
    const message = `The modifiers of ${quote(name)} make other faces on some frames, which no skinned mesh can. Those frames were not checked against them.`;
    issues.add("NOT_CHECKED", message, { mesh: name });
  }
  const isOld =
    document.blender_version !== undefined && groups.length > 0 && meshes.every(({ entry }) => !entry.stack);
  if (!isOld) return;
  const advice = "Extract the .blend file again to check them.";
  const message = `The rig document has no modifiers, corner normals or actions' owners, so they were not checked. ${advice}`;
  issues.add("NOT_CHECKED", message, { severity: "warning" });
  for (const [index, note] of document.left_out?.entries() ?? []) {
    if (LOSS_NOTES.some((start) => note.startsWith(start)))
      issues.add("NOT_CHECKED", `${note.slice(0, 1000)} ${advice}`, { pointer: `/left_out/${index}` });
  }
}

export function reportTerms(pairing: Pairing, issues: IssueList): void {
  reportRenamed(pairing, issues);
  reportPrecision(pairing, issues);
  reportUnchecked(pairing, issues);
}
