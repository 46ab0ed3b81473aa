import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { parseOptions } from "../../src/app/operations/options.js";
import { OPERATIONS } from "../../src/app/operations/table.js";
import { exportRig } from "../../src/index.js";
import { ARM_TEXT } from "../support/http.js";

const CUFF = '{ "bones": [{ "name": "Fore", "rest": {} }] }';

test.each([
  ["verify", {}, { export: [{ name: "arm.glb", content: exportRig(ARM_TEXT).bytes }] }, "Comparing frames"],
  ["export", {}, {}, "Baking"],
  ["export", { max_error: 0.01 }, {}, "Dropping keys"],
  ["simplify", { max_bones: 1 }, {}, "Measuring the result"],
  ["convert", { axes: "unreal" }, {}, "Measuring the result"],
  ["merge", {}, { part: [{ content: CUFF }] }, "Measuring the result"],
])("%s with %j tells how far it has come", async (name, options, parts, wanted) => {
  const operation = OPERATIONS.find((each) => each.name === name)!;
  const shares: number[] = [];
  await operation.run(
    { rig: [{ content: ARM_TEXT }], ...parts },
    parseOptions(operation.options, options),
    DEFAULT_LIMITS,
    (step, done, total) => step === wanted && shares.push(done / total),
  );
  expect(Math.max(...shares)).toBeGreaterThan(0.8);
  expect(shares.filter((share) => !(share >= 0 && share <= 1))).toEqual([]);
});
