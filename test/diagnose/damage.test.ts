// Random damage to one or two layers of a right export. It follows no known mistake, and its place is known.
import { describe, expect, test } from "vitest";
import type { CauseCode } from "../../src/core/issues/causes.js";
import { verify } from "../../src/index.js";
import { seeded } from "../support/gltf-scenes.js";
import { ACTIONS, BONES, fbxOfLimb, glbOfLimb, type Limb, limbOf, rigOfLimb } from "../support/limb.js";

type Random = () => number;

const SEEDS = [0, 1, 2, 3];

const below = (random: Random, count: number): number => Math.floor(random() * count);

/** Moves three numbers of a list by 0.05 to 0.15 each. */
function nudge(random: Random, list: number[], start = 0): void {
  for (let at = start; at < start + 3; at++) list[at] += (0.05 + 0.1 * random()) * (random() < 0.5 ? -1 : 1);
}

/** Three vertices in a row. */
function patchOf(random: Random, { weights }: Limb): number[] {
  const first = below(random, weights.length - 2);
  return [first, first + 1, first + 2];
}

/** Each damages the limb, and returns the details that its cause must have. */
const DAMAGES = {
  FRAME_RATE(limb, random) {
    const action = below(random, ACTIONS.length);
    limb.rates[action] *= 1.1 + 0.3 * random();
    return { actions: [ACTIONS[action]] };
  },
  PLACEMENT_DIFFERS(limb, random) {
    nudge(random, limb.location);
    return { objects: ["Armature"] };
  },
  MESH_DIFFERS(limb, random) {
    for (const vertex of patchOf(random, limb)) nudge(random, limb.positions, 3 * vertex);
    return { meshes: ["Body"] };
  },
  REST_POSE_DIFFERS(limb, random) {
    nudge(random, limb.heads[2]);
    limb.boundAt[2] = limb.heads[2];
    return { bones: ["Tip"] };
  },
  BINDS_DIFFER(limb, random) {
    const bone = below(random, BONES.length);
    nudge(random, limb.boundAt[bone]);
    return { bones: [BONES[bone]] };
  },
  WEIGHTS_DIFFER(limb, random) {
    for (const vertex of patchOf(random, limb)) {
      const painted = BONES.map(() => 0.1 + random());
      limb.weights[vertex] = painted.map((weight) => weight / (painted[0] + painted[1] + painted[2]));
    }
    return { meshes: ["Body"] };
  },
  KEYS_DIFFER(limb, random) {
    const [action, bone, first] = [below(random, ACTIONS.length), below(random, BONES.length), below(random, 12)];
    for (const angles of limb.angles[action][bone].slice(first, first + 4)) nudge(random, angles);
    return { actions: [ACTIONS[action]], bones: [BONES[bone]] };
  },
  SHAPE_KEY_MISMATCH(limb, random) {
    for (const vertex of patchOf(random, limb)) nudge(random, limb.bulge, 3 * vertex);
    return { meshes: ["Body"], shape_keys: ["Bulge"] };
  },
} satisfies Partial<Record<CauseCode, (limb: Limb, random: Random) => object>>;

type Layer = keyof typeof DAMAGES;

const CASES: Layer[][] = [
  ...(Object.keys(DAMAGES) as Layer[]).map((code) => [code]),
  ["KEYS_DIFFER", "WEIGHTS_DIFFER"],
  ["BINDS_DIFFER", "KEYS_DIFFER"],
  ["MESH_DIFFERS", "PLACEMENT_DIFFERS"],
];

describe.each([
  ["glTF", glbOfLimb],
  ["FBX", fbxOfLimb],
])("in %s", (_, write) => {
  test("the limb passes before it is damaged", async () => {
    const limb = limbOf(seeded(0));
    expect(await verify(rigOfLimb(limb), { export: await write(limb) })).toMatchObject({ ok: true, causes: [] });
  });

  test.each(CASES.map((codes) => ({ codes })))(
    "damage is located as $codes, and as nothing else",
    async ({ codes }) => {
      for (const seed of SEEDS) {
        const random = seeded(seed);
        const limb = limbOf(random);
        const damaged = structuredClone(limb);
        const wanted = codes.map((code) => ({ code, details: DAMAGES[code](damaged, random) }));
        const { causes, unexplained, tolerance } = await verify(rigOfLimb(limb), { export: await write(damaged) });
        expect(
          causes.toSorted((a, b) => a.code.localeCompare(b.code)),
          `seed ${seed}`,
        ).toMatchObject(wanted);
        expect(unexplained, `seed ${seed}`).toBeLessThanOrEqual(tolerance);
      }
    },
  );
});
