// One rig, posed as `verify` poses it, beside what it is compared with.
import type { PlayedArmature, PlayedPose } from "../../../../schemas/play.js";
import { refuse } from "../../../core/issues/refusal.js";
import { createMatrix, toRows } from "../../../core/math/matrix.js";
import { atMoment, momentDetails } from "../../../core/model/moment.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Reference } from "../../../core/model/reference.js";
import { ARMATURE, plainObjects, type Rig, referencesAt } from "../../../core/model/rig.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { boneOutput } from "../../../runtime/pose/outputs.js";
import { FinalPoses } from "../../pairing/final-poses.js";
import type { Pairing } from "../../pairing/pairing.js";
import { ExportReferences } from "../../pairing/references.js";
import { roundingAwarePlayer } from "../export/rounding.js";
import { vertexValues } from "../vertex-outputs.js";
import { drawnMeshes } from "./drawn-meshes.js";

/** A moment of the rig, and the export's if it has one for it. */
export type PlayedMoment = readonly [source: Moment, exported?: Moment];

/** A plain loop is several times as fast as `every`. */
function isAllFinite(numbers: Float32Array): boolean {
  for (let at = 0; at < numbers.length; at++) if (!Number.isFinite(numbers[at])) return false;
  return true;
}

export class ArmaturePlayer {
  readonly description: Omit<PlayedArmature, "rig">;
  readonly #evaluator: Evaluator;
  readonly #evaluateBeside: (joints: Reference) => void;
  /** Skins the meshes that were exported without modifiers, as Blender shows them. */
  readonly #shown?: Evaluator;
  readonly #finalPoses?: FinalPoses;
  readonly #references?: ExportReferences;

  /** Without a pairing, the rig is played beside its own `expected` poses. */
  constructor(
    readonly rig: Rig,
    tolerance: number,
    readonly pairing?: Pairing,
  ) {
    [this.#evaluator, this.#evaluateBeside] = roundingAwarePlayer(pairing?.source.rig ?? rig);
    this.#finalPoses = pairing && new FinalPoses(pairing);
    this.#references = pairing && new ExportReferences(pairing);
    if (pairing?.unapplied.length) {
      const meshes = [...pairing.source.rig.meshes];
      for (const { shown } of pairing.unapplied) meshes[shown.index] = shown;
      this.#shown = new Evaluator({ ...this.#evaluator.rig, meshes });
    }
    const { document, objects, fps, motions } = rig;
    this.description = {
      name: objects[ARMATURE].name,
      blender_version: document.blender_version,
      axes: document.conventions?.axes,
      fps,
      tolerance,
      bones: document.armature.bones,
      meshes: drawnMeshes(rig, pairing),
      actions: Array.from(motions.values(), ({ name, firstFrame, lastFrame }) => ({
        name,
        first_frame: firstFrame,
        last_frame: lastFrame,
      })),
    };
  }

  play(moments: readonly PlayedMoment[]): PlayedPose[] {
    const { pairing, rig } = this;
    return moments.map(([moment, exported]) => {
      const reference = exported && this.#references?.withMeshes(this.#references.jointsAt([moment, exported]));
      if (reference) this.#evaluateBeside(reference);
      else this.#evaluator.evaluate(moment);
      return this.#poseAt(moment, reference ? [reference] : pairing ? [] : referencesAt(rig, [moment]));
    });
  }

  #poseAt(moment: Moment, references: readonly Reference[]): PlayedPose {
    const evaluator = this.#evaluator;
    const { rig, pose } = evaluator;
    const meshes: PlayedPose["meshes"] = rig.meshes.map(({ index }) => {
      const skinned = evaluator.skin(index, "world").positions.slice();
      const offsets = this.#finalPoses?.offsetsAt(index, moment);
      const positions = offsets ? skinned.map((value, at) => value + offsets[at]) : skinned;
      return { positions, ...vertexValues(evaluator, index, positions, references) };
    });
    const packed = {
      matrix: this.#packed("matrix"),
      matrix_world: this.#packed("matrix_world"),
      matrix_parent: this.#packed("matrix_parent"),
      matrix_skin: this.#packed("matrix_skin"),
    };
    const objects = plainObjects(rig).map((object) => ({
      name: rig.objects[object].name,
      matrix_world: toRows(pose.objectToWorld.at[object]),
    }));
    this.#shown?.evaluate(moment);
    for (const { shown } of this.pairing?.unapplied ?? [])
      meshes.push({ positions: (this.#shown as Evaluator).skin(shown.index, "world").positions.slice() });

    const places = Float32Array.from(objects.flatMap(({ matrix_world }) => matrix_world.flat()));
    const numbers = [places, ...Object.values(packed), ...meshes.flatMap((mesh) => Object.values(mesh))];
    if (!numbers.every(isAllFinite)) {
      refuse("NON_FINITE", `The pose overflows float32${atMoment(moment)}.`, momentDetails(moment));
    }
    return { packed, objects, meshes };
  }

  #packed(output: keyof PlayedPose["packed"]): Float32Array {
    const { rig, pose } = this.#evaluator;
    const [packed, value] = [new Float32Array(16 * rig.skeleton.count), createMatrix()];
    rig.skeleton.inDocumentOrder.forEach((bone, position) => {
      packed.set(boneOutput(value, rig, pose, bone, output), 16 * position);
    });
    return packed;
  }
}
