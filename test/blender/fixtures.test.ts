import { expect, test } from "vitest";
import { failures, loadRecordings } from "../support/cases.js";

for (const recording of loadRecordings()) {
  test(`${recording.suite} matches Blender ${recording.blender_version}`, async () => {
    expect(recording.cases).not.toHaveLength(0);
    expect(await failures(recording)).toEqual([]);
  });
}
