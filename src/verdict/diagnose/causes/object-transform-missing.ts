import { quote } from "../../../core/issues/wording.js";
import { inverseOf } from "../../../core/math/matrix.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { CauseDetector } from "../detector.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { moveCharacter } from "../mistakes/pose-edits.js";
import { relabel, respace } from "../mistakes/reference-edits.js";

export const objectTransformMissing: CauseDetector = {
  code: "OBJECT_TRANSFORM_MISSING",
  propose({ rig }) {
    const { name } = rig.objects[ARMATURE];
    const from = (what: string): Mistake["describe"] =>
      saying(`The transform of the armature object ${quote(name)} is missing from ${what}.`, { objects: [name] });
    return [
      {
        placement: (evaluation) => moveCharacter(evaluation, inverseOf(evaluation.pose.objectToWorld.at[ARMATURE])),
        describe: from("the values in world space"),
      },
      { undo: relabel("matrix_world", "matrix"), describe: from("the bones' matrix_world"), rare: true },
      { undo: respace("world", "armature"), describe: from("the vertices"), rare: true },
    ];
  },
};
