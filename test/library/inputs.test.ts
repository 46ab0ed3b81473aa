import { expect, it } from "vitest";
import { convert, exportRig, reconstruct, sample, simplify, verify } from "../../src/index.js";
import { rejectionOf } from "../support/rejection.js";
import { lineCurve, refusalOf, rigOf, threeBones } from "../support/rigs.js";

const rig = rigOf(threeBones({ id: 7 }, { id: 8 }, { id: 9 }), {
  meshes: [{ name: "Skin", positions: [0, 2, 0], weights: [{ Tip: 1 }] }],
  actions: [
    {
      name: "Slide",
      fcurves: [
        lineCurve('pose.bones["Mid"].location', 0, [
          [1, 0],
          [3, 2],
        ]),
      ],
    },
  ],
});

it("refuses an empty list of frames", () => {
  expect(refusalOf(() => exportRig(rig, { frames: [] })).message).toContain("frames is an empty list");
  expect(refusalOf(() => sample(rig, { frames: [] })).code).toBe("INVALID_OPTION");
});

it("takes null for an option left out, 1 for a flag, and an id for a bone", () => {
  const { armature } = simplify(rig, { collapse: [9], keep: null, strict: 1 } as any);
  expect(armature.bones.map(({ name }) => name)).toEqual(["Root", "Mid"]);
});

it("verifies what exportRig returns", async () => {
  expect(await verify(rig, { export: exportRig(rig) })).toMatchObject({
    ok: true,
    compared: { poses: 3, vertices: 3 },
  });
});

it("points to toJson when JSON.stringify has spoilt a reply", () => {
  expect(refusalOf(() => reconstruct(JSON.stringify(convert(rig, { axes: "gltf" })))).message).toContain("Use toJson");
});

it.each<any>([null, "Slide", ["Slide"]])("refuses %j as options or settings", async (given) => {
  const message = (what) => `The ${what} must be an object, or be left out.`;
  expect(refusalOf(() => reconstruct(rig, given)).message).toBe(message("options"));
  expect(refusalOf(() => sample(rig, {}, given)).message).toBe(message("settings"));
  expect((await rejectionOf(verify(rig, given))).message).toBe(message("options"));
});
