// The served viewer, in Chromium. `VIEWER_SCREENSHOT=docs/viewer.png` also saves a picture of the example.
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from "vitest";
import { encodeCbor } from "../../src/document/encode/cbor.js";
import { repositoryPath } from "../support/blender.js";
import { countPixels, launchChromium, settled, textOf, type Visit, visit } from "../support/browser.js";
import { boneAt, rigOf, threeBones } from "../support/rigs.js";
import { type RunningService, startService } from "../support/service.js";
import { faultySlider, HOSTILE_NAMES, slider } from "../support/viewer-rigs.js";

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
  expect(requests.filter((asked) => !asked.startsWith(url))).toEqual([]);
});

async function openViewer(url = `${service.url}/`, using = browser): Promise<Page> {
  current = { ...(await visit(using, url)), url };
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
  const [, error, action, frame] = /up to (\S+) in (\S+) at frame (\d+)/.exec(await textOf(page, "#verdict"))!;
  expect(await textOf(page, "#readout")).toBe(`Frame ${frame}, error ${error}`);
  expect(await textOf(page, "#action :checked")).toBe(`${action} (off by ${error})`);
  expect(await textOf(page, "#marker")).toMatch(new RegExp(`^Body, vertex \\d+: ${error}$`));
  expect(await textOf(page, "#legend-high")).toBe(error);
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
  expect(await textOf(page, "#readout")).toBe("Frame 7, error 0.5");
  await page.getByRole("button", { name: "POSE_MISMATCH" }).click();
  await settled(page);
  expect([await textOf(page, "#readout"), await textOf(page, "#marker")]).toEqual(["Frame 4, error 0.25", "Slider"]);
  await page.getByRole("button", { name: "VERTEX_MISMATCH" }).press("Enter");
  await settled(page);
  expect(await textOf(page, "#marker")).toBe("Flag, vertex 2: 0.5");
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
  expect(await textOf(page, "#verdict")).toContain("nothing compared");
  expect(await page.locator("#action option").allTextContents()).toEqual(["Walk", "Wave", "Pose in the document"]);

  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: /^Rig/ }).press("Enter");
  await (await chooser).setFiles(repositoryPath("examples/character.json"));
  await page.getByRole("heading", { name: "Differs from Blender" }).waitFor();
  expect(await textOf(page, "#issues")).not.toContain("INFLUENCES");
  await page.getByLabel("Target").selectOption("goldsrc");
  await settled(page);
  expect(await textOf(page, "#issues")).toContain("INFLUENCES");
});

it("tells a rig from its JSON export, in either order", async () => {
  const tracks = [{ bone: "Slider", path: "location", times: [0, 1], values: [0, 0, 0, 24, 0, 0] }];
  const exported = { ...slider(), actions: undefined, clips: [{ name: "Slide", tracks }] };
  const page = await openWith({ "a.json": exported, "b.json": slider() });
  expect(await textOf(page, "#rig-name")).toBe("b.json");
  expect(await textOf(page, "#verdict")).toContain("Matches Blender");
});

it("shows the rest pose, where a still export was judged against that", async () => {
  const still = { ...slider(), actions: undefined };
  const posed = { ...still, armature: { bones: [boneAt("Slider", 0, { location: [0, 0, 2] })] } };
  const page = await openWith({ "posed.json": posed });
  await page.setInputFiles("#export-files", { name: "rest.json", mimeType: "", buffer: bytesOf(still) });
  await page.getByRole("heading", { name: "Matches Blender" }).waitFor();
  await settled(page);
  expect(await textOf(page, "#action :checked")).toBe("rest pose (matches)");
  expect(await page.locator("#legend").isVisible()).toBe(true);
});

it("says why files cannot be opened", async () => {
  const page = await openViewer();
  await drop(page, { "hero.blend": Buffer.from("BLENDER") });
  await page.locator("#refused").getByText('rigproof extract "hero.blend"').waitFor();
  await drop(page, { "rig.json": Buffer.from('{"armature": ') });
  await page.locator("#refused").getByText("MALFORMED_BODY").waitFor();
  await drop(page, { "rig.json": rigOf([boneAt("Lost", 0, { parent: "Nobody" })]) });
  await settled(page);
  expect(await textOf(page, "#issues")).toContain('"Nobody"');
  expect(await textOf(page, "#note")).toContain("The rig cannot be drawn");
});

it("can be cancelled while it works", async () => {
  const page = await openViewer();
  await page.route("**/v1/verify*", () => {});
  await drop(page, { "rig.json": slider() });
  await page.getByRole("heading", { name: "Checking the rig" }).waitFor();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Load the example" }).waitFor();
});

it("keeps names as text", async () => {
  const page = await openWith({ "<b>.json": faultySlider(HOSTILE_NAMES) });
  expect(await textOf(page, "#marker")).toBe(`${HOSTILE_NAMES.mesh}, vertex 2: 0.5`);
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
  expect(await textOf(page, "#readout")).toBe("Frame 7, error 0.5");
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
