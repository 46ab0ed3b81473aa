// A source that asks the operation `play` for its poses. The check itself has been run, and is not run again.
import type { HitboxesReply } from "../../schemas/hitboxes.js";
import type { PlayedArmature, PlayedPose, PlayReply } from "../../schemas/play.js";
import type { Report } from "../../schemas/report.js";
import { joinBytes } from "../../src/assets/document/join-bytes.js";
import type { Parts } from "../../src/assets/document/parts.js";
import { Refusal } from "../../src/core/issues/refusal.js";
import {
  BONE_MATRICES,
  type DrawnBox,
  type DrawnPose,
  EMPTY_MODEL,
  type Model,
  modelOf,
  type PoseSource,
} from "./source.js";
import { namedFrames, type Take, takesOf } from "./takes.js";

export type Options = Readonly<Record<string, unknown>>;

/** Runs an operation, over HTTP or in this process. It throws a Refusal. */
export type Call = <Reply>(operation: string, parts: Parts, options: Options) => Promise<Reply>;

export interface Check {
  readonly title: string;
  /** Those of `verify`: the rigs, and perhaps their export. */
  readonly parts: Parts;
  readonly options: Options;
  readonly report: Report;
}

/** The options that say how to read an export. */
export const EXPORT_OPTIONS = ["time_offset", "fps", "names", "axes", "meters_per_unit"];

/** The command line also spells an option with hyphens. */
export const pickOptions = (options: Options, names: readonly string[]): Options =>
  Object.fromEntries(Object.entries(options).filter(([name]) => names.includes(name.replaceAll("-", "_"))));

function joined(lists: readonly Float32Array[]): Float32Array {
  const bytes = lists.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
  return new Float32Array(joinBytes(bytes).buffer);
}

function poseOf(armatures: readonly PlayedPose[], isJudged: boolean): DrawnPose {
  const bones = BONE_MATRICES.map((name) => [name, joined(armatures.map(({ packed }) => packed[name]))]);
  return {
    bones: Object.fromEntries(bones),
    objects: armatures.flatMap(({ objects }) => objects),
    meshes: armatures
      .flatMap(({ meshes }) => meshes)
      .map(({ positions, vertex_errors: errors, compared_positions: compared }) =>
        isJudged && errors ? { positions, errors, compared } : { positions },
      ),
  };
}

async function hitboxesOf(
  call: Call,
  { rig: rigs = [] }: Parts,
  armatures: readonly PlayedArmature[],
  model: Model,
): Promise<DrawnBox[]> {
  const found: DrawnBox[] = [];
  for (const { name, rig, meshes } of armatures) {
    const { hitboxes = [] } = meshes.length > 0 ? await call<HitboxesReply>("hitboxes", { rig: [rigs[rig]] }, {}) : {};
    for (const { bone, min, max } of hitboxes) {
      found.push({ bone: model.bones.findIndex((each) => each.armature === name && each.name === bone), min, max });
    }
  }
  return found;
}

/** A rig that `verify` found broken still has its report to show. */
export async function liveSource(call: Call, { title, parts, options, report }: Check): Promise<PoseSource> {
  const heading = { title, report, checked: parts.export?.length ? "pair" : "rig" } as const;
  const shared = pickOptions(options, ["tolerance", "target", ...EXPORT_OPTIONS]);
  const play = ({ armature, action, summary }: Partial<Take>, frames: readonly number[]): Promise<PlayReply> => {
    const chosen =
      action === undefined ? {} : { action_of: armature, action, clip: summary?.clip, frames: frames.join() };
    return call("play", parts, { ...shared, ...chosen });
  };
  const poses: PoseSource["poses"] = async (take, frames) => {
    // A frame that the verdict did not look at is drawn without a heat map.
    const judged = take.summary && new Set([...take.summary.frames, ...namedFrames(take, report)]);
    return (await play(take, frames)).frames.map((pose, index) => poseOf(pose, judged?.has(frames[index]) ?? true));
  };
  try {
    // Every reply describes the armatures. One for a named clip comes soonest.
    const [summary] = report.actions ?? [];
    const take = summary ? { armature: summary.armature, action: summary.name, summary } : {};
    const { armatures } = await play(take, [summary?.worst_frame]);
    const model = modelOf(armatures);
    let fitted: DrawnBox[] | undefined;
    const hitboxes = async (): Promise<DrawnBox[]> => (fitted ??= await hitboxesOf(call, parts, armatures, model));
    return { subject: { ...heading, model, takes: takesOf(armatures, report) }, poses, hitboxes };
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 422) throw error;
    const note = `The rig cannot be drawn. ${error.message}`;
    return { subject: { ...heading, model: EMPTY_MODEL, takes: [], note }, poses };
  }
}
