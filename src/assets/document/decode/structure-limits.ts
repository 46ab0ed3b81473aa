import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";

/** Parsed containers take many times the memory of their bytes, so they are counted before any is made. */
export function checkStructure(depth: number, containers: number, limits: Limits): void {
  if (depth > limits.nesting) refuse("LIMIT_EXCEEDED", `The body is nested more than ${limits.nesting} deep.`);
  if (containers > limits.containers) {
    refuse(
      "LIMIT_EXCEEDED",
      `The body has more than ${limits.containers} arrays and objects. Send positions flat and weights packed.`,
    );
  }
}
