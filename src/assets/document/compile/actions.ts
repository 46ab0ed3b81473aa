import type { Cycles, DocumentAction, FCurve } from "../../../../schemas/motion.js";
import type { RotationMode } from "../../../../schemas/values.js";
import { below, type IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { refuseIfBroken } from "../../../core/issues/refusal.js";
import { quote } from "../../../core/issues/wording.js";
import { type Keys, packKeys } from "../../../core/model/keys.js";
import type { Action, Curve, SettingCurve } from "../../../core/model/motion.js";
import { keysOf } from "../packed-fcurves.js";
import { IMPLIED_MODES } from "./channels.js";
import { type KeyableParts, targetOfCurve } from "./curve-targets.js";

function risesStrictly(frames: Float64Array): boolean {
  for (let key = 1; key < frames.length; key++) if (frames[key] <= frames[key - 1]) return false;
  return true;
}

function keysInOrder(given: Keys, { data_path }: FCurve, issues: IssueList, place: IssueDetails): Keys {
  if (risesStrictly(given.frames)) return given;
  let keys = given;
  if (given.frames.some((frame, key) => frame < given.frames[key - 1])) {
    const message = `The keys of ${quote(data_path)} are not in time order, so they were sorted.`;
    issues.add("KEYS_UNSORTED", message, below(place, "keyframe_points"), "");
    keys = packKeys(given.toJSON().sort((a, b) => a.co[0] - b.co[0]));
  }
  const repeated = keys.frames.find((frame, key, frames) => frame === frames[key - 1]);
  if (repeated !== undefined) {
    const message = `${quote(data_path)} has two keys at frame ${repeated}; the curve jumps to the later one.`;
    issues.add("KEYS_REPEATED", message, { ...below(place, "keyframe_points"), frame: repeated }, "");
  }
  return keys;
}

/** Blender honours a Cycles modifier only at the top of the stack. */
function cyclesOf({ modifiers = [], data_path }: FCurve, issues: IssueList, place: IssueDetails): Cycles | undefined {
  let cycles: Cycles | undefined;
  modifiers.forEach((modifier, index) => {
    if (modifier.mute) return;
    if (modifier.type === "CYCLES" && index === 0) cycles = modifier as Cycles;
    else {
      const message = `The ${quote(modifier.type)} modifier on ${quote(data_path)} is not modelled. Bake the curve.`;
      issues.add("UNSUPPORTED_FEATURE", message, below(place, `modifiers/${index}`), modifier.type);
    }
  });
  return cycles;
}

function compileCurve(fcurve: FCurve, given: Keys, issues: IssueList, place: IssueDetails): Curve | undefined {
  const cycles = cyclesOf(fcurve, issues, place);
  const keys = keysInOrder(given, fcurve, issues, place);
  const { frames } = keys;
  if (frames.length === 0) {
    const message = `The curve ${quote(fcurve.data_path)} has no keys.`;
    issues.add("CURVE_IGNORED", message, below(place, "keyframe_points"), "empty");
    return undefined;
  }
  const hasLength = frames[frames.length - 1] > frames[0];
  return { frames, keys, extrapolates: fcurve.extrapolation === "LINEAR", cycles: hasLength ? cycles : undefined };
}

function frameRange(curves: readonly Keys[]): { firstFrame: number; lastFrame: number } {
  let firstFrame = Infinity;
  let lastFrame = -Infinity;
  for (const frames of new Set(curves.map((keys) => keys.frames))) {
    for (const frame of frames) {
      firstFrame = Math.min(firstFrame, frame);
      lastFrame = Math.max(lastFrame, frame);
    }
  }
  return firstFrame <= lastFrame ? { firstFrame, lastFrame } : { firstFrame: 1, lastFrame: 1 };
}

/** Adds to `keyedModes` the rotation mode that each node's first rotation curve implies. */
export function compileAction(
  action: DocumentAction,
  pointer: string,
  keyable: KeyableParts,
  keyedModes: Map<number, RotationMode>,
): Action {
  const issues = new IssueList();
  const bySlot = new Map<number, Curve>();
  const nodes = new Set<number>();
  const settings: SettingCurve[] = [];
  const keys = action.fcurves.map(keysOf);
  action.fcurves.forEach((fcurve, index) => {
    if (fcurve.mute) return;
    const place = { pointer: `${pointer}/fcurves/${index}`, action: action.name };
    const target = targetOfCurve(fcurve, keyable, issues, place);
    const curve = target && compileCurve(fcurve, keys[index], issues, place);
    if (!target || !curve) return;
    if (!("slot" in target)) {
      settings.push({ ...target, curve });
      return;
    }
    if (bySlot.has(target.slot)) {
      const message = `${quote(fcurve.data_path)} has two curves for one array_index; the later was used.`;
      issues.add("CURVE_IGNORED", message, place, "repeated");
    }
    bySlot.set(target.slot, curve);
    if (target.node === undefined) return;
    nodes.add(target.node);
    const mode = target.channel && IMPLIED_MODES.get(target.channel);
    if (mode && !keyedModes.has(target.node)) keyedModes.set(target.node, mode);
  });
  refuseIfBroken(issues);
  return {
    kind: "action",
    fromRest:
      action.fcurves_from_rest &&
      compileAction({ name: action.name, fcurves: action.fcurves_from_rest }, pointer, keyable, keyedModes),
    name: action.name,
    pointer,
    ...frameRange(keys),
    nodes: Int32Array.from(nodes),
    issues: issues.toArray(),
    curves: [...bySlot.values()],
    slots: Int32Array.from(bySlot.keys()),
    settings,
  };
}
