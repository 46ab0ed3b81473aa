import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { seeded } from "../support/gltf-scenes.js";
import { boneAt, rigOf } from "../support/rigs.js";

const random = seeded(1);
const positions = Array.from({ length: 3 * 20 }, random);
const tracks = [
  { bone: "Hand", path: "rotation_quaternion", times: [0, 0.2], values: [1, 0, 0, 0, 0.6, 0, 0.48, 0.64] },
];
const holding = (sword: object) =>
  rigOf([boneAt("Hand", 1)], {
    meshes: [{ name: "Sword", parent_bone: "Hand", positions, ...sword }],
    clips: [{ name: "Swing", tracks }],
  });
const causesWith = async (sword: object) => (await verify(holding({}), { export: holding(sword) })).causes;

test("a mesh at another place on its bone is named", async () => {
  const causes = await causesWith({ location: [0.2, 0.1, 0], rotation_euler: [0.5, 0, 1] });
  expect(causes).toMatchObject([{ code: "ATTACHMENT_OFFSET", details: { meshes: ["Sword"] } }]);
});

test("one that hangs from the head has that narrower cause first", async () => {
  expect((await causesWith({ location: [0, -1, 0] }))[0].code).toBe("ATTACHED_AT_HEAD");
});

test("one whose vertices are merely off is not misplaced", async () => {
  expect(await causesWith({ positions: positions.map((value) => value + 1.5e-3 * (random() - 0.5)) })).toMatchObject([
    { code: "MESH_DIFFERS" },
  ]);
});

test("one that stays behind is named as lost, and nothing else is", async () => {
  const causes = await causesWith({ parent_bone: undefined, location: [0, 2, 0] });
  expect(causes).toMatchObject([{ code: "ATTACHMENT_LOST", details: { meshes: ["Sword"] } }]);
});
