// Reads an F-curve's `keyframe_points` from a JSON body's bytes straight into packed keys.
// It gives up at anything unusual, such as easing or another spelling, which JSON.parse and the readers then handle.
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
import { CLOSE, COMMA, FLOAT32_MAX, NumberScanner, OPEN } from "./number-scanner.js";

const [OPEN_OBJECT, CLOSE_OBJECT, COLON] = [0x7b, 0x7d, 0x3a];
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

export class KeyLists extends NumberScanner {
  #rows = new Float64Array(64 * ROW_SIZE);

  /** `[{"co": [frame, value], …}, …]`, if it has at most `most` arrays and objects. */
  keys(start: number, most: number): Keys | undefined {
    if (!this.begin(start)) return undefined;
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
    if (row === this.#rows.length) {
      const rows = new Float64Array(2 * row);
      rows.set(this.#rows);
      this.#rows = rows;
    }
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
}
