// Merges the explanations of all parts into the causes of a report.
import type { Cause } from "../../../schemas/report.js";
import { fixFor } from "../../core/issues/causes.js";
import type { CauseShare, Explain } from "../../core/issues/explanation.js";
import { figure, quoteAll } from "../../core/issues/wording.js";
import { momentDetails } from "../../core/model/moment.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Explanation, Share } from "./confirm.js";
import type { Part } from "./mismatch.js";
import type { Affected, Details } from "./mistakes/mistake.js";
import type { Problem } from "./problem.js";

interface Found {
  readonly problem: Problem;
  /** For each wrong part, its best explanation and then the alternatives. */
  readonly byPart: ReadonlyMap<Part, readonly Explanation[]>;
  /** The one that the report judges by. */
  readonly tolerance: number;
}

/** One form of one cause in one part. */
interface Occurrence {
  readonly share: Share;
  readonly explanation: Explanation;
}

const MOST_LISTED = 100;
const NOTHING_AFFECTED: Affected = { motions: [], bones: [], objects: [], meshes: [] };

const distinct = <Item>(items: readonly Item[]): Item[] => [...new Set(items)];
const ascending = (indices: readonly number[]): number[] => distinct(indices).sort((a, b) => a - b);

function affectedBy(occurrences: readonly Occurrence[], { rig }: Problem): Affected {
  const parts = occurrences.map(({ explanation }) => explanation.part).sort((a, b) => a.poses[0] - b.poses[0]);
  const changes = distinct(occurrences.map(({ share }) => share.changed));
  return {
    motions: distinct(parts.flatMap(({ motion }) => motion ?? [])),
    bones: ascending(changes.flatMap(({ bones }) => [...bones])).map((bone) => rig.skeleton.bones[bone].name),
    objects: ascending(changes.flatMap(({ objects }) => [...objects])).map((object) => rig.objects[object].name),
    meshes: ascending(parts.flatMap(({ mesh }) => (mesh === NONE ? [] : mesh))).map((mesh) => rig.meshes[mesh].name),
  };
}

/** One list for each form of each cause. Each list and the lists themselves have the largest share first. */
function byForm(explanations: readonly Explanation[]): Occurrence[][] {
  const occurrences = explanations.flatMap((explanation) =>
    explanation.shares.map((share) => ({ share, explanation })),
  );
  const forms = new Map<string, Occurrence[]>();
  for (const occurrence of occurrences.sort((a, b) => b.share.error - a.share.error)) {
    const { hypothesis } = occurrence.share;
    // Separate searches make separate hypotheses, and those of one form describe themselves alike.
    const key = `${hypothesis.code} ${hypothesis.describe(NOTHING_AFFECTED).message}`;
    if (!forms.has(key)) forms.set(key, []);
    forms.get(key)?.push(occurrence);
  }
  return [...forms.values()];
}

const withShortLists = (details: Details): Details =>
  Object.fromEntries(
    Object.entries(details)
      .filter(([, value]) => !Array.isArray(value) || value.length > 0)
      .map(([key, value]) => [key, Array.isArray(value) ? value.slice(0, MOST_LISTED) : value]),
  );

function causeOf(occurrences: readonly Occurrence[], companions: readonly string[], found: Found): Cause {
  const { rig, file } = found.problem;
  const [{ share, explanation }] = occurrences;
  const { code, describe } = share.hypothesis;
  const affected = affectedBy(occurrences, found.problem);
  const { message, details, advice, fix = fixFor(code, file?.format) } = describe(affected);
  const residual = occurrences.reduce((most, one) => Math.max(most, one.explanation.residual), 0);
  const left = ` That is not all: an error of up to ${figure(residual)} is left unexplained.`;
  const others = distinct(companions).filter((other) => other !== code);
  const { moment, bone, vertex } = share.place;
  const { mesh } = explanation.part;
  const { motions, meshes, bones } = affected;
  return {
    code,
    message: residual > found.tolerance ? message + left : message,
    fix: advice ? `${fix} ${advice}` : fix,
    residual,
    error: share.error,
    ...momentDetails(moment),
    ...(mesh !== NONE && { mesh: rig.meshes[mesh].name }),
    ...(vertex !== undefined && { vertex }),
    ...(bone !== undefined && { bone: rig.skeleton.bones[bone].name }),
    ...(others.length > 0 && { with: others }),
    details: withShortLists({ actions: motions.map(({ name }) => name), meshes, bones, ...details }),
  };
}

/** A sentence about the parts for which no cause was found, so that nobody takes the causes for the whole story. */
function unexplainedText({ byPart, problem: { rig } }: Found): string {
  const parts = [...byPart].flatMap(([part, explanations]) => (explanations.length > 0 ? [] : part));
  if (parts.length === 0) return "";
  const meshes = distinct(parts.flatMap(({ mesh }) => rig.meshes[mesh]?.name ?? []));
  const actions = distinct(parts.flatMap(({ motion }) => motion?.name ?? []));
  const what = [parts.some(({ mesh }) => mesh === NONE) && "the bones", quoteAll(meshes, 3)].filter(Boolean);
  const where = actions.length > 0 ? ` in ${quoteAll(actions, 3)}` : "";
  return ` No cause was found for an error of up to ${figure(parts[0].error)} in ${what.join(" and ")}${where}.`;
}

/** The causes of the best explanations, the largest share first, and then those of the alternatives. */
export function describeCauses(found: Found): Cause[] {
  const lists = [...found.byPart.values()];
  const codeOf = ([{ share }]: readonly Occurrence[]): string => share.hypothesis.code;
  const best = byForm(lists.flatMap((explanations) => explanations.slice(0, 1)));
  const causes = best.map((form) => causeOf(form, best.map(codeOf), found));
  if (causes.length > 0) causes[0].message += unexplainedText(found);
  for (const place of [1, 2]) {
    for (const form of byForm(lists.flatMap((explanations) => explanations[place] ?? []))) {
      if (causes.some(({ code }) => code === codeOf(form))) continue;
      const companions = form.flatMap(({ explanation }) => explanation.shares.map((one) => one.hypothesis.code));
      causes.push(causeOf(form, companions, found));
    }
  }
  return causes;
}

export function explainerOf({ byPart, problem, tolerance }: Found): Explain {
  const keyOf = (action: string | undefined, mesh: string | undefined): string => JSON.stringify([action, mesh]);
  const shareOf = (share: Share, explanation: Explanation): CauseShare => {
    const affected = affectedBy([{ share, explanation }], problem);
    const { bones = affected.bones } = share.hypothesis.describe(affected).details ?? {};
    return { code: share.hypothesis.code, error: share.error, bones: Array.isArray(bones) ? bones.map(String) : [] };
  };
  const byPlace = new Map<string, (readonly Explanation[])[]>();
  for (const [{ motion, mesh }, explanations] of byPart) {
    const key = keyOf(motion?.name, problem.rig.meshes[mesh]?.name);
    byPlace.set(key, [...(byPlace.get(key) ?? []), explanations.filter(({ residual }) => residual <= tolerance)]);
  }
  return ({ action, mesh }) => {
    // An action that was exported as several clips has a part for each, and each needs its explanation.
    const [first = [], ...others] = byPlace.get(keyOf(action, mesh)) ?? [];
    if (others.some((explanations) => explanations.length === 0)) return [];
    return first.map((explanation) =>
      [explanation, ...others.map(([best]) => best)].flatMap((one) => one.shares.map((share) => shareOf(share, one))),
    );
  };
}
