// A setting that a later Blender gains could move a character without our knowing, and so pass a wrong export.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { constraintSchema, MODELLED_TYPES } from "../../schemas/constraints.js";
import { verify } from "../../src/index.js";
import { BLENDERS, repositoryPath, runBlender, scratchFolder } from "../support/blender.js";
import { boneAt, rigOf } from "../support/rigs.js";

type Listed = Record<"constraints" | "structs", Record<string, string[]>>;

/** Settings of modelled constraints that the document has no field for. */
const WITHOUT_EFFECT = ["active", "show_expanded", "set_inverse_pending"];

/** As `Struct.setting` and `Struct.setting=CHOICE`. */
function reviewedSettings(): Set<string> {
  const text = readFileSync(repositoryPath("test/blender/reviewed-settings.txt"), "utf8").replace(/^#.*/gm, "");
  const reviewed = new Set<string>();
  let [struct, setting] = ["", ""];
  for (const word of text.trim().split(/\s+/)) {
    if (word.startsWith("[")) struct = word.slice(1, -1);
    else if (word === word.toUpperCase()) reviewed.add(`${struct}.${setting}=${word}`);
    else {
      setting = word;
      reviewed.add(`${struct}.${setting}`);
    }
  }
  return reviewed;
}

function isInSchema(type: string, setting: string): boolean {
  const schema = constraintSchema.options.find((option) => option.safeParse({ type }).success);
  const [name, choice] = setting.split("=");
  return name in (schema?.shape ?? {}) && (!choice || constraintSchema.safeParse({ type, [name]: choice }).success);
}

test.each(BLENDERS)("%s has no setting that is neither modelled nor reported", async (blender) => {
  const output = join(scratchFolder(), "settings.json");
  await runBlender(repositoryPath("test/blender/properties.py"), [output], { blender });
  const { constraints, structs }: Listed = JSON.parse(readFileSync(output, "utf8"));
  const reviewed = reviewedSettings();
  const unknown = Object.entries(structs)
    .flatMap(([struct, settings]) => settings.map((setting) => `${struct}.${setting}`))
    .filter((setting) => !reviewed.has(setting));

  for (const [type, settings] of Object.entries(constraints)) {
    if (MODELLED_TYPES.has(type)) {
      const unread = settings.filter((each) => !isInSchema(type, each) && !WITHOUT_EFFECT.includes(each.split("=")[0]));
      unknown.push(...unread.map((setting) => `${type}.${setting}`));
    } else {
      const { issues } = await verify(rigOf([boneAt("A", 0, { constraints: [{ type }] })]));
      if (!issues.some(({ code }) => code === "UNSUPPORTED_FEATURE")) unknown.push(type);
    }
  }
  expect(Object.keys(constraints)).toEqual(expect.arrayContaining([...MODELLED_TYPES]));
  expect(unknown).toEqual([]);
});
