// JSON.parse, with one pass over the body's bytes before it, and one over the value afterwards.
import { printParseErrorCode, visit } from "jsonc-parser";
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { pointerTo, quote } from "../../../core/issues/wording.js";
import { ListScanner } from "./list-scanner.js";
import { checkStructure } from "./structure-limits.js";
import { decodeText } from "./text.js";

const [QUOTE, BACKSLASH, COLON, OPEN, CLOSE] = [0x22, 0x5c, 0x3a, 0x7b, 0x7d];
/** Setting this bit makes square brackets curly. */
const CURLY = 0x20;

const LONGEST_KEY = "keyframe_points".length;

function keyBetween(bytes: Uint8Array, start: number, end: number): string {
  let key = "";
  if (end - start <= LONGEST_KEY) for (let at = start; at < end; at++) key += String.fromCharCode(bytes[at]);
  return key;
}

/**
 * Checks the limits on structure, counts the members of all objects, and reads the long lists. `pieces` is the body
 * with a placeholder for each of those lists, which no body can guess.
 */
export function survey(bytes: Uint8Array, limits: Limits) {
  const reader = new ListScanner(bytes);
  const secret = crypto.randomUUID();
  const lists = new Map<string, object>();
  const pieces: (Uint8Array | string)[] = [];
  let [depth, containers, members, textStart, textEnd, pieceStart] = [0, 0, 0, 0, 0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte > QUOTE && byte < COLON) continue;
    if (byte === QUOTE) {
      for (textStart = ++at; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      textEnd = at;
    } else if ((byte | CURLY) === OPEN) checkStructure(++depth, ++containers, limits);
    else if ((byte | CURLY) === CLOSE && depth > 0) depth--;
    else if (byte === COLON) {
      members++;
      const list = reader.listAt(keyBetween(bytes, textStart, textEnd), at + 1, limits.containers);
      if (!list) continue;
      containers += reader.containers;
      checkStructure(depth + (list instanceof Float64Array ? 1 : 3), containers, limits);
      const placeholder = `${secret}${lists.size}`;
      lists.set(placeholder, list);
      pieces.push(bytes.subarray(pieceStart, at + 1), `"${placeholder}"`);
      pieceStart = reader.at;
      at = reader.at - 1;
    }
  }
  pieces.push(bytes.subarray(pieceStart));
  return { members, lists, pieces };
}

/** Puts the lists in place of their placeholders, and counts the members. Recurses no deeper than the nesting limit. */
function restoreLists(value: object, lists: ReadonlyMap<string, object>): number {
  let members = 0;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      if (typeof value[i] === "object" && value[i] !== null) members += restoreLists(value[i], lists);
    }
    return members;
  }
  const fields = value as Record<string, unknown>;
  for (const key in fields) {
    const field = fields[key];
    members += typeof field === "object" && field !== null ? 1 + restoreLists(field, lists) : 1;
    if (typeof field === "string" && lists.has(field)) fields[key] = lists.get(field);
  }
  return members;
}

/** The slow way through the text, taken only to say where it is wrong. */
function refuseFirstFault(text: string): never {
  const keys: Set<string>[] = [];
  const place = (line: number, column: number): string => `line ${line + 1}, column ${column + 1}`;
  visit(
    text,
    {
      onObjectBegin: () => void keys.push(new Set()),
      onObjectEnd: () => void keys.pop(),
      onObjectProperty(key, _offset, _length, line, column, path) {
        const seen = keys[keys.length - 1];
        if (seen.has(key)) {
          const details = { pointer: pointerTo([...path(), key]), line: line + 1 };
          refuse("DUPLICATE_KEY", `The key ${quote(key)} at ${place(line, column)} is given twice.`, details);
        }
        seen.add(key);
      },
      onError(code, offset, _length, line, column) {
        const cause = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, " $&")
          .toLowerCase();
        const found = offset < text.length ? `at ${quote(text.slice(offset, offset + 20))}` : "but the text ends";
        refuse("MALFORMED_BODY", `Not valid JSON at ${place(line, column)}: ${cause} ${found}.`, { line: line + 1 });
      },
    },
    { disallowComments: true },
  );
  return refuse("MALFORMED_BODY", "The body is not valid JSON.");
}

/** Python writes bare NaN and Infinity. As 1e999 they parse, and are then pointed at like any overflow. */
function withoutBareWords(text: string): string {
  let inString = false;
  return text.replace(/\\.|"|NaN|Infinity/g, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' || token[0] === "\\" ? token : "1e999";
  });
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(withoutBareWords(text));
  }
}

/** A byte-order mark inside the body is a fault, so it must not be dropped from the start of a piece. */
const pieceDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function decodeJson(utf8: Uint8Array, limits: Limits): unknown {
  const { pieces, lists, members } = survey(utf8, limits);
  try {
    const value = parse(
      pieces.map((piece) => (typeof piece === "string" ? piece : pieceDecoder.decode(piece))).join(""),
    );
    // JSON.parse keeps the last of two equal keys, which would silently drop a bone or a weight.
    if (typeof value !== "object" || value === null || restoreLists(value, lists) === members) return value;
  } catch {
    // The whole text says where the fault is.
  }
  return refuseFirstFault(withoutBareWords(decodeText(utf8)));
}
