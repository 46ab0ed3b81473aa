// A rig's hitboxes with their joints' limits, measured over its motion.

import { quat, vec3 } from "gl-matrix";
import type { Bone } from "../../../schemas/bone.js";
import type { HitboxesReply, Stray } from "../../../schemas/hitboxes.js";
import { lengthText, type Unit } from "../../core/issues/lengths.js";
import { counted, figure, quote } from "../../core/issues/wording.js";
import { leastBy, sumOf } from "../../core/math/lists.js";
import { createMatrix, createMatrixList, createVector, invert } from "../../core/math/matrix.js";
import { createTransform, decompose } from "../../core/math/transform.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { nodeToWorld } from "../../runtime/compare/pose-differences.js";
import { unitOf } from "../../runtime/compare/tolerances.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { skinMatrix } from "../../runtime/pose/bone.js";
import { spread } from "../bake/plans.js";
import { type Box, type BoxFitting, boxIndices, fitBoxes } from "./fit-boxes.js";
import { type JointLimits, JointRange } from "./joint-limits.js";
import type { SkinPart } from "./skin.js";

const POSES_SAMPLED = 32;

/** Gives the largest angle by which one bone has turned against another, over a sample of the moments. */
export function turnMeter(rig: Rig, moments: readonly Moment[]): (bone: number, other: number) => number {
  const evaluator = new Evaluator(rig);
  const matrix = createMatrix();
  const rotations = spread(moments, POSES_SAMPLED).map((moment) => {
    const pose = evaluator.evaluate(moment);
    return rig.skeleton.bones.map(
      (_, bone) => decompose(createTransform(), skinMatrix(matrix, rig, pose, bone)).rotation,
    );
  });
  return (bone, other) => {
    const cosine = rotations.reduce((least, each) => Math.min(least, Math.abs(quat.dot(each[bone], each[other]))), 1);
    return 2 * Math.acos(cosine) || 0;
  };
}

const [point, nearest] = [createVector(), createVector()];

/**
 * Measures the pose that an evaluator holds. It gives the share of the vertices that lie more than `tolerance` outside,
 * and raises `worst`: the worst vertex of each box, and last, the worst of those that have no box.
 */
export function strayMeter(skin: readonly SkinPart[], boxes: readonly Box[], tolerance: number, worst: Stray[]) {
  const [boxToWorld, worldToBox] = [createMatrixList(boxes.length).at, createMatrixList(boxes.length).at];
  const indices = boxIndices(boxes);
  const ownBoxes = skin.map(({ bones }) => bones.map((bone) => indices.get(bone) ?? boxes.length));
  const distanceTo = (box: number): number => {
    const { min, max } = boxes[box];
    vec3.transformMat4(nearest, point, worldToBox[box]);
    for (let axis = 0; axis < 3; axis++) nearest[axis] = Math.min(Math.max(nearest[axis], min[axis]), max[axis]);
    vec3.transformMat4(nearest, nearest, boxToWorld[box]);
    return Math.sqrt(vec3.squaredDistance(nearest, point));
  };
  return (evaluator: Evaluator, { motion, frame }: Moment): number => {
    for (const [at, { bone }] of boxes.entries())
      invert(worldToBox[at], nodeToWorld(boxToWorld[at], evaluator.pose, bone));
    let strays = 0;
    for (const [part, { mesh }] of skin.entries()) {
      const { positions } = evaluator.skin(mesh.index, "world");
      for (let vertex = 0; vertex < mesh.vertexCount; vertex++) {
        const own = ownBoxes[part][vertex];
        vec3.set(point, positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
        // Most vertices are in their own box, so that is tried first.
        let distance = own < boxes.length ? distanceTo(own) : Infinity;
        for (let box = 0; box < boxes.length && distance > tolerance; box++)
          distance = Math.min(distance, distanceTo(box));
        if (!(distance > tolerance && distance < Infinity)) continue;
        strays++;
        if (distance > worst[own].distance)
          worst[own] = { distance, mesh: mesh.name, vertex, action: motion?.name, frame };
      }
    }
    return strays / (sumOf(skin, ({ mesh }) => mesh.vertexCount) || 1);
  };
}

export interface HitboxSettings extends Omit<BoxFitting, "turnBetween"> {
  readonly tolerance: number;
  /** A bone above all others. With it, a box without a parent gets limits too, relative to that bone. */
  readonly commonRoot?: number;
  /** The entry that declares a bone's limits. Default: the bone's own, which a baked rig no longer has. */
  readonly declaringBone?: (bone: number) => Bone | undefined;
  /** The bones whose X, Y and Z are the declaring bone's Y, Z and X. */
  readonly alongX?: ReadonlySet<number>;
  readonly progress?: Progress;
}

export interface Hitbox extends Box {
  readonly limits: JointLimits | null;
  readonly worst: Stray;
}

export interface Hitboxes {
  /** Parents first. */
  readonly boxes: readonly Hitbox[];
  readonly fit: HitboxesReply["fit"];
  readonly unit: Unit;
}

export function hitboxesOf(
  rig: Rig,
  skin: readonly SkinPart[],
  moments: readonly Moment[],
  settings: HitboxSettings,
): Hitboxes {
  const { skeleton } = rig;
  const { tolerance, progress, commonRoot = NONE, declaringBone = (bone) => skeleton.bones[bone] } = settings;
  const boxes = fitBoxes(rig, skin, { ...settings, turnBetween: turnMeter(rig, moments) });
  const ranges = boxes.map(({ bone, parent }) => {
    const above = parent === NONE ? commonRoot : parent;
    return above === NONE ? null : new JointRange(skeleton, bone, above);
  });
  const worst = Array.from({ length: boxes.length + 1 }, (): Stray => ({ distance: 0 }));
  const measure = strayMeter(skin, boxes, tolerance, worst);
  let outside = 0;
  const evaluator = new Evaluator(rig);
  const measured = boxes.length > 0 ? moments : [];
  for (const [index, moment] of measured.entries()) {
    const pose = evaluator.evaluate(moment);
    outside = Math.max(outside, measure(evaluator, moment));
    if (moment.motion) for (const range of ranges) range?.add(pose);
    progress?.("Measuring hitboxes", index + 1, measured.length);
  }
  return {
    boxes: boxes.map((box, index) => ({
      ...box,
      limits: ranges[index]?.limits(declaringBone(box.bone), settings.alongX?.has(box.bone)) ?? null,
      worst: worst[index],
    })),
    fit: { poses: measured.length, worst: leastBy(worst, ({ distance }) => -distance), outside },
    unit: unitOf(rig),
  };
}

/** A sentence on how well the boxes hold the skin. */
export function describeFit({ boxes, fit: { poses, worst, outside }, unit }: Hitboxes): string {
  const lead = `${counted(boxes.length, "hitbox was", "hitboxes were")} measured in ${counted(poses, "pose")}`;
  const { distance, mesh, vertex, action, frame } = worst;
  if (mesh === undefined) return `${lead}, and no vertex is outside.`;
  const when = action === undefined ? "" : ` in ${quote(action)} at frame ${frame}`;
  return `${lead}. Up to ${figure(100 * outside)}% of the vertices are outside, the furthest by ${lengthText(distance, unit)}: vertex ${vertex} of ${quote(mesh)}${when}.`;
}
