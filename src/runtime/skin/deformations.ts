// Each deformer's matrix at one frame.
import { normalizeAxes } from "../../core/math/axes.js";
import {
  createMatrixList,
  IDENTITY,
  inverseOf,
  type Mat4,
  type MatrixList,
  multiplyAffine,
  product,
} from "../../core/math/matrix.js";
import type { BendyBone } from "../../core/model/bendy-bone.js";
import type { FrameState, Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Deformer } from "./influences.js";
import { type RestAxes, restAxesOf } from "./rigid-motion.js";

/** How a deformer stood when the mesh was bound to it. */
interface Binding {
  /** True under an inverse bind: "bound" is then the mesh's own space, and otherwise the armature's. */
  readonly inMeshSpace: boolean;
  readonly boundToDeformer: Mat4;
  readonly deformerToBound: Mat4;
}

function bindingOf({ skeleton, bendyBones }: Rig, mesh: Mesh, { bone, joint, group }: Deformer): Binding {
  if (bone === NONE) return { inMeshSpace: false, boundToDeformer: IDENTITY, deformerToBound: IDENTITY };
  const bendy = bendyBones.get(bone);
  const armatureToRest = bendy ? bendy.armatureToRest.at[joint] : skeleton.armatureToRest.at[bone];
  const restToArmature = bendy ? bendy.restToArmature.at[joint] : skeleton.restToArmature.at[bone];
  const inverseBind = group === NONE ? undefined : mesh.inverseBinds?.at[group];
  if (!inverseBind) return { inMeshSpace: false, boundToDeformer: armatureToRest, deformerToBound: restToArmature };
  const boundToDeformer = bendy ? product(armatureToRest, skeleton.restToArmature.at[bone], inverseBind) : inverseBind;
  return { inMeshSpace: true, boundToDeformer, deformerToBound: inverseOf(boundToDeformer) };
}

function axesOf({ inMeshSpace, deformerToBound }: Binding, { joint }: Deformer, { modifier }: Mesh): RestAxes {
  if (modifier?.scalesInMeshSpace) return restAxesOf(IDENTITY);
  // Inverse binds come from engines' files, so Blender's skew does not apply to them.
  if (inMeshSpace) return { ...restAxesOf(deformerToBound), isSkewed: false };
  const axes = deformerToBound.slice();
  // A B-Bone's joint may be scaled at rest.
  if (joint !== NONE) normalizeAxes(axes);
  return restAxesOf(axes);
}

export class Deformations {
  readonly bindings: Binding[];
  /** Each binding's axes, if the mesh preserves volume. */
  readonly restAxes: RestAxes[];
  /** From where a vertex was bound to where the deformer takes it, in armature space. */
  readonly boundToPosed: MatrixList;
  /** These two have a value at each B-Bone's first joint. */
  readonly #bendy: readonly (BendyBone | undefined)[];
  readonly #restChanges: number[];

  constructor(
    private readonly rig: Rig,
    private readonly mesh: Mesh,
    private readonly deformers: readonly Deformer[],
  ) {
    this.bindings = deformers.map((deformer) => bindingOf(rig, mesh, deformer));
    this.restAxes = mesh.modifier?.preservesVolume
      ? this.bindings.map((binding, i) => axesOf(binding, deformers[i], mesh))
      : [];
    this.boundToPosed = createMatrixList(deformers.length);
    this.#bendy = deformers.map(({ bone, joint }) => (joint === 0 ? rig.bendyBones.get(bone) : undefined));
    this.#restChanges = this.#bendy.map((bendy) => bendy?.restChanges ?? 0);
  }

  /** True if a keyed rest shape has changed which joints a vertex lies between. */
  update(state: FrameState, pose: Pose): boolean {
    const { deformers, bindings, boundToPosed } = this;
    let remapped = false;
    let joints: MatrixList | undefined;
    for (let i = 1; i < deformers.length; i++) {
      const { bone, joint } = deformers[i];
      const bendy = this.#bendy[i];
      if (joint <= 0) joints = bendy?.bend(this.rig, state, pose);
      if (bendy && bendy.restChanges !== this.#restChanges[i]) remapped = this.#rebind(i, bendy) || remapped;

      const out = boundToPosed.at[i];
      const { boundToDeformer } = bindings[i];
      // A joint with no volume is all zeros, which takes its vertices to the armature's origin.
      if (boundToDeformer[15] === 0 || joints?.at[joint][15] === 0) out.fill(0, 0, 15);
      else {
        const boundToBone = joints ? multiplyAffine(out, joints.at[joint], boundToDeformer) : boundToDeformer;
        multiplyAffine(out, pose.boneToArmature.at[bone], boundToBone);
      }
    }
    return remapped;
  }

  #rebind(first: number, { segments, restChanges }: BendyBone): boolean {
    const { rig, mesh, deformers, bindings } = this;
    this.#restChanges[first] = restChanges;
    for (let i = first; i <= first + segments; i++) {
      bindings[i] = bindingOf(rig, mesh, deformers[i]);
      if (mesh.modifier?.preservesVolume) this.restAxes[i] = axesOf(bindings[i], deformers[i], mesh);
    }
    return rig.skeleton.bones[deformers[first].bone].bbone_mapping_mode === "CURVED";
  }
}

/** The bones whose poses skinning may read: those that deform a mesh, and the handles of such B-Bones. */
export function bonesOfSkins({ meshes, skeleton, bendyBones }: Rig): number[] {
  const deforming = new Set<number>();
  for (const { modifier, groupBones } of meshes) {
    const reached = modifier?.usesEnvelopes ? skeleton.inDocumentOrder : modifier?.usesGroups ? groupBones : [];
    for (const bone of reached) if (skeleton.deforms[bone]) deforming.add(bone);
  }
  return [...deforming].flatMap((bone) => [bone, ...(bendyBones.get(bone)?.handles ?? [])]);
}
