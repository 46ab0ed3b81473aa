import type { z } from "zod";
import { foldSpelling } from "../../../schemas/options.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { refuseIfBroken } from "../../core/issues/refusal.js";
import { expectation, quote, suggestion } from "../../core/issues/wording.js";

/** Checks options given as text or as typed values, and fills in the defaults. An unknown one is refused. */
export function parseOptions<Options>(schema: z.ZodObject & z.ZodType<Options>, given: object): Options {
  const issues = new IssueList();
  const known = Object.keys(schema.shape);
  const respelled: Record<string, unknown> = {};
  for (const [written, value] of Object.entries(given)) {
    // A query can hold thousands of wrong keys, and is read on the main thread.
    if (issues.truncated) break;
    const name = known.find((candidate) => foldSpelling(candidate) === foldSpelling(written.replaceAll("-", "")));
    if (value === undefined || value === null) continue;
    if (name === undefined) {
      const hint = suggestion(written, known) || ` The options are ${known.join(", ")}.`;
      issues.add("INVALID_OPTION", `There is no option ${quote(written)} here.${hint}`);
    } else if (name in respelled) issues.add("INVALID_OPTION", `The option ${name} is given twice.`);
    else respelled[name] = value;
  }
  const parsed = schema.safeParse(respelled);
  for (const { path, message } of parsed.error?.issues ?? []) {
    const [name, item] = [String(path[0]), path[1]];
    const value = respelled[name];
    const isRepeated = Array.isArray(value) && item === undefined && value.every((each) => typeof each === "string");
    const cause = isRepeated && value.length > 1 ? "it takes one value" : expectation(message);
    issues.add("INVALID_OPTION", `The option ${name} is ${quote(String(value))}: ${cause}.`);
  }
  refuseIfBroken(issues);
  return parsed.data as Options;
}
