// The page's state and jobs, with no browser. The service is a stand-in whose reports say which bytes it was sent.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { refuse } from "../../src/core/issues/refusal.js";
import { verdictOf } from "../../viewer/data/verdict.js";
import { runJob } from "../../viewer/service/jobs.js";
import { exportedFiles } from "../../viewer/state/files.js";
import { type Event, inputsOf, jobOf, namedFiles, shownComparison } from "../../viewer/state/state.js";
import { Store } from "../../viewer/state/store.js";

const REPAIR: Event = { type: "repairAsked", remedy: { operation: "repair", settings: {} } };
const MESHES = [{}];
const model = (...clips: string[]) => ({ armature: {}, meshes: MESHES, clips: clips.map((name) => ({ name })) });
const rig = (name: string) => ({ armature: { name }, actions: [{}] });

/** Each file holds what `import` gives for it. */
const CONTENTS: Record<string, object> = {
  "hero.json": rig("Hero"),
  "hero-again.json": rig("Hero"),
  "sword.json": rig("Sword"),
  "wrong.glb": model("Walk"),
  "right.glb": model("Walk"),
  "run.glb": { ...model("Run"), meshes: [] },
  "hero.fbx": model(),
  "walk.fbx": model("Walk"),
  "body.smd": model(),
  "idle.smd": { ...model("idle"), meshes: [] },
  "engine.json": model("Walk"),
  "hero.gltf": { meshes: MESHES, buffers: [{ uri: "data/hero%20mesh.bin" }], images: [{ uri: "fur.png" }] },
  "fur.png": {},
  "right.glb.import": {},
  "unreadable.glb": {},
  "hero mesh.bin": {},
  "unreadable.gltf": { meshes: MESHES, buffers: [{ uri: "hero%20mesh.bin" }] },
  "hero.blend": {},
  "skin.png": {},
  "notes.txt": {},
};

const textsOf = (files: readonly any[]): Promise<string[]> =>
  Promise.all(files.map(({ content }) => (content instanceof Blob ? content.text() : content.id)));

function pageWith(delay: <Value>(reply: Promise<Value>) => Promise<Value> = (reply) => reply) {
  const service = { isDown: false, calls: [] as string[], repairs: [] as object[] };
  let serial = 0;
  const fileOf = (name: string) => new File([JSON.stringify({ ...CONTENTS[name], serial: serial++ })], name);

  async function answer(operation: string, parts: any, options: any): Promise<any> {
    service.calls.push(operation);
    if (service.isDown) throw new Error("The service cannot be reached.");
    if (operation === "play") return { armatures: [{ bones: [], meshes: [], actions: [] }], frames: [] };
    const files = Object.values<any[]>(parts).flat();
    const bad = files.find(({ name }) => /^(notes|unreadable)/.test(name));
    if (bad) refuse("MALFORMED_BODY", `${bad.name} cannot be read.`);
    const sent = await textsOf(files);
    const ok = !files.some(({ name }) => name === "wrong.glb");
    const report = {
      ok,
      sent,
      options,
      grade: "exact",
      unit: { meters: 1, system: "METRIC" },
      tolerance: Number(options.tolerance ?? 0),
      issues: [],
      causes: [],
      compared: { poses: 1 },
    };
    if (operation === "import") return { ...JSON.parse(sent[0]), verification: report };
    if (operation === "repair") {
      service.repairs.push({ names: files.map(({ name }) => name), options });
      const verification = { repair: { changes: ok ? [] : [{}] }, issues: [{ code: "IMAGES_OUTSIDE" }] };
      return { glb: btoa(`repaired ${serial++}`), verification };
    }
    return { ...report, coverage: parts.export && {} };
  }

  const store = new Store((job, state) => runJob((...args) => delay(answer(...args)), job, state));
  const settle = () => new Promise<void>((done) => store.subscribe((state) => void (jobOf(state) || done())));
  const give = (names: string[], side?: "rig" | "export") =>
    store.dispatch({ type: "dropped", drop: { files: names.map(fileOf), side } });
  return {
    store,
    service,
    fileOf,
    give,
    async drop(...drops: string[]) {
      for (const names of drops) give(names.split("+"));
      await settle();
    },
    async send(event: Event) {
      store.dispatch(event);
      await settle();
    },
    names: () =>
      namedFiles(store.state)
        .map(({ name }) => name)
        .sort()
        .join("+"),
    headline() {
      const shown = shownComparison(store.state);
      return shown && verdictOf(shown.source.subject).headline;
    },
    notices: () => store.state.notices.map(({ title }) => title),
  };
}

describe("a drop replaces its whole side", () => {
  it.each([
    ["hero.blend+wrong.glb, hero.json", "hero.json+wrong.glb"],
    ["hero.json+wrong.glb, sword.json", "sword.json+wrong.glb"],
    ["hero.json+sword.json+wrong.glb, hero-again.json", "hero-again.json+wrong.glb"],
    ["hero.json+wrong.glb, right.glb", "hero.json+right.glb"],
    ["hero.json+wrong.glb+run.glb, right.glb", "hero.json+right.glb"],
    ["hero.json+wrong.glb, engine.json", "engine.json+hero.json"],
    ["hero.json+hero.fbx, walk.fbx", "hero.json+walk.fbx"],
    ["idle.smd+body.smd, hero.json", "body.smd+hero.json+idle.smd"],
    ["hero.json, hero.gltf, hero mesh.bin, fur.png", "fur.png+hero mesh.bin+hero.gltf+hero.json"],
    ["hero.json+right.glb, right.glb.import", "hero.json+right.glb+right.glb.import"],
    ["hero.json+hero.gltf+hero mesh.bin, right.glb", "hero.json+right.glb"],
  ])("%s", async (drops, names) => {
    // The drops come one by one, and then all before the first has been read.
    for (const batches of [drops.split(", ").map((each) => [each]), [drops.split(", ")]]) {
      const page = pageWith();
      for (const batch of batches) await page.drop(...batch);
      expect(page.names()).toBe(names);
      expect(page.headline()).toBe(names.includes("wrong") ? "Does not pass" : "Matches Blender");
    }
  });

  it("and a picked file is added to its side", async () => {
    const page = pageWith();
    await page.drop("hero.json+right.glb");
    page.give(["sword.json"], "rig");
    page.give(["wrong.glb"], "export");
    await page.drop();
    expect(page.names()).toBe("hero.json+right.glb+sword.json+wrong.glb");
  });
});

it.each([
  ["hero.json", "No export has been checked"],
  ["right.glb", "Not compared: there is no rig"],
  ["hero.json+hero.gltf", undefined],
  ["hero.json+hero.gltf+hero mesh.bin, hero.gltf", undefined],
  ["hero.json+hero.gltf+hero mesh.bin, hero mesh.bin", undefined],
  ["hero.json+right.glb, unreadable.glb", undefined],
])("%s is not green", async (drops, headline) => {
  const page = pageWith();
  await page.drop(...drops.split(", "));
  expect(page.headline()).toBe(headline);
});

it("a glTF that is added again does not keep its old buffer", async () => {
  const page = pageWith();
  await page.drop("hero.json+hero.gltf+hero mesh.bin");
  page.give(["hero.gltf"], "export");
  await page.drop();
  expect([page.names(), page.headline()]).toEqual(["hero.gltf+hero.json", undefined]);
});

it("options go with their character, and the target stays", async () => {
  const page = pageWith();
  const options = { allow: "ACTION_MISSING", fps: "30", target: "godot" };
  await page.send({ type: "optionsChanged", options });
  await page.drop("hero.json+wrong.glb", "right.glb");
  expect(page.store.state.open?.options).toEqual(options);
  await page.drop("sword.json");
  expect(page.store.state.open?.options).toEqual({ target: "godot" });
});

it("a repair gets the textures and the options that the command would", async () => {
  const page = pageWith();
  await page.drop("hero.json+hero.gltf+hero mesh.bin+fur.png");
  await page.send({ type: "optionsChanged", options: { max_influences: 8 } });
  await page.send(REPAIR);
  const names = ["hero.json", "hero.gltf", "hero mesh.bin", "fur.png"];
  expect(page.service.repairs).toEqual([{ names, options: { max_influences: 8, format: "json" } }]);
});

describe("under view", () => {
  async function following() {
    const page = pageWith();
    const held = (name: string, role: any) => [{ name, role, content: page.fileOf(name) }];
    page.store.dispatch({ type: "following", sides: ["rig", "export"], options: {} });
    await page.send({
      type: "reloaded",
      rigs: held("hero.json", "rig"),
      exports: held("wrong.glb", "export"),
      notices: [],
    });
    return page;
  }

  it("no other file takes the place of those on the disk", async () => {
    const page = await following();
    await page.drop("right.glb");
    await page.send({ type: "removed", file: namedFiles(page.store.state)[1] });
    expect([page.names(), page.headline()]).toEqual(["hero.json+wrong.glb", "Does not pass"]);
  });

  it("no verdict outlives the command", async () => {
    const page = await following();
    for (const type of ["cutOff", "cancelled", "retried"] as const) await page.send({ type });
    expect(page.headline()).toBeUndefined();
  });
});

describe("with a comparison open", () => {
  async function opened() {
    const page = pageWith();
    await page.drop("hero.json+wrong.glb");
    page.store.dispatch({ type: "moved", place: { action: "Walk", frame: 7 } });
    return { ...page, open: page.store.state.open };
  }

  it.each(["hero.blend", "skin.png", "notes.txt"])("%s is named, and changes nothing", async (name) => {
    const page = await opened();
    await page.drop(name);
    expect(page.notices()).toEqual([`${name} was not used`]);
    expect(shownComparison(page.store.state)).toBe(page.open);
  });

  it("a refused check has no verdict, until the user goes back", async () => {
    const page = await opened();
    await page.drop("unreadable.gltf+hero mesh.bin");
    expect([page.store.state.failure, page.headline()]).toMatchObject([
      { message: "unreadable.gltf cannot be read." },
      undefined,
    ]);
    await page.send({ type: "cancelled" });
    expect(shownComparison(page.store.state)).toBe(page.open);
  });

  it.each([
    ["cancelled", "hero.json+wrong.glb"],
    ["retried", "hero.json+right.glb"],
  ] as const)("a request that failed can be %s", async (type, names) => {
    const page = await opened();
    page.service.isDown = true;
    await page.drop("right.glb");
    expect(page.headline()).toBeUndefined();
    page.service.isDown = false;
    await page.send({ type });
    expect([page.names(), page.headline() !== undefined]).toEqual([names, true]);
  });

  it("a new tolerance keeps the place, and a new file does not", async () => {
    const page = await opened();
    await page.send({ type: "optionsChanged", options: { tolerance: "0.5" } });
    expect(page.store.state).toMatchObject({
      place: { frame: 7 },
      open: { source: { subject: { report: { tolerance: 0.5 } } } },
    });
    await page.drop("right.glb");
    expect(page.store.state.place).toBeUndefined();
  });

  it("a repair is shown under its own name, until the files change", async () => {
    const page = await opened();
    await page.send(REPAIR);
    expect([page.names(), page.headline()]).toEqual(["hero.json+wrong.repaired.glb", "Matches Blender"]);
    expect(page.store.state.repaired?.issues).toEqual([{ code: "IMAGES_OUTSIDE" }]);
    await page.send({ type: "sideChosen", showsRepaired: false });
    expect([page.names(), page.headline()]).toEqual(["hero.json+wrong.glb", "Does not pass"]);
    await page.send({ type: "sideChosen", showsRepaired: true });
    await page.drop("hero-again.json");
    expect([page.names(), page.store.state.repaired]).toEqual(["hero-again.json+wrong.glb", undefined]);
    expect(page.notices()).toEqual(["The repaired file was discarded"]);
  });

  it.each([true, false])("a repair outlasts a new target and a stray file (finished: %s)", async (isFinished) => {
    const page = await opened();
    page.store.dispatch(REPAIR);
    if (isFinished) await page.drop();
    page.store.dispatch({ type: "optionsChanged", options: { target: "godot" } });
    await page.drop("notes.txt");
    expect(page.names()).toBe("hero.json+wrong.repaired.glb");
    expect(shownComparison(page.store.state)?.source.subject.report).toMatchObject({ options: { target: "godot" } });
  });

  it("a repair that changes nothing offers no file", async () => {
    const page = await opened();
    await page.drop("right.glb");
    await page.send(REPAIR);
    expect([page.names(), page.notices()]).toEqual(["hero.json+right.glb", ["The repair changed nothing"]]);
  });

  it("a file that is saved takes the verdict away for good", async () => {
    const page = await opened();
    await page.send({ type: "saved" });
    await page.send({ type: "cancelled" });
    expect(page.headline()).toBeUndefined();
    await page.send({ type: "reloaded", exports: [], notices: [] });
    expect([page.names(), page.headline()]).toEqual(["hero.json", "No export has been checked"]);
  });
});

it("cancelling the first check keeps the files for a retry", async () => {
  const page = pageWith();
  page.store.subscribe((state) => {
    const isFirstCheck = jobOf(state)?.kind === "check" && !page.service.calls.includes("cancelled");
    if (!isFirstCheck) return;
    page.service.calls.push("cancelled");
    page.store.dispatch({ type: "cancelled" });
  });
  await page.drop("hero.json+right.glb");
  expect([page.names(), page.headline()]).toEqual(["hero.json+right.glb", undefined]);
  await page.send({ type: "retried" });
  expect(page.headline()).toBe("Matches Blender");
});

type Page = ReturnType<typeof pageWith>;
const step = <Value>(values: fc.Arbitrary<Value>, name: string, act: (page: Page, value: Value) => void) =>
  values.map((value) => ({
    act: (page: Page) => act(page, value),
    toString: () => `${name} ${JSON.stringify(value)}`,
  }));
const names = fc.uniqueArray(fc.constantFrom(...Object.keys(CONTENTS)), { minLength: 1, maxLength: 3 });
const events = fc.constantFrom<Event>(
  { type: "cancelled" },
  { type: "retried" },
  { type: "saved" },
  REPAIR,
  { type: "sideChosen", showsRepaired: true },
  { type: "sideChosen", showsRepaired: false },
  { type: "optionsChanged", options: { tolerance: "2" } },
  { type: "optionsChanged", options: { allow: "MESH_MISSING", fps: "30" } },
);

const steps = fc.oneof(
  { weight: 5, arbitrary: step(names, "drop", (page, given) => page.give(given)) },
  { weight: 3, arbitrary: step(events, "send", ({ store }, event) => store.dispatch(event)) },
  step(names, "pick", (page, given) => page.give(given, "export")),
  step(fc.nat(3), "remove", ({ store }, index) => {
    const file = namedFiles(store.state)[index];
    if (file) store.dispatch({ type: "removed", file });
  }),
  step(fc.constantFrom("right.glb", "wrong.glb"), "reload", ({ store, fileOf }, name) =>
    store.dispatch({ type: "reloaded", exports: [{ name, content: fileOf(name), role: "export" }], notices: [] }),
  ),
  step(fc.boolean(), "outage", ({ service }, isDown) => Object.assign(service, { isDown })),
);

it("no order of drops, clicks and late replies shows a verdict on anything but the files and options that are shown", async () => {
  let greens = 0;
  const property = fc.asyncProperty(
    fc.array(fc.tuple(steps, fc.array(fc.nat(), { maxLength: 8 })), { minLength: 4, maxLength: 12 }),
    async (script) => {
      // A reply waits here until the script lets it through, perhaps after later ones.
      const waiting: (() => void)[] = [];
      const arriving: Promise<unknown>[] = [];
      const page = pageWith((reply) => {
        arriving.push(reply.catch(() => {}));
        return new Promise<void>((release) => waiting.push(release)).then(() => reply);
      });
      const seen = new Map<object, ReturnType<typeof namedFiles>[]>();
      page.store.subscribe((state) => {
        const shown = shownComparison(state);
        if (shown) expect(shown.options).toBe(inputsOf(state).options);
        if (shown) seen.set(shown, [...(seen.get(shown) ?? []), namedFiles(state)]);
      });
      const pause = async () => {
        await Promise.all(arriving);
        await new Promise(setImmediate);
      };
      for (const [{ act }, releases] of script) {
        act(page);
        for (const index of releases) {
          await pause();
          waiting.splice(index % waiting.length, 1)[0]?.();
        }
        await pause();
      }

      for (const [{ source, options }, lists] of seen as Map<any, any[]>) {
        const { subject } = source;
        for (const files of lists) {
          const used = [...files.filter(({ role }: any) => role === "rig"), ...exportedFiles(files)];
          const has = (role: string) => used.some((file: any) => file.role === role);
          const isGreen = verdictOf(subject).tone === "ok";
          greens += Number(isGreen);
          expect(isGreen).toBe(has("rig") && has("export") && !used.some(({ name }: any) => name === "wrong.glb"));
          expect(subject.report.tolerance).toBe(Number(options.tolerance ?? 0));
          const [sent, named] = [subject.report.sent.toSorted(), (await textsOf(used)).sort()];
          expect(named).toEqual(sent);
          if (isGreen) expect(subject.report.options).toEqual(options);
        }
      }
    },
  );
  await fc.assert(property, { numRuns: 400, seed: 1 });
  expect(greens).toBeGreaterThan(20);
});
