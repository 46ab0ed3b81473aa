import { expect, test } from "vitest";
import { modelOf } from "../../viewer/data/model.js";
import { boneAt, rigOf } from "../support/rigs.js";

test.each([
  ["2.79", "NONE_LEGACY"],
  ["4.3.2", "NONE"],
  [undefined, "NONE"],
])("under Blender %s, use_inherit_scale off is shown as the %s that is evaluated", (blender_version, mode) => {
  const { bones } = modelOf(rigOf([boneAt("Root", 0, { use_inherit_scale: false })], { blender_version }));
  expect(bones[0].settings).toContainEqual(["inherit_scale", mode]);
});
