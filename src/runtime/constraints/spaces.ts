// The spaces that a constraint can see its owner and its target in.
import { mat4 } from "gl-matrix";
import type { ConstraintSpace } from "../../../schemas/constraints/shapes.js";
import { normalizeAxes } from "../../core/math/axes.js";
import { createMatrix, inverseOf, invert, type Mat4, multiplyAffine, product } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";
import type { ConstraintTarget, PoseContext } from "../../core/model/steps.js";
import { basisToPose, poseToBasis } from "../pose/bone.js";
import { createInheritance, inherit, inheritsAll } from "../pose/inheritance.js";

export function targetToWorld(out: Mat4, pose: Pose, { object, bone }: ConstraintTarget): Mat4 {
  if (bone === NONE) mat4.copy(out, pose.objectToWorld.at[object]);
  else mat4.multiply(out, pose.objectToWorld.at[object], pose.boneToArmature.at[bone]);
  return out;
}

/** Changes a matrix in place. */
type Conversion = (m: Mat4, context: PoseContext) => void;

export interface Space {
  readonly fromWorld: Conversion;
  readonly toWorld: Conversion;
}

const toWorld = createMatrix();
const inverse = createMatrix();
const inherited = createInheritance();

/** The space whose axes and origin a world matrix gives. */
function within(spaceToWorld: (context: PoseContext) => Mat4): Space {
  return {
    fromWorld(m, context) {
      invert(inverse, spaceToWorld(context));
      mat4.multiply(m, inverse, m);
    },
    toWorld(m, context) {
      mat4.multiply(m, spaceToWorld(context), m);
    },
  };
}

const POSE_SPACE: Space = {
  fromWorld(m, { worldToArmature, armatureIsWorld }) {
    if (!armatureIsWorld) mat4.multiply(m, worldToArmature, m);
  },
  toWorld(m, { pose, armatureIsWorld }) {
    if (!armatureIsWorld) mat4.multiply(m, pose.objectToWorld.at[ARMATURE], m);
  },
};

export const customSpace = (target: ConstraintTarget): Space =>
  within(({ pose }) => targetToWorld(toWorld, pose, target));

/** `localSpace` for a bone that inherits everything, which takes one matrix. */
function plainLocalSpace(skeleton: Skeleton, bone: number): Space {
  const parent = skeleton.parents[bone];
  const offset = skeleton.restToParent.at[bone];
  const localToArmature = ({ pose }: PoseContext): Mat4 =>
    parent === NONE ? offset : multiplyAffine(toWorld, pose.boneToArmature.at[parent], offset);
  return {
    fromWorld(m, context) {
      POSE_SPACE.fromWorld(m, context);
      invert(inverse, localToArmature(context));
      multiplyAffine(m, inverse, m);
    },
    toWorld(m, context) {
      multiplyAffine(m, localToArmature(context), m);
      POSE_SPACE.toWorld(m, context);
    },
  };
}

/** The basis that would give the pose. */
function localSpace(skeleton: Skeleton, bone: number): Space {
  if (inheritsAll(skeleton, bone)) return plainLocalSpace(skeleton, bone);
  return {
    fromWorld(m, context) {
      POSE_SPACE.fromWorld(m, context);
      poseToBasis(m, inherit(inherited, context.rig, context.pose, bone), m);
    },
    toWorld(m, context) {
      basisToPose(m, inherit(inherited, context.rig, context.pose, bone), m);
      POSE_SPACE.toWorld(m, context);
    },
  };
}

/** The target's basis, about the axes that the owner has at rest: both then move alike in the armature. */
function ownerOrientedSpace(skeleton: Skeleton, bone: number, owner: number): Space {
  const local = localSpace(skeleton, bone);
  const turn = product(skeleton.armatureToRest.at[owner], skeleton.restToArmature.at[bone]).fill(0, 12, 15);
  const back = inverseOf(turn);
  return {
    fromWorld(m, context) {
      local.fromWorld(m, context);
      mat4.multiply(m, mat4.multiply(m, turn, m), back);
    },
    toWorld(m, context) {
      mat4.multiply(m, mat4.multiply(m, back, m), turn);
      local.toWorld(m, context);
    },
  };
}

/** Nothing means world space. */
export function boneSpace(name: ConstraintSpace, skeleton: Skeleton, bone: number, owner: number): Space | undefined {
  switch (name) {
    case "POSE":
      return POSE_SPACE;
    case "LOCAL":
      return localSpace(skeleton, bone);
    case "LOCAL_OWNER_ORIENT":
      return ownerOrientedSpace(skeleton, bone, owner);
    case "LOCAL_WITH_PARENT":
      return within(({ pose }) => {
        mat4.multiply(toWorld, pose.objectToWorld.at[ARMATURE], skeleton.restToArmature.at[bone]);
        return toWorld;
      });
    default:
      return undefined;
  }
}

/**
 * An object has no pose space. Its local space is that of its parent, leaving out a parent bone.
 * With no parent, it is its own unit axes at the world's origin.
 */
export function objectSpace(name: ConstraintSpace, object: number): Space | undefined {
  if (name !== "LOCAL") return undefined;
  return within(({ rig, pose }) => {
    const { parent, parentInverse } = rig.objects[object];
    if (parent !== NONE) mat4.multiply(toWorld, pose.objectToWorld.at[parent], parentInverse);
    else {
      mat4.copy(toWorld, pose.objectToWorld.at[object]);
      normalizeAxes(toWorld);
      toWorld.fill(0, 12, 15);
    }
    return toWorld;
  });
}
