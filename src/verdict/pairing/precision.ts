// How far a right export may be off through the way in which it stores its numbers.
import { vec3 } from "gl-matrix";
import { longestAxis } from "../../core/math/axes.js";
import { maxOf, sumOf } from "../../core/math/lists.js";
import { createVector, type Mat4, product } from "../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../core/math/numbers.js";
import type { Mesh } from "../../core/model/mesh.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { MarkerPair } from "./clips/markers.js";
import type { MomentPair } from "./joints/joint-axes.js";
import type { PairedAtRest } from "./meshes/pair-shape-keys.js";
import type { Sides } from "./sides.js";
import { spread, spreadFrames } from "./spread.js";

/** Distances in the source's world. */
export interface Precision {
  readonly quantization: number;
  readonly float32: number;
}

/** A vertex passes through about this many rounded matrices: in Blender, in the exporter, and in the file. */
const FLOAT32_ROUNDINGS = 4;
/** A share of the tolerance that is not worth a mention. Every ordinary file is below it. */
const NEGLIGIBLE = 0.1;

const float32At = (distance: number): number => FLOAT32_ROUNDINGS * FLOAT32_EPSILON * distance;

export function withPrecision(tolerances: Tolerances, { quantization, float32 }: Precision): Tolerances {
  const allowed = quantization + (float32 > NEGLIGIBLE * 1e-4 * tolerances.size ? float32 : 0);
  return { ...tolerances, tolerance: tolerances.tolerance + allowed };
}

/** The part that the bind pose shows, for these exported meshes. It is needed before anything can be paired. */
export function precisionAtRest(meshes: readonly Mesh[], sides: Sides): Precision {
  const { source, exported, files, exportToWorld, tolerances } = sides;
  const unitOf = (toExportWorld: Mat4): number => longestAxis(product(exportToWorld, toExportWorld));
  const { skeleton } = exported.rig;
  // Rounding moves a point by at most half a step on each of three axes.
  const halfDiagonal = Math.sqrt(3) / 2;
  const ofMeshes = maxOf(meshes, (mesh) => {
    const { position = 0, shapeKeyOffset = 0, shapeKeyValue = 0 } = files.steps?.meshes.get(mesh.name) ?? {};
    const ofKeys = (shapeKeyValue * tolerances.rotationRadius) / 2;
    return (position + shapeKeyOffset) * halfDiagonal * unitOf(exported.meshToWorld(mesh)) + ofKeys;
  });
  // The roundings along a chain of joints are independent, so their squares add.
  const squares = new Float64Array(skeleton.count);
  for (let joint = 0; files.steps && joint < skeleton.count; joint++) {
    const { location = 0, rotation = 0, scale = 0 } = files.steps.bones.get(skeleton.bones[joint].name) ?? {};
    const parent = skeleton.parents[joint];
    const parentUnit = unitOf(parent === NONE ? exported.armatureToWorld : exported.restToWorld(parent));
    // A quaternion's error turns a joint by twice as much, and a joint's vertices lie about half the rig away.
    const own = halfDiagonal * (location * parentUnit + ((2 * rotation + scale) * tolerances.size) / 2);
    squares[joint] = (squares[parent] ?? 0) + own ** 2;
  }
  const origins = [...source.rig.skeleton.bones.keys()].map((bone) => source.restToWorld(bone));
  const farthest = maxOf([source.armatureToWorld, ...origins], (m) => Math.hypot(m[12], m[13], m[14]));
  return { quantization: ofMeshes + maxOf([...squares], Math.sqrt), float32: float32At(farthest) };
}

const [MOMENTS_TRIED, VERTICES_TRIED] = [100, 1000];

/** How far a vertex of the mesh would move if each of its weights changed by 1, in the pose that the player holds. */
function weightSensitivity(mesh: Mesh, { pose }: Evaluator, { exported, exportToWorld }: Sides): number {
  const armatureToWorld = product(exportToWorld, pose.objectToWorld.at[ARMATURE]);
  const palette = exported.meshToBones(mesh);
  for (const [joint, bind] of palette)
    palette.set(joint, product(armatureToWorld, pose.boneToArmature.at[joint], bind));
  const { offsets, groups, values } = mesh.weights;
  return maxOf(spreadFrames(0, mesh.vertexCount - 1, VERTICES_TRIED), (vertex) => {
    const mean = createVector();
    const moved: vec3[] = [];
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      const matrix = palette.get(mesh.groupBones[groups[i]]);
      if (!matrix || values[i] <= 0) continue;
      moved.push(vec3.transformMat4(createVector(), mesh.positions.subarray(3 * vertex), matrix));
      vec3.scaleAndAdd(mean, mean, moved[moved.length - 1], values[i]);
    }
    return moved.length > 1 ? sumOf(moved, (point) => vec3.distance(point, mean)) : 0;
  });
}

/** For the meshes that were paired, with what depends on the poses: the rounding of weights, and travel far away. */
export function precisionInMotion(moments: MomentPair[], markers: MarkerPair, sides: PairedAtRest): Precision {
  const meshes = sides.meshes.map(({ mesh }) => mesh);
  const atRest = precisionAtRest(meshes, sides);
  const rounded = meshes.flatMap((mesh) => {
    const step = sides.files.steps?.meshes.get(mesh.name)?.weight;
    return step && mesh.modifier ? { mesh, step } : [];
  });
  let [farthest, ofWeights] = [0, 0];
  for (const [moment, exportMoment] of spread(moments, MOMENTS_TRIED)) {
    for (const coordinate of markers.source.at(moment)) farthest = Math.max(farthest, Math.abs(coordinate));
    if (rounded.length > 0) markers.exported.evaluator.evaluate(exportMoment);
    for (const { mesh, step } of rounded)
      ofWeights = Math.max(ofWeights, step * weightSensitivity(mesh, markers.exported.evaluator, sides));
  }
  const float32 = Math.max(atRest.float32, Number.isFinite(farthest) ? float32At(farthest) : 0);
  return { quantization: atRest.quantization + (Number.isFinite(ofWeights) ? ofWeights : 0), float32 };
}
