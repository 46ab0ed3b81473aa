import { basisOptionsSchema, type ReportOptions } from "../../../schemas/options.js";
import { type BasisReply, basisReplySchema } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import type { LoadedRig } from "../../assets/document/load.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { quoteAll } from "../../core/issues/wording.js";
import { toRows } from "../../core/math/matrix.js";
import { CHANNELS, type ChannelName, rotationChannel, slotOf } from "../../core/model/channels.js";
import type { Reference } from "../../core/model/reference.js";
import { Comparison } from "../../runtime/compare/comparison.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { isLive } from "../../runtime/constraints/site.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { solveBases } from "../../runtime/evaluate/solve-bases.js";
import { isPoint } from "../../runtime/pose/outputs.js";
import { scopeOfMoments } from "../../verdict/checks/scope.js";
import { checkTarget, hasTarget } from "../../verdict/checks/targets/check-target.js";
import { reportOf } from "../../verdict/verify/report.js";
import type { Operation } from "./operation.js";
import { boneIdentity } from "./pose-writer.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

function poseToSolve({ rig, issues }: LoadedRig): Reference {
  const [reference] = rig.references;
  const given = rig.document.expected?.length ?? 0;
  if (given === 1 && reference?.bones.some(({ output }) => !isPoint(output)))
    return { ...reference, objects: [], meshes: [] };
  const unresolved = issues.toArray().find((issue) => issue.severity === "error")?.message ?? "";
  const cause = given === 1 ? `it has no matrix of a known bone. ${unresolved}` : `there are ${given}.`;
  return refuse("INVALID_FIELD", `basis needs one expected pose, and ${cause}`.trim(), { pointer: "/expected" });
}

function boneReply(
  { rig, state }: Evaluator,
  bone: number,
  { quaternionOrder }: LoadedRig,
): BasisReply["bones"][number] {
  const mode = rig.baseChannels.rotationModes[bone];
  const channel = (name: ChannelName): [ChannelName, number[]] => {
    const values = [...state.channels.subarray(slotOf(bone, name), slotOf(bone, name) + CHANNELS[name].size)];
    const isWLast = name === "rotation_quaternion" && quaternionOrder === "xyzw";
    return [name, isWLast ? [...values.slice(1), values[0]] : values];
  };
  return {
    ...boneIdentity(rig.skeleton.bones[bone]),
    matrix_basis: toRows(state.bases.at[bone]),
    rotation_mode: mode,
    ...Object.fromEntries((["location", rotationChannel(mode), "scale"] as const).map(channel)),
  };
}

function measure(evaluator: Evaluator, reference: Reference, loaded: LoadedRig, options: ReportOptions): Report {
  const { rig, issues } = loaded;
  const tolerances = tolerancesOf(rig, options.tolerance);
  const mismatches = new IssueList();
  const comparison = new Comparison(evaluator, tolerances, mismatches);
  comparison.add(reference);
  for (const { code: _, message, ...details } of mismatches.toArray()) {
    const why = "A basis holds no shear, cannot move a connected bone, and cannot undo a parent's zero scale.";
    issues.add("POSE_UNREACHABLE", `With the nearest basis: ${message} ${why}`, details);
  }
  const held = rig.skeleton.bones.filter((bone) => bone.pose?.matrix || bone.constraints?.some(isLive));
  if (held.length > 0) {
    const bones = held.map((bone) => bone.name);
    issues.add(
      "FIELD_IGNORED",
      `The bases give the pose only with the constraints and pins of ${quoteAll(bones, 5)} off.`,
      { bones },
    );
  }
  if (hasTarget(options))
    checkTarget(new Evaluator(rig), scopeOfMoments([reference.moment]), options, tolerances, issues);
  return reportOf(
    {
      tolerance: tolerances.tolerance,
      dimensions: tolerances,
      compared: comparison.compared,
      max_error: comparison.maxError,
      issues: issues.toArray().map(loaded.locate),
      truncated: issues.truncated || mismatches.truncated,
    },
    options,
  );
}

export const basisOperation = {
  name: "basis",
  summary: "The bases and channels that give a pose",
  description:
    "Solves the rig's one `expected` pose back to each bone's `matrix_basis`, or the nearest that Blender can hold.",
  options: basisOptionsSchema,
  parts: [RIG_PART],
  reply: basisReplySchema,
  run(parts, options, limits) {
    const loaded = loadRigPart(parts, limits);
    const reference = poseToSolve(loaded);
    const evaluator = new Evaluator(loaded.rig);
    solveBases(evaluator, reference);
    const report = measure(evaluator, reference, loaded, options);
    const bones = Array.from(loaded.rig.skeleton.inDocumentOrder, (bone) => boneReply(evaluator, bone, loaded));
    const value: BasisReply = { bones, verification: report };
    return { kind: "value", value, report };
  },
} satisfies Operation<ReportOptions>;
