import { NONE } from "../../../core/model/skeleton.js";
import type { LinearSystem } from "./linear-system.js";

const ALREADY_THERE = 1e-20;

/** The freedoms that a step would take past their limits. */
export class Stops {
  /** The largest change that a freedom was held at in this iteration. */
  largestChange = 0;
  readonly #system: LinearSystem;
  readonly #columns: Int32Array;
  readonly #changes: Float64Array;
  readonly #partners: Int32Array;
  #count = 0;

  constructor(system: LinearSystem) {
    this.#system = system;
    this.#columns = new Int32Array(system.step.length);
    this.#changes = new Float64Array(system.step.length);
    this.#partners = new Int32Array(system.step.length);
  }

  /** A freedom may go only as far as `change`. A swing's two freedoms are partners: they are held together. */
  add(column: number, change: number, partner = NONE, partnerChange = 0): void {
    this.#columns[this.#count++] = column;
    this.#changes[column] = change;
    this.#partners[column] = partner;
    if (partner !== NONE) this.#changes[partner] = partnerChange;
  }

  /** Holds those that are at their limit already, and the nearest of the others. False if there were none. */
  holdNearest(): boolean {
    if (this.#count === 0) return false;
    let nearest = NONE;
    let distance = Infinity;
    for (let i = 0; i < this.#count; i++) {
      const column = this.#columns[i];
      if (this.#system.held[column]) continue;
      const change = Math.abs(this.#changes[column]);
      if (!(change >= ALREADY_THERE)) this.#hold(column);
      else if (change <= distance) {
        nearest = column;
        distance = change;
      }
    }
    if (nearest !== NONE) {
      this.#hold(nearest);
      this.largestChange = Math.max(this.largestChange, distance);
    }
    this.#count = 0;
    return true;
  }

  /** Ends an iteration. */
  release(): void {
    const { held, columns } = this.#system;
    for (let column = 0; column < columns; column++) held[column] = 0;
    this.largestChange = 0;
    this.#count = 0;
  }

  #hold(column: number): void {
    const partner = this.#partners[column];
    this.#system.hold(column, this.#changes[column]);
    if (partner !== NONE) this.#system.hold(partner, this.#changes[partner]);
  }
}

/** A freedom that is one number between two limits: a hinge's angle, a twist, or a bone's length. */
export class Dial {
  /** NONE if it is locked. */
  column = NONE;
  value = 0;
  proposed = 0;
  min = -Infinity;
  max = Infinity;

  set(column: number, value: number): void {
    this.column = column;
    this.value = value;
    this.proposed = value;
  }

  propose(system: LinearSystem, stops: Stops): void {
    const { column } = this;
    if (column === NONE || system.held[column]) return;
    const wanted = this.value + system.step[column];
    this.proposed = Math.min(Math.max(wanted, this.min), this.max);
    if (wanted > this.max || wanted < this.min) stops.add(column, this.proposed - this.value);
  }

  accept(): void {
    this.value = this.proposed;
  }
}
