import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Matrix4 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { reconstruct, verify } from "../../src/index.js";
import { BLENDERS, repositoryPath, runBlender } from "../support/blender.js";
import { rigproof } from "../support/cli.js";
import { expectClose, flat } from "../support/rigs.js";

const names = (items) => items.map((item) => item.name);
const framesOf = (rig, action) => rig.expected.filter((pose) => pose.action === action).map((pose) => pose.frame);
const wholeFrames = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

describe.each(BLENDERS)("the extractor in %s", (blender) => {
  const folder = mkdtempSync(join(tmpdir(), "rigproof-"));
  beforeAll(() => runBlender(repositoryPath("test/blender/files.py"), [folder], { blender }));
  afterAll(() => rmSync(folder, { recursive: true }));

  async function extract(name: string, ...args: string[]) {
    const [file, output] = [join(folder, `${name}.blend`), join(folder, "rig.json")];
    rmSync(output, { force: true });
    const run = runBlender(repositoryPath("blender/extract.py"), ["--output", output, ...args], { blender, file });
    const failure = await run.then(() => undefined).catch((error) => error);
    if (!existsSync(output)) throw failure;
    const rig = JSON.parse(readFileSync(output, "utf8"));
    expect(failure !== undefined).toBe("error" in rig);
    return rig;
  }

  async function expectVerified(rig) {
    const report = await verify(rig);
    expect(report.issues.filter((issue) => issue.severity === "error" || issue.code === "UNKNOWN_FIELD")).toEqual([]);
    expect(report.compared.vertices).toBeGreaterThan(0);
    return report;
  }

  test("takes the armature that deforms a mesh, with every action that fits it", async () => {
    const rig = await extract("hero");
    expect(rig.armature.name).toBe("Hero");
    expect(names(rig.actions)).toEqual(["Walk", "Wave"]);
    expect(framesOf(rig, "Walk")).toEqual([1, 4, 8.25, 12]);
    expect(rig.left_out).toEqual([expect.stringMatching(/deforms a mesh.*"Bird"/), expect.stringMatching(/"Fly"/)]);
    const report = await expectVerified(rig);
    expect(report.compared.poses).toBe(9);
    expect(readdirSync(repositoryPath("blender/rigproof"))).not.toContain("__pycache__");
  });

  test("takes a choice of armature, actions and frames", async () => {
    expect(names((await extract("hero", "--armature", "Bird")).actions)).toEqual(["Fly"]);
    const rig = await extract("hero", "--action", "Wave", "--frames", "-1..0:0.5,7");
    expect(names(rig.actions)).toEqual(["Wave"]);
    expect(framesOf(rig, "Wave")).toEqual([-1, -0.5, 0, 7]);
    await expectVerified(rig);
  });

  test.each([
    ["empty", [], /no armature and no mesh/],
    ["twins", [], /several armatures: "Left", "Right"/],
    ["hero", ["--armature", "Villain"], /"Villain".*"Bird", "Hero"/],
    ["hero", ["--action", "Fly"], /"Fly".*"Walk", "Wave"/],
    ["hero", ["--frames", "1..x"], /frames: "1..x"/],
    ["hero", ["--frames", "0..1:1e-9"], /more than 100000/],
  ])("explains a mistake: %s %j", async (file, args, message) => {
    expect(await extract(file, ...args)).toEqual({ error: expect.stringMatching(message) });
  });

  test("carries faces, UVs and materials, and stops at the Armature modifier", async () => {
    const rig = await extract("quad");
    expect(rig.meshes[0]).toMatchObject({
      triangles: [0, 1, 2, 0, 2, 3],
      uvs: [0, 0, 0.5, 0, 0.5, 0.5, 0.25, 0.25, 1, 1, 0, 1],
      materials: ["Skin", "Cloth"],
      triangle_materials: [1, 0],
    });
    const report = await expectVerified(rig);
    expect(report.compared.vertices).toBe(4);
    expect(report.issues.find((issue) => issue.code === "DATA_DROPPED")?.message).toContain("Quad: Smooth it");
  });

  test("runs none of the file's Python, and says which drivers that stopped", async () => {
    const rig = await extract("scripted");
    expect(existsSync(join(folder, "ran"))).toBe(false);
    expect(names(rig.omissions)).toEqual(["Head", "Smile"]);
    expect(rig.armature.bones[1].location).toEqual([1, 0, 0]);
    const { ok, issues } = await verify(rig);
    expect([ok, issues[0].code]).toEqual([false, "DRIVER_NOT_RUN"]);
    expect(issues[0].message).toContain("--trust-scripts");
  });

  test("bakes the drivers of a trusted file", async () => {
    const output = join(folder, "trusted.json");
    const run = { blender, file: join(folder, "scripted.blend"), trusted: true };
    await runBlender(repositoryPath("blender/extract.py"), ["--output", output], run);
    const rig = JSON.parse(readFileSync(output, "utf8"));
    expect([rig.omissions, rig.armature.bones[2].location]).toEqual([undefined, [2, 0, 0]]);
  });

  test("writes a document for each armature that moves a mesh, with a weapon where the hero holds it", async () => {
    const index = await extract("armed", "--all-armatures");
    expect(index.rigs.map(({ armature }) => armature)).toEqual(["Hero", "Shield", "Sword"]);
    const [hero, shield, sword] = index.rigs.map(({ file }) => JSON.parse(readFileSync(join(folder, file), "utf8")));
    expect([hero, shield, sword].map(({ meshes }) => names(meshes))).toEqual([
      ["Hero body"],
      ["Shield mesh"],
      ["Gem", "Sword mesh"],
    ]);
    expect(names(sword.actions)).toEqual(["Sword shake", "Walk", "Wave", "Scene"]);
    for (const [action, frame] of [
      ["Walk", 4],
      ["Wave", 5],
    ] as const) {
      const head = hero.expected.find((pose) => pose.action === action && pose.frame === frame).bones[2];
      const [grip] = reconstruct(shield, { action, frame, outputs: ["matrix", "matrix_world"] }).bones!;
      const held = new Matrix4().set(...flat(head.matrix_world)).multiply(new Matrix4().set(...flat(grip.matrix)));
      expectClose(grip.matrix_world, held.transpose().toArray(), 1e-5);
    }
    expectClose(shield.armature.matrix_basis_at_rest, hero.armature.bones[2].matrix_local, 1e-5);
    for (const rig of [hero, shield, sword]) await expectVerified(rig);
  });

  test("the command writes a file for each armature, and will not mix them on standard output", () => {
    const run = (...args: string[]) =>
      rigproof(["extract", "armed.blend", "--blender", blender, ...args], { cwd: folder });
    expect(run("-o", "all.json").status).toBe(0);
    const written = ["Hero", "Shield", "Sword"].map((name) => readFileSync(join(folder, `all.${name}.json`), "utf8"));
    expect(written.map((text) => JSON.parse(text).armature.name)).toEqual(["Hero", "Shield", "Sword"]);
    expect(run()).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("Give -o") });
  });

  test("lists the linked files", async () => {
    expect((await extract("linked", "--all-armatures")).libraries).toEqual(
      ["hero.blend", "skin.png"].map((name) => join(folder, name)),
    );
  });

  test("describes actions, modifiers and omissions", async () => {
    expect(await runBlender(repositoryPath("test/blender/contents.py"), [], { blender })).toMatch(/^OK/m);
  });

  test("reads curves on every kind of property", async () => {
    const output = join(folder, "every-property.json");
    await runBlender(repositoryPath("test/blender/every_property.py"), [output], { blender });
    await expectVerified(readFileSync(output));
  });

  test("names animation that it can neither key nor bake", async () => {
    expect((await extract("unkeyable")).omissions).toMatchObject([{ kind: "ANIMATION", name: "Spine" }]);
  });

  test.each([
    ["pivot", ["Spine"]],
    ["pivot_in_chain", ["Spine", "Head", "Hips"]],
    ["keyed_chain", ["Spine", "Hips"]],
    ["itasc", ["Head", "Spine"]],
  ])("records stand-in poses on every whole frame: %s", async (file, bones) => {
    const rig = await extract(file);
    expect(framesOf(rig, "Walk").filter(Number.isInteger)).toEqual(wholeFrames(1, 12));
    expect(names(rig.expected.find((pose) => pose.action === "Walk" && pose.frame === 2).bones)).toEqual(bones);
    expect((await expectVerified(rig)).issues.map((issue) => issue.code)).toContain("UNSUPPORTED_FEATURE");
  });

  test("mutes the constraints that Blender skips as broken", async () => {
    const rig = await extract("broken");
    expect(rig.left_out).toContainEqual(expect.stringMatching(/Broken.*"Hips: Copy Rotation", "Spine: Shrinkwrap"/));
    expect((await expectVerified(rig)).issues.map((issue) => issue.code)).not.toContain("UNSUPPORTED_FEATURE");
  });

  test("keeps the action of an Action constraint, even if it was not asked for", async () => {
    const rig = await extract("action_constraint", "--action", "Walk");
    expect(names(rig.actions)).toEqual(["Walk", "Wave"]);
    expect(rig.armature.bones[2].constraints[0].action).toBe("Wave");
    await expectVerified(rig);
  });

  test("reads a linked character, and tells apart objects of one name", async () => {
    const rig = await extract("linked");
    expect(names([...rig.meshes, ...rig.objects])).toEqual(["Hero body", "Hero body (2)"]);
    expect(names(rig.actions)).toContain("Walk");
    await expectVerified(rig);
  });

  test("names a linked file that is gone", async () => {
    expect((await extract("lost_link")).left_out).toEqual([expect.stringMatching(/Linked data.*gone\.blend/)]);
  });

  test("reads the pose of a file saved in Edit Mode and Rest Position", async () => {
    const rig = await extract("editing");
    expect(rig.left_out).toEqual([expect.stringContaining("Rest Position")]);
    await expectVerified(rig);
  });

  test("hands out the slots of an action", async () => {
    expect(await runBlender(repositoryPath("test/blender/slotted.py"), [], { blender })).toMatch(/^OK/m);
  });

  test("leaves the scene as it found it", async () => {
    expect(await runBlender(repositoryPath("test/blender/untouched.py"), [], { blender })).toContain("Untouched");
  });
});
