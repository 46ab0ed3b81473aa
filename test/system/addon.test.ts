import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { BLENDERS, repositoryPath, runBlender, scratchFolder } from "../support/blender.js";
import { startService } from "../support/service.js";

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
  const [folder, token] = [scratchFolder(), "a-token-for-the-add-on"];
  const service = await startService({ RIGPROOF_TOKEN: token });
  onTestFinished(async () => void (await service.stop()));
  const env = {
    BLENDER_USER_RESOURCES: folder,
    BLENDER_USER_SCRIPTS: join(folder, "scripts"),
    BLENDER_USER_CONFIG: join(folder, "config"),
  };
  const args = [buildZip(folder), service.url, token, folder];
  expect(await runBlender(repositoryPath("test/blender/addon.py"), args, { blender, env })).toMatch(/^OK/m);
});
