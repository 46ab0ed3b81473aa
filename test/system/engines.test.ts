// Random exports and repairs, played in three.js and Babylon.js. Each target's verdict and error must be the engine's.
import { draco, quantize } from "@gltf-transform/functions";
import { describe, expect, test } from "vitest";
import { exportRig, type Report, repair, sample, verify } from "../../src/index.js";
import { loadInBabylon } from "../support/babylon-player.js";
import { dice } from "../support/character.js";
import { withPointers } from "../support/engines.js";
import { yUp } from "../support/exports.js";
import { editDocument, glbOf } from "../support/repairs.js";
import { boneAt, lineCurve, rigOf } from "../support/rigs.js";
import { loadInThree } from "../support/three-player.js";

const FIRST_SEED = Number(process.env.SEED ?? 1);
const [BONES, VERTICES, FPS] = [10, 30, 24];

/** A tree of bones under loose triangles with up to ten weights and a shape key. Frame 0 is the rest pose. */
function randomRig(seed: number) {
  const random = dice(seed);
  const spread = (reach: number) => reach * (2 * random() - 1);
  const bones = Array.from({ length: BONES }, (_, i) =>
    boneAt(`B${i}`, i / 4, i > 0 ? { parent: `B${Math.floor(i * random())}` } : {}),
  );
  const positions = Array.from({ length: VERTICES }, (_, i) => [spread(1), i / 10, spread(1)]).flat();
  const curve = (path: string, index: number, reach: number, more = {}) =>
    lineCurve(
      path,
      index,
      [
        [0, 0],
        [3, spread(reach)],
        [8, spread(reach)],
      ],
      more,
    );
  const mesh = {
    name: "Body",
    positions,
    triangles: [...Array(VERTICES).keys()],
    vertex_groups: bones.map(({ name }) => name),
    weights: Array.from({ length: VERTICES }, (_, vertex) =>
      Array.from({ length: 1 + (vertex % BONES) }, (_, i) => [(vertex + i) % BONES, 0.1 + random()]),
    ),
    modifier: { use_deform_preserve_volume: seed % 2 === 0 },
    shape_keys: [
      { name: "Basis", positions },
      { name: "Swell", positions: positions.map((value) => value + spread(0.1)), slider_min: -1 },
    ],
  };
  const fcurves = [
    curve('key_blocks["Swell"].value', 0, 1, { object: "Body" }),
    ...bones.flatMap(({ name }) =>
      [0, 1, 2].flatMap((axis) => [
        curve(`pose.bones["${name}"].rotation_euler`, axis, 0.5),
        curve(`pose.bones["${name}"].location`, axis, 0.1),
      ]),
    ),
  ];
  return rigOf(bones, { fps: FPS, meshes: [mesh], actions: [{ name: "Move", fcurves }] });
}

const ENGINES = {
  threejs: (glb: Uint8Array) => loadInThree(glb, true),
  babylon: loadInBabylon,
};
type Engine = keyof typeof ENGINES;

/** The furthest that the engine plays a vertex from the rig's, which is the nearest one at frame 0. */
async function errorIn(engine: Engine, rig: object, glb: Uint8Array): Promise<number> {
  const poseAt = await ENGINES[engine](glb);
  const pointsOf = (flat: number[]) => Array.from({ length: flat.length / 3 }, (_, i) => flat.slice(3 * i, 3 * i + 3));
  const apart = (a: number[], b: number[]) => Math.hypot(...a.map((value, axis) => value - b[axis]));
  let [partners, worst]: [number[] | undefined, number] = [undefined, 0];
  for (const { frame = 0, meshes } of sample(rig, { action: "Move", outputs: ["positions"] })) {
    const wanted = pointsOf(yUp(meshes[0].positions ?? []));
    const played = pointsOf([...poseAt(0, frame / FPS).positions.values()].flat());
    expect(played.length).toBeGreaterThanOrEqual(VERTICES);
    partners ??= played.map((point) => {
      const distances = wanted.map((each) => apart(point, each));
      return distances.indexOf(Math.min(...distances));
    });
    for (const [vertex, point] of played.entries()) worst = Math.max(worst, apart(point, wanted[partners[vertex]]));
  }
  return worst;
}

const plain = (rig: object, max_influences = BONES) => glbOf(rig, { max_influences, max_morphs: 0 });
const transformed = (glb: Uint8Array, transform) => editDocument(glb, (document) => document.transform(transform));

/** Files that were made with no thought of the engine. */
const FILES: Record<string, (rig: object) => Uint8Array | Promise<Uint8Array>> = {
  "the default export": (rig) => glbOf(rig),
  "every weight": (rig) => glbOf(rig, { max_influences: BONES }),
  "eight weights": (rig) => glbOf(rig, { max_influences: 8 }),
  "no correctives": (rig) => plain(rig, 4),
  "thinned keys": (rig) => glbOf(rig, { max_error: 0.05, quantize: true }),
  "pointers for every channel": (rig) => withPointers(glbOf(rig)),
  "pointers for the morph weights": (rig) => withPointers(glbOf(rig), ({ target }) => target.path === "weights"),
  "the lightest weights first": (rig) =>
    editDocument(glbOf(rig, { max_influences: 8 }), (document) => {
      const [primitive] = document.getRoot().listMeshes()[0].listPrimitives();
      const [joints, weights] = ["JOINTS", "WEIGHTS"].map((name) =>
        [0, 1].map((set) => primitive.getAttribute(`${name}_${set}`)!),
      );
      for (let vertex = 0; vertex < weights[1].getCount(); vertex++) {
        for (const [first, second] of weights[1].getElement(vertex, []).includes(0) ? [] : [joints, weights]) {
          const heavy = first.getElement(vertex, []);
          first.setElement(vertex, second.getElement(vertex, []));
          second.setElement(vertex, heavy);
        }
      }
    }),
};

function expectAgreement(report: Report, error: number): void {
  expect(report.ok).toBe(error <= report.tolerance);
  expect(Math.abs(report.max_error.vertex - error)).toBeLessThan(0.01 * error + 0.02 * report.tolerance);
}

describe.each(Object.keys(ENGINES) as Engine[])("in %s", (target) => {
  describe.each([0, 1, 2, 3].map((step) => FIRST_SEED + step))("rig %i", (seed) => {
    const rig = randomRig(seed);

    test.each(Object.keys(FILES))("verify agrees on a file with %s", async (name) => {
      const glb = await FILES[name](rig);
      expectAgreement(await verify(rig, { export: glb, target }), await errorIn(target, rig, glb));
    });

    test("an export for it passes", async () => {
      const { bytes, verification } = exportRig(rig, { target });
      expect(verification.ok).toBe(true);
      expectAgreement(verification, await errorIn(target, rig, bytes));
    });

    test.each([
      ["plain", () => plain(rig)],
      ["with pointers", () => withPointers(plain(rig))],
      ["quantised", () => transformed(plain(rig), quantize({ quantizePosition: 16 }))],
      // Here three.js cannot decode Draco, which it does in a worker.
      ...(target === "babylon" ? [["with Draco", () => transformed(plain(rig), draco({ method: "sequential" }))]] : []),
    ] as [string, () => Uint8Array][])("a repair for it passes: %s", async (_, make) => {
      const { bytes, verification } = await repair(rig, await make(), { target });
      expect(verification.issues.filter(({ severity }) => severity === "error")).toEqual([]);
      expectAgreement(verification, await errorIn(target, rig, bytes));
    });
  });
});
