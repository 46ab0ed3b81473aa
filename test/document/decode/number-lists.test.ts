// Long lists of numbers bypass JSON.parse, so JSON.parse is their judge.
import fc from "fast-check";
import { expect, it } from "vitest";
import { DEFAULT_LIMITS } from "../../../schemas/limits.js";
import { decodeJson } from "../../../src/assets/document/decode/json.js";

const decode = (text: string, limits = {}) =>
  decodeJson(new TextEncoder().encode(text), { ...DEFAULT_LIMITS, ...limits }) as Record<string, unknown>;

const ZEROS = "0,".repeat(300);
const VERTICES = "[[0,1]],".repeat(300);

const numberText = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  fc.float({ min: -100, max: 100, noNaN: true }).map(String),
  fc.stringMatching(/^-?(0|[1-9]\d{0,18})(\.\d{1,25})?([eE][-+]?\d{1,3})?$/),
);

it("reads every number exactly as JSON.parse does", () => {
  const property = fc.property(fc.array(numberText, { minLength: 256, maxLength: 300 }), (numbers) => {
    const text = `{"é": 1, "positions" :\n[ ${numbers.join(" ,\r\n\t")} ], "ü": "\\""}`;
    const wanted = JSON.parse(text);
    expect(decode(text)).toEqual({ ...wanted, positions: new Float64Array(wanted.positions) });
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

it("packs weights that are written by vertex", () => {
  const { weights } = decode(`{"weights": [${VERTICES} [], [ [7, 0.25], [2, 5e-1] ]]}`);
  expect(weights).toEqual({
    counts: Uint32Array.of(...Array(300).fill(1), 0, 2),
    groups: Uint32Array.of(...Array(300).fill(0), 7, 2),
    values: Float64Array.of(...Array(300).fill(1), 0.25, 0.5),
  });
});

it.each(["[[0,-1]]", "[[0.5,1]]", "[[-1,1]]", "[[0,1e39]]", "[[0,1,2]]", '[["Arm",1]]', '{"Arm":1}', "null"])(
  "leaves weights with %s as they are written, for their reader to judge",
  (last) => {
    const text = `{"weights": [${VERTICES}${last}]}`;
    expect(decode(text)).toEqual(JSON.parse(text));
  },
);

it.each(["01", "1.", ".5", "-", "+1", "1e", "1e+", "1 2", "1,", "0x1", "1]"])(
  "refuses a list that ends in %s",
  (last) => {
    expect(() => decode(`{"positions": [${ZEROS}${last}]}`)).toThrow(/Not valid JSON/);
  },
);

it("places a later fault in the whole text", () => {
  const start = `{"positions": [${ZEROS}0], `;
  expect(() => decode(`${start}oops}`)).toThrow(`column ${start.length + 1}`);
  expect(() => decode(`${start}"positions": [${ZEROS}0]}`)).toThrow(/given twice/);
  expect(() => decode(`{"positions": [${ZEROS}0]\uFEFF}`)).toThrow(/Not valid JSON/);
  expect(decode(`${start}"fps": NaN}`).fps).toBe(Infinity);
});

it("holds such lists to the limits on structure", () => {
  const text = `{"weights": [${VERTICES}[]]}`;
  expect(() => decode(text, { containers: 603, nesting: 4 })).not.toThrow();
  expect(() => decode(text, { containers: 602 })).toThrow(/more than 602 arrays/);
  expect(() => decode(text, { nesting: 3 })).toThrow(/nested more than 3/);
});
