import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

export function launchChromium(flags = SOFTWARE_WEBGL): Promise<Browser> {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error("These tests need `chromium` on PATH.");
  return chromium.launch({ executablePath, args: [...QUIET, ...flags] });
}

export interface Visit {
  page: Page;
  /** Every URL that the page asked for. */
  requests: string[];
  /** Uncaught errors, alerts and breaches of the page's policy. */
  faults: string[];
}

export async function visit(browser: Browser, url: string): Promise<Visit> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" });
  const requests: string[] = [];
  const faults: string[] = [];
  page.setDefaultTimeout(120_000);
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => {
    faults.push(`alert: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on("console", (message) => {
    if (/Content.Security.Policy|Trusted|THREE\.(?!WebGLRenderer: .*context)/.test(message.text()))
      faults.push(message.text());
  });
  await page.goto(url);
  return { page, requests, faults };
}

/** Waits until the viewer has drawn the pose that it was last asked for. */
export async function settled(page: Page): Promise<void> {
  await page.locator("#showing:visible #viewport[aria-busy=false]").waitFor();
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

/** What a reader sees in an element, on one line. */
export const textOf = async (page: Page, selector: string): Promise<string> =>
  (await page.locator(selector).innerText()).replace(/\s+/g, " ").trim();

/** How many of the 3D view's pixels have a colour, not counting what lies over it. */
export async function countPixels(page: Page, matches: (r: number, g: number, b: number) => boolean): Promise<number> {
  await settled(page);
  const overlays = { mask: [page.locator("#legend"), page.locator("#layers")], maskColor: "black" };
  const png = (await page.locator("#canvas").screenshot(overlays)).toString("base64");
  const colours = await page.evaluate(async (text) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d")!;
    context.drawImage(bitmap, 0, 0);
    const counts = new Map<number, number>();
    for (const colour of new Uint32Array(context.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer)) {
      counts.set(colour, (counts.get(colour) ?? 0) + 1);
    }
    return JSON.stringify([...counts]);
  }, png);
  let total = 0;
  for (const [rgba, count] of JSON.parse(colours))
    if (matches(rgba & 255, (rgba >> 8) & 255, (rgba >> 16) & 255)) total += count;
  return total;
}
