// One pass over a JSON body's bytes before JSON.parse sees it, and one over the value afterwards.
import type { Limits } from "../../../schemas/limits.js";
import { NumberLists } from "./number-lists.js";
import { checkStructure } from "./structure-limits.js";

const [QUOTE, BACKSLASH, COLON, OPEN, CLOSE] = [0x22, 0x5c, 0x3a, 0x7b, 0x7d];
/** Setting this bit makes square brackets curly. */
const CURLY = 0x20;

/** A rig's keys for flat lists, whose readers take typed arrays too. glTF has none of them. */
const FLAT_KEYS = new Set(["positions", "normals", "uvs", "triangles", "counts", "groups", "values"]);
const LONGEST_KEY = 9;
/** Shorter lists are left to JSON.parse. */
const LONG_LIST = 256;

export interface Survey {
  /** Of all objects. */
  readonly members: number;
  /** The long lists of numbers, already read, by the text that stands in for each. No body can guess that text. */
  readonly lists: ReadonlyMap<unknown, object>;
  /** The body with those stand-ins. */
  readonly pieces: readonly (Uint8Array | string)[];
}

function keyBetween(bytes: Uint8Array, start: number, end: number): string {
  let key = "";
  if (end - start <= LONGEST_KEY) for (let at = start; at < end; at++) key += String.fromCharCode(bytes[at]);
  return key;
}

function listAt(reader: NumberLists, key: string, start: number, limits: Limits): object | undefined {
  if (key === "weights") return reader.weights(start, LONG_LIST, limits.containers);
  return FLAT_KEYS.has(key) ? reader.flat(start, LONG_LIST) : undefined;
}

/** Checks the limits on structure, counts the members, and reads the long lists. */
export function survey(bytes: Uint8Array, limits: Limits): Survey {
  const reader = new NumberLists(bytes);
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
      const key = keyBetween(bytes, textStart, textEnd);
      const list = listAt(reader, key, at + 1, limits);
      if (!list) continue;
      containers += reader.containers;
      checkStructure(depth + (key === "weights" ? 3 : 1), containers, limits);
      const standIn = crypto.randomUUID();
      lists.set(standIn, list);
      pieces.push(bytes.subarray(pieceStart, at + 1), `"${standIn}"`);
      pieceStart = reader.at;
      at = reader.at - 1;
    }
  }
  pieces.push(bytes.subarray(pieceStart));
  return { members, lists, pieces };
}

/** Puts the lists in place of their stand-ins, and counts the members. Recurses no deeper than the nesting limit. */
export function restoreLists(value: object, lists?: Survey["lists"]): number {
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
    if (typeof field === "string" && lists?.has(field)) fields[key] = lists.get(field);
  }
  return members;
}
