import { expect, onTestFinished, test } from "vitest";
import { launchChromium, visit } from "../support/browser.js";
import { startService } from "../support/service.js";

test("/docs runs its example in a browser, and asks no other host for anything", async () => {
  const [service, browser] = await Promise.all([startService(), launchChromium([])]);
  onTestFinished(async () => void (await Promise.all([browser.close(), service.stop()])));
  const { page, requests, faults } = await visit(browser, `${service.url}/docs`);

  await page.locator("#operations-Operations-reconstruct .opblock-summary-control").click();
  await page.locator("textarea", { hasText: "Sleeve" }).waitFor();
  const replied = page.waitForResponse(/\/v1\/reconstruct/);
  await page.getByRole("button", { name: "Execute" }).click();

  expect((await (await replied).json()).bones).toMatchObject([{ name: "Upper" }, { name: "Fore" }]);
  expect(requests.filter((url) => !url.startsWith(service.url) && !/^(data|blob):/.test(url))).toEqual([]);
  expect(faults).toEqual([]);
});
