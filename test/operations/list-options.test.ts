import { expect, test } from "vitest";
import { sampleOptionsSchema } from "../../schemas/options.js";
import { parseOptions } from "../../src/app/operations/options.js";
import { refusalOf } from "../support/rigs.js";

const parse = (given: object) => parseOptions(sampleOptionsSchema, given);

test("a long list of good items is kept whole", () => {
  expect(parse({ allow: "axes,".repeat(100) }).allow).toEqual(Array(100).fill("AXES"));
});

test("a bad item is found at the end of a long list", () => {
  expect(refusalOf(() => parse({ allow: `${"axes,".repeat(100)}axis` })).message).toContain('"AXIS" is not a code');
});

test("only the first 20 bad items of a list are worded", () => {
  const { issues } = refusalOf(() => parse({ allow: Array(8000).fill("x") }));
  expect(issues).toMatchObject([{ code: "INVALID_OPTION", count: 20 }]);
});
