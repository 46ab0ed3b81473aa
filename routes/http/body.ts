// Takes a request's body off the socket. It is only copied here: a worker parses it.
import type { IncomingMessage } from "node:http";
import type { Bytes } from "../../src/app/pool/messages.js";
import type { Config } from "../../src/app/server/config.js";
import { ByteWriter } from "../../src/assets/document/encode/byte-writer.js";
import { type Refusal, refusalOf, refuse } from "../../src/core/issues/refusal.js";
import { quote } from "../../src/core/issues/wording.js";

const ENCODINGS = /^(|identity|gzip|x-gzip)$/i;

const tooLarge = (limit: number): Refusal =>
  refusalOf("BODY_TOO_LARGE", `The body is over the limit of ${limit} bytes.`);

const isChunked = ({ headers }: IncomingMessage): boolean => "transfer-encoding" in headers;

/** The most bytes that the body can have. Refuses what the headers alone rule out. */
export function declaredSize(request: IncomingMessage, limit: number): number {
  const { headers } = request;
  const encoding = headers["content-encoding"] ?? "";
  if (!ENCODINGS.test(encoding)) {
    refuse("UNSUPPORTED_ENCODING", `Content-Encoding ${quote(encoding)} is not supported. Send gzip, or plain bytes.`);
  }
  const size = isChunked(request) ? limit : Number(headers["content-length"] ?? 0);
  if (size > limit) throw tooLarge(limit);
  return size;
}

export function readBody(request: IncomingMessage, size: number, config: Config, over: AbortSignal): Promise<Bytes> {
  return new Promise((resolve, reject) => {
    over.throwIfAborted();
    const body = new ByteWriter(new ArrayBuffer(isChunked(request) ? 0 : size));

    const stop = (reason?: unknown): void => {
      clearTimeout(stall);
      clearTimeout(deadline);
      request.off("data", onData).off("end", stop);
      over.removeEventListener("abort", onAbort);
      if (reason) reject(reason);
      else resolve(body.written());
    };
    const onData = (chunk: Buffer): void => {
      if (body.length + chunk.length > size) {
        stop(tooLarge(size));
        return;
      }
      body.append(chunk);
      stall.refresh();
    };
    const onAbort = (): void => stop(over.reason);
    const timer = (seconds: number, what: string): NodeJS.Timeout =>
      setTimeout(() => stop(refusalOf("REQUEST_TIMEOUT", `${what} ${seconds} s.`)), 1000 * seconds);
    const stall = timer(config.stall_seconds, "No more of the body came for");
    const deadline = timer(config.upload_seconds, "The body did not arrive within");
    over.addEventListener("abort", onAbort);
    request.on("data", onData).on("end", stop);
  });
}
