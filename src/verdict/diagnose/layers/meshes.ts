// Names what differs in a mesh's vertices at rest, its inverse binds and its morph targets.

import { createMatrixList, IDENTITY, inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { pointsDifference } from "../../../runtime/compare/differences.js";
import { wholeOffsets } from "../../../runtime/skin/shape-keys.js";
import type { Difference } from "../../difference/difference.js";
import type { MeshDifference } from "../../difference/meshes.js";
import { weightedBones } from "../../pairing/bind-pose.js";
import type { Pairing } from "../../pairing/pairing.js";
import { keysUnmasked } from "../causes/skinning.js";
import { type Blame, blaming, type Fault, fault } from "../fault.js";
import { leastOf } from "../mismatch.js";
import { shifted } from "./clip.js";
import { FAULTS } from "./faults.js";
import type { MeshFault } from "./mended-export.js";
import { transformMissing } from "./placement.js";
import { nameWeights } from "./weights.js";

function namePositions({ tolerances }: Pairing, mesh: MeshDifference): MeshFault[] {
  const positions = mesh.wantedPositions();
  const { count } = pointsDifference(positions, mesh.paired.mesh.positions, mesh.paired.toWorld, leastOf(tolerances));
  return count > 0 ? [{ fault: FAULTS.MESH_DIFFERS, blamed: [], mend: (given) => ({ ...given, positions }) }] : [];
}

function nameTargets({ shapeKeys, tolerances }: Pairing, mesh: MeshDifference): MeshFault[] {
  return shapeKeys.flatMap(({ exported, source, key, target, error }): MeshFault[] => {
    if (exported !== mesh.paired.mesh || !target || error <= leastOf(tolerances)) return [];
    const unlimited = key.group === NONE ? undefined : mesh.wantedOffsets(target, { ...key, group: NONE }, source);
    const isUnmasked =
      unlimited &&
      !pointsDifference(unlimited, wholeOffsets(exported, target), mesh.paired.toWorld, tolerances.tolerance).count;
    const mend = (given: Mesh): Mesh => {
      const vertices = new Uint32Array(given.vertexCount).map((_, vertex) => vertex);
      const offsets = { vertices, vectors: mesh.wantedOffsets(target, key, source) };
      const mended = { ...target, group: NONE, offsets };
      return { ...given, shapeKeys: given.shapeKeys.map((each) => (each === target ? mended : each)) };
    };
    const named: Fault = isUnmasked
      ? { code: "SHAPE_KEYS_IGNORED", describe: keysUnmasked.describe }
      : FAULTS.SHAPE_KEY_MISMATCH;
    return [{ fault: named, blamed: [{ kind: "shape_key", name: key.name, error }], mend }];
  });
}

/** One group's inverse bind: as found, as wanted, and as it would fit the rest pose that the export's skeleton has. */
interface Bind extends Record<"found" | "wanted" | "fitting", Mat4> {
  readonly group: number;
  readonly name: string;
  /** How far apart two inverse binds put the mesh. */
  apart(a: Mat4, b: Mat4): number;
}

function bindsOf({ pairing, tree, rests }: Difference, mesh: MeshDifference): Bind[] {
  const { modifier, groupBones, inverseBinds } = mesh.bound();
  return ((modifier && inverseBinds?.at) ?? []).flatMap((found, group) => {
    const joint = groupBones[group];
    const counterpart = tree.counterparts[joint];
    if (counterpart?.kind !== "bone") return [];
    const [jointToWorld, wanted] = [rests.wanted[joint], mesh.wantedBind(counterpart.index)];
    const fitting = product(inverseOf(rests.found[joint]), jointToWorld, wanted);
    const apart = (a: Mat4, b: Mat4): number => mesh.distance(product(jointToWorld, a), product(jointToWorld, b));
    return { group, name: pairing.source.rig.skeleton.bones[counterpart.index].name, found, wanted, fitting, apart };
  });
}

const lacking = (what: string): Fault => fault("INVERSE_BIND_MISSING", (at) => `The skin of ${at.meshes} ${what}.`);

/** Names inverse binds that do not fit their joints. */
function ofBinds(pairing: Pairing, { parts, paired }: MeshDifference, all: readonly Bind[]): Fault {
  const { source, files, tolerances } = pairing;
  const wrong = all.filter(({ apart, found, fitting }) => apart(found, fitting) > tolerances.tolerance / 2);
  const allAre = (binds: readonly Bind[], value: (bind: Bind) => Mat4): boolean =>
    binds.every((bind) => bind.apart(bind.found, value(bind)) <= tolerances.tolerance);
  if (wrong.length > 0 && allAre(all, () => IDENTITY))
    return lacking("has no inverse bind matrices, or they are all the identity");
  if (wrong.length < 2) return FAULTS.BINDS_DIFFER;
  if (allAre(wrong, ({ fitting }) => inverseOf(fitting)))
    return lacking("holds bind matrices in place of their inverses");
  const inMesh = product(inverseOf(wrong[0].fitting), wrong[0].found);
  if (!allAre(all, ({ fitting }) => product(fitting, inMesh))) {
    const isAnothers = ({ found }: Bind) =>
      wrong.some(({ apart, fitting }) => apart(found, fitting) <= tolerances.tolerance);
    return wrong.every(isAnothers) ? FAULTS.BONE_ORDER : FAULTS.BINDS_DIFFER;
  }

  // A skin whose binds are all off by one matrix is a mesh in another place.
  const own = parts[0].source;
  const isTwin = (other: Mesh): boolean => other !== own && other.entry.shared_data === own.entry.shared_data;
  if (files.format.name === "fbx" && own.entry.shared_data !== undefined && source.rig.meshes.some(isTwin))
    return FAULTS.SKIN_SHARED;
  if (source.carrierOf(own) !== NONE) return FAULTS.ATTACHMENT_OFFSET;
  const offset = product(paired.toWorld, inMesh, inverseOf(paired.toWorld));
  return transformMissing(pairing, source.meshToWorld(own), offset) ?? FAULTS.PLACEMENT_DIFFERS;
}

/** These blame bones. The other faults of inverse binds move the whole mesh. */
export const OF_JOINT_BINDS: readonly Fault["code"][] = [
  "REST_POSE_DIFFERS",
  "BINDS_DIFFER",
  "BONE_ORDER",
  "INVERSE_BIND_MISSING",
];

function nameBinds(difference: Difference, mesh: MeshDifference): MeshFault[] {
  const { pairing } = difference;
  const all = bindsOf(difference, mesh);
  const used = weightedBones(pairing.exported.rig, [mesh.paired.mesh]);
  const faultOf = (from: "found" | "fitting", to: "fitting" | "wanted", named: Fault): MeshFault[] => {
    const wrong = all.filter((bind) => bind.apart(bind[from], bind[to]) > leastOf(pairing.tolerances));
    const ofBones = wrong.map((bind): Blame => {
      const isUsed = used.has(mesh.paired.mesh.groupBones[bind.group]);
      return { kind: "bone", name: bind.name, error: isUsed ? bind.apart(bind[from], bind[to]) : 0 };
    });
    const mend = (given: Mesh): Mesh => {
      const inverseBinds = createMatrixList(given.groupBones.length);
      inverseBinds.data.set(given.inverseBinds?.data ?? []);
      for (const bind of wrong)
        inverseBinds.at[bind.group].set(shifted(inverseBinds.at[bind.group], bind[from], bind[to]));
      return { ...given, inverseBinds };
    };
    const blamed = OF_JOINT_BINDS.includes(named.code) ? ofBones : blaming("object", [mesh.parts[0].source]);
    return wrong.length > 0 ? [{ fault: named, blamed, mend }] : [];
  };
  return [
    ...faultOf("found", "fitting", ofBinds(pairing, mesh, all)),
    ...faultOf("fitting", "wanted", FAULTS.REST_POSE_DIFFERS),
  ];
}

export const nameMesh = (difference: Difference, mesh: MeshDifference): MeshFault[] => [
  ...namePositions(difference.pairing, mesh),
  ...nameTargets(difference.pairing, mesh),
  ...nameBinds(difference, mesh),
  ...nameWeights(difference.pairing, mesh),
];
