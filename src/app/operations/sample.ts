import type { z } from "zod";
import type { Limits } from "../../../schemas/limits.js";
import { blendShape, sampleOptionsSchema } from "../../../schemas/options.js";
import { sampleReplySchema } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import { loadGivenPoses } from "../../assets/document/given-poses.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { InputFile, PartSpec } from "../../assets/document/parts.js";
import { refuse } from "../../core/issues/refusal.js";
import type { Moment } from "../../core/model/motion.js";
import { type Rig, referencesAt } from "../../core/model/rig.js";
import {
  checkWork,
  chooseMotion,
  eachMoment,
  framesOf,
  momentsOf,
  parseFrames,
} from "../../runtime/evaluate/moments.js";
import { type Scope, scopeOfFrames } from "../../verdict/checks/scope.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";
import { withBlend } from "./blend.js";
import type { Operation, PoseSeries } from "./operation.js";
import { PoseWriter } from "./pose-writer.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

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
