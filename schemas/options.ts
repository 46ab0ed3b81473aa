// Options come as text from a query or a flag, and typed from the library. Each schema takes both, and its own output.
import { z } from "zod";
import { entryText, parseEntry, splitEntries } from "../src/core/issues/allow-entry.js";
import { CAUSES } from "../src/core/issues/causes.js";
import { CODES } from "../src/core/issues/codes.js";
import { amountOf, type Length, parseLength } from "../src/core/issues/lengths.js";
import { quote, suggestion } from "../src/core/issues/wording.js";
import { axesSchema } from "./document.js";
import { SPACES } from "./expected.js";
import { TARGETS } from "./targets.js";

/** Keys and enum values match without regard to letter case or underscores. */
export const foldSpelling = (text: string): string => text.toLowerCase().replaceAll("_", "");

export function numberOption<Schema extends z.ZodNumber>(schema: Schema): z.ZodType<z.output<Schema>> {
  const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;
  return z.preprocess((value) => (typeof value === "string" && DECIMAL.test(value) ? Number(value) : value), schema);
}

/** A number of world units, or text such as `5mm` or `0.3%`. `amount` says which numbers may stand in it. */
export function lengthOption(amount: z.ZodNumber): z.ZodType<Length> {
  const expected = "expected a distance such as 0.005, 5mm or 0.3%";
  const respell = (value: unknown): unknown => (typeof value === "string" ? (parseLength(value) ?? value) : value);
  const text = z.string().refine((value) => parseLength(value) && amount.safeParse(amountOf(value)).success, expected);
  return z.preprocess(respell, z.union([amount, text], expected));
}

const FLAG_WORDS = new Map<unknown, boolean>([
  ["", true],
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

export const flagOption: z.ZodType<boolean> = z.preprocess(
  (value) => FLAG_WORDS.get(String(value).toLowerCase()) ?? value,
  z.boolean(),
);

/** `error` words the refusal of a value, where listing the choices would not help. */
export function choiceOption<const Choice extends string>(
  choices: readonly Choice[],
  error?: (issue: { input?: unknown }) => string,
): z.ZodType<Choice> {
  const byFolded = new Map(choices.map((choice) => [foldSpelling(choice), choice]));
  const respell = (value: unknown): unknown =>
    (typeof value === "string" && byFolded.get(foldSpelling(value.trim()))) || value;
  return z.preprocess(respell, z.enum(choices, { error }));
}

/** Wording a fault costs far more than reading an item, and options are read on the service's main thread. */
const MOST_BAD_ITEMS = 20;

const idAsText = (value: unknown): unknown => (typeof value === "number" ? String(value) : value);

/** Text is split at commas. An array, which is what a repeated query key gives, is taken as it is. */
export function listOption<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  const itemsOf = (value: unknown): unknown => {
    const items = typeof value === "string" ? value.split(",").filter(Boolean) : [value].flat().map(idAsText);
    let [end, bad] = [0, 0];
    while (end < items.length && bad < MOST_BAD_ITEMS) if (!item.safeParse(items[end++]).success) bad++;
    return items.slice(0, end);
  };
  return z.preprocess(itemsOf, z.array(item));
}

/** No choice holds a comma, as a name may, so each of a repeated key's values can be a list too. */
function choicesOption<const Choice extends string>(
  choices: readonly Choice[],
  error?: (issue: { input?: unknown }) => string,
): z.ZodType<Choice[]> {
  const split = (item: unknown): unknown => (typeof item === "string" ? item.split(",").filter(Boolean) : item);
  return z.preprocess((value) => [value].flat().flatMap(split), listOption(choiceOption(choices, error)));
}

export const BONE_OUTPUTS = ["matrix", "matrix_world", "matrix_parent", "matrix_skin", "head", "tail"] as const;
export type BoneOutput = (typeof BONE_OUTPUTS)[number];
const OUTPUTS = [...BONE_OUTPUTS, "positions", "normals", "bounds"] as const;

export const actionOption = z.string().optional().describe("The name of an action or clip.");
const frameOption = numberOption(z.number()).optional().describe("May be fractional or negative.");
export const framesOption = z
  .union([z.string(), z.array(z.union([z.number(), z.string()]))], "expected text such as 1..60, or an array of frames")
  .optional()
  .describe("`1,2.5,7`, `1..60` or `1..60:0.5`, or a list of those. Default: each whole frame, and both ends.");

const outputShape = {
  outputs: choicesOption(OUTPUTS)
    .default(["matrix", "matrix_world", "positions"])
    .describe("What to compute for each bone and mesh."),
  space: choiceOption(SPACES).default("world").describe("The space of positions, normals and bounds."),
  layout: choiceOption(["named", "packed"]).default("named").describe("`packed` gives one flat array an output."),
};
export type OutputOptions = z.output<z.ZodObject<typeof outputShape>>;

/** A refusal leaves nothing to report on, so its code can be neither allowed nor denied. */
const REPORTED_CODES = Object.entries(CODES).flatMap(([code, { status }]) => (status === undefined ? [code] : []));
const ALLOWABLE = new Map([...REPORTED_CODES, ...Object.keys(CAUSES)].map((code) => [foldSpelling(code), code]));

function faultOfEntry(text: string): string | undefined {
  const { code, name, cap = 0 } = parseEntry(text);
  const given = code.toUpperCase();
  if (name === "") return "expected a name after the colon";
  if (code.includes("@") || amountOf(cap) === Infinity) return "expected a cap after @, such as @5mm or @count=3";
  if (ALLOWABLE.has(foldSpelling(code))) return undefined;
  if (Object.hasOwn(CODES, given)) return `${given} refuses a request, and cannot be allowed`;
  const hint = suggestion(given, ALLOWABLE.values()) || " A comma in a name is written \\,.";
  return `${quote(given)} is not a code or a cause.${hint} The list is in docs/codes.md`;
}

function respelledEntry(text: unknown): unknown {
  if (typeof text !== "string") return text;
  const entry = parseEntry(text);
  const code = ALLOWABLE.get(foldSpelling(entry.code));
  return code === undefined || amountOf(entry.cap ?? 0) === Infinity ? text : entryText({ ...entry, code });
}

const allowEntry = z.string().superRefine((text, context) => {
  const fault = faultOfEntry(text);
  if (fault) context.addIssue(fault);
});

const allowOption: z.ZodType<string[]> = z.preprocess(
  (value) => [value].flat().flatMap((item) => (typeof item === "string" ? splitEntries(item) : item)),
  listOption(z.preprocess(respelledEntry, allowEntry)),
);

function notDeniable({ input }: { input?: unknown }): string {
  const given = String(input).toUpperCase();
  const hint = suggestion(given, REPORTED_CODES);
  return `${quote(given)} is not the code of a warning.${hint} The list is in docs/codes.md`;
}

/** The options of the report, which every operation has. */
export const reportShape = {
  tolerance: lengthOption(z.number().min(0))
    .optional()
    .describe(
      "The largest distance that passes: `0.005`, `5mm` or `0.3%`. Default: 1e-4 of the rig's size, at least 1e-5.",
    ),
  allow: allowOption
    .optional()
    .describe(
      "Codes or causes to accept: `CODE` or `CODE:NAME`, with a cap such as `@5mm`, `@0.3%` or `@count=3`. A name may hold `*`.",
    ),
  deny: choicesOption(REPORTED_CODES, notDeniable)
    .optional()
    .describe("Codes of warnings to treat as errors, unless `allow` accepts them."),
  target: choiceOption(TARGETS).optional().describe("An engine to check against: what would it lose?"),
  max_bones: numberOption(z.int().min(1))
    .optional()
    .describe("The most bones that a model may have. Overrides `target`."),
  max_influences: numberOption(z.int().min(1))
    .optional()
    .describe("The most bones that may move one vertex. Overrides `target`."),
  strict: flagOption.default(false).describe("Refuse, with status 422, if the report is not ok."),
};
export type ReportOptions = z.output<z.ZodObject<typeof reportShape>>;

export const reconstructOptionsSchema = z.object({
  action: actionOption,
  frame: frameOption,
  ...outputShape,
  ...reportShape,
});

export const blendShape = {
  blend: z.string().optional().describe("A second action or clip, to mix into `action`."),
  blend_weight: numberOption(z.number().min(0).max(1))
    .optional()
    .describe("The second action's share. Default: 0.5, or 1 with `blend_bones` or `blend_fade`."),
  blend_bones: listOption(z.string())
    .optional()
    .describe("Mix only these bones, each with those below it: `Spine`, or with a weight, `Spine:0.5,Neck:0`."),
  blend_fade: z.string().optional().describe("`10..20`: the share rises from nothing over these frames."),
  blend_offset: numberOption(z.number()).optional().describe("Frames to add when reading the second action."),
};
export type BlendOptions = z.output<z.ZodObject<typeof blendShape>>;

export const sampleOptionsSchema = z.object({
  action: actionOption,
  frames: framesOption,
  ...blendShape,
  ...outputShape,
  ...reportShape,
});

const VERIFY_OUTPUTS = ["vertex_errors", "compared_positions"] as const;
export type VerifyOutput = (typeof VERIFY_OUTPUTS)[number];

/** The options of `verify` that say how to read an export. */
export const exportCheckShape = {
  clip: z.string().optional().describe("The export's clip to compare `action` with."),
  time_offset: numberOption(z.number()).optional().describe("Seconds to add to a frame's time in the export."),
  fps: numberOption(z.number().positive())
    .optional()
    .describe("The frames a second that the export was written at. Default: the rig's."),
  names: listOption(z.string().regex(/^[^=]+=./s, "expected the rig's name, =, and the export's"))
    .optional()
    .describe("Bones, meshes and actions that the export renames: `Hand.L=hand_l`, or with a star, `*=mixamorig:*`."),
  axes: axesSchema.optional().describe("The export's axes, in place of those that it declares, such as `x,-z,y`."),
  meters_per_unit: numberOption(z.number().min(1e-9).max(1e9))
    .optional()
    .describe("The export's unit, in place of the one that it declares. An SMD is taken to have the rig's."),
};

export const verifyOptionsSchema = z.object({
  action: actionOption,
  frame: frameOption,
  frames: framesOption,
  ...exportCheckShape,
  outputs: choicesOption(VERIFY_OUTPUTS)
    .optional()
    .describe("Values for each vertex of each compared pose, which come back in `poses`."),
  ...reportShape,
});
export type VerifyOptions = z.output<typeof verifyOptionsSchema>;

export const basisOptionsSchema = z.object(reportShape);

export const importOptionsSchema = z.object({
  fps: numberOption(z.number().positive())
    .optional()
    .describe("Frames a second. Default: an FBX's own, 24 for glTF, 30 for SMD."),
  ...reportShape,
});
