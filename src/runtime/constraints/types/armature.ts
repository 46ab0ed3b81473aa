import { mat4, vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { normalizeAxes, unshear } from "../../../core/math/axes.js";
import { createMatrix, createVector, type Mat4 } from "../../../core/math/matrix.js";
import { jointBefore } from "../../../core/model/bendy-bone.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { PoseContext } from "../../../core/model/steps.js";
import { skinMatrix } from "../../pose/bone.js";
import { envelopeFactor } from "../../skin/envelope.js";
import { curveReads } from "../along-bone.js";
import { type DeformationMean, LinearMean, VolumeMean } from "../deformation-mean.js";
import type { Apply, Binder } from "../effect.js";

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
