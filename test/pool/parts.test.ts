import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { partsOfBody, partsOfFiles } from "../../src/assets/document/envelope.js";
import type { PartSpec } from "../../src/assets/document/parts.js";

const SPECS: PartSpec[] = [
  { name: "rig", description: "", holds: "rig", repeats: true },
  { name: "export", description: "", holds: "file", repeats: true, optional: true },
];
const [hero, sword] = ["Hips", "Grip"].map((name) => ({ bones: [{ name }] }));
const bytes = (value: unknown) => new TextEncoder().encode(JSON.stringify(value));
const ofBody = (value: unknown) => partsOfBody(bytes(value), SPECS, DEFAULT_LIMITS);

test.each([
  ["a plain body", hero, [hero]],
  ["one named rig", { rig: hero }, [hero]],
  ["a named list", { rig: [hero, sword] }, [hero, sword]],
  ["a plain list", [hero, sword], [hero, sword]],
])("a repeating rig part can be %s", (_, body, rigs) => {
  expect(ofBody(body)).toEqual({ rig: rigs.map((content) => ({ content })) });
});

test("an empty list of rigs is refused", () => {
  expect(() => ofBody({ rig: [], export: hero })).toThrow('"rig" is missing');
});

test("a form's rigs and exports each keep their order", () => {
  const files = ["rig", "export", "rig", "export"].map((part, index) => ({
    part,
    name: `${index}`,
    content: bytes(1),
  }));
  expect(partsOfFiles(files, SPECS, DEFAULT_LIMITS)).toMatchObject({
    rig: [{ name: "0" }, { name: "2" }],
    export: [{ name: "1" }, { name: "3" }],
  });
});
