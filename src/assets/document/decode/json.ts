import { printParseErrorCode, visit } from "jsonc-parser";
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { pointerTo, quote } from "../../../core/issues/wording.js";
import { restoreLists, type Survey, survey } from "./json-survey.js";
import { decodeText } from "./text.js";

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

const textOf = ({ pieces }: Survey): string =>
  pieces.map((piece) => (typeof piece === "string" ? piece : pieceDecoder.decode(piece))).join("");

export function decodeJson(utf8: Uint8Array, limits: Limits): unknown {
  const found = survey(utf8, limits);
  try {
    const value = parse(textOf(found));
    // JSON.parse keeps the last of two equal keys, which would silently drop a bone or a weight.
    if (typeof value !== "object" || value === null || restoreLists(value, found.lists) === found.members) return value;
  } catch {
    // The whole text says where the fault is.
  }
  return refuseFirstFault(withoutBareWords(decodeText(utf8)));
}
