// How the library's functions call a row of the table of operations.
import type { z } from "zod";
import { type Limits, limitsSchema } from "../../../schemas/limits.js";
import type { ReportOptions } from "../../../schemas/options.js";
import { RigHandle } from "../../assets/document/load.js";
import type { Parts } from "../../assets/document/parts.js";
import { refuse } from "../../core/issues/refusal.js";
import type { Outcome } from "../operations/operation.js";
import { parseOptions } from "../operations/options.js";
import { enforceStrict } from "../operations/problem.js";
import type { RigDocument } from "./input-types.js";

/** A rig document: parsed, as JSON text, as the bytes of a JSON or CBOR file, gzipped or not, or as `load` returns it. */
export type RigInput = RigDocument | string | Uint8Array | ArrayBuffer | RigHandle;

/** The options of a route, under the same names. The build adds their descriptions: see scripts/build-types.mjs. */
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

export const limitsOf = (settings: Settings): Limits =>
  parseOptions(limitsSchema, objectOf(objectOf(settings, "settings").limits ?? {}, "limits"));

/** An edited rig shares what the edit left alone with its source. Changing it must not change a loaded rig. */
function apartFromHandles(outcome: Outcome, parts: Parts): Outcome {
  if (outcome.kind !== "value" || !("armature" in outcome.value)) return outcome;
  const hasHandle = Object.values(parts).some((files) => files?.some(({ content }) => content instanceof RigHandle));
  return hasHandle ? { ...outcome, value: structuredClone(outcome.value) } : outcome;
}

/** Checks the options, runs the operation and applies `strict`. It is asynchronous only if the operation is. */
export function call<Options extends ReportOptions, Result extends Outcome | Promise<Outcome>>(
  operation: Row<Options, Result>,
  parts: Parts,
  given: object,
  settings: Settings,
): Result {
  const options = parseOptions<Options>(operation.options, objectOf(given, "options"));
  const limits = limitsOf(settings);
  const judge = (outcome: Outcome): Outcome => {
    if (options.strict) enforceStrict(outcome.kind === "series" ? outcome.series.report() : outcome.report, options);
    return apartFromHandles(outcome, parts);
  };
  const result: Outcome | Promise<Outcome> = operation.run(parts, options, limits);
  return (result instanceof Promise ? result.then(judge) : judge(result)) as Result;
}
