import { describe, expect, it } from "vitest";
import { repair, verify } from "../../src/index.js";
import { binaryFbx, fbxCharacter } from "../support/fbx.js";
import {
  character,
  editDocument,
  editJson,
  errorInThree,
  glbOf,
  nodeNamed,
  partsOf,
  ramp,
  repaired,
  tube,
  turn,
  withVolume,
} from "../support/repairs.js";
import { boneAt, codesOf, lineCurve, threeBones } from "../support/rigs.js";
import { loadInThree } from "../support/three-player.js";

const rig = character();
const right = glbOf(rig);
const ring = { name: "Ring", parent_bone: "Tip", positions: [0, 0, 1, 1, 0, 1, 0, 0.5, 1], triangles: [0, 1, 2] };

it("gives a file that is right back byte for byte", async () => {
  const { bytes, verification } = await repair(rig, right);
  expect(bytes).toEqual(right);
  expect(verification).toMatchObject({ ok: true, repair: { changes: [] } });
});

describe("motion", () => {
  it("writes a track that was dropped, and no other", async () => {
    const spoiled = editJson(right, ({ animations: [bend], nodes }) => {
      bend.channels = bend.channels.filter(
        ({ target }) => nodes[target.node].name !== "Root" || target.path !== "translation",
      );
    });
    const { changes } = await repaired(rig, spoiled);
    expect(changes).toMatchObject([
      { kind: "tracks", action: "Bend", nodes: ["Root"], message: expect.stringContaining("1 track") },
    ]);
    expect(changes[0].error_before).toBeCloseTo(0.5, 5);
  });

  it("adds a missing clip, unless its absence is allowed", async () => {
    const spoiled = editJson(right, (json) => json.animations.pop());
    const { json, kinds } = await repaired(rig, spoiled);
    expect(json.animations.map(({ name }) => name)).toEqual(["Bend", "Twist"]);
    expect(kinds).toEqual(["clip"]);
    expect((await repair(rig, spoiled, { allow: ["ACTION_MISSING:Twist"] })).bytes).toEqual(spoiled);
  });

  it("starts an added clip at time 0 if its action starts earlier", async () => {
    const early = {
      name: "Early",
      fcurves: [
        lineCurve('pose.bones["Mid"].rotation_euler', 0, [
          [-3, 0],
          [2, 1],
        ]),
      ],
    };
    await repaired({ ...rig, actions: [...rig.actions, early] }, right);
  });

  it("moves the keys of a clip that has the wrong frame rate", async () => {
    const spoiled = await editDocument(right, (document) => {
      const inputs = document
        .getRoot()
        .listAnimations()
        .flatMap((clip) => clip.listSamplers().map((each) => each.getInput()));
      for (const input of new Set(inputs)) input?.setArray(input.getArray()?.map((time) => time * 0.8) ?? null);
    });
    expect((await repaired(rig, spoiled)).kinds).toEqual(["timing", "timing"]);
  });

  it("finishes a clip that was cut short", async () => {
    const cut = {
      ...rig,
      actions: rig.actions.map(({ name, fcurves }) => ({
        name,
        fcurves: fcurves.map((curve) =>
          lineCurve(curve.data_path, curve.array_index, [
            [0, 0],
            [4, curve.keyframe_points[1].co[1] / 2],
          ]),
        ),
      })),
    };
    expect((await repaired(rig, glbOf(cut))).kinds).toEqual(["tracks", "tracks"]);
  });

  it("cuts a clip that goes on with motion that its action no longer has", async () => {
    const longer = structuredClone(rig);
    longer.actions[1].fcurves[0].keyframe_points.push({ co: [16, -1], interpolation: "LINEAR" });
    const { json, kinds } = await repaired(rig, glbOf(longer));
    expect(kinds[0]).toBe("timing");
    const ends = json.animations[1].samplers.map(({ input }) => json.accessors[input].max[0]);
    expect(Math.max(...ends)).toBeCloseTo(8 / 24, 6);
  });

  it("moves an attachment without animating it", async () => {
    const armed = character([tube(), ring]);
    const spoiled = editJson(glbOf(armed), (json) =>
      Object.assign(json.nodes[nodeNamed(json, "Ring")], { scale: [2, 2, 2] }),
    );
    const { kinds, json } = await repaired(armed, spoiled);
    expect(kinds).toEqual(["node"]);
    expect(json.animations).toEqual(partsOf(spoiled).json.animations);
  });

  it("mends the joint, and not its attachment, where only the attachment's length shows the joint's error", async () => {
    const armed = character([tube(), { ...ring, positions: [0, 0, 0, 0.1, 0, 0, 0, 6, 0] }]);
    const [bend, twist] = armed.actions;
    const nudged = { ...bend, fcurves: bend.fcurves.with(1, turn("Tip", 0, -0.8 + 2.5e-4)) };
    const { changes } = await repaired(armed, glbOf({ ...armed, actions: [nudged, twist] }));
    expect(changes).toMatchObject([{ kind: "tracks", nodes: ["Tip"] }]);
  });

  it("poses a file that has no clips", async () => {
    const still = (angle) => ({
      ...character([tube()], threeBones({}, { rotation_mode: "XYZ", rotation_euler: [angle, 0, 0] })),
      actions: undefined,
    });
    const { kinds } = await repaired(withVolume(still(1)), glbOf(still(0.7)));
    expect(kinds).toEqual(expect.arrayContaining(["node", "correctives"]));
  });

  it("makes a sheared joint exact with flatten", async () => {
    const stretched = (inherit_scale) => {
      const each = character([tube()], threeBones({}, { inherit_scale }));
      for (const { fcurves } of each.actions) fcurves.push(ramp('pose.bones["Root"].scale', 0, 2, {}, 1));
      return each;
    };
    const { json, kinds } = await repaired(stretched("NONE"), glbOf(stretched("FULL")), { flatten: true });
    expect(kinds).not.toContain("correctives");
    expect(json.nodes[nodeNamed(json, "Mid.unturn")].children).toEqual([nodeNamed(json, "Mid")]);
    await repaired(stretched("NONE"), glbOf(stretched("FULL")));
  });
});

describe("skins", () => {
  it("restores inverse binds", async () => {
    const spoiled = editJson(right, (json) => delete json.skins[0].inverseBindMatrices);
    expect((await repaired(rig, spoiled)).kinds).toEqual(["inverse_binds"]);
  });

  it("moves a vertex back to where it rests", async () => {
    const spoiled = await editDocument(right, (document) => {
      const positions = document.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute("POSITION");
      positions?.setElement(
        20,
        positions.getElement(20, [0, 0, 0]).map((value) => value + 0.002),
      );
    });
    const { changes } = await repaired(rig, spoiled, { allow: ["NORMAL_MISMATCH"] });
    expect(changes).toMatchObject([{ kind: "positions", error_before: expect.closeTo(0.002 * Math.sqrt(3), 5) }]);
  });

  it("gives a skin back to a mesh that lost it", async () => {
    const spoiled = editJson(right, (json) => {
      delete json.nodes[nodeNamed(json, "Body")].skin;
      for (const name of ["JOINTS_0", "WEIGHTS_0"]) delete json.meshes[0].primitives[0].attributes[name];
    });
    expect((await repaired(rig, spoiled)).kinds).toEqual(["skin", "weights"]);
  });

  it("restores weights that were damaged, and needs no correctives for it", async () => {
    const spoiled = await editDocument(right, (document) => {
      document.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute("WEIGHTS_0")?.setElement(20, [1, 0, 0, 0]);
    });
    const { changes } = await repaired(rig, spoiled);
    expect(changes).toMatchObject([{ kind: "weights", message: expect.stringContaining("1 vertex ") }]);
  });

  it("restores wrong weights in a file that has no clip to show them", async () => {
    const still = (mesh) => ({ ...character([mesh]), actions: undefined });
    const swapped = tube("Body", 0, 6, { vertex_groups: ["Tip", "Mid", "Root"] });
    const { bytes } = await repaired(still(tube()), glbOf(still(swapped)));
    expect((await repaired(rig, bytes)).kinds).toEqual(["clip", "clip"]);
  });

  it("brings a file that passes with six weights down to four", async () => {
    const names = ["A", "B", "C", "D", "E", "F"];
    const mesh = tube("Body", 0, 6, { vertex_groups: names });
    mesh.weights = mesh.weights.map((_, vertex) => names.map((_, bone) => [bone, 1.2 + Math.sin(vertex + bone)]));
    const heavy = {
      ...character(
        [mesh],
        names.map((name, i) => boneAt(name, i / 2)),
      ),
      actions: [{ name: "Sway", fcurves: names.map((name, i) => turn(name, i % 3, 0.2 * i - 0.5)) }],
    };
    const eight = glbOf(heavy, { max_influences: 8 });
    expect((await repair(heavy, eight, { max_influences: 8 })).bytes).toEqual(eight);
    expect((await repair(heavy, eight, { target: "godot" })).bytes).toEqual(eight);
    const { bytes, verification } = await repair(heavy, eight);
    expect(partsOf(eight).json.meshes[0].primitives[0].attributes).toHaveProperty("JOINTS_1");
    expect(partsOf(bytes).json.meshes[0].primitives[0].attributes).not.toHaveProperty("JOINTS_1");
    expect(await errorInThree(heavy, bytes)).toBeLessThan(verification.tolerance);
  });

  it("bends a B-Bone with correctives, or with joints if segments is set", async () => {
    const bendy = character([tube()], threeBones({}, { bbone_segments: 4, pose: { bbone_curveinx: 0.3 } }));
    const plain = await repaired(bendy, right);
    expect(plain.json.skins[0].joints).toEqual(partsOf(right).json.skins[0].joints);
    const { json, kinds } = await repaired(bendy, right, { segments: true });
    expect(json.skins[0].joints).toHaveLength(plain.json.skins[0].joints.length + 5);
    expect(kinds).not.toContain("correctives");
  });
});

describe("correctives", () => {
  const volume = withVolume(rig);

  it("mend Preserve Volume, with normals, and are keyed in every clip", async () => {
    const { json, changes, verification, bytes } = await repaired(volume, right);
    const { targets } = json.meshes[0].primitives[0];
    expect(targets.map((target) => Object.keys(target).join())).toEqual(targets.map(() => "POSITION,NORMAL"));
    for (const { channels } of json.animations) expect(channels.at(-1).target.path).toBe("weights");
    expect(changes.at(-1)?.error_by_morphs?.at(-1)?.morphs).toBe(targets.length);
    expect(changes.at(-1)?.error_after).toBeCloseTo(verification.repair?.error_after ?? 0, 5);
    const added = changes.reduce((sum, change) => sum + change.bytes, 0);
    expect(Math.abs(added - (bytes.length - right.length))).toBeLessThan(100);
  });

  it("give the best file and an error where the cap is too low", async () => {
    const { bytes, verification } = await repair(volume, right, { max_morphs: 3 });
    expect(partsOf(bytes).json.meshes[0].primitives[0].targets).toHaveLength(3);
    expect(verification.ok).toBe(false);
    const errors = verification.issues.filter(({ severity }) => severity === "error");
    expect(errors).toMatchObject([{ code: "BOUND_EXCEEDED", mesh: "Body", error: verification.repair?.error_after }]);
    expect(errors[0].error).toBeCloseTo(await errorInThree(volume, bytes), 4);
    const max_error = Number(/`max_error` to ([\d.e-]+)\./.exec(errors[0].fix ?? "")?.[1]);
    expect(errors[0].fix).toContain("raise `max_morphs`");
    expect((await repair(volume, right, { max_morphs: 3, max_error })).verification.ok).toBe(true);
  });

  it("are fewer under a wider bound, and replace those of an earlier repair", async () => {
    const countIn = ({ bytes }) => partsOf(bytes).json.meshes[0].primitives[0].targets.length;
    const [rough, fine] = [await repair(volume, right, { max_error: 0.01 }), await repair(volume, right)];
    expect(await errorInThree(volume, rough.bytes)).toBeLessThan(0.01);
    expect(countIn(rough)).toBeLessThan(countIn(fine));
    expect(countIn(await repaired(volume, rough.bytes))).toBe(countIn(fine));
  });

  it("replace those that export added", async () => {
    const { json } = await repaired(withVolume(rig), glbOf(withVolume(rig), { max_morphs: 2 }));
    const fresh = await repaired(withVolume(rig), right);
    expect(json.meshes[0].extras.targetNames).toEqual(fresh.json.meshes[0].extras.targetNames);
  });

  it("keep a seam between two meshes closed", async () => {
    const halves = character([tube("Lower", 0, 3), tube("Upper", 3, 6)]);
    const { bytes } = await repair(withVolume(halves), glbOf(halves), { max_error: 0.02 });
    const poseAt = await loadInThree(bytes);
    const pointsOf = (pose, name): string[] =>
      pose.positions.get(name).flatMap((_, i, all) =>
        i % 3
          ? []
          : all
              .slice(i, i + 3)
              .map((x) => x.toFixed(5))
              .join(),
      );
    const shared = (pose) => pointsOf(pose, "Lower").filter((point) => pointsOf(pose, "Upper").includes(point)).length;
    expect([poseAt(0, 0.21), poseAt(1, 0.3)].map(shared)).toEqual([6, 6]);
  });

  describe("beside the user's own morph targets", () => {
    const { positions } = tube();
    const shape_keys = [
      { name: "Basis", positions },
      { name: "Swell", positions: positions.map((x, i) => (i % 3 === 0 ? 1.5 * x : x)) },
    ];
    const shaped = character([tube("Body", 0, 6, { shape_keys })]);
    const keyed = structuredClone(shaped);
    keyed.actions[0].fcurves.push(ramp('key_blocks["Swell"].value', 0, 1, { object: "Body" }));

    it("come last, and leave the user's weights as they were keyed", async () => {
      const glb = glbOf(keyed);
      const { json, verification } = await repaired(withVolume(keyed), glb);
      expect(json.meshes[0].primitives[0].targets[0]).toEqual(partsOf(glb).json.meshes[0].primitives[0].targets[0]);
      expect(json.meshes[0].extras.targetNames.slice(0, 2)).toEqual(["Swell", "rigproof_corrective_0"]);
      expect(codesOf(verification).includes("MORPH_WEIGHTS_KEYED")).toBe(
        !partsOf(glb).json.animations[1].channels.some(({ target }) => target.path === "weights"),
      );
    });

    it("keep a stepped weight stepped", async () => {
      const stepped = structuredClone(keyed);
      stepped.actions[0].fcurves.at(-1).keyframe_points = [
        [0, 0],
        [3, 1],
        [8, 0.5],
      ].map((co) => ({ co, interpolation: "CONSTANT" }));
      const glb = editJson(glbOf(stepped), ({ animations: [{ channels, samplers }] }) => {
        samplers[channels.find(({ target }) => target.path === "weights").sampler].interpolation = "STEP";
      });
      const { bytes } = await repaired(withVolume(stepped), glb);
      const between = await verify(withVolume(stepped), {
        export: bytes,
        action: "Bend",
        frames: "2.5",
        tolerance: 0.01,
      });
      expect(between.ok).toBe(true);
    });

    it("are not needed for a weight track that was lost", async () => {
      expect((await repaired(keyed, glbOf(shaped))).kinds).toEqual(["morph_weights"]);
    });
  });
});

describe("refusals", () => {
  it("name a part that is missing", async () => {
    const refusal = await repair(rig, glbOf(character([tube("Body", 0, 3)]))).catch((error) => error);
    expect(codesOf(refusal).slice(0, 2)).toEqual(["CANNOT_REPAIR", "VERTICES_MISSING"]);
  });

  it("name a format that cannot be edited, and the command that makes a new export", async () => {
    const fbx = { name: "my hero.fbx", content: binaryFbx(fbxCharacter().trees) };
    await expect(repair(rig, fbx)).rejects.toThrow(/Only glTF .* `rigproof export FILE.blend -o ['"]my hero.fbx['"]`/);
  });
});
