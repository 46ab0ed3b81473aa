// Under a Source or GoldSrc target, SMD files are judged as the compiler reads them, and are written for it.
import { describe, expect, it } from "vitest";
import { exportRig, importRig, simplify, verify } from "../../src/index.js";
import { boneAt, lineCurve, rigOf } from "../support/rigs.js";

const BEND = [
  lineCurve('pose.bones["B"].rotation_euler', 0, [
    [0, 0],
    [2, Math.PI / 2],
  ]),
];

/** A triangle 1 beyond the head of "B", which turns a quarter. */
const rigWith = (weights: object, mesh = {}) =>
  rigOf([boneAt("A", 0), boneAt("B", 1, { parent: "A" })], {
    fps: 30,
    meshes: [
      {
        name: "M",
        positions: [0, 2, 0, 1, 2, 0, 0.5, 1.5, 0],
        triangles: [0, 1, 2],
        weights: [weights, weights, weights],
        ...mesh,
      },
    ],
    actions: [{ name: "Bend", fcurves: BEND }],
  });

const skeleton = ([a, b]: string[], times: number[]) =>
  `version 1\nnodes\n0 "${a}" -1\n1 "${b}" 0\nend\nskeleton\n${times.map((time) => `time ${time}\n0 0 0 0 0 0 0\n1 0 1 0 ${(time * Math.PI) / 4} 0 0\n`).join("")}end\n`;

function files({
  material = "skin",
  own = 1,
  links = "1 1 1",
  names = ["A", "B"],
  animated = names,
  times = [0, 1, 2],
}: any = {}) {
  const corners = ["0 2 0", "1 2 0", "0.5 1.5 0"].map((at) => `${own} ${at} 0 0 -1 0 0 ${links}\n`).join("");
  return [
    { name: "ref.smd", content: `${skeleton(names, [0])}triangles\n${material}\n${corners}end\n` },
    { name: "Bend.smd", content: skeleton(animated, times) },
  ];
}

const errorsOf = ({ issues }: any) => issues.flatMap(({ code, severity }: any) => (severity === "error" ? code : []));
const judged = (target: any, smd: object, weights: object = { B: 1 }) =>
  verify(rigWith(weights), { target, export: files(smd) });
const textOf = ({ bytes }: { bytes: Uint8Array }) => new TextDecoder().decode(bytes);

describe("verify of SMD files", () => {
  it.each([
    ["source2013", {}, []],
    ["goldsrc", {}, []],
    ["source2013", { material: "" }, ["TRIANGLES_SKIPPED"]],
    ["goldsrc", { material: "皮肤" }, ["TRIANGLES_SKIPPED"]],
    ["source2013", { material: "null.tga" }, ["TRIANGLES_SKIPPED"]],
    ["source2013", { material: "m".repeat(63) }, ["TRIANGLES_SKIPPED"]],
    ["source2013", { material: "m".repeat(62) }, []],
    [undefined, { material: "" }, []],
    ["source2013", { times: [0, 2] }, ["COMPILER_REJECTS"]],
    [undefined, { times: [0, 2] }, []],
    ["source2013", { animated: ["a", "b"] }, []],
    [undefined, { animated: ["a", "b"] }, []],
    ["goldsrc", { animated: ["a", "b"] }, ["COMPILER_REJECTS"]],
    ["goldsrc", { links: "1 0 1" }, []],
    ["source2013", { links: "2 1 0.96 0 0.04" }, []],
  ])("for %s, of files with %j, has the errors %j", async (target, smd, errors) => {
    expect(errorsOf(await judged(target, smd))).toEqual(errors);
  });

  it.each([
    ["b", "B"],
    ["B", "B"],
  ])("fails if Source takes the nodes %s and %s for one", async (...names) => {
    expect(errorsOf(await judged("source2013", { names }))).toContain("BONE_NAMES_CLASH");
  });

  it("drops a weight by its value in the file, before the weights are normalised", async () => {
    // A quarter turn moves the vertex by √2, and 8% of that is lost.
    const weights = { A: 0.92, B: 0.08 };
    const report = await judged("source2013", { links: "2 0 0.46 1 0.04" }, weights);
    expect(report.max_error?.vertex).toBeCloseTo(0.08 * Math.SQRT2, 5);
    expect((await judged("source2013", { links: "2 0 0.92 1 0.08" }, weights)).ok).toBe(true);
  });

  it("binds a GoldSrc corner to its first bone, and blames nothing else", async () => {
    const report = await judged("goldsrc", { own: 0 });
    expect(report.max_error?.vertex).toBeCloseTo(Math.SQRT2, 5);
    expect([report.causes, report.issues.some(({ code }) => code === "LINKS_IGNORED")]).toEqual([[], true]);
  });
});

describe("a rig with a weight of 0.04", () => {
  const rig = rigWith({ A: 0.96, B: 0.04 });

  it("is predicted to lose it in Source, and not in Unity", async () => {
    const { issues } = await verify(rig, { target: "source2013" });
    expect(issues.find(({ code }) => code === "WEIGHTS_DROPPED")).toMatchObject({
      severity: "error",
      error: expect.closeTo(0.04 * Math.SQRT2, 5),
    });
    expect((await verify(rig, { target: "unity" })).ok).toBe(true);
  });

  it("is exported and simplified without it, and the report has the cost", () => {
    const exported = exportRig(rig, { format: "smd", target: "source2013" });
    expect(textOf(exported)).toMatch(/ 1 0 1\.000000\nend\n$/);
    for (const { verification } of [exported, simplify(rig, { target: "source2013" })]) {
      expect(verification.max_error?.vertex).toBeCloseTo(0.04 * Math.SQRT2, 5);
      expect(verification.issues.map(({ code }) => code)).not.toContain("WEIGHTS_DROPPED");
    }
  });
});

describe("the SMD writer", () => {
  it.each([
    [
      ["皮肤", "头发"],
      ["__", "___2"],
    ],
    [
      ["Peau bronzée", "Material.001"],
      ["Peau bronzee", "Material_001"],
    ],
    [
      ["null.bmp", "m".repeat(80)],
      ["_null.bmp", "m".repeat(62)],
    ],
  ])("writes the materials %j as %j", async (materials, written) => {
    const rig = rigWith({ B: 1 }, { triangles: [0, 1, 2, 0, 2, 1], materials, triangle_materials: [0, 1] });
    const { bytes } = exportRig(rig, { format: "smd" });
    expect((await importRig(bytes)).meshes?.[0].materials).toEqual(written);
  });

  it("keeps apart bones that differ only in case, and its files pass", async () => {
    const rig = JSON.stringify(rigWith({ B: 1 })).replaceAll('"A"', '"b"');
    const { companions = [], verification } = exportRig(rig, { format: "qc" });
    expect([verification.ok, textOf(companions[0])]).toEqual([true, expect.stringContaining('0 "b" -1\n1 "B_2" 0')]);
    const smds = companions.slice(0, 2).map(({ name, bytes }) => ({ name, content: bytes }));
    expect(errorsOf(await verify(rig, { target: "source2013", export: smds }))).toEqual([]);
  });
});

describe("the limit on bones", () => {
  const chain = (count: number) =>
    rigOf(
      Array.from({ length: count }, (_, at) => boneAt(`b${at}`, at, at > 0 ? { parent: `b${at - 1}` } : {})),
      {
        meshes: [
          {
            name: "M",
            positions: [0, 0, 0, 1, 0, 0, 0, 0, 1],
            triangles: [0, 1, 2],
            weights: [0, 1, 2].map(() => ({ [`b${count - 1}`]: 1 })),
          },
        ],
      },
    );

  it.each(["source2013", "goldsrc"] as const)("is 127 in %s", async (target) => {
    expect(errorsOf(await verify(chain(127), { target }))).toEqual([]);
    expect(errorsOf(await verify(chain(128), { target }))).toEqual(["TOO_MANY_BONES"]);
  });

  it.each(["source2013", "goldsrc"] as const)("leaves out the bones that %s drops for being unused", async (target) => {
    const { armature, meshes } = chain(127);
    const rig = rigOf([...armature.bones, boneAt("Spare", -1, { parent: "b0" })], { meshes });
    expect(errorsOf(await verify(rig, { target }))).toEqual([]);
    expect(errorsOf(await verify(rig, { target: "unity", max_bones: 127 }))).toEqual(["TOO_MANY_BONES"]);
  });

  it("counts a GLB's joints, and not the moving nodes above them", async () => {
    const rig = {
      ...chain(3),
      actions: [
        {
          name: "Slide",
          fcurves: [
            lineCurve("location", 0, [
              [0, 0],
              [2, 1],
            ]),
          ],
        },
      ],
    };
    const { bytes } = exportRig(rig);
    expect(errorsOf(await verify(rig, { export: bytes, max_bones: 3 }))).toEqual([]);
    expect(errorsOf(await verify(rig, { export: bytes, max_bones: 2 }))).toEqual(["TOO_MANY_BONES"]);
  });

  it("leaves room for an attachment, through simplify and export", () => {
    const rig = { ...chain(130), objects: [{ name: "Muzzle", parent_bone: "b3" }] };
    const { verification: _, ...simple } = simplify(rig, { target: "source2013" });
    const nodes = textOf(exportRig(simple as any, { format: "smd", target: "source2013" })).match(/^\d+ "/gm);
    expect(nodes).toHaveLength(127);
  });

  it("leaves room for the joint that a QC puts above several roots", () => {
    const { armature, meshes } = chain(130);
    const rig = rigOf([...armature.bones, boneAt("Loose", -1)], { meshes });
    const { verification: _, ...simple } = simplify(rig, { target: "source2013" });
    const { companions = [], verification } = exportRig(simple as any, { format: "qc" });
    expect([errorsOf(verification), textOf(companions[0]).match(/^\d+ "/gm)?.length]).toEqual([[], 127]);
  });
});

it.each([
  ["unity", 4],
  ["threejs", 4],
  ["unreal", 8],
  ["godot", 8],
] as const)("%s takes %i weights", async (target, most) => {
  const weighted = (count: number) => {
    const names = Array.from({ length: count }, (_, at) => `b${at}`);
    const mesh = { name: "M", positions: [0, 0, 0], weights: [Object.fromEntries(names.map((name) => [name, 1]))] };
    return rigOf(
      names.map((name, at) => boneAt(name, at)),
      { meshes: [mesh] },
    );
  };
  expect(errorsOf(await verify(weighted(most), { target }))).toEqual([]);
  expect(errorsOf(await verify(weighted(most + 1), { target }))).toEqual(["TOO_MANY_INFLUENCES"]);
});
