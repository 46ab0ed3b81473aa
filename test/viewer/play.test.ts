// The operation `play`, and what the page makes of its replies.
import { describe, expect, it } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { parseOptions } from "../../src/app/operations/options.js";
import { OPERATIONS } from "../../src/app/operations/table.js";
import { liveSource } from "../../viewer/data/live-source.js";
import { takesOf } from "../../viewer/data/takes.js";
import { openingPlace, takeLabel, verdictOf } from "../../viewer/data/verdict.js";
import { highlightOf } from "../../viewer/highlight.js";
import { boneAt, expectClose, lineCurve } from "../support/rigs.js";
import { faultySlider, mirroredSlider, slider, sliderExport, twoSliders } from "../support/viewer-rigs.js";

async function call(name: string, parts: any, options: object = {}): Promise<any> {
  const operation = OPERATIONS.find((row) => row.name === name)!;
  return ((await operation.run(parts, parseOptions(operation.options, options), DEFAULT_LIMITS)) as any).value;
}

const partsOf = (rigs: object[], exported?: object) => ({
  rig: rigs.map((content) => ({ content })),
  ...(exported && { export: [{ content: exported }] }),
});

async function sourceOf(rigs: object[], exported?: object, options = {}) {
  const parts = partsOf(rigs, exported);
  return liveSource(call, { title: "", parts, options, report: await call("verify", parts, options) });
}

describe("play", () => {
  it("gives both sides' vertices, and the distance between them", async () => {
    const parts = partsOf([slider()], sliderExport({ speed: 18 }));
    const { frames } = await call("play", parts, { action: "Slide", frames: "4,8" });
    const [{ meshes, packed }] = frames[1];
    expectClose(meshes[0].positions, [8, 0, 0, 9, 0, 0, 8, 0, 1]);
    expectClose(meshes[0].compared_positions, [6, 0, 0, 7, 0, 0, 6, 0, 1]);
    expectClose(meshes[0].vertex_errors, [2, 2, 2]);
    expectClose(packed.matrix_world.subarray(12), [8, 0, 0, 1]);
    expectClose(frames[0][0].meshes[0].vertex_errors, [1, 1, 1]);
  });

  it("plays a rig alone beside its expected poses", async () => {
    const { frames } = await call("play", partsOf([faultySlider()]), { action: "Slide", frames: "6,7" });
    expect(frames[0][0].meshes[0].vertex_errors).toBeUndefined();
    expectClose(frames[1][0].meshes[0].vertex_errors, [0, 0, 0.5]);
  });

  it("has a channel at rest where the verdict accepted that", async () => {
    const rig = slider();
    rig.armature.bones = [boneAt("Slider", 0, { location: [0, 0, 3] })];
    const rise = lineCurve('pose.bones["Slider"].location', 2, [
      [0, 0],
      [3, 3],
    ]);
    rig.actions.push({ name: "Rise", fcurves: [rise] });
    const options = { action: "Slide", clip: "Slide", frames: "2" };
    const [mesh] = (await call("play", partsOf([rig], sliderExport()), options)).frames[0][0].meshes;
    expectClose(mesh.positions, [2, 0, 0, 3, 0, 0, 2, 0, 1]);
    expectClose(mesh.vertex_errors, [0, 0, 0]);
  });

  it("gives a mesh in the form that was exported, and moves the half that the export lacks", async () => {
    const parts = partsOf([mirroredSlider()], sliderExport());
    const { armatures, frames } = await call("play", parts, { action: "Slide", frames: "5" });
    const summary = ({ form, vertex_count, missing_triangles }: any) => [form, vertex_count, [...missing_triangles]];
    expect(armatures[0].meshes.map(summary)).toEqual([
      ["modified", 3, []],
      ["shown", 6, [3, 5, 4]],
    ]);
    expectClose(frames[0][0].meshes[1].positions.subarray(9), [5, 2, 0, 6, 2, 0, 5, 2, 1]);
  });

  it("gives every face of a missing mesh as missing", async () => {
    const { armatures } = await call("play", partsOf([slider()], { ...sliderExport(), meshes: [] }));
    expect([...armatures[0].meshes[0].missing_triangles]).toEqual([0, 1, 2]);
  });

  it.each([
    [{ action: "Hop" }, "UNKNOWN_ACTION"],
    [{ action: "Slide", action_of: "Nobody" }, "INVALID_OPTION"],
    [{ frames: "1" }, "INVALID_OPTION"],
    [{ action: "Slide", frames: "1..1e9" }, "LIMIT_EXCEEDED"],
  ])("refuses %j", async (options, code) => {
    await expect(call("play", partsOf([slider()], sliderExport()), options)).rejects.toMatchObject({ code });
  });
});

describe("the page's source", () => {
  it("joins several armatures into one model, and finds each one's findings in it", async () => {
    const { rigs, exported } = twoSliders();
    const { subject, poses, hitboxes } = await sourceOf(rigs, exported);
    const [, hoist] = subject.takes;
    const [{ bones, meshes }] = await poses(hoist, [8]);
    expectClose(
      [12, 28, 30].map((at) => bones.matrix_world[at]),
      [0, 8, 5],
    );
    expectClose(meshes[1].errors, [2, 2, 2]);
    const issue = subject.report.issues.find(({ code }) => code === "POSE_MISMATCH")!;
    expect(highlightOf(subject.model, issue).bones).toEqual([1]);
    expect((await hitboxes!()).map(({ bone }) => bone)).toEqual([0, 1]);
  });

  it("lists an action that two armatures share under the one that was compared in it", async () => {
    const { rigs, exported } = twoSliders();
    const { subject } = await sourceOf(rigs, exported);
    const { armatures } = await call("play", partsOf(rigs, exported));
    armatures[0].actions.push(...armatures[1].actions);
    const takes = takesOf(armatures, subject.report).map(({ armature, action }) => [armature, action].join());
    expect(takes).toEqual(["Low,Slide", "High,Hoist", ","]);
  });

  it("does not say that an action matches when its clip ends early, and opens there", async () => {
    const { subject } = await sourceOf([slider()], sliderExport({ last: 6 }));
    expect(takeLabel(subject.takes[0], subject)).toBe("Slide (off by 4 m)");
    expect(verdictOf(subject).lines[0]).toMatch(/^The export is far off the rig, by up to 4 m/);
    expect(openingPlace(subject.report)).toMatchObject({ action: "Slide", frame: 10 });
  });

  it("marks missing vertices on the mesh that has them", async () => {
    const { model, report } = (await sourceOf([mirroredSlider()], sliderExport())).subject;
    const issue = report.issues.find(({ code }) => code === "VERTICES_MISSING")!;
    expect(highlightOf(model, issue)).toMatchObject({ mesh: 1, vertices: [3, 4, 5] });
  });

  it("draws no heat map on a frame that the verdict left out", async () => {
    const { subject, poses } = await sourceOf([slider()], sliderExport({ speed: 18 }), { frames: "2" });
    const [judged, other] = await poses(subject.takes[0], [2, 3]);
    expect([judged.meshes[0].errors?.length, other.meshes[0].errors]).toEqual([3, undefined]);
  });

  it("says of no action that it matches while there is no export", async () => {
    const expected = [{ action: "Slide", frame: 2, bones: [{ name: "Slider", head: [2, 0, 0] }] }];
    const { subject } = await sourceOf([{ ...slider(), expected }]);
    expect([subject.takes[0].summary?.matches, takeLabel(subject.takes[0], subject)]).toEqual([true, "Slide"]);
  });

  const matchingItself = { ...slider(), expected: [{ bones: [{ name: "Slider", head: [0, 0, 0] }] }] };
  it.each([
    ["ok", "Matches Blender", [[slider()], sliderExport()]],
    ["info", "No export has been checked", [[matchingItself]]],
    ["error", "No export has been checked", [[faultySlider()]]],
    ["error", "Differs from Blender", [[mirroredSlider()], sliderExport()]],
    [
      "warning",
      "Passes, with allowed differences",
      [[mirroredSlider()], sliderExport(), { allow: "VERTICES_MISSING" }],
    ],
  ] as const)("has the verdict %s: %s", async (tone, headline, args) => {
    const { subject } = await sourceOf(...(args as unknown as Parameters<typeof sourceOf>));
    expect(verdictOf(subject)).toMatchObject({ tone, headline });
  });
});
