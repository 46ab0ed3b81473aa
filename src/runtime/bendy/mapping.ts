// Which place along a B-Bone, from 0 to its number of segments, moves a point of the rest pose.
import { vec3 } from "gl-matrix";
import { getAxis, Y } from "../../core/math/axes.js";
import { createVector, type Mat4, type MatrixList, type Vec3 } from "../../core/math/matrix.js";

export type Mapping = (point: Vec3) => number;

const within = (place: number, segments: number): number => (place > 0 ? Math.min(place, segments) : 0);

/** By the point's height along the unbent bone. */
export function straightMapping(armatureToBone: Mat4, length: number, segments: number): Mapping {
  const m = armatureToBone;
  return (p) => within(((m[1] * p[0] + m[5] * p[1] + m[9] * p[2] + m[13]) / length) * segments, segments);
}

// The search through at most 33 planes: which it tried, and the point's signed distance from each, in segments.
const tried = new Int32Array(6);
const heights = new Float64Array(33);

/** Halves the joints by the planes across the curve at them. Returns how many it tried; `found[0]` is the place. */
function search(found: Float64Array, planes: Float64Array, segments: number, point: Vec3): number {
  let below = -1;
  let above = segments + 1;
  let depth = 0;
  // An odd range is split on the side of the plane that was tried last.
  for (let roundUp = 0; above - below > 1; depth++) {
    const joint = (below + above + roundUp) >> 1;
    const at = 4 * joint;
    heights[joint] = planes[at] * point[0] + planes[at + 1] * point[1] + planes[at + 2] * point[2] - planes[at + 3];
    tried[depth] = joint;
    roundUp = heights[joint] < 0 ? 1 : 0;
    if (roundUp) above = joint;
    else below = joint;
  }
  if (below < 0 || above > segments) found[0] = Math.max(below, 0);
  else found[0] = below + heights[below] / (heights[below] - heights[above]);
  return depth;
}

/**
 * Inside a bend the planes cross, and the place would jump. So near a plane (`nearness` is 1 on it and 0 at the edge
 * of its band) the place is drawn towards what it would be on the curve itself. The constants are Blender's.
 */
function smooth(place: number, joint: number, nearness: number): number {
  const height = heights[joint];
  const excess = 3 * (Math.abs(place - joint) - Math.abs(height));
  if (excess <= 0 || nearness <= 0) return place;
  const pull = (excess / (excess + Math.abs(height))) * ((8 * nearness * nearness) / (7 * nearness + 1));
  return place + pull * (joint + height - place);
}

const originOf = (joint: Mat4): Vec3 => joint.subarray(12, 15);
const found = new Float64Array(1);

/** By where the point lies between the planes across the rest curve. */
export function curvedMapping({ at: joints }: MatrixList): Mapping {
  const segments = joints.length - 1;
  let arc = 0;
  for (let joint = 0; joint < segments; joint++)
    arc += vec3.distance(originOf(joints[joint]), originOf(joints[joint + 1]));

  const planes = new Float64Array(4 * joints.length);
  const normal = createVector();
  for (const [index, joint] of joints.entries()) {
    vec3.scale(normal, vec3.normalize(normal, getAxis(normal, joint, Y)), segments / arc);
    planes.set([...normal, vec3.dot(normal, originOf(joint))], 4 * index);
  }

  // The first plane's band, in segments, is widest; the bands narrow to one segment at the search's last level.
  const widest = (0.222 * segments * vec3.distance(originOf(joints[0]), originOf(joints[segments]))) / arc;
  const lastLevel = Math.ceil(Math.log2(segments + 2)) - 1;
  const bands = Float64Array.from(tried, (_, level) => widest / Math.max(widest, 1) ** (level / lastLevel));

  return (point) => {
    const depth = search(found, planes, segments, point);
    let place = found[0];
    for (let level = depth - 1; level >= 0; level--) {
      place = smooth(place, tried[level], 1 - Math.abs(heights[tried[level]]) / bands[level]);
    }
    return within(place, segments);
  };
}
