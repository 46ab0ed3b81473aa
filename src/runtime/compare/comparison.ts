import type { Report } from "../../../schemas/report.js";
import type { IssueDetails, IssueList } from "../../core/issues/issue-list.js";
import { lengthText } from "../../core/issues/lengths.js";
import { counted, figure, quote } from "../../core/issues/wording.js";
import { IDENTITY } from "../../core/math/matrix.js";
import { toDegrees } from "../../core/math/numbers.js";
import { atMoment, momentDetails } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import type { Reference, ReferenceBone, ReferenceMesh } from "../../core/model/reference.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Evaluator } from "../evaluate/evaluator.js";
import { boundsDistance, type MatrixDifference, pointsDifference, raise } from "./differences.js";
import { finite } from "./meter.js";
import { boneDifference, objectDifference, spaceToWorldOf } from "./pose-differences.js";
import type { Tolerances } from "./tolerances.js";

/** Names the parts that matter beside the whole distance, and so leaves out rounding. */
function describe(
  { position, rotation, scale, distance, flaw }: MatrixDifference,
  { rotationRadius, unit }: Tolerances,
): string {
  if (flaw === "not affine") return "is not affine: its last row is not 0, 0, 0, 1";
  const matters = (part: number): boolean => part > distance / 100;
  const parts = [
    matters(position) && `${lengthText(position, unit)} in position`,
    // Which axis a mirror reverses is a matter of choice, so there is no one angle.
    !flaw && matters(rotation * rotationRadius) && `${figure(toDegrees(rotation))}° in rotation`,
    matters(scale * rotationRadius) && `${figure(100 * scale)}% in scale`,
  ].filter(Boolean);
  const offBy = `off by ${parts.join(", ").replace(/, (?=[^,]*$)/, " and ")}`;
  if (flaw) return parts.length > 0 ? `is mirrored, and ${offBy}` : "is mirrored";
  return parts.length > 0 ? `is ${offBy}` : "differs in shear";
}

/**
 * How a player would see a bone that is wrong. A `skin` bone shows through the vertices that it or its children move.
 * A `socket` is there for a game to attach things to. A `control` only steers other bones in Blender.
 */
export type BoneRole = "skin" | "socket" | "control";

/** The largest differences in one pose. `worst` is the largest distance that the tolerance has judged. */
export type PoseErrors = Report["max_error"] & {
  worst: number;
  /** The same for the bones and objects alone, and for each of the rig's meshes. */
  skeleton: number;
  meshes: number[];
};

export const noErrors = (): Report["max_error"] => ({ position: 0, rotation: 0, scale: 0, vertex: 0 });

const noPoseErrors = (meshes: number): PoseErrors =>
  Object.assign(noErrors(), { worst: 0, skeleton: 0, meshes: new Array(meshes).fill(0) });

export function raiseErrors(largest: Report["max_error"], errors: Report["max_error"]): void {
  raise(largest, errors);
  largest.vertex = Math.max(largest.vertex, errors.vertex);
}

/** Compares references with an evaluator's results, one at a time, and keeps the totals. */
export class Comparison {
  readonly compared: Report["compared"] = { poses: 0, bones: 0, objects: 0, vertices: 0 };
  readonly maxError = noErrors();
  #errors = noPoseErrors(0);

  constructor(
    private readonly evaluator: Evaluator,
    readonly tolerances: Tolerances,
    private readonly issues: IssueList,
    /** With them, a bone's difference is an error only where a player could see it. */
    private readonly roles?: readonly BoneRole[],
  ) {}

  /** The evaluator already holds the pose to compare. */
  add(reference: Reference): PoseErrors {
    this.#errors = noPoseErrors(this.evaluator.rig.meshes.length);
    const values = reference.bones.length + reference.objects.length;
    const hasMeshValues = reference.meshes.some((mesh) => mesh.positions ?? mesh.normals ?? mesh.bounds);
    if (values > 0 || hasMeshValues) this.compared.poses++;
    for (const mesh of reference.meshes) this.#addMesh(mesh, reference);
    this.#addBones(reference, this.#errors.worst > this.tolerances.tolerance);
    this.#addObjects(reference);
    raiseErrors(this.maxError, this.#errors);
    return this.#errors;
  }

  /** Whether a distance is over the tolerance. */
  #judge(distance: number, moment: Moment): boolean {
    this.#errors.worst = Math.max(this.#errors.worst, finite(distance, moment));
    return distance > this.tolerances.tolerance;
  }

  #judgeMatrix(difference: MatrixDifference, moment: Moment): boolean {
    this.#errors.skeleton = Math.max(this.#errors.skeleton, difference.distance);
    raise(this.#errors, difference);
    return this.#judge(difference.distance, moment);
  }

  #details(error: number, moment: Moment, pointer: string | undefined): IssueDetails {
    return { pointer, ...momentDetails(moment), error, tolerance: this.tolerances.tolerance };
  }

  #addBones({ bones, moment }: Reference, verticesDiffer: boolean): void {
    const { skeleton } = this.evaluator.rig;
    const { pins } = this.evaluator.state;
    const worstOf = new Map<number, [ReferenceBone, MatrixDifference]>();
    const shows = (bone: number): boolean => {
      const role = this.roles?.[bone] ?? "socket";
      return role === "socket" || (role === "skin" && verticesDiffer);
    };
    const isCompared = new Uint8Array(skeleton.count);
    for (const given of bones) {
      const { bone } = given;
      const difference = boneDifference(this.evaluator, given, this.tolerances.rotationRadius);
      const isOver = difference.distance > this.tolerances.tolerance;
      if (!isOver || shows(bone)) this.#judgeMatrix(difference, moment);
      if (isOver && difference.distance > (worstOf.get(bone)?.[1].distance ?? 0))
        worstOf.set(bone, [given, difference]);
      // A bone whose expected pose stands in for it has been compared with itself.
      const hasStandIn = pins !== skeleton.pins && pins.get(bone) !== skeleton.pins.get(bone);
      if (!isCompared[bone] && !hasStandIn) this.compared.bones++;
      isCompared[bone] = 1;
    }
    if (worstOf.size === 0) return;

    // A difference starts at a bone unless its nearest compared ancestor differs too.
    const startOf = new Int32Array(skeleton.count);
    const chains = new Map<number, { count: number; error: number; shows: boolean }>();
    for (let bone = 0; bone < skeleton.count; bone++) {
      const inherited = startOf[skeleton.parents[bone]] ?? NONE;
      const mismatch = worstOf.get(bone);
      const follows = inherited !== NONE && mismatch?.[0].output !== "matrix_parent";
      startOf[bone] = !isCompared[bone] ? inherited : !mismatch ? NONE : follows ? inherited : bone;
      if (!mismatch) continue;
      const chain = chains.get(startOf[bone]) ?? { count: -1, error: 0, shows: false };
      chains.set(startOf[bone], {
        count: chain.count + 1,
        error: Math.max(chain.error, bone === startOf[bone] || shows(bone) ? mismatch[1].distance : 0),
        shows: chain.shows || shows(bone),
      });
    }
    for (const [bone, { count, error, shows: isSeen }] of chains) {
      const [{ output, pointer }, difference] = worstOf.get(bone) as [ReferenceBone, MatrixDifference];
      const { name } = skeleton.bones[bone];
      const below = count > 0 ? ` ${counted(count, "bone below it differs", "bones below it differ")} too.` : "";
      const message = `The ${output} of ${quote(name)}${atMoment(moment)} ${describe(difference, this.tolerances)}.${below}`;
      const details = { ...this.#details(error, moment, pointer), bone: name };
      if (isSeen) this.issues.add("POSE_MISMATCH", message, details, String(bone));
      else this.issues.add("POSE_MISMATCH", `${message} No vertex shows it.`, { ...details, severity: "warning" }, "");
    }
  }

  #addObjects({ objects, moment }: Reference): void {
    const { rig } = this.evaluator;
    for (const given of objects) {
      const { object, pointer } = given;
      const difference = objectDifference(this.evaluator, given, this.tolerances.rotationRadius);
      this.compared.objects++;
      if (!this.#judgeMatrix(difference, moment)) continue;
      const { name } = rig.objects[object];
      const message = `The object ${quote(name)}${atMoment(moment)} ${describe(difference, this.tolerances)}.`;
      const details = { ...this.#details(difference.distance, moment, pointer), object: name };
      this.issues.add("OBJECT_MISMATCH", message, details, name);
    }
  }

  #addMesh({ mesh, positions, normals, bounds, vertices, pointer }: ReferenceMesh, { moment, space }: Reference): void {
    if (!positions && !normals && !bounds) return;
    const { tolerance, rotationRadius, unit } = this.tolerances;
    const { name } = this.evaluator.rig.meshes[mesh];
    const skinned = this.evaluator.skin(mesh, space, normals !== undefined);
    const toWorld = spaceToWorldOf(this.evaluator, space, mesh);
    const report = (field: string, distance: number, vertex: number | undefined, what: () => string): void => {
      this.#errors.meshes[mesh] = Math.max(this.#errors.meshes[mesh], distance);
      if (!this.#judge(distance, moment)) return;
      const details = { ...this.#details(distance, moment, pointer && `${pointer}/${field}`), mesh: name, vertex };
      const message = `In ${quote(name)}${atMoment(moment)}, ${what()}.`;
      this.issues.add("VERTEX_MISMATCH", message, details, `${field} ${name}`);
    };

    this.compared.vertices += (positions ?? normals ?? []).length / 3;
    if (positions) {
      const { distance, worst, count } = pointsDifference(skinned.positions, positions, toWorld, tolerance, vertices);
      this.#errors.vertex = Math.max(this.#errors.vertex, distance);
      const what = (): string =>
        `${count} of ${positions.length / 3} vertices differ; vertex ${worst} is worst, off by ${lengthText(distance, unit)}`;
      report("positions", distance, worst, what);
    }
    if (normals && skinned.normals) {
      const angle = tolerance / rotationRadius;
      const { distance, worst, count } = pointsDifference(skinned.normals, normals, IDENTITY, angle, vertices);
      const what = (): string =>
        `${counted(count, "normal differs", "normals differ")}; that of vertex ${worst} by ${figure(distance)}`;
      report("normals", distance * rotationRadius, worst, what);
    }
    if (bounds) {
      const distance = boundsDistance(skinned.positions, bounds, toWorld);
      report("bounds", distance, undefined, () => `the bounds are off by ${lengthText(distance, unit)}`);
    }
  }
}
