// Ways in which a wrong asset could get past `check`. Those that need the whole command are in test/system.
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "jsonc-parser";
import { describe, expect, it } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { waysToAccept, whyNotAcceptable } from "../../src/app/cli/check/accept.js";
import { Cache } from "../../src/app/cli/check/cache.js";
import { openProject } from "../../src/app/cli/check/find-assets.js";
import { earlierPages } from "../../src/app/cli/check/pages.js";
import { editProjectFile, withEntries } from "../../src/app/cli/check/project-file.js";
import { readParts } from "../../src/app/cli/inputs.js";
import { FileGuard, writeOutputs } from "../../src/app/cli/output.js";
import { companionOutputs, replyOutput } from "../../src/app/cli/replies.js";
import { refuseToReplace } from "../../src/app/cli/stale-reports.js";
import { TASKS } from "../../src/app/cli/tasks.js";
import { verifyOperation } from "../../src/app/operations/verify.js";
import { loadModels } from "../../src/assets/formats/load-files.js";
import { repositoryPath } from "../support/blender.js";
import { project, withFaces } from "../support/projects.js";
import { character, editDocument, glbOf, gltfIo, tube, withVolume } from "../support/repairs.js";

const RIG = character();

/** A project's assets, each as its source, its files, and the missing ones after a `!`. */
async function open(files: string[] | Record<string, unknown>, settings?: object) {
  const { folder, save } = project();
  for (const [path, content] of Array.isArray(files) ? files.map((path) => [path, ""]) : Object.entries(files)) {
    save(path as string, content);
  }
  if (settings) save("rigproof.json", settings);
  const found = await openProject(folder, DEFAULT_LIMITS);
  const assets = found.sources.flatMap((source) => source.assets);
  const pairs = assets.map(({ source, exports, missing }) => [
    source,
    ...exports,
    ...missing.map((path) => `!${path}`),
  ]);
  return { ...found, assets, pairs: pairs.map((pair) => pair.join(" ")) };
}

describe("nothing is skipped in silence", () => {
  it("lists each source and export that is in no asset, with its reason", async () => {
    const files = [
      "art/a.blend",
      "art/a.glb",
      "art/lone.blend",
      "other/b.blend",
      "props/c.fbx",
      "face.vrm",
      "notes.json",
    ];
    expect((await open(files, { sources: "art/*.blend" })).skipped).toEqual([
      { path: "art/lone.blend", reason: "it has no export" },
      { path: "face.vrm", reason: "it has no source" },
      { path: "other/b.blend", reason: 'it is not among the "sources"' },
      { path: "props/c.fbx", reason: "it has no source" },
    ]);
  });

  it("takes the extractor's error for a damaged source, and other JSON for none", async () => {
    const files = { "a.json": { error: "No armature." }, "a.glb": "", "b.json": { author: "studio" }, "b.glb": "" };
    expect((await open(files)).pairs).toEqual(["a.json a.glb"]);
  });

  it("sees a source or an export that is a broken link", async () => {
    const { folder, save, at } = project();
    for (const path of ["a.glb", "b.blend"]) save(path);
    for (const path of ["a.blend", "b.glb", "lone.blend"]) symlinkSync("gone", at(path));
    const { sources, faults } = await openProject(folder, DEFAULT_LIMITS);
    expect(sources.map(({ assets }) => assets[0]?.exports)).toEqual([["a.glb"], ["b.glb"], undefined]);
    expect(faults).toEqual(['"lone.blend" cannot be read.']);
  });

  it.each([
    [
      [["{name}.glb"], ["console/{name}.fbx"]],
      ["a.blend a.glb", "a.blend !console/a.fbx"],
    ],
    [["{name}.glb", "{name}@Walk.glb"], ["a.blend a.glb !a@Walk.glb"]],
    [["{name}.glb", "{name}@*.glb"], ["a.blend a.glb"]],
    ["game/{name}.*", ["a.blend !game/a.*"]],
    [[], []],
  ])("misses what %j declares", async (exports, pairs) => {
    expect((await open(["a.blend", "a.glb"], { exports })).pairs).toEqual(pairs);
  });

  it("takes a pattern or a rule that matches nothing for a mistake", async () => {
    const settings = { sources: ["*.blend", "char/*.blend"], assets: { "b.blend": {}, "*.fbx": {}, "a.glb": {} } };
    expect((await open(["a.blend", "a.glb", "chars/c.blend"], settings)).faults).toEqual(
      ['"char/*.blend"', '"b.blend"', '"*.fbx"'].map((name) => expect.stringContaining(name)),
    );
  });

  it.each([undefined, ["{name}.glb", "{name}@*.glb"]])(
    "pairs across letter case and Unicode forms, by %j",
    async (exports) => {
      const files = ["Hero.blend", "hero.GLB", "HERO@Run.glb", "Jose\u0301.blend", "jos\u00e9.glb"];
      const twins = ["twin.blend", "twin.glb", "Twin.blend", "Twin.glb"];
      expect((await open([...files, ...twins], { exports })).pairs).toEqual([
        "Hero.blend HERO@Run.glb hero.GLB",
        "Jose\u0301.blend jos\u00e9.glb",
        "Twin.blend Twin.glb",
        "twin.blend twin.glb",
      ]);
    },
  );

  it("takes a .blend file that Godot imports for an asset", async () => {
    const files = ["a.blend", "a.blend.import", "b.blend"];
    expect((await open(files, { options: { target: "godot" } })).pairs).toEqual(["a.blend a.blend.import"]);
    expect((await open(files)).pairs).toEqual([]);
  });

  it("gives each .gltf its own scene.bin", async () => {
    const { at } = project();
    const [io, rings] = [await gltfIo(), [6, 4]];
    for (const last of rings) {
      const { json, resources } = await io.writeJSON(await io.readBinary(glbOf(character([tube("Body", 0, last)]))));
      const [[, bytes]] = Object.entries(resources);
      await writeOutputs([
        { path: at(`${last}/scene.bin`), chunks: [bytes] },
        {
          path: at(`${last}/m.gltf`),
          chunks: [JSON.stringify({ ...json, buffers: [{ uri: "scene.bin", byteLength: bytes.length }] })],
        },
      ]);
    }
    const paths = rings.map((last) => at(`${last}/m.gltf`));
    const parts = await readParts(verifyOperation.parts, [[], paths], { extraction: {}, limits: DEFAULT_LIMITS });
    const models = await loadModels(parts.export ?? [], {}, DEFAULT_LIMITS);
    expect(models.map(({ rig }) => rig.meshes[0].vertexCount)).toEqual(
      rings.map((last) => tube("Body", 0, last).positions.length / 3),
    );
  });
});

async function verify(rig: object, glb: Uint8Array, options: object = {}) {
  const parts = { rig: [{ content: rig }], export: [{ content: glb }] };
  return TASKS.verify({ parts, options: { ...options }, limits: DEFAULT_LIMITS });
}

describe("an accepted loss cannot grow", () => {
  it.each([
    ["missing", (all: number[][]) => all.slice(1), (all: number[][]) => all.filter((_, at) => at % 2)],
    [
      "reversed",
      (all: number[][]) => [all[0].toReversed(), ...all.slice(1)],
      (all: number[][]) => all.map((face) => face.toReversed()),
    ],
  ])("from one %s face to many", async (_, small, large) => {
    const [allow] = waysToAccept(await verify(RIG, await withFaces(glbOf(RIG), small)));
    expect(allow).toEqual([expect.stringMatching(/@count=\d+$/)]);
    expect((await verify(RIG, await withFaces(glbOf(RIG), small), { allow })).ok).toBe(true);
    expect((await verify(RIG, await withFaces(glbOf(RIG), large), { allow })).ok).toBe(false);
  });

  it("from one missing action to another, or from many to more", async () => {
    const withActions = (...names: string[]) => ({
      ...RIG,
      actions: [...RIG.actions, ...names.map((name) => ({ ...RIG.actions[0], name }))],
    });
    expect(waysToAccept(await verify(withActions("Jump"), glbOf(RIG)))).toEqual([["ACTION_MISSING:Jump@count=1"]]);
    const drafts = ["old_1", "old_2", "old_3", "old_4"];
    const [allow] = waysToAccept(await verify(withActions(...drafts), glbOf(RIG)));
    expect(allow).toEqual(["ACTION_MISSING:old_*@count=4"]);
    const isOk = async (...names: string[]) => (await verify(withActions(...names), glbOf(RIG), { allow })).ok;
    expect([await isOk(...drafts), await isOk(...drafts, "old_5"), await isOk("Jump")]).toEqual([true, false, false]);
  });

  it("shares one cap among alike distances, and keeps a much larger one apart", () => {
    const allow = ["A@0.5", "B@0.02", "C@0.015", "D@0.01", "E@0.01"].map((each) => `KEYS_THINNED:${each}`).join();
    const report: any = { issues: [{ severity: "error", allow }] };
    expect(waysToAccept(report)[0]).toEqual(["KEYS_THINNED:A@0.5", "KEYS_THINNED@0.02"]);
  });

  it("takes a known loss of any size, and a mere difference only while it is slight", async () => {
    const shifted = (distance: number) =>
      editDocument(glbOf(RIG), (document) => {
        const channel = document
          .getRoot()
          .listAnimations()[0]
          .listChannels()
          .find((each) => each.getTargetPath() === "rotation");
        const keys = channel!.getSampler()!.getOutput()!;
        const [x, y, z, w] = keys.getElement(2, []);
        const length = Math.hypot(x + distance, y, z, w);
        keys.setElement(
          2,
          [x + distance, y, z, w].map((value) => value / length),
        );
      });
    const [slight, large] = [await verify(RIG, await shifted(0.001)), await verify(RIG, await shifted(0.3))];
    expect([slight.grade, whyNotAcceptable(slight)]).toEqual(["slight", undefined]);
    expect(whyNotAcceptable(large)).toContain("no known loss explains");
    const known = await verify(withVolume(RIG), glbOf(RIG));
    expect([known.grade === "slight", whyNotAcceptable(known)]).toEqual([false, undefined]);
  });

  it("replaces an entry that has been outgrown, and adds a rule only once", () => {
    const text = '{"assets": {"a": {"options": {"allow": "AXES:Body@0.1,AXES:Hat"}}}}';
    const edited = withEntries(withEntries(withEntries(text, "a", ["AXES:Body@0.2"]), "a", []), "b", []);
    expect(parse(edited).assets).toEqual({ a: { options: { allow: ["AXES:Body@0.2", "AXES:Hat"] } }, b: {} });
  });

  it("loses no entry when several runs write at once", async () => {
    const { at, read } = project();
    await Promise.all(
      [..."abcd"].map((key) => editProjectFile(at("rigproof.json"), (text) => withEntries(text, key, []))),
    );
    expect(Object.keys(parse(read("rigproof.json")).assets).sort()).toEqual([..."abcd"]);
  });
});

describe("a stored rigproof.json of format 1", () => {
  const stored = (name: string) => readFileSync(repositoryPath(`test/fixtures/projects/format-1-${name}.json`), "utf8");

  it("pairs the same files, with the same options", async () => {
    const art = ["hero", "crowd/a", "drafts/b", "library"].map((name) => `art/${name}.blend`);
    const files = [...art, "game/hero.glb", "console/hero.fbx", "game/crowd/a.glb", "game/crowd/a@Run.glb"];
    const { pairs, assets, faults } = await open({
      ...Object.fromEntries(files.map((path) => [path, ""])),
      "rigproof.json": stored("by-hand"),
    });
    expect([faults, pairs]).toEqual([
      [],
      [
        "art/crowd/a.blend game/crowd/a.glb game/crowd/a@Run.glb",
        "art/hero.blend game/hero.glb",
        "art/hero.blend console/hero.fbx",
      ],
    ]);
    const deny = ["UNWEIGHTED_VERTICES"];
    const ofHero = ["HeroRig", { deny, allow: ["INFLUENCES_TRUNCATED:Body@0.02"] }];
    expect(assets.map(({ armature, options }) => [armature, options])).toEqual([
      [undefined, { deny, allow: [], tolerance: 0.005 }],
      ofHero,
      ofHero,
    ]);
  });

  it("still accepts what the entries of 0.2.0's --accept did, with or without a cap", async () => {
    const { assets } = await open({
      "holed.json": RIG,
      "holed.glb": "",
      "volume.json": RIG,
      "volume.glb": "",
      "rigproof.json": stored("accepted"),
    });
    const holed = await verify(RIG, await withFaces(glbOf(RIG), (all) => all.slice(5)), assets[0].options);
    const volume = await verify(withVolume(RIG), glbOf(RIG), assets[1].options);
    expect([holed, volume].map(({ ok, grade }) => [ok, grade === "exact"])).toEqual([
      [true, false],
      [true, false],
    ]);
  });
});

it("the cache drops the entries of a source that is gone, and then the large and old", async () => {
  const { at, save } = project();
  const cache = new Cache(at("cache"));
  const slots = [
    ["small", "a"],
    ["large", "a"],
    ["large", "b"],
    ["small", "gone"],
  ] as const;
  const kept = () => Promise.all(slots.map(async (slot) => (await cache.get(slot, "key")) !== undefined));
  for (const slot of slots) await cache.set(slot, "key", "x".repeat(slot[0] === "large" ? 10_000 : 1));
  save("cache/mine.txt");
  await cache.prune(["a", "b"]);
  expect(await kept()).toEqual([true, true, true, false]);
  for (const name of readdirSync(at("cache"))) utimesSync(at(`cache/${name}`), 1, 1);
  await cache.get(slots[2], "key");
  await cache.prune(undefined, 15_000);
  expect([await kept(), existsSync(at("cache/mine.txt"))]).toEqual([[true, false, true, false], true]);
});

describe("reports and outputs", () => {
  it("a shard takes for stale its own pages and any other run's, and not its fellow shards'", () => {
    const { folder, save } = project();
    const stale = [
      "a-0123abcd-1-of-2.html",
      "a-0123abcd-2-of-3.html",
      "a-0123abcd.html",
      "index-1-of-2.html",
      "index.html",
    ];
    for (const name of [...stale, "b-0123abcd-2-of-2.html", "index-2-of-2.html", "hero.html"]) save(name);
    expect(
      earlierPages(folder, [1, 2])
        .map((path) => basename(path))
        .sort(),
    ).toEqual(stale);
  });

  it("a report replaces an earlier one or an empty file, and nothing else", () => {
    const { at, save } = project();
    for (const [name, text] of Object.entries({ ours: "## rigproof check", empty: "", mine: "# Notes" }))
      save(name, text);
    for (const name of ["ours", "empty", "absent"]) refuseToReplace(at(name));
    expect(() => refuseToReplace(at("mine"))).toThrow("is not a report of rigproof's");
  });

  it("a file beside a QC is replaced only while it is as rigproof wrote it", async () => {
    const { at, save, read } = project();
    const write = async (text: string) => {
      const companions = [{ name: "hero_physics.smd", bytes: Buffer.from(text) }];
      const file = { bytes: Buffer.from("$modelname\n"), mediaType: "text/plain", extension: "qc" };
      const outcome: any = { kind: "file", ...file, companions };
      const beside = companionOutputs(outcome, at("hero.qc"), new FileGuard());
      await writeOutputs([...beside, replyOutput(outcome, "application/cbor", at("hero.qc"), DEFAULT_LIMITS)]);
    };
    await write("first\n");
    save("hero_physics.smd", "first\r\n");
    await write("second\n");
    save("hero_physics.smd", "by hand");
    await expect(write("third\n")).rejects.toThrow("hero_physics.smd is not as rigproof wrote it");
    expect(read("hero_physics.smd")).toBe("by hand");
  });

  it("a replaced file keeps its mode, whatever the umask", async () => {
    const { at, save } = project();
    save("shared");
    chmodSync(at("shared"), 0o666);
    await writeOutputs([{ path: at("shared"), chunks: ["new"] }]);
    expect(statSync(at("shared")).mode & 0o777).toBe(0o666);
  });
});
