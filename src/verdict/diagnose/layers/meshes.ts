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
import { unmasked } from "../causes/shape-keys-ignored.js";
import { type Blame, type Fault, fault, leastOf, type MeshFault, meshesOf, partsOf, shifted } from "./fault.js";
import { AT_ANOTHER_OFFSET, MISPLACED, REST_MOVED, transformMissing } from "./placement.js";
import { nameWeights } from "./weights.js";

export const MESH_DIFFERS = fault(
  "MESH_DIFFERS",
  (at) => `At rest, the export has vertices of ${meshesOf(at)} in other places than Blender.`,
);

export const TARGET_DIFFERS = fault(
  "SHAPE_KEY_MISMATCH",
  (at) => `The export's morph target for ${partsOf(at)} moves ${meshesOf(at)} in another way than the shape key does.`,
);

function namePositions({ tolerances }: Pairing, mesh: MeshDifference): MeshFault[] {
  const positions = mesh.wantedPositions();
  const { count } = pointsDifference(positions, mesh.paired.mesh.positions, mesh.paired.toWorld, leastOf(tolerances));
  return count > 0 ? [{ fault: MESH_DIFFERS, mesh, mend: (given) => ({ ...given, positions }) }] : [];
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
      const mended = {
        ...target,
        group: NONE,
        offsets: { vertices, vectors: mesh.wantedOffsets(target, key, source) },
      };
      return { ...given, shapeKeys: given.shapeKeys.map((each) => (each === target ? mended : each)) };
    };
    const named: Fault = isUnmasked ? { code: "SHAPE_KEYS_IGNORED", describe: unmasked.describe } : TARGET_DIFFERS;
    return [{ fault: named, mesh, blamed: [{ kind: "shape_key", name: key.name, error }], mend }];
  });
}

/** One group's inverse bind: as found, as wanted, and as it would fit the rest pose that the export's skeleton has. */
interface Bind {
  readonly group: number;
  readonly name: string;
  readonly jointToWorld: Mat4;
  readonly found: Mat4;
  readonly wanted: Mat4;
  readonly fitting: Mat4;
}

function bindsOf({ pairing, tree, rests }: Difference, mesh: MeshDifference): Bind[] {
  const given = mesh.paired.mesh;
  const binds = pairing.exported.meshToBones(given);
  return [...(given.modifier ? given.groupBones : [])].flatMap((joint, group) => {
    const counterpart = tree.counterparts[joint];
    if (counterpart?.kind !== "bone") return [];
    const [jointToWorld, wanted] = [rests.wanted[joint], mesh.wantedBind(counterpart.index)];
    const found = given.inverseBinds?.at[group] ?? (binds.get(joint) as Mat4);
    const { name } = pairing.source.rig.skeleton.bones[counterpart.index];
    return {
      group,
      name,
      jointToWorld,
      found,
      wanted,
      fitting: product(inverseOf(rests.found[joint]), jointToWorld, wanted),
    };
  });
}

/** A skin whose binds are all off by one matrix in the world is a mesh in another place. */
function misplacement({ source, files }: Pairing, mesh: MeshDifference, offset: Mat4, pairing: Pairing): Fault {
  const own = mesh.parts[0].source;
  const isTwin = (other: Mesh): boolean => other !== own && other.entry.shared_data === own.entry.shared_data;
  if (files.format.name === "fbx" && own.entry.shared_data !== undefined && source.rig.meshes.some(isTwin)) {
    return fault(
      "SKIN_SHARED",
      (at) => `${meshesOf(at)} is a linked duplicate, and the export puts it where the skin that it shares was bound.`,
    );
  }
  if (source.carrierOf(own) !== NONE) return AT_ANOTHER_OFFSET;
  return transformMissing(pairing, source.meshToWorld(own), offset) ?? MISPLACED;
}

function nameBinds(difference: Difference, mesh: MeshDifference): MeshFault[] {
  const { pairing } = difference;
  const { tolerance } = pairing.tolerances;
  const all = bindsOf(difference, mesh);
  const apart = ({ jointToWorld }: Bind, a: Mat4, b: Mat4): number =>
    mesh.distance(product(jointToWorld, a), product(jointToWorld, b));
  const used = weightedBones(pairing.exported.rig, [mesh.paired.mesh]);
  const faultOf = (
    from: "found" | "fitting",
    to: "fitting" | "wanted",
    name: (wrong: Bind[]) => Fault,
  ): MeshFault[] => {
    const wrong = all.filter((bind) => apart(bind, bind[from], bind[to]) > leastOf(pairing.tolerances));
    if (wrong.length === 0) return [];
    const named = name(wrong.filter((bind) => apart(bind, bind[from], bind[to]) > tolerance / 2));
    const blamed = wrong.map((bind): Blame => {
      const isUsed = used.has(mesh.paired.mesh.groupBones[bind.group]);
      return { kind: "bone", name: bind.name, error: isUsed ? apart(bind, bind[from], bind[to]) : 0 };
    });
    const mend = (given: Mesh): Mesh => {
      const inverseBinds = createMatrixList(given.groupBones.length);
      inverseBinds.data.set(given.inverseBinds?.data ?? []);
      for (const bind of wrong)
        inverseBinds.at[bind.group].set(shifted(inverseBinds.at[bind.group], bind[from], bind[to]));
      return { ...given, inverseBinds };
    };
    const whole: Blame = { kind: "object", name: mesh.parts[0].source.name, error: Infinity };
    return [{ fault: named, mesh, blamed: /BIND|BONE|REST/.test(named.code) ? blamed : [whole], mend }];
  };
  const ofBinds = (wrong: Bind[]): Fault => {
    const allAre = (binds: Bind[], value: (bind: Bind) => Mat4): boolean =>
      binds.length > 0 && binds.every((bind) => apart(bind, bind.found, value(bind)) <= tolerance);
    const lacking = (what: string): Fault =>
      fault("INVERSE_BIND_MISSING", (at) => `The skin of ${meshesOf(at)} ${what}.`);
    if (wrong.length > 0 && allAre(all, () => IDENTITY))
      return lacking("has no inverse bind matrices, or they are all the identity");
    if (wrong.length > 1 && allAre(wrong, ({ fitting }) => inverseOf(fitting)))
      return lacking("holds bind matrices in place of their inverses");
    const inMesh = wrong.length > 1 ? product(inverseOf(wrong[0].fitting), wrong[0].found) : undefined;
    if (inMesh && allAre(all, ({ fitting }) => product(fitting, inMesh)))
      return misplacement(pairing, mesh, product(mesh.paired.toWorld, inMesh, inverseOf(mesh.paired.toWorld)), pairing);
    const isAnothers = (bind: Bind): boolean =>
      wrong.some((other) => apart(other, bind.found, other.fitting) <= tolerance);
    return wrong.length > 1 && wrong.every(isAnothers)
      ? fault(
          "BONE_ORDER",
          (at) => `The joints of the skin of ${meshesOf(at)} are out of order, as are ${partsOf(at)}.`,
        )
      : fault(
          "BINDS_DIFFER",
          (at) => `In ${meshesOf(at)}, the inverse bind matrix of ${partsOf(at)} does not fit its joint.`,
        );
  };
  return [...faultOf("found", "fitting", ofBinds), ...faultOf("fitting", "wanted", () => REST_MOVED)];
}

export const nameMesh = (difference: Difference, mesh: MeshDifference): MeshFault[] => [
  ...namePositions(difference.pairing, mesh),
  ...nameTargets(difference.pairing, mesh),
  ...nameBinds(difference, mesh),
  ...nameWeights(difference.pairing, mesh),
];
