// rigproof.json: what `rigproof check` checks, and with which options.
import { z } from "zod";
import { exportOptionsSchema } from "./editing.js";
import { verifyOptionsSchema } from "./options.js";

export const PROJECT_FILE = "rigproof.json";
export const PROJECT_FORMAT = 1;

const pattern = z.string().min(1);
const patterns = z.union([pattern, z.array(pattern)], "expected a pattern, or a list of patterns");

const exportsSchema = z
  .union(
    [pattern, z.array(pattern), z.array(z.array(pattern))],
    "expected a pattern, a list of patterns, or a list of such lists",
  )
  .describe(
    "The files of a source's export, with {name}, {dir} and {subdir} for parts of its path. A list of lists gives several exports.",
  );
export type ExportPatterns = z.output<typeof exportsSchema>;

const assetOptionsSchema = z
  .strictObject(verifyOptionsSchema.omit({ outputs: true, strict: true }).shape)
  .describe("Options of `verify`. The entries of `allow` and `deny` add up; for the others, the narrowest rule wins.");
export type AssetOptions = z.output<typeof assetOptionsSchema>;

const { max_morphs, flatten, segments, deform_only } = exportOptionsSchema.shape;
const withoutDefault = <Value>(option: z.ZodDefault<z.ZodType<Value>>): z.ZodOptional<z.ZodType<Value>> =>
  option
    .unwrap()
    .optional()
    .describe(option.description ?? "");

const buildSchema = z
  .strictObject({
    max_morphs: withoutDefault(max_morphs),
    flatten: withoutDefault(flatten),
    segments: withoutDefault(segments),
    deform_only: withoutDefault(deform_only),
    exporter: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]))
      .optional()
      .describe("Options of Blender's own exporter."),
  })
  .describe("Options of `export`, for `rigproof build`. The narrowest rule wins.");

const ruleSchema = z.strictObject({
  exports: exportsSchema.optional(),
  armature: z.string().optional().describe("The one armature to take from a .blend file. Default: all."),
  options: assetOptionsSchema.optional(),
  build: buildSchema.optional(),
});
export type Rule = z.output<typeof ruleSchema>;

export const projectSchema = z
  .strictObject({
    $schema: z.string().optional(),
    format: z
      .literal(PROJECT_FORMAT, `expected ${PROJECT_FORMAT}; a later format needs a later rigproof`)
      .optional()
      .describe("The version of this file's format. Default: 1."),
    sources: patterns.optional().describe("Where the .blend files and rig documents are. Default: anywhere."),
    ignore: patterns.optional().describe("Files that are neither sources nor exports."),
    ...ruleSchema.omit({ armature: true }).shape,
    assets: z
      .record(z.string(), ruleSchema)
      .optional()
      .describe("Rules for some assets. A key is the path of a source or an export, or a pattern."),
  })
  .describe("The settings of `rigproof check`. Paths are relative to this file, with forward slashes.");
export type Project = z.output<typeof projectSchema>;
