import type { RigDetector } from "../detector.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { chain, unchain } from "../mistakes/pose-edits.js";
import { relabel } from "../mistakes/reference-edits.js";

const FORMS: Mistake[] = [
  {
    undo: relabel("matrix", "matrix_parent"),
    describe: saying("Each bone's matrix is relative to its parent, not to the armature."),
  },
  {
    undo: relabel("matrix_world", "matrix_parent", false),
    describe: saying("Each bone's matrix_world is relative to its parent, not to the world."),
  },
  {
    rare: true,
    undo: relabel("matrix_parent", "matrix"),
    describe: saying("Each bone's matrix_parent is in armature space, not relative to its parent."),
  },
  {
    placement: unchain,
    describe: saying("Matrices relative to the parent were used without multiplying down the hierarchy."),
  },
  {
    bones: chain,
    describe: saying("Armature-space matrices were used as if relative to the parent, so each parent counts twice."),
  },
];

export const parentRelative: RigDetector = {
  code: "PARENT_RELATIVE",
  propose: () => FORMS,
};
