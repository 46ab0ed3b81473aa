import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { BLENDERS } from "../support/blender.js";
import { failures, record } from "../support/cases.js";

test.each(BLENDERS)("an animated Rigify human is posed and skinned as in %s", async (blender) => {
  const recording = await record("_rigify", { seed: process.env.SEED ?? "rigify", blender });
  expect(await failures(recording)).toEqual([]);

  const { ok, compared, issues } = await verify(recording.cases[0].rig);
  expect(issues.filter(({ code }) => code === "UNSUPPORTED_FEATURE" || code === "DEPENDENCY_CYCLE")).toEqual([]);
  expect(compared.bones).toBeGreaterThan(5 * 600);
  expect(ok).toBe(true);
});
