import { refuse } from "../../core/issues/refusal.js";

/** Counts what a file asks for against a limit, before it is allocated. */
export class Budget {
  #spent = 0;

  /** `what` completes "The file has more than 100 …". */
  constructor(
    private readonly limit: number,
    private readonly what: string,
  ) {}

  get spent(): number {
    return this.#spent;
  }

  spend(amount: number): void {
    this.#spent += amount;
    if (this.#spent > this.limit) refuse("LIMIT_EXCEEDED", `The file has more than ${this.limit} ${this.what}.`);
  }
}
