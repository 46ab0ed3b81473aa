import { type ByteWriter, bytesOf, isNumberArray, refuseNonFinite, utf8UnlessAscii } from "./byte-writer.js";
import { LONGEST_FLOAT32, printFloat32 } from "./float32-text.js";

const [COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(",:[]{}", (mark) =>
  mark.charCodeAt(0),
);
const FLOATS_AT_A_TIME = 1024;

/** UTF-8 JSON. Typed arrays become plain arrays. A number that is not finite is refused. */
export const encodeJson = (value: unknown): Uint8Array<ArrayBuffer> => bytesOf((out) => writeJson(out, value));

/** Recurses only as deep as the reply's schema. */
export function writeJson(out: ByteWriter, value: unknown, key = ""): void {
  if (typeof value === "number") writeNumber(out, value, key);
  else if (typeof value === "string") writeText(out, value);
  else if (typeof value !== "object" || value === null) out.ascii(String(value ?? null));
  else if (value instanceof Float32Array) writeFloat32s(out, value, key);
  else if (Array.isArray(value) || isNumberArray(value)) writeList(out, value, key);
  else writeObject(out, value as Record<string, unknown>);
}

/** V8 keeps what `String` makes of a number in its old generation, which a long stream would fill. */
function writeNumber(out: ByteWriter, value: number, key: string): void {
  out.ascii(Number.isFinite(value) ? JSON.stringify(value) : refuseNonFinite(value, key));
}

function writeText(out: ByteWriter, text: string): void {
  const quoted = JSON.stringify(text);
  const bytes = utf8UnlessAscii(quoted);
  if (bytes) out.append(bytes);
  else out.ascii(quoted);
}

function writeList(out: ByteWriter, items: ArrayLike<unknown>, key: string): void {
  out.byte(OPEN_ARRAY);
  for (let i = 0; i < items.length; i++) {
    if (i > 0) out.byte(COMMA);
    writeJson(out, items[i], key);
  }
  out.byte(CLOSE_ARRAY);
}

function writeObject(out: ByteWriter, object: Record<string, unknown>): void {
  out.byte(OPEN_OBJECT);
  const start = out.length;
  for (const key of Object.keys(object)) {
    if (object[key] === undefined) continue;
    if (out.length > start) out.byte(COMMA);
    writeText(out, key);
    out.byte(COLON);
    writeJson(out, object[key], key);
  }
  out.byte(CLOSE_OBJECT);
}

function writeFloat32s(out: ByteWriter, values: Float32Array, key: string): void {
  out.byte(OPEN_ARRAY);
  for (let from = 0; from < values.length; from += FLOATS_AT_A_TIME) {
    const to = Math.min(from + FLOATS_AT_A_TIME, values.length);
    out.reserve((to - from) * (LONGEST_FLOAT32 + 1));
    const { bytes } = out;
    let at = out.length;
    for (let i = from; i < to; i++) {
      if (!Number.isFinite(values[i])) refuseNonFinite(values[i], key);
      if (i > 0) bytes[at++] = COMMA;
      at = printFloat32(bytes, at, values[i]);
    }
    out.length = at;
  }
  out.byte(CLOSE_ARRAY);
}
