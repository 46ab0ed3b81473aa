import type { Cycles, DocumentAction, FCurve, Keyframe } from "../../../schemas/motion.js";
import type { RotationMode } from "../../../schemas/values.js";
import { packCurve } from "../../animation/pack-curve.js";
import { type IssueDetails, IssueList } from "../../issues/issue-list.js";
import { refuseIfBroken } from "../../issues/refusal.js";
import { quote } from "../../issues/wording.js";
import type { Action, Curve, SettingCurve } from "../../model/motion.js";
import { IMPLIED_MODES } from "./channels.js";
import { CurveResolver, type Keyable } from "./curve-targets.js";

function keysInOrder(
  { keyframe_points: given, data_path }: FCurve,
  issues: IssueList,
  place: IssueDetails,
): Keyframe[] {
  let keys = given;
  if (keys.some((key, index) => index > 0 && key.co[0] < given[index - 1].co[0])) {
    issues.add(
      "KEYS_UNSORTED",
      `The keys of ${quote(data_path)} are not in time order, so they were sorted.`,
      place,
      "",
    );
    keys = given.toSorted((a, b) => a.co[0] - b.co[0]);
  }
  const repeated = keys.find((key, index) => index > 0 && key.co[0] === keys[index - 1].co[0]);
  if (repeated) {
    const message = `${quote(data_path)} has two keys at frame ${repeated.co[0]}; the curve jumps to the later one.`;
    issues.add("KEYS_REPEATED", message, { ...place, frame: repeated.co[0] }, "");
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
      const details = { ...place, pointer: `${place.pointer}/modifiers/${index}` };
      issues.add("UNSUPPORTED_FEATURE", message, details, modifier.type);
    }
  });
  return cycles;
}

function compileCurve(fcurve: FCurve, issues: IssueList, place: IssueDetails): Curve | undefined {
  const cycles = cyclesOf(fcurve, issues, place);
  const keysPlace = { ...place, pointer: `${place.pointer}/keyframe_points` };
  const keys = keysInOrder(fcurve, issues, keysPlace);
  if (keys.length > 0) return packCurve(keys, fcurve.extrapolation, cycles);
  issues.add("CURVE_IGNORED", `The curve ${quote(fcurve.data_path)} has no keys.`, keysPlace, "empty");
  return undefined;
}

function frameRange({ fcurves }: DocumentAction): { firstFrame: number; lastFrame: number } {
  let firstFrame = Infinity;
  let lastFrame = -Infinity;
  for (const { keyframe_points } of fcurves) {
    for (const { co } of keyframe_points) {
      firstFrame = Math.min(firstFrame, co[0]);
      lastFrame = Math.max(lastFrame, co[0]);
    }
  }
  return firstFrame <= lastFrame ? { firstFrame, lastFrame } : { firstFrame: 1, lastFrame: 1 };
}

/** Adds to `keyedModes` the rotation mode that each node's first rotation curve implies. */
export function compileAction(
  action: DocumentAction,
  pointer: string,
  keyable: Keyable,
  keyedModes: Map<number, RotationMode>,
): Action {
  const issues = new IssueList();
  const bySlot = new Map<number, Curve>();
  const nodes = new Set<number>();
  const settings: SettingCurve[] = [];
  action.fcurves.forEach((fcurve, index) => {
    if (fcurve.mute) return;
    const place = { pointer: `${pointer}/fcurves/${index}`, action: action.name };
    const target = new CurveResolver(keyable, fcurve, issues, {
      ...place,
      pointer: `${place.pointer}/data_path`,
    }).resolve();
    const curve = target && compileCurve(fcurve, issues, place);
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
    name: action.name,
    pointer,
    ...frameRange(action),
    nodes: Int32Array.from(nodes),
    issues: issues.toArray(),
    curves: [...bySlot.values()],
    slots: Int32Array.from(bySlot.keys()),
    settings,
  };
}
