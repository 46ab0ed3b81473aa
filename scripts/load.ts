// npx tsx scripts/load.ts [SECONDS] [LOAD…]: loads a service of 1 GiB on loopback, and watches its probe and its memory.
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { ARM_TEXT, denseArm } from "../test/support/http.js";
import { peakMemory } from "../test/support/memory.js";
import { startService } from "../test/support/service.js";

const SECONDS = Number(process.argv[2] ?? 10);
const PLANNED_BYTES = 2 ** 30;
const LARGE = JSON.stringify(denseArm(50_000));

const CHARACTER = readFileSync("examples/character.json", "utf8");

interface Clients {
  readonly count: number;
  readonly path: string;
  readonly body: string;
  readonly accept?: string;
}

const small = { path: "/v1/reconstruct", body: ARM_TEXT };
const large = { path: "/v1/reconstruct", body: LARGE, accept: "application/cbor" };
const streams = { path: "/v1/sample?frames=1..240", body: LARGE, accept: "application/cbor-seq" };
const long = { path: "/v1/sample?action=Walk&frames=0..24:0.0005&outputs=bounds", body: CHARACTER };

/** The groups of clients that are at work together. */
const LOADS: Record<string, Record<string, Clients>> = {
  small: { "small rig": { ...small, count: 64 } },
  large: { "large rigs": { ...large, count: 16 } },
  streams: { streams: { ...streams, count: 8 } },
  overload: { overload: { path: "/v1/sample?frames=1..500", body: ARM_TEXT, count: 1000 } },
  mixed: {
    "mixed: small rig": { ...small, count: 2 },
    "mixed: large rigs": { ...large, count: 4 },
    "mixed: streams": { ...streams, count: 3 },
    "mixed: long requests": { ...long, count: 3 },
  },
};

const agent = new Agent({ keepAlive: true });

/** Status 0 is a lost request. */
type Result = { status: number; ms: number };

function timed(url: string, body?: Buffer, accept = "*/*"): Promise<Result> {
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

/** The large rig is sent in several spellings, so that the service has to let kept rigs go. */
async function send(url: string, { count, path, body, accept }: Clients, goesOn: () => boolean): Promise<Result[]> {
  const results: Result[] = [];
  const bodies = Array.from({ length: body === LARGE ? 12 : 1 }, (_, spaces) => Buffer.from(body + " ".repeat(spaces)));
  const client = async (index: number): Promise<void> => {
    // Clients join over the first second, and wait as Retry-After asks.
    await sleep((1000 * index) / count);
    for (let sent = index; goesOn(); sent++) {
      const result = await timed(url + path, bodies[sent % bodies.length], accept);
      results.push(result);
      if (result.status !== 200) await sleep(1000);
    }
  };
  await Promise.all(Array.from({ length: count }, (_, index) => client(index)));
  return results;
}

const rows: Record<string, object> = {};
for (const name of process.argv.length > 3 ? process.argv.slice(3) : Object.keys(LOADS)) {
  const service = await startService({ RIGPROOF_MEMORY_BYTES: String(PLANNED_BYTES) });
  const probes: number[] = [];
  const start = performance.now();
  const goesOn = (): boolean => performance.now() - start < 1000 * SECONDS;
  const groups = Object.entries(LOADS[name]).map(([what, clients]) => ({
    what,
    clients,
    sending: send(service.url, clients, goesOn),
  }));
  for (; goesOn(); await sleep(20)) probes.push((await timed(`${service.url}/healthz`)).ms);
  for (const { what, clients, sending } of groups) {
    const results = await sending;
    const served = results.filter(({ status }) => status === 200).map(({ ms }) => ms);
    const refused = results.filter(({ status }) => status === 503).length;
    rows[what] = {
      clients: clients.count,
      "served a second": Number(((1000 * served.length) / (performance.now() - start)).toPrecision(3)),
      "p99 ms": quantile(served, 0.99),
      "worst ms": quantile(served, 1),
      "503": refused,
      failed: results.length - served.length - refused,
      "healthz worst ms": quantile(probes, 1),
      "peak MiB": Math.round((await peakMemory(service)) / 2 ** 20),
    };
  }
  await service.stop();
}
console.table(rows);
