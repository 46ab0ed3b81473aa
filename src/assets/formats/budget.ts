import type { Limits } from "../../../schemas/limits.js";
import { refuse } from "../../core/issues/refusal.js";

/** The sentence that ends a refusal for a limit. */
export const setBy = (setting: keyof Limits): string => ` RIGPROOF_${setting.toUpperCase()} sets that limit.`;

/** Counts what a file asks for against a limit, before it is allocated. */
export class Budget {
  #spent = 0;

  /** `what` completes "The file has more than 100 …". */
  constructor(
    private readonly limit: number,
    private readonly what: string,
    private readonly setting?: keyof Limits,
  ) {}

  get spent(): number {
    return this.#spent;
  }

  spend(amount: number): void {
    this.#spent += amount;
    if (this.#spent <= this.limit) return;
    refuse(
      "LIMIT_EXCEEDED",
      `The file has more than ${this.limit} ${this.what}.${this.setting ? setBy(this.setting) : ""}`,
    );
  }
}
