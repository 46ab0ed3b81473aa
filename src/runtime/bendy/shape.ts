import { mat4 } from "gl-matrix";
import type { Bone } from "../../../schemas/bone.js";
import { createMatrixList, invert, type MatrixList, type Vec3 } from "../../core/math/matrix.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import type { BoneHierarchy } from "../../core/model/rules.js";
import { aimRestSpline, type BendySetup, fitPosedSpline, fitRestSpline } from "./fit-spline.js";
import { placeJoints } from "./joints.js";
import { curvedMapping, type Mapping, straightMapping } from "./mapping.js";
import { createSpline, type Spline } from "./spline.js";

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
export class Shape {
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
