// The operations that go between a rig's channels and its poses.
import type { z } from "zod";
import type { Limits } from "../../../schemas/limits.js";
import {
  basisOptionsSchema,
  blendShape,
  type ReportOptions,
  reconstructOptionsSchema,
  sampleOptionsSchema,
} from "../../../schemas/options.js";
import {
  type BasisReply,
  basisReplySchema,
  type ReconstructReply,
  reconstructReplySchema,
  sampleReplySchema,
} from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import { loadGivenPoses } from "../../assets/document/given-poses.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { InputFile, PartSpec } from "../../assets/document/parts.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { quoteAll } from "../../core/issues/wording.js";
import { toRows } from "../../core/math/matrix.js";
import { CHANNELS, type ChannelName, rotationChannel, slotOf } from "../../core/model/channels.js";
import type { Moment } from "../../core/model/motion.js";
import type { Reference } from "../../core/model/reference.js";
import { type Rig, referencesAt } from "../../core/model/rig.js";
import { Comparison } from "../../runtime/compare/comparison.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { isLive } from "../../runtime/constraints/site.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import {
  checkWork,
  chooseMotion,
  eachMoment,
  framesOf,
  momentsOf,
  parseFrames,
} from "../../runtime/evaluate/moments.js";
import { solveBases } from "../../runtime/evaluate/solve-bases.js";
import { isPoint } from "../../runtime/pose/outputs.js";
import { type Scope, scopeOfFrames, scopeOfMoments } from "../../verdict/checks/scope.js";
import { checkTarget, hasTarget } from "../../verdict/checks/targets/check-target.js";
import { reportOf } from "../../verdict/verify/report.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";
import { withBlend } from "./blend.js";
import { loadRigPart, type Operation, type PoseSeries, RIG_PART } from "./operation.js";
import { boneIdentity, PoseWriter } from "./pose-writer.js";

export const reconstructOperation = {
  name: "reconstruct",
  summary: "One pose: bone matrices, objects and skinned vertices",
  description: "Evaluates the document's own pose, or one frame of an action, and checks any `expected` pose of it.",
  options: reconstructOptionsSchema,
  parts: [RIG_PART],
  reply: reconstructReplySchema,
  run(parts, options, limits) {
    const loaded = loadRigPart(parts, limits);
    const { rig, issues } = loaded;
    const { action, frame } = options;
    const motion = action === undefined && frame === undefined ? undefined : chooseMotion(rig, action);
    const moment: Moment = motion ? { motion, frame: frame ?? motion.firstFrame } : { frame };
    const references = referencesAt(rig, [moment]);
    checkWork(rig, references.length, 1, limits);

    const pose = new PoseWriter(rig, options, issues).write(moment);
    const report = verifyRig(loaded, { moments: [moment], references, options, limits });
    const value: ReconstructReply = { ...pose, verification: report };
    return { kind: "value", value, report };
  },
} satisfies Operation<z.output<typeof reconstructOptionsSchema>>;

const POSES_PART: PartSpec = {
  name: "poses",
  description:
    'In place of an action, a list of poses such as `{"bones": {"Arm": {"rotation_euler": [0, 0, 1]}}}`. Bones and `objects` take `matrix_basis` or channels, and a mesh also `shape_keys`.',
  holds: "list",
  optional: true,
};

type SampleOptions = z.output<typeof sampleOptionsSchema>;

/** The poses that a request asks for. */
interface Choice {
  readonly frames: readonly number[];
  readonly moments: Iterable<Moment>;
  readonly scope?: Scope;
  momentAt(index: number): Moment;
}

function framesOfMotion(rig: Rig, options: SampleOptions, asked: number[] | undefined, limits: Limits): Choice {
  const motion = withBlend(rig, chooseMotion(rig, options.action), options);
  const frames =
    asked ?? framesOf(motion ?? refuse("UNKNOWN_ACTION", "The rig has no action or clip to sample."), limits);
  const momentAt = (index: number): Moment => momentsOf(motion, [frames[index]])[0];
  return { frames, moments: eachMoment(motion, frames), scope: scopeOfFrames(motion, frames), momentAt };
}

/** Each pose's index serves as its frame. */
function givenPoses(file: InputFile, loaded: LoadedRig, options: SampleOptions, limits: Limits): Choice {
  const stray = Object.keys(options).find((name) => name === "action" || name === "frames" || name in blendShape);
  if (stray) refuse("INVALID_OPTION", `The option ${stray} is about an action, and cannot go with the part "poses".`);
  const moments = loadGivenPoses(file, loaded, limits).map((motion) => ({ motion, frame: 0 }));
  return { frames: [...moments.keys()], moments, momentAt: (index) => moments[index] };
}

export const sampleOperation = {
  name: "sample",
  summary: "Many poses: the frames of an action or clip, or a list of your own",
  description:
    "Evaluates an action or clip at each of `frames`, or else each of `poses`. The reply can be streamed, a pose at a time.",
  options: sampleOptionsSchema,
  parts: [RIG_PART, POSES_PART],
  reply: sampleReplySchema,
  streams: true,
  run(parts, options, limits) {
    const asked = options.frames === undefined ? undefined : parseFrames(options.frames, limits);
    const loaded = loadRigPart(parts, limits);
    const { rig, issues } = loaded;
    const [poses] = parts.poses ?? [];
    const { frames, moments, scope, momentAt } = poses
      ? givenPoses(poses, loaded, options, limits)
      : framesOfMotion(rig, options, asked, limits);
    const writer = new PoseWriter(rig, options, issues);
    checkWork(rig, frames.length, writer.skinsMeshes ? frames.length : 0, limits);

    let report: Report | undefined;
    const series: PoseSeries = {
      frames,
      poseAt: (index) => writer.write(momentAt(index)),
      report() {
        report ??= verifyRig(loaded, { moments, scope, references: referencesAt(rig, moments), options, limits });
        return report;
      },
    };
    return { kind: "series", series };
  },
} satisfies Operation<SampleOptions>;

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
