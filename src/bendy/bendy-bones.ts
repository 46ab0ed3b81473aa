import { mat4 } from "gl-matrix";
import { createMatrixList, invert, type MatrixList, type Vec3 } from "../math/matrix.js";
import type { BendyBone } from "../model/bendy-bone.js";
import type { FrameState, Pose } from "../model/frame.js";
import type { Rig } from "../model/rig.js";
import { NONE, type Skeleton } from "../model/skeleton.js";
import { boneEnd, type Side, segmentsOf } from "./ends.js";
import { type BendySetup, fitPosedSpline, fitRestSpline } from "./fit-spline.js";
import { placeJoints } from "./joints.js";
import { curvedMapping, type Mapping, straightMapping } from "./mapping.js";
import { createSpline } from "./spline.js";

const spline = createSpline();

interface Prepared {
  readonly restToArmature: MatrixList;
  readonly armatureToRest: MatrixList;
  readonly mapping: Mapping;
  /** The joints of the last pose, and the numbers of the spline that they came from. */
  readonly joints: MatrixList;
  readonly lastSpline: Float64Array;
}

function prepare(setup: BendySetup, segments: number): Prepared {
  const { skeleton, bone } = setup;
  const length = skeleton.lengths[bone];
  const restToArmature = placeJoints(createMatrixList(segments + 1), fitRestSpline(spline, setup), length);
  const armatureToRest = createMatrixList(segments + 1);
  for (const [joint, rest] of restToArmature.at.entries()) {
    mat4.multiply(rest, skeleton.restToArmature.at[bone], rest);
    invert(armatureToRest.at[joint], rest);
  }
  const mapping =
    skeleton.bones[bone].bbone_mapping_mode === "CURVED"
      ? curvedMapping(restToArmature)
      : straightMapping(skeleton.armatureToRest.at[bone], length, segments);
  const lastSpline = spline.numbers.map(() => Number.NaN);
  return { restToArmature, armatureToRest, mapping, joints: createMatrixList(segments + 1), lastSpline };
}

/** It works nothing out until a mesh or a constraint asks: most of a rig's B-Bones only shape its controls. */
class LazyBendyBone implements BendyBone {
  readonly segments: number;
  readonly handles: readonly number[];
  #prepared: Prepared | undefined;

  constructor(private readonly setup: BendySetup) {
    this.segments = segmentsOf(setup.skeleton.bones[setup.bone]);
    this.handles = [setup.start.handle, setup.end.handle].filter((handle) => handle !== NONE);
  }

  get restToArmature(): MatrixList {
    return this.#prepare().restToArmature;
  }

  get armatureToRest(): MatrixList {
    return this.#prepare().armatureToRest;
  }

  locate(point: Vec3): number {
    return this.#prepare().mapping(point);
  }

  bend(rig: Rig, state: FrameState, pose: Pose): MatrixList {
    const { joints, lastSpline } = this.#prepare();
    const { numbers } = fitPosedSpline(spline, this.setup, rig, state, pose);
    let same = 0;
    while (same < numbers.length && numbers[same] === lastSpline[same]) same++;
    if (same === numbers.length) return joints;
    lastSpline.set(numbers);
    return placeJoints(joints, spline, rig.skeleton.lengths[this.setup.bone]);
  }

  #prepare(): Prepared {
    this.#prepared ??= prepare(this.setup, this.segments);
    return this.#prepared;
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
