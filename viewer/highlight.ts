// What an issue, a cause or a click points at in the model.
import type { Cause, Report } from "../schemas/report.js";
import type { Issue } from "../src/issues/issue-list.js";
import type { Model } from "./data/model.js";
import type { Pose } from "./data/source.js";

export interface Highlight {
  /** The first is the selected one. */
  readonly bones: readonly number[];
  /** The mesh that `vertices` are of, or −1. */
  readonly mesh: number;
  readonly vertices: readonly number[];
  readonly object?: string;
}

export const NO_HIGHLIGHT: Highlight = { bones: [], mesh: -1, vertices: [] };

function bonesNamed(model: Model, names: readonly unknown[]): number[] {
  const byName = new Map<unknown, number>(model.bones.map(({ name }, bone) => [name, bone]));
  return [...new Set(names)].flatMap((name) => byName.get(name) ?? []);
}

export function highlightOfIssue(model: Model, issue: Issue): Highlight {
  const mesh = model.meshes.findIndex(({ name }) => name === issue.mesh);
  const vertexCount = model.meshes[mesh]?.vertexCount ?? 0;
  const named = [issue.vertex ?? [], issue.vertices ?? []].flat();
  return {
    bones: bonesNamed(model, [issue.bone, ...(issue.bones ?? [])]),
    mesh,
    vertices: [...new Set(named)].filter((vertex) => vertex < vertexCount),
    object: issue.object,
  };
}

/** The bones that a cause names, or else the place of its issue. */
export function highlightOfCause(model: Model, { details }: Cause, issue: Issue | undefined): Highlight {
  const bones = bonesNamed(model, [details?.bones].flat());
  return bones.length > 0 || !issue ? { ...NO_HIGHLIGHT, bones } : highlightOfIssue(model, issue);
}

/** The mismatch with the largest distance. */
export const worstIssue = (issues: readonly Issue[]): Issue | undefined =>
  issues
    .filter(({ code, error }) => code.endsWith("_MISMATCH") && error !== undefined)
    .sort((a, b) => (b.error ?? 0) - (a.error ?? 0))[0];

export type Moment = Pick<Issue, "action" | "frame" | "error">;

/** Where the distance is largest. An issue names where a difference starts, and it may have grown further down. */
export function worstMoment({ issues, actions = [] }: Pick<Report, "issues" | "actions">): Moment | undefined {
  const issue = worstIssue(issues);
  const [action] = actions.filter(({ matches }) => !matches).sort((a, b) => b.error - a.error);
  if (!action || action.error <= 1.001 * (issue?.error ?? 0)) return issue;
  return { action: action.name, frame: action.worst_frame, error: action.error };
}

/** The worst mismatch in what a cause names, or else the worst of all. */
export function issueOfCause({ details }: Cause, issues: readonly Issue[]): Issue | undefined {
  const [bones, meshes] = [details?.bones, details?.meshes].map((names) => new Set<unknown>([names ?? []].flat()));
  return worstIssue(issues.filter(({ bone, mesh }) => bones.has(bone) || meshes.has(mesh))) ?? worstIssue(issues);
}

export function largestVertexError({ meshes }: Pose): number {
  let largest = -1;
  for (const { errors = [] } of meshes) for (const error of errors) largest = Math.max(largest, error);
  return largest;
}
