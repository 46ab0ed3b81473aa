import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sample } from "../../src/index.js";
import { componentsInOrder } from "../../src/runtime/evaluate/components.js";
import { bone, copyLocation, keyed, posed } from "../support/constrained.js";
import { translation } from "../support/rigs.js";

const follower = (name, goal, rest = {}) => bone(name, [0, 0, 0], { constraints: [copyLocation(goal)], ...rest });
const cyclesOf = ({ issues }) => issues.filter(({ code }) => code === "DEPENDENCY_CYCLE").map(({ bones }) => bones);

test("two nodes share a component just when each reaches the other, and needs come first", () => {
  const graphs = fc
    .integer({ min: 1, max: 9 })
    .chain((n) => fc.array(fc.array(fc.nat(n - 1), { maxLength: 3 }), { minLength: n, maxLength: n }));
  const check = (needs) => {
    const reach = needs.map((_, node) => new Set([node]));
    for (const seen of reach) for (const node of seen) for (const need of needs[node]) seen.add(need);
    const components = componentsInOrder(needs);
    const place = (node) => components.findIndex((component) => component.includes(node));
    expect(components.flat().sort()).toEqual([...needs.keys()]);
    for (const [a, seen] of reach.entries()) {
      for (const b of seen) expect(Math.sign(place(a) - place(b))).toBe(reach[b].has(a) ? 0 : 1);
    }
  };
  fc.assert(fc.property(graphs, check), { seed: 1, numRuns: 300 });
});

describe("the order", () => {
  test("follows 20,000 bones that each need the next", async () => {
    const bones = Array.from({ length: 20_000 }, (_, i) => follower(`B${i}`, i + 1));
    const { heads, issues } = await posed({ bones: [...bones, bone("Last", [1, 2, 3])] });
    expect(heads.B0).toEqual([1, 2, 3]);
    expect(issues).toEqual([]);
  });

  test("places an object on a bone before a bone that aims at it", async () => {
    const { heads } = await posed({
      armature: {
        bones: [bone("A", [0, 0, 0], { constraints: [copyLocation("", { target: "Prop" })] }), bone("B", [3, 0, 0])],
      },
      objects: [{ name: "Prop", parent: "Armature", parent_bone: "B", location: [0, 0, 2] }],
    });
    expect(heads.A).toEqual([3, 1, 2]);
  });

  test("keeps a pin, whatever the constraints say", async () => {
    const pose = { matrix: translation(9, 0, 0) };
    const { heads } = await posed({ bones: [follower("C", "B"), follower("B", "A", { pose }), bone("A", [1, 1, 1])] });
    expect(heads).toMatchObject({ B: [9, 0, 0], C: [9, 0, 0] });
  });
});

describe("an IK chain", () => {
  // The goal is 2 from the root, so the chain ends up straight along X.
  const arm = (goal, more = [], ik = {}) => ({
    bones: [
      ...more,
      bone("Upper"),
      bone("Lower", [0, 1, 0], { parent: "Upper", constraints: [{ type: "IK", subtarget: "Goal", ...ik }] }),
      bone("Goal", [2, 0, 0], goal),
    ],
  });

  test("is solved before the bones that read it", async () => {
    const { heads } = await posed(arm({}, [follower("Marker", "Lower")]));
    expect(heads.Marker).toEqual(heads.Lower);
    expect(heads.Marker[0]).toBeCloseTo(1, 1);
  });

  test("may carry its own goal, which sees it unsolved", async () => {
    const result = await posed(arm({ parent: "Upper" }));
    expect(result.heads.Goal).toEqual([2, 0, 0]);
    expect(result.issues).toEqual([]);
  });

  test("may not carry a goal that is a chain itself", async () => {
    const constraints = [{ type: "IK", subtarget: "Far", chain_count: 1 }];
    const result = await posed(arm({ parent: "Upper", constraints }, [bone("Far", [5, 5, 5])]));
    expect(cyclesOf(result).map((bones) => bones.toSorted())).toEqual([["Goal", "Lower", "Upper"]]);
  });

  test("may not carry its pole", async () => {
    const result = await posed(arm({}, [bone("Pole", [0, 0, 1], { parent: "Lower" })], { pole_subtarget: "Pole" }));
    expect(cyclesOf(result).map((bones) => bones.toSorted())).toEqual([["Lower", "Pole", "Upper"]]);
  });
});

describe("a cycle", () => {
  const pair = (a = {}) => [follower("A", "B", a), follower("B", "A"), follower("Outside", "A")];

  test("is reported with its bones alone, and fails the report", async () => {
    const result = await posed({ bones: pair() });
    expect(cyclesOf(result)).toEqual([["A", "B"]]);
    expect(result.ok).toBe(false);
  });

  test("is broken by a pin, or by muting", async () => {
    expect((await posed({ bones: pair({ pose: { matrix: translation(1, 0, 0) } }) })).issues).toEqual([]);
    expect((await posed({ bones: pair({ constraints: [copyLocation("B", { mute: true })] }) })).issues).toEqual([]);
  });

  test("lets expected poses stand in", async () => {
    const expected = { bones: ["A", "B"].map((name) => ({ name, matrix: translation(4, 0, 0) })) };
    const { ok, heads } = await posed({ armature: { bones: pair() }, expected });
    expect([ok, heads.Outside]).toEqual([true, [4, 0, 0]]);
  });

  test("needs a B-Bone's handle to follow its curve, not just the bone", async () => {
    const withHandle = (use_bbone_shape) => {
      const constraints = [copyLocation("Bendy", { head_tail: 0.5, use_bbone_shape })];
      const handle = bone("Handle", [0, 0, 0], { parent: "Bendy", use_connect: true, constraints });
      return posed({ bones: [bone("Bendy", [0, 0, 0], { bbone_segments: 4 }), handle] });
    };
    expect(cyclesOf(await withHandle(false))).toEqual([]);
    expect(cyclesOf(await withHandle(true))).toEqual([["Handle"]]);
  });

  test("gives a frame the same pose, whatever came before", async () => {
    const adds = (name, goal) => bone(name, [1, 0, 0], { constraints: [copyLocation(goal, { use_offset: true })] });
    const document = {
      armature: { bones: [adds("A", "B"), adds("B", "A")] },
      actions: [keyed('pose.bones["A"].location', [1, 1], [2, 5])],
    };
    const lastOf = async (frames) => {
      let last = {};
      for await (const { bones } of await sample(document, { frames })) last = structuredClone(bones);
      return last;
    };
    expect(await lastOf([1, 2])).toEqual(await lastOf([2]));
  });
});
