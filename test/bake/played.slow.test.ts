// Default exports, as three.js plays them.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { exportRig, reconstruct, verify } from "../../src/index.js";
import { loadRecordings } from "../support/cases.js";
import { bendingRig, distanceApart, quarterTurn, strip, validGlb, vertexError, yUp } from "../support/exports.js";
import { codesOf, expectClose, lineCurve, rigOf, threeBones } from "../support/rigs.js";
import { loadInThree } from "../support/three-player.js";

const CHARACTER = JSON.parse(readFileSync(new URL("../../examples/character.json", import.meta.url), "utf8"));

/** The furthest that three.js puts a vertex from where the rig has it, on these frames of each action. */
async function errorInThree(rig: any, bytes: Uint8Array, frames: number[]): Promise<number> {
  const poseAt = await loadInThree(bytes);
  const errors = rig.actions.flatMap(({ name }, clip) =>
    frames.flatMap((frame) => {
      const played = poseAt(clip, frame / (rig.fps ?? 24)).positions;
      const { meshes } = reconstruct(rig, { action: name, frame });
      return meshes.map((mesh) => distanceApart(played.get(mesh.name) ?? [], yUp(mesh.positions ?? [])));
    }),
  );
  return Math.max(...errors);
}

describe("three.js plays an export to Blender's own vertices", () => {
  const suites = ["animation", "bendy", "constraints", "constraint_rigs", "modifiers", "objects", "skin"];
  const recordings = loadRecordings().filter((each) => suites.includes(each.suite) && each.blender_version > "4");

  // Linear skinning squashes some of its vertices flat, where no morph target can move them. The report must say so.
  const FLATTENED = ["zero-volume-021"];

  test.each(recordings)("$suite", async ({ cases }) => {
    const poses = cases
      .flatMap(({ name, rig: { expected, ...rig } }: any) =>
        expected.slice(0, 3).map((pose) => ({ name, rig, ...pose })),
      )
      .filter(({ meshes }) => meshes?.some(({ positions }) => positions))
      .slice(0, 30);
    expect(poses.length).toBeGreaterThan(5);
    for (const { name, rig, action, frame, meshes } of poses) {
      // three.js draws, and so skins, only triangles.
      const drawn = rig.meshes.map(({ uvs, corner_normals, triangle_materials, stack, ...mesh }) => ({
        ...mesh,
        triangles: Array.from(mesh.positions, (_, corner) => Math.floor(corner / 3)),
      }));
      const only = action ? { action, frames: [frame], time_offset: -frame / (rig.fps ?? 24) } : {};
      const { bytes, verification } = await validGlb(
        { ...rig, meshes: drawn, actions: action ? rig.actions : [] },
        only,
      );
      const played = (await loadInThree(bytes))(action ? 0 : undefined).positions;
      for (const mesh of meshes.filter(({ positions }) => positions)) {
        const error = distanceApart(played.get(mesh.name) ?? [], yUp(mesh.positions.flat()));
        if (FLATTENED.includes(name)) expect([verification.ok, error > 5e-4], name).toEqual([false, true]);
        else expect(error, `${name}: ${mesh.name}`).toBeLessThan(5e-4);
      }
    }
  });
});

describe("correctives", () => {
  const elbow = (more: object = {}) => ({
    name: "Elbow",
    positions: [1, 1, 0, 0, 1, 1, -1, 1, 0],
    triangles: [0, 1, 2],
    weights: [{ Root: 1, Mid: 1 }, { Root: 1, Mid: 3 }, { Mid: 1 }],
    modifier: { use_deform_preserve_volume: true },
    ...more,
  });

  test.each([{}, { max_influences: 2 }])(
    "bring the example character within the tolerance, with %o",
    async (options) => {
      const { bytes, verification } = await validGlb(CHARACTER, options);
      expect([verification.ok, codesOf(verification).includes("CORRECTIVES_ADDED")]).toEqual([true, true]);
      expect(await errorInThree(CHARACTER, bytes, [4, 13])).toBeLessThan(verification.tolerance);
      expect((await verify(CHARACTER, { export: bytes })).ok).toBe(true);
    },
  );

  test("follow the mesh's own shape keys, and leave those keyed as they were", async () => {
    const { positions } = elbow();
    const shape_keys = [
      { name: "Basis", positions },
      { name: "rigproof_corrective_0", positions: positions.map((value) => 2 * value) },
    ];
    const swell = lineCurve(
      'key_blocks["rigproof_corrective_0"].value',
      0,
      [
        [0, 0],
        [4, 1],
      ],
      { object: "Elbow" },
    );
    const rig = bendingRig(threeBones(), elbow({ shape_keys }), {
      actions: [
        { name: "Bend", fcurves: [quarterTurn("Mid"), swell] },
        { name: "Swell", fcurves: [swell] },
      ],
    });
    const { bytes, json } = await validGlb(rig);
    expect(json.meshes[0].extras.targetNames.slice(0, 2)).toEqual([
      "rigproof_corrective_0",
      "rigproof_corrective_0.001",
    ]);
    expect(await errorInThree(rig, bytes, [0, 1, 2, 3, 4])).toBeLessThan(4e-4);
  });

  test("hold the document's own pose in a rig document", () => {
    const rig = rigOf(threeBones({}, { rotation_euler: [0, 0, Math.PI / 2] }), { meshes: [elbow()] });
    const { positions = [] } = reconstruct(exportRig(rig, { format: "json" })).meshes[0];
    expectClose(positions.slice(0, 3), [Math.SQRT1_2, 1 + Math.SQRT1_2, 0], 4e-4);
  });

  test("that are too few leave an error in the report, which max_error can accept", () => {
    const { verification } = exportRig(CHARACTER, { max_morphs: 2 });
    expect(verification).toMatchObject({ ok: false, issues: { 0: { code: "BOUND_EXCEEDED" } } });
    expect(exportRig(CHARACTER, { max_morphs: 2, max_error: 0.1 }).verification.ok).toBe(true);
  });
});

test("max_influences refits the weights that are left", () => {
  // "Tip" moves as "Mid" does, so the two together are half the weight. The heaviest two alone would make that 3 / 8.
  const mesh = { name: "M", positions: [1, 1, 0], weights: [{ Root: 0.5, Mid: 0.3, Tip: 0.2 }] };
  const { meshes, verification } = exportRig(bendingRig(threeBones(), mesh), {
    format: "json",
    max_influences: 2,
    max_morphs: 0,
  });
  expectClose(meshes?.[0].weights?.values, [0.5, 0.5], 1e-4);
  expect(verification.ok).toBe(true);
});

test("a rig far from the origin keeps its shape", async () => {
  const rig = bendingRig(
    threeBones(),
    strip({ parent: "Far", positions: [1.001, 0.5, 0, 1.003, 1.5, 0, 0, 2.507, 1] }),
  );
  rig.armature = { ...rig.armature, name: "Far", location: [300000.3, 0, 0] };
  const { bytes, verification } = await validGlb(rig);
  expect(verification).toMatchObject({ ok: true, max_error: { vertex: expect.closeTo(0, 5) } });
  const played = (await loadInThree(bytes))(0, 4 / 24).positions.get("Strip") ?? [];
  expectClose(
    played.map((value, i) => value - (i % 3 === 0 ? 300000.3 : 0)),
    yUp([1.001, 0.5, 0, -0.5, 2.003, 0, -1.507, 1, 1]),
    1e-5,
  );
});

describe("in a large rig", () => {
  const count = 24_000;
  const positions = Array.from({ length: 3 * count }, (_, i) => (i % 7) / 7);
  const twitch = lineCurve('pose.bones["Mid"].location', 0, [
    [0, 0],
    [500, 0],
    [501, 1],
    [502, 0],
    [999, 0],
  ]);
  const weights = {
    counts: 2,
    groups: Array(count).fill([0, 1]).flat(),
    values: Array(count).fill([0.75, 0.25]).flat(),
  };
  const rig = bendingRig(
    threeBones(),
    { name: "M", positions, weights },
    { actions: [{ name: "Twitch", fcurves: [twitch] }] },
  );

  test("poses whose joints prove the vertices right are not all skinned", () => {
    const { ok, compared } = exportRig(rig).verification;
    expect([ok, compared.poses, compared.vertices]).toEqual([true, 1000, 500 * count]);
  });

  test("the error of dropped keys is bounded on the poses that were not skinned too", () => {
    const sway = Array.from({ length: 1000 }, (_, frame) => [frame, Math.sin(frame / 20)]);
    const actions = [{ name: "Sway", fcurves: [lineCurve('pose.bones["Mid"].rotation_euler', 2, sway)] }];
    const { clips, verification } = exportRig({ ...rig, actions }, { format: "json", max_error: 0.002 });
    // The positions repeat after seven vertices, so those stand for all.
    const seven = { name: "M", positions: positions.slice(0, 21), weights: Array(7).fill({ Root: 0.75, Mid: 0.25 }) };
    const small = bendingRig(threeBones(), seven, { actions });
    const error = vertexError(small, { ...exportRig(small, { format: "json" }), clips });
    expect(verification.compared.vertices).toBeLessThan(1000 * count);
    expect(error).toBeLessThanOrEqual(verification.max_error.vertex);
    expect(verification.max_error.vertex).toBeLessThanOrEqual(0.002);
  });

  test("an error on one odd frame is still found", () => {
    const { max_error } = exportRig(rig, { max_influences: 1, max_morphs: 0 }).verification;
    expect(max_error.vertex).toBeCloseTo(0.25, 5);
  });
});
