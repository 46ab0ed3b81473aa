// Minimises wᵀ G w over weights that are not negative, sum to 1, and of which only a few are not zero.

/** Solves for one vertex after another, with up to `size` candidates each. */
export class ConvexSolver {
  /** G, with rows of `size` numbers. It must be positive definite. */
  readonly gram: Float64Array;
  readonly #factor: Float64Array;
  readonly #solution: Float64Array;

  constructor(readonly size: number) {
    this.gram = new Float64Array(size * size);
    this.#factor = new Float64Array(size * size);
    this.#solution = new Float64Array(size);
  }

  /** Weights for the first `count` candidates. The one that is missed least is dropped until `most` are left. */
  solve(count: number, most: number): Float64Array {
    let kept = this.#withoutNegatives(Array.from({ length: count }, (_, i) => i));
    while (kept.length > most) {
      const choices = kept.map((dropped) => this.#withoutNegatives(kept.filter((i) => i !== dropped)));
      const costs = choices.map((choice) => this.#solveFor(choice));
      kept = choices[Math.max(0, costs.indexOf(Math.min(...costs)))];
    }
    this.#solveFor(kept);
    const weights = new Float64Array(count);
    for (const [i, candidate] of kept.entries()) weights[candidate] = this.#solution[i];
    return weights;
  }

  /** Drops the most negative candidate, in place, until none is negative. */
  #withoutNegatives(kept: number[]): number[] {
    while (kept.length > 1) {
      this.#solveFor(kept);
      let least = 0;
      for (let i = 1; i < kept.length; i++) if (this.#solution[i] < this.#solution[least]) least = i;
      if (this.#solution[least] > 0) break;
      kept.splice(least, 1);
    }
    return kept;
  }

  /** With only their sum fixed, the best weights are G⁻¹ 1, scaled. Solves by Cholesky's method, and returns wᵀ G w. */
  #solveFor(kept: readonly number[]): number {
    const { gram, size } = this;
    const factor = this.#factor;
    const x = this.#solution;
    for (let i = 0; i < kept.length; i++) {
      let rest = 1;
      for (let j = 0; j <= i; j++) {
        let sum = gram[size * kept[i] + kept[j]];
        for (let k = 0; k < j; k++) sum -= factor[size * i + k] * factor[size * j + k];
        factor[size * i + j] = j < i ? sum / factor[size * j + j] : Math.sqrt(sum);
        if (j < i) rest -= factor[size * i + j] * x[j];
      }
      x[i] = rest / factor[size * i + i];
    }
    let total = 0;
    for (let i = kept.length - 1; i >= 0; i--) {
      for (let j = i + 1; j < kept.length; j++) x[i] -= factor[size * j + i] * x[j];
      x[i] /= factor[size * i + i];
      total += x[i];
    }
    for (let i = 0; i < kept.length; i++) x[i] /= total;
    return 1 / total;
  }
}
