import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("the declarations take every form of a rig, and no misspelled one", { timeout: 120_000 }, () => {
  const tsc = ["node_modules/typescript/bin/tsc", "-p", "test/library/types"];
  expect(spawnSync(process.execPath, tsc, { encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 });
});

test("an option is declared under its description", () => {
  const declarations = readFileSync("dist/src/app/library/evaluate.d.ts", "utf8");
  expect(declarations).toMatch(/The name of an action or clip\. \*\/\s+action\?:/);
});
