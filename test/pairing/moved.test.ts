import { describe, expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { bones, box, clip, exported, findings, source, tipTrack, withKey } from "../support/boxes.js";

const SIDE = 9;

/** A bumpy sheet of quads, each split along the diagonal that `isFlipped` picks, in the order of `order`. */
function sheet({ move = (p: number[]) => p, isFlipped = (_: number) => false, reversed = false, x = 0 } = {}): any {
  const count = SIDE * SIDE;
  const place = (vertex: number) => (reversed ? count - 1 - vertex : vertex);
  const grid = Array.from({ length: count }, (_, at) => [place(at) % SIDE, Math.floor(place(at) / SIDE)]);
  const corners = Array.from({ length: count - SIDE }, (_, at) => at).filter((at) => at % SIDE < SIDE - 1);
  const quads = corners.map((at) => [at, at + 1, at + SIDE + 1, at + SIDE].map(place));
  return {
    name: "Body",
    positions: grid.flatMap(([i, j]) => move([x + i / 4, j / 4, 0.01 * Math.sin(i * i + 3 * j)])),
    triangles: quads.flatMap(([a, b, c, d], at) => (isFlipped(at) ? [b, c, d, b, d, a] : [a, b, c, a, c, d])),
    weights: grid.map(([, j]) => ({ Root: 1 - j / 8, Tip: j / 8 })),
  };
}

const isInPatch = ([x, y]: number[]) => x > 0.4 && x < 1.6 && y > 0.4 && y < 1.6;
const against = (...meshes: object[]) => verify(source({ meshes: [sheet()] }), { export: exported({ meshes }) });

describe("a vertex that has moved is compared with the one that it was", () => {
  test.each<[string, number[], object]>([
    ["out of the surface", [0, 0, 0.5], {}],
    ["along the surface, past its neighbours", [0.3, 0.4, 0], {}],
    ["in a mesh that has another order", [0.3, 0, 0.4], { reversed: true }],
    ["among quads that were split the other way", [0, 0.3, 0.4], { isFlipped: (at: number) => at % 3 === 0 }],
  ])("%s", async (_, shift, more) => {
    const move = (p: number[]) => (isInPatch(p) ? p.map((value, axis) => value + shift[axis]) : p);
    const report = await against(sheet({ move, ...more }));
    expect(findings(report)).toEqual(["error VERTEX_MISMATCH"]);
    expect(report.max_error.vertex).toBeCloseTo(0.5, 5);
    expect(report.issues[0].message).toContain("25 of 81 vertices");
  });

  test("in a loose part that moved as a whole", async () => {
    const withPart = (x: number) => {
      const [main, part] = [sheet(), sheet({ x })];
      const triangles = [...main.triangles, ...part.triangles.map((vertex: number) => vertex + SIDE * SIDE)];
      const weights = [...main.weights, ...part.weights];
      return { meshes: [{ name: "Body", positions: [...main.positions, ...part.positions], triangles, weights }] };
    };
    const report = await verify(source(withPart(3)), { export: exported(withPart(3.6)) });
    expect([findings(report), report.max_error.vertex]).toEqual([["error VERTEX_MISMATCH"], expect.closeTo(0.6, 5)]);
  });

  test("but not if faces around it are gone too", async () => {
    const mesh = sheet({ move: (p) => (isInPatch(p) ? p.with(2, 0.5) : p) });
    const triangles = mesh.triangles.toSpliced(6 * 24, 6 * 16);
    expect(findings(await against({ ...mesh, triangles }))).toContain("error VERTICES_MISSING");
  });
});

describe("an export may be bound in a pose", () => {
  // "Tip" has its head at Y = 1, and a quarter turn about X takes (x, 2, z) to (x, 1 - z, 1).
  const turned = { rotation_mode: "XYZ", rotation_euler: [Math.PI / 2, 0, 0] };
  const restTurned = [
    [1, 0, 0, 0],
    [0, 0, -1, 1],
    [0, 1, 0, 0],
    [0, 0, 0, 1],
  ];
  const posed = (positions: number[]) =>
    positions.map((value, at) => {
      const [, y, z] = positions.slice(at - (at % 3));
      return y > 0 ? [value, 1 - z + 0, y - 1][at % 3] : value;
    });
  const { shape_keys, ...mesh } = withKey(box());
  const reboundBox = {
    ...mesh,
    positions: posed(mesh.positions),
    shape_keys: shape_keys.map((key: any) => ({ ...key, positions: posed(key.positions) })),
  };
  const saved = source({ meshes: [withKey(box())], actions: [] }, bones(turned));

  test.each([
    ["that is the saved one, with the bones' axes", { matrix_local: restTurned }],
    ["that is the saved one, with the joints' axes reset", {}],
  ])("%s", async (_, tip) => {
    const report = await verify(saved, { export: exported({ meshes: [reboundBox], clips: [] }, bones(tip)) });
    expect([findings(report), report.coverage!.shape_keys]).toEqual([[], { total: 1, compared: 1 }]);
  });

  const unturn = { bone: "Tip", path: "rotation_quaternion", times: [0], values: [1, 0, 0, 0] };
  const played = (...tracks: object[]) =>
    verify(source({ meshes: [withKey(box())] }), {
      export: exported(
        { meshes: [reboundBox], clips: [clip("Slide", ...tracks)] },
        bones({ matrix_local: restTurned }),
      ),
    });

  test("that Blender never shows, if its clips undo it", async () => {
    expect(findings(await played(tipTrack(), unturn))).toEqual([]);
    expect(findings(await played(tipTrack()))).toContain("error VERTEX_MISMATCH");
  });
});
