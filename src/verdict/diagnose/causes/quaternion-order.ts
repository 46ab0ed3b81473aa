import { quat } from "gl-matrix";
import type { Quat } from "../../../core/math/matrix.js";
import { slotOf } from "../../../core/model/channels.js";
import type { RigDetector } from "../detector.js";
import type { Evaluation } from "../mistakes/evaluation.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { byParts, editBases, editLocals, type MatrixEdit, modeOf, rebuildBasis } from "../mistakes/pose-edits.js";

interface Misreading {
  readonly written: string;
  readonly read: string;
  /** How far each of w, x, y, z moves along. */
  readonly shift: number;
}

const MISREADINGS: Misreading[] = [
  { written: "wxyz", read: "xyzw", shift: 1 },
  { written: "xyzw", read: "wxyz", shift: 3 },
];

const held: Quat = new Float64Array(4);

function roll(numbers: Float64Array, at: number, shift: number): void {
  quat.copy(held, numbers.subarray(at, at + 4));
  for (let i = 0; i < 4; i++) numbers[at + ((i + shift) % 4)] = held[i];
}

function formsOf({ written, read, shift }: Misreading): Mistake[] {
  const describe = (which: string): Mistake["describe"] =>
    saying(`${which} were written as ${written} and read as ${read}.`, { written, read });
  const edit: MatrixEdit = byParts(({ rotation }) => roll(rotation, 0, shift));
  const channels = (evaluation: Evaluation): void => {
    for (let bone = 0; bone < evaluation.rig.skeleton.count; bone++) {
      if (modeOf(evaluation, bone) !== "QUATERNION") continue;
      roll(evaluation.state.channels, slotOf(bone, "rotation_quaternion"), shift);
      rebuildBasis(evaluation, bone);
    }
  };
  return [
    { channels, describe: describe("The bones' rotation_quaternion values") },
    { channels: editBases(edit), describe: describe("The quaternions of the bones' bases"), rare: true },
    { bones: editLocals(edit), describe: describe("The bones' quaternions relative to their parents") },
  ];
}

export const quaternionOrder: RigDetector = { code: "QUATERNION_ORDER", propose: () => MISREADINGS.flatMap(formsOf) };
