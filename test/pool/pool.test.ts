import { describe, expect, onTestFinished, test } from "vitest";
import { Pool } from "../../src/pool/pool.js";
import { buildApp } from "../../src/server/app.js";
import { readConfig } from "../../src/server/config.js";
import { ARM_TEXT, denseArm, NDJSON, openSocket, outcome, post, readToClose, requestHead } from "../support/http.js";

const ENDLESS = "/v1/sample?frames=1..100000";
const DENSE = JSON.stringify(denseArm(5000));
const until = (read: () => unknown) => expect.poll(read, { timeout: 60_000 });

async function start(settings: Record<string, number> = {}) {
  const env = Object.entries({ LOG_LEVEL: "silent", WORKERS: 2, ...settings });
  const config = readConfig(Object.fromEntries(env.map(([name, value]) => [`RIGPROOF_${name}`, String(value)])));
  const pool = new Pool(config, new URL("faulty-worker.mjs", import.meta.url));
  const app = await buildApp(config, pool);
  onTestFinished(() => app.close());
  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  await pool.warm;
  const { admission } = app.service;
  const send = (body: string, signal?: AbortSignal) => post(`${url}/v1/reconstruct`, body, {}, signal);
  const open = (path: string, body: string, headers = {}) =>
    openSocket(url, requestHead(path, { "content-length": body.length, ...headers }) + body);
  const held = () => pool.wholeGate.used + pool.streamGate.used + admission.open + admission.budget.used;
  return { url, pool, admission, send, open, held };
}

test("/readyz waits for the workers", async () => {
  const config = readConfig({ RIGPROOF_LOG_LEVEL: "silent", RIGPROOF_WORKERS: "1" });
  const app = await buildApp(config, new Pool(config, new URL("no-such-worker.mjs", import.meta.url)));
  onTestFinished(() => app.close());
  expect((await app.inject("/readyz")).statusCode).toBe(503);
  expect((await app.inject("/healthz")).statusCode).toBe(200);
  await expect(app.service.pool.warm).rejects.toThrow("no-such-worker");
  expect((await fetch(`${(await start()).url}/readyz`)).status).toBe(200);
});

test.each([
  ["crash", "500 INTERNAL_ERROR", {}],
  ["throw", "500 INTERNAL_ERROR", {}],
  ["hoard", "422 LIMIT_EXCEEDED", { MEMORY_BYTES: 2 ** 27 }],
  ["spin", "422 LIMIT_EXCEEDED", { WORK_SECONDS: 3 }],
])("a worker's %s fails its own request alone, with %s", async (fault, wanted, settings) => {
  const { url, pool, send, held } = await start(settings);
  const stream = await post(`${url}/v1/sample?frames=1..200`, DENSE, { accept: "application/cbor-seq" });
  const replies = await Promise.all([fault, ARM_TEXT, fault, ARM_TEXT].map((body) => outcome(send(body))));
  expect(replies).toEqual([wanted, "200", wanted, "200"]);
  expect((await stream.text()).slice(-300)).toContain("verification");
  await until(held).toBe(0);
  await until(() => pool.threads.threads.length).toBeGreaterThanOrEqual(2);
  expect(await outcome(send(ARM_TEXT))).toBe("200");
});

test("a disconnect stops the work, and the probes answer meanwhile", async () => {
  const { url, pool, send, open, held } = await start({ WORKERS: 1, WORK_SECONDS: 3600 });
  const client = open("/v1/reconstruct", "spin");
  await until(() => pool.wholeGate.used).toBe(1);
  expect(await outcome(fetch(`${url}/healthz`))).toBe("200");
  const queued = send(ARM_TEXT);
  await until(() => pool.wholeGate.waiting).toBe(1);
  client.destroy();
  expect(await outcome(queued)).toBe("200");
  await until(held).toBe(0);
});

describe("overload", () => {
  test.each([
    ["the queue is full", { QUEUE: 0 }],
    ["the wait is too long", { QUEUE_SECONDS: 1 }],
  ])("is a 503 with Retry-After when %s", async (_, settings) => {
    const { admission, send, open } = await start({ WORKERS: 1, ...settings });
    open("/v1/reconstruct", "spin");
    open(ENDLESS, DENSE, NDJSON);
    await until(() => admission.open).toBe(2);
    const reply = await send(ARM_TEXT);
    expect([await outcome(reply), reply.headers.get("retry-after")]).toEqual(["503 BUSY", "1"]);
  });

  test("a large body waits for the byte budget, and a small one does not", async () => {
    const { url, admission, send, held } = await start({ BUDGET_BYTES: 9e5 });
    const uploading = openSocket(url, requestHead("/v1/reconstruct", { "content-length": 9e5 }));
    await until(() => admission.budget.used).toBe(9e5);
    const large = send(DENSE);
    await until(() => admission.budget.waiting).toBe(1);
    expect(await outcome(send(ARM_TEXT))).toBe("200");
    uploading.destroy();
    expect(await outcome(large)).toBe("200");
    await until(held).toBe(0);
  });
});

describe("streams", () => {
  test.each([1, 2])("that nobody reads leave a worker free, with %i of them", async (workers) => {
    const { pool, send, open, held } = await start({ WORKERS: workers, STALL_SECONDS: 600 });
    const clients = [1, 2, 3, 4].map(() => open(ENDLESS, DENSE, NDJSON));
    await until(() => pool.streamGate.waiting).toBe(4 - workers);
    expect(await outcome(send(ARM_TEXT))).toBe("200");
    for (const client of clients) client.destroy();
    await until(held).toBe(0);
  });

  test.each([
    ["a stream", ENDLESS, NDJSON],
    ["a whole reply", "/v1/sample?frames=1..300", {}],
  ])("a client that stops reading %s is cut off", async (_, path, headers) => {
    const { admission, open, held } = await start({ STALL_SECONDS: 1 });
    const client = open(path, DENSE, headers);
    await until(() => admission.open).toBe(1);
    await until(held).toBe(0);
    const received = await readToClose(client);
    expect(received).toMatch(/^HTTP\/1.1 200/);
    expect(received.includes("verification")).toBe(false);
  });

  test("end with the problem when the time for work is spent", async () => {
    const { url } = await start({ WORK_SECONDS: 2 });
    const reply = await post(`${url}${ENDLESS}`, DENSE, NDJSON);
    let tail = Buffer.alloc(0);
    for await (const chunk of reply.body!) tail = Buffer.concat([tail.subarray(-1000), chunk]);
    const { problem } = JSON.parse(tail.toString().trim().split("\n").pop()!);
    expect(problem).toMatchObject({ detail: expect.stringContaining("2 s"), issues: [{ code: "LIMIT_EXCEEDED" }] });
  });
});

test("a long request is shared among idle workers, and gives the same bytes", async () => {
  const run = async (workers: number) => {
    const { url, pool, held } = await start({ WORKERS: workers });
    const reply = await post(`${url}/v1/sample?frames=1..11:0.0005&outputs=bounds`, JSON.stringify(denseArm(20_000)));
    const text = await reply.text();
    await until(held).toBe(0);
    return { text, tasks: pool.threads.completed };
  };
  const [alone, shared] = [await run(1), await run(2)];
  expect([alone.tasks, shared.tasks]).toEqual([1, 2]);
  expect(JSON.parse(shared.text).frames).toHaveLength(20_001);
  expect(shared.text === alone.text).toBe(true);
});
