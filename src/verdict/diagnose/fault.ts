// A fault is a cause in one particular form, with the words that describe it.
import type { Cause } from "../../../schemas/report.js";
import type { CauseCode } from "../../core/issues/causes.js";
import { quoteAll } from "../../core/issues/wording.js";
import type { Motion } from "../../core/model/motion.js";

/** The names of what a fault changes in the poses that were examined. Bones are those where a change starts. */
export interface Affected extends Record<"bones" | "objects" | "meshes" | "shapeKeys" | "channels", string[]> {
  readonly motions: readonly Motion[];
}

export interface Particulars {
  readonly details?: Cause["details"];
  /** In place of the registry's fix. */
  readonly fix?: string;
  /** A sentence to add to the fix. */
  readonly advice?: string;
}

export type Describe = (affected: Affected) => Particulars & { readonly message: string };

export interface Fault {
  readonly code: CauseCode;
  readonly describe: Describe;
  /** Broader causes that are true of it too. They are not reported, but an entry of `allow` for one accepts it. */
  readonly also?: readonly CauseCode[];
  /** Set if it is only another right way to export. It accounts for error, but is not named beside a real fault. */
  readonly isPermitted?: boolean;
}

/** Something that has a fault, and about how far the fault moves what it carries. */
export interface Blame {
  readonly kind: "bone" | "object" | "shape_key";
  readonly name: string;
  readonly error: number;
  /** Such as "rotation", where it is known. */
  readonly channel?: string;
}

/** For things that are named however little they move. */
export const blaming = (kind: Blame["kind"], all: readonly { name: string }[]): Blame[] =>
  all.map(({ name }) => ({ kind, name, error: Infinity }));

/** `words` has the affected actions, meshes and parts (bones, objects and shape keys) as short quoted lists. */
export type Message = (words: Record<"actions" | "meshes" | "parts" | "channels", string>) => string;

const wordsOf = ({ motions, meshes, bones, objects, shapeKeys, channels }: Affected) => {
  const names = [motions.map(({ name }) => name), meshes, [...bones, ...objects, ...shapeKeys]];
  const [actions, ofMeshes, parts] = names.map((list) => quoteAll(list, 3));
  return { actions, meshes: ofMeshes, parts, channels: `the ${channels.join(" and ")} of ${parts}` };
};

export const fault = (
  code: CauseCode,
  message: Message,
  { also, ...particulars }: Particulars & Pick<Fault, "also"> = {},
): Fault => ({ code, also, describe: (affected) => ({ message: message(wordsOf(affected)), ...particulars }) });

/** The same description, with other particulars. */
export const amended =
  (describe: Describe, more: (affected: Affected) => Particulars): Describe =>
  (affected) => ({ ...describe(affected), ...more(affected) });

export const saying =
  (message: string, details?: Cause["details"], fix?: string): Describe =>
  () => ({ message, details, fix });

const LEADS = { bones: "It starts at", objects: "It moves", meshes: "It shows in" } as const;

/** A description that goes on to name the bones, objects or meshes affected. */
export const naming =
  (what: keyof typeof LEADS, message: string, details?: Cause["details"], fix?: string): Describe =>
  ({ [what]: names }) => ({
    message: names.length > 0 ? `${message} ${LEADS[what]} ${quoteAll(names, 5)}.` : message,
    details,
    fix,
  });

const NOTHING: Affected = { motions: [], bones: [], objects: [], meshes: [], shapeKeys: [], channels: [] };

export const detailsOf = ({ describe }: Fault): Cause["details"] => describe(NOTHING).details;

/** Faults with the same key are one cause. */
export const keyOf = ({ code, describe }: Fault): string => `${code} ${JSON.stringify(describe(NOTHING))}`;
