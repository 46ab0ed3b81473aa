import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { sidecarsOf } from "../../src/app/cli/inputs.js";
import { scratchFolder } from "../support/blender.js";

test("only relative paths that stay within the glTF's folder are read", async () => {
  const outer = scratchFolder();
  const folder = join(outer, "model");
  mkdirSync(join(folder, "data"), { recursive: true });
  for (const path of ["outside.bin", "model/a b.bin", "model/data/c.bin"]) writeFileSync(join(outer, path), path);
  symlinkSync(join(outer, "outside.bin"), join(folder, "link.bin"));
  const refused = [
    "../outside.bin",
    "%2e%2e/outside.bin",
    "link.bin",
    join(folder, "a b.bin"),
    "data",
    "absent.bin",
    "a\0",
  ];
  const uris = ["a%20b.bin", "data/c.bin", ...refused, `file://${outer}/outside.bin`, "data:;base64,AA=="];
  const gltf = Buffer.from(JSON.stringify({ buffers: uris.map((uri) => ({ uri })) }));
  const files = await sidecarsOf(join(folder, "hero.gltf"), gltf, DEFAULT_LIMITS);
  expect(files.map(({ name, content }) => [name, String(content)])).toEqual([
    ["a b.bin", "model/a b.bin"],
    ["data/c.bin", "model/data/c.bin"],
  ]);
});
