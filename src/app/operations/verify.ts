// The operations that set a rig beside its expected poses or its export.
import type { Limits } from "../../../schemas/limits.js";
import {
  exportCheckShape,
  type OutputOptions,
  type VerifyOptions,
  verifyOptionsSchema,
} from "../../../schemas/options.js";
import { type PlayOptions, playOptionsSchema, playReplySchema } from "../../../schemas/play.js";
import { type Report, reportSchema } from "../../../schemas/report.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { PartSpec, Parts } from "../../assets/document/parts.js";
import type { Code } from "../../core/issues/codes.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { Refusal, refuse } from "../../core/issues/refusal.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import { type Rig, referencesAt } from "../../core/model/rig.js";
import { checkWork, chooseMotion, framesOf, momentsOf } from "../../runtime/evaluate/moments.js";
import { loadExport } from "../../verdict/pairing/join-files.js";
import { withFixes } from "../../verdict/verify/export/fixes.js";
import { verifyExport } from "../../verdict/verify/export/verify-export.js";
import { askedFrames } from "../../verdict/verify/frames.js";
import { joinReports } from "../../verdict/verify/join-reports.js";
import { type PlaybackRequest, playBack } from "../../verdict/verify/playback/playback.js";
import { reportOf } from "../../verdict/verify/report.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";
import { loadRigs, type Operation, RIGS_PART } from "./operation.js";
import { PoseWriter } from "./pose-writer.js";

/** Without options: every expected pose, or else the document's own pose and the start of each action. */
function momentsToVerify(rig: Rig, options: VerifyOptions, limits: Limits): Moment[] {
  const frames = askedFrames(options, limits);
  const expected = rig.references.map((reference) => reference.moment);
  if (options.action === undefined && !frames) {
    const starts = [...rig.motions.values()].map((motion) => ({ motion, frame: motion.firstFrame }));
    return expected.length > 0 ? expected : [{}, ...starts];
  }
  const motion = chooseMotion(rig, options.action);
  if (frames || !motion) return momentsOf(motion, frames ?? []);
  const ofMotion = expected.filter((moment) => moment.motion === motion);
  return ofMotion.length > 0 ? ofMotion : momentsOf(motion, framesOf(motion, limits));
}

/** With nothing to compare, the first pose of each action still shows a rig that the other routes would refuse. */
function refuseOverflow(rig: Rig, moments: readonly Moment[], limits: Limits): void {
  const firsts = new Map(moments.toReversed().map((moment) => [moment.motion, moment]));
  checkWork(rig, firsts.size, firsts.size, limits);
  const outputs: OutputOptions = { outputs: ["matrix_world", "positions"], space: "world", layout: "packed" };
  const writer = new PoseWriter(rig, outputs, new IssueList());
  for (const moment of firsts.values()) writer.write(moment);
}

function verifyExpected(loaded: LoadedRig, options: VerifyOptions, limits: Limits, progress?: Progress): Report {
  const { rig } = loaded;
  const moments = momentsToVerify(rig, options, limits);
  const references = referencesAt(rig, moments);
  checkWork(rig, references.length, references.filter(({ meshes }) => meshes.length > 0).length, limits);
  if (references.length === 0) refuseOverflow(rig, moments, limits);
  const ifNothingCompared = rig.document.expected ? "error" : "warning";
  return verifyRig(loaded, {
    moments,
    references,
    options,
    limits,
    ifNothingCompared,
    vertexOutputs: options.outputs,
    progress,
  });
}

function refuseExportOptions(options: object): void {
  const stray = Object.entries(options).find(([name, value]) => name in exportCheckShape && value !== undefined);
  if (stray) refuse("INVALID_OPTION", `The option ${stray[0]} is about an export, and there is no part "export".`);
}

/** With `action`, only the armatures that have it. If none has, the first one says what it has. */
function loadArmatures(parts: Parts, { action }: VerifyOptions, limits: Limits): LoadedRig[] {
  const rigs = loadRigs(parts, limits);
  const chosen = rigs.filter(({ rig }) => action === undefined || rig.motions.has(action));
  return chosen.length > 0 ? chosen : rigs.slice(0, 1);
}

const exportSettings = ([{ rig }]: LoadedRig[], { fps = rig.fps, target }: PlayOptions) => ({ fps, target });

/** These are faults of the request. Any other refusal with status 422 is a finding about the rig. */
const OF_THE_REQUEST = new Set<Code>(["LIMIT_EXCEEDED", "INVALID_OPTION", "INVALID_PARTS", "UNKNOWN_ACTION"]);

async function verifyParts(parts: Parts, options: VerifyOptions, limits: Limits, progress?: Progress): Promise<Report> {
  try {
    if (parts.export?.length === 0) refuse("INVALID_PARTS", 'The part "export" is a list with no file in it.');
    if (!parts.export) refuseExportOptions(options);
    const rigs = loadArmatures(parts, options, limits);
    if (!parts.export)
      return joinReports(rigs.map((loaded) => [loaded.rig, verifyExpected(loaded, options, limits, progress)]));
    const files = await loadExport(parts.export, exportSettings(rigs, options), limits);
    const { report, pairings } = verifyExport({ rigs, files, options, limits, progress });
    return withFixes(report, pairings, parts.rig?.[0].name);
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 422 || OF_THE_REQUEST.has(error.code)) throw error;
    return reportOf({ issues: error.issues, tolerance: typeof options.tolerance === "number" ? options.tolerance : 0 });
  }
}

const EXPORT_PART: PartSpec = {
  name: "export",
  description:
    "What was exported from it: GLB, glTF with its buffers, FBX, SMD, or a rig document with clips. A model and its animations may be separate files.",
  holds: "file",
  optional: true,
  repeats: true,
};

export const verifyOperation = {
  name: "verify",
  summary: "Check a rig, and say where and why other values differ from Blender's",
  description:
    "Compares the rig with its `expected` poses, or with an export on every frame. A rig that is parsable but broken gets a report, not a refusal.",
  options: verifyOptionsSchema,
  parts: [RIGS_PART, EXPORT_PART],
  reply: reportSchema,
  async run(parts, options, limits, progress?: Progress) {
    const report = await verifyParts(parts, options, limits, progress);
    return { kind: "value", value: report, report };
  },
} satisfies Operation<VerifyOptions>;

export async function playbackRequest(parts: Parts, options: PlayOptions, limits: Limits): Promise<PlaybackRequest> {
  if (!parts.export) refuseExportOptions(options);
  const rigs = loadRigs(parts, limits);
  const files = parts.export && (await loadExport(parts.export, exportSettings(rigs, options), limits));
  return { rigs, files, options, limits };
}

export const playOperation = {
  name: "play",
  summary: "The frames of a rig beside those of its export, to draw them",
  description:
    "Pairs the rig with its export as `verify` does, and gives both sides' vertices at the frames of one action, with the faces that the export lacks. It gives no verdict.",
  options: playOptionsSchema,
  parts: verifyOperation.parts,
  reply: playReplySchema,
  async run(parts, options, limits) {
    const request = await playbackRequest(parts, options, limits);
    const value = playBack(request);
    const issues = request.rigs.flatMap(({ issues, locate }) => issues.toArray().map(locate));
    return { kind: "value", value, report: reportOf({ issues, tolerance: value.armatures[0].tolerance }) };
  },
} satisfies Operation<PlayOptions>;
