// Reads the long lists of numbers that make up most of a JSON body, from its bytes straight into typed arrays.
// It gives up at anything unusual, which JSON.parse and the readers then handle or report.
import type { PackedWeights } from "../../../../schemas/values.js";
import { CLOSE, COMMA, FLOAT32_MAX, NumberScanner, OPEN } from "./number-scanner.js";

export class NumberLists extends NumberScanner {
  /** `[1, 2, …]`, if there are at least `least`. */
  flat(start: number, least: number): Float64Array | undefined {
    if (!this.begin(start)) return undefined;
    do if (!this.number()) return undefined;
    while (this.take(COMMA));
    return this.take(CLOSE) && this.count >= least ? this.numbers.slice(0, this.count) : undefined;
  }

  /** `[[[group, weight], …], …]`, if it has from `least` to `most` arrays. */
  weights(start: number, least: number, most: number): PackedWeights | undefined {
    if (!this.begin(start)) return undefined;
    const counts: number[] = [];
    do {
      const before = this.count;
      if (!this.#pairs(most)) return undefined;
      counts.push((this.count - before) / 2);
    } while (this.take(COMMA));
    return this.take(CLOSE) && this.containers >= least ? this.#packWeights(counts) : undefined;
  }

  #pairs(most: number): boolean {
    if (!this.take(OPEN) || ++this.containers > most) return false;
    if (this.take(CLOSE)) return true;
    do {
      const isPair = this.take(OPEN) && this.number() && this.take(COMMA) && this.number() && this.take(CLOSE);
      if (!isPair || ++this.containers > most) return false;
    } while (this.take(COMMA));
    return this.take(CLOSE);
  }

  #packWeights(counts: number[]): PackedWeights | undefined {
    const groups = new Uint32Array(this.count / 2);
    const values = new Float64Array(groups.length);
    for (let i = 0; i < groups.length; i++) {
      groups[i] = this.numbers[2 * i];
      values[i] = this.numbers[2 * i + 1];
      if (groups[i] !== this.numbers[2 * i] || !(values[i] >= 0 && values[i] < FLOAT32_MAX)) return undefined;
    }
    return { counts: new Uint32Array(counts), groups, values };
  }
}
