import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv } from "ajv";
import { parse } from "jsonc-parser";
import { beforeEach, describe, expect, it } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { Cache } from "../../src/app/cli/check/cache.js";
import { findAssets } from "../../src/app/cli/check/find-assets.js";
import { parseProject, withEntries } from "../../src/app/cli/check/project-file.js";
import { mergeOptions } from "../../src/app/cli/check/rules.js";
import type { UsageError } from "../../src/app/cli/exit.js";
import { repositoryPath, scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";
import { boneAt, lineCurve, rigOf } from "../support/rigs.js";

let cwd: string;
const check = (...args: string[]) => rigproof(["check", ...args], { cwd });
const read = (name: string) => readFileSync(join(cwd, name), "utf8");
function save(name: string, value: unknown = "") {
  mkdirSync(dirname(join(cwd, name)), { recursive: true });
  writeFileSync(join(cwd, name), typeof value === "string" ? value : JSON.stringify(value));
}

beforeEach(() => {
  cwd = scratchFolder();
});

describe("finding assets", () => {
  async function find(files: string[], settings: object = {}) {
    for (const file of files) save(file);
    const { project } = parseProject(JSON.stringify(settings), "rigproof.json");
    return (await findAssets(cwd, project, DEFAULT_LIMITS)).sources;
  }
  const pairs = async (files: string[], settings?: object) =>
    Object.fromEntries(
      (await find(files, settings)).map(({ path, assets }) => [path, assets.map(({ exports }) => exports.join())]),
    );

  it("pairs by name, and keeps each format's export apart", async () => {
    save("crate.json", rigOf([boneAt("Root", 0)]));
    save("hero.json", { author: "studio" });
    const heroes = ["hero.blend", "hero.blend1", "hero.glb", "hero@Walk.glb", "hero.SMD", "hero_boss.glb"];
    const others = ["hero@Run.blend", "hero@Run.glb", "cut.json", "cut.glb", "notes.json", "node_modules/a.blend"];
    expect(await pairs([...heroes, ...others])).toEqual({
      "crate.json": [],
      "cut.json": ["cut.glb"],
      "hero.blend": ["hero.SMD", "hero.glb,hero@Walk.glb"],
      "hero@Run.blend": ["hero@Run.glb"],
    });
  });

  it("maps sources to exports by patterns, whatever their names hold", async () => {
    const exports = [["game/{subdir}/{name}.*", "game/{subdir}/{name}_*.glb"], ["web/{name}.glb"]];
    const game = ["game/npc/a [1].glb", "game/npc/a [1].glb.meta", "game/npc/a [1]_run.glb", "game/npc/a 1.glb"];
    const files = ["art/npc/a [1].blend", "art/wip/b.blend", "art/c.blend", "game/c.glb", "web/c.glb", ...game];
    expect(await pairs(files, { sources: "art/**", ignore: ["**/wip/**"], exports })).toEqual({
      "art/c.blend": ["game/c.glb", "web/c.glb"],
      "art/npc/a [1].blend": ["game/npc/a [1].glb,game/npc/a [1]_run.glb", ""],
    });
  });

  it("takes an accented letter in either of its spellings", async () => {
    const assets = { "a\u0308.blend": { exports: "out/o\u0308.glb" } };
    expect(Object.values(await pairs(["\u00e4.blend", "out/\u00f6.glb"], { assets }))).toEqual([["out/\u00f6.glb"]]);
  });

  it("applies an asset's own rule last, and adds up the entries", async () => {
    const [{ assets }] = await find(["a.blend", "a.glb"], {
      options: { allow: ["AXES"], tolerance: 1 },
      assets: { "a.blend": { options: { tolerance: 3 } }, "*.glb": { options: { allow: "UNIT_SCALE", tolerance: 2 } } },
    });
    const options = mergeOptions(assets[0].rules.map((rule) => rule.options));
    expect(options).toEqual({ allow: ["AXES", "UNIT_SCALE"], deny: [], tolerance: 3 });
  });
});

describe("rigproof.json", () => {
  const faultsOf = (text: string) => {
    try {
      return parseProject(text, "rigproof.json");
    } catch (error) {
      return (error as UsageError).details.join("\n");
    }
  };

  it.each([
    ['{\n"option": {}}', "line 2: /option: there is no such setting"],
    ['{"options": {\n\n"allow": ["AXIS"]}}', 'line 3: /options/allow/0: "AXIS" is not a code'],
    ['{"options": {"deny": [],\n"deny": []}}', 'line 2: "deny" is given twice'],
    ['{"format": 2}', "a later rigproof"],
    ['{"options": {}\n"assets": {}}', "line 2: not valid JSON (comma expected)"],
    ["", "not valid JSON"],
    ["[]", "expected object"],
  ])("%j is refused", (text, words) => {
    expect(faultsOf(text)).toContain(words);
  });

  it("of format 1 opens, and fits the schema that ships", () => {
    const rule = { exports: [["a.glb"], ["a.smd"]], armature: "Rig", options: { allow: ["AXES:Body@0.1"] } };
    const file = {
      format: 1,
      sources: ["art/**"],
      ignore: "wip/**",
      options: { fps: 30 },
      assets: { "a.blend": rule },
    };
    expect(parseProject(JSON.stringify(file), "").project).toEqual(file);
    const schema = JSON.parse(readFileSync(repositoryPath("dist/rigproof.schema.json"), "utf8"));
    const fits = new Ajv({ strict: false }).compile(schema);
    expect([fits(file), fits({ ...file, option: {} }), fits({ options: { fps: "x" } })]).toEqual([true, false, false]);
  });

  it("keeps comments, indentation and line ends when entries are added", () => {
    const lines = [
      "{",
      '\t"assets": {',
      '\t\t"a.blend": { "options": { "allow": [',
      '\t\t\t"AXES" // why',
      "\t\t] } } // hero",
      "\t}",
      "}",
    ];
    const edited = withEntries(withEntries(lines.join("\r\n"), "a.blend", ["B", "C"]), "b.blend", ["D"]);
    expect(parse(edited).assets).toEqual({
      "a.blend": { options: { allow: ["B", "C", "AXES"] } },
      "b.blend": { options: { allow: ["D"] } },
    });
    expect(edited).toMatch(/"AXES" \/\/ why\r\n[^/]*\} \/\/ hero\r\n/);
    expect(edited).not.toMatch(/[^\r]\n|\n /);
  });
});

it("the cache answers only for the same key, and takes a damaged entry for none", async () => {
  const cache = new Cache(join(cwd, "cache"));
  await cache.set(["kind", "a"], "key", { ok: false });
  expect([await cache.get(["kind", "a"], "key"), await cache.get(["kind", "a"], "other")]).toEqual([
    { ok: false },
    undefined,
  ]);
  const entry = join(cwd, "cache", readdirSync(join(cwd, "cache")).filter((name) => name !== ".gitignore")[0]);
  // V8 writes false as F and true as T.
  writeFileSync(entry, readFileSync(entry, "latin1").replace("okF", "okT"), "latin1");
  expect(await cache.get(["kind", "a"], "key")).toBeUndefined();
});

describe("the command", () => {
  const sliding = (distance: number) => {
    const keys = [
      [0, 0],
      [2, distance],
    ] as [number, number][];
    const fcurves = [lineCurve('pose.bones["Root"].location', 0, keys)];
    return rigOf([boneAt("Root", 0)], { actions: [{ name: "Slide", fcurves }] });
  };
  const ODD = "b<i>`|";

  it("has nothing to check without an export", () => {
    save("a.json", sliding(1));
    expect(check()).toMatchObject({ status: 2, stderr: expect.stringContaining("a.json: it has no export") });
  });

  it("checks the others when one asset cannot be read, and writes every report", () => {
    for (const name of ["a", ODD, "c"]) save(`${name}.json`, sliding(1));
    rigproof(["export", "a.json", "-o", "a.glb"], { cwd });
    save(`${ODD}.glb`, "glTF, but cut short");
    const { status, stdout } = check("--json", "--junit", "r.xml", "--markdown", "r.md", "--html", "pages");
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      { ok: false, assets: [{ source: "a.json", ok: true }, { ok: false }], without_export: ["c.json"] },
    ]);
    expect(read("r.xml")).toMatch(/<testsuites name="rigproof" tests="\d" .* skipped="1">/);
    expect(read("r.md")).toContain("`b<i>\\u0060\\u007c.json`");
    expect(read("r.xml") + read("pages/index.html")).not.toContain("<i>");
    expect(read(`pages/${/href="(.*?)"/.exec(read("pages/index.html"))?.[1]}`)).toContain('id="snapshot"');

    const shard = JSON.parse(check("--json", "--shard", "1/2").stdout);
    expect(shard).toMatchObject({ ok: true, assets: [{ source: "a.json" }] });
  });

  it("fails an asset with a rule of its own whose export has gone, and points out idle entries", () => {
    for (const name of ["a", "b"]) save(`${name}.json`, sliding(1));
    for (const name of ["a", "b"]) rigproof(["export", "a.json", "-o", `${name}.glb`], { cwd });
    save("rigproof.json", { assets: { "a.json": { options: { allow: ["AXES"] } }, "b.json": {}, "gone.blend": {} } });
    rmSync(join(cwd, "b.glb"));
    expect(JSON.parse(check("--json").stdout)).toMatchObject({
      assets: [{ ok: true }, { ok: false, error: expect.stringContaining("export is missing") }],
      unneeded: [{ key: "a.json", entry: "AXES" }],
      faults: [expect.stringContaining('"gone.blend"')],
    });
  });
});
