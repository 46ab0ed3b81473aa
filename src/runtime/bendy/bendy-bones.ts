// A skeleton's B-Bones, and the matrices of their joints.
import { mat4 } from "gl-matrix";
import type { Bone } from "../../../schemas/bone.js";
import { createMatrixList, invert, type MatrixList, type Vec3 } from "../../core/math/matrix.js";
import type { BendyBone } from "../../core/model/bendy-bone.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import type { BoneHierarchy } from "../../core/model/rules.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";
import { boneEnd, type EndName, segmentsOf } from "./ends.js";
import {
  aimRestSpline,
  type BendySetup,
  createSpline,
  fitPosedSpline,
  fitRestSpline,
  type Spline,
} from "./fit-spline.js";
import { placeJoints } from "./joints.js";
import { curvedMapping, type Mapping, straightMapping } from "./mapping.js";

const spline = createSpline();

/** Joints, and the spline that they were last placed on. */
class Joints {
  readonly matrices: MatrixList;
  readonly #numbers = spline.numbers.map(() => Number.NaN);

  constructor(
    segments: number,
    private readonly length: number,
  ) {
    this.matrices = createMatrixList(segments + 1);
  }

  /** False if they are on this spline already. */
  follow(to: Spline): boolean {
    let same = 0;
    while (same < to.numbers.length && to.numbers[same] === this.#numbers[same]) same++;
    if (same === to.numbers.length) return false;
    this.#numbers.set(to.numbers);
    placeJoints(this.matrices, to, this.length);
    return true;
  }
}

/** A B-Bone's matrices, as of the last frame that asked for them. */
class Shape {
  private readonly rest: Joints;
  private readonly posed: Joints;
  readonly restToArmature: MatrixList;
  readonly armatureToRest: MatrixList;
  restChanges = -1;
  readonly #aimedAtRest: Spline;
  #mapping: Mapping | undefined;

  constructor(
    private readonly setup: BendySetup,
    private readonly segments: number,
  ) {
    this.rest = new Joints(segments, setup.skeleton.lengths[setup.bone]);
    this.posed = new Joints(segments, setup.skeleton.lengths[setup.bone]);
    this.restToArmature = createMatrixList(segments + 1);
    this.armatureToRest = createMatrixList(segments + 1);
    this.#aimedAtRest = aimRestSpline(setup);
    this.setRest(setup.skeleton.bones);
  }

  setRest(bones: readonly Bone[]): void {
    const { setup, restToArmature, armatureToRest } = this;
    if (!this.rest.follow(fitRestSpline(spline, this.#aimedAtRest, setup, bones))) return;
    const boneToArmature = setup.skeleton.restToArmature.at[setup.bone];
    for (let joint = 0; joint <= this.segments; joint++) {
      mat4.multiply(restToArmature.at[joint], boneToArmature, this.rest.matrices.at[joint]);
      invert(armatureToRest.at[joint], restToArmature.at[joint]);
    }
    this.restChanges++;
    this.#mapping = undefined;
  }

  bend(rig: BoneHierarchy, state: FrameState, pose: Pose): MatrixList {
    this.posed.follow(fitPosedSpline(spline, this.setup, rig, state, pose));
    return this.posed.matrices;
  }

  locate(point: Vec3): number {
    const { skeleton, bone } = this.setup;
    this.#mapping ??=
      skeleton.bones[bone].bbone_mapping_mode === "CURVED"
        ? curvedMapping(this.restToArmature)
        : straightMapping(skeleton.armatureToRest.at[bone], skeleton.lengths[bone], this.segments);
    return this.#mapping(point);
  }
}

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
  customHandle: (bone: number, side: EndName) => number,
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
