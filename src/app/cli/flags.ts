// The flags that commands share, and an operation's parts and options as arguments and flags of the same names.

import { type Command, InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import { SETTINGS_PART } from "../operations/export.js";
import type { Operation } from "../operations/operation.js";
import { type BlenderSettings, DEFAULT_TIMEOUT_SECONDS } from "./blender/run-blender.js";
import type { Shard } from "./check/pages.js";

/** Those of `init`, `check` and `build`. */
export interface ProjectFlags extends BlenderSettings {
  readonly workflow?: boolean;
  readonly force?: boolean;
  readonly accept?: boolean;
  readonly shard?: Shard;
  readonly jobs?: number;
  readonly cache?: string | false;
  readonly verbose?: boolean;
  readonly json?: boolean;
  readonly junit?: string;
  readonly markdown?: string;
  readonly html?: string;
}

export const CACHE_FOLDER = ".rigproof-cache";

interface Described {
  readonly type?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly string[];
  readonly items?: Described;
}

export function describedOptions(schema: z.ZodObject): [string, Described][] {
  const { properties = {} } = z.toJSONSchema(schema, { unrepresentable: "any" });
  return Object.entries(properties as Record<string, Described>);
}

const MOST_CHOICES_SHOWN = 12;

export function helpOf({
  description = "",
  default: byDefault = "",
  items,
  enum: choices = items?.enum,
}: Described): string {
  const showsChoices = choices && choices.length <= MOST_CHOICES_SHOWN;
  const among = showsChoices ? ` ${items ? "Any" : "One"} of: ${choices.join(", ")}.` : "";
  const fallback = byDefault === false || `${byDefault}` === "" ? "" : ` Default: ${byDefault}.`;
  return `${description}${among}${fallback}`;
}

/** A flag that is given twice becomes a list, as a repeated query key does. */
const collect = (value: string, earlier: string | string[] | undefined): string | string[] =>
  earlier === undefined ? value : [earlier, value].flat();

/** Adds the flags, and returns what reads their values back. `--max_error` may also be written `--max-error`. */
export function addFlags(command: Command, schema: z.ZodObject): () => Record<string, unknown> {
  const options = describedOptions(schema).flatMap(([name, described]) =>
    [...new Set([name, name.replaceAll("_", "-")])].map((spelling) => {
      const option = new Option(
        described.type === "boolean" ? `--${spelling}` : `--${spelling} <value>`,
        helpOf(described),
      );
      if (described.type !== "boolean") option.argParser(collect);
      command.addOption(option.hideHelp(spelling !== name));
      if (described.default === true) {
        command.addOption(new Option(`--no-${spelling}`, `Turn --${name} off.`).hideHelp(spelling !== name));
      }
      return option;
    }),
  );
  return () =>
    Object.fromEntries(options.map((option) => [option.name(), command.getOptionValue(option.attributeName())]));
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** A parser for a flag whose value is a number that the schema takes. */
export function numberFlag(schema: z.ZodNumber, expected: string): (text: string) => number {
  return (text) => {
    if (!schema.safeParse(Number(text)).success) throw new InvalidArgumentError(`Expected ${expected}.`);
    return Number(text);
  };
}

export function addBlenderFlags(command: Command): Command {
  return command
    .option("--blender <path>", "The Blender that opens a .blend file. By default, one is found for each file.")
    .option(
      "--blender-timeout <seconds>",
      `Stop Blender after this long on one file. Default: ${DEFAULT_TIMEOUT_SECONDS}.`,
      numberFlag(z.number().positive().max(1e6), "a number of seconds, above 0 and up to a million"),
    )
    .option("--trust-scripts", "Let a .blend file run its Python drivers and scripts, with all your rights.");
}

export const addArmatureFlag = (command: Command): Command =>
  command.option("--armature <name>", "The armature to take from a .blend file. By default, `verify` takes them all.");

/** Adds an argument for each part, and returns what reads each part's paths back. */
export function addParts(command: Command, { parts }: Operation): () => string[][] {
  for (const [index, { name, description, holds, optional, repeats }] of parts.entries()) {
    if (name === SETTINGS_PART.name) continue;
    // Only the last argument can take several paths.
    const isLast = index === parts.length - 1;
    const label = repeats && isLast ? `${name}...` : name;
    const more = holds === "rig" ? " It may be a .blend file, or - for standard input." : "";
    command.argument(optional ? `[${label}]` : `<${label}>`, `${description}${more}`);
    if (repeats && !isLast) command.option(`--${name} <file>`, `One more ${name}. It may be repeated.`, repeated);
  }
  return () =>
    parts.map(({ name }, index) => [command.processedArgs[index] ?? [], command.getOptionValue(name) ?? []].flat());
}
