// npx tsx scripts/load.ts [SECONDS]: loads a service of its own on loopback, and watches its probe and its memory.
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { ARM_TEXT, denseArm } from "../test/support/http.js";
import { peakMemory } from "../test/support/memory.js";
import { startService } from "../test/support/service.js";

const SECONDS = Number(process.argv[2] ?? 10);
const LARGE = JSON.stringify(denseArm(50_000));

const LOADS = [
  { what: "small rig", clients: 64, path: "/v1/reconstruct", body: ARM_TEXT, accept: "application/json" },
  { what: "large rig", clients: 16, path: "/v1/reconstruct", body: LARGE, accept: "application/cbor" },
  { what: "streams", clients: 8, path: "/v1/sample?frames=1..240", body: LARGE, accept: "application/cbor-seq" },
  { what: "overload", clients: 1000, path: "/v1/sample?frames=1..500", body: ARM_TEXT, accept: "application/json" },
];

const agent = new Agent({ keepAlive: true });

/** Status 0 is a lost request. */
function timed(url: string, body?: Buffer, accept = "*/*"): Promise<{ status: number; ms: number }> {
  const start = performance.now();
  return new Promise((resolve) => {
    const end = (status = 0): void => resolve({ status, ms: performance.now() - start });
    request(url, { method: body ? "POST" : "GET", headers: { accept }, agent }, (reply) => {
      reply.resume().on("close", () => end(reply.complete ? reply.statusCode : 0));
    })
      .on("error", () => end())
      .end(body);
  });
}

const quantile = (values: number[], share: number): number =>
  Math.round(values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]);

const rows: Record<string, object> = {};
for (const { what, clients, path, body, accept } of LOADS) {
  const service = await startService();
  const bytes = Buffer.from(body);
  const results: { status: number; ms: number }[] = [];
  const probes: number[] = [];
  const start = performance.now();
  const goesOn = (): boolean => performance.now() - start < 1000 * SECONDS;
  const client = async (index: number): Promise<void> => {
    // Clients join over the first second, and wait as Retry-After asks.
    await sleep((1000 * index) / clients);
    while (goesOn()) {
      const result = await timed(service.url + path, bytes, accept);
      results.push(result);
      if (result.status !== 200) await sleep(1000);
    }
  };
  const probe = async (): Promise<void> => {
    for (; goesOn(); await sleep(20)) probes.push((await timed(`${service.url}/healthz`)).ms);
  };
  await Promise.all([probe(), ...Array.from({ length: clients }, (_, index) => client(index))]);
  const served = results.filter(({ status }) => status === 200).map(({ ms }) => ms);
  const refused = results.filter(({ status }) => status === 503).length;
  rows[what] = {
    clients,
    "served a second": Number(((1000 * served.length) / (performance.now() - start)).toPrecision(3)),
    "p99 ms": quantile(served, 0.99),
    "503": refused,
    failed: results.length - served.length - refused,
    "healthz p99 ms": quantile(probes, 0.99),
    "healthz worst ms": quantile(probes, 1),
    "peak MiB": Math.round((await peakMemory(service)) / 2 ** 20),
  };
  await service.stop();
}
console.table(rows);
