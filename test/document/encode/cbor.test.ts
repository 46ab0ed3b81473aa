import { decode } from "cborg";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeCbor } from "../../../src/assets/document/encode/cbor.js";

const hex = (value: unknown) => Buffer.from(encodeCbor(value)).toString("hex");

test("another decoder reads back what was written", () => {
  const readsBack = (value: unknown) => {
    expect(JSON.stringify(decode(encodeCbor(value)))).toBe(JSON.stringify(value));
  };
  fc.assert(fc.property(fc.jsonValue({ stringUnit: "grapheme" }), readsBack), { seed: 1, numRuns: 500 });
  readsBack([23, 24, 255, 256, 65535, 65536, 2 ** 32 - 1, 2 ** 32, -1, -25, -(2 ** 40), 2 ** 60, 0.5]);
  readsBack({ gone: undefined, long: "é".repeat(70_000) });
});

test("typed arrays carry their RFC 8746 tags", () => {
  expect(hex(Uint8Array.of(1))).toBe("d8404101");
  expect(hex(Uint16Array.of(1))).toBe("d845420100");
  expect(hex(Uint32Array.of(1))).toBe("d8464401000000");
  expect(hex(Int32Array.of(-1))).toBe("d84e44ffffffff");
  expect(hex(Float32Array.of(9, 1).subarray(1))).toBe("d855440000803f");
  expect(hex(Float64Array.of(1))).toBe("d85648000000000000f03f");
});

test.each([Number.NaN, [1 / 0], Float32Array.of(1e39)])("%s is refused", (head) => {
  expect(() => encodeCbor({ head })).toThrow(expect.objectContaining({ code: "NON_FINITE" }));
});
