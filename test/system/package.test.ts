import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { repositoryPath, scratchFolder } from "../support/blender.js";
import { ARM_TEXT, outcome, post } from "../support/http.js";
import { startService } from "../support/service.js";

const run = async (cwd: string, command: string, ...args: string[]) =>
  (await promisify(execFile)(command, args, { cwd, maxBuffer: 2 ** 26 })).stdout;

/** A repository of the files as they stand, with nothing installed or built. */
async function freshRepository(): Promise<string> {
  const folder = scratchFolder();
  const listed = await run(repositoryPath(""), "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of listed.split("\0").filter((name) => name && existsSync(repositoryPath(name)))) {
    cpSync(repositoryPath(file), join(folder, file));
  }
  const git = (...args: string[]) =>
    run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args);
  await git("init", "--template=");
  await git("add", ".");
  await git("commit", "--no-verify", "--no-gpg-sign", "-m", "Test");
  return folder;
}

async function tarball(): Promise<string> {
  const folder = scratchFolder();
  return join(folder, (await run(repositoryPath(""), "npm", "pack", "--silent", "--pack-destination", folder)).trim());
}

const USE_THE_LIBRARY = `
  import { readFileSync } from "node:fs";
  import { reconstruct } from "rigproof";
  console.log(JSON.stringify(await reconstruct(readFileSync("arm.json"))));
`;

test.each([
  ["npm pack", tarball],
  ["a git URL", async () => `git+${pathToFileURL(await freshRepository())}`],
])("installed from %s, the library, the command and the service work", async (_, source) => {
  const project = join(scratchFolder(), "a project");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  writeFileSync(join(project, "arm.json"), ARM_TEXT);
  await run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", await source());

  for (const file of ["blender/extract.py", "blender/rigproof/__init__.py", "dist/src/index.d.ts"]) {
    expect(existsSync(join(project, "node_modules/rigproof", file)), file).toBe(true);
  }

  const command = join(project, "node_modules/.bin/rigproof");
  const service = await startService({}, { command: [command, "serve"], cwd: project });
  onTestFinished(async () => void (await service.stop()));
  for (const path of ["/docs", "/docs/static/swagger-ui-bundle.js", "/openapi.json"]) {
    expect(await outcome(fetch(service.url + path))).toBe("200");
  }

  const replies = [
    await run(project, process.execPath, "--input-type=module", "--eval", USE_THE_LIBRARY),
    await run(project, command, "reconstruct", "arm.json"),
    await (await post(`${service.url}/v1/reconstruct`, ARM_TEXT)).text(),
  ];
  // The upper arm is 1 long and scaled by 2.
  expect(replies.map((text) => JSON.parse(text).bones[1].matrix_world[1][3])).toEqual([2, 2, 2]);
});
