import { expect, test } from "vitest";
import { modelOf } from "../../viewer/data/source.js";
import { boneAt } from "../support/rigs.js";

test.each([
  ["2.79", "NONE_LEGACY"],
  ["4.3.2", "NONE"],
  [undefined, "NONE"],
])("under Blender %s, use_inherit_scale off is shown as the %s that is evaluated", (blender_version, mode) => {
  const armature: any = { bones: [boneAt("Root", 0, { use_inherit_scale: false })], meshes: [], blender_version };
  const { bones } = modelOf([armature]);
  expect(bones[0].settings).toContainEqual(["inherit_scale", mode]);
});
