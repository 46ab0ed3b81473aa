// Whole runs of `check` and `init`: wrong assets that must not get past, and right ones that must.
import { execFile, execFileSync } from "node:child_process";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parse } from "jsonc-parser";
import { describe, expect, it, onTestFinished } from "vitest";
import { BLENDERS, repositoryPath, runBlender } from "../support/blender.js";
import { countPixels, launchChromium, settled, textOf, visit } from "../support/browser.js";
import { CLI, rigproof } from "../support/cli.js";
import { project } from "../support/projects.js";
import { character, editDocument, glbOf, tube, withVolume } from "../support/repairs.js";

const RIG = character();

/** A folder with one right pair. */
function studio() {
  const made = project();
  const pair = (name: string, rig: object = RIG, glb = glbOf(RIG)) => {
    made.save(`${name}.json`, rig);
    made.save(`${name}.glb`, glb);
  };
  pair("right");
  return { ...made, pair, run: (...args: string[]) => rigproof(args, { cwd: made.folder }) };
}

describe("--accept", () => {
  it("records each export, so that a deleted one fails", () => {
    const { run, save, at, read } = studio();
    save("right.vrm", glbOf(RIG));
    expect(run("check").stdout).toContain("rigproof init");
    run("check", "--accept");
    expect(parse(read("rigproof.json")).assets).toEqual({ "right.glb": {}, "right.vrm": {} });
    rmSync(at("right.vrm"));
    expect(run("check")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('"right.vrm" in "assets" fits no'),
    });
  });

  it("leaves a broken asset failing, and says why", async () => {
    const { run, pair, read } = studio();
    const scrambled = await editDocument(glbOf(RIG), (document) => {
      const channels = document.getRoot().listAnimations()[0].listChannels();
      for (const channel of channels.filter((each) => each.getTargetPath() === "rotation")) {
        channel.getSampler()!.getOutput()!.getArray()!.reverse();
      }
    });
    pair("hero", RIG, scrambled);
    expect(run("check", "--accept")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("Not accepted:\n  hero"),
    });
    expect(read("rigproof.json")).not.toContain("allow");
  });

  it("in two shards at once loses nothing", async () => {
    const { run, pair, folder } = studio();
    for (const name of "abcd") pair(name, withVolume(RIG));
    const accept = (shard: string) =>
      new Promise((done) => execFile(process.execPath, [CLI, "check", folder, "--accept", "--shard", shard], done));
    await Promise.all(["1/2", "2/2"].map(accept));
    expect(run("check")).toMatchObject({ status: 0, stdout: expect.stringContaining("4 only by allowance") });
  });
});

describe("pages", () => {
  it("never outlive their run, share a folder among shards, and replace no page of the user's", () => {
    const { run, pair, save, at, read } = studio();
    const pages = () => readdirSync(at("report")).flatMap((name) => /^(\w+)-json-.*html$/.exec(name)?.[1] ?? []);
    pair("hero");
    save("report/notes-0123abcd.html", "mine");
    for (const shard of ["1/2", "2/2"]) run("check", "--html", "report", "--shard", shard);
    expect([pages(), read("report/index.html")]).toEqual([["hero", "right"], expect.stringContaining("index-2-of-2")]);
    save("hero.glb", glbOf(RIG).subarray(0, 500));
    run("check", "--html", "report");
    expect([pages(), existsSync(at("report/index-2-of-2.html"))]).toEqual([["right"], false]);
    save("rigproof.json", "{");
    run("check", "--html", "report");
    expect(readdirSync(at("report")).filter((name) => name.endsWith(".html"))).toEqual(["notes-0123abcd.html"]);
    save("rigproof.json", "{}");
    save("report/index.html", "mine");
    expect([run("check", "--html", "report").status, read("report/index.html")]).toEqual([2, "mine"]);
  });

  it("open from disk with their shared script, link back, and fit a phone", async () => {
    const { run, pair, at } = studio();
    pair("a_character_with_a_very_long_name_and_no_space_in_it", withVolume(RIG));
    run("check", "--html", "report");
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const { page, faults } = await visit(browser, pathToFileURL(at("report/index.html")).href);
    await page.setViewportSize({ width: 375, height: 700 });
    const width = () => page.evaluate("document.documentElement.scrollWidth");
    expect(await width()).toBe(375);
    await page.locator("li a").click();
    await settled(page);
    expect([await width(), await textOf(page, "header")]).toEqual([375, expect.stringMatching(/Checked 20\d\d-/)]);
    expect(await countPixels(page, (r, g, b) => r + g + b > 300)).toBeGreaterThan(100);
    await page.getByText("All assets").click();
    expect([await textOf(page, "h1"), faults]).toEqual(["not ok: 1 of 2 assets failed", []]);
  });
});

describe("init", () => {
  it("pairs by content and not by name, sees the engine, and says what is left", () => {
    const { run, save, read } = studio();
    const [short, volume] = [character([tube("Stump", 0, 3)]), withVolume(RIG)];
    save("art/guard-final.json", volume);
    save("game/Assets/Sentry (1).glb", glbOf(volume));
    save("art/stump.json", short);
    save("art/tree.json", { armature: { bones: [{ ...RIG.armature.bones[0], name: "Trunk" }] } });
    save("art/tree.glb", glbOf(short));
    save("game/Assets/cut.glb", "glTF");
    for (const path of ["game/ProjectSettings/ProjectVersion.txt", "game/Library/copy.glb"]) save(path);
    const { status, stdout } = run("init");
    expect([status, parse(read("rigproof.json"))]).toEqual([
      0,
      {
        format: 1,
        ignore: "game/{Library,Temp}/**",
        options: { target: "unity" },
        assets: {
          "art/guard-final.json": { exports: "game/Assets/Sentry \\(1\\).glb" },
          "art/stump.json": { exports: "art/tree.glb" },
          "art/tree.json": { exports: [] },
          "right.json": { exports: "right.glb" },
        },
      },
    ]);
    expect(stdout).toMatch(
      /tree.json \(art\/tree.glb holds something else\)[\s\S]*cannot be read:\n {2}game\/Assets\/cut.glb/,
    );
    expect(JSON.parse(run("check", "--json").stdout).assets.map(({ exports }) => exports)).toEqual([
      ["game/Assets/Sentry (1).glb"],
      ["art/tree.glb"],
      ["right.glb"],
    ]);
    expect(run("init")).toMatchObject({ status: 2, stderr: expect.stringContaining("there already") });
  });

  it("takes files for the parts of one export only if they hold different meshes", () => {
    const { run, save, read } = studio();
    const [head, tail, legs] = [tube("Head", 0, 2), tube("Tail", 2, 5), tube("Legs", 0, 6)];
    const exportsOf = (...meshes: (typeof head)[]) => {
      for (const [at, mesh] of meshes.entries()) save(`${meshes.length}/${at}.glb`, glbOf(character([mesh])));
      save(`${meshes.length}/beast.json`, character([head, tail, legs]));
      run("init", `${meshes.length}`);
      return parse(read(`${meshes.length}/rigproof.json`)).assets["beast.json"].exports;
    };
    expect(exportsOf(head, tail, legs)).toEqual(["0.glb", "1.glb", "2.glb"]);
    expect(exportsOf(head, head)).toEqual([["0.glb"], ["1.glb"]]);
  });

  it("writes a workflow that actionlint takes, at the top of the repository", () => {
    const { run, pair, save, at, read } = studio();
    const folder = `my: \${{ art }}`;
    pair(`${folder}/hero`);
    save(".git/HEAD");
    expect(run("init", folder, "--workflow").status).toBe(0);
    expect(read(".github/workflows/rigproof.yml")).toContain(`PROJECT: "my: \${{ '\${{' }} art }}"`);
    execFileSync("actionlint", [at(".github/workflows/rigproof.yml")], { encoding: "utf8" });
  });
});

it("in a folder of .blend files, checks props, faces and linked animations, and sees every file that is read", async () => {
  const { folder, at, read } = project();
  const blender = BLENDERS[BLENDERS.length - 1];
  await runBlender(repositoryPath("test/blender/studio.py"), [folder], { blender });
  const run = (...args: string[]) => rigproof([...args, "assets", "--blender", blender], { cwd: folder });
  const failing = () =>
    JSON.parse(run("check", "--json").stdout).assets.flatMap(({ source, ok }) => (ok ? [] : source));

  expect(JSON.parse(run("check", "--json").stdout).assets).toMatchObject([
    { source: "crate.blend", ok: true },
    { source: "face.blend", ok: true },
    { source: "hero.blend", ok: true },
    { source: "terrain.blend", ok: true },
    { source: "wave.blend", ok: true, models: ["hero.glb"] },
  ]);
  // A cube fits itself when turned, and this FBX has no scale that would tell the placements apart.
  expect(rigproof(["export", at("assets/crate.blend"), "-o", at("cube.fbx"), "--blender", blender]).status).toBe(0);
  expect(run("init").status).toBe(0);
  const { assets } = parse(read("assets/rigproof.json"));
  // Blender has had collection exporters since 4.2.
  const exporter = existsSync(at("has-exporter")) ? ["crate.glb", "game/box.fbx"] : ["crate.glb"];
  expect([assets["wave.blend"].exports, [assets["crate.blend"].exports].flat(2).sort()]).toEqual([
    "wave.glb",
    exporter,
  ]);
  rmSync(at("assets/rigproof.json"));

  for (const name of ["height.png", "face.blend"]) renameSync(at(`later/${name}`), at(`assets/${name}`));
  expect(failing()).toEqual(["face.blend", "terrain.blend"]);
});
