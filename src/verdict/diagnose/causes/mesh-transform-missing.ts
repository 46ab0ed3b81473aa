import { IDENTITY, inverseOf, product, transformPoints } from "../../../core/math/matrix.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { CauseDetector } from "../detector.js";
import { skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Mistake, naming, type Skinning } from "../mistakes/mistake.js";
import { respace } from "../mistakes/reference-edits.js";

const takenFor = (place: "armature" | "world"): Mistake["describe"] =>
  naming("meshes", `The mesh's own coordinates were taken for the ${place}'s.`);

const asIfAtArmature = skinByOtherPose(({ objectToWorld: { at } }, { mesh }) => at[mesh.object].set(at[ARMATURE]));

/** Only the way into the armature's space is lost. The way back to the mesh's own is right. */
function fromArmatureSpace(next: Skinning): Skinning {
  const skin = asIfAtArmature(next);
  return (job) => {
    const skinned = skin(job);
    if (job.space !== "object" || !job.mesh.modifier) return skinned;
    const { at } = job.pose.objectToWorld;
    transformPoints(skinned.positions, skinned.positions, product(inverseOf(at[job.mesh.object]), at[ARMATURE]));
    return skinned;
  };
}

const placedAt = (place: "armature" | "world"): Mistake => ({
  rare: true,
  placement({ rig, pose }) {
    const { at } = pose.objectToWorld;
    for (const { object } of rig.meshes) at[object].set(place === "world" ? IDENTITY : at[ARMATURE]);
  },
  describe: takenFor(place),
});

const leftInOwnSpace: Mistake = {
  rare: true,
  undo: respace("world", "object"),
  describe: naming("meshes", "The skinned vertices were left in the mesh's own space."),
};

const FORMS = [
  { skin: fromArmatureSpace, describe: takenFor("armature") },
  placedAt("armature"),
  placedAt("world"),
  leftInOwnSpace,
];

export const meshTransformMissing: CauseDetector = {
  code: "MESH_TRANSFORM_MISSING",
  propose: ({ rig }) => (rig.meshes.length > 0 ? FORMS : []),
};
