// CBOR (RFC 8949), written straight into a buffer that a stream can use again for each batch of frames.
// It writes a pose 3 to 4 times as fast as `cborg`'s encoder, which is why it is our own.
import {
  type ByteWriter,
  bytesOf,
  isNumberArray,
  type NumberArray,
  refuseNonFinite,
  utf8UnlessAscii,
} from "./byte-writer.js";

export const MAJOR = { unsigned: 0x00, negative: 0x20, bytes: 0x40, text: 0x60, array: 0x80, map: 0xa0, tag: 0xc0 };
const [FALSE, TRUE, NULL, FLOAT32, FLOAT64] = [0xf4, 0xf5, 0xf6, 0xfa, 0xfb];

/** RFC 8746, little-endian. */
const TAGS: Record<NumberArray[typeof Symbol.toStringTag], number> = {
  Uint8Array: 64,
  Uint16Array: 69,
  Uint32Array: 70,
  Int32Array: 78,
  Float32Array: 85,
  Float64Array: 86,
};

/** Typed arrays become tagged byte strings. A number that is not finite is refused. */
export const encodeCbor = (value: unknown): Uint8Array<ArrayBuffer> => bytesOf((out) => writeCbor(out, value));

/** Recurses only as deep as the reply's schema. `knownFinite` spares typed arrays a second check. */
export function writeCbor(out: ByteWriter, value: unknown, knownFinite = false, key = ""): void {
  if (typeof value === "number") writeNumber(out, value, key);
  else if (typeof value === "string") writeText(out, value);
  else if (typeof value === "boolean") out.byte(value ? TRUE : FALSE);
  else if (typeof value !== "object" || value === null) out.byte(NULL);
  else if (Array.isArray(value)) {
    writeHead(out, MAJOR.array, value.length);
    for (const item of value) writeCbor(out, item, knownFinite, key);
  } else if (isNumberArray(value)) {
    if (!knownFinite) checkFinite(value, key);
    writeHead(out, MAJOR.tag, TAGS[value[Symbol.toStringTag]]);
    writeHead(out, MAJOR.bytes, value.byteLength);
    out.append(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  } else {
    const entries = Object.entries(value).filter((entry) => entry[1] !== undefined);
    writeHead(out, MAJOR.map, entries.length);
    for (const [name, item] of entries) {
      writeText(out, name);
      writeCbor(out, item, knownFinite, name);
    }
  }
}

/** A major type with its length or value, in the shortest form. */
export function writeHead(out: ByteWriter, major: number, argument: number): void {
  out.reserve(9);
  const { view, length: at } = out;
  const size = argument < 24 ? 0 : argument < 2 ** 8 ? 1 : argument < 2 ** 16 ? 2 : argument < 2 ** 32 ? 4 : 8;
  view.setUint8(at, major | (size === 0 ? argument : 24 + Math.log2(size)));
  if (size === 1) view.setUint8(at + 1, argument);
  else if (size === 2) view.setUint16(at + 1, argument);
  else if (size === 4) view.setUint32(at + 1, argument);
  else if (size === 8) view.setBigUint64(at + 1, BigInt(argument));
  out.length += 1 + size;
}

function writeNumber(out: ByteWriter, value: number, key: string): void {
  if (Number.isSafeInteger(value)) {
    writeHead(out, value < 0 ? MAJOR.negative : MAJOR.unsigned, value < 0 ? -1 - value : value);
    return;
  }
  if (!Number.isFinite(value)) refuseNonFinite(value, key);
  out.reserve(9);
  const narrow = Math.fround(value) === value;
  out.view.setUint8(out.length, narrow ? FLOAT32 : FLOAT64);
  if (narrow) out.view.setFloat32(out.length + 1, value);
  else out.view.setFloat64(out.length + 1, value);
  out.length += narrow ? 5 : 9;
}

function writeText(out: ByteWriter, text: string): void {
  const bytes = utf8UnlessAscii(text);
  writeHead(out, MAJOR.text, (bytes ?? text).length);
  if (bytes) out.append(bytes);
  else out.ascii(text);
}

function checkFinite(values: NumberArray, key: string): void {
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) refuseNonFinite(values[i], key);
}
