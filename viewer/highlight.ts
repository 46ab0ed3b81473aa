// What an issue, a cause or a click points at in the model.
import type { Cause, Report } from "../schemas/report.js";
import type { CauseCode } from "../src/core/issues/causes.js";
import type { Code } from "../src/core/issues/codes.js";
import type { Issue } from "../src/core/issues/issue-list.js";
import type { DrawnPose, Model } from "./data/source.js";
import { DIFFERENCES, errorAt, isOfTake, type Take } from "./data/takes.js";
import { worstIssue } from "./data/verdict.js";

export interface Highlight {
  /** The first is the selected one. */
  readonly bones: readonly number[];
  /** The mesh that `vertices` are of, or −1. */
  readonly mesh: number;
  readonly vertices: readonly number[];
  readonly object?: string;
  /** The distance to show in place of the vertex's own error. */
  readonly figure?: number;
}

export const NO_HIGHLIGHT: Highlight = { bones: [], mesh: -1, vertices: [] };

/** These count the vertices of a mesh as Blender shows it. */
const OF_SHOWN_MESH: readonly string[] = ["VERTICES_MISSING", "MODIFIER_MISMATCH", "MODIFIERS_NOT_APPLIED"] satisfies (
  | Code
  | CauseCode
)[];
/** These count the vertices of the form that was exported. The checks of the rig count those of the document's mesh. */
const OF_COMPARISON: readonly Code[] = [
  ...DIFFERENCES,
  "NORMAL_MISMATCH",
  "VERTICES_MISSING",
  "FACES_REVERSED",
  "SHAPE_KEY_MISSING",
  "BETWEEN_FRAMES",
];

/** Anything of a report that has a place. */
export type Reported = Issue | Cause;

const isCause = (finding: Reported): finding is Cause => !("severity" in finding);

export function highlightOf(model: Model, finding: Reported): Highlight {
  const isOwn = ({ armature }: { armature: string }): boolean => armature === (finding.armature ?? armature);
  const bonesByName = new Map<unknown, number>();
  for (const [index, bone] of model.bones.entries()) if (isOwn(bone)) bonesByName.set(bone.name, index);
  const issue = isCause(finding) ? undefined : finding;
  const names = [finding.bone, isCause(finding) ? finding.details?.bones : finding.bones].flat();

  const forms = [...model.meshes.keys()].filter(
    (at) => isOwn(model.meshes[at]) && model.meshes[at].name === finding.mesh,
  );
  const mesh = forms.at(OF_SHOWN_MESH.includes(finding.code) ? -1 : 0) ?? -1;
  const { form, vertex_count = 0 } = model.meshes[mesh] ?? {};
  // An issue that names a file counts the export's vertices, which are not drawn.
  const countsTheseVertices = !issue || OF_COMPARISON.includes(issue.code) || (form === "document" && !issue.file);
  const vertices = countsTheseVertices ? [finding.vertex ?? [], issue?.vertices ?? []].flat() : [];
  return {
    bones: [...new Set(names)].flatMap((name) => bonesByName.get(name) ?? []),
    mesh,
    vertices: [...new Set(vertices)].filter((vertex) => vertex < vertex_count),
    object: issue?.object,
    figure: finding.error,
  };
}

/** Its error is −1 if no vertex of the pose was compared. */
export function worstVertex({ meshes }: DrawnPose): { mesh: number; vertex: number; error: number } {
  let worst = { mesh: -1, vertex: -1, error: -1 };
  for (const [mesh, { errors = [] }] of meshes.entries()) {
    for (let vertex = 0; vertex < errors.length; vertex++) {
      if (errors[vertex] > worst.error) worst = { mesh, vertex, error: errors[vertex] };
    }
  }
  return worst;
}

/** With no finding chosen: the pose's worst vertex, or the take's worst bone where the bones are farther off. */
export function highlightOfPose(
  model: Model,
  { issues }: Report,
  take: Take,
  frame: number,
  pose: DrawnPose,
): Highlight {
  const { mesh, vertex, error } = worstVertex(pose);
  const issue = worstIssue(issues.filter((each) => each.severity === "error" && !each.mesh && isOfTake(each, take)));
  const ofFrame = take.summary ? errorAt(take, frame) : issue?.error;
  if (issue && ofFrame !== undefined && ofFrame > Math.max(1.01 * error, take.tolerance)) {
    const isAtItsWorst = Math.abs(ofFrame - (issue.error ?? 0)) < 1e-3 * ofFrame;
    return { ...highlightOf(model, issue), figure: isAtItsWorst ? issue.error : undefined };
  }
  return error > take.tolerance ? { bones: [], mesh, vertices: [vertex] } : NO_HIGHLIGHT;
}
