// Writes the wanted vertices and inverse binds, gives a skin to a mesh that lost it, and adds joints for B-Bones.

import { bendingBones, bindMesh } from "../../assets/bake/binding.js";
import { jointsOf } from "../../assets/bake/scene.js";
import type { SkinToFit } from "../../assets/bake/skin-fit/surface.js";
import { type Influence, influencesOf, packWeights } from "../../assets/bake/weights.js";
import { counted, quote, quoteAll } from "../../core/issues/wording.js";
import { groupBy, maxOf } from "../../core/math/lists.js";
import { IDENTITY, isSameMatrix, type Mat4, product } from "../../core/math/matrix.js";
import type { Mesh } from "../../core/model/mesh.js";
import { objectNode } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { pointsDifference } from "../../runtime/compare/differences.js";
import { restPose } from "../../runtime/pose/rest.js";
import type { Difference } from "../difference/difference.js";
import type { MeshDifference } from "../difference/meshes.js";
import type { Pairing } from "../pairing/pairing.js";
import type { Mending } from "./clips.js";
import type { Draft } from "./draft.js";
import { type MeshCopy, setPositions, setSkin } from "./gltf/meshes.js";
import { addNode } from "./gltf/nodes.js";
import type { NodeGoal } from "./node-tracks.js";

/** A mesh with its skin as that now is. A rigid mesh has one joint, which is its own node. */
export interface MeshToMend extends Pick<SkinToFit, "positions" | "painted" | "current" | "isRigid"> {
  readonly difference: MeshDifference;
  readonly mesh: Mesh;
  readonly copies: readonly MeshCopy[];
  readonly joints: readonly number[];
  readonly binds: readonly Mat4[];
}

/** By the source's bone, the nodes that were added for the ends of its segments. */
type Segments = ReadonlyMap<number, readonly number[]>;

/** Gives each B-Bone that bends a joint at each end of each segment. Those rest on the bone's joint, and share its bind. */
export function addSegments({ draft, difference, clips }: Mending, goals: Map<number, NodeGoal>): Segments {
  const { pairing, source } = difference;
  const moments = clips.flatMap((clip) => clip.moments);
  const { nodes } = draft.json;
  const { skeleton } = source.rig;
  const { bound, size } = draft.settings;
  const segments = new Map<number, number[]>();
  const bending = draft.settings.segments ? bendingBones(source, moments, bound / size / 4) : [];
  for (const [bone, bendy] of bending) {
    const node = pairing.jointOf[bone] === NONE ? undefined : draft.nodeOf(pairing.jointOf[bone]);
    const goal = goals.get(node ?? NONE);
    if (node === undefined || !goal) continue;
    const ends = Array.from({ length: bendy.segments + 1 }, (_, joint) => {
      const added = addNode(nodes, `${draft.nameOf(node)}.segment${joint}`);
      const segment = { bone, joint, restToArmature: skeleton.restToArmature.at[bone] };
      goals.set(added, { ...goal, restOffset: undefined, segment });
      return added;
    });
    nodes[node].children = [...(nodes[node].children ?? []), ...ends];
    segments.set(bone, ends);
  }
  if (segments.size === 0) return segments;
  const names = [...segments.keys()].map((bone) => skeleton.bones[bone].name);
  const message = `Added ${counted([...segments.values()].flat().length, "joint")} for the segments of ${quoteAll(names, 3)}.`;
  draft.record({ kind: "segments", message, nodes: names });
  return segments;
}

/** The mesh with the skin that it should have, and how far off the inverse binds were that this replaces. */
function planSkin(draft: Draft, { pairing, rests }: Difference, difference: MeshDifference, segments: Segments) {
  const { rig } = pairing.source;
  const { mesh } = difference.paired;
  const copies = draft.copiesOf(mesh);
  const rest = restPose(rig);
  const segmented = new Map([...rig.bendyBones].filter(([bone]) => segments.has(bone)));
  const parts = difference.parts.map((part) => ({
    ...part,
    ...bindMesh(rig, part.source, rest, { isRigid: false }, segmented),
  }));
  const weighted = new Set(
    parts.flatMap(({ deformers, influences }) =>
      (influences ? jointsOf(influences) : []).map((each) => deformers[each].bone),
    ),
  );
  const isRigid = !mesh.inverseBinds && !pairing.bones.some(({ bone }) => weighted.has(bone));
  const skinJoints = mesh.inverseBinds ? [...mesh.groupBones] : isRigid ? [] : pairing.bones.map(({ joint }) => joint);
  const joints = (isRigid ? [objectNode(pairing.exported.rig.skeleton, mesh.object)] : skinJoints).map(
    (each) => draft.nodeOf(each) ?? NONE,
  );
  if (copies.length === 0 || joints.includes(NONE)) return undefined;

  const boneOf = new Map(pairing.bones.map(({ bone, joint }) => [joint, bone]));
  const bones = skinJoints.map((joint) => boneOf.get(joint));
  const given = mesh.inverseBinds?.at ?? [];
  const wanted = bones.map((bone, at) => (bone === undefined ? given[at] : difference.wantedBind(bone)));
  const error = given.reduce((worst, bind, at) => {
    const [is, should] = [bind, wanted[at]].map((each) => product(rests.wanted[skinJoints[at]], each));
    return weighted.has(bones[at] as number) ? Math.max(worst, difference.distance(is, should)) : worst;
  }, 0);
  const keepsBinds = given.length > 0 && error <= draft.settings.bound;
  const binds = isRigid ? [IDENTITY] : [...(keepsBinds ? given : wanted)];
  for (const [at, bone] of bones.entries()) {
    joints.push(...(segments.get(bone as number) ?? []));
    while (binds.length < joints.length) binds.push(binds[at]);
  }

  const { offsets, groups, values } = mesh.weights;
  const stored = (vertex: number): Influence[] =>
    mesh.inverseBinds ? influencesOf({ offsets, joints: groups, weights: values }, vertex) : [[0, 1]];
  const lists = new Array<Influence[] | undefined>(mesh.vertexCount);
  for (const { own, partners, deformers, influences } of isRigid ? [] : parts) {
    if (!influences) continue;
    const jointOf = deformers.map(({ bone, joint }) => {
      let found = joints.indexOf(segments.get(bone)?.[joint] ?? NONE);
      for (let at = bone; found < 0 && at !== NONE; at = rig.skeleton.parents[at]) found = bones.indexOf(at);
      // Exporters add a joint for the vertices that no bone moves.
      return found < 0 ? bones.indexOf(undefined) : found;
    });
    for (const [at, vertex] of own.entries()) {
      const list = influencesOf(influences, partners[at])
        .map(([deformer, weight]): Influence => [jointOf[deformer], weight])
        .filter(([joint, weight]) => joint >= 0 && weight > 0);
      if (list.length > 0) lists[vertex] = list;
    }
  }
  const painted = packWeights(mesh.vertexCount, Infinity, (vertex) => lists[vertex] ?? stored(vertex));
  const current = mesh.inverseBinds || isRigid ? packWeights(mesh.vertexCount, Infinity, stored) : undefined;
  const change = given.length === 0 ? "added" : keepsBinds ? joints.length > given.length && "extended" : "rebound";
  const kind = !isRigid && change;
  return { difference, mesh, copies, joints, binds, painted, current, isRigid, positions: mesh.positions, kind, error };
}

type SkinPlan = NonNullable<ReturnType<typeof planSkin>>;

const SKIN_CHANGES = {
  added: ["skin", "Added a skin for"],
  rebound: ["inverse_binds", "Corrected the inverse bind matrices of"],
  extended: ["skin", "Listed the added joints in the skin of"],
} as const;

/** Meshes that shared a skin go on sharing it, if they want the same of it. */
function writeSkins(draft: Draft, plans: readonly SkinPlan[]): void {
  const isAlike = (a: SkinPlan, b: SkinPlan): boolean =>
    a.copies[0].skin === b.copies[0].skin &&
    String(a.joints) === String(b.joints) &&
    a.binds.every((bind, at) => isSameMatrix(bind, b.binds[at], 1e-6));
  for (const [first, alike] of groupBy(plans, (plan) => plans.find((other) => isAlike(other, plan)) as SkinPlan)) {
    const copies = alike.flatMap((plan) => plan.copies);
    for (const [file, inFile] of groupBy(copies, (copy) => copy.file)) {
      const users = inFile.map(({ node }) => node);
      setSkin(file, users, draft.nodesIn(file, first.joints), first.binds);
    }
  }
}

function mendPositions(draft: Draft, { tolerances }: Pairing, plan: SkinPlan): void {
  const { mesh, toWorld } = plan.difference.paired;
  const wanted = plan.difference.wantedPositions();
  const { distance, count } = pointsDifference(wanted, mesh.positions, toWorld, tolerances.tolerance);
  if (count === 0) return;
  plan.positions = wanted;
  for (const copy of plan.copies) setPositions(copy, wanted);
  const message = `Moved ${counted(count, "vertex", "vertices")} of ${quote(mesh.name)} to where the source has them at rest.`;
  draft.record({ kind: "positions", message, meshes: [mesh.name], error_before: distance, error_after: 0 });
}

/** Gives the meshes that can be edited. */
export function mendSkins({ draft, difference }: Mending, segments: Segments): MeshToMend[] {
  const plans = difference.meshes.flatMap((mesh) => planSkin(draft, difference, mesh, segments) ?? []);
  for (const plan of plans) mendPositions(draft, difference.pairing, plan);
  for (const [name, [kind, verb]] of Object.entries(SKIN_CHANGES)) {
    const changed = plans.filter((plan) => plan.kind === name);
    if (changed.length === 0) continue;
    writeSkins(draft, changed);
    const meshes = changed.map(({ mesh }) => mesh.name);
    const errors = name === "rebound" && { error_before: maxOf(changed, ({ error }) => error), error_after: 0 };
    draft.record({ kind, message: `${verb} ${quoteAll(meshes, 3)}.`, meshes, ...errors });
  }
  return plans;
}
