import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Pool } from "../../src/app/pool/pool.js";
import { Task } from "../../src/app/pool/task.js";
import { TimeLimit } from "../../src/app/pool/time-limit.js";
import { buildApp } from "../../src/app/server/app.js";
import { readConfig } from "../../src/app/server/config.js";
import { ARM_TEXT, denseArm, NDJSON, openSocket, outcome, post, readToClose, requestHead } from "../support/http.js";

const ENDLESS = "/v1/sample?frames=1..100000";
const DENSE = JSON.stringify(denseArm(5000));
/** Too large to pass other requests. */
const LARGE = ARM_TEXT.padEnd(2 ** 20 + 1);
const until = (read: () => unknown) => expect.poll(read, { timeout: 60_000 });
/** No time limit may pass just because the machine is busy. A test shortens the one that it is about. */
const PATIENT = 3600;
const TIME_LIMITS = { WORK_SECONDS: PATIENT, QUEUE_SECONDS: PATIENT, STALL_SECONDS: PATIENT };

async function start(settings: Record<string, number> = {}) {
  const env = Object.entries({ LOG_LEVEL: "silent", WORKERS: 2, ...TIME_LIMITS, ...settings });
  const config = readConfig(Object.fromEntries(env.map(([name, value]) => [`RIGPROOF_${name}`, String(value)])));
  const pool = new Pool(config, new URL("faulty-worker.mjs", import.meta.url));
  // The process's memory here is mostly the test runner's.
  pool.memory.residentBytes = () => 0;
  const app = await buildApp(config, pool);
  onTestFinished(() => app.close());
  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  await pool.warm;
  const { admission } = app.service;
  const send = (body: string, signal?: AbortSignal) => post(`${url}/v1/reconstruct`, body, {}, signal);
  const open = (path: string, body: string, headers = {}) =>
    openSocket(url, requestHead(path, { "content-length": body.length, ...headers }) + body);
  const held = () =>
    pool.wholeSlots.used +
    pool.streamSlots.used +
    pool.quickSlot.used +
    admission.open +
    admission.budget.used +
    pool.memory.reserved;
  return { url, config, pool, admission, send, open, held };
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

test("work that never ends runs out of time, and fails its own request alone", async () => {
  const { url, config, send, held } = await start();
  const stream = await post(`${url}/v1/sample?frames=1..200`, DENSE, { accept: "application/cbor-seq" });
  config.work_seconds = 0.2;
  expect(await outcome(send("spin"))).toBe("422 LIMIT_EXCEEDED");
  config.work_seconds = PATIENT;
  expect((await stream.text()).slice(-300)).toContain("verification");
  await until(held).toBe(0);
  expect(await outcome(send(ARM_TEXT))).toBe("200");
});

test("a disconnect stops the work, and the probes answer meanwhile", async () => {
  const { url, pool, send, open, held } = await start({ WORKERS: 1 });
  const client = open("/v1/reconstruct", "spin");
  await until(() => pool.wholeSlots.used).toBe(1);
  expect(await outcome(fetch(`${url}/healthz`))).toBe("200");
  const queued = send(LARGE);
  await until(() => pool.wholeSlots.waiting).toBe(1);
  client.destroy();
  expect(await outcome(queued)).toBe("200");
  await until(held).toBe(0);
});

describe("while long requests hold every slot, a small one", () => {
  async function occupied() {
    const service = await start({ WORKERS: 1 });
    const clients = [service.open("/v1/reconstruct", "spin"), service.open(ENDLESS, DENSE, NDJSON)];
    await until(() => service.pool.wholeSlots.used + service.pool.streamSlots.used).toBe(2);
    return { ...service, clients };
  }

  test.each([{}, NDJSON])("is answered with the usual bytes: %j", async (headers) => {
    const sample = async (url: string) => (await post(`${url}/v1/sample?frames=1..3`, ARM_TEXT, headers)).text();
    const { url, pool } = await occupied();
    const passing = await sample(url);
    expect(pool.wholeSlots.used + pool.streamSlots.used).toBe(2);
    expect(passing).toContain("verification");
    expect(passing).toBe(await sample((await start()).url));
  });

  test("is not held up by another that turned out long, or by the next of that kind", async () => {
    const { pool, send, open, held, clients } = await occupied();
    clients.push(open("/v1/reconstruct", "spin"));
    await until(() => pool.quickSlot.used).toBe(1);
    expect(await outcome(send(ARM_TEXT))).toBe("200");
    await until(() => pool.quickSlot.used).toBe(0);
    expect(pool.wholeSlots.waiting).toBe(1);
    clients.push(open("/v1/reconstruct", "spin"));
    await until(() => pool.wholeSlots.waiting).toBe(2);
    expect(pool.quickSlot.used).toBe(0);
    for (const client of clients) client.destroy();
    await until(held).toBe(0);
  });

  test("that turns out long starts again, and loses nothing", async () => {
    const { url, pool, clients } = await occupied();
    const reply = post(`${url}/v1/sample?frames=1..40`, DENSE, NDJSON);
    await until(() => pool.streamSlots.waiting - pool.quickSlot.used).toBe(1);
    clients[1].destroy();
    expect((await (await reply).text()).trim().split("\n")).toHaveLength(41);
  });
});

describe("overload", () => {
  test.each([
    ["the queue is full", { QUEUE: 0 }],
    ["the wait is too long", { QUEUE_SECONDS: 1 }],
  ])("is a 503 with Retry-After when %s", async (_, settings) => {
    const { config, pool, send, open } = await start({ WORKERS: 1, ...settings });
    // The queues have taken their limit by now. This leaves the threads time to start.
    config.queue_seconds = PATIENT;
    open("/v1/reconstruct", "spin");
    open(ENDLESS, DENSE, NDJSON);
    await until(() => pool.wholeSlots.used + pool.streamSlots.used).toBe(2);
    const reply = await send(LARGE);
    expect([await outcome(reply), reply.headers.get("retry-after")]).toEqual(["503 BUSY", "1"]);
  });

  test("a large body waits for the byte budget, and a small one does not", async () => {
    const { url, admission, send, held } = await start({ BUDGET_BYTES: 9e5 });
    const uploading = openSocket(url, requestHead("/v1/reconstruct", { "content-length": 9e5 }));
    await until(() => admission.budget.used).toBe(9e5);
    const large = send(LARGE);
    await until(() => admission.budget.waiting).toBe(1);
    expect(await outcome(send(ARM_TEXT))).toBe("200");
    uploading.destroy();
    expect(await outcome(large)).toBe("200");
    await until(held).toBe(0);
  });
});

describe("memory", () => {
  test("a gzipped body waits for the memory that it needs when inflated, and a small one does not", async () => {
    const { url, pool, send, held } = await start({ MEMORY_BYTES: 2 ** 31 });
    const other = { steady: true, terminate() {} };
    pool.memory.open(other);
    await pool.memory.reserve(other, pool.memory.capacity - 2 ** 25, new AbortController().signal);
    const large = post(`${url}/v1/reconstruct`, new Uint8Array(gzipSync(ARM_TEXT.padEnd(2 ** 22))));
    await until(() => pool.memory.waiting).toBe(1);
    expect(await outcome(send(ARM_TEXT))).toBe("200");
    pool.memory.close(other);
    expect(await outcome(large)).toBe("200");
    await until(held).toBe(0);
  });

  test("work that takes more than it reserved is stopped, and the service goes on", async () => {
    const { pool, send, held } = await start({ WORKERS: 1, MEMORY_BYTES: 2 ** 28 });
    const before = process.memoryUsage.rss();
    pool.memory.residentBytes = () => process.memoryUsage.rss() - before;
    expect(await (await send("bloat")).json()).toMatchObject({ detail: expect.stringContaining("more memory") });
    await until(held).toBe(0);
    await until(pool.memory.residentBytes).toBeLessThan(2 ** 27);
    expect(await outcome(send(ARM_TEXT))).toBe("200");
  });

  test("a rig is not written if it could not be read again", async () => {
    const { url } = await start({ BODY_BYTES: 12_000 });
    const times = Array.from({ length: 200 }, (_, time) => `time ${time}\n0 ${time} 0 0 .${time} .${time} 1\n`);
    const smd = `version 1\nnodes\n0 "Root" -1\nend\nskeleton\n${times.join("")}end\n`;
    const reply = await post(`${url}/v1/import`, smd);
    expect(await reply.json()).toMatchObject({ status: 422, detail: expect.stringContaining("to be read again") });
  });
});

describe("streams", () => {
  test.each([1, 2])("that nobody reads leave a worker free, with %i of them", async (workers) => {
    const { pool, send, open, held } = await start({ WORKERS: workers });
    const clients = [1, 2, 3, 4].map(() => open(ENDLESS, DENSE, NDJSON));
    await until(() => pool.streamSlots.waiting).toBe(4 - workers);
    expect(await outcome(send(ARM_TEXT))).toBe("200");
    for (const client of clients) client.destroy();
    await until(held).toBe(0);
  });

  test.each([
    ["a stream", ENDLESS, NDJSON],
    ["a whole reply", "/v1/sample?frames=1..300", {}],
  ])("a client that stops reading %s is cut off", async (_, path, headers) => {
    const { url, config, admission, held } = await start();
    const client = openSocket(url, requestHead(path, { "content-length": DENSE.length, ...headers }));
    await until(() => admission.open).toBe(1);
    // The upload has taken its limit by now, so only the reply gets the short one.
    config.stall_seconds = 0.2;
    client.write(DENSE);
    await until(held).toBe(0);
    const received = await readToClose(client);
    expect(received).toMatch(/^HTTP\/1.1 200/);
    expect(received.includes("verification")).toBe(false);
  });

  test("end with the problem when the time for work is spent", async () => {
    const { url } = await start();
    const spend = vi.spyOn(TimeLimit.prototype, "spend");
    onTestFinished(() => spend.mockRestore());
    const reply = await post(`${url}${ENDLESS}`, DENSE, NDJSON);
    // The stream has begun, and is now charged an hour. The limit on its reader is ten times that.
    for (const limit of new Set(spend.mock.contexts as TimeLimit[])) limit.spentMilliseconds += 1000 * PATIENT;
    let tail = Buffer.alloc(0);
    for await (const chunk of reply.body!) tail = Buffer.concat([tail.subarray(-1000), chunk]);
    const { problem } = JSON.parse(tail.toString().trim().split("\n").pop()!);
    expect(problem).toMatchObject({
      detail: expect.stringContaining(`${PATIENT} s`),
      issues: [{ code: "LIMIT_EXCEEDED" }],
    });
  });
});

test("a long request is shared among idle workers, and gives the same bytes", async () => {
  const { url, held } = await start();
  const body = JSON.stringify(denseArm(19_000));
  const sample = (frames: string) => post(`${url}/v1/sample?frames=${frames}&outputs=bounds`, body, NDJSON);
  const tasks = new Set<object>();
  const pull = vi.spyOn(Task.prototype, "pull");
  // Only a request that waits for its worker is shared, so all the time that passes is counted as such waiting.
  const { spend } = TimeLimit.prototype;
  vi.spyOn(TimeLimit.prototype, "spend").mockImplementation(function (this: TimeLimit, wait) {
    return spend.call(this, wait).finally(() => {
      this.spentMilliseconds = performance.now();
    });
  });
  onTestFinished(() => void vi.restoreAllMocks());

  // It is read until both workers have made poses, and for a while after that.
  const decoder = new TextDecoder();
  let [text, enough] = ["", Number.POSITIVE_INFINITY];
  for await (const chunk of (await sample("1..10:0.0001")).body!) {
    text += decoder.decode(chunk);
    for (const task of pull.mock.contexts) tasks.add(task as object);
    if (tasks.size === 2) enough = Math.min(enough, text.length + 100_000);
    if (text.length > enough) break;
  }
  expect(tasks.size).toBe(2);
  await until(held).toBe(0);

  const lines = text.split("\n").slice(0, -1);
  const frames = lines.map((line) => JSON.parse(line).frame);
  expect(frames).toEqual(frames.map((_, index) => expect.closeTo(1 + index * 0.0001, 9)));
  const alone = await (await sample(frames.slice(-400).join())).text();
  expect(alone.split("\n").slice(0, 400)).toEqual(lines.slice(-400));
});
