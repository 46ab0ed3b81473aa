// A few points that stand for a whole pose, on both sides. Comparing them is far cheaper than skinning.
import { mat4 } from "gl-matrix";
import { longestAxis } from "../../../core/math/axes.js";
import {
  createMatrix,
  IDENTITY,
  inverseOf,
  isSameMatrix,
  type Mat4,
  product,
  transformPoints,
} from "../../../core/math/matrix.js";
import { gatherPoints } from "../../../core/math/points.js";
import type { Mesh, ShapeKey } from "../../../core/model/mesh.js";
import type { Moment } from "../../../core/model/motion.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { basisPositions, shapeValue } from "../../../runtime/skin/shape-keys.js";
import { movingBones } from "../joints/bone-roles.js";
import { type MomentPair, type PairedBone, pairAxes } from "../joints/joint-axes.js";
import type { PairedShapeKey } from "../meshes/pair-shape-keys.js";
import type { PairedMesh } from "../meshes/pair-vertices.js";
import type { Sides } from "../sides.js";
import { spreadFrames } from "../spread.js";

/** Points in the space of a bone or an object. */
interface Carried {
  readonly carrier: number;
  readonly points: Float64Array;
}

const toWorld = createMatrix();

/** Places one side's markers in the source's world, as flat x, y, z. */
export class Markers {
  readonly evaluator: Evaluator;

  constructor(
    rig: Rig,
    private readonly toSourceWorld: Mat4,
    private readonly onBones: readonly Carried[],
    private readonly onObjects: readonly Carried[],
    /** A key's marker lies as far along X as the key moves a vertex. */
    private readonly shapeKeys: readonly { key: ShapeKey; reach: number }[],
  ) {
    this.evaluator = new Evaluator(rig);
  }

  at(moment: Moment): Float64Array {
    this.evaluator.evaluate(moment);
    return this.current();
  }

  /** For the pose that the evaluator holds. */
  current(): Float64Array {
    const { pose, state } = this.evaluator;
    const lengthOf = (list: readonly Carried[]): number => list.reduce((sum, { points }) => sum + points.length, 0);
    const placed = new Float64Array(lengthOf(this.onBones) + lengthOf(this.onObjects) + 3 * this.shapeKeys.length);
    let at = 0;
    const place = (parentToWorld: Mat4, matrices: readonly Mat4[], list: readonly Carried[]): void => {
      for (const { carrier, points } of list) {
        mat4.multiply(toWorld, parentToWorld, matrices[carrier]);
        transformPoints(placed.subarray(at, at + points.length), points, toWorld);
        at += points.length;
      }
    };
    const armatureToWorld = mat4.multiply(createMatrix(), this.toSourceWorld, pose.objectToWorld.at[ARMATURE]) as Mat4;
    place(armatureToWorld, pose.boneToArmature.at, this.onBones);
    place(this.toSourceWorld, pose.objectToWorld.at, this.onObjects);
    for (const [index, { key, reach }] of this.shapeKeys.entries())
      placed[at + 3 * index] = reach * shapeValue(key, state.channels);
    return placed;
  }
}

export interface MarkerPair {
  readonly source: Markers;
  readonly exported: Markers;
}

const MARKERS_A_MESH = 4;

function markersOf(
  bones: readonly PairedBone[],
  meshes: readonly PairedMesh[],
  shapeKeys: readonly PairedShapeKey[],
  { source, exported, exportToWorld, tolerances }: Sides,
): MarkerPair {
  const moving = movingBones(
    source,
    meshes.flatMap(({ pairs }) => pairs.map((pair) => pair.source)),
  );
  const shown = bones.filter(({ bone }) => meshes.length === 0 || moving.has(bone));
  const onBones = shown.map(({ bone }): Carried => {
    const radius = tolerances.rotationRadius / (longestAxis(source.restToWorld(bone)) || 1);
    return { carrier: bone, points: Float64Array.of(0, 0, 0, radius, 0, 0, 0, radius, 0, 0, 0, radius) };
  });
  const onJoints = shown.map(({ joint, boneToJoint }, at): Carried => {
    const points = onBones[at].points.slice();
    transformPoints(points, points, boneToJoint);
    return { carrier: joint, points };
  });
  const rigid = meshes.flatMap(({ mesh, pairs }) =>
    pairs.filter((pair) => !mesh.modifier && !pair.source.modifier).map((pair) => ({ mesh, ...pair })),
  );
  const onMesh = (mesh: Mesh, vertices: Uint32Array): Carried => {
    const chosen = spreadFrames(0, vertices.length - 1, MARKERS_A_MESH).map((at) => vertices[at]);
    return { carrier: mesh.object, points: Float64Array.from(gatherPoints(basisPositions(mesh), chosen)) };
  };
  const keys = shapeKeys.flatMap(({ key, target, reach }) => (target ? { key, target, reach } : []));
  return {
    source: new Markers(
      source.rig,
      IDENTITY,
      onBones,
      rigid.map((pair) => onMesh(pair.source, pair.partners)),
      keys,
    ),
    exported: new Markers(
      exported.rig,
      exportToWorld,
      onJoints,
      rigid.map(({ mesh, own }) => onMesh(mesh, own)),
      keys.map(({ target, reach }) => ({ key: target, reach })),
    ),
  };
}

/**
 * The markers for the export's declared axes and unit, or for those of its bind pose if they fit far better. A wrong
 * unit is reported by the comparison, and must not also decide how the clips are read.
 */
export function bestMarkers(
  jointOf: Int32Array,
  meshes: readonly PairedMesh[],
  shapeKeys: readonly PairedShapeKey[],
  probes: readonly MomentPair[],
  sides: Sides,
): MarkerPair {
  const markersIn = (exportToWorld: Mat4): MarkerPair => {
    const read = { ...sides, exportToWorld };
    return markersOf(pairAxes(jointOf, meshes, probes, read), meshes, shapeKeys, read);
  };
  const declared = markersIn(sides.exportToWorld);
  const skin = meshes.find(({ mesh, strays }) => mesh.modifier && strays.length === 0);
  const ofBindPose = skin && product(skin.toWorld, inverseOf(sides.exported.meshToWorld(skin.mesh)));
  if (!ofBindPose || isSameMatrix(ofBindPose, sides.exportToWorld, 1e-3)) return declared;
  const misfitOf = ({ source, exported }: MarkerPair): number =>
    probes.reduce((sum, [ours, theirs]) => sum + largestDistance(source.at(ours), exported.at(theirs)), 0);
  const found = markersIn(ofBindPose);
  return misfitOf(found) < misfitOf(declared) / 2 ? found : declared;
}

export const markerDistance = (a: Float64Array, b: Float64Array, marker: number): number =>
  Math.sqrt(
    (a[3 * marker] - b[3 * marker]) ** 2 +
      (a[3 * marker + 1] - b[3 * marker + 1]) ** 2 +
      (a[3 * marker + 2] - b[3 * marker + 2]) ** 2,
  );

export function largestDistance(a: Float64Array, b: Float64Array): number {
  let largest = 0;
  for (let marker = 0; 3 * marker < a.length; marker++) largest = Math.max(largest, markerDistance(a, b, marker));
  return largest;
}
