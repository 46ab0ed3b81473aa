// Unity's model importer, which reads FBX. A glTF goes through a package that has none of these settings.
import { z } from "zod";
import type { EngineProfile } from "../../../../schemas/targets.js";
import { readImportSettings } from "../../../assets/formats/import-settings.js";
import type { ModelFile } from "../../../assets/formats/imported.js";
import { errorText } from "../../../core/issues/lengths.js";
import { quote } from "../../../core/issues/wording.js";
import { product } from "../../../core/math/matrix.js";
import { slotOf } from "../../../core/model/channels.js";
import type { Clip } from "../../../core/model/motion.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { isConstantTrack } from "../../../runtime/animation/track.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { spread } from "../../pairing/spread.js";
import type { Importing, ImportStep } from "./step.js";

const amount = (byDefault: number): z.ZodDefault<z.ZodNumber> => z.number().nonnegative().default(byDefault);
const settingsSchema = z.object({
  importAnimation: amount(1),
  importBlendShapes: amount(1),
  skinWeightsMode: amount(0),
  maxBonesPerVertex: z.int().positive().default(4),
  animationCompression: amount(1),
  animationRotationError: amount(0.5),
  animationPositionError: amount(0.5),
  animationScaleError: amount(0.5),
});
type Settings = z.output<typeof settingsSchema>;

const FRAMES_TRIED = 12;

const settingsOf = (file: ModelFile): Settings => readImportSettings(file.settings, ".meta", settingsSchema);

/** Skin Weights set to Custom replace the limit of four. */
export function unityInfluences(file: ModelFile): EngineProfile["maxInfluences"] | undefined {
  const { skinWeightsMode, maxBonesPerVertex } = settingsOf(file);
  return skinWeightsMode === 0 ? undefined : maxBonesPerVertex;
}

/**
 * The furthest that a vertex goes if every moving curve is off by all that the settings allow, in the same direction.
 * A joint adds (angle + share of scale) × its distance from the vertex, and a share of its distance from its parent.
 */
function reductionBound(clip: Clip, settings: Settings, { pairing, timesOf }: Importing): number {
  const { files, exportToWorld } = pairing;
  const { skeleton, fps } = files.rig;
  const moving = new Set(clip.tracks.filter((track) => !isConstantTrack(track)).map(({ slot }) => slot));
  const ifMoving = (slot: number, error: number): number => (moving.has(slot) ? error : 0);
  const apart = (a: ArrayLike<number>, b: ArrayLike<number>, at = 0): number =>
    Math.hypot(a[0] - b[at], a[1] - b[at + 1], a[2] - b[at + 2]);
  const evaluator = new Evaluator(files.rig);
  let bound = 0;
  for (const time of spread(timesOf(clip), FRAMES_TRIED)) {
    const pose = evaluator.evaluate({ motion: clip, frame: time * fps });
    const toWorld = product(exportToWorld, pose.objectToWorld.at[ARMATURE]);
    const heads = pose.boneToArmature.at.map((matrix) => product(toWorld, matrix).subarray(12));
    // For each joint, the distance to the furthest vertex that it moves.
    const reach = new Float64Array(skeleton.count);
    for (const { mesh } of pairing.meshes) {
      const { positions } = evaluator.skin(mesh.index, exportToWorld);
      const { offsets, groups } = mesh.weights;
      const carrier = pairing.exported.carrierOf(mesh);
      for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
        for (let i = offsets[vertex]; i < (mesh.modifier ? offsets[vertex + 1] : offsets[vertex] + 1); i++) {
          const joint = mesh.modifier ? mesh.groupBones[groups[i]] : carrier;
          if (joint !== NONE) reach[joint] = Math.max(reach[joint], apart(heads[joint], positions, 3 * vertex));
        }
      }
    }
    for (const { joint: end } of pairing.bones) {
      let sum = 0;
      for (let joint = end; joint !== NONE; joint = skeleton.parents[joint]) {
        const angle = ifMoving(slotOf(joint, "rotation_quaternion"), (settings.animationRotationError * Math.PI) / 180);
        const scale = ifMoving(slotOf(joint, "scale"), settings.animationScaleError / 100);
        const shift = ifMoving(slotOf(joint, "location"), settings.animationPositionError / 100);
        sum += (angle + scale) * (apart(heads[joint], heads[end]) + reach[end]);
        sum += shift * apart(heads[joint], heads[skeleton.parents[joint]] ?? toWorld.subarray(12));
      }
      bound = Math.max(bound, sum);
    }
  }
  return bound;
}

export const importIntoUnity: ImportStep = (importing) => {
  const { file, meshes, clips, pairing, report } = importing;
  if (file.format !== "fbx") return;
  const settings = settingsOf(file);
  const advice = (label: string, entry: string): string =>
    `In Unity's import settings, ${label}, which is "${entry}" in ${file.name ?? "the model"}.meta.`;
  for (const { name } of settings.importBlendShapes ? [] : meshes.filter(({ shapeKeys }) => shapeKeys.length > 1)) {
    const fix = advice("turn on Import BlendShapes", "importBlendShapes: 1");
    report("ENGINE_DROPS", `Unity is set to leave out the blend shapes of ${quote(name)}.`, { mesh: name, fix });
  }
  for (const { name } of settings.importAnimation ? [] : clips) {
    const fix = advice("turn on Import Animation", "importAnimation: 1");
    report("ENGINE_DROPS", `Unity is set to leave out the clip ${quote(name)}.`, { action: name, fix });
  }
  for (const clip of settings.importAnimation && settings.animationCompression ? clips : []) {
    const [error, { tolerances }] = [reductionBound(clip, settings, importing), pairing];
    if (error <= tolerances.tolerance) continue;
    const message = `Unity thins the keys of ${quote(clip.name)}, which may move a vertex by up to ${errorText(error, tolerances)}. That is a bound from its settings, not a measurement.`;
    const fix = advice("set Anim. Compression to Off", "animationCompression: 0");
    report("ENGINE_RESAMPLES", message, { severity: "warning", action: clip.name, error, fix });
  }
};
