// `$collisionjoints`, and the collision mesh that it names: one convex box for each part.
import { vec3 } from "gl-matrix";
import { createVector, pointAlongY, transformPoints } from "../../../core/math/matrix.js";
import { toDegrees } from "../../../core/math/numbers.js";
import { normalizeAll } from "../../../core/math/points.js";
import { NONE } from "../../../core/model/skeleton.js";
import { tolerancesOf } from "../../../runtime/compare/tolerances.js";
import type { BakedMesh, BakedScene } from "../../bake/scene.js";
import { wholly } from "../../bake/weights.js";
import type { Hitbox } from "../../hitboxes/hitboxes.js";
import { AXES } from "../../hitboxes/joint-limits.js";
import { boneWord, type QcModel } from "./model.js";

/** A ragdoll has up to 32 parts, or 24 in older versions of Source. One is kept for joining the others. */
export const MOST_BOXES = 23;

/** The baked skeleton is one tree, so its first bone is its root. */
export const ROOT = 0;

/** A flat box has no convex hull, so each is at least this share of the model's size thick. */
const LEAST_THICKNESS = 0.01;

/** Corner `i` is on the high side of axis `a` if bit `a` of `i` is set. Seen from outside, faces wind anticlockwise. */
const BOX_TRIANGLES = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
].flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);

type Part = Pick<Hitbox, "bone" | "min" | "max" | "limits">;

/** Source joins a part to the nearest one above it. Boxes with none would fall apart, so they get one between them. */
export function ragdollParts({ baked: { skeleton } }: QcModel, boxes: readonly Hitbox[]): readonly Part[] {
  const tops = boxes.filter(({ parent }) => parent === NONE);
  if (tops.length <= 1) return boxes;
  const centre: Part["min"] = [0, 0, 0];
  for (const { bone } of tops) {
    vec3.scaleAndAdd(centre, centre, pointAlongY(createVector(), skeleton.restToArmature.at[bone], 0), 1 / tops.length);
  }
  vec3.transformMat4(centre, centre, skeleton.armatureToRest.at[ROOT]);
  return [{ bone: ROOT, min: centre, max: centre, limits: null }, ...boxes];
}

/** The compiler finds a convex piece by its shared vertices, so each corner has one normal. */
function boxMesh({ baked }: QcModel, { bone, min, max }: Part): BakedMesh {
  const least = LEAST_THICKNESS * tolerancesOf(baked).size;
  const sides = Float32Array.from({ length: 24 }, (_, at) => (((at / 3) >> (at % 3)) & 1 ? 1 : -1));
  const positions = sides.map((side, at) => {
    const [low, high] = [min[at % 3], max[at % 3]];
    return (low + high + side * Math.max(high - low, least)) / 2;
  });
  const boneToWorld = baked.skeleton.restToArmature.at[bone];
  transformPoints(positions, positions, boneToWorld);
  transformPoints(sides, sides, boneToWorld.slice().fill(0, 12, 15));
  return {
    name: baked.skeleton.bones[bone].name,
    node: NONE,
    positions,
    normals: normalizeAll(sides),
    triangles: Uint32Array.from(BOX_TRIANGLES),
    materials: ["physics"],
    skin: wholly(baked.skeleton.documentIndex[bone], 8),
    preservesVolume: false,
    skinsAsSource: false,
    targets: [],
  };
}

export const collisionScene = (model: QcModel, parts: readonly Part[]): BakedScene => ({
  ...model.scene,
  meshes: parts.map((part) => boxMesh(model, part)),
});

const degrees = (radians: number): string =>
  (Math.round(100 * Math.max(-360, Math.min(360, toDegrees(radians)))) / 100).toFixed(2);

export function collisionLines(model: QcModel, [root, ...jointed]: readonly Part[], file: string): string[] {
  const constraints = jointed.flatMap(({ bone, limits }) =>
    limits
      ? AXES.map(
          (axis) =>
            `\t$jointconstrain ${boneWord(model, bone)} ${axis} limit ${degrees(limits[axis].min)} ${degrees(limits[axis].max)} 0.00`,
        )
      : [],
  );
  return [
    `$collisionjoints "${file}"`,
    "{",
    "\t$automass",
    `\t$rootbone ${boneWord(model, root.bone)}`,
    ...constraints,
    "}",
  ];
}
