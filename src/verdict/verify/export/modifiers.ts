// The export against what Blender shows once every modifier has run.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText } from "../../../core/issues/lengths.js";
import { quote } from "../../../core/issues/wording.js";
import { IDENTITY } from "../../../core/math/matrix.js";
import { atMoment, momentDetails } from "../../../core/model/moment.js";
import { pointsDifference } from "../../../runtime/compare/differences.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import type { ModifierLoss } from "../../diagnose/layers/at-rest.js";
import { FinalPoses } from "../../pairing/final-poses.js";
import type { SurfaceGaps } from "../../pairing/meshes/pair-group.js";
import type { Pairing } from "../../pairing/pairing.js";
import { reportMissingVertices } from "./meshes.js";
import type { ShownError } from "./shown-error.js";

export interface ModifierFindings {
  readonly losses: readonly ModifierLoss[];
  /** The meshes that match what Blender shows on every frame, though skinning alone gives another shape. */
  readonly matchingFinalPoses: ReadonlySet<number>;
  /** Those, and the meshes that were found to differ from what Blender shows. */
  readonly recorded: ReadonlySet<number>;
  /** How far the export is from each recorded pose. */
  readonly shownErrors: readonly ShownError[];
}

function reportUnapplied({ unapplied, source, tolerances }: Pairing, issues: IssueList): ModifierLoss[] {
  return unapplied.map(({ shown, modifiers, againstShown: { gaps: all, distance: error } }) => {
    const gaps = all.find(({ mesh }) => mesh === shown) as SurfaceGaps;
    const addsFaces = gaps.missingFaces.length > 0 && shown.vertexCount > source.rig.meshes[shown.index].vertexCount;
    const message = `At rest, ${quote(shown.name)} is off by ${lengthText(error, tolerances.unit)} from what Blender shows.`;
    if (addsFaces) reportMissingVertices(gaps, error, issues);
    else issues.add("MODIFIER_MISMATCH", message, { mesh: shown.name, vertex: gaps.missingVertices.at(0), error });
    return { mesh: shown, modifiers, code: addsFaces ? "VERTICES_MISSING" : "MODIFIER_MISMATCH" };
  });
}

export function checkModifiers(pairing: Pairing, issues: IssueList): ModifierFindings {
  const { source, original, files, exportToWorld, moments } = pairing;
  const { tolerance, unit } = pairing.tolerances;
  const losses = reportUnapplied(pairing, issues);
  const [matchingFinalPoses, lacking] = [new Set<number>(), new Set<number>()];
  const shownErrors: ShownError[] = [];
  const finalPoses = new FinalPoses(pairing);
  const [ours, theirs] = [new Evaluator(source.rig), new Evaluator(files.rig)];
  for (const index of finalPoses.meshes) {
    const mesh = source.rig.meshes[index];
    const parts = pairing.meshes.flatMap(({ mesh: exported, pairs }) =>
      pairs.filter((pair) => pair.source === mesh).map((pair) => ({ exported, ...pair })),
    );
    let [matchesEverywhere, shapes] = [true, false];
    for (const [moment, exportMoment] of parts.length > 0 ? moments : []) {
      const offsets = finalPoses.offsetsAt(index, moment);
      matchesEverywhere &&= offsets !== undefined;
      if (!offsets) continue;
      ours.evaluate(moment);
      theirs.evaluate(exportMoment);
      const shown = ours.skin(index, "world").positions.map((skinned, at) => skinned + offsets[at]);
      const effect = pointsDifference(offsets, new Float32Array(offsets.length), IDENTITY, tolerance);
      const { distance: error, worst: vertex } = effect;
      shapes ||= effect.count > 0;
      for (const { exported, own: expected, partners: actual } of parts) {
        const played = theirs.skin(exported.index, exportToWorld).positions;
        const { count, distance } = pointsDifference(shown, played, IDENTITY, tolerance, { actual, expected });
        shownErrors.push({ ...momentDetails(moment), error: distance });
        matchesEverywhere &&= count === 0;
        if (count === 0 || effect.count === 0) continue;
        const message = `In ${quote(mesh.name)}${atMoment(moment)}, Blender's modifiers move vertex ${vertex} by ${lengthText(error, unit)}, and the export does not.`;
        const details = { mesh: mesh.name, vertex, ...momentDetails(moment), error, tolerance };
        issues.add("MODIFIER_MISMATCH", message, details, mesh.name);
        lacking.add(index);
      }
    }
    const { modifiers: all = [], applied } = original.meshes[index].entry.stack ?? {};
    const after = all.filter(({ stage }) => stage === "AFTER");
    const modifiers = applied && after.length > 0 ? after : all;
    if (lacking.has(index)) losses.push({ code: "MODIFIER_MISMATCH", mesh, modifiers, isInMotion: true });
    else if (shapes && matchesEverywhere) matchingFinalPoses.add(index);
  }
  return { losses, matchingFinalPoses, recorded: new Set([...matchingFinalPoses, ...lacking]), shownErrors };
}
