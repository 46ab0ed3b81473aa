/** Hands out names that nothing else has, numbering them as Blender does. */
export class NamePool {
  readonly #taken: Set<string>;
  readonly #lastNumbers = new Map<string, number>();

  constructor(taken: Iterable<string> = []) {
    this.#taken = new Set(taken);
  }

  /** `wanted` if it is free, else the first free one of `wanted.001`, `wanted.002`, … */
  claim(wanted: string): string {
    let name = wanted;
    let number = this.#lastNumbers.get(wanted) ?? 0;
    while (this.#taken.has(name)) name = `${wanted}.${String(++number).padStart(3, "0")}`;
    this.#lastNumbers.set(wanted, number);
    this.#taken.add(name);
    return name;
  }
}
