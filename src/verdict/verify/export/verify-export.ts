// Rigs and their exported files in; a report out. Each rig is paired once, then compared, then diagnosed.
import type { Limits } from "../../../../schemas/limits.js";
import type { VerifyOptions } from "../../../../schemas/options.js";
import type { Report } from "../../../../schemas/report.js";
import type { LoadedRig } from "../../../assets/document/load.js";
import { reportOmissions } from "../../../assets/document/omissions.js";
import type { LoadedFiles } from "../../../assets/formats/load-files.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Progress } from "../../../core/model/progress.js";
import type { Reference } from "../../../core/model/reference.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { Comparison } from "../../../runtime/compare/comparison.js";
import { expectedMismatches } from "../../../runtime/compare/expected-mismatches.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { checkWork } from "../../../runtime/evaluate/moments.js";
import { reportAssumptions } from "../../checks/assumptions.js";
import { checkRig } from "../../checks/check-rig.js";
import { reportImport } from "../../checks/importers/report-import.js";
import { namesFrames } from "../../checks/scope.js";
import { diagnoseExport } from "../../diagnose/layers/diagnose-export.js";
import { buildPairing, type Pairing } from "../../pairing/pairing.js";
import { ExportReferences } from "../../pairing/references.js";
import { vertexProver } from "../../pairing/vertex-bound.js";
import { comparePoses } from "../compare-poses.js";
import { frameChoice } from "../frames.js";
import { joinReports } from "../join-reports.js";
import { reportOf } from "../report.js";
import { scopeOf } from "../verify-rig.js";
import { vertexOutputs } from "../vertex-outputs.js";
import { reportBetweenFrames } from "./between-frames.js";
import { missingActions, reportClips } from "./clips.js";
import { coverageOf, reportTerms } from "./coverage.js";
import { reportHidden, reportTarget, reportWeightSums } from "./engine.js";
import { reportFile } from "./file.js";
import { reportJoints } from "./joints.js";
import { reportMeshes } from "./meshes.js";
import { checkModifiers } from "./modifiers.js";
import { roundingAwarePlayer } from "./rounding.js";
import { withShownErrors } from "./shown-error.js";

export interface ExportRequest {
  /** One for each armature. */
  readonly rigs: readonly LoadedRig[];
  readonly files: LoadedFiles;
  readonly options: VerifyOptions;
  readonly limits: Limits;
  readonly progress?: Progress;
  /** Set by a caller that needs only the verdict, which spares the search for causes. */
  readonly skipsCauses?: boolean;
}

export interface CheckedExport {
  readonly report: Report;
  /** One for each rig that was checked. */
  readonly pairings: readonly Pairing[];
}

/** The export is judged by our evaluation of the rig, so that is also held to the rig's own `expected` poses. */
function reportOwnDifferences(
  { original, tolerances }: Pairing,
  only: readonly Moment[] | undefined,
  recorded: ReadonlySet<number>,
  issues: IssueList,
): void {
  if (original.references.length === 0) return;
  // A mesh that was compared with Blender's own recording does not depend on our evaluation.
  const references = original.references.map((each) => ({
    ...each,
    meshes: each.meshes.filter(({ mesh }) => !recorded.has(mesh)),
  }));
  const moments = only ?? references.map(({ moment }) => moment);
  const found = expectedMismatches(new Evaluator({ ...original, references }), moments, tolerances);
  const doubt = "The rig differs from its own expected poses, so the export's errors are in doubt.";
  for (const { code, message, ...rest } of found) issues.add("EXPECTED_MISMATCH", `${doubt} ${message}`, rest, code);
}

/** `issues` already has what concerns the whole file, if this is the first rig. */
function checkPairing(
  loaded: LoadedRig,
  pairing: Pairing,
  all: readonly Pairing[],
  request: ExportRequest,
  issues: IssueList,
): Report {
  const { options, limits, progress } = request;
  const { tolerances, roles, original } = pairing;
  const moments = pairing.moments.map(([moment]) => moment);
  const missing = missingActions(pairing, all);
  issues.addAll(loaded.issues.toArray());
  reportAssumptions(original, moments, issues);
  reportOmissions(original.document, issues, { hasExport: true });
  reportMeshes(pairing, issues);
  reportJoints(pairing, issues);
  reportClips(pairing, missing, options.time_offset !== undefined, issues);
  reportHidden(pairing, issues);
  reportWeightSums(pairing, issues);
  const { losses, matchingFinalPoses, recorded, shownErrors } = checkModifiers(pairing, issues);
  const ofEngine = reportImport(pairing, options, issues, matchingFinalPoses);

  const meshes = pairing.meshes.map((each) => ({
    ...each,
    pairs: each.pairs.filter(({ source }) => !matchingFinalPoses.has(source.index)),
  }));
  const references = new ExportReferences({ ...pairing, meshes });
  const poses = vertexOutputs(pairing.source.rig, references, options.outputs, limits);
  const [evaluator, evaluate] = roundingAwarePlayer(pairing.source.rig, issues);
  const comparison = new Comparison(evaluator, tolerances, issues, roles);
  const isProven = vertexProver({ ...pairing, meshes }, evaluator, references.player);
  const poseAt = (index: number): Reference => {
    const joints = references.jointsAt(pairing.moments[index]);
    evaluate(joints);
    return references.withMeshes(joints, (pairs) => {
      const isInDoubt = !isProven(pairs, joints);
      if (!isInDoubt) comparison.compared.vertices += pairs.own.length;
      return isInDoubt;
    });
  };
  const { mismatch, summaries, ...measured } = comparePoses(comparison, references, poseAt, progress);
  if (measured.compared.poses === 0) {
    const message = "Nothing was compared: no bone or mesh of the rig is in the export.";
    issues.add("NOTHING_COMPARED", message, { severity: "error" });
  }
  if (!namesFrames(options)) reportBetweenFrames(pairing, issues);
  const isNarrowed = namesFrames(options) || (options.action ?? options.clip) !== undefined;
  reportOwnDifferences(pairing, isNarrowed ? [{}, ...moments] : undefined, recorded, issues);
  const scope = scopeOf(original, { moments, options, limits, ifNothingCompared: "error" });
  checkRig(new Evaluator(original), scope, tolerances, issues);
  reportTerms(pairing, issues);

  const found = issues.toArray();
  const isAlone = all.length === 1;
  const actions = pairing.clips.flatMap(({ motion, clip }) => {
    const summary = summaries.get(motion);
    return summary ? { ...summary, clip: clip.name } : [];
  });
  const findings = {
    ...measured,
    ...withShownErrors({ ...measured, actions }, found, [...shownErrors, ...ofEngine], tolerances.tolerance),
    tolerance: pairing.askedTolerance,
    dimensions: tolerances,
    coverage: coverageOf(pairing, missing),
    issues: found.map(loaded.locate),
    ...(!request.skipsCauses &&
      diagnoseExport({ pairing, rig: evaluator.rig, mismatch, issues: found, losses, isAlone, progress })),
    truncated: issues.truncated || loaded.issues.truncated,
    ...poses,
  };
  return reportOf(findings, options);
}

/** Beside other armatures, the file may lack an aid that moves no mesh, as Rigify's metarig, or an excluded backup. */
function exportedRigs({ rigs, files }: ExportRequest, issues: IssueList): readonly LoadedRig[] {
  const nodes = new Set([...files.boneNames.values(), ...files.rig.objects.map(({ name }) => name)]);
  const isInFile = (rig: Rig): boolean => [rig.objects[ARMATURE], ...rig.meshes].some(({ name }) => nodes.has(name));
  const exported = rigs.filter(
    ({ rig }) => (rig.meshes.length > 0 && !rig.document.armature.excluded) || isInFile(rig),
  );
  if (exported.length === 0) return rigs;
  for (const { rig } of rigs.filter((each) => !exported.includes(each))) {
    const { name } = rig.objects[ARMATURE];
    const why = rig.meshes.length > 0 ? "Blender's open scene does not show it." : "It moves no mesh.";
    const message = `The armature ${quote(name)} is not in the export. ${why}`;
    issues.add("BONE_MISSING", message, { severity: "warning", object: name });
  }
  return exported;
}

/** The rigs that the export should hold, and a pairing for each. */
export function pairRigs(request: ExportRequest, ofFile: IssueList): [readonly LoadedRig[], Pairing[]] {
  const { files, options, limits, progress } = request;
  const rigs = exportedRigs(request, ofFile);
  let poses = 0;
  const pairings = rigs.map(({ rig }, index) => {
    progress?.("Pairing", index, rigs.length);
    const others = request.rigs.map((other) => other.rig).filter((other) => other !== rig);
    const choice = frameChoice(rig, options, limits);
    const framesOf: typeof choice.framesOf = (motion) => {
      const frames = choice.framesOf(motion);
      poses += frames.length;
      for (const side of [rig, { ...files.rig, meshes: files.rig.meshes.filter(({ modifier }) => modifier) }])
        checkWork(side, poses, poses, limits);
      return frames;
    };
    return buildPairing({ ...choice, framesOf, rig, files, options, others });
  });
  return [rigs, pairings];
}

export function verifyExport(request: ExportRequest): CheckedExport {
  const ofFile = new IssueList();
  const [rigs, pairings] = pairRigs(request, ofFile);
  reportFile(pairings, ofFile);
  reportTarget(pairings, request.options, ofFile);
  const reports = rigs.map((loaded, index) => {
    const issues = index === 0 ? ofFile : new IssueList();
    return [loaded.rig, checkPairing(loaded, pairings[index], pairings, request, issues)] as const;
  });
  return { report: joinReports(reports), pairings };
}
