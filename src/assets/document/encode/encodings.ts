// The media types of a reply, and how each one frames a series of poses.
import type { PoseReply } from "../../../../schemas/replies.js";
import { joinBytes } from "../join-bytes.js";
import { type ByteWriter, bytesOf } from "./byte-writer.js";
import { encodeCbor, MAJOR, writeCbor, writeHead } from "./cbor.js";
import { encodeJson, writeJson } from "./json.js";

type Bytes = Uint8Array<ArrayBuffer>;

interface Encoding {
  readonly streams: boolean;
  /** A whole reply, or one item of a stream. */
  encode(value: object): Bytes;
  /** A series is its opening, each pose, and its closing. */
  opening(poses: number): Bytes;
  writePose(out: ByteWriter, pose: PoseReply, index: number): void;
  closing(verification: object): Bytes;
}

const ascii = (text: string): Bytes => new TextEncoder().encode(text);

function writeLine(out: ByteWriter, value: object): void {
  writeJson(out, value);
  out.ascii("\n");
}

const encodeLine = (value: object): Bytes => bytesOf((out) => writeLine(out, value));
const writeCborPose = (out: ByteWriter, pose: PoseReply): void => writeCbor(out, pose, true);

/** In order of preference. */
export const ENCODINGS = {
  "application/json": {
    streams: false,
    encode: encodeJson,
    opening: () => ascii('{"frames":['),
    writePose(out, pose, index) {
      if (index > 0) out.ascii(",");
      writeJson(out, pose);
    },
    closing: (verification) => joinBytes([ascii('],"verification":'), encodeJson(verification), ascii("}")]),
  },
  "application/cbor": {
    streams: false,
    encode: encodeCbor,
    opening: (poses) =>
      bytesOf((out) => {
        writeHead(out, MAJOR.map, 2);
        writeCbor(out, "frames");
        writeHead(out, MAJOR.array, poses);
      }),
    writePose: writeCborPose,
    closing: (verification) => joinBytes([encodeCbor("verification"), encodeCbor(verification)]),
  },
  "application/x-ndjson": {
    streams: true,
    encode: encodeLine,
    opening: () => new Uint8Array(),
    writePose: writeLine,
    closing: (verification) => encodeLine({ verification }),
  },
  "application/cbor-seq": {
    streams: true,
    encode: encodeCbor,
    opening: () => new Uint8Array(),
    writePose: writeCborPose,
    closing: (verification) => encodeCbor({ verification }),
  },
} satisfies Record<string, Encoding>;

export type MediaType = keyof typeof ENCODINGS;

export const mediaTypesOf = (operation: { streams?: boolean }): MediaType[] =>
  (Object.keys(ENCODINGS) as MediaType[]).filter((type) => operation.streams || !ENCODINGS[type].streams);
