// From the causes' shares in each error to the causes of a report.
import type { Cause } from "../../../schemas/report.js";
import { fixFor } from "../../core/issues/causes.js";
import type { CauseShare, Explain } from "../../core/issues/explanation.js";
import { findingsOf, type Issue } from "../../core/issues/issue-list.js";
import { groupBy } from "../../core/math/lists.js";
import { momentDetails } from "../../core/model/moment.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import { type Affected, type Blame, type Fault, keyOf } from "./fault.js";
import { largest, leastDiagnosed } from "./mismatch.js";

export interface Diagnosis {
  readonly causes: Cause[];
  readonly explain: Explain;
  readonly unexplained: number;
}

/** What one cause does to one place, and where that is most. An error without a distance gives a share without one. */
export interface Share {
  readonly fault: Fault;
  readonly blamed: readonly Blame[];
  readonly error?: number;
  readonly moment: Moment;
  readonly vertex?: number;
}

export type Blamed = Pick<Share, "fault" | "blamed">;

/** The causes of the error in one mesh, or in the bones, in one action, and the error that they leave. */
export interface Account {
  readonly shares: readonly Share[];
  readonly residual: number;
  readonly mesh?: string;
  readonly motion?: Motion;
}

type Occurrence = Share & Account;

const MOST_LISTED = 100;

const distinct = <Item>(items: readonly (Item | undefined)[]): Item[] =>
  [...new Set(items)].filter((item) => item !== undefined);
const occurrencesIn = (accounts: Iterable<Account>): Occurrence[] =>
  [...accounts].flatMap((account) => account.shares.map((share) => ({ ...share, ...account })));
const byError = (a: { error?: number }, b: { error?: number }): number => (b.error ?? 0) - (a.error ?? 0) || 0;

function affectedBy(occurrences: readonly Occurrence[], tolerance: number): Affected {
  const all = distinct(occurrences.map(({ blamed }) => blamed)).flat();
  // Small differences are blamed only where there is no large one.
  const blamed = all.sort(byError).filter(({ error }) => error > Math.min(tolerance, all[0].error / 2));
  const named = (kind: Blame["kind"]) => distinct(blamed.map((each) => (each.kind === kind ? each.name : undefined)));
  return {
    motions: [...new Map(occurrences.flatMap(({ motion }) => (motion ? [[motion.name, motion]] : []))).values()],
    meshes: distinct(occurrences.map(({ mesh }) => mesh)),
    bones: named("bone"),
    objects: named("object"),
    shapeKeys: named("shape_key"),
    channels: distinct(blamed.map(({ channel }) => channel)),
  };
}

/** The occurrences have the largest first. */
function causeOf(occurrences: readonly Occurrence[], tolerance: number, format: string | undefined): Cause {
  const [{ fault, error, moment, vertex, mesh, motion }] = occurrences;
  const affected = affectedBy(occurrences, tolerance);
  const { message, details, advice, fix = fixFor(fault.code, format) } = fault.describe(affected);
  const { motions, shapeKeys: shape_keys, ...names } = affected;
  const lists = Object.entries({ actions: motions.map(({ name }) => name), ...names, shape_keys, ...details })
    .filter(([, value]) => !Array.isArray(value) || value.length > 0)
    .map(([key, value]) => [key, Array.isArray(value) ? value.slice(0, MOST_LISTED) : value]);
  const places = { error, ...(motion && momentDetails(moment)), mesh, vertex, bone: affected.bones[0] };
  return {
    code: fault.code,
    message,
    fix: advice ? `${fix} ${advice}` : fix,
    residual: largest(occurrences.map(({ residual }) => residual)),
    ...Object.fromEntries(Object.entries(places).filter(([, value]) => value !== undefined)),
    details: Object.fromEntries(lists),
  };
}

/** One cause for each kind of fault, the largest first. A cause's error is a vertex's, if any vertex shows it. */
export function causesOf(accounts: Iterable<Account>, tolerance: number, format?: string): Cause[] {
  const all = occurrencesIn(accounts).sort((a, b) => Number(!a.mesh) - Number(!b.mesh) || byError(a, b));
  const causes = [...groupBy(all, ({ fault }) => keyOf(fault)).values()].map((list) =>
    causeOf(list, tolerance, format),
  );
  return causes.sort(byError).map((cause) => {
    const others = distinct(causes.map(({ code }) => code)).filter((code) => code !== cause.code);
    return others.length > 0 ? { ...cause, with: others } : cause;
  });
}

/** The causes of these accounts, then the same with each broader name in place of the narrower. */
export function explanationsOf(accounts: readonly Account[], tolerance: number): CauseShare[][] {
  const shares = occurrencesIn(accounts).map((each) => {
    const affected = affectedBy([each], tolerance);
    const { bones = affected.bones } = each.fault.describe(affected).details ?? {};
    return { ...each.fault, error: each.error, bones: Array.isArray(bones) ? bones.map(String) : [] };
  });
  return [undefined, ...distinct(shares.flatMap(({ also = [] }) => also))].map((broader) =>
    shares.map(({ code, also, error, bones }) => ({
      code: also?.find((each) => each === broader) ?? code,
      error,
      bones,
    })),
  );
}

/** `isDistance` picks the errors that count as unexplained if they have no account. */
export function diagnosisOf(
  errors: readonly Issue[],
  accountsOf: (issue: Issue) => readonly Account[],
  isDistance: (issue: Issue) => boolean,
  tolerances: Tolerances,
  format?: string,
): Diagnosis {
  const tolerance = leastDiagnosed(tolerances);
  const found = errors.flatMap(findingsOf).map(({ issue }) => ({ issue, accounts: accountsOf(issue) }));
  const all = distinct(found.flatMap(({ accounts }) => accounts));
  const without = found.filter(({ issue, accounts }) => accounts.length === 0 && isDistance(issue));
  const unexplained = largest([
    ...all.map(({ residual }) => residual),
    ...without.map(({ issue }) => issue.error ?? 0),
  ]);
  const isWhole = ({ shares, residual }: Account): boolean => shares.length > 0 && residual <= tolerances.tolerance;
  const explain: Explain = (issue) => {
    const accounts = accountsOf(issue);
    return accounts.length > 0 && accounts.every(isWhole) ? explanationsOf(accounts, tolerance) : [];
  };
  return { causes: causesOf(all, tolerance, format), explain, unexplained };
}
