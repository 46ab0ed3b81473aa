// An action's curves, prepared to be sampled together.
import type { Action, Curve } from "../../core/model/motion.js";
import { oncePer } from "../../core/model/once-per.js";
import { cursor, sampleCurve, seek } from "./curve.js";
import { isEased, SEGMENT_SIZE, segmentsSize, TIME_SIZE, VALUE_SIZE, writeSegments } from "./segments.js";

/** Neighbouring curves with the same timing. One search serves them all. */
interface Group {
  readonly frames: Float64Array;
  /** The first curve's. */
  readonly segments: Float64Array;
  /** The curves' indices. */
  readonly members: number[];
  /** Where their value cubics start in the set's list. They are ordered by segment, then by curve. */
  readonly start: number;
}

function isPlain({ cycles, keys, frames }: Curve): boolean {
  for (let key = 0; key + 1 < frames.length; key++) if (isEased(keys.style(key))) return false;
  return !cycles;
}

function hasSameTiming(group: Group, frames: Float64Array, segments: Float64Array): boolean {
  if (group.frames.length !== frames.length) return false;
  for (let key = 0, at = SEGMENT_SIZE; key < frames.length; key++, at += SEGMENT_SIZE) {
    if (group.frames[key] !== frames[key]) return false;
    for (let i = at; i < at + TIME_SIZE; i++) if (group.segments[i] !== segments[i]) return false;
  }
  return true;
}

export class CurveSet {
  readonly #groups: Group[] = [];
  /** The indices of the curves with easing or Cycles, which are sampled one by one. */
  readonly #others: number[] = [];
  readonly #cubics: Float64Array;
  readonly byteLength: number;

  constructor(private readonly curves: readonly Curve[]) {
    this.#cubics = new Float64Array(curves.reduce((sum, { frames }) => sum + VALUE_SIZE * (frames.length + 1), 0));
    let segments = new Float64Array(0);
    let used = 0;
    for (const [index, curve] of curves.entries()) {
      if (!isPlain(curve)) {
        this.#others.push(index);
        continue;
      }
      const size = segmentsSize(curve);
      if (segments.length < size) segments = new Float64Array(size);
      writeSegments(segments, curve);
      const group = this.#groups.at(-1);
      if (group && hasSameTiming(group, curve.frames, segments)) group.members.push(index);
      else
        this.#groups.push({ frames: curve.frames, segments: segments.slice(0, size), members: [index], start: used });
      for (let value = TIME_SIZE; value < size; value += SEGMENT_SIZE) {
        for (let i = 0; i < VALUE_SIZE; i++) this.#cubics[used++] = segments[value + i];
      }
    }
    for (const group of this.#groups) this.#orderBySegment(group);
    this.byteLength = this.#groups.reduce((sum, group) => sum + group.segments.byteLength, this.#cubics.byteLength);
  }

  /** What one frame reads then lies together. */
  #orderBySegment({ frames, members, start }: Group): void {
    if (members.length === 1) return;
    const cubics = this.#cubics;
    const byCurve = cubics.slice(start, start + VALUE_SIZE * (frames.length + 1) * members.length);
    for (let member = 0, from = 0; member < members.length; member++) {
      for (let segment = 0; segment <= frames.length; segment++) {
        const to = start + VALUE_SIZE * (segment * members.length + member);
        for (let i = 0; i < VALUE_SIZE; i++) cubics[to + i] = byCurve[from++];
      }
    }
  }

  /** Writes each curve's value to its slot of `out`. */
  sample(out: Float64Array, slots: Int32Array, frame: number): void {
    const cubics = this.#cubics;
    cursor.frame = frame;
    for (const { frames, segments, members, start } of this.#groups) {
      seek(frames, segments);
      const { t } = cursor;
      for (let i = 0, at = start + VALUE_SIZE * members.length * cursor.segment; i < members.length; i++) {
        out[slots[members[i]]] = cubics[at] + t * (cubics[at + 1] + t * (cubics[at + 2] + t * cubics[at + 3]));
        at += VALUE_SIZE;
      }
    }
    for (const index of this.#others) out[slots[index]] = sampleCurve(this.curves[index], frame);
  }
}

/** A set is several times the size of its keys, so a rig keeps only the most recently played, up to this many bytes. */
const MOST_KEPT = 64 << 20;
const keptSetsOf = oncePer(() => new Map<Action["curves"], CurveSet>());

/** The set for an action's curves. Those who pass the same `owner` share it. */
export function curveSetOf({ curves }: Action, owner: object): CurveSet {
  const kept = keptSetsOf(owner);
  const known = kept.get(curves);
  const set = known ?? new CurveSet(curves);
  kept.delete(curves);
  if (!known) {
    let bytes = set.byteLength;
    for (const [key, older] of [...kept].reverse()) {
      bytes += older.byteLength;
      if (bytes > MOST_KEPT) kept.delete(key);
    }
  }
  kept.set(curves, set);
  return set;
}
