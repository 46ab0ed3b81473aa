// Adds each option's description, which lives in its schema, to the library's declarations, so that editors show it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { OPERATIONS } from "../dist/src/app/operations/table.js";

const FOLDER = "dist/src/app/library";

function commentOf(schema) {
  const byDefault = schema instanceof z.ZodDefault ? `Default: \`${JSON.stringify(schema.def.defaultValue)}\`.` : "";
  const description = schema.description ?? schema.unwrap?.().description;
  return `/** ${[description, byDefault].filter(Boolean).join(" ").replaceAll("*/", "*\\/")} */`;
}

for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".d.ts"))) {
  const described = new Map();
  const text = readFileSync(`${FOLDER}/${file}`, "utf8").replace(/OptionsOf<typeof (\w+)Operation>/g, (type, name) => {
    const { shape } = OPERATIONS.find((operation) => operation.name === name).options;
    const fields = Object.keys(shape).map((key) => `    ${commentOf(shape[key])}\n    ${key}?: ${type}["${key}"];\n`);
    described.set(name, `type ${name}Options = {\n${fields.join("")}};\n`);
    return `${name}Options`;
  });
  writeFileSync(`${FOLDER}/${file}`, text + [...described.values()].join(""));
}
