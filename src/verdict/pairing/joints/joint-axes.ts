// A joint may have other axes than its bone and still do the same. Each bone gets the matrix between the two.

import { axisLength } from "../../../core/math/axes.js";
import { sumOf } from "../../../core/math/lists.js";
import {
  createMatrix,
  IDENTITY,
  inverseOf,
  type Mat4,
  multiplyAffine,
  product,
  scaling,
} from "../../../core/math/matrix.js";
import { scaleOf } from "../../../core/model/coordinate-system.js";
import type { Moment } from "../../../core/model/motion.js";
import { NONE } from "../../../core/model/skeleton.js";
import { matrixDistance } from "../../../runtime/compare/differences.js";
import { nodeToWorld } from "../../../runtime/compare/pose-differences.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import type { PairedAtRest } from "../meshes/pair-shape-keys.js";
import type { Sides } from "../sides.js";

export interface PairedBone {
  readonly bone: number;
  readonly joint: number;
  readonly boneToJoint: Mat4;
}

/** One moment of the source, and the same one of the export. */
export type MomentPair = readonly [source: Moment, exported: Moment];

type Convention = (bone: number, joint: number) => Mat4;

const [wanted, played, jointToWorld] = [createMatrix(), createMatrix(), createMatrix()];

/** From a bone to its joint, where an exporter keeps Blender's axes for it or turns them with the world's. */
export const jointConventions = ({ exportToWorld }: Sides): Mat4[] => [
  scaling(1 / scaleOf(exportToWorld)),
  IDENTITY,
  inverseOf(exportToWorld),
];

/** Those, or any axes at all in the bind pose. */
function usualConventions(sides: PairedAtRest): Convention[] {
  const { source, exported, exportToWorld, files, meshes } = sides;
  const constant = jointConventions(sides).map((m) => () => m);
  const bound = meshes.find(({ binding }) => binding?.moment)?.binding?.boneToWorld;
  const atRest: Convention = (bone, joint) => {
    const worldToJoint = inverseOf(product(exportToWorld, exported.restToWorld(joint)));
    return product(worldToJoint, bound?.get(bone) ?? source.restToWorld(bone)).fill(0, 12, 15);
  };
  return !files.format.hasRestWithoutMesh && files.rig.meshes.length === 0 ? constant : [...constant, atRest];
}

/** The convention, one for all these bones, that fits best at a few moments. The earlier wins a tie. */
function bestFit(bones: number[], conventions: Convention[], probes: MomentPair[], sides: PairedAtRest): PairedBone[] {
  const { source, exported, exportToWorld, tolerances, jointOf } = sides;
  if (bones.length === 0) return [];
  const trials = conventions.map((convention) => ({
    paired: bones.map((bone) => ({ bone, joint: jointOf[bone], boneToJoint: convention(bone, jointOf[bone]) })),
    misfit: 0,
  }));
  const [ours, theirs] = [new Evaluator(source.rig), new Evaluator(exported.rig)];
  for (const [moment, exportMoment] of probes) {
    const [pose, exportPose] = [ours.evaluate(moment), theirs.evaluate(exportMoment)];
    bones.forEach((bone, at) => {
      nodeToWorld(wanted, pose, bone);
      multiplyAffine(jointToWorld, exportToWorld, nodeToWorld(jointToWorld, exportPose, jointOf[bone]));
      for (const trial of trials) {
        multiplyAffine(played, jointToWorld, trial.paired[at].boneToJoint);
        trial.misfit += matrixDistance(wanted, played, axisLength(wanted, 1), tolerances.rotationRadius);
      }
    });
  }
  // Short of a clear win, a wrong export would get whichever hid the most of its error.
  return trials.reduce((best, trial) => (trial.misfit < 0.75 * best.misfit ? trial : best)).paired;
}

/** Parents first. A joint of a skin is judged by what it does to the skin: its pose times its inverse bind. */
export function pairAxes(probes: MomentPair[], sides: PairedAtRest): PairedBone[] {
  const { jointOf, meshes } = sides;
  const aligned = meshes.filter(({ mesh, pairs }) => 2 * sumOf(pairs, ({ own }) => own.length) > mesh.vertexCount);
  const bySkin = new Map(aligned.toReversed().flatMap(({ boneToJoint }) => [...boneToJoint]));
  const bones = [...jointOf.keys()].filter((bone) => jointOf[bone] !== NONE);
  const usual = usualConventions(sides);
  const skinned = bones.filter((bone) => bySkin.has(jointOf[bone]));
  const others = bones.filter((bone) => !bySkin.has(jointOf[bone]));
  return [
    // Where the inverse binds themselves are wrong, the joints are not blamed for it.
    ...bestFit(skinned, [(_, joint) => bySkin.get(joint) as Mat4, ...usual.slice(0, 3)], probes, sides),
    ...bestFit(others, usual, probes, sides),
  ].sort((a, b) => a.bone - b.bone);
}
