// One iteration's linear problem, `jacobian × step ≈ errors`: three rows a goal, and a column for each freedom.
// It is solved by selectively damped least squares (Buss and Kim, 2005), with Blender's constants.
import type { Vec3 } from "../../../core/math/matrix.js";
import { SingularRows } from "./singular-rows.js";

const LARGEST_STEP = Math.PI / 4;
const SMALLEST_SINGULAR_VALUE = 1e-10;
/** The part of each step that is taken. */
const RELAXATION = 0.8;

/** The summed lengths of `count / 3` vectors whose numbers lie `stride` apart. */
function summedLengths(values: Float64Array, start: number, stride: number, count: number): number {
  let sum = 0;
  for (let at = start, end = start + count * stride; at < end; at += 3 * stride) {
    const x = values[at];
    const y = values[at + stride];
    const z = values[at + 2 * stride];
    sum += Math.sqrt(x * x + y * y + z * z);
  }
  return sum;
}

export class LinearSystem {
  rows = 0;
  columns = 0;
  /** How far each freedom should move; 0 for one that is held. */
  readonly step: Float64Array;
  /** 1 for each freedom that rests at its limit until the iteration ends. */
  readonly held: Uint8Array;
  readonly #errors: Float64Array;
  readonly #jacobian: Float64Array;
  readonly #weights: Float64Array;
  readonly #rootWeights: Float64Array;
  /** How far a unit of each freedom moves the goals' ends, all told. */
  readonly #reach: Float64Array;
  readonly #parts: SingularRows;

  constructor(mostRows: number, mostColumns: number) {
    this.#errors = new Float64Array(mostRows);
    this.step = new Float64Array(mostColumns);
    this.held = new Uint8Array(mostColumns);
    this.#jacobian = new Float64Array(mostRows * mostColumns);
    this.#weights = new Float64Array(mostColumns);
    this.#rootWeights = new Float64Array(mostColumns);
    this.#reach = new Float64Array(mostColumns);
    this.#parts = new SingularRows(mostRows, mostColumns);
  }

  clear(): void {
    this.rows = 0;
    this.columns = 0;
  }

  /** Adds a freedom and returns its column. A stiffness counts for 0.99 at most. */
  addColumn(stiffness: number): number {
    const weight = 1 - Math.fround(Math.min(stiffness, 0.99));
    this.#weights[this.columns] = weight;
    this.#rootWeights[this.columns] = Math.sqrt(weight);
    return this.columns++;
  }

  /** Adds three rows and returns the first. */
  addRows(): number {
    this.rows += 3;
    return this.rows - 3;
  }

  /** Call once the rows and columns are known. */
  begin(): void {
    this.#jacobian.fill(0, 0, this.rows * this.columns);
    this.#parts.reset(this.rows, this.columns);
  }

  setError(row: number, error: Vec3, factor: number): void {
    for (let i = 0; i < 3; i++) this.#errors[row + i] = error[i] * factor;
  }

  /** Says how a freedom moves the goal whose rows start at `row`. */
  setEffect(row: number, column: number, effect: Vec3, factor: number): void {
    const { columns } = this;
    const weight = factor * this.#rootWeights[column];
    const at = row * columns + column;
    this.#jacobian[at] = effect[0] * weight;
    this.#jacobian[at + columns] = effect[1] * weight;
    this.#jacobian[at + 2 * columns] = effect[2] * weight;
  }

  /** Fixes a freedom's change, and leaves the rest of the error to the others. */
  hold(column: number, change: number): void {
    for (let row = 0, at = column; row < this.rows; row++, at += this.columns) {
      this.#errors[row] -= this.#jacobian[at] * change;
      this.#jacobian[at] = 0;
    }
    this.held[column] = 1;
  }

  /** Fills `step`, and returns roughly the number of operations that this took. */
  solve(): number {
    const { rows, columns, step } = this;
    const sweeps = this.#parts.decompose(this.#jacobian);
    for (let column = 0; column < columns; column++) {
      this.#reach[column] = summedLengths(this.#jacobian, column, columns, rows);
      step[column] = 0;
    }
    for (let direction = 0; direction < rows; direction++) this.#addDirection(direction);

    let largest = 0;
    for (let column = 0; column < columns; column++) largest = Math.max(largest, Math.abs(step[column]));
    if (largest > LARGEST_STEP) {
      for (let column = 0; column < columns; column++) step[column] *= LARGEST_STEP / (LARGEST_STEP + largest);
    }
    return rows * (columns + rows) * (rows * sweeps + 16);
  }

  /** Each singular direction is damped apart: the more the joints move to cancel each other, the less they may. */
  #addDirection(direction: number): void {
    const { rows, columns, step } = this;
    const { left, scaledRight } = this.#parts;
    const reach = this.#reach;
    const weights = this.#weights;
    const rootWeights = this.#rootWeights;
    const start = direction * columns;
    let squared = 0;
    let jointMotion = 0;
    let largest = 0;
    for (let column = 0; column < columns; column++) {
      const size = Math.abs(scaledRight[start + column]);
      squared += size * size;
      jointMotion += size * reach[column];
      if (size * rootWeights[column] > largest) largest = size * rootWeights[column];
    }
    if (!(squared > SMALLEST_SINGULAR_VALUE * SMALLEST_SINGULAR_VALUE)) return;

    let error = 0;
    for (let row = 0; row < rows; row++) error += left[direction * rows + row] * this.#errors[row];
    const amount = error / squared;
    const endMotion = summedLengths(left, direction * rows, 1, rows);
    const allowed = LARGEST_STEP * Math.min(1, (endMotion * squared) / jointMotion);
    const damping = Math.min(1, allowed / Math.abs(largest * amount));
    for (let column = 0; column < columns; column++) {
      // A freedom is slowed by the damping or by its own stiffness, whichever is more.
      const part = Math.min(damping, weights[column]);
      step[column] += RELAXATION * amount * part * scaledRight[start + column];
    }
  }
}
