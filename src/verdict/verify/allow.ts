// Which entries of `allow` accept a finding, and which would.
import { type AllowEntry, entryText, matcherOf, parseEntry, patternOf } from "../../core/issues/allow-entry.js";
import type { Code } from "../../core/issues/codes.js";
import type { CauseShare, Explain } from "../../core/issues/explanation.js";
import { type Finding, findingsOf, type Issue } from "../../core/issues/issue-list.js";
import { amountOf, type Dimensions, inWorldUnits, METRE } from "../../core/issues/lengths.js";
import { listAt } from "../../core/math/lists.js";

/** The codes that causes can explain. */
export const MISMATCHES: readonly Code[] = ["POSE_MISMATCH", "OBJECT_MISMATCH", "VERTEX_MISMATCH"];

export interface Ruling {
  readonly isAccepted: boolean;
  /** Those that accepted the finding, or else the narrowest that are still needed. */
  readonly entries: readonly AllowEntry[];
}

/** The next number of so many digits, with room for another machine's rounding. */
export function capOver(error: number, digits = 3): number {
  const padded = error * (1 + 1e-4);
  const step = 10 ** (Math.floor(Math.log10(padded)) + 1 - digits);
  return padded > 0 ? Number((Math.ceil(padded / step) * step).toPrecision(digits)) : 0;
}

function narrowest(code: string, [name]: readonly string[], error: number | undefined, count?: number): AllowEntry {
  const cap = error !== undefined && Number.isFinite(error) ? capOver(error) : undefined;
  return { code, name: name ? patternOf(name) : undefined, cap, count };
}

/** A distance bounds a mismatch on any number of frames, but it does not bound how many vertices or faces are lost. */
const countToCap = ({ count, error, vertex, vertices }: Issue): number | undefined =>
  vertices || (error === undefined && (vertex !== undefined || count !== 1)) ? count : undefined;

/** One entry for each code and name, with the largest of their distances. Their counts add up. */
export function widestOfEach(entries: readonly AllowEntry[]): AllowEntry[] {
  const widest = new Map<string, AllowEntry>();
  for (const entry of new Set(entries)) {
    const { code, name } = entry;
    const key = entryText({ code, name });
    const earlier = widest.get(key);
    if (!earlier) widest.set(key, entry);
    else {
      const { cap } = amountOf(entry.cap ?? Infinity) > amountOf(earlier.cap ?? Infinity) ? entry : earlier;
      widest.set(key, { code, name, cap, count: entry.count && earlier.count && entry.count + earlier.count });
    }
  }
  return [...widest.values()];
}

interface Matcher {
  readonly entry: AllowEntry;
  readonly fits: (names: readonly string[]) => boolean;
  /** The entry's cap, in world units. */
  readonly cap?: number;
}

export class AllowList {
  readonly #byCode = new Map<string, Matcher[]>();

  /** An entry accepts nothing if the `errors` that it fits add up to more than its count. */
  constructor(
    allow: readonly string[] = [],
    dimensions: Dimensions = { size: 0, unit: METRE },
    errors: readonly Issue[] = [],
  ) {
    for (const entry of allow.map(parseEntry)) {
      const matches = entry.name === undefined ? undefined : matcherOf(entry.name);
      const fits = (names: readonly string[]): boolean => !matches || names.some(matches);
      const found = errors
        .filter(({ code, causes }) => code === entry.code || causes?.includes(entry.code))
        .flatMap(findingsOf)
        .reduce((sum, { issue, names }) => sum + (fits(names) ? (issue.count ?? 1) : 0), 0);
      if (found > (entry.count ?? Infinity)) continue;
      const cap = entry.cap === undefined ? undefined : inWorldUnits(entry.cap, dimensions);
      listAt(this.#byCode, entry.code).push({ entry, fits, cap });
    }
  }

  /** The first entry that fits one of the names and the error. A capped entry fits nothing that has no distance. */
  entryFor(code: string, names: readonly string[], error: number | undefined): AllowEntry | undefined {
    const isWithin = (cap?: number): boolean => cap === undefined || (error !== undefined && error <= cap);
    return this.#byCode.get(code)?.find(({ cap, fits }) => isWithin(cap) && fits(names))?.entry;
  }

  /** A mismatch is accepted by its own code, or where every cause of one full explanation is. */
  rule(code: Code, finding: Finding, explain?: Explain): Ruling {
    const { issue, names } = finding;
    const own = this.entryFor(code, names, issue.error);
    if (own) return { isAccepted: true, entries: [own] };
    // A mismatch without names stands for several places, and an explanation holds for one.
    const explanations = names.length > 0 ? (explain?.(issue) ?? []) : [];
    const rulings = explanations
      .filter((causes) => causes.length > 0)
      .map((causes) => this.#ruleOnCauses(causes, finding));
    const byCauses = rulings.find(({ isAccepted }) => isAccepted) ?? rulings.at(0);
    return byCauses ?? { isAccepted: false, entries: [narrowest(code, names, issue.error, countToCap(issue))] };
  }

  #ruleOnCauses(causes: readonly CauseShare[], { issue, names }: Finding): Ruling {
    const [used, needed]: AllowEntry[][] = [[], []];
    for (const { code, error: share, bones = [] } of causes) {
      const error = causes.length > 1 ? (share ?? issue.error) : issue.error;
      const ofPlace = this.entryFor(code, names, error);
      const ofBones = ofPlace ? [] : bones.flatMap((bone) => this.entryFor(code, [bone], error) ?? []);
      if (ofPlace) used.push(ofPlace);
      else if (bones.length > 0 && ofBones.length === bones.length) used.push(...ofBones);
      else needed.push(narrowest(code, names, error));
    }
    return { isAccepted: needed.length === 0, entries: needed.length === 0 ? used : needed };
  }
}
