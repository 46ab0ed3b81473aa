// ASCII FBX: `Name: value, value { children }`, with arrays as `*count { a: numbers }`. Line breaks mean nothing.
import type { Limits } from "../../../../../schemas/limits.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { quote } from "../../../../core/issues/wording.js";
import { toUtf8 } from "../../../document/decode/text.js";
import { Budget } from "../../budget.js";
import { type FbxRecord, type FbxValue, malformed } from "./record.js";

/** A separator or a comment; a quoted text; an array's start; a brace; or a word, which is a name before a colon. */
const TOKEN = /[\s,]+|;[^\r\n]*|"([^"]*)"|\*(\d+)\s*\{|([{}])|([^\s,;:"{}*]+)([ \t]*:)?/y;

const COMMENTS = /;[^\r\n]*/g;
const COMMENT_OR_END = /;[^\r\n]*|\}/g;

const ENTITIES: Record<string, string> = { "&quot;": '"', "&cr;": "\r", "&lf;": "\n" };

interface OpenRecord extends FbxRecord {
  readonly values: FbxValue[];
  children: FbxRecord[];
}

const NO_CHILDREN: FbxRecord[] = [];

function wordValue(word: string): FbxValue {
  const value = Number(word);
  if (Number.isNaN(value)) return word;
  return Number.isSafeInteger(value) || !/^-?\d{16,20}$/.test(word) ? value : BigInt(word);
}

/** Where the first closing brace outside a comment is, or -1. */
function arrayEnd(text: string, start: number): number {
  COMMENT_OR_END.lastIndex = start;
  let found = COMMENT_OR_END.exec(text);
  while (found && found[0] !== "}") found = COMMENT_OR_END.exec(text);
  return found?.index ?? -1;
}

/** Returns the records at the top. */
export function parseAscii(bytes: Uint8Array, limits: Limits): Pick<FbxRecord, "children"> {
  const text = new TextDecoder().decode(toUtf8(bytes));
  const fail = (cause: string, at: number): never => {
    let line = 1;
    for (let end = text.indexOf("\n"); end >= 0 && end < at; end = text.indexOf("\n", end + 1)) line++;
    return malformed(`on line ${line}, ${cause}`, line);
  };
  const arrayOf = (start: number, end: number, count: number): Float64Array => {
    const list = text
      .slice(start, end)
      .replace(COMMENTS, "")
      .trim()
      .replace(/^a\s*:|,$/g, "");
    if (2 * count > list.length + 1) fail(`an array has fewer than its ${count} numbers`, start);
    const numbers = new Float64Array(count);
    let at = 0;
    for (let i = 0; i < count; i++) {
      const comma = list.indexOf(",", at);
      const word = list.slice(at, comma < 0 ? undefined : comma).trim();
      if (word === "" || comma < 0 !== (i === count - 1)) fail(`an array does not have its ${count} numbers`, start);
      numbers[i] = Number(word);
      at = comma + 1;
    }
    return count === 0 && list !== "" ? fail("an array has more than its 0 numbers", start) : numbers;
  };

  const budget = new Budget(2 * limits.containers, "records and values", "containers");
  const root: OpenRecord = { name: "", values: [], children: [] };
  const open = [root];
  let record: OpenRecord | undefined;
  for (let at = 0; at < text.length; ) {
    const start = at;
    TOKEN.lastIndex = at;
    const [token, quoted, count, brace, word, colon] =
      TOKEN.exec(text) ?? fail(`${quote(text[at])} is out of place`, at);
    at += token.length;
    if (colon !== undefined) {
      budget.spend(4);
      record = { name: word, values: [], children: NO_CHILDREN };
      open[open.length - 1].children.push(record);
    } else if (brace === "}") {
      if (open.pop() === root) fail("a brace closes nothing", start);
      record = undefined;
    } else if (quoted !== undefined || count !== undefined || brace !== undefined || word !== undefined) {
      if (!record) return fail(`expected a name and a colon, got ${quote(token)}`, start);
      budget.spend(1);
      if (quoted !== undefined) record.values.push(quoted.replace(/&(quot|cr|lf);/g, (entity) => ENTITIES[entity]));
      else if (word !== undefined) record.values.push(wordValue(word));
      else if (count !== undefined) {
        const end = arrayEnd(text, at);
        if (end < 0) fail("an array starts that never ends, so the file may be cut short", start);
        record.values.push(arrayOf.bind(undefined, at, end, Number(count)));
        at = end + 1;
      } else {
        record.children = [];
        if (open.push(record) > limits.nesting)
          refuse("LIMIT_EXCEEDED", `The FBX is nested over ${limits.nesting} deep.`);
        record = undefined;
      }
    }
  }
  if (open.length > 1) fail(`it ends within ${quote(open[1].name)}, so it may be cut short`, text.length);
  return root;
}
