// An F-curve's keys in typed arrays. As objects they take over ten times the memory, and a rig can have millions.
import type { Keyframe } from "../../../schemas/motion.js";

/** The fields of a key that say how the curve goes on to the next one. */
export type KeyStyle = Omit<Keyframe, "co" | "handle_left" | "handle_right">;

/** Where each of a key's numbers is in a row. A handle is a frame and a value; both are NaN if it was left out. */
export const [FRAME, VALUE, LEFT_HANDLE, RIGHT_HANDLE, ROW_SIZE] = [0, 1, 2, 4, 6];

export class Keys {
  constructor(
    /** Curves that are keyed at the same times share it. */
    readonly frames: Float64Array,
    /** From `start`, each key's row without its frame; only its value if no key has a handle. */
    private readonly numbers: Float64Array,
    private readonly start: number,
    private readonly hasHandles: boolean,
    /** One for each key, or one for all. */
    private readonly styles: readonly KeyStyle[],
  ) {}

  value(key: number): number {
    return this.numbers[this.start + (this.hasHandles ? (ROW_SIZE - 1) * key : key)];
  }

  style(key: number): KeyStyle {
    return this.styles[this.styles.length > 1 ? key : 0];
  }

  /** Writes every key's row to `rows`. */
  unpack(rows: Float64Array): void {
    const { frames, numbers } = this;
    const stored = this.hasHandles ? ROW_SIZE - 1 : 1;
    for (let key = 0, at = this.start; key < frames.length; key++) {
      rows[ROW_SIZE * key + FRAME] = frames[key];
      for (let i = 1; i < ROW_SIZE; i++) rows[ROW_SIZE * key + i] = i <= stored ? numbers[at++] : Number.NaN;
    }
  }

  /** The keys as a document writes them. */
  toJSON(): Keyframe[] {
    const rows = new Float64Array(ROW_SIZE * this.frames.length);
    this.unpack(rows);
    const pairAt = (at: number): [number, number] => [rows[at], rows[at + 1]];
    return Array.from(this.frames, (_, key) => {
      const row = ROW_SIZE * key;
      const keyframe: Keyframe = { co: pairAt(row + FRAME), ...this.style(key) };
      if (!Number.isNaN(rows[row + LEFT_HANDLE])) keyframe.handle_left = pairAt(row + LEFT_HANDLE);
      if (!Number.isNaN(rows[row + RIGHT_HANDLE])) keyframe.handle_right = pairAt(row + RIGHT_HANDLE);
      return keyframe;
    });
  }
}

/** A typed array of its own would outweigh a short curve's numbers, so curves share pools of this many. */
const POOL_SIZE = 8192;
let pool = new Float64Array(0);
let used = 0;
let lastFrames = pool;
let lastStyles: readonly KeyStyle[] = [];

/** Makes room in `pool`, and returns where it starts. */
function allocate(length: number): number {
  if (used + length > pool.length) [pool, used] = [new Float64Array(Math.max(POOL_SIZE, length)), 0];
  used += length;
  return used - length;
}

/** Packs one row for each of the `styles`. Neither list is kept. */
export function packRows(rows: Float64Array, styles: readonly KeyStyle[]): Keys {
  const count = styles.length;
  let sharesFrames = count === lastFrames.length;
  let hasHandles = false;
  let hasOneStyle = true;
  for (let key = 0, row = 0; key < count; key++, row += ROW_SIZE) {
    sharesFrames &&= Object.is(rows[row + FRAME], lastFrames[key]);
    hasHandles ||= !Number.isNaN(rows[row + LEFT_HANDLE]) || !Number.isNaN(rows[row + RIGHT_HANDLE]);
    hasOneStyle &&= styles[key] === styles[0];
  }
  if (!sharesFrames) {
    const start = allocate(count);
    lastFrames = pool.subarray(start, start + count);
    for (let key = 0; key < count; key++) lastFrames[key] = rows[ROW_SIZE * key + FRAME];
  }
  if (hasOneStyle && lastStyles[0] !== styles[0]) lastStyles = [styles[0]];

  const stored = hasHandles ? ROW_SIZE - 1 : 1;
  const start = allocate(stored * count);
  for (let key = 0, at = start; key < count; key++) {
    for (let i = 1; i <= stored; i++) pool[at++] = rows[ROW_SIZE * key + i];
  }
  return new Keys(lastFrames, pool, start, hasHandles, hasOneStyle ? lastStyles : styles.slice());
}

const plainStyles = new Map<Keyframe["interpolation"], KeyStyle>();

/** The one object for the style that says no more than this. */
export function plainStyle(interpolation: Keyframe["interpolation"]): KeyStyle {
  if (!plainStyles.has(interpolation)) plainStyles.set(interpolation, interpolation ? { interpolation } : {});
  return plainStyles.get(interpolation) as KeyStyle;
}

export function packKeys(keyframes: readonly Keyframe[]): Keys {
  const rows = new Float64Array(ROW_SIZE * keyframes.length);
  const styles = keyframes.map((keyframe, key) => {
    for (let i = 0, at = ROW_SIZE * key; i < 2; i++, at++) {
      rows[at + FRAME] = keyframe.co[i];
      rows[at + LEFT_HANDLE] = keyframe.handle_left?.[i] ?? Number.NaN;
      rows[at + RIGHT_HANDLE] = keyframe.handle_right?.[i] ?? Number.NaN;
    }
    if ((keyframe.easing ?? keyframe.back ?? keyframe.amplitude ?? keyframe.period) === undefined) {
      return plainStyle(keyframe.interpolation);
    }
    const { co, handle_left, handle_right, ...style } = keyframe;
    return style;
  });
  return packRows(rows, styles);
}
