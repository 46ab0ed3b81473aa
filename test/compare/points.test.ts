import { describe, expect, it } from "vitest";
import { IDENTITY } from "../../src/core/math/matrix.js";
import { pointsDifference } from "../../src/runtime/compare/differences.js";

/** Point `i` is at (i, 2i, 3i). */
const line = (count) => Array.from({ length: 3 * count }, (_, at) => Math.floor(at / 3) * (1 + (at % 3)));

// Float32 lists go to the SIMD kernel, and others to the plain loop. The sizes leave each remainder of four.
describe.each([Float32Array, Float64Array].flatMap((List) => [100, 101, 102, 103].map((size) => [size, List])))(
  "%i points in a %o",
  (size, List) => {
    const last = size - 1;

    it.each([0, 1, 50, last])("finds the worst at %i, and counts those over the tolerance", (vertex) => {
      const moved = List.from(line(size));
      moved[3 * vertex] += 2;
      moved[3 * vertex + 1] -= 3;
      moved[3 * vertex + 2] += 6;
      moved[3 * 7 + 2] += 1;
      moved[3 * 8] += 0.5;
      const each = new Float64Array(size);
      const found = pointsDifference(moved, List.from(line(size)), IDENTITY, 0.5, undefined, each);
      expect(found).toEqual({ distance: 7, worst: vertex, count: 2 });
      expect([each[vertex], each[7], each[8], each[9]]).toEqual([7, 1, 0.5, 0]);
    });

    it("follows a list of indices into either side", () => {
      const reversed = Uint32Array.from({ length: size }, (_, i) => last - i);
      const points = line(size);
      const backwards = List.from([...reversed].flatMap((i) => points.slice(3 * i, 3 * i + 3)));
      backwards[3 * 10] += 4;
      const off = { distance: 4, worst: last - 10, count: 1 };
      expect(pointsDifference(List.from(points), backwards, IDENTITY, 0, reversed)).toEqual(off);
      expect(pointsDifference(List.from(points), backwards, IDENTITY, 0, { expected: reversed })).toEqual(off);
      const some = { actual: reversed.subarray(11), expected: reversed.toReversed().subarray(11) };
      expect(pointsDifference(List.from(points), backwards, IDENTITY, 0, some).distance).toBe(0);
    });

    it("stretches differences by the matrix's axes, and ignores its translation", () => {
      const moved = List.from(line(size));
      moved[3 * 20 + 1] += 1;
      const toWorld = Float64Array.of(0, 1, 0, 0, 3, 0, 4, 0, 0, 0, 1, 0, 9, 9, 9, 1);
      expect(pointsDifference(moved, List.from(line(size)), toWorld, 4)).toEqual({ distance: 5, worst: 20, count: 1 });
    });

    it("reports a NaN, and a distance whose square is too large for float32", () => {
      const moved = List.from(line(size));
      moved[0] = 2 ** 100;
      expect(pointsDifference(moved, List.from(line(size)), IDENTITY, 0).distance).toBe(2 ** 100);
      moved[3 * last + 2] = Number.NaN;
      expect(pointsDifference(moved, List.from(line(size)), IDENTITY, 0).distance).toBeNaN();
    });
  },
);
