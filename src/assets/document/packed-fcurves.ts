// A document's F-curve keeps its keys packed until somebody reads `keyframe_points`, which then becomes a plain list.
// Evaluation never does. An edit that returns the document may, and so may the user who receives it.
import type { FCurve, Keyframe } from "../../../schemas/motion.js";
import { Keys, packKeys } from "../../core/model/keys.js";
import { isRecord, type Reader } from "./read/reading.js";

const PACKED = Symbol("packed keys");
type PackedFCurve = FCurve & { [PACKED]?: Keys };

function setKeyframes(this: PackedFCurve, value: Keyframe[]): void {
  delete this[PACKED];
  Object.defineProperty(this, "keyframe_points", { value, writable: true });
}

function getKeyframes(this: PackedFCurve): Keyframe[] {
  const keyframes = (this[PACKED] as Keys).toJSON();
  if (!Object.isSealed(this)) setKeyframes.call(this, keyframes);
  return keyframes;
}

const ON_DEMAND = { get: getKeyframes, set: setKeyframes, enumerable: true, configurable: true };

export const keysOf = (fcurve: PackedFCurve): Keys => fcurve[PACKED] ?? packKeys(fcurve.keyframe_points);

/** Wraps the reader of an F-curve's fields. The JSON decoder has already checked and packed most lists of keys. */
export function fcurveReader(readFields: Reader): Reader {
  return (value, reading) => {
    const decoded = isRecord(value) && value.keyframe_points instanceof Keys ? value.keyframe_points : undefined;
    const read = readFields(decoded ? { ...(value as object), keyframe_points: [] } : value, reading) as FCurve;
    // What is missing has been reported.
    if (!read?.keyframe_points?.every((key) => key?.co)) return read;
    const { keyframe_points, ...fcurve } = read;
    Object.defineProperty(fcurve, PACKED, { value: decoded ?? packKeys(keyframe_points), configurable: true });
    return Object.defineProperty(fcurve, "keyframe_points", ON_DEMAND);
  };
}
