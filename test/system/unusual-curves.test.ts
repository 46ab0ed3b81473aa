import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { BLENDERS } from "../support/blender.js";
import { record } from "../support/cases.js";

test.each(BLENDERS)("%s records poses for the Spline IK curves that it leaves out", async (blender) => {
  const { cases } = await record("_unusual_curves", { seed: "curves", blender });
  expect(cases).toHaveLength(8);
  for (const { name, rig } of cases) {
    const isKept = name.startsWith("wave_on_the_mesh");
    const report = await verify(rig);
    const standsIn = report.issues.some(({ code }) => code === "UNSUPPORTED_FEATURE");
    const isNoted = String(rig.left_out).includes("Spline IK curves were left out");
    expect({ name, ok: report.ok, standsIn, isNoted }).toEqual({ name, ok: true, standsIn: !isKept, isNoted: !isKept });
  }
});
