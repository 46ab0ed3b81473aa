import type { MatrixList, Vec3 } from "../../core/math/matrix.js";
import type { BendyBone } from "../../core/model/bendy-bone.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import type { BoneHierarchy } from "../../core/model/rules.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";
import { boneEnd, type Side, segmentsOf } from "./ends.js";
import type { BendySetup } from "./fit-spline.js";
import { Shape } from "./shape.js";

/** It works nothing out until a mesh or a constraint asks: many of a rig's B-Bones only shape its controls. */
class LazyBendyBone implements BendyBone {
  readonly segments: number;
  readonly handles: readonly number[];
  #made: Shape | undefined;
  #wasKeyed = false;

  constructor(private readonly setup: BendySetup) {
    this.segments = segmentsOf(setup.skeleton.bones[setup.bone]);
    this.handles = [setup.start.handle, setup.end.handle].filter((handle) => handle !== NONE);
  }

  get #shape(): Shape {
    this.#made ??= new Shape(this.setup, this.segments);
    return this.#made;
  }

  get restToArmature(): MatrixList {
    return this.#shape.restToArmature;
  }

  get armatureToRest(): MatrixList {
    return this.#shape.armatureToRest;
  }

  get restChanges(): number {
    return this.#shape.restChanges;
  }

  locate(point: Vec3): number {
    return this.#shape.locate(point);
  }

  bend(rig: BoneHierarchy, state: FrameState, pose: Pose): MatrixList {
    const { skeleton, bone, start } = this.setup;
    // A frame has its own copy of each bone whose settings are keyed. The start handle lends its rest roll.
    const isKeyed =
      state.bones[bone] !== skeleton.bones[bone] ||
      (start.handle !== NONE && state.bones[start.handle] !== skeleton.bones[start.handle]);
    if (isKeyed || this.#wasKeyed) this.#shape.setRest(state.bones);
    this.#wasKeyed = isKeyed;
    return this.#shape.bend(rig, state, pose);
  }
}

/** A skeleton's B-Bones. `customHandle` gives the bone that one names as its handle, or NONE. */
export function findBendyBones(
  skeleton: Skeleton,
  customHandle: (bone: number, side: Side) => number,
): Map<number, BendyBone> {
  const { parents, isConnected } = skeleton;
  // Automatic handles are the connected parent and the last connected child.
  const next = new Int32Array(skeleton.count).fill(NONE);
  for (const bone of skeleton.inDocumentOrder)
    if (isConnected[bone] && parents[bone] !== NONE) next[parents[bone]] = bone;

  const found = new Map<number, BendyBone>();
  for (const [bone, entry] of skeleton.bones.entries()) {
    if (segmentsOf(entry) === 1) continue;
    const previous = isConnected[bone] ? parents[bone] : NONE;
    const start = boneEnd(skeleton, entry, "start", previous, customHandle(bone, "start"));
    const end = boneEnd(skeleton, entry, "end", next[bone], customHandle(bone, "end"));
    found.set(bone, new LazyBendyBone({ skeleton, bone, start, end }));
  }
  return found;
}
