// One translation, rotation, scale or morph weight through a clip: as the export has it, and as it is expected.
import { isSingular } from "../../../core/math/axes.js";
import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import { compose, createTransform, decompose, type Transform } from "../../../core/math/transform.js";
import type { Fault } from "../fault.js";
import { type ChannelKind, type KeyFault, type Suspect, shifted } from "./clip.js";

const PROPERTIES = { translation: "location", rotation: "rotation", scale: "scale", weight: "location" } as const;

const [ours, theirs] = [createTransform(), createTransform()];
const [before, after] = [createMatrix(), createMatrix()];

export class ChannelSeries {
  readonly size: number;
  /** `size` numbers for each frame. */
  readonly found: Float64Array;
  readonly expected: Float64Array;
  /** On each frame, about how far a change of 1 in a number moves something in the world, and the error there. */
  readonly reaches: Float64Array;
  readonly errors: Float64Array;
  error = 0;
  worst = 0;

  constructor(
    readonly suspect: Suspect,
    readonly kind: ChannelKind,
  ) {
    const { length } = suspect.series.units;
    this.size = kind === "rotation" ? 4 : 3;
    [this.found, this.expected] = [new Float64Array(this.size * length), new Float64Array(this.size * length)];
    [this.reaches, this.errors] = [new Float64Array(length), new Float64Array(length)];
  }

  /** The distance between two of its values, each given as a list and the index of a frame in it. */
  distance(a: ArrayLike<number>, atA: number, b: ArrayLike<number>, atB: number): number {
    let [apart, opposed] = [0, 0];
    for (let i = 0; i < this.size; i++) {
      apart += (a[this.size * atA + i] - b[this.size * atB + i]) ** 2;
      opposed += (a[this.size * atA + i] + b[this.size * atB + i]) ** 2;
    }
    // A quaternion and its negative are one rotation.
    return this.reaches[atA] * Math.sqrt(this.size === 4 ? Math.min(apart, opposed) : apart);
  }

  /** How far a list of its values gets from the first, on one axis or as a whole. */
  travel(values: Float64Array, axis?: number): number {
    const at = (frame: number): number =>
      axis === undefined
        ? this.distance(values, frame, values, 0)
        : this.reaches[frame] * Math.abs(values[3 * frame + axis] - values[axis]);
    return this.reaches.reduce((most, _, frame) => Math.max(most, at(frame)), 0);
  }

  set(at: number, expected: Transform, found: Transform): void {
    const { series } = this.suspect;
    const property = PROPERTIES[this.kind];
    this.expected.set(expected[property], this.size * at);
    this.found.set(found[property], this.size * at);
    const { scale } = expected;
    // A small change in a quaternion turns a node by twice as much.
    const turn = this.size === 4 ? 2 * Math.max(Math.abs(scale[0]), Math.abs(scale[1]), Math.abs(scale[2])) : 1;
    this.reaches[at] = series.units[at] * (property === "location" ? 1 : turn * series.keyable.reach);
    this.errors[at] = this.distance(this.expected, at, this.found, at);
    if (this.errors[at] > this.error) [this.error, this.worst] = [this.errors[at], at];
  }

  /** The fault that answers for all of this channel's difference. */
  blame(fault: Fault): KeyFault {
    const { found, size, kind, error, worst } = this;
    const make = (value: Mat4, at: number): Mat4 => {
      compose(before, decompose(ours, value));
      ours[PROPERTIES[kind]].set(found.subarray(size * at, size * at + size));
      return shifted(value, before, compose(after, ours));
    };
    return { fault, blamed: { ...this.suspect.series.keyable, channel: kind, error }, worst, make };
  }
}

/** The suspect's channels that its faults so far leave off by more than `least`. */
export function channelsOf(suspect: Suspect, least: number): ChannelSeries[] {
  const { series } = suspect;
  const kinds = series.keyable.shapeKey ? (["weight"] as const) : (["translation", "rotation", "scale"] as const);
  const channels = kinds.map((kind) => new ChannelSeries(suspect, kind));
  for (let at = 0; at < series.units.length; at++) {
    const expected = suspect.expected(at, series.wanted(at, before));
    decompose(ours, expected);
    decompose(theirs, series.found(at, after));
    // A node that is scaled to nothing has no rotation to be wrong.
    if (isSingular(expected) || isSingular(after)) theirs.rotation.set(ours.rotation);
    for (const channel of channels) channel.set(at, ours, theirs);
  }
  return channels.filter(({ error }) => error > least);
}
