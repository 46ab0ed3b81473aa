import type { HitboxesReply } from "../../../schemas/hitboxes.js";
import type { BasisReply, PoseReply, ReconstructReply } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import { handleOf, type RigHandle } from "../../assets/document/load.js";
import { loadRigFile } from "../../assets/formats/load-files.js";
import { basisOperation, reconstructOperation, sampleOperation } from "../operations/evaluate.js";
import { hitboxesOperation } from "../operations/hitboxes.js";
import { call, limitsOf, type OptionsOf, objectOf, type RigInput, rigParts, type Settings } from "./call.js";
import type { Pose } from "./input-types.js";

/**
 * Reads and checks a rig once, for any number of calls. It keeps a parsed document's typed arrays, not copies of them.
 *
 * @example
 * const hero = load(readFileSync("hero.json"));
 * const { meshes } = reconstruct(hero, { action: "Walk", frame: 3 });
 */
export function load(rig: RigInput, settings: Settings = {}): RigHandle {
  return handleOf(loadRigFile({ content: rig }, limitsOf(settings)));
}

export type ReconstructOptions = OptionsOf<typeof reconstructOperation>;
export interface SampleOptions extends OptionsOf<typeof sampleOperation> {
  /** Poses to evaluate in place of an action's frames. */
  poses?: readonly Pose[];
}
export type BasisOptions = OptionsOf<typeof basisOperation>;

/**
 * One pose of a rig: the document's own, or a frame of an action.
 *
 * @example
 * const { bones, meshes } = reconstruct(readFileSync("arm.json"), { action: "Wave", frame: 12.5 });
 */
export function reconstruct(
  rig: RigInput,
  options: ReconstructOptions = {},
  settings: Settings = {},
): ReconstructReply {
  return withOwnArrays(call(reconstructOperation, rigParts(rig), options, settings).value);
}

export interface SampleSettings extends Settings {
  /** Saves a copy a frame: each pose's typed arrays are then overwritten by the next pose of that rig. */
  readonly reuseArrays?: boolean;
}

/** Poses that are computed as they are iterated over. */
export interface Samples extends Iterable<PoseReply> {
  /** With `poses`, their indices. */
  readonly frames: readonly number[];
  readonly verification: Report;
}

function withOwnArrays<Reply extends PoseReply>(pose: Reply): Reply {
  const own = <Holder extends object>(holder: Holder): Holder =>
    Object.fromEntries(
      Object.entries(holder).map(([key, value]) => [key, value instanceof Float32Array ? value.slice() : value]),
    ) as Holder;
  return { ...pose, ...(pose.packed && { packed: own(pose.packed) }), meshes: pose.meshes.map(own) };
}

/**
 * The poses of an action or clip, or of the list `poses`, one at a time. The rig is read once.
 *
 * @example
 * for (const pose of sample(readFileSync("arm.json"), { action: "Wave", frames: "1..24:0.5" })) draw(pose.meshes);
 */
export function sample(rig: RigInput, options: SampleOptions = {}, settings: SampleSettings = {}): Samples {
  const { poses, ...others } = objectOf(options, "options");
  const parts = { ...rigParts(rig), poses: poses === undefined || poses === null ? undefined : [{ content: poses }] };
  const { series } = call(sampleOperation, parts, others, settings);
  return {
    frames: series.frames,
    get verification() {
      return series.report();
    },
    *[Symbol.iterator]() {
      for (let index = 0; index < series.frames.length; index++) {
        yield settings.reuseArrays ? series.poseAt(index) : withOwnArrays(series.poseAt(index));
      }
    },
  };
}

/**
 * The bases and channels that give the rig's one `expected` pose, or the nearest that Blender can hold.
 *
 * @example
 * const { bones } = basis({ ...rig, expected: [{ bones: [{ name: "Hand", matrix_world }] }] });
 */
export function basis(rig: RigInput, options: BasisOptions = {}, settings: Settings = {}): BasisReply {
  return call(basisOperation, rigParts(rig), options, settings).value;
}

export type HitboxesOptions = OptionsOf<typeof hitboxesOperation>;

/**
 * A box in bone space for each bone that carries enough of the skin, each joint's rotation limits, and how far the
 * skin strays outside the boxes in motion.
 *
 * @example
 * const { hitboxes: boxes, fit } = hitboxes(readFileSync("hero.json"), { max_boxes: 16 });
 */
export function hitboxes(rig: RigInput, options: HitboxesOptions = {}, settings: Settings = {}): HitboxesReply {
  return call(hitboxesOperation, rigParts(rig), options, settings).value;
}
