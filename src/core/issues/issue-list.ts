import type { Severity } from "./code-entry.js";
import { CODES, type Code } from "./codes.js";

export interface Issue {
  code: Code;
  severity: Severity;
  message: string;
  /** What to do about it, for this file. Without it, an error gets the fix of its causes, or of its code. */
  fix?: string;
  /** The codes of the causes that together explain all of it. */
  causes?: string[];
  /** A JSON pointer into the request's document. */
  pointer?: string;
  /** The part or file that the issue is in, where a request has several. */
  file?: string;
  line?: number;
  armature?: string;
  bone?: string;
  bones?: string[];
  object?: string;
  mesh?: string;
  shape_key?: string;
  vertex?: number;
  vertices?: number[];
  action?: string;
  frame?: number;
  error?: number;
  tolerance?: number;
  count?: number;
  /** The narrowest entry of `allow` that accepts this error, or the one that did. */
  allow?: string;
}

/** What `allow` accepts or does not: an issue may stand for many findings, and an entry may fit only some. */
export interface Finding {
  readonly issue: Issue;
  /** An entry with any one of these names applies to it. The first is the narrowest. */
  readonly names: readonly string[];
}

/** A symbol is copied when an issue is spread into another, and is left out of JSON and CBOR. */
const FINDINGS = Symbol("findings");
type MergedIssue = Issue & { [FINDINGS]?: readonly Finding[] };

export interface IssueDetails extends Partial<Omit<Issue, "code" | "message">> {
  /**
   * The names that must each be accepted, where the other fields name only the first or the worst place.
   * Default: `bones`. With an empty list, only an entry without a name applies.
   */
  scope?: readonly string[];
}

/** The details for a field of the entry that these details point at. */
export const below = <Details extends IssueDetails>(details: Details, field: string): Details => ({
  ...details,
  pointer: `${details.pointer}/${field}`,
});

const MOST_OF_ONE_CODE = 20;
const MOST_LISTED_MEMBERS = 100;
/** Past this many, the findings of one issue lose their names. */
const MOST_NAMED_FINDINGS = 10_000;

function namesOf({ shape_key, bone, mesh, object, action, vertex, vertices, count = 1 }: Issue): string[] {
  // Unless it counts vertices, a count says that there are other places, whose names are not known.
  if (count > 1 && vertex === undefined && vertices === undefined) return [];
  return [shape_key, bone, mesh, object, action].filter((name) => name !== undefined);
}

export const findingsOf = (issue: MergedIssue): readonly Finding[] =>
  issue[FINDINGS] ?? [{ issue, names: namesOf(issue) }];

export const withoutFindings = ({ [FINDINGS]: _, ...issue }: MergedIssue): Issue => issue;

/** The one with the larger `error`, or else the first, with the count of both. */
export function merged(first: Issue, second: Issue): Issue {
  const worse = (second.error ?? 0) > (first.error ?? 0) ? second : first;
  return { ...worse, count: (first.count ?? 1) + (second.count ?? 1) };
}

/** Alike issues as one, and the worst finding for each set of names. */
class Group {
  readonly #findings = new Map<string, Finding>();

  constructor(public issue: Issue) {}

  remember({ issue, names }: Finding): void {
    const key = JSON.stringify([issue.armature, ...names]);
    const earlier = this.#findings.get(key);
    if (earlier) this.#findings.set(key, { issue: merged(earlier.issue, issue), names });
    else if (this.#findings.size < MOST_NAMED_FINDINGS || names.length === 0) this.#findings.set(key, { issue, names });
    else this.remember({ issue, names: [] });
  }

  toIssue(): MergedIssue {
    const findings = [...this.#findings.values()];
    const isEvident = findings.length === 1 && String(findings[0].names) === String(namesOf(this.issue));
    return isEvident ? this.issue : { ...this.issue, [FINDINGS]: findings };
  }
}

/** Collects findings, merging those that are alike, and stays small however many there are. */
export class IssueList {
  /** Whether some findings were only counted. */
  truncated = false;
  readonly #byKind = new Map<string, Map<string, Group>>();
  /** For each kind, its latest group, which counts the findings that there is no room for. */
  readonly #lastKeys = new Map<string, string>();

  /**
   * Findings of one code and severity with the same `alike` become one issue with a count.
   * It describes the one with the largest `error`, or else the first.
   */
  add(code: Code, message: string, details: IssueDetails = {}, alike: string = message): void {
    const issue: Issue = { code, severity: CODES[code].severity, message };
    const fields: Partial<Record<keyof Issue, unknown>> = issue;
    for (const key in details) {
      const value = details[key as keyof IssueDetails];
      if (value !== undefined && key !== "scope")
        fields[key as keyof Issue] = Array.isArray(value) ? value.slice(0, MOST_LISTED_MEMBERS) : value;
    }
    const group = this.#merge(issue, alike);
    const { [FINDINGS]: known, scope = details.bones } = details as IssueDetails & Partial<MergedIssue>;
    if (known || !scope) for (const finding of known ?? findingsOf(issue)) group.remember(finding);
    else if (scope.length === 0) group.remember({ issue, names: [] });
    else {
      const one = scope.length > 1 ? { ...issue, count: 1 } : issue;
      for (const name of scope) group.remember({ issue: one, names: [name] });
    }
  }

  #merge(issue: Issue, alike: string): Group {
    const kind = `${issue.code} ${issue.severity}`;
    const groups = this.#byKind.get(kind) ?? new Map<string, Group>();
    this.#byKind.set(kind, groups);

    const overflows = !groups.has(alike) && groups.size >= MOST_OF_ONE_CODE;
    this.truncated ||= overflows;
    const key = overflows ? (this.#lastKeys.get(kind) as string) : alike;
    if (!groups.has(key)) this.#lastKeys.set(kind, key);
    const group = groups.get(key) ?? new Group(issue);
    if (groups.has(key)) group.issue = merged(group.issue, issue);
    groups.set(key, group);
    return group;
  }

  addAll(issues: Iterable<Issue>): void {
    for (const { code, message, ...details } of issues) this.add(code, message, details);
  }

  /** Adds another list's findings, which merge with these as if they had been found here. */
  append(other: IssueList): void {
    this.truncated ||= other.truncated;
    for (const groups of other.#byKind.values()) {
      for (const [alike, group] of groups) {
        const { code, message, ...details } = group.toIssue();
        this.add(code, message, details, alike);
      }
    }
  }

  /** Errors first; otherwise in the order found. */
  toArray(): Issue[] {
    const all = [...this.#byKind.values()].flatMap((groups) => [...groups.values()].map((group) => group.toIssue()));
    const of = (severity: Severity): Issue[] => all.filter((issue) => issue.severity === severity);
    return [...of("error"), ...of("warning"), ...of("info")];
  }
}
