import { mat4 } from "gl-matrix";
import type { Space } from "../../schemas/expected.js";
import type { Report } from "../../schemas/report.js";
import type { Evaluator } from "../evaluate/evaluator.js";
import type { IssueDetails, IssueList } from "../issues/issue-list.js";
import { refuse } from "../issues/refusal.js";
import { counted, figure, quote } from "../issues/wording.js";
import { axisLength } from "../math/axes.js";
import { boundsOf } from "../math/bounds.js";
import { createMatrix, IDENTITY, type Mat4 } from "../math/matrix.js";
import type { Moment } from "../model/motion.js";
import type { Reference, ReferenceBone, ReferenceMesh } from "../model/reference.js";
import { ARMATURE } from "../model/rig.js";
import { NONE } from "../model/skeleton.js";
import { boneOutput, isPoint } from "../pose/outputs.js";
import { type MatrixDifference, matrixDifference, pointsDifference } from "./differences.js";
import type { Gauge } from "./gauge.js";

/** ` in "Walk" at frame 4`, or nothing for the document's own pose. */
export const atMoment = ({ motion, frame }: Moment): string =>
  motion ? ` in ${quote(motion.name)} at frame ${frame}` : "";

export const momentDetails = ({ motion, frame }: Moment): IssueDetails => ({ action: motion?.name, frame });

const describe = ({ position, rotation, scale }: MatrixDifference): string =>
  `${figure(position)} in position, ${figure((rotation * 180) / Math.PI)}° in rotation and ${figure(100 * scale)}% in scale`;

const longestAxis = (m: Mat4): number => Math.max(axisLength(m, 0), axisLength(m, 1), axisLength(m, 2));

const [actual, expected, toWorld, restToWorld] = [createMatrix(), createMatrix(), createMatrix(), createMatrix()];

/** Compares references with an evaluator's results, one at a time, and keeps the totals. */
export class Comparison {
  readonly compared: Report["compared"] = { poses: 0, bones: 0, objects: 0, vertices: 0 };
  readonly maxError: Report["max_error"] = { position: 0, rotation: 0, scale: 0, vertex: 0 };
  /** The largest distance that the tolerance has judged. */
  worst = 0;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly gauge: Gauge,
    private readonly issues: IssueList,
  ) {}

  /** The evaluator already holds the pose to compare. */
  add(reference: Reference): void {
    const values = reference.bones.length + reference.objects.length;
    const hasMeshValues = reference.meshes.some((mesh) => mesh.positions ?? mesh.normals ?? mesh.bounds);
    if (values > 0 || hasMeshValues) this.compared.poses++;
    this.#addBones(reference);
    this.#addObjects(reference);
    for (const mesh of reference.meshes) this.#addMesh(mesh, reference);
  }

  /** Whether a distance is over the tolerance. */
  #judge(distance: number, moment: Moment): boolean {
    if (!Number.isFinite(distance)) {
      refuse("NON_FINITE", `The rig's numbers overflow${atMoment(moment)}.`, momentDetails(moment));
    }
    this.worst = Math.max(this.worst, distance);
    return distance > this.gauge.tolerance;
  }

  #judgeMatrix(difference: MatrixDifference, moment: Moment): boolean {
    for (const part of ["position", "rotation", "scale"] as const) {
      this.maxError[part] = Math.max(this.maxError[part], difference[part]);
    }
    return this.#judge(difference.distance, moment);
  }

  #details(error: number, moment: Moment, pointer: string | undefined): IssueDetails {
    return { pointer, ...momentDetails(moment), error, tolerance: this.gauge.tolerance };
  }

  #boneDifference({ bone, output, value }: ReferenceBone): MatrixDifference {
    const { rig, pose } = this.evaluator;
    const armatureToWorld = pose.objectToWorld.at[ARMATURE];
    const rest = rig.skeleton.restToArmature.at[bone];
    boneOutput(actual, rig, pose, bone, output);
    if (isPoint(output)) {
      const { distance } = pointsDifference(actual, value, armatureToWorld, 0);
      return { position: distance, rotation: 0, scale: 0, distance };
    }

    // Both are carried into the world as the bone's own matrix, whichever output they are.
    const parent = rig.skeleton.parents[bone];
    if (output === "matrix_parent" && parent !== NONE) boneOutput(toWorld, rig, pose, parent, "matrix_world");
    else mat4.copy(toWorld, output === "matrix_world" ? IDENTITY : armatureToWorld);
    mat4.copy(expected, value);
    expected[3] = expected[7] = expected[11] = 0;
    expected[15] = 1;
    for (const matrix of [actual, expected]) {
      mat4.multiply(matrix, toWorld, matrix);
      if (output === "matrix_skin") mat4.multiply(matrix, matrix, rest);
    }
    mat4.multiply(restToWorld, armatureToWorld, rest);
    const difference = matrixDifference(actual, expected, longestAxis(restToWorld), this.gauge.lever);
    const notAffine = Math.hypot(value[3], value[7], value[11], value[15] - 1);
    difference.distance = Math.max(difference.distance, notAffine * this.gauge.lever);
    return difference;
  }

  #addBones({ bones, moment }: Reference): void {
    const { skeleton } = this.evaluator.rig;
    const { pins } = this.evaluator.state;
    const worstOf = new Map<number, [ReferenceBone, MatrixDifference] | undefined>();
    for (const given of bones) {
      const difference = this.#boneDifference(given);
      const earlier = worstOf.get(given.bone);
      const isWorse = this.#judgeMatrix(difference, moment) && difference.distance > (earlier?.[1].distance ?? 0);
      worstOf.set(given.bone, isWorse ? [given, difference] : earlier);
    }
    // A bone whose expected pose stands in for it has been compared with itself.
    for (const bone of worstOf.keys()) if (pins.get(bone) === skeleton.pins.get(bone)) this.compared.bones++;
    if (![...worstOf.values()].some(Boolean)) return;

    // A difference starts at a bone unless its nearest compared ancestor differs too.
    const startOf = new Int32Array(skeleton.count);
    const followers = new Map<number, number>();
    for (let bone = 0; bone < skeleton.count; bone++) {
      const inherited = startOf[skeleton.parents[bone]] ?? NONE;
      const mismatch = worstOf.get(bone);
      const follows = inherited !== NONE && mismatch?.[0].output !== "matrix_parent";
      startOf[bone] = !worstOf.has(bone) ? inherited : !mismatch ? NONE : follows ? inherited : bone;
      if (mismatch) followers.set(startOf[bone], (followers.get(startOf[bone]) ?? -1) + 1);
    }
    for (const [bone, count] of followers) {
      const [{ output, pointer }, difference] = worstOf.get(bone) as [ReferenceBone, MatrixDifference];
      const { name } = skeleton.bones[bone];
      const below = count > 0 ? ` ${counted(count, "bone below it differs", "bones below it differ")} too.` : "";
      const message = `The ${output} of ${quote(name)}${atMoment(moment)} is off by ${describe(difference)}.${below}`;
      const details = { ...this.#details(difference.distance, moment, pointer), bone: name };
      this.issues.add("POSE_MISMATCH", message, details, String(bone));
    }
  }

  #addObjects({ objects, moment }: Reference): void {
    const { rig, pose } = this.evaluator;
    for (const { object, objectToWorld, pointer } of objects) {
      const own = pose.objectToWorld.at[object];
      const difference = matrixDifference(own, objectToWorld, longestAxis(own), this.gauge.lever);
      this.compared.objects++;
      if (!this.#judgeMatrix(difference, moment)) continue;
      const { name } = rig.objects[object];
      const message = `The object ${quote(name)}${atMoment(moment)} is off by ${describe(difference)}.`;
      this.issues.add(
        "OBJECT_MISMATCH",
        message,
        { ...this.#details(difference.distance, moment, pointer), object: name },
        name,
      );
    }
  }

  #spaceToWorld(space: Space, mesh: number): Mat4 {
    const { rig, pose } = this.evaluator;
    return space === "world"
      ? IDENTITY
      : pose.objectToWorld.at[space === "armature" ? ARMATURE : rig.meshes[mesh].object];
  }

  #addMesh({ mesh, positions, normals, bounds, vertices, pointer }: ReferenceMesh, { moment, space }: Reference): void {
    if (!positions && !normals && !bounds) return;
    const { tolerance, lever } = this.gauge;
    const { name } = this.evaluator.rig.meshes[mesh];
    const skinned = this.evaluator.skin(mesh, space, normals !== undefined);
    const spaceToWorld = this.#spaceToWorld(space, mesh);
    const report = (field: string, what: string, distance: number, vertex?: number): void => {
      if (!this.#judge(distance, moment)) return;
      const details = { ...this.#details(distance, moment, pointer && `${pointer}/${field}`), mesh: name, vertex };
      this.issues.add("VERTEX_MISMATCH", `In ${quote(name)}${atMoment(moment)}, ${what}.`, details, `${field} ${name}`);
    };

    this.compared.vertices += (positions ?? normals ?? []).length / 3;
    if (positions) {
      const { distance, worst, count } = pointsDifference(
        skinned.positions,
        positions,
        spaceToWorld,
        tolerance,
        vertices,
      );
      this.maxError.vertex = Math.max(this.maxError.vertex, distance);
      const what = `${count} of ${positions.length / 3} vertices differ; vertex ${worst} is worst, off by ${figure(distance)}`;
      report("positions", what, distance, worst);
    }
    if (normals && skinned.normals) {
      const { distance, worst, count } = pointsDifference(
        skinned.normals,
        normals,
        IDENTITY,
        tolerance / lever,
        vertices,
      );
      const what = `${counted(count, "normal differs", "normals differ")}; that of vertex ${worst} by ${figure(distance)}`;
      report("normals", what, distance * lever, worst);
    }
    if (bounds) {
      const own = boundsOf(skinned.positions);
      const { distance } = pointsDifference(
        [...own.min, ...own.max],
        [...bounds.min, ...bounds.max],
        spaceToWorld,
        tolerance,
      );
      report("bounds", `the bounds are off by ${figure(distance)}`, distance);
    }
  }
}
