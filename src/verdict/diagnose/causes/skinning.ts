// Mistakes that leave out a step of Blender's skinning, or repeat one.
import { mat4 } from "gl-matrix";
import { quoteAll } from "../../../core/issues/wording.js";
import { createMatrixList } from "../../../core/math/matrix.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { naming, saying } from "../fault.js";
import { editKeys, editModifiers, editSkinned, skinByOtherBones } from "../mistakes/mesh-edits.js";
import { type Mistake, rare, type Stages } from "../mistakes/mistake.js";
import type { RigDetectors } from "../search/detector.js";

const keysLeftOut = ({ meshes }: Rig): Mistake => ({
  rig: editKeys(() => ({ muted: true })),
  describe(affected) {
    const shown = meshes.filter(({ name }) => affected.meshes.includes(name));
    const keys = [...new Set(shown.flatMap(({ shapeKeys }) => shapeKeys.slice(1).map(({ name }) => name)))];
    return naming("meshes", `The shape keys ${quoteAll(keys, 5)} were left out.`, { shape_keys: keys })(affected);
  },
});

const keysFrozen: Mistake = {
  channels({ rig, state }) {
    for (const { shapeKeys } of rig.meshes)
      for (const { slot } of shapeKeys) state.channels[slot] = rig.baseChannels.channels[slot];
  },
  describe: naming("meshes", "The shape keys kept their own values, and their curves were left out."),
};

const MIX_KEY =
  "A morph target has no vertex group. Set the key to 1, use New Shape from Mix, and animate the new key in its place.";

export const keysUnmasked: Mistake = {
  rig: editKeys(() => ({ group: NONE })),
  describe: naming("meshes", "The shape keys were applied without their vertex groups.", undefined, MIX_KEY),
};

/** The names of the B-Bones that can move vertices. */
export const deformingBendyBones = ({ bendyBones, skeleton }: Rig): string[] =>
  [...bendyBones.keys()].filter((bone) => skeleton.deforms[bone]).map((bone) => skeleton.bones[bone].name);

const NO_BENDY_BONES = new Map<number, never>();

/** Constraints still follow the curves, as they do when an exporter bakes them. Only the skin does not. */
export const straightSkinning: Stages = {
  skin: (next) => (job) => next({ ...job, rig: { ...job.rig, bendyBones: NO_BENDY_BONES } }),
};

export const linearSkinning: Mistake = {
  rig: editModifiers({ preservesVolume: false }),
  describe: naming("meshes", "The Armature modifier has Preserve Volume, but the vertices were blended linearly."),
};

const unbound = naming("meshes", "Vertices were multiplied by each bone's pose alone, without its inverse bind.");

const WITHOUT_BINDS: Mistake[] = [
  { skin: skinByOtherBones((pose, rest) => mat4.multiply(pose, pose, rest)), describe: unbound },
  // An engine's inverse binds also hold the mesh's placement.
  rare({ rig: editSkinned((mesh) => ({ inverseBinds: createMatrixList(mesh.groupBones.length) })), describe: unbound }),
];

const twice: Mistake = {
  skin: (next) => (job) => {
    if (!job.mesh.modifier) return next(job);
    const { positions, normals = job.mesh.normals } = next({ ...job, space: "object" });
    return next({ ...job, mesh: { ...job.mesh, positions, normals, shapeKeys: [] } });
  },
  describe: naming("meshes", "The vertices went through the armature twice."),
};

export const SKINNING: RigDetectors = {
  SHAPE_KEYS_IGNORED: ({ rig }) =>
    rig.meshes.some(({ shapeKeys }) => shapeKeys.length > 1)
      ? [keysLeftOut(rig), rare(keysFrozen), rare(keysUnmasked)]
      : [],
  BBONES_IGNORED({ rig }) {
    const bones = deformingBendyBones(rig);
    const describe = saying(`The B-Bones ${quoteAll(bones, 5)} were skinned as straight bones.`, { bones });
    return bones.length > 0 ? [{ ...straightSkinning, describe }] : [];
  },
  PRESERVE_VOLUME_IGNORED: ({ rig }) =>
    rig.meshes.some(({ modifier }) => modifier?.preservesVolume) ? [linearSkinning] : [],
  INVERSE_BIND_MISSING: ({ rig }) => (rig.meshes.length > 0 ? WITHOUT_BINDS : []),
  SKINNED_TWICE: ({ rig }) => (rig.meshes.length > 0 ? [twice] : []),
};
