// Plays a rig beside what was made of it, and finds where the two are furthest apart.

import type { Report } from "../../../schemas/report.js";
import type { IssueDetails } from "../../core/issues/issue-list.js";
import { lengthText, type Unit } from "../../core/issues/lengths.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import { maxOf } from "../../core/math/lists.js";
import { IDENTITY, inverseOf, type Mat4, product } from "../../core/math/matrix.js";
import { type Mesh, totalVertices } from "../../core/model/mesh.js";
import { atMoment, momentDetails } from "../../core/model/moment.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { Evaluator } from "../evaluate/evaluator.js";
import type { Player } from "../evaluate/player.js";
import { fromOriginOf, restPose } from "../pose/rest.js";
import type { OutputSpace } from "../skin/placement.js";
import { shapeValue } from "../skin/shape-keys.js";
import { pointsDifference } from "./differences.js";
import { type Counterpart, NodeMeter } from "./node-meter.js";
import type { Tolerances } from "./tolerances.js";

/** What a rig is measured against. Its mesh `i` corresponds to the rig's mesh `i`. */
export interface Edited {
  readonly player: Player;
  /** From the rig's world to the result's. */
  readonly sourceToResult: Mat4;
  readonly nodes: readonly Counterpart[];
  /** For each mesh, whether it is linear skinning by the same weights in both rigs. The nodes then have a `box`. */
  readonly sameSkins?: readonly boolean[];
  /** True for a player that can skin only into the world. */
  readonly inWorld?: boolean;
  momentFor(moment: Moment): Moment;
}

export interface WorstPlace extends Pick<IssueDetails, "bone" | "object" | "mesh" | "vertex"> {
  readonly error: number;
  readonly moment: Moment;
}

export interface Cost extends Pick<Report, "max_error" | "compared"> {
  /** The largest error at each moment. */
  readonly errors: Float64Array;
  /** The furthest that a bone or an object came from the world's origin. */
  readonly furthest: number;
  /** Where a bone or an object, and where each mesh, is furthest off. */
  readonly ofNodes: WorstPlace;
  readonly ofMeshes: readonly WorstPlace[];
}

export const worstOf = (places: readonly WorstPlace[]): WorstPlace =>
  places.reduce((worst, place) => (place.error > worst.error ? place : worst), { error: 0, moment: {} });

/** Such as `vertex 3 of "Body" by 20 mm in "Walk" at frame 4`. */
export function describePlace({ bone, object, mesh, vertex, error, moment }: WorstPlace, unit: Unit): string {
  const what = mesh === undefined ? quote(bone ?? object ?? "") : `vertex ${vertex} of ${quote(mesh)}`;
  return `${what} by ${lengthText(error, unit)}${atMoment(moment)}`;
}

export const placeDetails = ({ moment, ...place }: WorstPlace): IssueDetails => ({
  ...place,
  ...momentDetails(moment),
});

export function finite(error: number, moment: Moment): number {
  if (Number.isFinite(error)) return error;
  return refuse("NON_FINITE", `The rig's numbers overflow${atMoment(moment)}.`, momentDetails(moment));
}

/** Past this many vertices over all poses, a pose is not skinned where its joints prove that it need not be. */
const MOST_VERTICES_SKINNED = 2e7;
/** By default, the proof must hold the vertices within this share of the tolerance. */
const NEGLIGIBLE = 0.1;

interface MeasureOptions {
  /** The distance within which a proof may take the place of skinning. */
  readonly provenWithin?: number;
  readonly progress?: Progress;
}

/** Whether both players give each of a mesh's shape keys the same value. */
function hasSameShape({ index, shapeKeys }: Mesh, source: Player, { rig, state }: Player): boolean {
  return shapeKeys.every((key, i) => {
    const other = i > 0 && rig.meshes[index].shapeKeys[i];
    return !other || Math.abs(shapeValue(key, source.state.channels) - shapeValue(other, state.channels)) < 1e-5;
  });
}

/** Plays both rigs at each moment. A bone's axes are judged at the rotation radius, as `verify` judges them. */
export function measureCost(
  source: Player,
  edited: Edited,
  moments: readonly Moment[],
  tolerances: Tolerances,
  { provenWithin = NEGLIGIBLE * tolerances.tolerance, progress }: MeasureOptions = {},
): Cost {
  const { skeleton, objects, meshes } = source.rig;
  const { player, nodes, sourceToResult, sameSkins } = edited;
  const poses = moments.length;
  const stride = Math.ceil((poses * totalVertices(meshes)) / MOST_VERTICES_SKINNED) || 1;
  // Vertices are float32, so they are compared relative to the armature's rest position.
  const fromWorld = fromOriginOf(restPose(source.rig));
  const matrices = [fromWorld, product(fromWorld, inverseOf(sourceToResult))];
  const [ourSpace, theirSpace]: OutputSpace[] = edited.inWorld ? ["world", "world"] : matrices;
  const meter = new NodeMeter(source.rig, nodes, sourceToResult, tolerances.rotationRadius);
  const bones = nodes.filter((node) => node.source < skeleton.count).length;
  const compared = { poses, bones: poses * bones, objects: poses * (nodes.length - bones), vertices: 0 };
  const ofMeshes = meshes.map(() => worstOf([]));
  let [ofNodes, largestVertex] = [worstOf([]), 0];

  const meshError = (mesh: Mesh, moment: Moment, mustSkin: boolean): number => {
    const { index, name } = mesh;
    // A vertex goes to a weighted mean of where its joints take it, so it is no further off than the worst of those.
    const isBounded =
      !mustSkin && sameSkins?.[index] && Math.max(meter.vertexBound, ofMeshes[index].error) <= provenWithin;
    if (isBounded && hasSameShape(mesh, source, player)) return meter.vertexBound;
    const [ours, theirs] = [source.skin(index, ourSpace).positions, player.skin(index, theirSpace).positions];
    const { distance, worst } = pointsDifference(ours, theirs, IDENTITY, Infinity);
    if (distance > ofMeshes[index].error) ofMeshes[index] = { error: distance, moment, mesh: name, vertex: worst };
    compared.vertices += mesh.vertexCount;
    return finite(distance, moment);
  };
  const errors = Float64Array.from(moments, (moment, at) => {
    progress?.("Measuring the result", at + 1, poses);
    source.evaluate(moment);
    player.evaluate(edited.momentFor(moment));
    const [error, node] = [finite(meter.add(source.pose, player.pose), moment), meter.worstNode];
    if (error > ofNodes.error)
      ofNodes = { error, moment, bone: skeleton.bones[node]?.name, object: objects[node - skeleton.count]?.name };
    const ofVertices = maxOf(meshes, (mesh) => meshError(mesh, moment, at % stride === 0));
    largestVertex = Math.max(largestVertex, ofVertices);
    return Math.max(error, ofVertices);
  });
  const max_error = { ...meter.largest, vertex: largestVertex };
  return { max_error, compared, errors, furthest: meter.furthest, ofNodes, ofMeshes };
}

/** A result that keeps the rig's nodes where they are in its lists, and its motions under their names. */
export function editedInPlace(result: Rig, sourceToResult: Mat4, nodes: readonly Counterpart[]): Edited {
  const momentFor = ({ motion, frame = 0 }: Moment): Moment => {
    const own = motion && result.motions.get(motion.name);
    return own ? { motion: own, frame } : {};
  };
  return { player: new Evaluator(result), sourceToResult, nodes, momentFor };
}

/** Another way of playing the same rig. Of its bones, only these are compared. */
export function playedBy(player: Player, bones: Iterable<number> = []): Edited {
  const nodes = Array.from(bones, (bone) => ({ source: bone, result: bone, sourceToResult: IDENTITY }));
  return { player, sourceToResult: IDENTITY, nodes, momentFor: (moment) => moment };
}
