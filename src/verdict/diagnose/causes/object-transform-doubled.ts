import { mat4 } from "gl-matrix";
import { quote } from "../../../core/issues/wording.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { CauseDetector } from "../detector.js";
import { skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Mistake, naming, saying } from "../mistakes/mistake.js";
import { moveCharacter } from "../mistakes/pose-edits.js";
import { relabel, respace } from "../mistakes/reference-edits.js";

const ofMesh: Mistake = {
  rare: true,
  skin: skinByOtherPose(({ objectToWorld: { at } }, { mesh }) => {
    mat4.multiply(at[ARMATURE], at[mesh.object], at[ARMATURE]);
    mat4.multiply(at[mesh.object], at[mesh.object], at[mesh.object]);
  }),
  describe: naming(
    "meshes",
    "The mesh object's transform was applied again to vertices that were already in the world.",
  ),
};

export const objectTransformDoubled: CauseDetector = {
  code: "OBJECT_TRANSFORM_DOUBLED",
  propose({ rig }) {
    const { name } = rig.objects[ARMATURE];
    const applied = (how: string): Mistake["describe"] =>
      saying(`The transform of the armature object ${quote(name)} was applied ${how}.`, { objects: [name] });
    return [
      {
        placement: (evaluation) => moveCharacter(evaluation, evaluation.pose.objectToWorld.at[ARMATURE].slice()),
        describe: applied("twice"),
      },
      {
        undo: relabel("matrix", "matrix_world"),
        describe: applied("to each bone's armature-space matrix"),
        rare: true,
      },
      { undo: respace("armature", "world"), describe: applied("to vertices in armature space"), rare: true },
      { undo: respace("object", "world"), describe: applied("to vertices in the mesh's own space"), rare: true },
      ofMesh,
    ];
  },
};
