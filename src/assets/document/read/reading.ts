import { isList, isRecord } from "../../../../schemas/bulk-checks.js";
import type { Limits } from "../../../../schemas/limits.js";
import type { PackedWeights } from "../../../../schemas/values.js";
import type { Code } from "../../../core/issues/codes.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { refuseIfBroken } from "../../../core/issues/refusal.js";
import { pointerTo, quote } from "../../../core/issues/wording.js";
import type { Rows } from "../../../core/math/matrix.js";

export { isRecord };

type Step = string | number;

/** Gives a value's canonical form, or undefined after recording a fault. */
export type Reader<Value = unknown> = (value: unknown, reading: Reading) => Value | undefined;

/** A matrix, read as if it were rows, whose order is decided once all have been seen. */
export interface MatrixSite {
  readonly rows: Rows;
  readonly written: "flat" | "nested" | "three-rows";
  readonly path: readonly Step[];
  readonly bone: string | undefined;
}

const MOST_FAULTS = 100;

/** One pass over a document: where it is, what it found wrong, and what it must come back to. */
export class Reading {
  /** In canonical keys and list positions. */
  readonly path: Step[] = [];
  /** The bone whose entry is being read. */
  bone: string | undefined;
  /** Whether a canonical path can differ from the one in the user's document. */
  respelled = false;
  /** Whether an unknown key is so near a known one that the document cannot be trusted to mean what it says. */
  hasMisspelling = false;
  readonly matrices: MatrixSite[] = [];
  readonly quaternions: number[][] = [];
  /** For weights that name their groups, the name behind each group number. */
  readonly weightNames = new Map<PackedWeights, string[]>();
  #faults = 0;

  constructor(
    readonly issues: IssueList,
    readonly limits: Limits,
  ) {}

  within<Value>(step: Step, reader: Reader<Value>, value: unknown): Value | undefined {
    this.path.push(step);
    const read = reader(value, this);
    this.path.pop();
    return read;
  }

  /** Records a fault at the current path, or `below` it. After many, reading stops. */
  fault(code: Code, cause: string, ...below: Step[]): undefined {
    const path = [...this.path, ...below];
    const owner = this.bone === undefined ? "" : ` (bone ${quote(this.bone)})`;
    const details = { pointer: pointerTo(path), bone: this.bone };
    const field = path.filter((step) => typeof step === "string").join("/");
    this.issues.add(code, `${fieldName(path)}${owner}: ${cause}.`, details, `${field} ${cause}`);
    if (++this.#faults < MOST_FAULTS) return undefined;
    this.issues.truncated = true;
    refuseIfBroken(this.issues);
  }

  invalid(expected: string, found: unknown, ...below: Step[]): undefined {
    return this.fault("INVALID_FIELD", `expected ${expected}, got ${describe(found)}`, ...below);
  }

  /** For a value that `isNumber` has turned down. */
  badNumber(found: unknown, ...below: Step[]): undefined {
    if (typeof found !== "number") return this.invalid("a number", found, ...below);
    const what = Number.isFinite(found) ? `${found} is beyond float32` : "the number is NaN or infinite";
    return this.fault("NON_FINITE", what, ...below);
  }
}

export function describe(value: unknown): string {
  if (isList(value)) return `a list of ${value.length}`;
  if (isRecord(value)) return "an object";
  return typeof value === "string" ? `the text ${quote(value)}` : value === undefined ? "nothing" : String(value);
}

export function fieldName(path: readonly Step[]): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
  return steps.join("").slice(1) || "The document";
}
