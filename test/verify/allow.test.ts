import { describe, expect, test } from "vitest";
import { sampleOptionsSchema } from "../../schemas/options.js";
import { parseOptions } from "../../src/app/operations/options.js";
import type { Explain } from "../../src/core/issues/explanation.js";
import { IssueList } from "../../src/core/issues/issue-list.js";
import { reportOf } from "../../src/verdict/verify/report.js";
import { refusalOf } from "../support/rigs.js";

const parse = (given: object) => parseOptions(sampleOptionsSchema, given);

/** The findings pass through a second list, as those of a reader do. */
function judge(find: (issues: IssueList) => void, options: object = {}, explain?: Explain) {
  const [first, second] = [new IssueList(), new IssueList()];
  find(first);
  second.addAll(first.toArray().map((issue) => ({ ...issue, file: "hero.glb" })));
  const causes = [{ code: "INFLUENCES_TRUNCATED", message: "", fix: "", residual: 0 }];
  return reportOf({ issues: second.toArray(), causes, explain }, parse(options));
}

const errorsOf = ({ issues }: ReturnType<typeof judge>) => issues.filter(({ severity }) => severity === "error");

const missing =
  (...meshes: string[]) =>
  (issues: IssueList) => {
    for (const mesh of meshes) issues.add("MESH_MISSING", `No ${mesh}.`, { mesh });
  };

function mismatches(issues: IssueList) {
  for (const [mesh, action, error] of [
    ["Body", "Walk", 0.016],
    ["Body", "Run", 0.004],
    ["Body", "Run", 0.008],
    ["Cape", "Walk", 0.115],
  ] as const) {
    issues.add("VERTEX_MISMATCH", `${mesh} in ${action}.`, { mesh, action, error, vertex: 0 }, mesh);
  }
}

describe("a name", () => {
  test("accepts that mesh and no other", () => {
    const report = judge(missing("Body", "Helper-noexp"), { allow: "mesh_missing:*-noexp" });
    expect(report.ok).toBe(false);
    expect(report.issues).toMatchObject([
      { severity: "error", allow: "MESH_MISSING:Body", message: "No Body." },
      { severity: "warning", allow: "MESH_MISSING:*-noexp", message: "No Helper-noexp." },
    ]);
  });

  test.each([
    ["a*b*c", "abc", true],
    ["a*b*c", "acb", false],
    ["ab*ba", "aba", false],
    ["Body", "Body.001", false],
    ["B.dy", "Body", false],
    ["Hero@Walk", "Hero@Walk", true],
    ["rig:Body", "rig:Body", true],
    [`${"*a".repeat(40)}*b`, "a".repeat(60), false],
  ])("%s on %s is %s", (pattern, name, ok) => {
    expect(judge(missing(name), { allow: `MESH_MISSING:${pattern}` }).ok).toBe(ok);
  });

  test.each(["a,b", "a*", "a@2", "a:b@c", "a\\", "a\\,b", " a "])("%j is accepted by its entry, and alone", (name) => {
    const [{ allow }] = judge(missing(name)).issues;
    expect(errorsOf(judge(missing(name, "a", "ab"), { allow })).map(({ mesh }) => mesh)).toEqual(["a", "ab"]);
  });

  test("accepts each of 60 findings, though only 20 are listed", () => {
    const names = Array.from({ length: 60 }, (_, index) => `Mesh${index}`);
    const entries = names.map((name) => `MESH_MISSING:${name}`);
    expect(judge(missing(...names)).issues.flatMap(({ allow }) => allow?.split(","))).toEqual(entries);
    expect(judge(missing(...names), { allow: entries }).ok).toBe(true);
    expect(errorsOf(judge(missing(...names), { allow: entries.toSpliced(45, 1) }))).toMatchObject([
      { mesh: "Mesh45", file: "hero.glb", allow: "MESH_MISSING:Mesh45" },
    ]);
  });

  test("must be given for every bone of an issue, past the 100 that are listed", () => {
    const bones = Array.from({ length: 150 }, (_, index) => (index < 149 ? `Hair${index}` : "Spine"));
    const find = (issues: IssueList) => issues.add("BONE_MISSING", "", { bone: bones[0], bones, count: 150 });
    expect(errorsOf(judge(find, { allow: "BONE_MISSING:Hair*" }))).toMatchObject([{ allow: "BONE_MISSING:Spine" }]);
    expect(judge(find, { allow: "BONE_MISSING:Hair*,BONE_MISSING:Spine" }).ok).toBe(true);
  });

  test("does not accept an issue that counts places whose names it lacks", () => {
    const find = (issues: IssueList) => issues.add("UNPAIRED_CLIP", "", { action: "Walk", count: 2 });
    expect(errorsOf(judge(find, { allow: "UNPAIRED_CLIP:Walk" }))).toMatchObject([{ allow: "UNPAIRED_CLIP@count=2" }]);
  });

  test("of an action leaves the mesh's error in another action", () => {
    expect(errorsOf(judge(mismatches, { allow: "VERTEX_MISMATCH:Walk" }))).toMatchObject([
      { mesh: "Body", action: "Run", error: 0.008, count: 2, allow: "VERTEX_MISMATCH:Body@0.00801" },
    ]);
  });
});

describe("a cap", () => {
  test("accepts errors up to it", () => {
    expect(errorsOf(judge(mismatches, { allow: "VERTEX_MISMATCH@0.016" }))).toMatchObject([{ mesh: "Cape" }]);
    expect(errorsOf(judge(mismatches, { allow: "VERTEX_MISMATCH@0.0159" }))).toHaveLength(2);
  });

  test("does not accept what has no distance", () => {
    expect(judge(missing("Body"), { allow: "MESH_MISSING@1e9" }).ok).toBe(false);
  });
});

describe("a cause", () => {
  const alone: Explain = () => [[{ code: "INFLUENCES_TRUNCATED", bones: ["Arm", "Leg"] }]];

  test("is the narrowest entry for the mismatch that it explains", () => {
    const { causes, issues } = judge(mismatches, {}, alone);
    expect(issues[0].allow).toBe("INFLUENCES_TRUNCATED:Body@0.0161");
    expect(causes[0].allow).toBe("INFLUENCES_TRUNCATED:Body@0.0161,INFLUENCES_TRUNCATED:Cape@0.116");
    expect(judge(mismatches, { allow: causes[0].allow }, alone).ok).toBe(true);
  });

  test.each([
    ["INFLUENCES_TRUNCATED@0.02", false],
    ["INFLUENCES_TRUNCATED:Body", false],
    ["INFLUENCES_TRUNCATED:Arm", false],
    ["INFLUENCES_TRUNCATED:Arm,INFLUENCES_TRUNCATED:Leg", true],
  ])("%s is %s", (allow, ok) => {
    expect(judge(mismatches, { allow }, alone).ok).toBe(ok);
  });

  test("does not accept an action that it does not explain", () => {
    const inWalk: Explain = (issue) => (issue.action === "Walk" ? alone(issue) : []);
    expect(errorsOf(judge(mismatches, { allow: "INFLUENCES_TRUNCATED" }, inWalk))).toMatchObject([{ action: "Run" }]);
  });

  test("beside another is held to its own share, and needs the other accepted too", () => {
    const both: Explain = () => [[{ code: "INFLUENCES_TRUNCATED", error: 0.002 }, { code: "SHEAR_LOST" }]];
    const allow = "INFLUENCES_TRUNCATED@0.003";
    expect(judge(mismatches, { allow }, both).issues[0].allow).toBe("SHEAR_LOST:Body@0.0161");
    expect(judge(mismatches, { allow: [allow, "SHEAR_LOST"] }, both).ok).toBe(true);
  });
});

test("deny makes a warning an error, which allow can accept by name", () => {
  const find = (issues: IssueList) => issues.add("UNPAIRED_MESH", "", { mesh: "Extra" });
  expect(judge(find).ok).toBe(true);
  expect(judge(find, { deny: "UNPAIRED_MESH" }).ok).toBe(false);
  expect(judge(find, { deny: "UNPAIRED_MESH", allow: "UNPAIRED_MESH:Extra" }).ok).toBe(true);
});

test.each([
  [{ allow: "MESH_MISSING:" }, "expected a name"],
  [{ allow: "SHEAR_LOST@2yd" }, "expected a cap"],
  [{ allow: "SHEAR_LOST@-1" }, "expected a cap"],
  [{ allow: "SHEAR_LOST@1e999" }, "expected a cap"],
  [{ allow: "MESH_MISSING:Body,Cape" }, "A comma in a name"],
  [{ deny: "UNPAIRED_MSH" }, 'Did you mean "UNPAIRED_MESH"'],
])("%j is refused", (options, words) => {
  expect(refusalOf(() => parse(options)).message).toContain(words);
});
