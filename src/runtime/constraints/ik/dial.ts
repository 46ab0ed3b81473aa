import { NONE } from "../../../core/model/skeleton.js";
import type { LinearSystem } from "./linear-system.js";
import type { Stops } from "./stops.js";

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
