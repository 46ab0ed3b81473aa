import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeJson } from "../../../src/assets/document/encode/json.js";

const text = (value: unknown) => new TextDecoder().decode(encodeJson(value));

function shortest(value: number): number {
  for (let precision = 1; ; precision++) {
    const rounded = Number(value.toPrecision(precision));
    if (Math.fround(rounded) === value) return rounded;
  }
}
const significantDigits = (value: number) => value.toExponential().replace(/e.*|\D/g, "").length;

test("plain values are written as JSON.stringify writes them", () => {
  const same = (value: unknown) => {
    expect(text(value)).toBe(JSON.stringify(value));
  };
  fc.assert(fc.property(fc.jsonValue({ stringUnit: "binary" }), same), { seed: 1, numRuns: 500 });
  same({ gone: undefined, kept: "\ud800\n", ["__proto__"]: [undefined] });
});

test("typed arrays become plain arrays", () => {
  const floats = Float32Array.of(0.1, -0, 1, -250, 1 / 3, 1e-5, 1.2345678e-9, 3e38, 16777216);
  expect(text([floats, Uint32Array.of(7), Float64Array.of(1 / 3), new Float32Array()])).toBe(
    "[[0.1,0,1,-250,0.33333334,0.00001,1.2345678e-9,3e+38,16777216],[7],[0.3333333333333333],[]]",
  );
});

test("a float32 reads back the same, from the fewest digits", () => {
  const spread = Uint32Array.from({ length: 100_000 }, (_, i) => Math.imul(i + 1, 0x9e3779b1));
  const nearPowersOfTen = Array.from({ length: 70 }, (_, n) => [1 - 6e-8, 1, 1 + 1e-7].map((x) => x * 10 ** (n - 35)));
  const floats = Float32Array.from([...new Float32Array(spread.buffer), ...nearPowersOfTen.flat()]).filter(
    Number.isFinite,
  );
  const read: number[] = JSON.parse(text(floats));
  expect(read).toHaveLength(floats.length);
  const isWrong = (value: number, i: number) =>
    Math.fround(value) !== floats[i] || significantDigits(value) > significantDigits(shortest(floats[i]));
  expect(read.filter(isWrong)).toEqual([]);
});

test.each([Number.NaN, [1 / 0], Float32Array.of(1e39), Float64Array.of(-1 / 0)])("%s is refused", (head) => {
  expect(() => encodeJson({ head })).toThrow(
    expect.objectContaining({ code: "NON_FINITE", message: expect.stringContaining("head") }),
  );
});
