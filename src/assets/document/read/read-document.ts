import { isRecord } from "../../../../schemas/bulk-checks.js";
import { documentSchema, FORMAT, type RigDocument } from "../../../../schemas/document.js";
import type { Limits } from "../../../../schemas/limits.js";
import { armatureSchema } from "../../../../schemas/objects.js";
import { foldSpelling } from "../../../../schemas/options.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { Refusal, refuse, refuseIfBroken } from "../../../core/issues/refusal.js";
import { putWFirst } from "../../../core/math/transform.js";
import { hangFromTails } from "./bone-parents.js";
import { settleMatrixOrder } from "./matrices.js";
import { intendedKey } from "./misspelling.js";
import { unpackPoses } from "./packed-poses.js";
import { Reading } from "./reading.js";
import { fieldOf, readerFor } from "./schema-reader.js";
import { adoptWeightNames } from "./weights.js";

interface ReadDocument {
  readonly document: RigDocument;
  /** As the user wrote them; the canonical document's are always w first. */
  readonly quaternionOrder: "wxyz" | "xyzw";
  readonly matrixOrder: "row" | "column" | undefined;
  /** Whether canonical pointers can differ from the user's. */
  readonly respelled: boolean;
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

/** Checks a decoded value's shape, and gives it in the canonical spelling. The value is not changed. */
export function readDocument(value: unknown, issues: IssueList, limits: Limits): ReadDocument {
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
