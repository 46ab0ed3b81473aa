import type { Vec3 } from "../../core/math/matrix.js";
import type { Skeleton } from "../../core/model/skeleton.js";

/** How much a bone's envelope holds a point of the rest pose in armature space: 1 within its radius, fading to 0. */
export function envelopeFactor(skeleton: Skeleton, bone: number, point: Vec3): number {
  const { head_radius = 0.1, tail_radius = 0.05, envelope_distance = 0.25 } = skeleton.bones[bone];
  const rest = skeleton.restToArmature.at[bone];
  const length = skeleton.lengths[bone];
  const x = point[0] - rest[12];
  const y = point[1] - rest[13];
  const z = point[2] - rest[14];

  // The nearest point of the bone is `along` its Y axis from the head.
  const projected = (x * rest[4] + y * rest[5] + z * rest[6]) / (rest[4] ** 2 + rest[5] ** 2 + rest[6] ** 2);
  const along = Math.max(0, Math.min(length, projected));
  const radius = length > 0 ? head_radius + ((tail_radius - head_radius) * along) / length : head_radius;
  const squared = (x - along * rest[4]) ** 2 + (y - along * rest[5]) ** 2 + (z - along * rest[6]) ** 2;
  if (squared >= (radius + envelope_distance) ** 2) return 0;
  const beyond = Math.sqrt(squared) - radius;
  return beyond <= 0 ? 1 : 1 - (beyond / envelope_distance) ** 2;
}
