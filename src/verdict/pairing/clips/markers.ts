import { longestAxis } from "../../../core/math/axes.js";
import { sumOf } from "../../../core/math/lists.js";
import {
  createMatrix,
  IDENTITY,
  inverseOf,
  isSameMatrix,
  type Mat4,
  multiplyAffine,
  product,
  transformPoints,
} from "../../../core/math/matrix.js";
import { gatherPoints } from "../../../core/math/points.js";
import type { Mesh, ShapeKey } from "../../../core/model/mesh.js";
import type { Moment } from "../../../core/model/motion.js";
import { objectNode, type Rig } from "../../../core/model/rig.js";
import { distanceAt } from "../../../runtime/compare/differences.js";
import { nodeToWorld } from "../../../runtime/compare/pose-differences.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../../runtime/skin/shape-keys.js";
import { movingBones } from "../joints/bone-roles.js";
import { type MomentPair, pairAxes } from "../joints/joint-axes.js";
import type { PairedAtRest } from "../meshes/pair-shape-keys.js";
import { spreadFrames } from "../spread.js";

/** Points in the space of a node: a bone or an object. */
interface Carried {
  readonly node: number;
  readonly points: Float64Array;
}

const toWorld = createMatrix();

/** Places one side's markers in the source's world, as flat x, y, z. */
export class Markers {
  readonly evaluator: Evaluator;

  constructor(
    rig: Rig,
    private readonly toSourceWorld: Mat4,
    private readonly carried: readonly Carried[],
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
    const placed = new Float64Array(sumOf(this.carried, ({ points }) => points.length) + 3 * this.shapeKeys.length);
    let at = 0;
    for (const { node, points } of this.carried) {
      multiplyAffine(toWorld, this.toSourceWorld, nodeToWorld(toWorld, pose, node));
      transformPoints(placed.subarray(at), points, toWorld);
      at += points.length;
    }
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

function markersOf(probes: MomentPair[], sides: PairedAtRest): MarkerPair {
  const { source, exported, exportToWorld, tolerances, meshes, shapeKeys } = sides;
  const bones = pairAxes(probes, sides);
  const parts = meshes.flatMap(({ mesh, pairs }) => pairs.map((pair) => ({ mesh, ...pair })));
  const sources = parts.map((part) => part.source);
  const moving = movingBones(source, sources);
  const [ours, theirs]: Carried[][] = [[], []];
  for (const { bone, joint, boneToJoint } of bones.filter(({ bone }) => meshes.length === 0 || moving.has(bone))) {
    const radius = tolerances.rotationRadius / (longestAxis(source.restToWorld(bone)) || 1);
    const points = Float64Array.of(0, 0, 0, radius, 0, 0, 0, radius, 0, 0, 0, radius);
    ours.push({ node: bone, points: points.slice() });
    transformPoints(points, points, boneToJoint);
    theirs.push({ node: joint, points });
  }
  const onMesh = ({ skeleton }: Rig, { object, positions }: Mesh, vertices: Uint32Array): Carried => {
    const chosen = spreadFrames(0, vertices.length - 1, MARKERS_A_MESH).map((at) => vertices[at]);
    return { node: objectNode(skeleton, object), points: Float64Array.from(gatherPoints(positions, chosen)) };
  };
  for (const part of parts.filter((each) => !each.mesh.modifier && !each.source.modifier)) {
    ours.push(onMesh(source.rig, part.source, part.partners));
    theirs.push(onMesh(exported.rig, part.mesh, part.own));
  }
  const keys = shapeKeys.flatMap(({ key, target, reach }) => (target ? { key, target, reach } : []));
  const targets = keys.map(({ target, reach }) => ({ key: target, reach }));
  return {
    source: new Markers(source.rig, IDENTITY, ours, keys),
    exported: new Markers(exported.rig, exportToWorld, theirs, targets),
  };
}

/**
 * The markers for the export's declared axes and unit, or for those of its bind pose if they fit far better. A wrong
 * unit is reported by the comparison, and must not also decide how the clips are read.
 */
export function bestMarkers(probes: MomentPair[], sides: PairedAtRest): MarkerPair {
  const declared = markersOf(probes, sides);
  const skin = sides.meshes.find(({ mesh, strays }) => mesh.modifier && strays.length === 0);
  const ofBindPose = skin && product(skin.toWorld, inverseOf(sides.exported.meshToWorld(skin.mesh)));
  if (!ofBindPose || isSameMatrix(ofBindPose, sides.exportToWorld, 1e-3)) return declared;
  const misfitOf = ({ source, exported }: MarkerPair): number =>
    sumOf(probes, ([ours, theirs]) => largestDistance(source.at(ours), exported.at(theirs)));
  const found = markersOf(probes, { ...sides, exportToWorld: ofBindPose });
  return misfitOf(found) < misfitOf(declared) / 2 ? found : declared;
}

export const markerDistance = (a: Float64Array, b: Float64Array, marker: number): number =>
  distanceAt(a, b, 3 * marker);

export function largestDistance(a: Float64Array, b: Float64Array): number {
  let largest = 0;
  for (let marker = 0; 3 * marker < a.length; marker++) largest = Math.max(largest, markerDistance(a, b, marker));
  return largest;
}
