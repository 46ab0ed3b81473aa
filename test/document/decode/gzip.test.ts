import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../../schemas/limits.js";
import { inflate } from "../../../src/assets/document/decode/decode.js";
import { ARM_TEXT } from "../../support/http.js";

function read(bytes: Uint8Array): string {
  try {
    return Buffer.from(inflate(bytes, DEFAULT_LIMITS)).toString();
  } catch (error: any) {
    return error.code;
  }
}

test("no flipped bit and no cut gives other content", () => {
  const whole = gzipSync(ARM_TEXT);
  const results = new Set<string>();
  for (let at = 2; at < whole.length; at++) {
    results.add(read(whole.subarray(0, at)));
    for (let bit = 1; bit < 256; bit *= 2) results.add(read(whole.map((byte, i) => (i === at ? byte ^ bit : byte))));
  }
  expect(results).toEqual(new Set(["MALFORMED_BODY", ARM_TEXT]));
});

test("members are joined, wherever the slices that are read end", () => {
  for (let length = 16_330; length < 16_400; length++) {
    const [first, last] = ["a".repeat(length), "z"];
    const members = [gzipSync(first, { level: 0 }), gzipSync(""), gzipSync(last)];
    expect(read(Buffer.concat(members)) === first + last, `${length} in members`).toBe(true);
    expect(read(members[0]) === first, `${length} alone`).toBe(true);
  }
});
