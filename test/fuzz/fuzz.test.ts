import { afterAll, expect, test } from "vitest";
import { byKind, startFuzzer } from "./fuzzer.js";
import { loadSeeds } from "./seed.js";

const INPUTS_A_KIND = 150;

const { attempt, judge, stop } = await startFuzzer();
afterAll(stop);

test.each(byKind(await loadSeeds()))("damaged %s gets a coded refusal or a valid result", async (_, seeds) => {
  const statuses = new Set<number>();
  for (let index = 0; index < INPUTS_A_KIND; index++) {
    const request = attempt(seeds, 1, index);
    const { status, fault } = await judge(request);
    expect(fault, `input ${index}, to ${request.path}`).toBeUndefined();
    statuses.add(status);
  }
  expect(statuses.has(400) || statuses.has(422)).toBe(true);
});
