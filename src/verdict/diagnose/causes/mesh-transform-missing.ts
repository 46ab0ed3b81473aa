import { IDENTITY, inverseOf, product, transformPoints } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { cached } from "../cached.js";
import { type CauseDetector, inExpected } from "../detector.js";
import { skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Mistake, naming, type Skinning } from "../mistakes/mistake.js";
import { respace } from "../mistakes/reference-edits.js";
import type { Problem } from "../problem.js";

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

/** Puts the meshes at the armature, or at the origin. A mesh that is bound there in an export has lost nothing. */
function placedAt({ file, rig }: Problem, place: "armature" | "world"): Mistake {
  const isBoundThere = (mesh: Mesh): boolean => {
    if (!file) return false;
    const { source } = file.pairing;
    return file.isSamePlace(source.meshToWorld(mesh), place === "world" ? IDENTITY : source.armatureToWorld);
  };
  const moved = rig.meshes.filter((mesh) => !isBoundThere(mesh));
  return {
    rare: true,
    placement({
      pose: {
        objectToWorld: { at },
      },
    }) {
      for (const { object } of moved) at[object].set(place === "world" ? IDENTITY : at[ARMATURE]);
    },
    describe: takenFor(place),
  };
}

const leftInOwnSpace: Mistake = {
  rare: true,
  undo: respace("world", "object"),
  describe: naming("meshes", "The skinned vertices were left in the mesh's own space."),
};

const formsOf = cached((problem: Problem): Mistake[] => [
  { skin: fromArmatureSpace, describe: takenFor("armature") },
  placedAt(problem, "armature"),
  placedAt(problem, "world"),
  ...inExpected(problem, [leftInOwnSpace]),
]);

export const meshTransformMissing: CauseDetector = {
  code: "MESH_TRANSFORM_MISSING",
  propose: ({ rig, problem }) => (rig.meshes.length > 0 ? formsOf(problem) : []),
};
