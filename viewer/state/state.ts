// All that the page knows, and each way in which it changes. Nothing here needs a browser or the service.
import type { RepairSummary } from "../../schemas/repair-report.js";
import type { Issue } from "../../src/core/issues/issue-list.js";
import { Refusal } from "../../src/core/issues/refusal.js";
import type { Options } from "../data/live-source.js";
import type { PoseSource } from "../data/source.js";
import type { Place } from "../data/takes.js";
import {
  canBeChecked,
  type Files,
  type HeldFile,
  type Side,
  sideOf,
  withAdded,
  withDropped,
  withoutFile,
  withRole,
} from "./files.js";

export interface Inputs {
  readonly files: Files;
  readonly options: Options;
}

/** A verdict is only ever held together with the files that it is of. */
export interface CheckedFiles extends Inputs {
  readonly source: PoseSource;
}

export interface Repaired extends CheckedFiles {
  readonly file: HeldFile;
  /** An export that Blender made anew may need no repair. */
  readonly summary?: RepairSummary;
  /** What the repair had to say beyond the verdict, such as which setting to try. */
  readonly issues: readonly Issue[];
}

/** Files that were dropped or picked, and have not been looked into yet. */
export interface Drop {
  readonly files: readonly File[];
  /** Set if they were picked for one side, to which they are then added. */
  readonly side?: Side;
}

/** `repair` mends the export. Under `rigproof view`, `export` makes a new one from the .blend file. */
export interface Remedy {
  readonly operation: "repair" | "export";
  readonly settings: Options;
}

export interface Notice {
  readonly title: string;
  readonly reason: unknown;
}

export interface State {
  /** The last check that finished. */
  readonly open?: CheckedFiles;
  /** The repair of `open`. */
  readonly repaired?: Repaired;
  readonly showsRepaired?: boolean;
  /** What will replace `open` once it has been checked. */
  readonly next?: Inputs;
  /** They are looked into one at a time, so that a later drop cannot overtake an earlier one. */
  readonly drops: readonly Drop[];
  /** The repair that was asked for. It starts again after a change of options, and ends with a change of files. */
  readonly repairing?: Remedy;
  /** The sides that `rigproof view` reads from the disk. Nothing else may take their place. */
  readonly followed?: readonly Side[];
  /** `rigproof view` has stopped, so the files on the disk are no longer known. */
  readonly isCutOff?: boolean;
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
  | { readonly type: "checked"; readonly comparison: CheckedFiles; readonly repaired?: Repaired }
  | { readonly type: "repairAsked"; readonly remedy: Remedy }
  | { readonly type: "repaired"; readonly repaired: Repaired }
  | { readonly type: "sideChosen"; readonly showsRepaired: boolean }
  | { readonly type: "failed"; readonly reason: unknown }
  | { readonly type: "unchanged" | "retried" | "cancelled" | "dismissed" | "saved" | "cutOff" }
  | { readonly type: "following"; readonly sides: readonly Side[]; readonly options: Options }
  | { readonly type: "reloaded"; readonly rigs?: Files; readonly exports?: Files; readonly notices: readonly Notice[] }
  | { readonly type: "noticed"; readonly notice: Notice }
  | { readonly type: "moved"; readonly place: Place };

export const EMPTY_STATE: State = { drops: [], notices: [] };

const NO_INPUTS: Inputs = { files: [], options: {} };

const NOTHING_TO_REPAIR: Notice = {
  title: "The repair changed nothing",
  reason: "It found no change of skin or motion that this file needs, within its settings and what is allowed.",
};

const REPAIR_DISCARDED: Notice = {
  title: "The repaired file was discarded",
  reason: "It was made from the files that were here before. Repair these ones to get a new one.",
};

const FOLLOWS_THE_DISK: Notice = {
  title: "This page follows the files on the command line",
  reason: "Save over those files, or run `rigproof view` with the others.",
};

/** What the user has given. A repaired file is not among them. */
export const inputsOf = ({ next, open }: State): Inputs => next ?? open ?? NO_INPUTS;

/** The comparison whose verdict is on the page, if there is one. */
export function shownComparison(state: State): CheckedFiles | undefined {
  if (state.next || state.drops.length > 0 || state.repairing) return undefined;
  return state.showsRepaired ? state.repaired : state.open;
}

/** The files that the page names. */
export const namedFiles = (state: State): Files => (shownComparison(state) ?? inputsOf(state)).files;

export type PageJob =
  | { readonly kind: "examine"; readonly input: Drop }
  | { readonly kind: "check"; readonly input: Inputs }
  | { readonly kind: "repair"; readonly input: Remedy; readonly of: CheckedFiles };

/** What has to be done next. It is the same job for as long as `input` is the same object. */
export function jobOf({ failure, drops, next, isReloading, repairing, open }: State): PageJob | undefined {
  if (failure !== undefined) return undefined;
  if (drops.length > 0) return { kind: "examine", input: drops[0] };
  if (next) return !isReloading && canBeChecked(next.files) ? { kind: "check", input: next } : undefined;
  return repairing && open && { kind: "repair", input: repairing, of: open };
}

const closed = (state: State): State => ({ ...state, open: undefined, repaired: undefined, showsRepaired: false });

const withNotices = (state: State, notices: readonly Notice[]): State => ({
  ...state,
  notices: [...state.notices, ...notices],
});

function withInputs(state: State, change: Partial<Inputs>): State {
  const { files, options } = { ...inputsOf(state), ...change };
  const changed = { ...state, next: { files, options }, failure: undefined };
  return files.length === 0 ? closed(changed) : changed;
}

/** Options belong to a character, so they go with its last rig. The target belongs to the project. */
function withFiles(state: State, files: Files): State {
  const held = inputsOf(state);
  const rigs = withRole(held.files, "rig");
  const keepsOptions = rigs.length === 0 || rigs.some((rig) => files.includes(rig));
  const options = keepsOptions ? held.options : { target: held.options.target };
  return withInputs({ ...state, repairing: undefined, place: undefined }, { files, options });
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

/** Files that cannot be checked have no verdict, and the last one comes back only if the user asks for it. */
function failed(state: State, reason: unknown): State {
  if (jobOf(state)?.kind !== "repair" || !isFinal(reason)) return { ...state, failure: reason };
  return withNotices(backToOpen(state), [{ title: "No better file could be made", reason }]);
}

/** With no comparison to return to, the files stay, and wait for a retry. */
function cancelled(state: State): State {
  if (state.open) return backToOpen(state);
  const stopped = { ...state, drops: [], failure: undefined };
  return jobOf(stopped) ? { ...stopped, failure: new Error("The check was cancelled.") } : stopped;
}

function examined(state: State, usable: Files, notices: readonly Notice[]): State {
  const [{ side }, ...drops] = state.drops;
  const done = withNotices({ ...state, drops }, notices);
  if (usable.length === 0) return done;
  if (usable.some((file) => state.followed?.includes(sideOf(file)))) return withNotices(done, [FOLLOWS_THE_DISK]);
  return withFiles(done, (side ? withAdded : withDropped)(inputsOf(state).files, usable));
}

/** The old verdict is of what is no longer on the disk, so there is no way back to it. */
function saved(state: State): State {
  const told = withNotices(state, state.repaired ? [REPAIR_DISCARDED] : []);
  return closed(withInputs({ ...told, isReloading: true, repairing: undefined }, {}));
}

function reloaded(state: State, { rigs, exports, notices }: Extract<Event, { type: "reloaded" }>): State {
  const kept = inputsOf(state).files.filter(({ role }) => !(role === "rig" ? rigs : exports));
  const files = [...kept, ...(rigs ?? []), ...(exports ?? [])];
  const reset = saved(state);
  const earlier = reset.notices.filter((notice) => notice === REPAIR_DISCARDED);
  return withInputs({ ...reset, isReloading: false, notices: [...earlier, ...notices] }, { files });
}

function checked(state: State, { comparison, repaired }: Extract<Event, { type: "checked" }>): State {
  const told = withNotices(state, state.repaired && !repaired ? [REPAIR_DISCARDED] : []);
  return { ...told, open: comparison, next: undefined, repaired, showsRepaired: repaired && state.showsRepaired };
}

export function nextState(state: State, event: Event): State {
  if (state.isCutOff) return state;
  switch (event.type) {
    case "dropped": {
      const notices = state.drops.length > 0 ? state.notices : [];
      return { ...state, drops: [...state.drops, event.drop], failure: undefined, notices };
    }
    case "examined":
      return examined(state, event.usable, event.notices);
    case "removed": {
      if (event.file === state.repaired?.file) return { ...state, repaired: undefined, showsRepaired: false };
      if (state.followed?.includes(sideOf(event.file))) return withNotices(state, [FOLLOWS_THE_DISK]);
      return withFiles(state, withoutFile(inputsOf(state).files, event.file));
    }
    case "optionsChanged":
      return withInputs({ ...state, notices: [] }, { options: event.options });
    case "checked":
      return checked(state, event);
    case "repairAsked":
      return shownComparison(state) ? { ...state, repairing: event.remedy, notices: [] } : state;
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
    case "following":
      return withInputs({ ...state, followed: event.sides }, { options: event.options });
    case "saved":
      return saved(state);
    case "cutOff":
      return { ...saved(state), drops: [], isCutOff: true };
    case "reloaded":
      return reloaded(state, event);
    case "noticed":
      return withNotices(state, [event.notice]);
    case "moved":
      return { ...state, place: event.place };
  }
}
