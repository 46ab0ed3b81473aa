// Every code has an input that provokes it, and a line in the docs.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CODES_PAGE } from "../../scripts/docs/codes.js";
import { Pool } from "../../src/app/pool/pool.js";
import { buildApp } from "../../src/app/server/app.js";
import { readConfig } from "../../src/app/server/config.js";
import { CODES, type Code } from "../../src/core/issues/codes.js";
import { Refusal } from "../../src/index.js";
import { repositoryPath } from "../support/blender.js";
import { ARM_TEXT, openSocket, post, readToClose, requestHead } from "../support/http.js";
import { codesOf } from "../support/rigs.js";
import { PROVOKING } from "./provoking.js";

const TOKEN = "a-token-for-this-test-only";
let app: Awaited<ReturnType<typeof buildApp>>;
let url: string;

beforeAll(async () => {
  const config = readConfig({
    RIGPROOF_TOKEN: TOKEN,
    RIGPROOF_WORKERS: "1",
    RIGPROOF_LOG_LEVEL: "silent",
    RIGPROOF_STALL_SECONDS: "2",
  });
  app = await buildApp(config, new Pool(config, new URL("../pool/faulty-worker.mjs", import.meta.url)));
  url = await app.listen({ host: "127.0.0.1", port: 0 });
  await app.service.pool.warm;
});
afterAll(() => app.close());

const authorization = `Bearer ${TOKEN}`;
const replyTo = async (pending: Promise<Response>) => (await pending).json();
const sending = (body: string, headers = {}) => replyTo(post(`${url}/v1/verify`, body, { authorization, ...headers }));
const getting = (path: string) => replyTo(fetch(url + path, { headers: { authorization } }));
const writing = async (text: string) => JSON.parse((await readToClose(openSocket(url, text))).split("\r\n\r\n")[1]);

const OVER_HTTP: Partial<Record<Code, () => unknown>> = {
  MALFORMED_REQUEST: () => writing("hello\r\n\r\n"),
  UNAUTHORIZED: () => replyTo(post(`${url}/v1/verify`, ARM_TEXT)),
  NOT_FOUND: () => getting("/v1/nothing"),
  METHOD_NOT_ALLOWED: () => getting("/v1/verify"),
  NOT_ACCEPTABLE: () => sending(ARM_TEXT, { accept: "image/png" }),
  REQUEST_TIMEOUT: () => writing("POST /v1/verify HTTP/1.1\r\nhost:"),
  BODY_TOO_LARGE: () =>
    writing(requestHead("/v1/verify", { authorization, "content-length": 2 ** 40, connection: "close" })),
  UNSUPPORTED_ENCODING: () => sending(ARM_TEXT, { "content-encoding": "br" }),
  HEADERS_TOO_LARGE: () => writing(`GET /${"a".repeat(66_000)} HTTP/1.1\r\n\r\n`),
  INTERNAL_ERROR: () => sending("throw"),
  async BUSY() {
    app.service.phase = "draining";
    return getting("/readyz").finally(() => Object.assign(app.service, { phase: "ready" }));
  },
};

test.each(Object.keys(CODES) as Code[])("the code %s is provoked", async (code) => {
  const provoke = PROVOKING[code] ?? OVER_HTTP[code] ?? expect.unreachable("add an input to provoking.ts");
  const outcome: any = await (async () => provoke())().catch((error) =>
    error instanceof Refusal ? error : Promise.reject(error),
  );
  expect(codesOf(outcome.verification ?? outcome)).toContain(code);
});

test("docs/codes.md is current; `npm run docs` makes it", () => {
  expect(readFileSync(repositoryPath("docs/codes.md"), "utf8")).toBe(CODES_PAGE);
});
