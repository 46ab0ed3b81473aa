import { expect, onTestFinished, test } from "vitest";
import { denseArm, metric, post } from "../support/http.js";
import { peakMemory } from "../support/memory.js";
import { startService } from "../support/service.js";

async function start() {
  const service = await startService();
  onTestFinished(async () => void (await service.stop()));
  return service;
}

test("idle with two workers, the service holds under 200 MiB", async () => {
  expect(await metric((await start()).url, "process_resident_memory_bytes")).toBeLessThan(200 * 2 ** 20);
});

/** One service for both lengths: two differ by 10 MiB before their first request. */
async function growth(accept: string) {
  const service = await start();
  const peakAfter = async (frames: number) => {
    const reply = await post(`${service.url}/v1/sample?frames=1..${frames}`, JSON.stringify(denseArm(200)), { accept });
    let bytes = 0;
    for await (const chunk of reply.body!) bytes += chunk.length;
    expect(bytes).toBeGreaterThan(frames * 200 * 12);
    return peakMemory(service);
  };
  const short = await peakAfter(10_000);
  return (await peakAfter(100_000)) / short;
}

test.each(["application/x-ndjson", "application/cbor-seq"])(
  "100,000 frames as %s peak within a tenth of what 10,000 take, in the best of three runs",
  async (accept) => {
    // Memory that grew with the frames would show in every run, and the collector's timing only in some.
    let ratio = Number.POSITIVE_INFINITY;
    for (let run = 0; run < 3 && ratio >= 1.1; run++) ratio = await growth(accept);
    expect(ratio).toBeLessThan(1.1);
  },
  240_000,
);
