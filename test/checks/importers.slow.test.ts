// What each engine's importer does to a file, against arithmetic by hand.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { draco, instance, quantize } from "@gltf-transform/functions";
import { describe, expect, test } from "vitest";
import { exportRig, type Report, verify } from "../../src/index.js";
import { rigproof } from "../support/cli.js";
import { blade, chord, godotImport, strike, withPointers } from "../support/engines.js";
import { binaryFbx, FbxScene, moved } from "../support/fbx.js";
import { editDocument, editJson, glbOf, nodeNamed } from "../support/repairs.js";
import { boneAt, lineCurve, rigOf } from "../support/rigs.js";

const ofEngine = ({ issues }: Report, severity = "error") =>
  issues.filter((issue) => issue.code.startsWith("ENGINE_") && issue.severity === severity);

function inGodot(rig: object, settings?: string | Uint8Array, glb = glbOf(rig), options = {}) {
  const files = [
    { name: "hero.glb", content: glb },
    ...(settings ? [{ name: "hero.glb.import", content: settings }] : []),
  ];
  return verify(rig, { export: files, target: "godot", ...options });
}

const nodeSettings = (path: string, entry: string) =>
  `_subresources={\n"nodes": {\n"PATH:${path}": {\n"retarget/bone_map": Object(BoneMap,"profile":Resource("res://a (1).tres"),"x":inf),\n${entry}\n}\n}\n}`;

describe("Godot", () => {
  // Frame 9 of 24 lies a quarter of the way between new keys at frames 8.8 and 9.6, which hold 1.35 and 1.05.
  const CUT = chord(1.5 - 1.275);

  test("cuts the corner of a strike that is exact in the file, and the keys are not blamed", async () => {
    const report = await inGodot(strike());
    expect(report.issues.filter(({ severity }) => severity === "error")).toMatchObject([
      { code: "ENGINE_RESAMPLES", file: "hero.glb", mesh: "Blade", action: "Strike", frame: 9 },
    ]);
    expect(ofEngine(report)[0].error).toBeCloseTo(CUT, 5);
    expect(ofEngine(report)[0].fix).toMatch(/animation\/fps=24 .*hero\.glb\.import/);
    expect(report.max_error.vertex).toBeCloseTo(CUT, 5);
    expect(report).toMatchObject({ causes: [], actions: [{ matches: false, worst_frame: 9 }] });
  });

  test.each([
    ["at its own rate", 30, undefined],
    ["at half its rate", 15, undefined],
    ["with the rate set", 24, godotImport("animation/fps=24")],
    ["with a multiple set", 24, godotImport("animation/fps=48.0 ; twice")],
    ["with CRLF and a byte-order mark", 24, `\ufeff${godotImport("animation/fps=24").replaceAll("\n", "\r\n")}`],
    ["in UTF-16", 24, Buffer.from(`\ufeff${godotImport("animation/fps=24")}`, "utf16le")],
  ])("plays it exactly %s", async (_, fps, settings) => {
    expect(await inGodot(strike(fps), settings)).toMatchObject({ ok: true, grade: "exact" });
  });

  test.each([60, 30000 / 1001])("the setting that it asks for at %f frames a second is enough", async (fps) => {
    const [{ fix = "" }] = ofEngine(await inGodot(strike(fps), godotImport("animation/fps=24")));
    expect((await inGodot(strike(fps), godotImport(...(fix.match(/animation\/\S+/g) ?? [])))).ok).toBe(true);
  });

  test("a clip that starts between two frames also needs trimming", async () => {
    const glb = glbOf(strike(), { time_offset: 0.01 });
    const [{ fix = "" }] = ofEngine(await inGodot(strike(), undefined, glb, { time_offset: 0.01 }));
    expect(fix).toContain("animation/fps=24 and animation/trimming=true");
    const settings = godotImport("animation/fps=24", "animation/trimming=true");
    expect((await inGodot(strike(), settings, glb, { time_offset: 0.01 })).ok).toBe(true);
  });

  test("a file that is wrong already is blamed for its part, and Godot for its own", async () => {
    const stale = strike();
    stale.actions[0].fcurves[0].keyframe_points[4].co[1] = 0.5;
    const report = await inGodot(strike(), undefined, glbOf(stale));
    expect(ofEngine(report)[0].error).toBeCloseTo(CUT, 5);
    expect(report.issues.find(({ code }) => code === "VERTEX_MISMATCH")?.error).toBeCloseTo(chord(0.5), 5);
    const onKeys = await inGodot(strike(), godotImport("animation/fps=24"), glbOf(stale));
    expect(ofEngine(onKeys)).toEqual([]);
    expect(report.causes).toEqual(onKeys.causes);
  });

  test("each file of an export has its own settings", async () => {
    const rig = strike();
    rig.actions.push({ ...rig.actions[0], name: "Again" });
    const files = ["Strike", "Again"].map((action) => ({ name: `${action}.glb`, content: glbOf(rig, { action }) }));
    const settings = { name: "STRIKE.glb.import", content: godotImport("animation/fps=24") };
    const report = await verify(rig, { export: [settings, ...files], target: "godot" });
    expect(ofEngine(report)).toMatchObject([{ file: "Again.glb", action: "Again" }]);
  });

  test("settings need no name, and count only for their own engine", async () => {
    const files = [glbOf(strike()), Buffer.from(godotImport("animation/fps=24"))];
    expect((await verify(strike(), { export: files, target: "godot" })).ok).toBe(true);
    const broken = [files[0], { name: "hero.glb.import", content: "version https://git-lfs" }];
    expect((await verify(strike(), { export: broken, target: "threejs" })).ok).toBe(true);
  });

  test.each([
    [godotImport("animation/fps=fast"), /"animation\/fps", expected number/],
    [godotImport("animation/fps=0"), /"animation\/fps"/],
    [godotImport("<<<<<<< HEAD", "animation/fps=24", "=======", "animation/fps=30"), /merge conflict/],
    ["version https://git-lfs", /do not begin/],
  ])("refuses settings that it cannot read: %#", async (settings, message) => {
    await expect(inGodot(strike(), settings)).rejects.toThrow(message);
  });

  test("its optimiser takes the peak of an even swing, which is a warning until it is turned off", async () => {
    // Keys 8 and 9 go, so frame 9 lies two thirds of the way from 0 at frame 7 to 0.75 at frame 10.
    const rig = { ...strike(30), conventions: { axes: "gltf" } };
    const [warning] = ofEngine(await inGodot(rig), "warning");
    expect(warning).toMatchObject({
      code: "ENGINE_RESAMPLES",
      frame: 9,
      fix: expect.stringContaining("optimizer/enabled"),
    });
    expect(warning.error).toBeCloseTo(chord(1), 5);
    const off = godotImport(nodeSettings("AnimationPlayer", '"optimizer/enabled": false'), "gltf/naming_version=1");
    expect(ofEngine(await inGodot(rig, off), "warning")).toEqual([]);
  });

  test.each([
    ["Hat_noimp", "error", "nodes/use_name_suffixes"],
    ["Hat-NoImp.001", "error", "nodes/use_name_suffixes"],
    ["Hat$noimp of old", "error", "nodes/use_name_suffixes"],
    ["Hat-colonly", "error", "nodes/use_node_type_suffixes"],
    ["Hat_navmesh", "error", "nodes/use_node_type_suffixes"],
    ["Hat-col", "warning", "nodes/use_node_type_suffixes"],
    ["Front_wheel", "warning", "nodes/use_node_type_suffixes"],
  ])("acts on the name %s", async (name, severity, setting) => {
    const drops = async (settings?: string) =>
      (await inGodot(strike(30, [blade(name)]), settings)).issues.filter(({ code }) => code === "ENGINE_DROPS");
    expect(await drops()).toMatchObject([{ severity, mesh: name, fix: expect.stringContaining(`${setting}=false`) }]);
    expect(await drops(godotImport(`${setting}=false`))).toEqual([]);
  });

  test.each(["Hatnoimp", "Hat_noimp_left", "Hat_collar"])("leaves the name %s alone", async (name) => {
    expect((await inGodot(strike(30, [blade(name)]))).issues.map(({ code }) => code)).not.toContain("ENGINE_DROPS");
  });

  test("leaves out what lies below such a node, and renames a clip that loops", async () => {
    const rig = strike(30, [blade()], "Walk-loop");
    const glb = editJson(glbOf(rig), (json) => {
      const [scene] = json.scenes;
      scene.nodes = [json.nodes.push({ name: "Old_noimp", children: scene.nodes }) - 1];
    });
    const report = await inGodot(rig, undefined, glb);
    expect(ofEngine(report)).toMatchObject([{ code: "ENGINE_DROPS", mesh: "Blade" }]);
    expect(ofEngine(report, "warning")).toContainEqual(
      expect.objectContaining({ code: "ENGINE_DROPS", action: "Walk-loop" }),
    );
  });

  test.each([
    ["animation/import=false", { action: "Strike" }],
    [nodeSettings("Armature/Skeleton3D/Blade", '"import/skip_import": true'), { mesh: "Blade" }],
  ])("leaves out what its settings skip: %#", async (line, place) => {
    expect(ofEngine(await inGodot(strike(30), godotImport(line)))).toMatchObject([{ code: "ENGINE_DROPS", ...place }]);
  });

  test("the command line reads the settings beside the file, and `check` sees them change", () => {
    const cwd = mkdtempSync(join(tmpdir(), "rigproof-"));
    const project = {
      format: 1,
      options: { target: "godot" },
    };
    writeFileSync(join(cwd, "rigproof.json"), JSON.stringify(project));
    writeFileSync(join(cwd, "hero.json"), JSON.stringify(strike()));
    writeFileSync(join(cwd, "hero.glb"), glbOf(strike()));
    const statuses = [24, 25].map((fps) => {
      writeFileSync(join(cwd, "hero.glb.import"), godotImport(`animation/fps=${fps}`));
      return rigproof(["check"], { cwd }).status;
    });
    expect(statuses).toEqual([0, 1]);
  });
});

describe("export with a target", () => {
  test("says which import setting must change, and passes once it has", async () => {
    const { bytes, verification } = exportRig(strike(), { target: "godot", name: "hero" });
    expect(verification.ok).toBe(false);
    expect(ofEngine(verification)).toMatchObject([
      { fix: expect.stringMatching(/animation\/fps=24 .*hero\.glb\.import/) },
    ]);
    expect(ofEngine(verification)[0].error).toBeCloseTo(
      ofEngine(await inGodot(strike(), undefined, bytes))[0].error ?? 0,
      6,
    );
    const import_settings = godotImport("animation/fps=24");
    expect(exportRig(strike(), { target: "godot", import_settings }).verification.ok).toBe(true);
  });

  test.each([{ max_error: 0.3 }, { frames: "0..6" }])(
    "passes if what Godot cuts is allowed or not written: %j",
    (options) => {
      expect(exportRig(strike(), { target: "godot", ...options }).verification.ok).toBe(true);
    },
  );

  test("judges a blend too", () => {
    const options = { target: "godot", action: "Strike", blend: "Strike" } as const;
    expect(ofEngine(exportRig(strike(), options).verification)).toMatchObject([{ code: "ENGINE_RESAMPLES" }]);
  });
});

describe("extensions of glTF", () => {
  const refusing = async (rig: object, glb: Uint8Array) => {
    const targets = ["godot", "bevy", "threejs", "babylon", "unity"] as const;
    const reports = await Promise.all(targets.map((target) => verify(rig, { export: glb, target })));
    return targets.filter((_, at) => ofEngine(reports[at]).some(({ code }) => code === "ENGINE_UNSUPPORTED"));
  };

  test.each([
    ["Draco", draco()],
    ["quantisation", quantize()],
  ])("Godot and Bevy refuse %s", async (_, transform) => {
    const glb = await editDocument(glbOf(strike(30)), (document) => document.transform(transform));
    expect(await refusing(strike(30), glb)).toEqual(["godot", "bevy"]);
  });

  test("they also ignore instances, though the extension is not required", async () => {
    const { positions, triangles } = blade();
    const rig = rigOf([boneAt("Arm", 0)], {
      meshes: [blade(), ...[1, 2].map((x) => ({ name: `Rock${x}`, positions, triangles, location: [x, 0, 0] }))],
    });
    const shared = editJson(glbOf(rig), (json) => {
      json.nodes[nodeNamed(json, "Rock2")].mesh = json.nodes[nodeNamed(json, "Rock1")].mesh;
    });
    const glb = await editDocument(shared, (document) => document.transform(instance({ min: 2 })));
    expect(await refusing(rig, glb)).toEqual(["godot", "bevy"]);
  });

  test("three.js and Bevy skip the channels that use a pointer, and only those", async () => {
    const glb = withPointers(glbOf(strike(30)));
    expect(await refusing(strike(30), glb)).toEqual(["bevy", "threejs"]);
    const report = await verify(strike(30), { export: glb, target: "threejs" });
    expect(report.max_error.vertex).toBeCloseTo(chord(1.5), 5);
    const still = withPointers(glbOf(strike(30)), ({ target }) => target.path !== "rotation");
    expect(await refusing(strike(30), still)).toEqual([]);
  });

  test("Bevy loads 256 morph targets, and no more", async () => {
    const withKeys = (count: number) => {
      const { positions } = blade();
      const shape_keys = Array.from({ length: count + 1 }, (_, key) => ({
        name: `K${key}`,
        positions: positions.with(2, key / 1000),
      }));
      return strike(30, [{ ...blade(), shape_keys }]);
    };
    for (const count of [256, 257]) {
      const report = await verify(withKeys(count), { export: glbOf(withKeys(count)), target: "bevy" });
      expect(ofEngine(report).map(({ mesh }) => mesh)).toEqual(count > 256 ? ["Blade"] : []);
    }
  });
});

test("Bevy's limit on joints holds for each skin by itself", async () => {
  const rigWith = (count: number) => {
    const bones = Array.from({ length: count }, (_, bone) => boneAt(`B${bone}`, bone));
    const meshes = ["Left", "Right"].map((name, side) => ({
      ...blade(name),
      vertex_groups: [`B${side}`],
      location: [side, 0, 0],
    }));
    return rigOf(bones, { meshes });
  };
  const codes = async (count: number, glb = glbOf(rigWith(count))) =>
    (await verify(rigWith(count), { export: glb, target: "bevy" })).issues.map(({ code }) => code);
  expect(await codes(256)).not.toContain("TOO_MANY_BONES");
  expect(await codes(257)).toContain("TOO_MANY_BONES");
  const halved = editJson(glbOf(rigWith(257)), (json) => {
    const [whole] = json.skins;
    json.skins.push({ joints: whole.joints.splice(128) });
  });
  expect(await codes(257, halved)).not.toContain("TOO_MANY_BONES");
});

/** The bones side by side at the origin, under one object. The first turns by 60° in 6 frames, and all share `blade`. */
function fan(count: number, object = "Rig") {
  const names = Array.from({ length: count }, (_, bone) => `B${bone}`);
  const { positions } = blade();
  const weights = names.map((_, bone) => [bone, 1 / count]);
  const rig = rigOf(
    names.map((name) => boneAt(name, 0)),
    {
      fps: 24,
      conventions: { axes: "gltf" },
      meshes: [{ ...blade(), vertex_groups: names, weights: [weights, weights, weights] }],
      actions: [
        {
          name: "Turn",
          fcurves: [
            lineCurve('pose.bones["B0"].rotation_euler', 2, [
              [0, 0],
              [6, Math.PI / 3],
            ]),
          ],
        },
      ],
    },
  );
  const scene = new FbxScene();
  const top = scene.node(object, {}, 0, "Null");
  const joints = names.map((name) => scene.node(name, {}, top));
  const geometry = scene.mesh(scene.node("Blade", {}, 0, "Mesh"), positions, [[0, 1, 2]]);
  scene.skin(
    geometry,
    joints.map((joint) => ({ joint, weights: [1, 1, 1].map((one) => one / count), bind: moved(0, 0, 0) })),
  );
  scene.key(scene.layer(scene.stack("Turn", 0, 0.25)), joints[0], "Lcl Rotation", {
    Z: [
      [0, 0],
      [0.25, 60],
    ],
  });
  return { rig, fbx: { name: "hero.fbx", content: binaryFbx(scene.trees) } };
}

describe("Unity", () => {
  function inUnity(bones: number, ...lines: string[]) {
    const { rig, fbx } = fan(bones);
    const content = [
      "fileFormatVersion: 2",
      "ModelImporter:",
      "  animations:",
      "    motionNodeName: ",
      ...lines.map((line) => `    ${line}`),
    ].join("\r\n");
    return verify(rig, {
      export: [fbx, ...(lines.length > 0 ? [{ name: "hero.fbx.meta", content }] : [])],
      target: "unity",
    });
  }

  test.each([
    [[], 0.5],
    [["animationRotationError: 2"], 2],
  ])("warns of the most that its key reduction allows: %j", async (lines, degrees) => {
    const report = await inUnity(1, ...lines);
    const [warning] = ofEngine(report, "warning");
    expect(report).toMatchObject({ ok: true, grade: "exact" });
    expect(warning).toMatchObject({
      message: expect.stringContaining("bound"),
      fix: expect.stringContaining("animationCompression: 0"),
    });
    expect(warning.error).toBeCloseTo((degrees * Math.PI) / 180, 6);
  });

  test("thins nothing with compression off, or in a glTF", async () => {
    expect(ofEngine(await inUnity(1, "animationCompression: 0"), "warning")).toEqual([]);
    expect(ofEngine(await verify(strike(), { export: glbOf(strike()), target: "unity" }), "warning")).toEqual([]);
  });

  test("leaves out the clips if it is set to", async () => {
    expect(ofEngine(await inUnity(1, "importAnimation: 0"))).toMatchObject([{ code: "ENGINE_DROPS", action: "Turn" }]);
  });

  test("keeps as many weights as its settings say", async () => {
    const report = await inUnity(5, "skinWeightsMode: 0", "maxBonesPerVertex: 8");
    expect(report.issues[0]).toMatchObject({ code: "TOO_MANY_INFLUENCES", severity: "error" });
    // The turning bone's share grows from a fifth to a quarter, of a chord of 1.
    expect(report.max_error.vertex).toBeCloseTo(1 / 4 - 1 / 5, 5);
    expect((await inUnity(5, "skinWeightsMode: 1", "maxBonesPerVertex: 8")).ok).toBe(true);
  });
});

test.each([
  [2, "Armature", [["B0", "B1"]]],
  [2, "Rig", []],
  [1, "Armature", []],
])("Unreal and %i roots under an object named %s", async (count, object, bones) => {
  const { rig, fbx } = fan(count, object);
  const report = await verify(rig, { export: fbx, target: "unreal" });
  expect(report.ok).toBe(true);
  expect(ofEngine(report, "warning").map((issue) => issue.bones)).toEqual(bones);
});
