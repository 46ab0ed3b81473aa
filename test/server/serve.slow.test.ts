import { expect, onTestFinished, test } from "vitest";
import { ARM_TEXT, metric, openSocket, outcome, post, readToClose, requestHead } from "../support/http.js";
import { type Launch, startService } from "../support/service.js";

const until = (read: () => unknown) => expect.poll(read, { timeout: 30_000 });

async function start(env: Record<string, string> = {}, launch?: Launch) {
  const service = await startService({ RIGPROOF_WORKERS: "1", ...env }, launch);
  onTestFinished(async () => void (await service.stop()));
  return service;
}

test.each([
  ["the service", undefined],
  ["npm start", { command: ["npm", "start", "--ignore-scripts"] }],
])("SIGTERM to %s turns /readyz off, finishes what is under way, and exits", async (_, launch) => {
  const { url, stop } = await start({}, launch);
  const uploading = openSocket(url, requestHead("/v1/reconstruct", { "content-length": ARM_TEXT.length }));
  await until(() => metric(url, "rigproof_requests_open")).toBe(1);
  const exited = stop();
  await until(() => outcome(fetch(`${url}/readyz`))).toBe("503 BUSY");
  stop();
  expect(await outcome(fetch(`${url}/healthz`))).toBe("200");
  expect(await outcome(post(`${url}/v1/reconstruct`, ARM_TEXT))).toBe("503 BUSY");
  uploading.write(ARM_TEXT);
  expect(await readToClose(uploading)).toMatch(/^HTTP\/1.1 200.*"truncated":false/s);
  expect(await exited).toBe(0);
});

test("new requests are still taken for RIGPROOF_DRAIN_SECONDS", async () => {
  const { url, stop } = await start({ RIGPROOF_DRAIN_SECONDS: "4" });
  stop();
  await until(() => outcome(fetch(`${url}/readyz`))).toBe("503 BUSY");
  expect(await outcome(post(`${url}/v1/reconstruct`, ARM_TEXT))).toBe("200");
});

test("a request that never ends does not keep the service from stopping", async () => {
  const { url, stop, log } = await start({ RIGPROOF_SHUTDOWN_SECONDS: "0.5", RIGPROOF_STALL_SECONDS: "600" });
  openSocket(url, requestHead("/v1/reconstruct", { "content-length": 9 }));
  await until(() => metric(url, "rigproof_requests_open")).toBe(1);
  expect(await stop()).toBe(0);
  expect(log.join()).toContain('"cut_short":1');
});

test("a bad setting, or a port in use, stops it at start with a plain message", async () => {
  await expect(startService({ RIGPROOF_FRAMES: "many" })).rejects.toThrow(/exited with 2:\n.*RIGPROOF_FRAMES[^\n]*$/);
  const { url, log } = await start({ RIGPROOF_WORKER: "3" });
  await expect(startService({ PORT: new URL(url).port })).rejects.toThrow(/exited with 2.*EADDRINUSE/s);
  expect(log.join()).toContain("Did you mean RIGPROOF_WORKERS?");
});

test("a token guards the operations, and neither it nor a body reaches the log", async () => {
  const { url, log, stop } = await start({ RIGPROOF_TOKEN: "s3cret", RIGPROOF_LOG_LEVEL: "trace" });
  const send = (authorization?: string, path = "/v1/reconstruct") =>
    post(url + path, ARM_TEXT, { "x-request-id": "job-17", ...(authorization && { authorization }) });
  for (const wrong of [undefined, "Bearer s3cre", "Bearer s3crets", "Basic s3cret", "s3cret"]) {
    const reply = await send(wrong);
    expect([await outcome(reply), reply.headers.get("www-authenticate")]).toEqual(["401 UNAUTHORIZED", "Bearer"]);
  }
  expect(await outcome(send(undefined, "//v1/%72econstruct/?token=s3cret"))).toBe("401 UNAUTHORIZED");
  expect(await outcome(send("bearer s3cret"))).toBe("200");
  for (const path of ["/healthz", "/readyz", "/metrics", "/openapi.json", "/docs"]) {
    expect(await outcome(fetch(url + path))).toBe("200");
  }
  await stop();
  expect(log.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ reqId: "job-17", route: "/v1/reconstruct", status: 200 }),
  );
  expect(log.join()).not.toMatch(/s3cre|Sleeve/);
});
