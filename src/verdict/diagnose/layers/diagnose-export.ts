// From an export's errors to their causes: each layer's difference is named, and each name gets its share of the error.
import type { CauseCode } from "../../../core/issues/causes.js";
import type { Code } from "../../../core/issues/codes.js";
import { findingsOf, type Issue } from "../../../core/issues/issue-list.js";
import { groupBy } from "../../../core/math/lists.js";
import { totalVertices } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { Difference } from "../../difference/difference.js";
import type { Pairing } from "../../pairing/pairing.js";
import { spreadFrames } from "../../pairing/spread.js";
import { type Account, type Diagnosis, diagnosisOf, type Share } from "../accounts.js";
import type { DiagnosisRequest } from "../diagnose.js";
import { type Blame, blaming, type Fault, keyOf } from "../fault.js";
import { leastDiagnosed, type Part, wrongParts } from "../mismatch.js";
import { type ModifierLoss, nameAtRest, nameOtherSource } from "./at-rest.js";
import { ExaminedClip } from "./clip.js";
import { nameKeys, nameTiming } from "./keys.js";
import { OF_JOINT_BINDS } from "./meshes.js";
import { constantFaults } from "./placement.js";
import { ShareMeter, Shares } from "./shares.js";

/** Its `rig` is the source as the comparison played it. */
interface Request extends Omit<DiagnosisRequest, "tolerances"> {
  readonly pairing: Pairing;
  readonly issues: readonly Issue[];
  readonly losses: readonly ModifierLoss[];
  /** False where the file holds several characters. */
  readonly isAlone: boolean;
}

/** Shares are measured on each part's and each fault's worst frame, and on others up to this many vertices in all. */
const MOST_VERTICES = 400_000;
/** Posing a node takes about as long as skinning this many vertices. */
const VERTICES_PER_NODE = 100;

const OF_LAYERS: readonly Code[] = ["POSE_MISMATCH", "VERTEX_MISMATCH", "WEIGHT_MISMATCH"];
const OF_VERTICES: readonly Code[] = ["VERTICES_MISSING", "UNPAIRED_VERTICES", "NORMAL_MISMATCH", "SHAPE_KEY_MISMATCH"];
const OF_CONTENT: readonly Code[] = [...OF_LAYERS, ...OF_VERTICES, "CLIP_SHORTER", "CLIP_LONGER"];
/** The errors that are a distance between what Blender shows and what the export does. */
const DISTANCES: readonly Code[] = [...OF_CONTENT, "OBJECT_MISMATCH", "MODIFIER_MISMATCH", "BETWEEN_FRAMES"];
const MISSING: readonly Code[] = ["MESH_MISSING", "BONE_MISSING", "SHAPE_KEY_MISSING", "ACTION_MISSING"];
const UNPAIRED: readonly Code[] = ["UNPAIRED_CLIP", "UNPAIRED_FILE", "UNPAIRED_MESH", "UNPAIRED_JOINT", "CLIP_SPLIT"];
const OF_ANOTHER_SOURCE: readonly Code[] = [
  ...OF_CONTENT,
  ...MISSING,
  ...UNPAIRED,
  "FACES_REVERSED",
  "NOTHING_COMPARED",
];
const OF_WEIGHTS: readonly CauseCode[] = ["WEIGHTS_DIFFER", "SKIN_MISSING", "BONE_ORDER"];
const OF_PLACE: readonly CauseCode[] = [
  "OBJECT_TRANSFORM_MISSING",
  "OBJECT_TRANSFORM_DOUBLED",
  "MESH_TRANSFORM_MISSING",
];
/** The comparison judges a joint together with its inverse bind, so these faults of a skin can show as a bone's. */
const OF_BINDS: readonly CauseCode[] = [...OF_JOINT_BINDS, ...OF_PLACE, "PLACEMENT_DIFFERS", "SKIN_SHARED"];

/** The shares that a part's error needs: those over the tolerance, or else the largest few that add up to it. */
function needed({ byKey, residual }: Shares, error: number, tolerance: number): Account {
  const all = [...byKey.values()].map((share) => ({ ...share, error: Math.min(share.error, error) }));
  let sum = residual;
  const shares = all
    .sort((a, b) => b.error - a.error)
    .filter((share, place) => {
      const isShort = sum < error - tolerance || (sum <= tolerance && place === 0);
      const isNeeded = share.error > (isShort ? tolerance / 30 : tolerance);
      if (isNeeded) sum += share.error;
      return isNeeded;
    });
  const faults = shares.filter(({ fault }) => !fault.isPermitted);
  // Shares are measured one at a time, so together they may fall a little short.
  const isCovered = 2 * sum >= error - tolerance && shares.length > 0;
  return { shares: faults.length > 0 ? faults : shares, residual: isCovered ? Math.min(residual, error) : error };
}

/** The account of an error that one fault answers for. */
function wholly(issue: Issue, rig: Rig, fault: Fault, given: readonly Blame[] = []): Account {
  const { error, mesh, vertex, shape_key, action = "", frame = 0 } = issue;
  const motion = rig.motions.get(action);
  const blamed = [...given, ...blaming("shape_key", shape_key ? [{ name: shape_key }] : [])];
  const moment = motion ? { motion, frame } : {};
  return { shares: [{ fault, blamed, error, moment, vertex }], residual: 0, mesh, motion };
}

/** The joints of a bone and of those below it, for all of which an error that starts at the bone stands. */
function jointsFrom({ keyables, tree, source }: Difference, name = ""): number[] {
  const { lookup, parents } = source.rig.skeleton;
  const below = new Set([lookup.find(name)]);
  for (const [bone, parent] of parents.entries()) if (below.has(parent)) below.add(bone);
  const joints = keyables.flatMap(({ kind, node }) => (kind === "bone" ? node : []));
  return joints.filter((node) => below.has(tree.counterparts[node]?.index ?? NONE));
}

/** The accounts of the wrong meshes of one clip, and of each bone at which an error starts. `most` is in vertices. */
function accountsIn(clip: ExaminedClip, parts: readonly Part[], meter: ShareMeter, request: Request, most: number) {
  const { mismatch, rig, issues } = request;
  const { difference, motion, times, suspects } = clip;
  const { tolerance } = difference.pairing.tolerances;
  const action = parts[0].motion?.name;
  const indexOf = ({ frame = 0 }: { frame?: number }): number => Math.max(0, times.indexOf(frame));
  const compared = parts[0].poses.map((pose) => indexOf(mismatch.moments[pose]));
  const [ofBones, meshParts] = [parts.find(({ mesh }) => mesh === NONE), parts.filter(({ mesh }) => mesh !== NONE)];
  const ofMeshes = new Map(meshParts.map(({ mesh }) => [rig.meshes[mesh], new Shares()]));
  const starts = (ofBones ? issues : [])
    .flatMap((each) => findingsOf(each).map(({ issue }) => issue))
    .filter((issue) => issue.code === "POSE_MISMATCH" && issue.severity === "error" && issue.action === action);
  const ofNodes = new Map(starts.map(({ bone }) => [jointsFrom(difference, bone), new Shares()]));

  const faults = suspects.flatMap((suspect) => suspect.faults).filter(({ worst }) => compared.includes(worst));
  faults.sort((a, b) => b.blamed.error - a.blamed.error);
  const cost = totalVertices([...ofMeshes.keys()]) + VERTICES_PER_NODE * difference.tree.parents.length;
  const frames = new Set([
    ...parts.map(({ worstPose }) => indexOf(mismatch.moments[worstPose])),
    ...[...groupBy(faults, ({ fault }) => fault.code).values()].map(([{ worst }]) => worst),
    ...spreadFrames(0, compared.length - 1, Math.floor(most / cost)).map((at) => compared[at]),
  ]);
  const measure = meter.measurerOf(clip);
  for (const at of new Set([...frames, ...starts.map(indexOf)]))
    measure(at, frames.has(at) ? ofMeshes : new Map(), ofNodes);

  const timing = nameTiming(clip);
  const accountOf = (shares: Shares, { worstPose, mesh }: Part, error: number): Account => {
    if (timing) shares.note(keyOf(timing), { fault: timing, blamed: [] }, error, mismatch.moments[worstPose]);
    return { ...needed(shares, error, tolerance), mesh: rig.meshes[mesh]?.name, motion };
  };
  const meshes = [...ofMeshes.values()].map((shares, at) => accountOf(shares, meshParts[at], meshParts[at].error));
  const ofSkins = meshes.flatMap(({ shares }) => shares.filter(({ fault }) => OF_BINDS.includes(fault.code)));
  const bones = [...ofNodes.values()].map((shares, at): Account & { bone?: string } => {
    const { bone, error = 0 } = starts[at];
    const account = { ...accountOf(shares, ofBones as Part, error), bone };
    if (account.residual <= tolerance || shares.residual > tolerance || ofSkins.length === 0) return account;
    const more = ofSkins.filter(({ fault }) => account.shares.every((share) => share.fault.code !== fault.code));
    return { ...account, shares: [...account.shares, ...more], residual: shares.residual };
  });
  return { action, timing, meshes, bones };
}

/** Takes the layers apart, and gives the accounts of an error. An action that has several clips has one for each. */
function accountsByLayer(request: Request): (issue: Issue) => Account[] {
  const { pairing, rig, mismatch, progress } = request;
  const wrong = wrongParts(mismatch, rig.meshes.length, pairing.tolerances.tolerance);
  const worst = new Set(wrong.map(({ worstPose }) => mismatch.moments[worstPose]));
  const tolerances = { ...pairing.tolerances, tolerance: leastDiagnosed(pairing.tolerances) };
  const difference = new Difference({ ...pairing, tolerances }, [...worst], rig);
  const meter = new ShareMeter(difference);
  const constant = wrong.length > 0 ? constantFaults(difference) : new Map();
  const clips = [...groupBy(wrong, ({ motion }) => motion).values()].map((parts, done, { length }) => {
    progress?.("Looking for causes", done, length);
    const clip = new ExaminedClip(difference, mismatch.moments[parts[0].worstPose]);
    nameKeys(clip, constant);
    return accountsIn(clip, parts, meter, request, MOST_VERTICES / length);
  });
  const byAction = groupBy(clips, ({ action }) => action);

  return (issue) => {
    const { code, action, mesh, bone, shape_key } = issue;
    const own = byAction.get(action) ?? [];
    const ofMesh = (some: typeof clips) => some.flatMap(({ meshes }) => meshes.filter((each) => each.mesh === mesh));
    const whollyBy = (fault?: Fault, blamed?: readonly Blame[]) => (fault ? [wholly(issue, rig, fault, blamed)] : []);
    if (code === "VERTEX_MISMATCH") return ofMesh(own);
    if (code === "POSE_MISMATCH") return own.flatMap(({ bones }) => bones.filter((each) => each.bone === bone));
    if (code === "CLIP_SHORTER" || code === "CLIP_LONGER")
      return whollyBy(own.findLast(({ timing }) => timing)?.timing);
    if (code === "SHAPE_KEY_MISSING") {
      const isLacked = ({ fault, blamed }: Share): boolean =>
        fault.code === "SHAPE_KEYS_IGNORED" && blamed.some(({ name }) => name === shape_key);
      return whollyBy(ofMesh(clips).flatMap(({ shares }) => shares.filter(isLacked))[0]?.fault);
    }
    const ofWeights = (code === "WEIGHT_MISMATCH" ? difference.meshes : [])
      .flatMap((each) => (each.parts.some(({ source }) => source.name === mesh) ? meter.faultsOf(each) : []))
      .find(({ fault }) => OF_WEIGHTS.includes(fault.code));
    return whollyBy(ofWeights?.fault, ofWeights?.blamed);
  };
}

export function diagnoseExport(request: Request): Diagnosis {
  const { pairing, rig, issues, losses, isAlone } = request;
  const errors = issues.filter(({ severity }) => severity === "error");
  const other = isAlone && errors.length > 0 ? nameOtherSource(pairing) : undefined;
  // Corners that GoldSrc binds to another bone look like other weights, and their issue already says why.
  const isOpen = !other && !issues.some(({ code }) => code === "LINKS_IGNORED");
  const differs = errors.some(({ code }) => OF_LAYERS.includes(code));
  const ofLayers = isOpen && differs ? accountsByLayer(request) : () => [];
  const accountsOf = (issue: Issue): Account[] => {
    const fault = other ? OF_ANOTHER_SOURCE.includes(issue.code) && other : nameAtRest(pairing, losses, issue);
    return fault ? [wholly(issue, rig, fault)] : ofLayers(issue);
  };
  const isDistance = ({ code }: Issue): boolean => DISTANCES.includes(code);
  return diagnosisOf(errors, accountsOf, isDistance, pairing.tolerances, pairing.files.format.name);
}
