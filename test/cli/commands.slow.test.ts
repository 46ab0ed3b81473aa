import { linkSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decode } from "cborg";
import { beforeEach, describe, expect, it } from "vitest";
import { repositoryPath, scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";
import { boneAt, lineCurve, rigOf, threeBones, translation } from "../support/rigs.js";
import { REFERENCE_SMD } from "../support/smd.js";

const actions = [
  {
    name: "Slide",
    fcurves: [
      lineCurve('pose.bones["Root"].location', 0, [
        [-2, -4],
        [2, 4],
      ]),
    ],
  },
];
const expecting = (x: number, name = "Root") =>
  rigOf([boneAt(name, 0)], { expected: [{ bones: [{ name, matrix: translation(x, 0, 0) }] }] });

let cwd: string;
const run = (...args: string[]) => rigproof(args, { cwd });
const save = (name: string, value: unknown) =>
  writeFileSync(join(cwd, name), typeof value === "string" ? value : JSON.stringify(value));
const read = (name: string) => readFileSync(join(cwd, name), "utf8");

beforeEach(() => {
  cwd = scratchFolder();
  save("rig.json", rigOf(threeBones(), { actions }));
});

describe("reconstruct and sample", () => {
  it("print JSON, from a file or standard input, with the routes' options as flags", () => {
    const flags = ["--frame", "-1.5", "--outputs", "head"];
    const { status, stdout } = run("reconstruct", "rig.json", ...flags);
    expect([status, JSON.parse(stdout).bones[0]]).toEqual([0, { name: "Root", head: [-3, 0, 0] }]);
    expect(rigproof(["reconstruct", "-", ...flags], { input: read("rig.json") }).stdout).toBe(stdout);
  });

  it("take an option with underscores or hyphens", () => {
    const frames = ["--blend_offset", "--blend-offset"].map(
      (flag) => JSON.parse(run("sample", "rig.json", "--blend", "Slide", flag, "1").stdout).frames.length,
    );
    expect(frames).toEqual([6, 6]);
  });

  it("write the encoding that the output's extension names", () => {
    run("sample", "rig.json", "--frames", "0,1", "-o", "poses.ndjson");
    const lines = read("poses.ndjson")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toMatchObject([{ frame: 0 }, { frame: 1 }, { verification: { ok: true } }]);
    run("reconstruct", "rig.json", "-o", "pose.cbor");
    expect(decode(readFileSync(join(cwd, "pose.cbor"))).bones[2].matrix).toEqual(translation(0, 2, 0));
  });

  it("warn of a mismatch, and fail on it only with --strict", () => {
    save("off.json", expecting(1));
    expect(run("reconstruct", "off.json")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("POSE_MISMATCH"),
    });
    expect(run("reconstruct", "off.json", "--strict")).toMatchObject({ status: 1, stdout: "" });
  });
});

describe("verify", () => {
  it("exits with 0 for ok, 1 for not ok and 2 for unusable input", () => {
    save("right.json", expecting(0));
    save("wrong.json", expecting(1));
    save("cut.json", '{"bones": [');
    expect(run("verify", "right.json")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^ok: right.json\n/),
    });
    expect(run("verify", "wrong.json")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^not ok.*Bones differ: 1 m, at Root/s),
    });
    expect(JSON.parse(run("verify", "wrong.json", "--json").stdout).max_error.position).toBe(1);
    expect(run("verify", "cut.json")).toMatchObject({ status: 2, stderr: expect.stringContaining("MALFORMED_BODY") });
  });

  it("keeps a name as text on a terminal and in JUnit XML", () => {
    save("odd.json", expecting(1, '\u001b[2J\u009b</failure>"&'));
    const { stdout } = run("verify", "odd.json", "--junit", "report.xml");
    const xml = read("report.xml");
    for (const control of ["\u001b", "\u009b"]) expect(stdout + xml).not.toContain(control);
    expect(xml).toContain('tests="2" failures="2"');
    expect(xml.match(/<\/failure>/g)).toHaveLength(2);
    expect(xml).not.toMatch(/&(?!#\d+;)/);
  });
});

describe("a command that cannot be carried out", () => {
  it.each([
    [["verify", "gone.json"], "no such file"],
    [["verify", "."], "it is a folder"],
    [["verify", "rig.json", "--tolerance", "big"], "INVALID_OPTION"],
    [["verify", "rig.json", "--tolerence", "1"], "--tolerance"],
    [["reconstruct", "rig.json", "-o", "gone/pose.json"], "Cannot write"],
    [["simplify", "rig.json", "--max_bones", "1", "-o", "small.glb"], "would hold json, not glb"],
    [["export", "rig.json", "-o", "rig.gltf"], "takes a .blend file"],
    [["export", "rig.json", "-o", "rig.obj"], "not obj"],
    [["extract", "rig.json", "--blender", "./no-blender"], "needs Blender"],
  ])("%j exits with 2", (args, words) => {
    expect(run(...args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
  });

  it("never writes over its input, by any name", () => {
    const before = read("rig.json");
    linkSync(join(cwd, "rig.json"), join(cwd, "same.json"));
    expect(run("reconstruct", "rig.json", "-o", "same.json").status).toBe(2);
    expect(read("rig.json")).toBe(before);
  });

  it("leaves the old output, and nothing else, if it fails midway", () => {
    const growth = (bone: string) =>
      lineCurve(`pose.bones["${bone}"].scale`, 0, [
        [1000, 1],
        [1001, 1e30],
      ]);
    save("rig.json", rigOf(threeBones(), { actions: [{ name: "Grow", fcurves: [growth("Root"), growth("Mid")] }] }));
    save("poses.json", "old");
    expect(run("sample", "rig.json", "--frames", "1..1001", "-o", "poses.json").stderr).toContain("NON_FINITE");
    expect([read("poses.json"), readdirSync(cwd).sort()]).toEqual(["old", ["poses.json", "rig.json"]]);
  });
});

it("does not write a rig that it would refuse to read", () => {
  save("arm.smd", REFERENCE_SMD);
  const env = { ...process.env, RIGPROOF_BODY_BYTES: "600" };
  const { status, stderr } = rigproof(["import", "arm.smd", "-o", "arm.json"], { cwd, env });
  expect([status, stderr]).toEqual([2, expect.stringContaining("too large to be read again")]);
  expect(readdirSync(cwd).sort()).toEqual(["arm.smd", "rig.json"]);
});

it("the command in a fix names the files by the paths that were given, and mends the export", () => {
  const [rig, exported] = ["json", "glb"].map((kind) => repositoryPath(`examples/character.${kind}`));
  const [, command] = /`rigproof ([^`]*)`/.exec(rigproof(["verify", rig, exported], { cwd }).stdout) ?? [];
  expect(command).toContain("examples/character.glb");
  expect(rigproof(command.split(" "), { cwd }).status).toBe(0);
});
