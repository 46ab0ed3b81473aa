import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
export const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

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

export async function visit(browser: Browser, url: string, viewport = { width: 1280, height: 760 }): Promise<Visit> {
  const page = await browser.newPage({ viewport });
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
    if (/Content.Security.Policy|Trusted|THREE\./.test(message.text())) faults.push(message.text());
  });
  await page.goto(url);
  return { page, requests, faults };
}

/** Waits until the viewer has drawn the pose that it was last asked for. */
export async function settled(page: Page): Promise<void> {
  await page.locator("#showing:visible #viewport[aria-busy=false]").waitFor();
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
}
