// Which entries of `allow` accept a finding, and which would.
import { type AllowEntry, entryText, matcherOf, parseEntry, patternOf } from "../../core/issues/allow-entry.js";
import type { Code } from "../../core/issues/codes.js";
import type { CauseShare, Explain } from "../../core/issues/explanation.js";
import { type Finding, findingsOf, type Issue } from "../../core/issues/issue-list.js";

/** The codes that causes can explain. */
export const MISMATCHES: readonly Code[] = ["POSE_MISMATCH", "OBJECT_MISMATCH", "VERTEX_MISMATCH"];

export interface Ruling {
  readonly isAccepted: boolean;
  /** Those that accepted the finding, or else the narrowest that are still needed. */
  readonly entries: readonly AllowEntry[];
}

/** The next number of three digits, with room for another machine's rounding. */
function capOver(error: number): number {
  const padded = error * (1 + 1e-4);
  const step = 10 ** (Math.floor(Math.log10(padded)) - 2);
  return padded > 0 ? Number((Math.ceil(padded / step) * step).toPrecision(3)) : 0;
}

function narrowest(code: string, [name]: readonly string[], error: number | undefined): AllowEntry {
  const cap = error !== undefined && Number.isFinite(error) ? capOver(error) : undefined;
  return { code, name: name ? patternOf(name) : undefined, cap };
}

/** One entry for each code and name, with the largest of their caps. */
export function widestOfEach(entries: readonly AllowEntry[]): AllowEntry[] {
  const widest = new Map<string, AllowEntry>();
  for (const entry of entries) {
    const key = entryText({ ...entry, cap: undefined });
    const earlier = widest.get(key);
    if (!earlier || (entry.cap ?? Infinity) > (earlier.cap ?? Infinity)) widest.set(key, entry);
  }
  return [...widest.values()];
}

export class AllowList {
  readonly #byCode = new Map<string, { entry: AllowEntry; matches?: (name: string) => boolean }[]>();

  constructor(allow: readonly string[] = []) {
    for (const entry of allow.map(parseEntry)) {
      const ofCode = this.#byCode.get(entry.code) ?? [];
      ofCode.push({ entry, matches: entry.name === undefined ? undefined : matcherOf(entry.name) });
      this.#byCode.set(entry.code, ofCode);
    }
  }

  /** The codes and causes that have an entry, whatever its name and cap. */
  get codes(): string[] {
    return [...this.#byCode.keys()];
  }

  /** The first entry that fits one of the names and the error. A capped entry fits nothing that has no distance. */
  entryFor(code: string, names: readonly string[], error: number | undefined): AllowEntry | undefined {
    return this.#byCode.get(code)?.find(({ entry: { cap }, matches }) => {
      const isWithinCap = cap === undefined || (error !== undefined && error <= cap);
      return isWithinCap && (!matches || names.some(matches));
    })?.entry;
  }

  /** Whether there is a mismatch that no entry accepts by its own code. */
  needsCauses(issues: readonly Issue[]): boolean {
    return issues.some(
      (each) =>
        MISMATCHES.includes(each.code) &&
        findingsOf(each).some(({ issue, names }) => !this.entryFor(each.code, names, issue.error)),
    );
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
    return byCauses ?? { isAccepted: false, entries: [narrowest(code, names, issue.error)] };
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
