import type { Limits } from "../../../schemas/limits.js";
import { refuse } from "../../core/issues/refusal.js";

/** The sentence that ends a refusal for a limit. */
export const setBy = (setting: keyof Limits): string => ` RIGPROOF_${setting.toUpperCase()} sets that limit.`;

/** Counts what a file asks for against a limit, before it is allocated. */
export class Budget {
  spent = 0;

  /** `what` completes "The file has more than 100 …". */
  constructor(
    private readonly limit: number,
    private readonly what: string,
    private readonly setting?: keyof Limits,
  ) {}

  spend(amount: number): void {
    this.spent += amount;
    if (this.spent <= this.limit) return;
    refuse(
      "LIMIT_EXCEEDED",
      `The file has more than ${this.limit} ${this.what}.${this.setting ? setBy(this.setting) : ""}`,
    );
  }
}

/** What a document that is read from a file may grow to. One piece of the file can serve any number of nodes. */
export const documentBudgets = (limits: Limits): { bytes: Budget; vertices: Budget } => ({
  bytes: new Budget(limits.reply_bytes, "bytes of meshes and tracks as a rig", "reply_bytes"),
  vertices: new Budget(limits.vertices, "vertices", "vertices"),
});

/** About what the objects for one track weigh, and a vertex group's name and inverse bind. */
export const [BYTES_PER_TRACK, BYTES_PER_GROUP] = [256, 512];
