import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { exportOptionsSchema } from "../../schemas/editing.js";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { answer } from "../../src/app/pool/answer.js";
import { exportRig, importRig, verify } from "../../src/index.js";
import { scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";
import { boneAt, expectClose, lineCurve, refusalOf, rigOf, threeBones } from "../support/rigs.js";

/** A triangle for each bone, which spans 2 × 1 × 0.5 from the bone's head. */
const skinFor = (bones: any[]) => ({
  name: "Body",
  positions: bones.flatMap(({ matrix_local: [, [, , , y]] }) => [-1, y, 0, 1, y, 0, 0, y + 1, 0.5]),
  triangles: Array.from({ length: 3 * bones.length }, (_, corner) => corner),
  weights: bones.flatMap(({ name }) => [0, 1, 2].map(() => ({ [name]: 1 }))),
});
const bend = (name: string) => ({
  name,
  fcurves: [
    lineCurve('pose.bones["Tip"].rotation_euler', 2, [
      [1, 0],
      [3, Math.PI / 4],
    ]),
  ],
});
const arm = (more = {}, bones = threeBones()) =>
  rigOf(bones, { fps: 30, meshes: [skinFor(bones)], actions: [bend("Bend")], ...more });

function qcOf(rig: any, options = {}) {
  const { bytes, companions = [], verification } = exportRig(rig, { format: "qc", name: "arm", ...options });
  const lines = new TextDecoder()
    .decode(bytes)
    .replace(/\.0+\b|(?<=\.\d*[1-9])0+\b/g, "")
    .split("\n")
    .map((line) => line.trim());
  const command = (name: string) => lines.filter((line) => line.startsWith(`$${name} `));
  return { lines, command, verification, files: companions.map(({ name, bytes }) => ({ name, content: bytes })) };
}

describe("a QC", () => {
  it("has the body, boxes, sequences and ragdoll, and its SMD files play as the rig does", async () => {
    const limit = {
      type: "LIMIT_ROTATION",
      owner_space: "LOCAL",
      use_limit_x: true,
      min_x: -Math.PI / 6,
      max_x: Math.PI / 2,
    };
    const rig = arm({}, threeBones({}, { constraints: [limit] }));
    const { lines, files, verification } = qcOf(rig);
    expect(lines.filter(Boolean)).toEqual([
      '$modelname "arm.mdl"',
      '$cdmaterials "models/arm"',
      '$surfaceprop "flesh"',
      '$body "body" "arm_reference.smd"',
      '$hboxset "default"',
      ...["Root", "Mid", "Tip"].map((bone) => `$hbox 0 "${bone}" -1 0 0 1 1 0.5`),
      '$sequence "Bend" "arm_Bend.smd" fps 30',
      '$collisionjoints "arm_physics.smd"',
      "{",
      "$automass",
      '$rootbone "Root"',
      ...["x limit -30 90", "y limit 0 0", "z limit 0 0"].map((limit) => `$jointconstrain "Mid" ${limit} 0`),
      ...["x limit 0 0", "y limit 0 0", "z limit 0 45"].map((limit) => `$jointconstrain "Tip" ${limit} 0`),
      "}",
    ]);
    expect([verification.ok, files.map(({ name }) => name)]).toEqual([
      true,
      ["arm_reference.smd", "arm_Bend.smd", "arm_physics.smd"],
    ]);
    const report = await verify(rig, { target: "source2013", export: files });
    expect([report.ok, report.issues.filter(({ code }) => code === "NAMES_DIFFER")]).toEqual([true, []]);
  });

  it("has a closed box that faces outwards for each part of the ragdoll", async () => {
    const [{ positions, triangles }]: any = (await importRig(qcOf(arm()).files[2])).meshes;
    let volume = 0;
    for (let at = 0; at < triangles.length; at += 3) {
      const [a, b, c] = [0, 1, 2].map((corner) => positions.slice(3 * triangles[at + corner]));
      volume +=
        (a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0])) /
        6;
    }
    expectClose([positions.length / 3, volume], [3 * 8, 3 * (2 * 1 * 0.5)], 1e-5);
  });

  it("keeps a ragdoll in one piece and within 24 parts", async () => {
    const bones = Array.from({ length: 40 }, (_, at) => boneAt(`b${at}`, at));
    const { command, files } = qcOf(arm({ actions: [] }, bones));
    const [{ positions }]: any = (await importRig(files[1])).meshes;
    expect([positions.length / 3, command("jointconstrain").length]).toEqual([24 * 8, 23 * 3]);
    expect([...command("rootbone"), ...command("sequence")]).toEqual([
      '$rootbone "root_bone"',
      '$sequence "idle" "arm_reference.smd" fps 30',
    ]);
  });

  // Both hang from the tail of "Tip".
  const held = {
    objects: [{ name: "Muzzle", parent_bone: "Tip", location: [0.5, 0, 0] }],
    meshes: [
      skinFor(threeBones()),
      { name: "Gun", parent_bone: "Tip", positions: [0, 0, 0], rotation_euler: [0, 0, Math.PI / 2] },
    ],
  };

  it("has an attachment for each object on a bone", () => {
    expect(qcOf(arm(held)).command("attachment")).toEqual([
      '$attachment "Gun" "Tip" 0 1 0 rotate 0 90 0',
      '$attachment "Muzzle" "Muzzle" 0 0 0 rotate 0 0 0',
    ]);
  });

  it("is in GoldSrc's dialect for that target", () => {
    const { command, lines, files } = qcOf(arm(held), { target: "goldsrc" });
    expect([...command("body"), ...command("attachment"), ...command("sequence")]).toEqual([
      '$body "body" "arm_reference"',
      '$attachment 0 "Tip" 0 1 0 ; Gun',
      '$attachment 1 "Tip" 0.5 1 0 ; Muzzle',
      '$sequence "Bend" "arm_Bend" fps 30',
    ]);
    expect(lines.join()).not.toMatch(/collisionjoints|hboxset|cdmaterials/);
    expect(new TextDecoder().decode(files[0].content)).toContain("\nno_material.bmp\n");
  });

  it.each([
    [2, ['$ikchain "Tip" "Tip"']],
    [1, []],
  ])("has for IK over %i bones the chains %j", (chain_count, chains) => {
    const bones = threeBones({}, { constraints: [{ type: "IK", subtarget: "Goal", chain_count }] });
    const rig = arm({}, bones);
    rig.armature.bones = [...bones, boneAt("Goal", 2, { use_deform: false })];
    expect(qcOf(rig).command("ikchain")).toEqual(chains);
  });

  describe("with an $ikchain", () => {
    const ik = { type: "IK", subtarget: "Goal", chain_count: 2 };
    /** The knee bends about X, between 0° and 90°, as the goal rises. `aside` takes it off the thigh's tail. */
    function leg(aside = 0) {
      const bones = threeBones({}, { constraints: [ik], use_ik_limit_x: true, ik_min_x: 0, ik_max_x: Math.PI / 2 });
      for (const bone of bones.slice(1)) bone.matrix_local[2][3] = aside;
      const rise = lineCurve('pose.bones["Goal"].location', 1, [
        [0, 0],
        [2, -0.3],
      ]);
      const rig = arm({ actions: [{ name: "Bend", fcurves: [rise] }] }, bones);
      rig.armature.bones = [...bones, { ...boneAt("Goal", 2, { use_deform: false }), location: [0, 0, 0.4] }];
      return rig;
    }

    it("has the limb's boxes along X, and the knee's range about Z", () => {
      const { command } = qcOf(leg());
      const numbers = command("hbox").map((line) => line.split(" ").slice(3).map(Number));
      expectClose(numbers, [
        [0, 0, -1, 1, 0.5, 1],
        [0, 0, -1, 1, 0.5, 1],
        [-1, 0, 0, 1, 1, 0.5],
      ]);
      expect(command("jointconstrain")).toContain('$jointconstrain "Mid" z limit 0 90 0');
    });

    it.each([0, -0.2])(
      "leaves the compiler nothing to turn, and moves as before, with the knee %f aside",
      async (aside) => {
        const { files, verification } = qcOf(leg(aside));
        const { armature } = await importRig(files[0]);
        expectClose(
          armature.bones.slice(1).map(({ rest }) => rest?.location),
          [
            [Math.hypot(1, aside), 0, 0],
            [1, 0, 0],
          ],
        );
        expect([verification.ok, (await verify(leg(aside), { export: files, target: "source2013" })).ok]).toEqual([
          true,
          true,
        ]);
      },
    );
  });

  it.each([
    ["states no unit", {}, {}, 1],
    ["is in metres", { conventions: { meters_per_unit: 1 } }, {}, 1 / 0.0254],
    ["is a Blender scene", { blender_version: "4.3.2" }, {}, 1 / 0.0254],
    ["is a scene in centimetres", { blender_version: "4.3.2", unit_scale: 0.01 }, {}, 1 / 2.54],
    ["is a scene without units", { blender_version: "4.3.2", unit_system: "NONE" }, {}, 1],
    ["is in inches", { conventions: { meters_per_unit: 0.0254 } }, {}, 1],
    ["is to keep its numbers", { blender_version: "4.3.2" }, { meters_per_unit: 1 }, 1],
  ])("has the right size for a rig that %s, and `verify` agrees", async (_, header, options, length) => {
    const { files, command } = qcOf(arm(header), options);
    expectClose(command("hbox")[0].split(" ").slice(6).map(Number), [length, length, length / 2], 1e-4);
    expect((await verify(arm(header), { export: files, target: "source2013" })).ok).toBe(true);
  });

  it("keeps names within their quotes and its files within their folder", () => {
    const bones = [...threeBones(), boneAt('x"\n$include "y', 3, { parent: "Tip" })];
    const actions = ["../Run", "..\\run", "reference", "走"].map(bend);
    const { command, files } = qcOf(arm({ actions }, bones), { name: '../a"b' });
    expect(command("include")).toEqual([]);
    expect(command("hbox")[3]).toBe('$hbox 0 "x__$include _y" -1 0 0 1 1 0.5');
    const parts = ["reference", "___Run", "___run_2", "reference_2", "8d70", "physics"];
    expect(files.map(({ name }) => name)).toEqual(parts.map((part) => `___a_b_${part}.smd`));
  });

  it("is refused for an engine that has none", () => {
    expect(refusalOf(() => qcOf(arm(), { target: "unity" })).code).toBe("INVALID_OPTION");
  });

  it("is a zip in the service's reply", async () => {
    const body = new TextEncoder().encode(JSON.stringify(arm()));
    const options = exportOptionsSchema.parse({ format: "qc" });
    const job = {
      operation: "export",
      body,
      contentType: "application/json",
      options,
      limits: DEFAULT_LIMITS,
      replyType: "application/json",
    };
    const { bytes, file }: any = (await answer(job as any)).answer;
    expect(file).toMatchObject({ mediaType: "application/zip", extension: "zip" });
    expect(Object.keys(unzipSync(bytes))).toEqual([
      "model.qc",
      "model_reference.smd",
      "model_Bend.smd",
      "model_physics.smd",
    ]);
  });

  it("is written by the command with all its files, or with none", () => {
    const cwd = scratchFolder();
    for (const input of ["rig.json", "b_Bend.smd"]) writeFileSync(join(cwd, input), JSON.stringify(arm()));
    expect(rigproof(["export", "b_Bend.smd", "-o", "b.qc"], { cwd }).status).toBe(2);
    expect(readdirSync(cwd).sort()).toEqual(["b_Bend.smd", "rig.json"]);
    expect(rigproof(["export", "rig.json", "-o", "a.qc"], { cwd }).status).toBe(0);
    expect(
      ["a.qc", "a_reference.smd", "a_Bend.smd", "a_physics.smd"].every((name) => existsSync(join(cwd, name))),
    ).toBe(true);
  });
});
