// `export`, `build` and Godot's import, from a .blend file. What Blender shows is recorded by test/blender/shipping.py.
import { appendFileSync, copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NodeIO } from "@gltf-transform/core";
import { validateBytes } from "gltf-validator";
import { AnimationMixer, LoopOnce, Texture, TextureLoader, Vector3 } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { loadInBabylon } from "../support/babylon-player.js";
import { BLENDERS, repositoryPath, runBlender } from "../support/blender.js";
import { rigproof } from "../support/cli.js";
import { loadInThree } from "../support/three-player.js";

interface Shown {
  action: string;
  seconds: number;
  meshes: Record<string, number[][]>;
}

/** The character is about 2.6 across, so this is its default tolerance. */
const TOLERANCE = 2.7e-4;

/** The furthest that a point of either cloud is from the other. */
function cloudDistance(shown: number[][], flat: number[]): number {
  const played = Array.from({ length: flat.length / 3 }, (_, at) => flat.slice(3 * at, 3 * at + 3));
  const distance = (a: number[], b: number[]) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  const oneWay = (from: number[][], to: number[][]) => from.map((a) => Math.min(...to.map((b) => distance(a, b))));
  return Math.max(...oneWay(shown, played), ...oneWay(played, shown));
}

/** Makes the character in a new folder, for the tests of the enclosing block. */
function withHero(blender: string) {
  const folder = mkdtempSync(join(tmpdir(), "rigproof-"));
  beforeAll(() => runBlender(repositoryPath("test/blender/shipping.py"), [folder], { blender }));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const at = (name: string) => join(folder, name);
  const read = (name: string) => readFileSync(at(name));
  const run = (...args: string[]) => rigproof([...args, "--blender", blender], { cwd: folder });
  return { at, read, run, shown: (): Shown[] => JSON.parse(read("shown.json").toString()) };
}

describe.each(BLENDERS)("export in %s", (blender) => {
  const { read, run, shown } = withHero(blender);

  test("a GLB keeps its looks, and plays in three.js and Babylon.js as Blender shows it", async () => {
    const source = read("hero.blend");
    const { status, stdout } = run("export", "hero.blend", "-o", "hero.glb", "--exporter", "export_copyright=a=b, c");
    expect(stdout).toMatch(/^ok: hero.glb matches hero.blend/);
    expect(stdout).toContain('Left out "Cage", "Widget".');
    expect(status).toBe(0);
    expect(read("hero.blend").equals(source)).toBe(true);

    const glb = new Uint8Array(read("hero.glb"));
    expect((await validateBytes(glb)).issues.numErrors).toBe(0);
    const root = (await new NodeIO().readBinary(glb)).getRoot();
    expect(root.getAsset().copyright).toBe("a=b, c");
    const body = root.listMeshes().find((mesh) => mesh.getName() === "Body");
    expect(body?.getExtras().targetNames).toContain("Bulge");
    expect(body?.listPrimitives()[0].getMaterial()?.getBaseColorTexture()?.getSize()).toEqual([8, 8]);
    expect(body?.listPrimitives()[0].listSemantics()).not.toContain("JOINTS_1");
    expect(root.listSkins()[0].listJoints()).toHaveLength(7);

    const clips = root.listAnimations().map((clip) => clip.getName());
    expect(clips.toSorted()).toEqual(["Bend", "March"]);
    const marching = root.listAnimations()[clips.indexOf("March")].listChannels();
    const turn = marching.find((c) => c.getTargetNode()?.getName() === "Bone1" && c.getTargetPath() === "rotation");
    expect(turn?.getSampler()?.getInterpolation()).toBe("STEP");
    for (const play of [await loadInThree(glb), await loadInBabylon(glb)]) {
      for (const { action, seconds, meshes } of shown()) {
        const { positions } = play(clips.indexOf(action), seconds + 1e-6);
        expect([...positions.keys()].sort()).toEqual(Object.keys(meshes).sort());
        for (const [name, points] of Object.entries(meshes)) {
          expect(cloudDistance(points, positions.get(name) ?? []), `${name} in ${action}`).toBeLessThan(TOLERANCE);
        }
      }
    }
    expect(run("verify", "hero.blend", "hero.glb").status).toBe(0);
  });

  test("a loose vertex, two groups of one name, a lost image and a lost node group stop neither format", async () => {
    for (const output of ["lost.glb", "lost.fbx"]) {
      const { stdout, stderr } = run("export", "lost.blend", "-o", output);
      expect(stdout + stderr).toMatch(/^ok: [\s\S]*could not be found in: .*toon.blend/);
    }
    expect((await validateBytes(new Uint8Array(read("lost.glb")))).issues.numErrors).toBe(0);
  });

  test("an FBX holds its texture and few keys, and plays in three.js as Blender shows it", () => {
    expect(run("export", "hero.blend", "-o", "hero.fbx").stdout).toMatch(/^ok: hero.fbx matches hero.blend/);
    expect(read("hero.fbx").includes(read("skin.png"))).toBe(true);

    vi.stubGlobal("window", { URL });
    vi.spyOn(TextureLoader.prototype, "load").mockReturnValue(new Texture());
    const model = new FBXLoader().parse(new Uint8Array(read("hero.fbx")).buffer, "");
    const clipOf = (action: string) => model.animations.find(({ name }) => name === action);
    // The rig moves along a straight line for 41 frames, and no bone is ever scaled.
    expect(clipOf("March").tracks.find(({ name }) => name === "Rig.position").times).toHaveLength(2);
    expect(clipOf("March").tracks.filter(({ name }) => name.endsWith(".scale"))).toEqual([]);

    const mixer = new AnimationMixer(model);
    for (const { action, seconds, meshes } of shown()) {
      mixer.stopAllAction();
      Object.assign(mixer.clipAction(clipOf(action)).setLoop(LoopOnce, 1).play(), { clampWhenFinished: true });
      // A take starts at 0, and "Bend" at frame 1.
      mixer.update(seconds - (action === "Bend" ? 1 / 24 : 0));
      model.updateMatrixWorld(true);
      const played: number[] = [];
      model.traverse((mesh) => {
        for (let vertex = 0; mesh.isMesh && vertex < mesh.geometry.attributes.position.count; vertex++) {
          played.push(...mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld));
        }
      });
      expect(cloudDistance(Object.values(meshes).flat(), played), action).toBeLessThan(TOLERANCE);
    }
  });
});

describe("the options of export", () => {
  const { at, read, run } = withHero(BLENDERS.at(-1) as string);

  test("a missed bound exits with 1 and still writes the best file, and a looser one is met", () => {
    const missed = run("export", "hero.blend", "-o", "plain.glb", "--max_morphs", "0", "--json");
    expect(missed.status).toBe(1);
    expect(JSON.parse(missed.stdout).issues[0].code).toBe("BOUND_EXCEEDED");
    expect(existsSync(at("plain.glb"))).toBe(true);
    expect(run("export", "hero.blend", "-o", "plain.glb", "--max_morphs", "0", "--max_error", "10%").status).toBe(0);
  });

  test("one action, deforming bones only, more weights and a time offset go into a glTF", () => {
    const flags = ["--action", "Bend", "--deform_only", "--max_influences", "8", "--time_offset", "1"];
    expect(run("export", "hero.blend", "-o", "bend.gltf", ...flags).status).toBe(0);
    const { animations, accessors, nodes, meshes } = JSON.parse(read("bend.gltf").toString());
    expect(animations.map(({ name }) => name)).toEqual(["Bend"]);
    expect(accessors[animations[0].samplers[0].input].min[0]).toBeCloseTo(1 + 1 / 24, 5);
    expect(nodes.map(({ name }) => name)).not.toContain("Control");
    expect(meshes.find(({ name }) => name === "Strap").primitives[0].attributes).toHaveProperty("JOINTS_1");
  });

  test.each([
    [
      ["hero.blend", "--exporter", "export_tangent=true"],
      'no option "export_tangent". Did you mean "export_tangents"?',
    ],
    [["hero.blend", "--exporter", "export_tangents=perhaps"], "expected true or false"],
    [["hero.blend", "--exporter", "filepath=elsewhere.glb"], "cannot be set"],
    [["hero.blend", "--exporter", "export_tangents"], "expected a name, = and a value"],
    [["hero.blend", "--format", "fbx", "--quantize"], "cannot do --quantize"],
    [[repositoryPath("examples/arm.json"), "--format", "fbx"], "takes a .blend file"],
  ])("%j is refused", (args, message) => {
    const { status, stderr } = run("export", ...args, "-o", "refused");
    expect(stderr).toContain(message);
    expect(status).toBe(2);
    expect(existsSync(at("refused"))).toBe(false);
  });

  test("Godot's own import is judged by the settings beside the file", () => {
    const codesOf = () => {
      const { issues } = JSON.parse(run("verify", "hero.blend", "--target", "godot", "--json").stdout);
      return issues.flatMap(({ code, severity }) => (severity === "error" ? code : []));
    };
    // Godot has Blender apply the modifiers, which loses the shape key.
    expect(codesOf()).toContain("SHAPE_KEY_MISSING");
    writeFileSync(at("hero.blend.import"), "[remap]\r\n\r\n[params]\r\n\r\nblender/nodes/modifiers=0\r\n");
    const unapplied = codesOf();
    expect(unapplied).toContain("VERTICES_MISSING");
    expect(unapplied).not.toContain("SHAPE_KEY_MISSING");
  });
});

describe("build", () => {
  const { at, read, run } = withHero(BLENDERS.at(-1) as string);

  test("follows every input and option, keeps the old file after a failure, and passes check", () => {
    const configure = (build: object) =>
      writeFileSync(at("rigproof.json"), JSON.stringify({ sources: "hero.blend", exports: "game/{name}.glb", build }));
    configure({});
    expect(run("build").stdout).toContain("1 built.");
    expect(run("build").stdout).toBe("1 up to date.\n");
    expect(run("check").status).toBe(0);

    appendFileSync(at("skin.png"), "\0");
    expect(run("build").stdout).toContain("1 built.");
    const good = read("game/hero.glb");

    configure({ max_morphs: 0 });
    expect(run("build")).toMatchObject({ status: 1, stdout: expect.stringContaining("the old file was kept") });
    configure({});
    copyFileSync(at("skin.png"), at("hero.blend"));
    expect(run("build")).toMatchObject({ status: 1, stdout: expect.stringContaining("failed game/hero.glb") });
    expect(read("game/hero.glb").equals(good)).toBe(true);
  });
});
