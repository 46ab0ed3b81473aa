import { BONE_OUTPUTS, type BoneOutput, type OutputOptions } from "../../../schemas/options.js";
import type { BoneReply, MeshReply, PoseReply } from "../../../schemas/replies.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import { boundsOf } from "../../core/math/bounds.js";
import { createMatrix, toRows } from "../../core/math/matrix.js";
import { atMoment, momentDetails } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import { plainObjects, type Rig } from "../../core/model/rig.js";
import { needLength } from "../../core/model/skeleton.js";
import { type Evaluator, sharedEvaluator, sharedSkinEvaluator } from "../../runtime/evaluate/evaluator.js";
import { boneOutput, isPoint } from "../../runtime/pose/outputs.js";

const FLOAT32_MAX = 3.4028234e38;

/** The index of the first number that float32 cannot hold, or −1. */
function firstOverflow(numbers: Float32Array | Float64Array): number {
  for (let i = 0; i < numbers.length; i++) if (!(Math.abs(numbers[i]) <= FLOAT32_MAX)) return i;
  return -1;
}

function overflow(what: string, moment: Moment): never {
  return refuse("NON_FINITE", `${what} overflows float32${atMoment(moment)}.`, momentDetails(moment));
}

const sizeOf = (output: BoneOutput): number => (isPoint(output) ? 3 : 16);

export const boneIdentity = ({ name, id }: { name: string; id?: number }): BoneReply =>
  id === undefined ? { name } : { name, id };

/** Evaluates moments of a rig into the shape of a reply. */
export class PoseWriter {
  readonly skinsMeshes: boolean;
  readonly #evaluator: Evaluator;
  readonly #boneOutputs: readonly BoneOutput[];
  readonly #packed: NonNullable<PoseReply["packed"]> = {};
  readonly #objects: readonly number[];
  readonly #value = createMatrix();

  constructor(
    private readonly rig: Rig,
    private readonly options: OutputOptions,
    issues: IssueList,
  ) {
    const { outputs, layout } = options;
    this.#objects = plainObjects(rig);
    this.#boneOutputs = BONE_OUTPUTS.filter((output) => outputs.includes(output));
    this.skinsMeshes = (["positions", "normals", "bounds"] as const).some((output) => outputs.includes(output));
    this.#evaluator = (this.#boneOutputs.length > 0 ? sharedEvaluator : sharedSkinEvaluator)(rig);
    for (const output of layout === "packed" ? this.#boneOutputs : []) {
      this.#packed[output] = new Float32Array(sizeOf(output) * rig.skeleton.count);
    }
    for (const bone of outputs.includes("tail") ? rig.skeleton.inDocumentOrder : [])
      needLength(rig.skeleton, bone, "tails", issues);
    for (const { name, normals, object } of outputs.includes("normals") ? rig.meshes : []) {
      const details = { pointer: rig.objects[object].pointer, mesh: name };
      if (!normals)
        issues.add("MISSING_NORMALS", `The mesh ${quote(name)} has no normals, so none are returned.`, details);
    }
  }

  /** The reply's typed arrays are overwritten by the next call on any writer of this rig. */
  write(moment: Moment): PoseReply {
    const { rig } = this;
    const pose = this.#evaluator.evaluate(moment);
    // It says what it would take to read it back as an expected pose.
    const reply: Partial<PoseReply> = {};
    const { action, frame } = momentDetails(moment);
    if (action !== undefined && rig.motions.size > 1) reply.action = action;
    if (frame !== undefined) reply.frame = frame;
    if (this.options.space !== "world") reply.space = this.options.space;
    if (this.options.layout === "packed") reply.packed = this.#packBones(moment);
    else reply.bones = Array.from(rig.skeleton.inDocumentOrder, (bone) => this.#writeBone(bone, moment));
    reply.objects = this.#objects.map((object) => {
      const { name } = rig.objects[object];
      if (firstOverflow(pose.objectToWorld.at[object]) >= 0) overflow(`The object ${quote(name)}`, moment);
      return { name, matrix_world: toRows(pose.objectToWorld.at[object]) };
    });
    reply.meshes = rig.meshes.map((_, mesh) => this.#writeMesh(mesh, moment));
    return reply as PoseReply;
  }

  #boneValue(bone: number, output: BoneOutput, moment: Moment): Float64Array {
    const value = boneOutput(this.#value, this.rig, this.#evaluator.pose, bone, output);
    if (firstOverflow(value) >= 0) overflow(`The ${output} of ${quote(this.rig.skeleton.bones[bone].name)}`, moment);
    return value;
  }

  #writeBone(bone: number, moment: Moment): BoneReply {
    const reply = boneIdentity(this.rig.skeleton.bones[bone]);
    for (const output of this.#boneOutputs) {
      const value = this.#boneValue(bone, output, moment);
      if (isPoint(output)) reply[output] = [value[0], value[1], value[2]];
      else reply[output] = toRows(value);
    }
    return reply;
  }

  #packBones(moment: Moment): PoseReply["packed"] {
    const { rig } = this;
    const { pose } = this.#evaluator;
    const { inDocumentOrder } = rig.skeleton;
    for (const output of this.#boneOutputs) {
      const packed = this.#packed[output] as Float32Array;
      const size = sizeOf(output);
      // A sum is finite only if all its terms are.
      let sum = 0;
      for (let position = 0; position < inDocumentOrder.length; position++) {
        const bone = inDocumentOrder[position];
        const value =
          output === "matrix" ? pose.boneToArmature.at[bone] : boneOutput(this.#value, rig, pose, bone, output);
        let ofBone = 0;
        for (let i = 0, at = size * position; i < size; i++, at++) {
          packed[at] = value[i];
          ofBone += packed[at];
        }
        sum += ofBone;
      }
      if (!Number.isFinite(sum)) for (const bone of inDocumentOrder) this.#boneValue(bone, output, moment);
    }
    return this.#packed;
  }

  #writeMesh(mesh: number, moment: Moment): MeshReply {
    const { outputs, space } = this.options;
    const reply: MeshReply = { name: this.rig.meshes[mesh].name };
    if (!this.skinsMeshes) return reply;
    const { positions, normals, surelyFinite } = this.#evaluator.skin(mesh, space, outputs.includes("normals"));
    const bad = surelyFinite ? -1 : Math.max(firstOverflow(positions), normals ? firstOverflow(normals) : -1);
    if (bad >= 0) overflow(`Vertex ${Math.floor(bad / 3)} of ${quote(reply.name)}`, moment);
    if (outputs.includes("positions")) reply.positions = positions;
    if (normals) reply.normals = normals;
    if (outputs.includes("bounds")) reply.bounds = boundsOf(positions);
    return reply;
  }
}
