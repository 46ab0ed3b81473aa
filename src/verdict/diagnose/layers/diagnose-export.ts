// From an export's errors to their causes: each layer's difference is named, and each name gets its share of the error.
import type { Code } from "../../../core/issues/codes.js";
import { findingsOf, type Issue } from "../../../core/issues/issue-list.js";
import { type Mesh, totalVertices } from "../../../core/model/mesh.js";
import type { Moment, Motion } from "../../../core/model/motion.js";
import type { Progress } from "../../../core/model/progress.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { Difference } from "../../difference/difference.js";
import type { Pairing } from "../../pairing/pairing.js";
import { spreadFrames } from "../../pairing/spread.js";
import { type Account, type Diagnosis, diagnosisOf } from "../accounts.js";
import { leastDiagnosed, type Mismatch, type Part, wrongParts } from "../mismatch.js";
import { type ModifierLoss, nameAtRest, nameOtherSource } from "./at-rest.js";
import { ExaminedClip } from "./clip.js";
import { type Blame, type Fault, keyOf } from "./fault.js";
import { nameKeys, nameTiming } from "./keys.js";
import { constantFaults } from "./placement.js";
import { ShareMeter, Shares } from "./shares.js";

export interface ExportDiagnosisRequest {
  readonly pairing: Pairing;
  /** The source as the comparison played it. */
  readonly rig: Rig;
  readonly mismatch: Mismatch;
  readonly issues: readonly Issue[];
  readonly losses: readonly ModifierLoss[];
  /** False where the file holds several characters. */
  readonly isAlone: boolean;
  readonly progress?: Progress;
}

/** Shares are measured on each part's and each fault's worst frame, and on others up to this many vertices in all. */
const MOST_VERTICES = 400_000;
/** Posing a node takes about as long as skinning this many vertices. */
const VERTICES_PER_NODE = 100;

/** The errors that are a distance between what Blender shows and what the export does. */
const DISTANCES = /_MISMATCH$|^(VERTICES_MISSING|UNPAIRED_VERTICES|CLIP_SHORTER|CLIP_LONGER|BETWEEN_FRAMES)$/;
const OF_ANOTHER_SOURCE =
  /^(POSE_|VERTEX_|WEIGHT_MISMATCH|VERTICES_|UNPAIRED_|MESH_|BONE_MISSING|ACTION_|SHAPE_KEY_|CLIP_|FACES_|NORMAL_|NOTHING_)/;

/** The shares that a part's error needs: those over the tolerance, or else the largest few that add up to it. */
function needed({ byKey, residual }: Shares, error: number, tolerance: number): Pick<Account, "shares" | "residual"> {
  const all = [...byKey.values()]
    .map((share) => ({ ...share, error: Math.min(share.error, error) }))
    .sort((a, b) => b.error - a.error);
  let sum = residual;
  const shares = all.filter((share) => {
    const isNeeded =
      share.error > tolerance ||
      (sum < error - tolerance && share.error > tolerance / 30) ||
      (sum <= tolerance && share === all[0] && share.error > tolerance / 30);
    if (isNeeded) sum += share.error;
    return isNeeded;
  });
  const faults = shares.filter(({ fault }) => !fault.isPermitted);
  // Shares are measured one at a time, so together they may fall a little short.
  const isCovered = 2 * sum >= error - tolerance && shares.length > 0;
  return { shares: faults.length > 0 ? faults : shares, residual: isCovered ? Math.min(residual, error) : error };
}

class ExportDiagnosis {
  readonly #difference: Difference;
  readonly #meter: ShareMeter;
  readonly #parts: readonly Part[];
  readonly #clips = new Map<Motion | undefined, Account[]>();
  /** By action, and then by mesh or by bone. */
  readonly #ofPlaces = new Map<string, Account[]>();
  readonly #timings = new Map<string | undefined, Fault>();

  constructor(private readonly request: ExportDiagnosisRequest) {
    const { pairing, rig, mismatch } = request;
    this.#parts = wrongParts(mismatch, rig.meshes.length, pairing.tolerances.tolerance);
    const worst = new Set(this.#parts.map(({ worstPose }) => mismatch.moments[worstPose]));
    const tolerances = { ...pairing.tolerances, tolerance: leastDiagnosed(pairing.tolerances) };
    this.#difference = new Difference({ ...pairing, tolerances }, [...worst], rig);
    this.#meter = new ShareMeter(this.#difference);
  }

  run(): this {
    const { progress } = this.request;
    const motions = [...new Set(this.#parts.map(({ motion }) => motion))];
    const constant = motions.length > 0 ? constantFaults(this.#difference) : new Map();
    for (const [done, motion] of motions.entries()) {
      progress?.("Looking for causes", done, motions.length);
      const parts = this.#parts.filter((part) => part.motion === motion);
      const moment = this.request.mismatch.moments[parts[0].worstPose];
      const paired = this.#difference.clipAt(moment);
      const frames = paired ? this.#difference.framesOf(paired) : [this.#difference.frameAt(moment)];
      const clip = new ExaminedClip(this.#difference, paired, frames);
      nameKeys(clip, constant);
      this.#measure(clip, parts, MOST_VERTICES / motions.length);
    }
    return this;
  }

  #add(action: string | undefined, place: string, account: Account): void {
    const key = JSON.stringify([action, place]);
    this.#ofPlaces.set(key, [...(this.#ofPlaces.get(key) ?? []), account]);
  }

  #measure(clip: ExaminedClip, parts: readonly Part[], mostVertices: number): void {
    const { mismatch, rig, pairing } = this.request;
    const { tree, keyables } = this.#difference;
    const { tolerance } = this.#difference.pairing.tolerances;
    const sources = parts.flatMap(({ mesh }): Mesh[] => (mesh === NONE ? [] : [rig.meshes[mesh]]));
    const indexOf = (pose: number): number => Math.max(0, clip.times.indexOf(mismatch.moments[pose].frame ?? 0));
    const compared = parts[0].poses.map(indexOf);
    const largest = new Map<string, { error: number; worst: number }>();
    for (const { fault, blamed, worst } of clip.suspects.flatMap(({ faults }) => faults))
      if (blamed.error > (largest.get(fault.code)?.error ?? 0) && compared.includes(worst))
        largest.set(fault.code, { ...blamed, worst });
    const count = mostVertices / (totalVertices(sources) + VERTICES_PER_NODE * tree.parents.length);
    const frames = new Set([
      ...parts.map(({ worstPose }) => indexOf(worstPose)),
      ...[...largest.values()].map(({ worst }) => worst),
      ...spreadFrames(0, compared.length - 1, Math.floor(count)).map((at) => compared[at]),
    ]);
    const action = parts[0].motion?.name;
    const starts = this.request.issues
      .flatMap(findingsOf)
      .filter(({ issue }) => issue.code === "POSE_MISMATCH" && issue.severity === "error" && issue.action === action);
    const ofStarts = starts.map(({ issue }) => Math.max(0, clip.times.indexOf(issue.frame ?? 0)));
    const { ofMeshes, ofNodes } = this.#meter.measure(clip, sources, frames, ofStarts);
    const timing = nameTiming(clip);
    if (timing) this.#timings.set(action, timing);
    const accountOf = (
      shares: Shares,
      { error, worstPose }: Pick<Part, "error" | "worstPose">,
      mesh?: Mesh,
    ): Account => {
      if (timing) shares.note(keyOf(timing), { fault: timing, blamed: [] }, error, mismatch.moments[worstPose]);
      return { ...needed(shares, error, tolerance), mesh: mesh?.name, motion: clip.motion };
    };
    const accounts = parts.flatMap((part) => {
      const mesh = rig.meshes[part.mesh];
      return mesh ? accountOf(ofMeshes.get(mesh) as Shares, part, mesh) : [];
    });
    for (const account of accounts) this.#add(action, `mesh ${account.mesh}`, account);

    // An error that starts at a bone stands for the bones below it too.
    const ofBones = parts.find(({ mesh }) => mesh === NONE);
    for (const { issue } of ofBones ? starts : []) {
      const below = new Set([rig.skeleton.lookup.find(issue.bone ?? "")]);
      for (const [bone, parent] of rig.skeleton.parents.entries()) if (below.has(parent)) below.add(bone);
      const shares = new Shares();
      for (const { node } of keyables.filter(
        (each) => each.kind === "bone" && below.has(tree.counterparts[each.node]?.index ?? NONE),
      )) {
        const own = ofNodes.get(node) as Shares;
        shares.residual = Math.max(shares.residual, own.residual);
        for (const [key, share] of own.byKey) shares.note(key, share, share.error, share.moment);
      }
      const account = accountOf(shares, { error: issue.error ?? 0, worstPose: (ofBones as Part).worstPose });
      // The comparison judges a joint together with its inverse bind, so a fault of the skin can show as one of the bone.
      const ofSkins = accounts.flatMap((each) =>
        each.shares.filter(({ fault }) => fault.code.match(/BIND|PLACEMENT|SKIN_SHARED|TRANSFORM|REST|BONE_ORDER/)),
      );
      const isOfSkin = ofSkins.length > 0 && shares.residual <= tolerance && pairing.meshes.length > 0;
      const withSkins = {
        ...account,
        shares: [
          ...account.shares,
          ...ofSkins.filter(({ fault }) => !account.shares.some((share) => share.fault.code === fault.code)),
        ],
        residual: shares.residual,
      };
      this.#add(action, `bone ${issue.bone}`, account.residual > tolerance && isOfSkin ? withSkins : account);
    }
    this.#clips.set(clip.motion, accounts);
  }

  /** The accounts of an error. An action that was exported as several clips has one for each. */
  accountsOf(issue: Issue): Account[] {
    const { code, action, mesh, bone } = issue;
    const place = code === "VERTEX_MISMATCH" ? `mesh ${mesh}` : `bone ${bone}`;
    if (code === "VERTEX_MISMATCH" || code === "POSE_MISMATCH")
      return this.#ofPlaces.get(JSON.stringify([action, place])) ?? [];
    const faults: (Fault | undefined)[] = [];
    if (code === "CLIP_SHORTER" || code === "CLIP_LONGER") faults.push(this.#timings.get(action));
    const accounts = [...this.#clips.values()].flat().filter((account) => account.mesh === mesh);
    const isLacked = ({ fault, blamed }: Account["shares"][number]): boolean =>
      fault.code === "SHAPE_KEYS_IGNORED" && blamed.some(({ name }) => name === issue.shape_key);
    if (code === "SHAPE_KEY_MISSING") faults.push(accounts.flatMap(({ shares }) => shares).find(isLacked)?.fault);
    for (const each of code === "WEIGHT_MISMATCH" ? this.#difference.meshes : []) {
      if (!each.parts.some(({ source }) => source.name === mesh)) continue;
      const ofWeights = this.#meter
        .faultsOf(each)
        .filter(({ fault }) => /WEIGHTS_DIFFER|SKIN_MISSING|BONE_ORDER/.test(fault.code));
      if (ofWeights.length > 0) return [wholly(issue, this.request.rig, ofWeights[0].fault, ofWeights[0].blamed)];
    }
    return faults.flatMap((fault) => (fault ? wholly(issue, this.request.rig, fault) : []));
  }
}

/** The account of an error that one fault answers for. */
function wholly(
  { error, mesh, vertex, shape_key, action, frame = 0 }: Issue,
  rig: Rig,
  fault: Fault,
  blamed: readonly Blame[] = [],
): Account {
  const motion = rig.motions.get(action ?? "");
  const moment: Moment = motion ? { motion, frame } : {};
  const own: Blame[] = shape_key ? [{ kind: "shape_key", name: shape_key, error: Infinity }] : [];
  return { shares: [{ fault, blamed: [...blamed, ...own], error, moment, vertex }], residual: 0, mesh, motion };
}

const NEEDS_DIFFERENCE: readonly Code[] = ["POSE_MISMATCH", "VERTEX_MISMATCH", "WEIGHT_MISMATCH"];

export function diagnoseExport(request: ExportDiagnosisRequest): Diagnosis {
  const { pairing, rig, issues, losses, isAlone } = request;
  const errors = issues.filter(({ severity }) => severity === "error");
  const other = isAlone && errors.length > 0 ? nameOtherSource(pairing) : undefined;
  // Corners that GoldSrc binds to another bone look like other weights, and their issue already says why.
  const isOpen =
    !other &&
    errors.some(({ code }) => NEEDS_DIFFERENCE.includes(code)) &&
    !issues.some(({ code }) => code === "LINKS_IGNORED");
  const ofLayers = isOpen ? new ExportDiagnosis(request).run() : undefined;
  const accountsOf = (issue: Issue): Account[] => {
    const fault = other ? OF_ANOTHER_SOURCE.test(issue.code) && other : nameAtRest(pairing, losses, issue);
    return fault ? [wholly(issue, rig, fault)] : (ofLayers?.accountsOf(issue) ?? []);
  };
  return diagnosisOf(
    errors,
    accountsOf,
    ({ code }) => DISTANCES.test(code) && code !== "EXPECTED_MISMATCH",
    pairing.tolerances,
    pairing.files.format.name,
  );
}
