// Converts between the source's bones and the export's joints, which may have other axes and another hierarchy.
import { mat4 } from "gl-matrix";
import { isSingular } from "../../../core/math/axes.js";
import {
  createMatrix,
  createMatrixList,
  IDENTITY,
  inverseOf,
  invert,
  type Mat4,
  type MatrixList,
  product,
  scaling,
} from "../../../core/math/matrix.js";
import { scaleOf } from "../../../core/model/coordinate-system.js";
import { ARMATURE, objectNode } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { matrixDistance } from "../../../runtime/compare/differences.js";
import type { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { cached } from "../cached.js";
import type { Evaluation } from "../mistakes/evaluation.js";
import { boneToParent, unchain } from "../mistakes/pose-edits.js";
import type { ExportedFile } from "./exported-file.js";

/** What a joint stands for: a bone, or with NONE the armature object. */
interface Counterpart {
  readonly bone: number;
  readonly boneToJoint: Mat4;
  readonly jointToBone: Mat4;
}

/** The joint that has the armature object's name, and which therefore carries the object's animation. */
function armatureJointOf({ pairing: { source, exported, jointOf }, system }: ExportedFile): [number, Mat4] | undefined {
  const { name } = source.rig.objects[ARMATURE];
  const joint = exported.rig.skeleton.bones.findIndex((each, at) => each.name === name && !jointOf.includes(at));
  if (joint < 0 || isSingular(source.armatureToWorld)) return undefined;
  // The node may be wrong at rest too, so its axes are taken to follow the nearest of the usual conventions.
  const { exportToWorld } = system;
  const atRest = product(inverseOf(product(exportToWorld, exported.restToWorld(joint))), source.armatureToWorld);
  const misfit = (m: Mat4): number => matrixDistance(m, atRest.slice().fill(0, 12, 15), 0, 1);
  const conventions = [inverseOf(exportToWorld), scaling(1 / scaleOf(exportToWorld)), IDENTITY];
  return [joint, conventions.reduce((best, other) => (misfit(other) < misfit(best) ? other : best))];
}

const scratch = createMatrix();

export class JointSpace {
  /** Each joint relative to its parent, as it would have to be to give the source's pose. */
  readonly wanted: MatrixList;
  /** The same as the file has it. */
  readonly stored: MatrixList;
  readonly #counterparts: (Counterpart | undefined)[] = [];
  /** The joint that stands for the armature object, or NONE. */
  readonly armatureJoint: number;
  readonly #jointToWorld: MatrixList;
  readonly #rootToWorld = createMatrix();

  constructor(private readonly file: ExportedFile) {
    const { count } = file.pairing.exported.rig.skeleton;
    [this.wanted, this.stored, this.#jointToWorld] = [count, count, count].map((length) => createMatrixList(length));
    const [joint = NONE, boneToJoint = IDENTITY] = armatureJointOf(file) ?? [];
    this.armatureJoint = joint;
    for (const each of [...file.system.bones, ...(joint === NONE ? [] : [{ bone: NONE, joint, boneToJoint }])]) {
      this.#counterparts[each.joint] = { ...each, jointToBone: inverseOf(each.boneToJoint) };
    }
  }

  /** The name of the bone or object that a joint stands for, if it stands for one. */
  nameOf(joint: number): string | undefined {
    const { skeleton, objects } = this.file.pairing.source.rig;
    const bone = this.#counterparts[joint]?.bone;
    return bone === undefined ? undefined : (skeleton.bones[bone] ?? objects[ARMATURE]).name;
  }

  /** Fills `wanted` and `stored`, and returns the posed export. A joint that stands for nothing is taken to be right. */
  read({ pose, moment }: Pick<Evaluation, "pose" | "moment">): Evaluator {
    const played = this.file.play(moment);
    const armatureToWorld = pose.objectToWorld.at[ARMATURE];
    mat4.multiply(this.#rootToWorld, this.file.system.exportToWorld, played.pose.objectToWorld.at[ARMATURE]);
    for (const [joint, toWorld] of this.#jointToWorld.at.entries()) {
      const [wanted, stored, counterpart] = [this.wanted.at[joint], this.stored.at[joint], this.#counterparts[joint]];
      if (played.state.parentRelative) mat4.copy(stored, played.state.bases.at[joint]);
      else boneToParent(stored, played, joint);
      const parentToWorld = this.#parentToWorld(joint);
      if (counterpart && !isSingular(parentToWorld) && invert(scratch, parentToWorld)) {
        mat4.multiply(toWorld, armatureToWorld, pose.boneToArmature.at[counterpart.bone] ?? IDENTITY);
        mat4.multiply(toWorld, toWorld, counterpart.jointToBone);
        mat4.multiply(wanted, scratch, toWorld);
      } else mat4.multiply(toWorld, parentToWorld, mat4.copy(wanted, stored));
    }
    return played;
  }

  /** Poses the source's bones by `wanted`, which may have been changed since `read`. Other bones follow their parents. */
  write(evaluation: Evaluation): void {
    const { rig, state, pose } = evaluation;
    const toWorld = this.#jointToWorld.at;
    for (const [joint, matrix] of toWorld.entries())
      mat4.multiply(matrix, this.#parentToWorld(joint), this.wanted.at[joint]);

    const armatureToWorld = pose.objectToWorld.at[ARMATURE];
    const armature = this.#counterparts[this.armatureJoint];
    if (armature && !isSingular(armatureToWorld)) {
      const moved = product(toWorld[this.armatureJoint], armature.boneToJoint);
      const basis = state.bases.at[objectNode(rig.skeleton, ARMATURE)];
      basis.set(product(basis, inverseOf(armatureToWorld), moved));
      armatureToWorld.set(moved);
    }
    if (!invert(scratch, armatureToWorld)) return;
    unchain(evaluation);
    const { at } = pose.boneToArmature;
    for (const [bone, matrix] of at.entries()) {
      const joint = this.file.pairing.jointOf[bone];
      const counterpart = this.#counterparts[joint];
      if (counterpart) mat4.multiply(matrix, scratch, mat4.multiply(matrix, toWorld[joint], counterpart.boneToJoint));
      else mat4.multiply(matrix, at[rig.skeleton.parents[bone]] ?? IDENTITY, matrix);
    }
  }

  #parentToWorld(joint: number): Mat4 {
    return this.#jointToWorld.at[this.file.pairing.exported.rig.skeleton.parents[joint]] ?? this.#rootToWorld;
  }
}

export const jointSpaceOf = cached((file: ExportedFile) => new JointSpace(file));
