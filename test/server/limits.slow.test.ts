// Each limit is met at its default, by a service whose time and memory are capped.
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { ARM_TEXT, arm, denseArm, openSocket, outcome, post, readToClose, requestHead } from "../support/http.js";
import { peakMemory } from "../support/memory.js";
import { startService } from "../support/service.js";

const MiB = 2 ** 20;
const MEMORY_CAP = 768 * MiB;
const service = await startService({
  RIGPROOF_WORKERS: "1",
  RIGPROOF_MEMORY_BYTES: String(2048 * MiB),
  RIGPROOF_WORK_SECONDS: "30",
});
afterAll(service.stop);

const json = JSON.stringify;
/** A gibibyte of spaces, as gzip members of a mebibyte each. */
const endlessGzip = () => new Uint8Array(Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MiB, " ")))));
const fromHex = (hex: string) => new Uint8Array(Buffer.from(hex, "hex"));
const bones = (count: number) => Array.from({ length: count }, (_, i) => ({ name: `B${i}`, rest: {} }));

test.each<[string, string, () => BodyInit, number, RegExp]>([
  ["a huge body", "reconstruct", () => new Uint8Array(129 * MiB), 413, /134217728 bytes/],
  ["gzip without end", "reconstruct", endlessGzip, 413, /inflated/],
  ["deep JSON", "reconstruct", () => "[".repeat(1e6), 422, /nested/],
  ["deep CBOR", "reconstruct", () => fromHex(`a16161${"81".repeat(1e6)}00`), 422, /nested/],
  ["millions of empty objects", "reconstruct", () => `{"bones":[${"{},".repeat(1e7)}{}]}`, 422, /arrays and objects/],
  ["a CBOR array that is not there", "reconstruct", () => fromHex("a161619affffffff"), 400, /CBOR/],
  ["CBOR bytes that are not there", "reconstruct", () => fromHex("a16161d8555a7ffffffc"), 400, /CBOR/],
  ["too many bones", "reconstruct", () => json({ bones: bones(65_536) }), 422, /65,?535/],
  [
    "too many vertices",
    "reconstruct",
    () => json({ ...arm(), meshes: [{ name: "M", positions: Array(6_000_003).fill(0) }] }),
    422,
    /2,?000,?000/,
  ],
  ["too many frames", "sample?frames=1..1e12", () => ARM_TEXT, 422, /100,?000/],
  ["too much work", "sample?frames=1..100000", () => json(denseArm(30_000)), 422, /2,?000,?000,?000/],
  ["too large a reply", "sample?frames=1..10000", () => json(denseArm(30_000)), 422, /Stream it/],
])("%s is refused", async (_, route, body, status, words) => {
  const reply = await post(`${service.url}/v1/${route}`, body());
  expect(await reply.json()).toMatchObject({ status, detail: expect.stringMatching(words) });
  expect(await outcome(post(`${service.url}/v1/reconstruct`, ARM_TEXT))).toBe("200");
  expect(await peakMemory(service)).toBeLessThan(MEMORY_CAP);
});

describe("with small limits", async () => {
  const small = await startService({
    RIGPROOF_WORKERS: "1",
    RIGPROOF_BODY_BYTES: "100000",
    RIGPROOF_REPLY_BYTES: "1000",
    RIGPROOF_STALL_SECONDS: "2",
    RIGPROOF_UPLOAD_SECONDS: "4",
  });
  afterAll(small.stop);
  const head = (length: number) => requestHead("/v1/verify", { "content-length": length, connection: "close" });
  const problemOn = async (socket: ReturnType<typeof openSocket>) => {
    const [headers, body] = (await readToClose(socket)).split("\r\n\r\n");
    expect(headers).toContain("content-type: application/problem+json");
    return JSON.parse(body);
  };

  test("a body of exactly the limit is taken, and one byte more is not", async () => {
    expect(await outcome(post(`${small.url}/v1/basis`, ARM_TEXT.padEnd(100_000)))).not.toContain("413");
    expect(await outcome(post(`${small.url}/v1/basis`, ARM_TEXT.padEnd(100_001)))).toBe("413 BODY_TOO_LARGE");
  });

  test("a chunked body is counted as it comes", async () => {
    const start = requestHead("/v1/verify", { "transfer-encoding": "chunked", connection: "close" });
    const chunks = `1000\r\n${" ".repeat(4096)}\r\n`.repeat(100);
    expect((await problemOn(openSocket(small.url, `${start}${chunks}0\r\n\r\n`))).status).toBe(413);
  });

  test("a client that reads only after sending everything still gets its refusal", async () => {
    const socket = openSocket(small.url, head(32 * MiB));
    expect(await new Promise((resolve) => socket.write(Buffer.alloc(32 * MiB), resolve))).toBeFalsy();
    expect((await problemOn(socket)).status).toBe(413);
  });

  test("one pose is held to the limit on replies too", async () => {
    expect(await outcome(post(`${small.url}/v1/reconstruct`, json(denseArm(100))))).toBe("422 LIMIT_EXCEEDED");
  });

  test.each([
    ["a body that stops", `${head(1000)}{`, "REQUEST_TIMEOUT"],
    ["headers that stop", "POST /v1/verify HTTP/1.1\r\nhost:", "REQUEST_TIMEOUT"],
    ["what is not HTTP", "hello\r\n\r\n", "MALFORMED_REQUEST"],
    ["a broken chunk", `${requestHead("/v1/verify", { "transfer-encoding": "chunked" })}zz\r\n`, "MALFORMED_REQUEST"],
    ["an endless address", `GET /${"a".repeat(66_000)} HTTP/1.1\r\n\r\n`, "HEADERS_TOO_LARGE"],
  ])("%s is refused and cut off", async (_, text, code) => {
    expect((await problemOn(openSocket(small.url, text))).issues).toMatchObject([{ code }]);
  });

  test("a body that trickles is cut off", async () => {
    const socket = openSocket(small.url, head(1000));
    const drip = setInterval(() => socket.write(" "), 170);
    onTestFinished(() => clearInterval(drip));
    expect(await problemOn(socket)).toMatchObject({ status: 408, detail: expect.stringContaining("within 4 s") });
  });
});
