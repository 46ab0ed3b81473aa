// Divides the vertices whose weights differ among the causes that reproduce them.

import { type Influence, influencesOf, packWeights } from "../../../assets/bake/weights.js";
import { fixFor } from "../../../core/issues/causes.js";
import { counted } from "../../../core/issues/wording.js";
import { createMatrixList } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { LEAST_WEIGHT } from "../../../runtime/skin/vertex-weights.js";
import { type MeshDifference, weightDistance } from "../../difference/meshes.js";
import { weightedBones } from "../../pairing/bind-pose.js";
import type { VertexPairs } from "../../pairing/meshes/pair-vertices.js";
import type { Pairing } from "../../pairing/pairing.js";
import { WEIGHT_RULES } from "../causes/weights.js";
import { type Blame, type Fault, fault, type Message } from "../fault.js";
import { entriesOf } from "../search/detector.js";
import { FAULTS } from "./faults.js";
import { type MeshFault, spareJoint } from "./mended-export.js";

interface Vertex {
  /** In the export, and in the source. */
  readonly own: number;
  readonly partner: number;
  readonly found: readonly Influence[];
  readonly wanted: readonly Influence[];
}

/** A detector's fault, and whether it gives a vertex the weights that were found. */
interface Rule {
  readonly fault: Fault;
  changes(vertex: Vertex): boolean;
  reproduces(vertex: Vertex): boolean;
}

/** Source's compiler drops weights under this, and Blender's exporters under less. */
const LIGHT = 0.05;

/** Whether a weight may have been dropped from a vertex, given the lightest that was kept. */
type MayGo = (weight: number, lightest: number, vertex: Vertex) => boolean;

/** Whether `found` is `wanted` without some weights that may go, and scaled to sum to 1 again. */
const isCut =
  (slack: number, mayGo: MayGo) =>
  (vertex: Vertex): boolean => {
    const { found, wanted } = vertex;
    const kept = wanted.filter(([bone]) => found.some(([other]) => other === bone));
    const total = kept.reduce((sum, [, weight]) => sum + weight, 0);
    const scaled = kept.map(([bone, weight]): Influence => [bone, weight / total]);
    const isAccounted = (each: Influence): boolean =>
      kept.includes(each) || mayGo(each[1], kept.at(-1)?.[1] ?? 0, vertex);
    return weightDistance(scaled, found) <= slack && wanted.every(isAccounted);
  };

function truncations(most: number, slack: number): Rule[] {
  const isCrowdedOut: MayGo = (weight, lightest, { found }) => found.length === most && weight <= lightest + slack;
  const truncated = (how: Message, details: Record<string, string | number>): Fault =>
    fault("INFLUENCES_TRUNCATED", (at) => `The export ${how(at)}.`, { details });
  const cut = (kept: string, mayGo: MayGo): Rule => ({
    fault: truncated((at) => `keeps at most ${counted(most, "weight")} a vertex in ${at.meshes}: the ${kept}`, {
      influences: most,
      kept,
    }),
    changes: ({ wanted }) => (wanted[most]?.[1] ?? 0) > LEAST_WEIGHT,
    reproduces: isCut(slack, (weight, ...more) => weight <= 10 * LEAST_WEIGHT || mayGo(weight, ...more)),
  });
  const light = (least: number): Rule => ({
    fault: truncated((at) => `drops weights under ${least} in ${at.meshes}`, { least_weight: least }),
    changes: ({ wanted }) => wanted.some(([, weight]) => weight < least),
    reproduces: isCut(slack, (weight, ...more) => weight < 1.01 * least || isCrowdedOut(weight, ...more)),
  });
  const isLater: MayGo = (_, __, { found }) => most > 1 && found.length === most;
  return [cut("largest", isCrowdedOut), cut("first", isLater), light(LEAST_WEIGHT), light(LIGHT)];
}

/** Each bone's weights are on one other bone, and no two bones' on the same. */
function otherJoints(vertices: readonly Vertex[], slack: number): Rule {
  const boundTo = new Map<number, number>();
  for (const { found, wanted } of vertices)
    if (wanted[0][1] > (wanted[1]?.[1] ?? 0) + slack && !boundTo.has(wanted[0][0]))
      boundTo.set(wanted[0][0], found[0][0]);
  const isOrder =
    new Set(boundTo.values()).size === boundTo.size && [...boundTo].filter(([a, b]) => a !== b).length > 1;
  return {
    fault: FAULTS.BONE_ORDER,
    changes: ({ wanted }) => wanted.some(([bone]) => boundTo.get(bone) !== bone),
    reproduces: ({ found, wanted }) =>
      isOrder &&
      wanted.every(([bone, weight]) =>
        found.some(([other, own]) => other === (boundTo.get(bone) ?? other) && Math.abs(own - weight) <= slack),
      ),
  };
}

const UNWEIGHTED: Rule = {
  fault: FAULTS.UNWEIGHTED_COLLAPSED,
  changes: ({ wanted }) => wanted[0][0] === NONE && wanted.length === 1,
  reproduces: (vertex) => UNWEIGHTED.changes(vertex) && vertex.found.length === 1,
};

function skinMissing({ source, exported }: Pairing, mesh: Mesh): Fault {
  const fixes = [
    weightedBones(source.rig, [mesh]).size === 0 && fixFor("ENVELOPES_IGNORED"),
    mesh.entry.skinned_by_parent &&
      "Give the mesh an Armature modifier, and set its Parent Type to Object. Exporters do not skin by the Parent Type.",
    // If another mesh has its skin, the exporter's settings are right.
    exported.rig.meshes.some(({ modifier }) => modifier) &&
      "Other meshes have their skins. Bind this one as they are: by vertex groups and an Armature modifier, as a child of the armature.",
  ];
  const fix = fixes.find((each) => typeof each === "string");
  const message: Message = (at) => `The armature deforms ${at.meshes} in Blender, and in the export it has no skin.`;
  return fault("SKIN_MISSING", message, { fix });
}

const LINEAR = { usesGroups: true, usesEnvelopes: false, preservesVolume: false, maskGroup: NONE, invertsMask: false };

/** The mesh with the wanted weights on these vertices. A bone that its skin lacks gets a group. */
function withWanted(pairing: Pairing, difference: MeshDifference, mesh: Mesh, vertices: readonly Vertex[]): Mesh {
  const joints = mesh.modifier ? [...mesh.groupBones] : [];
  const binds = mesh.modifier ? [...(mesh.inverseBinds?.at ?? [])] : [];
  const groupOf = (bone: number): number => {
    const joint = (pairing.jointOf[bone] ?? NONE) === NONE ? spareJoint(pairing, bone) : pairing.jointOf[bone];
    if (!joints.includes(joint)) binds[joints.push(joint) - 1] = difference.wantedBind(bone);
    return joints.indexOf(joint);
  };
  const lists = new Map(
    vertices.map(({ own, wanted }) => [own, wanted.map(([bone, weight]): Influence => [groupOf(bone), weight])]),
  );
  const given = { offsets: mesh.weights.offsets, joints: mesh.weights.groups, weights: mesh.weights.values };
  const stored = (vertex: number): Influence[] => (mesh.modifier ? influencesOf(given, vertex) : []);
  const packed = packWeights(mesh.vertexCount, Infinity, (vertex) => lists.get(vertex) ?? stored(vertex));
  const inverseBinds = createMatrixList(binds.length);
  for (const [group, bind] of binds.entries()) inverseBinds.at[group].set(bind);
  const weights = { offsets: packed.offsets, groups: packed.joints, values: packed.weights };
  return { ...mesh, modifier: mesh.modifier ?? LINEAR, groupBones: Int32Array.from(joints), inverseBinds, weights };
}

function blamedBones({ source, tolerances }: Pairing, vertices: readonly Vertex[]): Blame[] {
  const largest = new Map<number, number>();
  for (const { found, wanted } of vertices) {
    for (const [bone] of [...found, ...wanted]) {
      const [a, b] = [found, wanted].map((list) => list.find(([other]) => other === bone)?.[1] ?? 0);
      if (bone !== NONE) largest.set(bone, Math.max(largest.get(bone) ?? 0, Math.abs(a - b)));
    }
  }
  // A weight that only made room for another is not worth a mention.
  const error = (change: number): number => (change > LIGHT ? change * tolerances.size : change * tolerances.tolerance);
  const { bones } = source.rig.skeleton;
  return [...largest].map(([bone, change]) => ({ kind: "bone", name: bones[bone].name, error: error(change) }));
}

function ofPart(pairing: Pairing, difference: MeshDifference, part: VertexPairs): [Fault, Vertex[]][] {
  const { source, own, partners } = part;
  const { mesh } = difference.paired;
  if (!source.modifier && (!mesh.modifier || pairing.source.carrierOf(source) === NONE)) return [];
  const [foundOf, wantedOf] = [difference.foundWeights(), difference.wantedWeights(source)];
  const all = Array.from(partners, (partner, at): Vertex => {
    return { own: own[at], partner, found: foundOf(own[at]), wanted: wantedOf(partner) };
  });
  if (!mesh.modifier) return [[skinMissing(pairing, source), all]];

  const slack = 2e-5 + 3 * (pairing.files.steps?.meshes.get(mesh.name)?.weight ?? 0);
  let open = all.filter((vertex) => weightDistance(vertex.found, vertex.wanted) > slack || UNWEIGHTED.changes(vertex));
  if (open.length === 0) return [];
  const most = all.reduce((count, { found }) => Math.max(count, found.length), 0);
  const cuts = truncations(most, slack);
  const { rig } = pairing.source;
  const ofRules = entriesOf(WEIGHT_RULES).flatMap(([code, propose]) =>
    propose({ rig, motions: [] }).map((form): Rule => {
      const weightsOf = difference.wantedWeights(source, form.rig?.(rig));
      return {
        fault: { code, describe: form.describe },
        changes: ({ partner, wanted }) => weightDistance(weightsOf(partner), wanted) > slack,
        reproduces: (vertex) => cuts[0].reproduces({ ...vertex, wanted: weightsOf(vertex.partner) }),
      };
    }),
  );
  const named: [Fault, Vertex[]][] = [];
  for (const rule of [...cuts, ...ofRules, UNWEIGHTED, otherJoints(all, slack)]) {
    const { fault: each, changes, reproduces } = rule;
    if (!open.some(reproduces)) continue;
    // A rule that fits only some of the vertices that it would change fits those by chance.
    const [taken, wrong] = [new Set(named.flatMap(([, vertices]) => vertices)), new Set(open)];
    const changed = all.filter((vertex) => changes(vertex) && !taken.has(vertex));
    const shows = (vertex: Vertex): boolean =>
      wrong.has(vertex) || (cuts.includes(rule) && weightDistance(vertex.found, vertex.wanted) > 0);
    const fitting = changed.filter((vertex) => reproduces(vertex) && shows(vertex));
    if (changed.length === 0 || fitting.length < 0.75 * changed.length) continue;
    named.push([each, open.filter(reproduces)]);
    open = open.filter((vertex) => !reproduces(vertex));
  }
  return open.length > 0 ? [...named, [FAULTS.WEIGHTS_DIFFER, open]] : named;
}

export function nameWeights(pairing: Pairing, mesh: MeshDifference): MeshFault[] {
  const all = mesh.isRigid ? [] : mesh.parts.flatMap((part) => ofPart(pairing, mesh, part));
  return all.map(([named, vertices]) => ({
    fault: named,
    blamed: named === FAULTS.WEIGHTS_DIFFER || named === FAULTS.BONE_ORDER ? blamedBones(pairing, vertices) : [],
    mend: (given) => withWanted(pairing, mesh, given, vertices),
  }));
}
