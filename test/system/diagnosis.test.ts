// The whole of the two surveys that test/diagnose/diagnosis.slow.test.ts takes a share of. They need only time.
import { expect, test } from "vitest";
import { misjudgedNoise, missedPairs } from "../support/faulty-rigs.js";

test("two mistakes at once are both named in 99% of all pairs", async () => {
  const { tried, missed } = await missedPairs(1);
  console.log(`Both named in ${tried - missed.length} of ${tried} pairs.\n${missed.join("\n")}`);
  expect(missed.length).toBeLessThanOrEqual(0.01 * tried);
});

test("1,000 cases of noise get no cause", async () => {
  expect(await misjudgedNoise(1000)).toEqual([]);
}, 3_600_000);
