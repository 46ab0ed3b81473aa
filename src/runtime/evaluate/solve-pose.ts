import type { BareRig } from "../../core/model/bare-rig.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import { poseBone } from "../pose/bone.js";
import { placeObjects } from "../pose/object.js";

/** Applies the hierarchy to a frame's state. */
export function solvePose(pose: Pose, rig: BareRig, state: FrameState): void {
  const hasPins = state.pins.size > 0;
  for (let bone = 0; bone < rig.skeleton.count; bone++) {
    const pin = hasPins ? state.pins.get(bone) : undefined;
    if (pin) pose.boneToArmature.at[bone].set(pin);
    else poseBone(pose, rig, state, bone);
  }
  placeObjects(pose, rig, state);
}
