// A singular value decomposition for matrices with few rows, by Hestenes' one-sided rotations.
// It never squares the matrix, so the tiny singular values of an almost straight limb stay accurate.

/** Squared cosines between two rows. Each sweep squares them again, so one that starts below the second is the last. */
const SQUARE_ENOUGH = 1e-20;
const NEARLY_SQUARE = 1e-10;
const NEGLIGIBLE = 1e-28;
const MOST_SWEEPS = 30;

function rotateRows(matrix: Float64Array, width: number, a: number, b: number, cosine: number, sine: number): void {
  for (let i = a * width, j = b * width, end = i + width; i < end; i++, j++) {
    const first = matrix[i];
    const second = matrix[j];
    matrix[i] = cosine * first - sine * second;
    matrix[j] = sine * first + cosine * second;
  }
}

/** For `J = Σ σ u vᵀ`: row `i` of `left` is `u`, and row `i` of `scaledRight` is `σ v`. All are row-major. */
export class SingularRows {
  readonly left: Float64Array;
  readonly scaledRight: Float64Array;
  #rows = 0;
  #columns = 0;

  constructor(mostRows: number, mostColumns: number) {
    this.left = new Float64Array(mostRows * mostRows);
    this.scaledRight = new Float64Array(mostRows * mostColumns);
  }

  reset(rows: number, columns: number): void {
    this.#rows = rows;
    this.#columns = columns;
    this.left.fill(0, 0, rows * rows);
    for (let row = 0; row < rows; row++) this.left[row * rows + row] = 1;
  }

  /** Starts from the last matrix's `left`, which is close to this one's. Returns the number of sweeps. */
  decompose(matrix: Float64Array): number {
    const { left, scaledRight } = this;
    const rows = this.#rows;
    const columns = this.#columns;
    for (let row = 0; row < rows; row++) {
      // Rows come in threes.
      for (let k = 0; k < rows; k += 3) {
        const x = left[row * rows + k];
        const y = left[row * rows + k + 1];
        const z = left[row * rows + k + 2];
        for (let to = row * columns, from = k * columns, end = to + columns; to < end; to++, from++) {
          const sum = x * matrix[from] + y * matrix[from + columns] + z * matrix[from + 2 * columns];
          scaledRight[to] = k === 0 ? sum : scaledRight[to] + sum;
        }
      }
    }
    let sweeps = 1;
    while (this.#sweep() && sweeps < MOST_SWEEPS) sweeps++;
    return sweeps;
  }

  /** Turns each pair of rows square to each other; false if no further sweep is needed. */
  #sweep(): boolean {
    const { left, scaledRight } = this;
    const rows = this.#rows;
    const columns = this.#columns;
    let unfinished = false;
    for (let a = 0; a < rows; a++) {
      for (let b = a + 1; b < rows; b++) {
        let aa = 0;
        let bb = 0;
        let ab = 0;
        for (let i = a * columns, j = b * columns, end = i + columns; i < end; i++, j++) {
          aa += scaledRight[i] * scaledRight[i];
          bb += scaledRight[j] * scaledRight[j];
          ab += scaledRight[i] * scaledRight[j];
        }
        if (!(ab * ab > SQUARE_ENOUGH * aa * bb && aa > NEGLIGIBLE && bb > NEGLIGIBLE)) continue;
        const half = (bb - aa) / 2;
        const adjacent = half + (half < 0 ? -1 : 1) * Math.sqrt(half * half + ab * ab);
        const toUnit = 1 / Math.sqrt(adjacent * adjacent + ab * ab);
        rotateRows(scaledRight, columns, a, b, adjacent * toUnit, ab * toUnit);
        rotateRows(left, rows, a, b, adjacent * toUnit, ab * toUnit);
        unfinished ||= ab * ab > NEARLY_SQUARE * aa * bb;
      }
    }
    return unfinished;
  }
}
