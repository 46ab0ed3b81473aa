// An expected pose may be a reply with `layout=packed`. Its canonical form lists the bones.
import type { RigDocument } from "../../../../schemas/document.js";
import type { ExpectedBone } from "../../../../schemas/expected.js";
import { BONE_OUTPUTS } from "../../../../schemas/options.js";
import { toRows } from "../../../core/math/matrix.js";
import { isPoint } from "../../../runtime/pose/outputs.js";
import type { Reading } from "./reading.js";

/** Packed matrices are always column-major, whatever the document's own are. */
export function unpackPoses({ armature, expected = [] }: RigDocument, reading: Reading): void {
  for (const [index, pose] of expected.entries()) {
    const { packed } = pose;
    const outputs = BONE_OUTPUTS.filter((output) => packed?.[output]);
    delete pose.packed;
    if (outputs.length === 0) continue;
    if (pose.bones) reading.fault("INVALID_FIELD", "give bones or packed, not both", "expected", index);
    const bones = armature.bones.map(({ name, id }): ExpectedBone => ({ name, id }));
    for (const output of outputs) {
      const numbers = packed?.[output] ?? [];
      const size = isPoint(output) ? 3 : 16;
      if (numbers.length !== size * bones.length) {
        reading.invalid(`${size * bones.length} numbers, ${size} a bone`, numbers, "expected", index, "packed", output);
        continue;
      }
      for (const [position, bone] of bones.entries()) {
        const own = numbers.slice(size * position, size * (position + 1));
        if (isPoint(output)) bone[output] = [own[0], own[1], own[2]];
        else bone[output] = toRows(own);
      }
    }
    pose.bones = bones;
    reading.respelled = true;
  }
}
