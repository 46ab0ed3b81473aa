// Each deformer's matrix at one frame.
import { mat4 } from "gl-matrix";
import { createMatrixList, IDENTITY, inverseOf, type Mat4, type MatrixList, product } from "../math/matrix.js";
import type { BendyBone } from "../model/bendy-bone.js";
import type { FrameState, Pose } from "../model/frame.js";
import type { Mesh } from "../model/mesh.js";
import type { Rig } from "../model/rig.js";
import { NONE } from "../model/skeleton.js";
import type { Deformer } from "./influences.js";

/** How a deformer stood when the mesh was bound to it. */
export interface Binding {
  /** True under an inverse bind: "bound" is then the mesh's own space, and otherwise the armature's. */
  readonly inMeshSpace: boolean;
  readonly boundToDeformer: Mat4;
  readonly deformerToBound: Mat4;
}

function bindingOf({ skeleton, bendyBones }: Rig, mesh: Mesh, { bone, joint, group }: Deformer): Binding {
  if (bone === NONE) return { inMeshSpace: false, boundToDeformer: IDENTITY, deformerToBound: IDENTITY };
  const bendy = bendyBones?.get(bone);
  const armatureToRest = bendy ? bendy.armatureToRest.at[joint] : skeleton.armatureToRest.at[bone];
  const restToArmature = bendy ? bendy.restToArmature.at[joint] : skeleton.restToArmature.at[bone];
  const inverseBind = group === NONE ? undefined : mesh.inverseBinds?.at[group];
  if (!inverseBind) return { inMeshSpace: false, boundToDeformer: armatureToRest, deformerToBound: restToArmature };
  const boundToDeformer = bendy ? product(armatureToRest, skeleton.restToArmature.at[bone], inverseBind) : inverseBind;
  return { inMeshSpace: true, boundToDeformer, deformerToBound: inverseOf(boundToDeformer) };
}

export class Deformations {
  readonly bindings: readonly Binding[];
  /** From where a vertex was bound to where the deformer takes it, in armature space. */
  readonly boundToPosed: MatrixList;
  readonly #bendy: readonly (BendyBone | undefined)[];

  constructor(
    private readonly rig: Rig,
    mesh: Mesh,
    private readonly deformers: readonly Deformer[],
  ) {
    this.bindings = deformers.map((deformer) => bindingOf(rig, mesh, deformer));
    this.boundToPosed = createMatrixList(deformers.length);
    this.#bendy = deformers.map(({ bone, joint }) => (joint === 0 ? rig.bendyBones?.get(bone) : undefined));
  }

  update(state: FrameState, pose: Pose): void {
    const { deformers, bindings, boundToPosed } = this;
    let joints: MatrixList | undefined;
    for (let i = 1; i < deformers.length; i++) {
      const { bone, joint } = deformers[i];
      const out = boundToPosed.at[i];
      if (joint <= 0) joints = this.#bendy[i]?.bend(this.rig, state, pose);
      if (joints) mat4.multiply(out, joints.at[joint], bindings[i].boundToDeformer);
      mat4.multiply(out, pose.boneToArmature.at[bone], joints ? out : bindings[i].boundToDeformer);
      // A joint with no volume is all zeros, which takes its vertices to the armature's origin.
      out[15] = 1;
    }
  }
}
