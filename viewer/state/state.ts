// All that the page knows, and each way in which it changes. Nothing here needs a browser or the service.
import type { RepairSummary } from "../../schemas/repair-report.js";
import type { Issue } from "../../src/core/issues/issue-list.js";
import { Refusal } from "../../src/core/issues/refusal.js";
import type { Options } from "../data/live-source.js";
import type { Source } from "../data/source.js";
import type { Place } from "../data/takes.js";
import { canBeChecked, type Files, type HeldFile, withFiles, withoutFile } from "./files.js";

export interface Inputs {
  readonly files: Files;
  readonly options: Options;
}

/** A verdict is only ever held together with the files that it is of. */
export interface Comparison extends Inputs {
  readonly source: Source;
}

export interface Repaired extends Comparison {
  readonly file: HeldFile;
  readonly summary: RepairSummary;
  /** What the repair had to say beyond the verdict, such as which setting to try. */
  readonly issues: readonly Issue[];
}

/** Files that were dropped or picked, and have not been looked into yet. */
export interface Drop {
  readonly files: readonly File[];
  /** Set if they were picked for one side, to which they are then added. */
  readonly role?: "rig" | "export";
}

export interface Notice {
  readonly title: string;
  readonly reason: unknown;
}

export interface State {
  /** The last check that finished. */
  readonly open?: Comparison;
  /** The repair of `open`. */
  readonly repaired?: Repaired;
  readonly showsRepaired?: boolean;
  /** What will replace `open` once it has been checked. */
  readonly next?: Inputs;
  /** They are looked into one at a time, so that a later drop cannot overtake an earlier one. */
  readonly drops: readonly Drop[];
  /** The options of the repair that is under way. */
  readonly repairing?: Options;
  /** `rigproof view` is reading a file that was saved. */
  readonly isReloading?: boolean;
  /** Why the work stopped. It goes on with a retry. */
  readonly failure?: unknown;
  readonly notices: readonly Notice[];
  /** The action and frame on show. A new verdict opens there, or without it, at its worst place. */
  readonly place?: Place;
}

export type Event =
  | { readonly type: "dropped"; readonly drop: Drop }
  | { readonly type: "examined"; readonly usable: Files; readonly notices: readonly Notice[] }
  | { readonly type: "removed"; readonly file: HeldFile }
  | { readonly type: "optionsChanged"; readonly options: Options }
  | { readonly type: "checked"; readonly comparison: Comparison }
  | { readonly type: "repairAsked"; readonly options: Options }
  | { readonly type: "repaired"; readonly repaired: Repaired }
  | { readonly type: "sideChosen"; readonly showsRepaired: boolean }
  | { readonly type: "failed"; readonly reason: unknown }
  | { readonly type: "unchanged" | "retried" | "cancelled" | "dismissed" | "saved" }
  | { readonly type: "reloaded"; readonly rigs?: Files; readonly exports?: Files; readonly notices: readonly Notice[] }
  | { readonly type: "noticed"; readonly notice: Notice }
  | { readonly type: "moved"; readonly place: Place };

export const EMPTY_STATE: State = { drops: [], notices: [] };

const NO_INPUTS: Inputs = { files: [], options: {} };

const NOTHING_TO_REPAIR: Notice = {
  title: "The repair changed nothing",
  reason: "It found no change of skin or motion that this file needs, within its settings and what is allowed.",
};

/** What the user has given. A repaired file is not among them. */
export const inputsOf = ({ next, open }: State): Inputs => next ?? open ?? NO_INPUTS;

/** The comparison whose verdict is on the page, if there is one. */
export function shownComparison(state: State): Comparison | undefined {
  if (state.next || state.drops.length > 0 || state.repairing) return undefined;
  return state.showsRepaired ? state.repaired : state.open;
}

/** The files that the page names. */
export const namedFiles = (state: State): Files => (shownComparison(state) ?? inputsOf(state)).files;

export type Job =
  | { readonly kind: "examine"; readonly input: Drop }
  | { readonly kind: "check"; readonly input: Inputs }
  | { readonly kind: "repair"; readonly input: Options; readonly of: Comparison };

/** What has to be done next. It is the same job for as long as `input` is the same object. */
export function jobOf({ failure, drops, next, isReloading, repairing, open }: State): Job | undefined {
  if (failure !== undefined) return undefined;
  if (drops.length > 0) return { kind: "examine", input: drops[0] };
  if (next) return !isReloading && canBeChecked(next.files) ? { kind: "check", input: next } : undefined;
  return repairing && open && { kind: "repair", input: repairing, of: open };
}

const closed = (state: State): State => ({ ...state, open: undefined, repaired: undefined, showsRepaired: false });

function withInputs(state: State, change: Partial<Inputs>): State {
  const { files, options } = { ...inputsOf(state), ...change };
  const changed = { ...state, next: { files, options }, repairing: undefined, failure: undefined };
  return files.length === 0 ? closed(changed) : changed;
}

const backToOpen = (state: State): State => ({
  ...state,
  next: undefined,
  drops: [],
  repairing: undefined,
  failure: undefined,
});

/** The service will refuse the same request again. Anything else, such as a lost connection, is worth a retry. */
export const isFinal = (reason: unknown): boolean =>
  reason instanceof Refusal && [400, 413, 422].includes(reason.status);

function failed(state: State, reason: unknown): State {
  if (!state.open || !isFinal(reason)) return { ...state, failure: reason };
  const title = state.repairing
    ? "The file could not be repaired"
    : "That could not be checked, so nothing has changed";
  return { ...backToOpen(state), notices: [...state.notices, { title, reason }] };
}

/** With no comparison to return to, the files stay, and wait for a retry. */
function cancelled(state: State): State {
  if (state.open) return backToOpen(state);
  const stopped = { ...state, drops: [], failure: undefined };
  return jobOf(stopped) ? { ...stopped, failure: new Error("The check was cancelled.") } : stopped;
}

function examined(state: State, usable: Files, notices: readonly Notice[]): State {
  const [drop, ...drops] = state.drops;
  const done = { ...state, drops, notices: [...state.notices, ...notices] };
  if (usable.length === 0) return done;
  const files = withFiles(inputsOf(state).files, usable, drop.role === undefined);
  return withInputs({ ...done, place: undefined }, { files });
}

function reloaded(state: State, { rigs, exports, notices }: Extract<Event, { type: "reloaded" }>): State {
  const kept = inputsOf(state).files.filter(({ role }) => !(role === "rig" ? rigs : exports));
  const files = [...kept, ...(rigs ?? []), ...(exports ?? [])];
  return closed(withInputs({ ...state, isReloading: false, notices }, { files }));
}

export function nextState(state: State, event: Event): State {
  switch (event.type) {
    case "dropped": {
      const notices = state.drops.length > 0 ? state.notices : [];
      return { ...state, drops: [...state.drops, event.drop], repairing: undefined, failure: undefined, notices };
    }
    case "examined":
      return examined(state, event.usable, event.notices);
    case "removed": {
      if (event.file === state.repaired?.file) return { ...state, repaired: undefined, showsRepaired: false };
      return withInputs({ ...state, place: undefined }, { files: withoutFile(inputsOf(state).files, event.file) });
    }
    case "optionsChanged":
      return withInputs({ ...state, notices: [] }, { options: event.options });
    case "checked":
      return { ...closed(state), open: event.comparison, next: undefined };
    case "repairAsked":
      return shownComparison(state) ? { ...state, repairing: event.options, notices: [] } : state;
    case "repaired":
      return { ...state, repairing: undefined, repaired: event.repaired, showsRepaired: true };
    case "unchanged":
      return { ...state, repairing: undefined, notices: [NOTHING_TO_REPAIR] };
    case "sideChosen":
      return { ...state, showsRepaired: event.showsRepaired && state.repaired !== undefined };
    case "failed":
      return failed(state, event.reason);
    case "retried":
      return { ...state, failure: undefined };
    case "cancelled":
      return cancelled(state);
    case "dismissed":
      return { ...state, notices: [] };
    // The old verdict is of what is no longer on the disk, so there is no way back to it.
    case "saved":
      return closed(withInputs({ ...state, isReloading: true }, {}));
    case "reloaded":
      return reloaded(state, event);
    case "noticed":
      return { ...state, isReloading: false, notices: [...state.notices, event.notice] };
    case "moved":
      return { ...state, place: event.place };
  }
}
