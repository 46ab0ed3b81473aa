// From the causes' shares in each error to the causes of a report.
import type { Cause } from "../../../schemas/report.js";
import { fixFor } from "../../core/issues/causes.js";
import type { CauseShare, Explain } from "../../core/issues/explanation.js";
import { findingsOf, type Issue } from "../../core/issues/issue-list.js";
import { momentDetails } from "../../core/model/moment.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import { type Blame, type Fault, keyOf } from "./layers/fault.js";
import { leastDiagnosed } from "./mismatch.js";
import type { Affected } from "./mistakes/mistake.js";

export interface Diagnosis {
  readonly causes: Cause[];
  readonly explain: Explain;
  readonly unexplained: number;
}

/** What one cause does to one place. An error without a distance gives a share without one. */
interface PlacedShare {
  readonly fault: Fault;
  readonly blamed: readonly Blame[];
  readonly error?: number;
  readonly moment: Moment;
  readonly vertex?: number;
}

/** The causes of the error in one mesh, or in the bones, in one action, and the error that they leave. */
export interface Account {
  readonly shares: readonly PlacedShare[];
  readonly residual: number;
  readonly mesh?: string;
  readonly motion?: Motion;
}

type Occurrence = PlacedShare & { readonly account: Account };

const MOST_LISTED = 100;
const distinct = <Item>(items: readonly (Item | undefined)[]): Item[] =>
  [...new Set(items)].filter((item) => item !== undefined);

function affectedBy(occurrences: readonly Occurrence[], tolerance: number): Affected {
  const all = distinct(occurrences.map(({ blamed }) => blamed))
    .flat()
    .sort((a, b) => b.error - a.error || 0);
  // Small differences are blamed only where there is no large one.
  const blamed = all.filter(({ error }) => error > Math.min(tolerance, all[0].error / 2));
  const named = (kind: Blame["kind"]): string[] =>
    distinct(blamed.map((each) => (each.kind === kind ? each.name : undefined)));
  return {
    motions: [
      ...new Map(occurrences.flatMap(({ account: { motion } }) => (motion ? [[motion.name, motion]] : []))).values(),
    ],
    meshes: distinct(occurrences.map(({ account }) => account.mesh)),
    bones: named("bone"),
    objects: named("object"),
    shapeKeys: named("shape_key"),
    channels: distinct(blamed.map(({ channel }) => channel)),
  };
}

/** The occurrences have the largest first. */
function causeOf(occurrences: readonly Occurrence[], tolerance: number, format: string | undefined): Cause {
  const [{ fault, error, moment, vertex, account }] = occurrences;
  const affected = affectedBy(occurrences, tolerance);
  const { message, details, advice, fix = fixFor(fault.code, format) } = fault.describe(affected);
  const { motions, shapeKeys, ...names } = affected;
  const lists = Object.entries({
    actions: motions.map(({ name }) => name),
    ...names,
    shape_keys: shapeKeys,
    ...details,
  })
    .filter(([, value]) => !Array.isArray(value) || value.length > 0)
    .map(([key, value]) => [key, Array.isArray(value) ? value.slice(0, MOST_LISTED) : value]);
  const places = {
    error,
    ...(account.motion && momentDetails(moment)),
    mesh: account.mesh,
    vertex,
    bone: affected.bones[0],
  };
  return {
    code: fault.code,
    message,
    fix: advice ? `${fix} ${advice}` : fix,
    residual: occurrences.reduce((most, each) => Math.max(most, each.account.residual), 0),
    ...Object.fromEntries(Object.entries(places).filter(([, value]) => value !== undefined)),
    details: Object.fromEntries(lists),
  };
}

/** One cause for each kind of fault, the largest first. A cause's error is a vertex's, if any vertex shows it. */
export function causesOf(accounts: Iterable<Account>, tolerance: number, format?: string): Cause[] {
  const occurrences = [...accounts].flatMap((account) => account.shares.map((share) => ({ ...share, account })));
  const isOfBones = ({ account }: Occurrence): number => Number(account.mesh === undefined);
  const byKey = new Map<string, Occurrence[]>();
  for (const each of occurrences.sort((a, b) => isOfBones(a) - isOfBones(b) || (b.error ?? 0) - (a.error ?? 0))) {
    const key = keyOf(each.fault);
    byKey
      .set(key, byKey.get(key) ?? [])
      .get(key)
      ?.push(each);
  }
  const causes = [...byKey.values()]
    .map((list) => causeOf(list, tolerance, format))
    .sort((a, b) => (b.error ?? 0) - (a.error ?? 0));
  return causes.map((cause) => {
    const others = distinct(causes.map(({ code }) => code)).filter((code) => code !== cause.code);
    return others.length > 0 ? { ...cause, with: others } : cause;
  });
}

/** The causes of these accounts, then the same with each broader name in place of the narrower. */
export function explanationsOf(accounts: readonly Account[], tolerance: number): CauseShare[][] {
  const shares = accounts.flatMap((account) =>
    account.shares.map((share) => {
      const affected = affectedBy([{ ...share, account }], tolerance);
      const { bones = affected.bones } = share.fault.describe(affected).details ?? {};
      return { ...share.fault, error: share.error, bones: Array.isArray(bones) ? bones.map(String) : [] };
    }),
  );
  return [undefined, ...distinct(shares.flatMap(({ also = [] }) => also))].map((broader) =>
    shares.map(({ code, also, error, bones }) => ({
      code: broader && also?.includes(broader) ? broader : code,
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
  const all = new Set<Account>();
  let unexplained = 0;
  for (const { issue } of errors.flatMap(findingsOf)) {
    const accounts = accountsOf(issue);
    for (const account of accounts) all.add(account);
    const left =
      accounts.length > 0 ? accounts.map(({ residual }) => residual) : [isDistance(issue) ? (issue.error ?? 0) : 0];
    unexplained = Math.max(unexplained, ...left);
  }
  const explain: Explain = (issue) => {
    const accounts = accountsOf(issue);
    const isWhole =
      accounts.length > 0 &&
      accounts.every(({ shares, residual }) => shares.length > 0 && residual <= tolerances.tolerance);
    return isWhole ? explanationsOf(accounts, tolerance) : [];
  };
  return { causes: causesOf(all, tolerance, format), explain, unexplained };
}
