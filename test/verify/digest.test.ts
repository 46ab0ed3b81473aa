// How bad a report is, and the words that say so. The distances are worked by hand from the slider's speeds.
import { describe, expect, it } from "vitest";
import { reportText } from "../../src/app/cli/report-text.js";
import { IssueList } from "../../src/core/issues/issue-list.js";
import { errorText, inWorldUnits, lengthText, METRE } from "../../src/core/issues/lengths.js";
import { shellWord } from "../../src/core/issues/wording.js";
import { verify } from "../../src/index.js";
import { digestOf, headline } from "../../src/verdict/verify/digest.js";
import { reportOf } from "../../src/verdict/verify/report.js";
import { slider, sliderExport } from "../support/viewer-rigs.js";

describe("a length", () => {
  const centimetres = { size: 200, unit: { meters: 0.01, system: "METRIC" } } as const;

  it.each([
    ["5mm", 0.5],
    ["2cm", 2],
    ["1in", 2.54],
    ["0.3%", 0.6],
    [0.25, 0.25],
  ])("%s is %s units of a rig that is 200 cm across", (length, units) => {
    expect(inWorldUnits(length, centimetres)).toBeCloseTo(units, 12);
  });

  it("is worded in the scene's unit", () => {
    expect(errorText(1.3, centimetres)).toBe("13 mm (0.65% of its size)");
    expect(errorText(1000, centimetres)).toBe("10 m (5 times its size)");
    expect(lengthText(0.0508, { meters: 1, system: "IMPERIAL" })).toBe("2 in");
    expect(lengthText(0.0508, { meters: 1, system: "NONE" })).toBe("51 mm");
  });

  it.each(["5 miles", "-1mm", "%", "1e999mm"])("%s is refused as a tolerance", async (tolerance) => {
    await expect(verify(slider(), { tolerance })).rejects.toThrow(/tolerance.*5mm/);
  });

  it("scales a tolerance by the scene's Unit Scale", async () => {
    expect((await verify({ ...slider(), unit_scale: 0.01 }, { tolerance: "5MM" })).tolerance).toBeCloseTo(0.5, 12);
  });
});

/** A report on a rig that is 10 m across. */
function judge(find: (issues: IssueList) => void, vertex = 0, allow?: string[]) {
  const issues = new IssueList();
  find(issues);
  const max_error = { position: 0, rotation: 0, scale: 0, vertex };
  const dimensions = { size: 10, unit: METRE };
  return reportOf({ issues: issues.toArray(), max_error, dimensions, tolerance: 1e-3 }, { allow });
}
const offBy = (error: number, allow?: string[]) =>
  judge(
    (issues) => issues.add("VERTEX_MISMATCH", "Off.", { mesh: "Body", action: "Walk", frame: 3, error }),
    error,
    allow,
  );
const lacking = (count: number, allow?: string[]) =>
  judge(
    (issues) => issues.add("VERTICES_MISSING", "Lacks.", { mesh: "Body", vertex: 0, vertices: [0], count }),
    0,
    allow,
  );

it.each([
  [0.029, "slight", "slightly off"],
  [0.031, "visible", "visibly off"],
  [0.31, "broken", "far off"],
])("%s m in 10 is %s, whether or not it is allowed", (error, grade, words) => {
  for (const report of [offBy(error), offBy(error, ["VERTEX_MISMATCH"])]) {
    expect([report.grade, report.unexplained]).toEqual([grade, error]);
    expect(headline(report, "a.blend", "a.glb")).toMatch(`a.glb is ${words} a.blend, by up to ${1000 * error} mm`);
  }
});

it("a missing part is broken, however small", () => {
  expect([lacking(1).grade, judge(() => {}).grade]).toEqual(["broken", "exact"]);
});

it("a slight failure says how to accept that much and no more", () => {
  const [{ accept = "" }] = digestOf(offBy(0.0153));
  expect(accept).toBe("VERTEX_MISMATCH@0.16%");
  expect([offBy(0.0153, [accept]).ok, offBy(0.0161, [accept]).ok]).toEqual([true, false]);
  expect(digestOf(offBy(0.2))[0].accept).toBeUndefined();
});

it("an accepted loss of vertices cannot grow", () => {
  const { allow = "" } = lacking(3).issues[0];
  expect(allow).toBe("VERTICES_MISSING:Body@count=3");
  expect([lacking(3, [allow]).ok, lacking(4, [allow]).ok]).toEqual([true, false]);
});

it("a count covers all the findings that its entry fits", () => {
  const missing = (names: string[]) =>
    judge((issues) => names.map((action) => issues.add("ACTION_MISSING", action, { action })), 0, [
      "ACTION_MISSING@count=2",
    ]);
  expect([missing(["A", "B"]).ok, missing(["A", "B", "C"]).ok]).toEqual([true, false]);
});

it("symptoms fold under their cause, and --verbose keeps them", async () => {
  // At 18 frames' worth a second in place of 24, the slider is 2.5 short after 10 frames.
  const report = await verify(slider(), { export: sliderExport({ speed: 18 }) });
  const view = { sources: ["a.json"], exports: ["b.json"], report };
  const errors = report.issues.filter(({ severity }) => severity === "error");
  expect(errors.length).toBeGreaterThan(1);
  expect(errors.every(({ fix, causes }) => fix && causes?.length === 1)).toBe(true);
  expect(reportText(view)).toMatch(/^not ok: b.json is far off a.json, by up to 2.5 m/);
  expect(reportText(view).match(/Fix:/g)).toHaveLength(1);
  expect(reportText(view)).not.toContain("VERTEX_MISMATCH");
  expect(reportText({ ...view, verbose: true })).toContain("error VERTEX_MISMATCH");
});

it("many kinds of error still fit in 25 lines", () => {
  const codes = [
    "MESH_MISSING",
    "BONE_MISSING",
    "FACES_REVERSED",
    "CLIP_SHORTER",
    "NOT_IN_SCENE",
    "NOT_PLAYED",
  ] as const;
  const report = judge((issues) => {
    for (const code of codes) for (const mesh of "abcdefgh") issues.add(code, `In ${mesh}.`, { mesh });
    issues.add("NAMES_DIFFER", "Renamed.");
  });
  const lines = reportText({ sources: ["a"], exports: ["b"], report })
    .trimEnd()
    .split("\n");
  expect(lines.length).toBeLessThanOrEqual(25);
  expect(lines.join()).toContain("Also wrong:");
});

it.each([
  ["hero.blend", "hero.blend"],
  ["my hero (2).blend", '"my hero (2).blend"'],
  ["$(reboot).blend", "NAME"],
  ["-o.blend", "NAME"],
])("%s stays one word in a command", (name, word) => {
  expect(shellWord(name)).toBe(word);
});
