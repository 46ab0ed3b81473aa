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
  /** How far the export is from each recorded pose. */
  readonly shownErrors: readonly ShownError[];
}

function reportUnapplied({ unapplied, source, tolerances }: Pairing, issues: IssueList): ModifierLoss[] {
  return unapplied.map(({ shown, modifiers, againstShown: { gaps: all, distance } }) => {
    const gaps = all.find(({ mesh }) => mesh === shown) as SurfaceGaps;
    const { name: mesh, vertexCount } = shown;
    const vertex = gaps.missingVertices.at(0);
    const loss = { mesh: shown, modifiers };
    if (gaps.missingFaces.length > 0 && vertexCount > source.rig.meshes[shown.index].vertexCount) {
      reportMissingVertices(gaps, distance, issues);
      return { ...loss, code: "VERTICES_MISSING" };
    }
    issues.add(
      "MODIFIER_MISMATCH",
      `At rest, ${quote(mesh)} is off by ${lengthText(distance, tolerances.unit)} from what Blender shows.`,
      {
        mesh,
        vertex,
        error: distance,
      },
    );
    return { ...loss, code: "MODIFIER_MISMATCH" };
  });
}

export function checkModifiers(pairing: Pairing, issues: IssueList): ModifierFindings {
  const {
    source,
    original,
    files,
    exportToWorld,
    moments,
    tolerances: { tolerance, unit },
  } = pairing;
  const losses = reportUnapplied(pairing, issues);
  const matchingFinalPoses = new Set<number>();
  const shownErrors: ShownError[] = [];
  const finalPoses = new FinalPoses(pairing);
  const [ours, theirs] = [new Evaluator(source.rig), new Evaluator(files.rig)];
  for (const index of finalPoses.meshes) {
    const mesh = source.rig.meshes[index];
    const { modifiers = [], applied } = original.meshes[index].entry.stack ?? {};
    const parts = pairing.meshes.flatMap(({ mesh: exported, pairs }) =>
      pairs.filter((pair) => pair.source === mesh).map((pair) => ({ exported, ...pair })),
    );
    let [matchesEverywhere, shapes] = [true, false];
    let lacks = false;
    for (const [moment, exportMoment] of parts.length > 0 ? moments : []) {
      const offsets = finalPoses.offsetsAt(index, moment);
      matchesEverywhere &&= offsets !== undefined;
      if (!offsets) continue;
      ours.evaluate(moment);
      theirs.evaluate(exportMoment);
      const shown = ours.skin(index, "world").positions.map((skinned, at) => skinned + offsets[at]);
      const effect = pointsDifference(offsets, new Float32Array(offsets.length), IDENTITY, tolerance);
      shapes ||= effect.count > 0;
      for (const { exported, own, partners } of parts) {
        const played = theirs.skin(exported.index, exportToWorld).positions;
        const { count, distance } = pointsDifference(shown, played, IDENTITY, tolerance, {
          actual: partners,
          expected: own,
        });
        shownErrors.push({ ...momentDetails(moment), error: distance });
        matchesEverywhere &&= count === 0;
        if (count === 0 || effect.count === 0) continue;
        const [error, vertex] = [effect.distance, effect.worst];
        const message = `In ${quote(mesh.name)}${atMoment(moment)}, Blender's modifiers move vertex ${vertex} by ${lengthText(error, unit)}, and the export does not.`;
        issues.add(
          "MODIFIER_MISMATCH",
          message,
          { mesh: mesh.name, vertex, ...momentDetails(moment), error, tolerance },
          mesh.name,
        );
        lacks = true;
      }
    }
    const after = modifiers.filter(({ stage }) => stage === "AFTER");
    if (lacks)
      losses.push({
        code: "MODIFIER_MISMATCH",
        mesh,
        modifiers: applied && after.length > 0 ? after : modifiers,
        isInMotion: true,
      });
    else if (shapes && matchesEverywhere) matchingFinalPoses.add(index);
  }
  return { losses, matchingFinalPoses, shownErrors };
}
