import fc from "fast-check";
import { Matrix4 } from "three";
import { describe, expect, it } from "vitest";
import { reconstruct } from "../../src/index.js";
import { channels, posedBones, SEEDED } from "../support/arbitraries.js";
import { boneAt, expectClose, flat, rigOf, threeBones, translation } from "../support/rigs.js";

const three = (rows: unknown) => new Matrix4().fromArray(flat(rows)).transpose();
const matrices = (rig: object) => new Map(reconstruct(rig).bones!.map((bone) => [bone.name, bone.matrix]));

describe("any rig", () => {
  it("gives each bone the same pose in whatever order the bones come", () => {
    const shuffled = posedBones.chain((bones) =>
      fc.tuple(fc.constant(bones), fc.shuffledSubarray(bones, { minLength: bones.length })),
    );
    fc.assert(
      fc.property(shuffled, ([bones, reordered]) => {
        const posed = matrices(rigOf(reordered));
        expect([...posed.keys()]).toEqual(reordered.map((bone) => bone.name));
        expect(posed).toEqual(matrices(rigOf(bones)));
      }),
      SEEDED,
    );
  });

  it("stays at rest without a pose, whatever its flags", () => {
    fc.assert(
      fc.property(posedBones, (bones) => {
        const still = bones.map((bone) => ({ ...bone, matrix_basis: translation(0, 0, 0) }));
        for (const { matrix_skin } of reconstruct(rigOf(still), { outputs: ["matrix_skin"] }).bones!) {
          expectClose(matrix_skin, translation(0, 0, 0));
        }
      }),
      SEEDED,
    );
  });

  it("has outputs that agree with each other, by three.js's arithmetic", () => {
    fc.assert(
      fc.property(posedBones, channels, (bones, placement) => {
        const rig = { armature: { ...placement, bones }, objects: [{ name: "Origin", parent: "Armature" }] };
        const reply = reconstruct(rig, { outputs: ["matrix", "matrix_world", "matrix_parent", "head", "tail"] });
        for (const [index, bone] of reply.bones!.entries()) {
          const parent = reply.bones!.find(({ name }) => name === bones[index].parent);
          const inArmature = three(bone.matrix);
          const throughParent = three(parent?.matrix ?? translation(0, 0, 0)).multiply(three(bone.matrix_parent));
          expectClose(throughParent.elements, inArmature.elements);
          expectClose(
            three(reply.objects[0].matrix_world).multiply(inArmature).elements,
            three(bone.matrix_world).elements,
          );
          expectClose(bone.head, inArmature.elements.slice(12, 15));
          expectClose(bone.tail, inArmature.multiply(new Matrix4().makeTranslation(0, 0.5, 0)).elements.slice(12, 15));
        }
      }),
      SEEDED,
    );
  });
});

describe("worked by hand", () => {
  it("poses a chain 20,000 bones deep, listed from the tip", () => {
    const chain = Array.from({ length: 20_000 }, (_, id) => ({
      name: "Link",
      id,
      parent: id - 1,
      rest: { location: [0, 1, 0] },
      location: [0.5, 0, 0],
    }));
    const [tip] = reconstruct(rigOf(chain.reverse()), { outputs: ["head"] }).bones!;
    expect(tip).toEqual({ name: "Link", id: 19_999, head: [10_000, 20_000, 0] });
  });

  it("lets a pinned bone carry its child", () => {
    const posed = matrices(rigOf(threeBones({ location: [9, 9, 9] }, { pose: { matrix: translation(3, 0, 0) } })));
    expectClose(posed.get("Tip"), translation(3, 1, 0));
  });

  // The parent's rest turns X onto Y, and it is scaled by 2 along its own X.
  const turned = [
    [0, -1, 0, 0],
    [1, 0, 0, 0],
    [0, 0, 1, 0],
    [0, 0, 0, 1],
  ];
  const hinged = [
    boneAt("Parent", 0, { matrix_local: turned, scale: [2, 1, 1] }),
    boneAt("Child", 0, { parent: "Parent", use_inherit_rotation: false }),
  ];

  it.each([
    ["2.79", [2, 1, 1]],
    ["2.80.75", [2, 1, 1]],
    ["2.81", [1, 2, 1]],
    ["2.9", [1, 2, 1]],
    ["4.2.1 LTS", [1, 2, 1]],
  ])("scales a hinged child by the rule of Blender %s", (blender_version, diagonal) => {
    const child = matrices(rigOf(hinged, { blender_version })).get("Child")!;
    expectClose([child[0][0], child[1][1], child[2][2]], diagonal);
  });

  it("says that it assumed a version only where that matters", () => {
    const assumed = (rig: object) =>
      reconstruct(rig).verification.issues.some(({ code }) => code === "VERSION_ASSUMED");
    expect(assumed(rigOf(hinged))).toBe(true);
    expect(assumed(rigOf(hinged, { blender_version: "4.3" }))).toBe(false);
    expect(assumed(rigOf(threeBones({ scale: [2, 1, 1] })))).toBe(false);
  });

  it("packs bones column-major, in the request's order", () => {
    const { packed, bones } = reconstruct(rigOf(threeBones().reverse()), {
      layout: "packed",
      outputs: ["matrix", "tail"],
    });
    expect(bones).toBeUndefined();
    expect(flat(packed!.matrix).slice(0, 16)).toEqual([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1]);
    expect(flat(packed!.tail)).toEqual([0, 3, 0, 0, 2, 0, 0, 1, 0]);
  });
});
