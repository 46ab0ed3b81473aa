// The page that `verify --html` writes, opened from its file.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { repositoryPath, scratchFolder } from "../support/blender.js";
import { countPixels, launchChromium, settled, textOf, visit } from "../support/browser.js";
import { rigproof } from "../support/cli.js";
import { boneAt, rigOf, translation } from "../support/rigs.js";
import { faultySlider, HOSTILE_NAMES, slider } from "../support/viewer-rigs.js";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

function fileOf(rig: object, name = "rig.json"): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, JSON.stringify(rig));
  return path;
}

async function openReport(...args: string[]) {
  const path = join(scratchFolder(), "report.html");
  expect(rigproof(["verify", ...args, "--html", path])).toMatchObject({ status: 1, stderr: "" });
  const url = pathToFileURL(path).href;
  const { page, requests, faults } = await visit(browser, url);
  onTestFinished(async () => {
    await page.close();
    expect([requests, faults]).toEqual([[url], []]);
  });
  await settled(page);
  return { page, path };
}

it("shows the example's worst frame and causes, and plays, with no request", async () => {
  const inputs = ["json", "glb"].map((kind) => repositoryPath(`examples/character.${kind}`));
  const { page } = await openReport(...inputs, "--action", "Wave", "--frames", "10..20");
  expect(await textOf(page, "#causes")).toContain("PRESERVE_VOLUME_IGNORED");
  expect(await textOf(page, "#action :checked")).toMatch(/^Wave \(off by/);
  expect(await countPixels(page, (r, g) => r > 90 && r > 1.4 * g)).toBeGreaterThan(1000);
  expect(await page.getByLabel("Target").isVisible()).toBe(false);
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByText(/^Frame \d+, not compared/).waitFor();
});

it("keeps names as text", async () => {
  const { page, path } = await openReport(fileOf(faultySlider(HOSTILE_NAMES), "<b>$&.json"));
  expect(await textOf(page, "#marker")).toBe(`${HOSTILE_NAMES.mesh}, vertex 2: 500 mm`);
  expect(await page.locator("#bone-list option").textContent()).toBe(HOSTILE_NAMES.bone);
  expect(await page.locator("#action :checked").textContent()).toContain(HOSTILE_NAMES.action);
  expect(await page.title()).toContain("<b>$&.json");
  expect(await page.locator("img, header b").count()).toBe(0);
  expect(readFileSync(path, "utf8")).not.toMatch(/alert\(\d\)/);
});

it("is bounded for 700 bones and 5,000 frames, and has the worst of them", async () => {
  const rig = slider({ last: 5000 });
  for (let bone = 1; bone < 700; bone++) rig.armature.bones.push(boneAt(`Bone ${bone}`, bone, { parent: "Slider" }));
  rig.expected = [{ action: "Slide", frame: 3217, bones: [{ name: "Slider", matrix: translation(3217, 0, 50) }] }];
  const { page, path } = await openReport(fileOf(rig));
  expect(statSync(path).size).toBeLessThan(35 * 2 ** 20);
  expect(await textOf(page, "#readout")).toBe("Frame 3217, error 50 m");
  expect(await textOf(page, "#note")).toMatch(/holds \d{3} of 5002 frames/);
});

it("has the report of a rig that is too broken to draw", async () => {
  const { page } = await openReport(fileOf(rigOf([boneAt("Lost", 0, { parent: "Nobody" })])));
  expect(await textOf(page, "#issues")).toContain('"Nobody"');
});

it("is never written over an input", () => {
  const path = fileOf(slider());
  expect(rigproof(["verify", path, "--html", path]).status).toBe(2);
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual(slider());
});
