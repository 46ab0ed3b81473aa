// A source that asks the public operations for each pose.
import type { RigDocument } from "../../schemas/document.js";
import type { PoseReply, RigReply } from "../../schemas/replies.js";
import type { ComparedPose, Report } from "../../schemas/report.js";
import type { InputFile, Parts } from "../../src/document/parts.js";
import { Refusal } from "../../src/issues/refusal.js";
import { EMPTY_MODEL, modelOf } from "./model.js";
import { BONE_MATRICES, type Pose, type Source, type Subject } from "./source.js";
import { type Take, takesOf } from "./takes.js";

const MISMATCHES = ["POSE_MISMATCH", "OBJECT_MISMATCH", "VERTEX_MISMATCH"];

export type Options = Readonly<Record<string, unknown>>;

/** Runs an operation, over HTTP or in this process. It throws a Refusal. */
export type Call = <Reply>(operation: string, parts: Parts, options: Options) => Promise<Reply>;

export interface Check {
  readonly title: string;
  /** Those of `verify`: a rig, and perhaps its export. */
  readonly parts: Parts;
  readonly options: Options;
  readonly report: Report;
}

/** `import` gives any rig in its one canonical spelling. The name keeps it from being taken for a glTF's buffer. */
export const readRig = (call: Call, { content }: InputFile): Promise<RigReply> =>
  call("import", { file: [{ name: "rig.json", content }] }, {});

function poseOf({ packed, objects, meshes }: PoseReply, compared: ComparedPose | undefined): Pose {
  const byName = new Map(compared?.meshes.map((mesh) => [mesh.name, mesh]));
  return {
    bones: packed as Pose["bones"],
    objects,
    meshes: meshes.map(({ name, positions = new Float32Array() }) => {
      const other = byName.get(name);
      if (other?.compared_positions?.length !== positions.length) return { positions };
      return { positions, errors: other.vertex_errors, compared: other.compared_positions };
    }),
  };
}

async function evaluate(call: Call, parts: Parts, { action }: Take, frames: readonly number[]): Promise<PoseReply[]> {
  const options = { outputs: [...BONE_MATRICES, "positions"], layout: "packed" };
  if (action === undefined) return [await call<PoseReply>("reconstruct", parts, options)];
  const reply = await call<{ frames: PoseReply[] }>("sample", parts, { ...options, action, frames: frames.join() });
  return reply.frames;
}

async function comparedPoses(call: Call, { parts, options }: Check, narrowed: Options = {}): Promise<ComparedPose[]> {
  const outputs = ["vertex_errors", "compared_positions"];
  return (await call<Report>("verify", parts, { ...options, ...narrowed, target: undefined, outputs })).poses ?? [];
}

/** What each of `frames` was compared with, if anything. */
async function compare(
  call: Call,
  check: Check,
  { action, summary }: Take,
  frames: readonly number[],
): Promise<(ComparedPose | undefined)[]> {
  const { report } = check;
  if (report.compared.vertices === 0) return [];
  if (action === undefined) {
    const inActions = (report.actions ?? []).reduce((sum, each) => sum + each.frames.length, 0);
    if (inActions === report.compared.poses) return [];
    const poses = await comparedPoses(call, check);
    return [poses.find((pose) => pose.action === undefined)];
  }
  const judged = new Set(summary?.frames);
  const wanted = frames.filter((frame) => judged.has(frame));
  if (wanted.length === 0) return [];
  const poses = await comparedPoses(call, check, {
    // Allowing a mismatch spares the search for its causes. What the user allows may change what is compared.
    allow: check.options.allow ?? MISMATCHES,
    action,
    clip: summary?.clip,
    frame: undefined,
    frames: wanted.join(),
  });
  const byFrame = new Map(poses.map((pose) => [pose.frame, pose]));
  return frames.map((frame) => byFrame.get(frame));
}

/** Where neither side has motion, `verify` may judge the export against the rest pose, as a clip with no tracks. */
function withRestClip(document: RigDocument, { actions = [] }: Report): RigDocument | undefined {
  const isStill = !document.actions?.length && !document.clips?.length;
  return isStill && actions.length > 0 ? { ...document, clips: [{ name: actions[0].name, tracks: [] }] } : undefined;
}

const headingOf = ({ title, parts, report }: Check): Pick<Subject, "title" | "hasExport" | "report"> => ({
  title,
  hasExport: Boolean(parts.export?.length),
  report,
});

function sourceOf(call: Call, check: Check, document: RigDocument): Source {
  const { parts, report } = check;
  const atRest = withRestClip(document, report);
  const rig = atRest ? [{ content: atRest }] : parts.rig;
  return {
    subject: { ...headingOf(check), model: modelOf(document), takes: takesOf(atRest ?? document, report) },
    async poses(take, frames) {
      const [own, others] = await Promise.all([
        evaluate(call, { rig }, take, frames),
        atRest && take.summary ? comparedPoses(call, check) : compare(call, check, take, frames),
      ]);
      return own.map((pose, index) => poseOf(pose, others[index]));
    },
  };
}

/** A rig that `verify` found broken still has its report to show. */
export async function liveSource(call: Call, check: Check): Promise<Source> {
  try {
    return sourceOf(call, check, await readRig(call, (check.parts.rig ?? [])[0]));
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 422) throw error;
    const note = `The rig cannot be drawn. ${error.message}`;
    return { subject: { ...headingOf(check), model: EMPTY_MODEL, takes: [], note }, poses: async () => [] };
  }
}
