// Reads the long lists that make up most of a JSON body from its bytes, straight into typed arrays and packed keys.
// It gives up at anything unusual, such as easing or another spelling, which JSON.parse and the readers then handle.
// A new rig of 50,000 vertices loads five times as fast for it, and one of a million keys in under half of the memory.

import type { PackedWeights } from "../../../../schemas/values.js";
import { POWERS_OF_TEN } from "../../../core/math/numbers.js";
import {
  FRAME,
  type KeyStyle,
  type Keys,
  LEFT_HANDLE,
  packRows,
  plainStyle,
  RIGHT_HANDLE,
  ROW_SIZE,
} from "../../../core/model/keys.js";

const [OPEN, CLOSE, OPEN_OBJECT, CLOSE_OBJECT, COMMA, COLON] = [0x5b, 0x5d, 0x7b, 0x7d, 0x2c, 0x3a];
const [MINUS, PLUS, POINT, ZERO, LOWER_E] = [0x2d, 0x2b, 0x2e, 0x30, 0x65];
const LOWER_CASE = 0x20;

/** Up to this, the digits are as exact as the power of ten, so one division rounds correctly. */
const EXACT_DIGITS = Number.MAX_SAFE_INTEGER;

const FLOAT32_MAX = 3.4e38;
const decoder = new TextDecoder();

/** Fresh memory costs as much as reading numbers into it, so scanners share this. Each list is read in one go. */
const room = new Float64Array(2 ** 19);

function doubled(numbers: Float64Array): Float64Array<ArrayBuffer> {
  const larger = new Float64Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}

const isDigit = (byte: number): boolean => byte >= ZERO && byte <= ZERO + 9;

const quoted = (text: string): Uint8Array => new TextEncoder().encode(`"${text}"`);

const PAIRS = [
  { name: quoted("co"), place: FRAME },
  { name: quoted("handle_left"), place: LEFT_HANDLE },
  { name: quoted("handle_right"), place: RIGHT_HANDLE },
];
const INTERPOLATION = quoted("interpolation");
const STYLES = (["BEZIER", "LINEAR", "CONSTANT"] as const).map((name) => ({
  name: quoted(name),
  style: plainStyle(name),
}));
const NO_STYLE = plainStyle(undefined);

/** A rig's keys for flat lists, whose readers take typed arrays too. glTF has none of them. */
const FLAT_KEYS = new Set(["positions", "normals", "uvs", "triangles", "counts", "groups", "values"]);
/** Shorter lists of numbers are left to JSON.parse. */
const LONG_LIST = 256;

export class ListScanner {
  /** The next byte to read: after a list, the one just past it. */
  at = 0;
  /** How many arrays the last list was written with. */
  containers = 0;
  private numbers = room;
  private count = 0;
  /** Some of the bytes as text. It is read only within one list, which is ASCII, so its offsets are the bytes'. */
  #stretch = "";
  #stretchStart = 0;
  #rows = new Float64Array(64 * ROW_SIZE);

  constructor(private readonly bytes: Uint8Array) {}

  /** The value of this key, if it is a list that is read here, and has at most `most` arrays and objects. */
  listAt(key: string, start: number, most: number): object | undefined {
    if (key !== "weights" && key !== "keyframe_points" && !FLAT_KEYS.has(key)) return undefined;
    this.at = start;
    this.count = 0;
    this.#stretch = "";
    this.containers = 1;
    if (!this.take(OPEN)) return undefined;
    return key === "weights" ? this.#weights(most) : key === "keyframe_points" ? this.#keys(most) : this.#flat();
  }

  /** `[1, 2, …]`. */
  #flat(): Float64Array | undefined {
    do if (!this.number()) return undefined;
    while (this.take(COMMA));
    return this.take(CLOSE) && this.count >= LONG_LIST ? this.numbers.slice(0, this.count) : undefined;
  }

  /** `[[[group, weight], …], …]`. */
  #weights(most: number): PackedWeights | undefined {
    const counts: number[] = [];
    do {
      const before = this.count;
      if (!this.#pairs(most)) return undefined;
      counts.push((this.count - before) / 2);
    } while (this.take(COMMA));
    return this.take(CLOSE) && this.containers >= LONG_LIST ? this.#packWeights(counts) : undefined;
  }

  #pairs(most: number): boolean {
    if (!this.take(OPEN) || ++this.containers > most) return false;
    if (this.take(CLOSE)) return true;
    do {
      const isPair = this.take(OPEN) && this.number() && this.take(COMMA) && this.number() && this.take(CLOSE);
      if (!isPair || ++this.containers > most) return false;
    } while (this.take(COMMA));
    return this.take(CLOSE);
  }

  #packWeights(counts: number[]): PackedWeights | undefined {
    const groups = new Uint32Array(this.count / 2);
    const values = new Float64Array(groups.length);
    for (let i = 0; i < groups.length; i++) {
      groups[i] = this.numbers[2 * i];
      values[i] = this.numbers[2 * i + 1];
      if (groups[i] !== this.numbers[2 * i] || !(values[i] >= 0 && values[i] < FLOAT32_MAX)) return undefined;
    }
    return { counts: new Uint32Array(counts), groups, values };
  }

  /** `[{"co": [frame, value], …}, …]`. */
  #keys(most: number): Keys | undefined {
    const styles: KeyStyle[] = [];
    do {
      const style = this.#key(ROW_SIZE * styles.length);
      if (!style || this.containers > most) return undefined;
      styles.push(style);
    } while (this.take(COMMA));
    return this.take(CLOSE) ? packRows(this.#rows, styles) : undefined;
  }

  #key(row: number): KeyStyle | undefined {
    if (!this.take(OPEN_OBJECT)) return undefined;
    this.containers++;
    if (row === this.#rows.length) this.#rows = doubled(this.#rows);
    for (let i = 0; i < ROW_SIZE; i++) this.#rows[row + i] = Number.NaN;
    let style: KeyStyle | undefined = NO_STYLE;
    do {
      const pair = this.#oneOf(PAIRS);
      if (pair) {
        if (!this.#pair(row + pair.place)) return undefined;
      } else if (style === NO_STYLE && this.#word(INTERPOLATION) && this.take(COLON))
        style = this.#oneOf(STYLES)?.style;
      else return undefined;
    } while (style && this.take(COMMA));
    return this.take(CLOSE_OBJECT) && !Number.isNaN(this.#rows[row + FRAME]) ? style : undefined;
  }

  /** Reads `: [frame, value]` to a place in the rows that is still empty. */
  #pair(at: number): boolean {
    this.count = 0;
    const isOpen = Number.isNaN(this.#rows[at]) && this.take(COLON) && this.take(OPEN);
    if (!(isOpen && this.number() && this.take(COMMA) && this.number() && this.take(CLOSE))) return false;
    this.containers++;
    this.#rows[at] = this.numbers[0];
    this.#rows[at + 1] = this.numbers[1];
    return Math.abs(this.numbers[0]) < FLOAT32_MAX && Math.abs(this.numbers[1]) < FLOAT32_MAX;
  }

  #oneOf<Choice extends { name: Uint8Array }>(choices: readonly Choice[]): Choice | undefined {
    for (let i = 0; i < choices.length; i++) if (this.#word(choices[i].name)) return choices[i];
    return undefined;
  }

  #word(word: Uint8Array): boolean {
    this.peek();
    for (let i = 0; i < word.length; i++) if (this.bytes[this.at + i] !== word[i]) return false;
    this.at += word.length;
    return true;
  }

  /** The next byte that is not white space. */
  private peek(): number {
    let byte = this.bytes[this.at];
    while (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = this.bytes[++this.at];
    return byte;
  }

  private take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  /** Reads a number of JSON's grammar onto the end of `numbers`. */
  private number(): boolean {
    const { bytes } = this;
    const isNegative = this.peek() === MINUS;
    const start = this.at;
    const first = isNegative ? start + 1 : start;
    let at = first;
    let digits = 0;
    for (; isDigit(bytes[at]); at++) digits = 10 * digits + (bytes[at] - ZERO);
    if (at === first || (bytes[first] === ZERO && at > first + 1)) return false;
    let decimals = 0;
    if (bytes[at] === POINT) {
      for (at++; isDigit(bytes[at]); at++, decimals++) digits = 10 * digits + (bytes[at] - ZERO);
      if (decimals === 0) return false;
    }
    this.at = at;
    if (this.count === this.numbers.length) this.numbers = doubled(this.numbers);
    if ((bytes[at] | LOWER_CASE) === LOWER_E || digits > EXACT_DIGITS || decimals >= POWERS_OF_TEN.length) {
      return this.#longNumber(start);
    }
    this.numbers[this.count++] = (isNegative ? -digits : digits) / POWERS_OF_TEN[decimals];
    return true;
  }

  /** Finishes a number that has an exponent or very many digits. */
  #longNumber(start: number): boolean {
    const { bytes } = this;
    if ((bytes[this.at] | LOWER_CASE) === LOWER_E) {
      this.at += bytes[this.at + 1] === MINUS || bytes[this.at + 1] === PLUS ? 2 : 1;
      if (!isDigit(bytes[this.at])) return false;
      while (isDigit(bytes[this.at])) this.at++;
    }
    this.numbers[this.count++] = Number(this.#text(start));
    return true;
  }

  /** From `start` to the next byte. Decoding costs by the call, so the text is decoded a stretch at a time. */
  #text(start: number): string {
    if (this.at > this.#stretchStart + this.#stretch.length) {
      this.#stretchStart = start;
      this.#stretch = decoder.decode(this.bytes.subarray(start, this.at + 2048));
    }
    return this.#stretch.slice(start - this.#stretchStart, this.at - this.#stretchStart);
  }
}
