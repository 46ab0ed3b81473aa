import { POWERS_OF_TEN } from "../../../core/math/numbers.js";

export const [OPEN, CLOSE, COMMA] = [0x5b, 0x5d, 0x2c];
const [MINUS, PLUS, POINT, ZERO, LOWER_E] = [0x2d, 0x2b, 0x2e, 0x30, 0x65];
const LOWER_CASE = 0x20;

/** Up to this, the digits are as exact as the power of ten, so one division rounds correctly. */
const EXACT_DIGITS = Number.MAX_SAFE_INTEGER;

export const FLOAT32_MAX = 3.4e38;
const decoder = new TextDecoder();

/** Fresh memory costs as much as reading numbers into it, so scanners share this. Each list is read in one go. */
const room = new Float64Array(2 ** 19);

const isDigit = (byte: number): boolean => byte >= ZERO && byte <= ZERO + 9;

/** Reads JSON's punctuation and numbers from bytes, for the readers of particular lists. */
export class NumberScanner {
  /** The next byte to read: after a list, the one just past it. */
  at = 0;
  /** How many arrays the last list was written with. */
  containers = 0;
  protected numbers = room;
  protected count = 0;
  /** Some of the bytes as text. It is read only within one list, which is ASCII, so its offsets are the bytes'. */
  #stretch = "";
  #stretchStart = 0;

  constructor(protected readonly bytes: Uint8Array) {}

  protected begin(start: number): boolean {
    this.at = start;
    this.count = 0;
    this.#stretch = "";
    this.containers = 1;
    return this.take(OPEN);
  }

  /** The next byte that is not white space. */
  protected peek(): number {
    let byte = this.bytes[this.at];
    while (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = this.bytes[++this.at];
    return byte;
  }

  protected take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  /** Reads a number of JSON's grammar onto the end of `numbers`. */
  protected number(): boolean {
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
    if (this.count === this.numbers.length) this.#grow();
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

  #grow(): void {
    const numbers = new Float64Array(2 * this.count);
    numbers.set(this.numbers);
    this.numbers = numbers;
  }
}
