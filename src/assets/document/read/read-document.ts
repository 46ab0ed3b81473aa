// From a decoded value to a document in its canonical form.
import { isRecord } from "../../../../schemas/bulk-checks.js";
import { documentSchema, FORMAT, type RigDocument } from "../../../../schemas/document.js";
import type { ExpectedBone } from "../../../../schemas/expected.js";
import type { Limits } from "../../../../schemas/limits.js";
import { armatureSchema } from "../../../../schemas/objects.js";
import { BONE_OUTPUTS, foldSpelling } from "../../../../schemas/options.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { Refusal, refuse, refuseIfBroken } from "../../../core/issues/refusal.js";
import { alongY, fromRows, IDENTITY, product, toRows } from "../../../core/math/matrix.js";
import { putWFirst } from "../../../core/math/transform.js";
import { BoneLookup } from "../../../core/model/skeleton.js";
import { isPoint } from "../../../runtime/pose/outputs.js";
import { settleMatrixOrder } from "./matrices.js";
import { intendedKey } from "./object-reader.js";
import { Reading } from "./reading.js";
import { fieldOf, readerFor } from "./schema-reader.js";
import { adoptWeightNames } from "./weights.js";

/** In the canonical form every object hangs from its bone's tail, so another point goes into its parent inverse. */
function hangFromTails({ armature, meshes = [], objects = [] }: RigDocument): void {
  let lookup: BoneLookup | undefined;
  for (const entry of [armature, ...meshes, ...objects]) {
    const { parent_bone, parent_bone_head_tail_factor: factor, matrix_parent_inverse: given } = entry;
    delete entry.parent_bone_head_tail_factor;
    if (factor === undefined || parent_bone === undefined) continue;
    lookup ??= new BoneLookup(armature.bones, (position) => position);
    const bone = armature.bones[lookup.find(parent_bone)];
    if (!bone || bone.use_relative_parent) continue;
    const pointToTail = alongY((factor - 1) * (bone.length ?? 0));
    entry.matrix_parent_inverse = toRows(product(pointToTail, given ? fromRows(given) : IDENTITY));
  }
}

/** An expected pose may be a reply with `layout=packed`, whose matrices are always column-major. */
function unpackPoses({ armature, expected = [] }: RigDocument, reading: Reading): void {
  for (const [index, pose] of expected.entries()) {
    const { packed } = pose;
    const outputs = BONE_OUTPUTS.filter((output) => packed?.[output]);
    delete pose.packed;
    if (outputs.length === 0) continue;
    if (pose.bones) reading.fault("INVALID_FIELD", "give bones or packed, not both", "expected", index);
    const bones = armature.bones.map(({ name, id }): ExpectedBone => ({ name, id }));
    for (const output of outputs) {
      const numbers = packed?.[output] ?? [];
      const size = isPoint(output) ? 3 : 16;
      if (numbers.length !== size * bones.length) {
        reading.invalid(`${size * bones.length} numbers, ${size} a bone`, numbers, "expected", index, "packed", output);
        continue;
      }
      for (const [position, bone] of bones.entries()) {
        const own = numbers.slice(size * position, size * (position + 1));
        if (isPoint(output)) bone[output] = [own[0], own[1], own[2]];
        else bone[output] = toRows(own);
      }
    }
    pose.bones = bones;
    reading.respelled = true;
  }
}

const ARMATURE_KEYS = Object.keys(armatureSchema.shape);
const FOLDED_ARMATURE_KEYS = new Set(ARMATURE_KEYS.map(foldSpelling));
const FOLDED_DOCUMENT_KEYS = new Set(Object.keys(documentSchema.shape).map(foldSpelling));

/** A misspelled key goes where the right one would, so that it is recognised there. */
function isOfArmature(key: string, written: object): boolean {
  if (FOLDED_DOCUMENT_KEYS.has(foldSpelling(key))) return false;
  return FOLDED_ARMATURE_KEYS.has(foldSpelling(key)) || intendedKey(key, ARMATURE_KEYS, written) !== undefined;
}

/** `{"bones": […]}` is a whole document, in which the armature's fields stand at the top. */
function withArmature(value: unknown): unknown {
  if (!isRecord(value) || fieldOf(value, "armature") !== undefined || fieldOf(value, "bones") === undefined)
    return value;
  const pick = (ofArmature: boolean): object =>
    Object.fromEntries(Object.entries(value).filter(([key]) => isOfArmature(key, value) === ofArmature));
  return { ...pick(false), armature: pick(true) };
}

function settleQuaternions(document: RigDocument, reading: Reading): void {
  reading.quaternions.forEach(putWFirst);
  for (const track of (document.clips ?? []).flatMap((clip) => clip.tracks)) {
    // The array may be the caller's own.
    if (track.path === "rotation_quaternion") track.values = putWFirst(track.values.slice());
  }
}

/**
 * Checks a decoded value's shape, and gives it in the canonical spelling. The value is not changed. The orders that
 * come with it are those that the user wrote, and `respelled` says whether its pointers can differ from the user's.
 */
export function readDocument(value: unknown, issues: IssueList, limits: Limits) {
  const format = fieldOf(value, "format");
  if (typeof format === "number" && format > FORMAT) {
    const message = `The document has format ${format}, and this release reads up to ${FORMAT}. Upgrade rigproof.`;
    refuse("UNSUPPORTED_FORMAT", message, { pointer: "/format" });
  }

  const reading = new Reading(issues, limits);
  const whole = withArmature(value);
  const document = readerFor(documentSchema)(whole, reading) as RigDocument;
  if (reading.hasMisspelling) throw new Refusal(issues.toArray());
  refuseIfBroken(issues);

  const { matrix_order, quaternion_order = "wxyz", ...coordinateSystem } = document.conventions ?? {};
  const matrixOrder = settleMatrixOrder(matrix_order, reading);
  unpackPoses(document, reading);
  refuseIfBroken(issues);
  if (quaternion_order === "xyzw") settleQuaternions(document, reading);
  if (document.conventions) document.conventions = coordinateSystem;
  hangFromTails(document);
  for (const mesh of document.meshes ?? []) {
    for (const geometry of [mesh, mesh.stack?.unmodified, mesh.stack?.applied]) {
      if (geometry) adoptWeightNames(geometry, reading);
    }
  }
  return { document, quaternionOrder: quaternion_order, matrixOrder, respelled: reading.respelled || whole !== value };
}
