import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { TARGETS } from "../../schemas/targets.js";
import { BLENDERS, repositoryPath, runBlender, scratchFolder } from "../support/blender.js";

function buildZip(folder: string): string {
  const zip = join(folder, "rigproof.zip");
  execFileSync(process.execPath, [repositoryPath("scripts/addon.mjs"), zip]);
  return zip;
}

test("the add-on has the package's version", () => {
  const { version } = JSON.parse(readFileSync(repositoryPath("package.json"), "utf8"));
  const files = unzipSync(readFileSync(buildZip(scratchFolder())));
  expect(strFromU8(files["rigproof/blender_manifest.toml"])).toContain(`\nversion = "${version}"`);
  expect(strFromU8(files["rigproof/__init__.py"])).toContain(`"version": (${version.replaceAll(".", ", ")})`);
});

test.each(BLENDERS)("the add-on installs, exports, checks and selects in %s", async (blender) => {
  const folder = scratchFolder();
  const env = {
    BLENDER_USER_RESOURCES: folder,
    BLENDER_USER_SCRIPTS: join(folder, "scripts"),
    BLENDER_USER_CONFIG: join(folder, "config"),
  };
  // The `bpy` module has no program of its own to name, so the command names it.
  const command = join(folder, "the rigproof");
  const main = repositoryPath("dist/src/cli/main.js");
  const script = `#!/bin/sh\nexec '${process.execPath}' '${main}' "$@" --blender '${blender}'\n`;
  writeFileSync(command, script, { mode: 0o755 });
  const args = [buildZip(folder), command, TARGETS.join(), folder];
  expect(await runBlender(repositoryPath("test/blender/addon.py"), args, { blender, env })).toMatch(/^OK/m);
});
