import { mat4, quat, vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { normalizeAxes, unshear } from "../../../core/math/axes.js";
import { createMatrix, createQuaternion, createVector, type Mat4, type Vec3 } from "../../../core/math/matrix.js";
import { createTransform } from "../../../core/math/transform.js";
import { jointBefore } from "../../../core/model/bendy-bone.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { PoseContext } from "../../../core/model/steps.js";
import { skinMatrix } from "../../pose/bone.js";
import { envelopeFactor } from "../../skin/envelope.js";
import { splitDeformation } from "../../skin/rigid-motion.js";
import { curveReads } from "../along-bone.js";
import type { Apply, Binder } from "../effect.js";

/** The weighted mean of several deformations, as a matrix. */
interface DeformationMean {
  clear(): void;
  /** `rest` is the orthonormal rest matrix of the bone that `deform` moves. */
  add(deform: Mat4, rest: Mat4, weight: number): void;
  /** `total` is the sum of the weights. */
  finish(out: Mat4, total: number): void;
}

class LinearMean implements DeformationMean {
  readonly #sum = createMatrix();

  clear(): void {
    this.#sum.fill(0);
  }

  add(deform: Mat4, _rest: Mat4, weight: number): void {
    mat4.multiplyScalarAndAdd(this.#sum, this.#sum, deform, weight);
  }

  finish(out: Mat4, total: number): void {
    mat4.multiplyScalar(out, this.#sum, 1 / total);
  }
}

const stretch = createMatrix();
const parts = createTransform();
const { location, rotation } = parts;
const shift = createQuaternion();
const moved = createVector();

/** Each deformation is `rigid × stretch`. The rigid parts blend as dual quaternions, and the stretches as matrices. */
class VolumeMean implements DeformationMean {
  readonly #real = createQuaternion();
  readonly #dual = createQuaternion();
  readonly #stretch = createMatrix();

  /** With a `pivot`, each split is made so that the stretch leaves that point where it is. */
  constructor(private readonly pivot?: Vec3) {}

  clear(): void {
    this.#real.fill(0);
    this.#dual.fill(0);
    this.#stretch.fill(0);
  }

  add(deform: Mat4, rest: Mat4, weight: number): void {
    splitDeformation(parts, stretch, deform, rest);
    if (this.pivot) {
      vec3.subtract(moved, vec3.transformMat4(moved, this.pivot, stretch), this.pivot);
      for (let i = 0; i < 3; i++) stretch[12 + i] -= moved[i];
      vec3.add(location, location, vec3.transformQuat(moved, moved, rotation));
    }
    quat.multiply(shift, quat.set(shift, location[0], location[1], location[2], 0), rotation);
    const signed = quat.dot(rotation, this.#real) < 0 ? -weight : weight;
    for (let i = 0; i < 4; i++) {
      this.#real[i] += signed * rotation[i];
      this.#dual[i] += signed * shift[i];
    }
    mat4.multiplyScalarAndAdd(this.#stretch, this.#stretch, stretch, weight);
  }

  finish(out: Mat4, total: number): void {
    // The translation is dual × real⁻¹.
    quat.multiply(shift, this.#dual, quat.invert(rotation, this.#real));
    mat4.fromRotationTranslation(out, quat.normalize(rotation, this.#real), shift);
    mat4.multiply(out, out, mat4.multiplyScalar(stretch, this.#stretch, 1 / total));
  }
}

type Settings = ConstraintOf<"ARMATURE">;

/** The point that is deformed, as a vertex would be. */
const inWorld = createVector();
const inArmature = createVector();

const linear = new LinearMean();
const volumeAtPoint = new VolumeMean(inWorld);
const volumeAtBones = new VolumeMean();

const deform = createMatrix();
const restToWorld = createMatrix();

/** Takes `deform` from armature space to world space, where the mean is taken, and adds it. */
function addDeform(
  mean: DeformationMean,
  restToArmature: Mat4,
  weight: number,
  { pose, worldToArmature }: PoseContext,
): void {
  const armatureToWorld = pose.objectToWorld.at[ARMATURE];
  mat4.multiply(deform, mat4.multiply(deform, armatureToWorld, deform), worldToArmature);
  if (mean !== linear) {
    mat4.multiply(restToWorld, armatureToWorld, restToArmature);
    unshear(restToWorld);
    normalizeAxes(restToWorld);
  }
  mean.add(deform, restToWorld, weight);
}

function addBone(mean: DeformationMean, bone: number, weight: number, context: PoseContext): void {
  const { rig, state, pose } = context;
  const bendy = rig.bendyBones.get(bone);
  if (!bendy) {
    skinMatrix(deform, rig, pose, bone);
    addDeform(mean, rig.skeleton.restToArmature.at[bone], weight, context);
    return;
  }
  const joints = bendy.bend(rig, state, pose).at;
  const place = bendy.locate(inArmature);
  const first = jointBefore(bendy, place);
  for (let joint = first; joint <= first + 1; joint++) {
    mat4.multiply(deform, pose.boneToArmature.at[bone], joints[joint]);
    mat4.multiply(deform, deform, bendy.armatureToRest.at[joint]);
    addDeform(mean, bendy.restToArmature.at[joint], weight * (1 - Math.abs(place - joint)), context);
  }
}

function locatePoint(
  owner: Mat4,
  bone: number,
  usesCurrent: boolean,
  { rig, pose, worldToArmature }: PoseContext,
): void {
  const armatureToWorld = pose.objectToWorld.at[ARMATURE];
  if (usesCurrent) vec3.transformMat4(inArmature, mat4.getTranslation(inWorld, owner), worldToArmature);
  else
    vec3.transformMat4(inWorld, mat4.getTranslation(inArmature, rig.skeleton.restToArmature.at[bone]), armatureToWorld);
}

/** Skins the owner as a vertex at its rest head, or where it now is. A target or space that is no bone turns it off. */
export const armature: Binder<Settings> = (site, rig) => {
  const { bones: entries } = rig.skeleton;
  const bones = (site.settings.targets ?? []).map(
    ({ target, subtarget }, i) => site.resolve(`targets/${i}/target`, target, subtarget)?.bone ?? NONE,
  );
  if (bones.length === 0 || bones.includes(NONE)) return undefined;
  const { owner_space, space_subtarget } = site.settings;
  if (owner_space === "CUSTOM" && (space_subtarget ?? "") === "") return undefined;
  const mayUseEnvelopes = site.settings.use_bone_envelopes || site.isKeyed("use_bone_envelopes");
  for (const bone of bones) if (mayUseEnvelopes || entries[bone].use_envelope_multiply) site.needLength(bone);
  const volume = rig.rules.separateVolumeScale ? volumeAtBones : volumeAtPoint;

  const apply: Apply<Settings> = (owner, settings, _target, context) => {
    const mean = settings.use_deform_preserve_volume ? volume : linear;
    locatePoint(owner, site.bone, settings.use_current_location, context);
    mean.clear();
    let total = 0;
    for (let i = 0; i < bones.length; i++) {
      const bone = bones[i];
      let weight = settings.targets?.[i].weight ?? 0;
      if (settings.use_bone_envelopes || entries[bone].use_envelope_multiply) {
        weight *= envelopeFactor(rig.skeleton, bone, inArmature);
      }
      if (weight > 0) addBone(mean, bone, weight, context);
      total += weight;
    }
    if (total === 0) return;
    mean.finish(deform, total);
    mat4.multiply(owner, deform, owner);
  };
  return { apply, reads: bones.flatMap((bone) => curveReads(bone, rig.bendyBones.get(bone))) };
};
