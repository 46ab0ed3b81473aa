// A Python with `bpy` stands in for Blender through blender/launch_bpy.py, so it must take arguments as Blender does.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BLENDERS, scratchFolder } from "../support/blender.js";

test.each(BLENDERS)("%s runs scripts and expressions in the order given", (blender) => {
  const script = join(scratchFolder(), "second.py");
  writeFileSync(script, "print('step 2')");
  const steps = ["--python-expr", "print('step 1')", "--python", script, "--python-expr", "print('step 3')"];
  const output = execFileSync(blender, ["-b", "--factory-startup", ...steps], { encoding: "utf8" });
  expect(output.match(/step \d/g)).toEqual(["step 1", "step 2", "step 3"]);
});
