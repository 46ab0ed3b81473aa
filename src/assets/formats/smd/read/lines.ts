// An SMD file as lines of words.
import type { Limits } from "../../../../../schemas/limits.js";
import type { EngineProfile } from "../../../../../schemas/targets.js";
import type { Code } from "../../../../core/issues/codes.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { quote } from "../../../../core/issues/wording.js";
import { asciiHead, toUtf8 } from "../../../document/decode/text.js";
import type { Budget } from "../../budget.js";

/** What every section of one file is read with. */
export interface SmdContext {
  readonly vertices: Budget;
  readonly engine: EngineProfile;
  readonly issues: IssueList;
  readonly limits: Limits;
}

const COMMENT = /^(\/\/|#|;)/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const NOT_FINITE = /nan|inf|#ind/i;

export const isDecimal = (word: string): boolean => DECIMAL.test(word);

/** Whether the first thing after any comments is an SMD's `version` or `nodes`. */
export function looksLikeSmd(bytes: Uint8Array): boolean {
  const head = asciiHead(bytes);
  const first = head.split(/[\r\n]/).find((line) => line.trim() !== "" && !COMMENT.test(line.trim()));
  return /^\s*(version\s+\d|nodes\b)/i.test(first ?? "");
}

function textOf(bytes: Uint8Array, issues: IssueList): string {
  const utf8 = toUtf8(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(utf8);
  } catch {
    issues.add("ENCODING_GUESSED", "The file is not UTF-8, and was read as Windows-1252. Check the names in it.");
    return new TextDecoder("windows-1252").decode(utf8);
  }
}

/** Steps through the lines that hold something. */
export class Lines {
  /** The current line's, from 1. */
  number = 0;
  /** Trimmed. */
  text = "";
  /** A quoted word keeps its quotes. A comment at the line's end is left out. */
  words: string[] = [];
  readonly #source: string;
  readonly #break = /\r*\n|\r+/g;
  #at = 0;

  constructor(bytes: Uint8Array, issues: IssueList) {
    this.#source = textOf(bytes, issues);
  }

  /** False at the end of the file. */
  next(): boolean {
    while (this.#at < this.#source.length) {
      const found = this.#break.exec(this.#source);
      this.text = this.#source.slice(this.#at, found?.index).trim();
      this.#at = found ? this.#break.lastIndex : this.#source.length;
      this.number++;
      // Old tools end a file with Ctrl-Z.
      if (this.text === "" || this.text === "\x1a" || COMMENT.test(this.text)) continue;
      this.words = this.text.match(/"[^"]*"|\/\/.*|(?:[^\s/]|\/(?!\/))+/g) ?? [];
      const comment = this.words.findIndex((word) => COMMENT.test(word));
      if (comment >= 0) this.words.length = comment;
      return true;
    }
    return false;
  }

  /** Moves to a section's next line; false if that is its `end`. */
  nextIn(section: string): boolean {
    if (!this.next()) this.fail(`the file ends within "${section}", so it may be cut short`);
    return !(this.words.length === 1 && this.keyword === "end");
  }

  get keyword(): string {
    return this.words[0].toLowerCase();
  }

  fail(cause: string, code: Code = "MALFORMED_BODY", line = this.number): never {
    return refuse(code, `SMD line ${line}: ${cause}.`, { line });
  }

  decimal(index: number, what: string): number {
    const word = this.words[index] ?? this.fail(`the line ends where ${what} is expected`);
    const value = Number(word);
    if (!isDecimal(word) && !NOT_FINITE.test(word)) {
      const hint = /^[+-]?\d+,\d/.test(word) ? "; write decimals with a point" : "";
      this.fail(`expected a number for ${what}, got ${quote(word)}${hint}`);
    }
    return Number.isFinite(Math.fround(value)) ? value : this.fail(`${what} is ${quote(word)}`, "NON_FINITE");
  }

  whole(index: number, what: string): number {
    const value = this.decimal(index, what);
    return Number.isSafeInteger(value) ? value : this.fail(`expected a whole number for ${what}, got ${value}`);
  }
}

export const unquoted = (word: string): string => (/^".*"$/.test(word) ? word.slice(1, -1) : word);
