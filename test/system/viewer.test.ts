// The served viewer, in Chromium. `VIEWER_SCREENSHOT=docs/viewer.png` also saves a picture of the example.

import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from "vitest";
import { encodeCbor } from "../../src/assets/document/encode/cbor.js";
import { BLENDERS, repositoryPath, scratchFolder } from "../support/blender.js";
import { countPixels, launchChromium, settled, textOf, type Visit, visit } from "../support/browser.js";
import { rigproof } from "../support/cli.js";
import { boneAt, rigOf, threeBones } from "../support/rigs.js";
import { type RunningService, startService } from "../support/service.js";
import { startView } from "../support/view.js";
import {
  faultySlider,
  HOSTILE_NAMES,
  mirroredSlider,
  slider,
  sliderExport,
  twoSliders,
} from "../support/viewer-rigs.js";

let service: RunningService;
let browser: Browser;
let current: (Visit & { url: string }) | undefined;

beforeAll(async () => {
  [service, browser] = await Promise.all([startService(), launchChromium()]);
});
afterAll(() => Promise.all([browser?.close(), service?.stop()]));

afterEach(async () => {
  const { page, faults, requests, url } = current!;
  await page.close();
  expect(faults).toEqual([]);
  expect(requests.filter((asked) => !asked.replace(/^blob:/, "").startsWith(url))).toEqual([]);
});

async function openViewer(url = `${service.url}/`, using = browser): Promise<Page> {
  current = { ...(await visit(using, url)), url: url.split("#")[0] };
  return current.page;
}

async function openExample(url?: string, using?: Browser): Promise<Page> {
  const page = await openViewer(url, using);
  await page.getByRole("button", { name: "Load the example" }).press("Enter");
  await settled(page);
  return page;
}

const bytesOf = (content: unknown) => Buffer.from(content instanceof Uint8Array ? content : JSON.stringify(content));
const example = (name: string) => readFileSync(repositoryPath(`examples/${name}`));

function drop(page: Page, files: Record<string, unknown>) {
  const listed = Object.entries(files).map(([name, content]) => [name, bytesOf(content).toString("base64")]);
  return page.evaluate((sent) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of sent) {
      dataTransfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, listed);
}

async function openWith(files: Record<string, unknown>): Promise<Page> {
  const page = await openViewer();
  await drop(page, files);
  await settled(page);
  return page;
}

const isHot = (r: number, g: number, b: number) => r > 90 && r > 1.4 * g && b < 2 * r;
const isGhost = (r: number, g: number, b: number) => b > 90 && g > 1.3 * r && b > g;

it("opens the example on its worst frame, with the causes, a heat map and a ghost", async () => {
  const page = await openExample();
  if (process.env.VIEWER_SCREENSHOT) await page.screenshot({ path: process.env.VIEWER_SCREENSHOT });
  const [, error] = /up to (\d+ mm) \(3.5% of its size\)/.exec(await textOf(page, "#verdict"))!;
  const [, action, frame] = / in (\S+), frame (\d+)/.exec(await textOf(page, "#causes"))!;
  expect(await textOf(page, "#readout")).toBe(`Frame ${frame}, error ${error}`);
  expect(await textOf(page, "#action :checked")).toBe(`${action} (off by ${error})`);
  expect(await textOf(page, "#marker")).toMatch(new RegExp(`^Body, vertex \\d+: ${error}$`));
  expect(await textOf(page, "#legend-high")).toBe("3%");
  expect(await textOf(page, "#causes")).toMatch(
    /Fix[\s\S]+PRESERVE_VOLUME_IGNORED[\s\S]+Fix[\s\S]+INFLUENCES_TRUNCATED/,
  );

  expect(await countPixels(page, isHot)).toBeGreaterThan(3000);
  await page.getByLabel("Heat map").uncheck();
  expect(await countPixels(page, isHot)).toBe(0);
  await page.getByLabel("Mesh", { exact: true }).uncheck();
  expect(await countPixels(page, isGhost)).toBeGreaterThan(3000);
  await page.getByLabel("Ghost").uncheck();
  expect(await countPixels(page, isGhost)).toBeLessThan(100);
});

it("goes to an issue's frame, and lights up its bone or vertex", async () => {
  const page = await openWith({ "rig.json": faultySlider() });
  expect(await textOf(page, "#readout")).toBe("Frame 7, error 500 mm");
  await page.locator("#issues").getByRole("button", { name: "POSE_MISMATCH" }).click();
  await settled(page);
  expect([await textOf(page, "#readout"), await textOf(page, "#marker")]).toEqual([
    "Frame 4, error 250 mm",
    "Slider: 250 mm",
  ]);
  await page.locator("#issues").getByRole("button", { name: "VERTEX_MISMATCH" }).press("Enter");
  await settled(page);
  expect(await textOf(page, "#marker")).toBe("Flag, vertex 2: 500 mm");
});

it("steps, plays, turns and shows a bone by keyboard", async () => {
  const page = await openWith({ "rig.json": slider({ last: 5000 }) });
  const scrubber = page.getByRole("slider", { name: "Frame" });
  await page.getByRole("tab", { name: "Findings" }).press("ArrowRight");
  await page.getByRole("listbox", { name: "Bones" }).press("ArrowDown");
  for (const key of ["End", "ArrowLeft", "PageDown"]) await scrubber.press(key);
  await settled(page);
  expect(await scrubber.getAttribute("aria-valuetext")).toBe("Frame 4989");
  expect(await textOf(page, ".matrix:first-child tr:first-of-type")).toBe("1.0000 0.0000 0.0000 4989.0000");
  expect(await textOf(page, "#bone-flags")).toContain("inherit_scale FULL");

  await scrubber.press("Home");
  await scrubber.press("Space");
  await page.getByText(/^Frame [1-9]/).waitFor();
  await page.getByRole("button", { name: "Pause" }).press("Enter");
  await page.getByRole("button", { name: "Fit" }).press("Enter");
  await settled(page);
  const before = await page.locator("#marker").boundingBox();
  await page.locator("#canvas").press("Shift+ArrowRight");
  await settled(page);
  expect((await page.locator("#marker").boundingBox())!.x).toBeLessThan(before!.x - 10);
});

it("selects the bone that is clicked, in a rig with no mesh or action", async () => {
  const page = await openWith({ "rig.json": rigOf(threeBones({}, { inherit_scale: "NONE" })) });
  // The view is centred on the middle of the three.
  await page.locator("#canvas").click();
  expect(await textOf(page, "#bone-details")).toMatch(/^Mid parent Root .* inherit_scale NONE/);
  await page.keyboard.press("Escape");
  expect(await page.locator("#bone-details").isVisible()).toBe(false);
});

it("reads a rig in another spelling, gzipped as CBOR, whose mesh has no triangles", async () => {
  const bones = { Tip: { parent: "Root", rest: { location: [0, 1, 0] } }, Root: { rest: {} } };
  const rig = rigOf(bones, {
    meshes: [
      {
        name: "Cloud",
        positions: [
          [0, 0, 0],
          [1, 1, 1],
        ],
      },
    ],
  });
  const page = await openWith({ "rig.cbor.gz": gzipSync(encodeCbor(rig)) });
  await page.getByRole("tab", { name: "Bones" }).click();
  await page.getByRole("listbox", { name: "Bones" }).selectOption("Tip");
  expect(await textOf(page, "#bone-flags")).toContain("parent Root");
});

it("shows a lone GLB, then compares it with a rig that is picked, and checks for an engine", async () => {
  const page = await openWith({ "character.glb": example("character.glb") });
  expect(await textOf(page, "#verdict")).toContain("Not compared: there is no rig");
  expect(await page.locator("#action option").allTextContents()).toEqual(["Walk", "Wave", "Still pose"]);

  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Add a rig" }).press("Enter");
  await (await chooser).setFiles(repositoryPath("examples/character.json"));
  await page.getByRole("heading", { name: "Differs from Blender" }).waitFor();
  expect(await textOf(page, "#issues")).not.toContain("TOO_MANY_INFLUENCES");
  await page.getByLabel("Target").selectOption("goldsrc");
  await settled(page);
  expect(await textOf(page, "#issues")).toContain("TOO_MANY_INFLUENCES");
});

it("tells a rig from its JSON export, in either order", async () => {
  const page = await openWith({ "a.json": sliderExport(), "b.json": slider() });
  expect(await textOf(page, "#rig-names .name")).toBe("b.json");
  expect(await textOf(page, "#verdict")).toContain("Matches Blender");
});

it("shows the rest pose, where a still export was judged against that", async () => {
  const still = { ...slider(), actions: undefined };
  const posed = { ...still, armature: { bones: [boneAt("Slider", 0, { location: [0, 0, 2] })] } };
  const page = await openWith({ "posed.json": posed });
  await page.setInputFiles("#export-files", { name: "rest.json", mimeType: "", buffer: bytesOf(still) });
  await page.getByRole("heading", { name: "Matches Blender" }).waitFor();
  await settled(page);
  expect(await textOf(page, "#action :checked")).toBe("Still pose");
  expect(await page.locator("#legend").isVisible()).toBe(true);
});

const headline = (page: Page, name: string) => page.getByRole("heading", { name }).waitFor();
const callsTo = (operation: string) => current!.requests.filter((url) => url.includes(`/v1/${operation}?`)).length;
const failingPair = () => ({ "rig.json": slider(), "slow.json": sliderExport({ speed: 18 }) });

it("keeps the export that came with a .blend, and checks it against each rig that follows", async () => {
  const page = await openWith({ "hero.blend": Buffer.from("BLENDER"), "slow.json": sliderExport({ speed: 18 }) });
  expect(await textOf(page, "#notices")).toMatch(/hero\.blend was not used .* view hero\.blend/);
  for (const name of ["rig.json", "again.json"]) {
    await drop(page, { [name]: slider() });
    await page.locator("#verdict").getByText(`${name} against slow.json`).waitFor();
    expect(await textOf(page, "#verdict")).toMatch(/^Differs from Blender .* up to 2.5 m/);
  }
  await page.getByRole("button", { name: "Remove slow.json" }).click();
  await headline(page, "No export has been checked");
});

it("waits for a glTF's buffer, which a later drop brings", async () => {
  const glb = example("character.glb");
  const length = glb.readUInt32LE(12);
  const gltf = JSON.parse(glb.toString("utf8", 20, 20 + length));
  gltf.buffers[0].uri = "my%20hero.bin";
  const page = await openExample();
  const verdict = await textOf(page, "#verdict");
  await drop(page, { "hero.gltf": gltf });
  await page.locator("#stopped").getByText("Drop my hero.bin on this page").waitFor();
  await drop(page, { "my hero.bin": glb.subarray(28 + length) });
  await settled(page);
  expect(await textOf(page, "#verdict")).toBe(verdict.replace("character.glb", "hero.gltf, my hero.bin"));
});

it("names a file that it cannot use, and returns to the open comparison from a failure or Cancel", async () => {
  const page = await openWith(failingPair());
  const verdict = await textOf(page, "#verdict");
  await drop(page, { "notes.txt": Buffer.from("Hello") });
  await page.locator("#notices").getByText("notes.txt was not used").waitFor();
  expect(await textOf(page, "#verdict")).toBe(verdict);

  await drop(page, { "rig.json": Buffer.from('{"armature": ') });
  await page.locator("#stopped").getByText("MALFORMED_BODY").waitFor();
  await page.getByRole("button", { name: "Back" }).click();
  expect(await textOf(page, "#verdict")).toBe(verdict);

  await page.route("**/v1/verify*", () => {}, { times: 1 });
  const held = page.waitForRequest("**/v1/verify*");
  await drop(page, { "right.json": sliderExport() });
  await held;
  await page.getByRole("button", { name: "Cancel" }).click();
  expect([await textOf(page, "#verdict"), await textOf(page, "#export-names .name")]).toEqual([verdict, "slow.json"]);

  await page.route("**/v1/verify*", (route) => route.abort(), { times: 2 });
  await drop(page, { "right.json": sliderExport() });
  await page.getByRole("button", { name: "Back" }).click();
  expect(await textOf(page, "#verdict")).toBe(verdict);
  await drop(page, { "right.json": sliderExport() });
  await page.locator("#retry").click();
  await headline(page, "Matches Blender");
});

it("goes to each cause's own place, follows the action, and verifies once", async () => {
  const page = await openExample();
  const { weights } = JSON.parse(example("character.json").toString()).meshes[0];
  const card = page.getByRole("button", { name: /^Weights cut/ });
  const [, error, action, frame] = /(\d+ mm), at Body in (\S+), frame (\d+)/.exec(await card.innerText())!;
  await card.click();
  await settled(page);
  const [, vertex] = new RegExp(`^Body, vertex (\\d+): ${error}$`).exec(await textOf(page, "#marker"))!;
  expect(await textOf(page, "#readout")).toContain(`Frame ${frame},`);
  expect(weights.counts?.[vertex] ?? Object.keys(weights[vertex]).length).toBeGreaterThan(4);

  const other = (await page.locator("#action option").allTextContents()).find((label) => !label.startsWith(action))!;
  await page.getByLabel("Action").selectOption(other);
  await settled(page);
  expect(await textOf(page, "#marker")).toMatch(new RegExp(`: ${/off by (.*)\)/.exec(other)![1]}$`));
  expect(callsTo("verify")).toBe(1);
});

it("keeps the action and frame when the tolerance changes, and can allow an error", async () => {
  const page = await openWith(failingPair());
  await page.getByRole("slider", { name: "Frame" }).press("ArrowLeft");
  await page.getByLabel("Tolerance").fill("240cm");
  await page.getByLabel("Tolerance").press("Enter");
  await page.locator("#verdict").getByText("at a tolerance of 2.4 m").waitFor();
  expect(await textOf(page, "#readout")).toBe("Frame 9, error 2.3 m");
  while (await page.getByRole("heading", { name: "Differs from Blender" }).isVisible()) {
    await page.getByRole("button", { name: "Allow this" }).first().click();
    await settled(page);
  }
  await headline(page, "Passes, with allowed differences");
  expect(await textOf(page, "#option-names")).toMatch(/^allow=/);
  await drop(page, { "another.json": slider() });
  await headline(page, "Differs from Blender");
  expect(await textOf(page, "#option-names")).toBe("");
});

it("draws the faces that the export lacks, and counts them beside the verdict", async () => {
  const page = await openWith({ "rig.json": mirroredSlider(), "half.json": sliderExport() });
  const isRed = (r: number, g: number, b: number) => r > 80 && r > 2 * g && r > 2 * b;
  expect(await textOf(page, ".coverage .short")).toBe("1 of 2 triangles");
  expect(await countPixels(page, isRed)).toBeGreaterThan(3000);
  await page.getByLabel("Missing faces").uncheck();
  expect(await countPixels(page, isRed)).toBe(0);
});

it("shows several armatures, with their hitboxes", async () => {
  const { rigs, exported } = twoSliders();
  const page = await openWith({ "low.json": rigs[0], "high.json": rigs[1], "both.json": exported });
  expect(await page.locator("#action option").allTextContents()).toEqual([
    "Low: Slide (matches)",
    "High: Hoist (off by 2.5 m)",
    "Still pose",
  ]);
  expect(await textOf(page, "#marker")).toMatch(/^Sail, vertex \d: 2.5 m$/);
  const isYellow = (r: number, g: number, b: number) => r > 100 && g > 0.75 * r && g < 0.9 * r && b < 0.45 * r;
  await page.getByLabel("Heat map").uncheck();
  expect(await countPixels(page, isYellow)).toBe(0);
  await page.getByLabel("Hitboxes").check();
  await page.locator("#show-hitboxes:enabled").waitFor();
  expect(await countPixels(page, isYellow)).toBeGreaterThan(50);
});

it("takes a .blend and its GLB to a repaired file, and checks again when either is saved", async () => {
  const folder = scratchFolder();
  const [blend, glb, fbx] = ["arm.blend", "arm.glb", "arm.fbx"].map((name) => join(folder, name));
  const blender = BLENDERS[0];
  const scene = repositoryPath("test/system/viewer_scene.py");
  execFileSync(blender, ["-b", "--factory-startup", "--python-exit-code", "1", "--python", scene], { cwd: folder });
  const view = await startView([blend, glb, "--blender", blender]);
  const page = await openViewer(view.url);
  await headline(page, "Differs from Blender");
  expect(await textOf(page, "#causes")).toContain("PRESERVE_VOLUME_IGNORED");

  await page.getByRole("button", { name: "Repair", exact: true }).click();
  await headline(page, "Matches Blender");
  expect(await textOf(page, "#verdict")).toContain("arm.blend against arm.repaired.glb");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  const repaired = readFileSync(await (await download).path());
  await page.getByLabel("Hitboxes").check();
  await page.getByRole("button", { name: "Before" }).click();
  await page.locator("#show-hitboxes:enabled:checked").waitFor();
  expect(await textOf(page, "#verdict")).toMatch(/^Differs from Blender arm.blend against arm.glb/);

  // The browser loses one of the page's waits for a save.
  await page.route("**/view/files*", (route) => route.abort(), { times: 1 });
  writeFileSync(glb, repaired);
  await headline(page, "Matches Blender");
  expect(await textOf(page, "#verdict")).toContain("arm.blend against arm.glb");
  // Blender saves like this. The other file has Preserve Volume off, so the correctives are now wrong.
  renameSync(blend, `${blend}1`);
  renameSync(join(folder, "linear.blend"), blend);
  await headline(page, "Differs from Blender");

  // This file would pass, but it is not the one on the disk.
  await drop(page, { "arm.fbx": readFileSync(fbx) });
  await page.locator("#notices").getByText("follows the files on the command line").waitFor();
  await headline(page, "Differs from Blender");
  view.stop();
  await headline(page, "no longer follows the files");
  expect(await textOf(page, "#verdict")).toBe("");
});

it("exports from Blender where no repair can help, and leaves the user's file as it is", async () => {
  const folder = scratchFolder();
  const [blend, fbx] = ["arm.blend", "arm.fbx"].map((name) => join(folder, name));
  const scene = repositoryPath("test/system/viewer_scene.py");
  execFileSync(BLENDERS[0], ["-b", "--factory-startup", "--python-exit-code", "1", "--python", scene], { cwd: folder });
  const before = readFileSync(fbx);
  const page = await openViewer((await startView([blend, fbx, "--blender", BLENDERS[0], "--tolerance", "0.1%"])).url);
  await headline(page, "Differs from Blender");
  expect(await page.getByRole("button", { name: "Repair", exact: true }).isDisabled()).toBe(true);
  await page.getByRole("button", { name: "Export from Blender" }).click();
  await headline(page, "Matches Blender");
  expect(await textOf(page, "#verdict")).toContain("arm.blend against arm.repaired.fbx");
  expect(readFileSync(fbx).equals(before)).toBe(true);
});

it("repairs a glTF with a texture to the same bytes as the command", async () => {
  const folder = scratchFolder();
  const glb = example("character.glb");
  const length = glb.readUInt32LE(12);
  const gltf = { ...JSON.parse(glb.toString("utf8", 20, 20 + length)), images: [{ uri: "fur.png" }] };
  gltf.buffers[0].uri = "hero.bin";
  const files = {
    "rig.json": example("character.json"),
    "hero.gltf": bytesOf(gltf),
    "hero.bin": glb.subarray(28 + length),
    "fur.png": readFileSync(repositoryPath("docs/viewer.png")),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const [rig, model, fixed] = ["rig.json", "hero.gltf", "fixed.glb"].map((name) => join(folder, name));
  rigproof(["repair", rig, model, "--max_influences", "8", "-o", fixed]);

  const page = await openViewer((await startView([rig, model, "--max_influences", "8"])).url);
  await page.getByRole("button", { name: "Repair", exact: true }).click();
  await page.getByRole("link", { name: "Download" }).waitFor();
  await page.getByLabel("Target").selectOption("babylon");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  expect(readFileSync(await (await download).path()).equals(readFileSync(fixed))).toBe(true);
});

it("plays the clips of animation files that come without a rig", async () => {
  const page = await openViewer();
  const clip = (name: string) => ({ ...sliderExport(), meshes: [], clips: [{ ...sliderExport().clips[0], name }] });
  await drop(page, { "model.json": sliderExport(), "run.json": clip("Run"), "jump.json": clip("Jump") });
  await settled(page);
  expect(await page.locator("#action option").allTextContents()).toEqual(["Slide", "Run", "Jump", "Still pose"]);
});

it("keeps names as text", async () => {
  const page = await openWith({ "<b>.json": faultySlider(HOSTILE_NAMES) });
  expect(await textOf(page, "#marker")).toBe(`${HOSTILE_NAMES.mesh}, vertex 2: 500 mm`);
  expect(await page.locator("#bone-list option").textContent()).toBe(HOSTILE_NAMES.bone);
  expect(await page.locator("#action :checked").textContent()).toContain(HOSTILE_NAMES.action);
  expect(await page.locator("img, header b, script:not([src])").count()).toBe(0);
});

it("asks for the token until it is right", async () => {
  const guarded = await startService({ RIGPROOF_TOKEN: "a-token-for-this-test" });
  onTestFinished(async () => void (await guarded.stop()));
  const page = await openViewer(`${guarded.url}/`);
  await drop(page, { "rig.json": faultySlider() });
  const field = page.getByRole("textbox", { name: "Token" });
  await field.fill("another");
  await field.press("Enter");
  await page.getByText("That token is not the right one").waitFor();
  await field.fill("a-token-for-this-test");
  await field.press("Enter");
  await settled(page);
  expect(await textOf(page, "#readout")).toBe("Frame 7, error 500 mm");
});

it("works under a proxy's path prefix", async () => {
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url = "" } = incoming;
    const forwarded = request(service.url + url.replace("/tools/rigs", ""), { method, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers));
    });
    incoming.pipe(forwarded);
  });
  await new Promise<void>((listening) => proxy.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void proxy.close());
  const page = await openExample(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/tools/rigs/`);
  expect(await textOf(page, "#verdict")).toContain("Differs from Blender");
});

it("fits a phone's width", async () => {
  const page = await openExample();
  await page.setViewportSize({ width: 360, height: 740 });
  await settled(page);
  expect(await page.evaluate("document.querySelector('main').scrollWidth")).toBe(360);
  expect(await countPixels(page, isHot)).toBeGreaterThan(500);
});

it("shows all but the 3D view without WebGL", async () => {
  const plain = await launchChromium(["--disable-3d-apis"]);
  onTestFinished(() => plain.close());
  const page = await openExample(undefined, plain);
  expect(await textOf(page, "#viewport")).toContain("This browser has no WebGL");
  await page.getByRole("tab", { name: "Bones" }).click();
  await page.getByRole("listbox", { name: "Bones" }).selectOption("Hips");
  expect(await page.locator(".matrix").count()).toBe(5);
});
