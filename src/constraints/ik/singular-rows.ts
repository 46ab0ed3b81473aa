// A singular value decomposition for matrices with few rows, by Hestenes' one-sided rotations.
// It never squares the matrix, so the tiny singular values of an almost straight limb stay accurate.

const SQUARE_ENOUGH = 1e-24;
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
      for (let column = 0; column < columns; column++) {
        let sum = 0;
        for (let k = 0; k < rows; k++) sum += left[row * rows + k] * matrix[k * columns + column];
        scaledRight[row * columns + column] = sum;
      }
    }
    let sweeps = 1;
    while (this.#sweep() && sweeps < MOST_SWEEPS) sweeps++;
    return sweeps;
  }

  /** Turns each pair of rows square to each other; false if all of them already were. */
  #sweep(): boolean {
    const { left, scaledRight } = this;
    const rows = this.#rows;
    const columns = this.#columns;
    let turned = false;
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
        const tangent = ab / (half + (half < 0 ? -1 : 1) * Math.sqrt(half * half + ab * ab));
        const cosine = 1 / Math.sqrt(1 + tangent * tangent);
        rotateRows(scaledRight, columns, a, b, cosine, cosine * tangent);
        rotateRows(left, rows, a, b, cosine, cosine * tangent);
        turned = true;
      }
    }
    return turned;
  }
}
