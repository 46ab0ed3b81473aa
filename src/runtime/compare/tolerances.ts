import { type Dimensions, inWorldUnits, type Length, type Unit } from "../../core/issues/lengths.js";
import { boundsOf, diagonalOf } from "../../core/math/bounds.js";
import { createVector, pointAlongY, transformPoints } from "../../core/math/matrix.js";
import { oncePer } from "../../core/model/once-per.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { restMeshToWorld, restPose } from "../pose/rest.js";

/** What differences are judged by, in world units. */
export interface Tolerances extends Dimensions {
  /** A rotation or scale error counts as the distance that it moves a point this far from the bone. */
  readonly rotationRadius: number;
  readonly tolerance: number;
}

/** The diagonal of the bones and meshes at rest. */
function measureSize(rig: Rig): number {
  const { skeleton } = rig;
  const rest = restPose(rig);
  const corners = new Float64Array(6 * (skeleton.count + rig.meshes.length));
  const end = createVector();
  for (let bone = 0; bone < skeleton.count; bone++) {
    corners.set(pointAlongY(end, skeleton.restToArmature.at[bone], 0), 6 * bone);
    corners.set(pointAlongY(end, skeleton.restToArmature.at[bone], skeleton.lengths[bone]), 6 * bone + 3);
  }
  transformPoints(corners, corners, rest.objectToWorld.at[ARMATURE]);
  let filled = 6 * skeleton.count;
  for (const mesh of rig.meshes.filter(({ vertexCount }) => vertexCount > 0)) {
    const inWorld = new Float64Array(mesh.positions.length);
    transformPoints(inWorld, mesh.positions, restMeshToWorld(rest, mesh));
    const { min, max } = boundsOf(inWorld);
    corners.set([...min, ...max], filled);
    filled += 6;
  }
  const size = diagonalOf(boundsOf(corners.subarray(0, filled)));
  return Number.isFinite(size) ? size : 0;
}

const sizeOf = oncePer(measureSize);

/** For a rig that is one point, this rotation radius makes the least tolerance a thousandth of a radian, as it is for others. */
const RADIUS_OF_A_POINT = 0.01;

export const unitOf = ({ document: { conventions, unit_scale = 1, unit_system = "METRIC" } }: Rig): Unit => ({
  meters: (conventions?.meters_per_unit ?? 1) * unit_scale,
  system: unit_system,
});

/** An option such as `max_error`, in the rig's world units. */
export const lengthOn = (rig: Rig, length: Length | undefined): number | undefined =>
  length === undefined ? undefined : inWorldUnits(length, { size: sizeOf(rig), unit: unitOf(rig) });

export function tolerancesOf(rig: Rig, asked?: Length): Tolerances {
  const size = sizeOf(rig);
  const tolerance = lengthOn(rig, asked) ?? Math.max(1e-4 * size, 1e-5);
  return { size, unit: unitOf(rig), rotationRadius: size / 10 || RADIUS_OF_A_POINT, tolerance };
}
