// `rigproof check` as a studio uses it, on files that Blender saved and exported.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, it } from "vitest";
import { BLENDERS, repositoryPath, runBlender, scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";

it("takes a folder from failing, through --accept, to a caught regression", async () => {
  const cwd = scratchFolder();
  const at = (path: string) => join(cwd, path);
  await runBlender(repositoryPath("test/blender/project.py"), [cwd]);
  writeFileSync(at("blender"), `#!/bin/sh\necho "$4" >> starts\nexec "${BLENDERS[0]}" "$@"\n`, { mode: 0o755 });
  writeFileSync(at("assets/rigproof.json"), '{\n  // Ours.\n  "options": { "allow": ["UNIT_SCALE"] }\n}\n');

  /** The result, and the file that each start of Blender opened. */
  function check(...flags: string[]) {
    writeFileSync(at("starts"), "");
    const { status, stdout } = rigproof(["check", "assets", "--json", "--blender", "./blender", ...flags], { cwd });
    const starts = readFileSync(at("starts"), "utf8").split("\n").slice(0, -1);
    const { assets, ...rest } = JSON.parse(stdout);
    return { status, starts, guard: assets[0], hero: assets[1], ...rest };
  }

  expect(check()).toMatchObject({
    status: 1,
    guard: { source: "guard.blend", ok: true },
    hero: { ok: false, causes: [{ code: "INFLUENCES_TRUNCATED" }] },
    without_export: ["actions.blend"],
  });

  const accepting = check("--accept");
  expect(accepting).toMatchObject({ status: 0, starts: [], unneeded: [{ entry: "UNIT_SCALE" }] });
  const settings = readFileSync(at("assets/rigproof.json"), "utf8");
  expect(settings).toContain("// Ours.");
  const { allow } = parse(settings).assets["hero.blend"].options;
  expect(allow).toEqual(accepting.hero.accepted);
  expect(allow.toSorted()).toEqual([
    expect.stringMatching(/^INFLUENCES_TRUNCATED:Body@[\d.]+$/),
    "MESH_MISSING:Helper\\, left@count=1",
  ]);
  expect(check()).toMatchObject({ status: 0, starts: [] });

  // The same loss, now twice its cap.
  writeFileSync(
    at("assets/rigproof.json"),
    settings.replace(/@([\d.]+)/, (_, cap) => `@${cap / 2}`),
  );
  expect(check()).toMatchObject({ status: 1, hero: { ok: false } });
  writeFileSync(at("assets/rigproof.json"), settings);

  copyFileSync(at("later/hero-without-body.glb"), at("assets/hero.glb"));
  const regressed = check();
  expect(regressed).toMatchObject({ status: 1, starts: [], guard: { ok: true } });
  expect(regressed.hero.issues).toContainEqual(expect.objectContaining({ severity: "error", mesh: "Body" }));

  copyFileSync(at("later/actions.blend"), at("assets/actions.blend"));
  expect(check()).toMatchObject({ starts: [expect.stringContaining("guard.blend")], guard: { ok: false } });

  const cache = at("assets/.rigproof-cache");
  for (const name of readdirSync(cache)) writeFileSync(join(cache, name), "damaged");
  expect(check("--shard", "1/2").starts).toContainEqual(expect.stringContaining("guard.blend"));
  expect(check("--shard", "1/2")).toMatchObject({ status: 1, starts: [], guard: { ok: false }, hero: undefined });
});
