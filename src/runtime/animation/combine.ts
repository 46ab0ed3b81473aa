import type { Action, Curve } from "../../core/model/motion.js";

/** One action that plays them all at once, under the first one's name. Of two curves on a channel, the earlier wins. */
export function combineActions(actions: readonly Action[]): Action {
  const bySlot = new Map<number, Curve>();
  for (const { slots, curves } of actions) {
    for (const [index, slot] of slots.entries()) if (!bySlot.has(slot)) bySlot.set(slot, curves[index]);
  }
  return {
    ...actions[0],
    firstFrame: Math.min(...actions.map((action) => action.firstFrame)),
    lastFrame: Math.max(...actions.map((action) => action.lastFrame)),
    nodes: Int32Array.from(new Set(actions.flatMap((action) => [...action.nodes]))),
    issues: actions.flatMap((action) => action.issues),
    curves: [...bySlot.values()],
    slots: Int32Array.from(bySlot.keys()),
    // Settings are written in order, so the last one stays.
    settings: actions.toReversed().flatMap((action) => action.settings),
  };
}
