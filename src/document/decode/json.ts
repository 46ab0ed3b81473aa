import { printParseErrorCode, visit } from "jsonc-parser";
import type { Limits } from "../../../schemas/limits.js";
import { refuse } from "../../issues/refusal.js";
import { pointerTo, quote } from "../../issues/wording.js";
import { checkStructure } from "./structure-limits.js";
import { decodeText } from "./text.js";

const [QUOTE, BACKSLASH, COLON, OPEN, CLOSE] = [0x22, 0x5c, 0x3a, 0x7b, 0x7d];
/** Setting this bit makes square brackets curly. */
const CURLY = 0x20;

/** Checks the limits on structure, and counts the members of all objects. */
function survey(bytes: Uint8Array, limits: Limits): number {
  let depth = 0;
  let containers = 0;
  let members = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte > QUOTE && byte < COLON) continue;
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === COLON) members++;
    else if ((byte | CURLY) === OPEN) checkStructure(++depth, ++containers, limits);
    else if ((byte | CURLY) === CLOSE && depth > 0) depth--;
  }
  return members;
}

/** Recurses no deeper than the nesting limit. */
function countMembers(value: object): number {
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  let members = children === value ? 0 : children.length;
  for (let i = 0; i < children.length; i++) {
    const child = children[i];
    if (typeof child === "object" && child !== null) members += countMembers(child);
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
    const repaired = /NaN|Infinity/.test(text) ? withoutBareWords(text) : text;
    return repaired === text ? refuseFirstFault(text) : parse(repaired);
  }
}

export function decodeJson(utf8: Uint8Array, limits: Limits): unknown {
  const members = survey(utf8, limits);
  const text = decodeText(utf8);
  const value = parse(text);
  // JSON.parse keeps the last of two equal keys, which would silently drop a bone or a weight.
  if (typeof value === "object" && value !== null && countMembers(value) !== members) refuseFirstFault(text);
  return value;
}
