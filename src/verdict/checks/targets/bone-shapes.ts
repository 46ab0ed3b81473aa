// Bone scale and shear that an engine cannot store. They depend on the pose, so every frame is examined.

import { quoteAll } from "../../../core/issues/wording.js";
import { axisLength, shearOf } from "../../../core/math/axes.js";
import { createMatrix, determinant, type Mat4 } from "../../../core/math/matrix.js";
import { bonePointer } from "../../../core/model/skeleton.js";
import type { Posed } from "../../../runtime/compare/pose-differences.js";
import { scaleDroppedFromBaked, shearLostFromBasis } from "../../diagnose/causes/scale.js";
import { boneToParent, removeRest } from "../../diagnose/mistakes/pose-edits.js";
import type { Loss, TargetCheck } from "./loss.js";

const basis = createMatrix();

/** The least scale or shear that counts: the tolerance at the rotation radius. */
const leastStretch = ({ tolerances }: TargetCheck): number =>
  Math.max(tolerances.tolerance / tolerances.rotationRadius, 1e-5);

/** The parts of a loss that find and name the bones whose baked basis the engine cannot hold. */
function onBones({ rig }: TargetCheck, isLost: (basis: Mat4) => boolean, say: (names: string) => string) {
  const found = new Set<number>();
  return {
    occursIn(posed: Posed) {
      let occurs = false;
      for (let bone = 0; bone < rig.skeleton.count; bone++) {
        if (!isLost(removeRest(boneToParent(basis, posed, bone), rig, bone))) continue;
        found.add(bone);
        occurs = true;
      }
      return occurs;
    },
    finding() {
      const bones = [...found].map((bone) => rig.skeleton.bones[bone].name);
      const pointer = bonePointer(rig.skeleton, [...found][0]);
      return { message: say(quoteAll(bones, 5)), pointer, bone: bones[0], bones, count: bones.length };
    },
  };
}

export function scaleNotHeld(target: TargetCheck): Loss | undefined {
  const { profile, engine } = target;
  if (profile.holdsScale) return undefined;
  const isOff = (m: Mat4, axis: number): boolean => Math.abs(axisLength(m, axis) - 1) > leastStretch(target);
  const isScaled = (m: Mat4): boolean => isOff(m, 0) || isOff(m, 1) || isOff(m, 2) || determinant(m) < 0;
  const say = (names: string): string => `${engine} cannot hold the scale of ${names}. Without it,`;
  return { code: "SCALE_NOT_REPRESENTABLE", stages: scaleDroppedFromBaked, ...onBones(target, isScaled, say) };
}

export function shearNotHeld(target: TargetCheck): Loss | undefined {
  const { engine } = target;
  if (!engine) return undefined;
  const say = (names: string): string => `${engine} cannot hold the shear of ${names} within the parent. Without it,`;
  const isSheared = (m: Mat4): boolean => shearOf(m) > leastStretch(target);
  return { code: "SHEAR_NOT_REPRESENTABLE", stages: shearLostFromBasis, ...onBones(target, isSheared, say) };
}
