import type { Limits } from "../../schemas/limits.js";
import { type VerifyOptions, verifyOptionsSchema } from "../../schemas/options.js";
import { type Report, reportSchema } from "../../schemas/report.js";
import type { LoadedRig } from "../document/load.js";
import type { Parts } from "../document/parts.js";
import type { Code } from "../issues/codes.js";
import { Refusal, refuse } from "../issues/refusal.js";
import type { Moment } from "../model/motion.js";
import type { Rig } from "../model/rig.js";
import { reportOf } from "../verify/report.js";
import { verifyRig } from "../verify/verify-rig.js";
import { checkWork, chooseMotion, framesOf, momentsOf, parseFrames, referencesAt } from "./moments.js";
import type { Operation } from "./operation.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

function askedFrames({ frame, frames }: VerifyOptions, limits: Limits): number[] | undefined {
  if (frame !== undefined && frames !== undefined) refuse("INVALID_OPTION", "Give frame or frames, not both.");
  if (frames !== undefined) return parseFrames(frames, limits);
  return frame === undefined ? undefined : [frame];
}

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

function verifyExpected(loaded: LoadedRig, options: VerifyOptions, limits: Limits): Report {
  const { rig } = loaded;
  const moments = momentsToVerify(rig, options, limits);
  const references = referencesAt(rig, moments);
  checkWork(rig, references.length, references.filter(({ meshes }) => meshes.length > 0).length, limits);
  const ifNothingCompared = rig.document.expected ? "error" : "warning";
  return verifyRig(loaded, { moments, references, options, limits, ifNothingCompared });
}

/** These are faults of the request. Any other refusal with status 422 is a finding about the rig. */
const OF_THE_REQUEST = new Set<Code>(["LIMIT_EXCEEDED", "INVALID_OPTION", "INVALID_PARTS", "UNKNOWN_ACTION"]);

async function verifyParts(parts: Parts, options: VerifyOptions, limits: Limits): Promise<Report> {
  try {
    return verifyExpected(loadRigPart(parts, limits), options, limits);
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 422 || OF_THE_REQUEST.has(error.code)) throw error;
    return reportOf({ issues: error.issues, tolerance: options.tolerance ?? 0 });
  }
}

export const verifyOperation = {
  name: "verify",
  summary: "Check a rig, and say where and why other values differ from Blender's",
  description:
    "Compares the rig with its `expected` poses. A rig that is parsable but broken gets a report, not a refusal.",
  options: verifyOptionsSchema,
  parts: [RIG_PART],
  reply: reportSchema,
  async run(parts, options, limits) {
    const report = await verifyParts(parts, options, limits);
    return { kind: "value", value: report, report };
  },
} satisfies Operation<VerifyOptions>;
