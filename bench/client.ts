import { request } from "node:http";
import { decodeFirst } from "cborg";
import type { PoseReply } from "../dist/src/index.js";

/** RFC 8746: little-endian float32. */
const TAGS = { 85: (decode: () => unknown) => new Float32Array(new Uint8Array(decode() as Uint8Array).buffer) };

/** Posts a JSON body, and resolves when the reply's last byte has come. Its chunks are kept only if `keep` is set. */
export function post(url: string, body: Uint8Array, accept: string, keep = false): Promise<Buffer[]> {
  return new Promise((resolve, reject) => {
    const headers = { "content-type": "application/json", accept };
    const sent = request(url, { method: "POST", headers }, (reply) => {
      const chunks: Buffer[] = [];
      if (reply.statusCode !== 200) reject(new Error(`${url} was answered with ${reply.statusCode}.`));
      reply.on("data", (chunk) => keep && chunks.push(chunk));
      reply.on("end", () => resolve(chunks));
      reply.on("error", reject);
    });
    sent.on("error", reject).end(body);
  });
}

/** The last pose of a CBOR reply or stream, which must have run to its end. */
export function lastPose(chunks: Buffer[]): PoseReply {
  let pose: PoseReply | undefined;
  let item: object = {};
  for (let rest: Uint8Array = Buffer.concat(chunks); rest.length > 0; ) {
    [item, rest] = decodeFirst(rest, { tags: TAGS });
    if ("meshes" in item) pose = item as PoseReply;
  }
  if (!pose || !("verification" in item)) throw new Error("The reply was cut short.");
  return pose;
}

export const queryOf = (options: object): URLSearchParams => new URLSearchParams({ ...options });
