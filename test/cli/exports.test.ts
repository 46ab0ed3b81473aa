// What the commands that write a model say, and what they read beside it.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";
import { character, glbOf, partsOf, tube, withVolume } from "../support/repairs.js";
import { threeBones } from "../support/rigs.js";

it("export says what it adds, and a flag turns that off", () => {
  const cwd = scratchFolder();
  const bendy = threeBones({}, { bbone_segments: 4, pose: { bbone_curveinx: 0.3 } });
  writeFileSync(join(cwd, "rig.json"), JSON.stringify(withVolume(character([tube()], bendy))));
  const said = (...flags: string[]) => {
    const { status, stderr } = rigproof(["export", "rig.json", "-o", "rig.glb", ...flags], { cwd });
    return [status, ...["SKELETON_CHANGED", "CORRECTIVES_ADDED"].filter((code) => stderr.includes(code))];
  };
  expect(said()).toEqual([0, "SKELETON_CHANGED", "CORRECTIVES_ADDED"]);
  expect(said("--no-segments", "--no-flatten", "--max_morphs", "0")).toEqual([1]);
});

it("repair puts the images beside a glTF into the GLB", () => {
  const cwd = scratchFolder();
  const { json, binary } = partsOf(glbOf(character()));
  json.buffers[0].uri = "hero.bin";
  json.images = [{ uri: "skin.webp" }];
  mkdirSync(join(cwd, "in"));
  writeFileSync(join(cwd, "rig.json"), JSON.stringify(withVolume(character())));
  const files = { "hero.gltf": JSON.stringify(json), "hero.bin": binary, "skin.webp": "pixels" };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, "in", name), content);
  const { status, stdout } = rigproof(["repair", "rig.json", "in/hero.gltf", "-o", "fixed.glb"], { cwd });
  expect([status, stdout.split("\n")[0]]).toEqual([0, "ok: fixed.glb matches rig.json"]);
  const fixed = readFileSync(join(cwd, "fixed.glb"));
  expect(partsOf(fixed).json.images).toEqual([{ bufferView: expect.any(Number), mimeType: "image/webp" }]);
  expect(fixed.includes("pixels")).toBe(true);
});
