// Documents whose `expected` poses are wrong in a known way.

import { CAUSES, type CauseCode, LAYER_CAUSES } from "../../src/core/issues/causes.js";
import { verify } from "../../src/index.js";
import { characterOf, dice, documentOf } from "./character.js";
import { exportedPose, type Holdings } from "./faulty-exporter.js";

/** These take an exported file to show. */
export const EXPORT_CAUSES: CauseCode[] = [
  ...LAYER_CAUSES,
  "ATTACHMENT_LOST",
  "ATTACHMENT_OFFSET",
  "MODIFIERS_NOT_APPLIED",
  "MESH_MOTION_IGNORED",
  "MESH_SIMPLIFIED",
  "SKIN_MISSING",
  "SKIN_SHARED",
  "TRACK_MISSING",
  "TRANSLATION_SCALED",
  "KEYS_THINNED",
];
export const POSE_CAUSES = (Object.keys(CAUSES) as CauseCode[]).filter((code) => !EXPORT_CAUSES.includes(code));
const EVERYTHING: Holdings = { output: "matrix_world", space: "world", prop: true };
const FRAMES = [3, 6.5, 9, 14.5];

export function faultyRig(
  mistakes: readonly CauseCode[],
  { seed = 1, holds = EVERYTHING, frames = FRAMES, vertices = 40 } = {},
) {
  const character = characterOf(seed, vertices);
  const expected = frames.map((frame) => exportedPose(character, frame, mistakes, holds));
  return { ...documentOf(character, mistakes), expected };
}

/** Pairs of which one undoes the other, or leaves it nothing to act on. */
const EXCLUSIVE = [
  ["OBJECT_TRANSFORM_MISSING", "OBJECT_TRANSFORM_DOUBLED"],
  ["INHERIT_FLAGS_IGNORED", "OLD_BLENDER_RULES", "SHEAR_LOST", "SCALE_DROPPED"],
  ["INTERPOLATED_IN_ARMATURE_SPACE", "KEYS_AS_LINEAR"],
  ["INTERPOLATED_IN_ARMATURE_SPACE", "SAMPLED_AT_WHOLE_FRAMES"],
];

const EVERY_PAIR = POSE_CAUSES.flatMap((second, index) =>
  POSE_CAUSES.slice(0, index).map((first) => [first, second]),
).filter((pair) => !EXCLUSIVE.some((group) => pair.every((code) => group.includes(code))));

type Pose = ReturnType<typeof exportedPose>;
type Jitter = () => number;

const matricesOf = ({ bones = [] }: Pose) =>
  bones.map((bone) => (bone.matrix_world ?? bone.matrix) as unknown as number[][]);

function jitterPoints({ meshes = [] }: Pose, jitter: Jitter, isPicked: (at: number) => boolean) {
  for (const mesh of meshes)
    mesh.positions = mesh.positions.map((value, at) => (isPicked(at) ? value + jitter() : value));
}

function jitterMatrices(matrices: number[][][], columns: number[], jitter: Jitter) {
  for (const matrix of matrices)
    for (const row of matrix.slice(0, 3)) for (const column of columns) row[column] += jitter();
}

const NOISES: Record<string, (pose: Pose, jitter: Jitter, seed: number) => void> = {
  "every origin": (pose, jitter) => jitterMatrices(matricesOf(pose), [3], jitter),
  "every entry": (pose, jitter) => jitterMatrices(matricesOf(pose), [0, 1, 2, 3], jitter),
  "one bone": (pose, jitter, seed) => jitterMatrices([matricesOf(pose)[seed % 7]], [3], jitter),
  "every vertex": (pose, jitter) => jitterPoints(pose, jitter, () => true),
  "one vertex": (pose, jitter, seed) => jitterPoints(pose, jitter, (at) => Math.floor(at / 3) === seed % 40),
  "one shift for all": (pose, jitter) => {
    const shift = [jitter(), jitter(), jitter()];
    let axis = 0;
    jitterMatrices(matricesOf(pose), [3], () => shift[axis++ % 3]);
    jitterPoints(
      pose,
      () => shift[axis++ % 3],
      () => true,
    );
  },
};

/** Right values with noise of some kind, of a size from 0.002 to 2, at one frame or several. */
function noisyRig(seed: number) {
  const random = dice(seed + 1000);
  const kinds = [...Object.keys(NOISES), "the keys"];
  const kind = kinds[seed % kinds.length];
  const size = 0.002 * 1000 ** random();
  const jitter = () => size * (0.5 + random()) * (random() < 0.5 ? -1 : 1);
  const frames = FRAMES.slice(Math.floor(random() * FRAMES.length));
  const character = characterOf(seed);
  const document = documentOf(character);
  if (kind === "the keys") {
    for (const key of character.bones.flatMap(({ keys = [] }) => keys))
      key.rotation = key.rotation.map((value) => value + jitter());
  }
  const expected = frames.map((frame) => exportedPose(character, frame, [], EVERYTHING));
  for (const pose of expected) NOISES[kind]?.(pose, jitter, seed);
  return { kind, size, rig: { ...document, expected } };
}

export const causesOf = ({ causes }: { causes: { code: string }[] }) => causes.map(({ code }) => code);

/** Makes every `step`th pair of mistakes, each on a character of its own, and lists those not named in full. */
export async function missedPairs(step: number) {
  const missed: string[] = [];
  const pairs = [...EVERY_PAIR.entries()].filter(([index]) => index % step === 0);
  for (const [seed, pair] of pairs) {
    const named = causesOf(await verify(faultyRig(pair, { seed })));
    if (!pair.every((code) => named.includes(code))) missed.push(`${pair.join(" + ")}: named [${named}]`);
  }
  return { tried: pairs.length, missed };
}

/** Lists the noisy rigs, of `count`, that pass or are given a cause. */
export async function misjudgedNoise(count: number) {
  const misjudged: string[] = [];
  for (let seed = 0; seed < count; seed++) {
    const { kind, size, rig } = noisyRig(seed);
    const report = await verify(rig);
    if (report.ok || report.causes.length > 0) misjudged.push(`${seed}, ${size} in ${kind}: [${causesOf(report)}]`);
  }
  return misjudged;
}
