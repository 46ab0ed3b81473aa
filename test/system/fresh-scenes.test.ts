import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { BLENDERS } from "../support/blender.js";
import { failures, record, SUITES } from "../support/cases.js";

// SEED=… replays a failure; COUNT=… records more cases a suite.
const seed = process.env.SEED ?? randomBytes(4).toString("hex");
const count = Number(process.env.COUNT) || undefined;
console.log(`Recording fresh scenes with SEED=${seed}`);

describe.each(BLENDERS)("fresh scenes in %s", (blender) => {
  test.each(SUITES)("%s", async (suite) => {
    expect(await failures(await record(suite, { seed, blender, count })), `SEED=${seed}`).toEqual([]);
  });
});
