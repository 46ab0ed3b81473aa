// How the library's functions call a row of the table of operations.
import type { z } from "zod";
import { type Limits, limitsSchema } from "../../schemas/limits.js";
import type { ReportOptions } from "../../schemas/options.js";
import type { Content, Parts } from "../document/parts.js";
import { refuse } from "../issues/refusal.js";
import type { Outcome } from "../operations/operation.js";
import { parseOptions } from "../operations/options.js";
import { enforceStrict } from "../operations/problem.js";

/** A rig document: parsed, as JSON text, or as the bytes of a JSON or CBOR file, gzipped or not. */
export type RigInput = Content;

/** The options of a route, under the same names. */
export type OptionsOf<Row extends { options: z.ZodType }> = Partial<z.output<Row["options"]>>;

/** What only the library has to set. */
export interface Settings {
  /** Limits to use in place of the defaults. */
  readonly limits?: Partial<Limits>;
}

interface Row<Options, Result> {
  readonly options: z.ZodObject & z.ZodType<Options>;
  run(parts: Parts, options: Options, limits: Limits): Result;
}

export const rigParts = (rig: RigInput): Parts => ({ rig: [{ content: rig }] });

/** For callers without a type checker. */
export function objectOf<Given extends object>(given: Given, what: string): Given {
  const isObject = typeof given === "object" && given !== null && !Array.isArray(given);
  return isObject ? given : refuse("INVALID_OPTION", `The ${what} must be an object, or be left out.`);
}

/** Checks the options, runs the operation and applies `strict`. It is asynchronous only if the operation is. */
export function call<Options extends ReportOptions, Result extends Outcome | Promise<Outcome>>(
  operation: Row<Options, Result>,
  parts: Parts,
  given: object,
  settings: Settings,
): Result {
  const options = parseOptions<Options>(operation.options, objectOf(given, "options"));
  const limits = parseOptions(limitsSchema, objectOf(objectOf(settings, "settings").limits ?? {}, "limits"));
  const judge = (outcome: Outcome): Outcome => {
    if (options.strict) enforceStrict(outcome.kind === "series" ? outcome.series.report() : outcome.report, options);
    return outcome;
  };
  const result: Outcome | Promise<Outcome> = operation.run(parts, options, limits);
  return (result instanceof Promise ? result.then(judge) : judge(result)) as Result;
}
