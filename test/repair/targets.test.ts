// A repair for a target leaves out what that engine lacks, or names the import setting that must change.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { draco, meshopt, quantize } from "@gltf-transform/functions";
import { MeshoptEncoder } from "meshoptimizer";
import { expect, test } from "vitest";
import { repair, verify } from "../../src/index.js";
import { rigproof } from "../support/cli.js";
import { godotImport, strike, withPointers } from "../support/engines.js";
import { character, editDocument, glbOf, partsOf, validatorErrors, withVolume } from "../support/repairs.js";

const RIG = { ...withVolume(character()), fps: 30 };
const PLAIN = glbOf(RIG, { max_morphs: 0 });
const transformed = (transform) => editDocument(PLAIN, (document) => document.transform(transform));

test.each([
  ["godot", "Draco", () => transformed(draco())],
  ["godot", "quantisation", () => transformed(quantize())],
  [
    "godot",
    "Draco over quantisation",
    () => editDocument(PLAIN, (document) => document.transform(quantize(), draco())),
  ],
  ["bevy", "meshopt", () => transformed(meshopt({ encoder: MeshoptEncoder }))],
  ["bevy", "pointers", () => withPointers(PLAIN)],
] as const)("a repair for %s does without %s", async (target, _, make) => {
  const { bytes, verification } = await repair(RIG, await make(), { target });
  expect(verification.issues.filter(({ severity }) => severity === "error")).toEqual([]);
  expect(partsOf(bytes).json.extensionsUsed).toBeUndefined();
  expect(await validatorErrors(bytes)).toEqual([]);
  expect((await verify(RIG, { export: bytes, target })).ok).toBe(true);
});

test("a repair for an engine that reads an extension keeps it", async () => {
  const { bytes } = await repair(RIG, await transformed(quantize()), { target: "threejs" });
  expect(partsOf(bytes).json.extensionsRequired).toEqual(["KHR_mesh_quantization"]);
});

test.each([
  ["export", "hero.json"],
  ["repair", "hero.json", "hero.glb"],
])("%s names Godot's setting, and reads it beside its output", (...command) => {
  const cwd = mkdtempSync(join(tmpdir(), "rigproof-"));
  writeFileSync(join(cwd, "hero.json"), JSON.stringify(strike()));
  writeFileSync(join(cwd, "hero.glb"), glbOf(strike()));
  writeFileSync(join(cwd, "hero.glb.import"), godotImport("animation/fps=25"));
  const run = () => rigproof([...command, "--target", "godot", "-o", "out.glb"], { cwd });
  const first = run();
  expect([first.status, first.stdout + first.stderr]).toEqual([1, expect.stringContaining("animation/fps=24")]);
  writeFileSync(join(cwd, "out.glb.import"), godotImport("animation/fps=24"));
  expect(run().status).toBe(0);
});
