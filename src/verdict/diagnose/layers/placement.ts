// Names a transform by which the armature, or a mesh, is off in every pose.

import { figure, quote } from "../../../core/issues/wording.js";
import { isSingular, longestAxis } from "../../../core/math/axes.js";
import { alongY, determinant, IDENTITY, inverseOf, type Mat4, product, scaling } from "../../../core/math/matrix.js";
import { nodeOfSlot } from "../../../core/model/channels.js";
import { blenderToSystem, CLOSE, coordinateSystemOf, scaleOf } from "../../../core/model/coordinate-system.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE, meshAt } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { isConstantTrack } from "../../../runtime/animation/track.js";
import { matrixDistance } from "../../../runtime/compare/differences.js";
import type { Difference } from "../../difference/difference.js";
import type { Keyable } from "../../difference/keys.js";
import type { NodeSource } from "../../difference/nodes.js";
import type { Pairing } from "../../pairing/pairing.js";
import { amended, type Fault, fault, type Message } from "../fault.js";
import type { KeyFault } from "./clip.js";
import { FAULTS } from "./faults.js";
import { isSheared, isSplitOf } from "./shear.js";

/** A fault that a node has in every clip, and what it does to the node's matrix in its parent. */
export type ConstantFault = readonly [Fault, KeyFault["make"]];

const isSamePlace = ({ tolerances }: Pairing, a: Mat4, b: Mat4): boolean =>
  matrixDistance(a, b, longestAxis(b), tolerances.rotationRadius) <= tolerances.tolerance;

/** The faults, each with its matrix, of an offset in the world that only changes the axes and the unit. */
function otherSystem({ source, declared: given, tolerances }: Pairing, offset: Mat4): [Fault, Mat4][] {
  const toSource = blenderToSystem(source.rig.document.conventions);
  const [declared, found] = [IDENTITY, offset].map((each) =>
    coordinateSystemOf(product(blenderToSystem(given), inverseOf(toSource), each, toSource), tolerances.size / 20),
  );
  if (!declared || !found) return [];
  const factor = Number(scaleOf(offset).toPrecision(5));
  const growth = scaling(Math.abs(factor - 1) > CLOSE ? scaleOf(offset) : 1);
  const ofUnit = fault("UNIT_SCALE", () => `The export is ${figure(factor)} times the size of the rig.`, {
    advice: `To check it as it is, give meters_per_unit=${found.meters_per_unit}.`,
    details: { factor },
  });
  const message = `In the export, Blender's +X, +Y and +Z lie along ${found.axes}. It was read as ${declared.axes}.`;
  const ofAxes = fault("AXES", () => message, {
    advice: `To check it as it is, give axes=${found.axes}.`,
    details: { axes: found.axes, mirrored: determinant(offset) < 0 },
  });
  const ofGrowth: [Fault, Mat4][] = growth[0] === 1 ? [] : [[ofUnit, found.axes === declared.axes ? offset : growth]];
  return found.axes === declared.axes ? ofGrowth : [...ofGrowth, [ofAxes, product(offset, inverseOf(growth))]];
}

/** For a mesh that `offset` takes to the origin or to the armature, as if it had no transform of its own. */
export function transformMissing(pairing: Pairing, meshToWorld: Mat4, offset: Mat4): Fault | undefined {
  const places = [IDENTITY, pairing.source.armatureToWorld];
  if (!places.some((place) => isSamePlace(pairing, product(offset, meshToWorld), place))) return undefined;
  return fault("MESH_TRANSFORM_MISSING", (at) => `The export lacks the own transform of ${at.meshes}.`);
}

function ofArmature(pairing: Pairing, offset: Mat4): [Fault, Mat4][] {
  const { armatureToWorld, rig } = pairing.source;
  const system = otherSystem(pairing, offset);
  const applied = (code: Fault["code"], how: string): [Fault, Mat4][] => {
    const message = `The transform of the armature object ${quote(rig.objects[ARMATURE].name)} is ${how} the export.`;
    return [[fault(code, () => message, { also: system.length === 1 ? [system[0][0].code] : [] }), offset]];
  };
  if (isSamePlace(pairing, product(offset, armatureToWorld), IDENTITY))
    return applied("OBJECT_TRANSFORM_MISSING", "missing from");
  if (isSamePlace(pairing, offset, armatureToWorld)) return applied("OBJECT_TRANSFORM_DOUBLED", "applied twice in");
  return system.length > 0 ? system : [[FAULTS.PLACEMENT_DIFFERS, offset]];
}

/** The fault of Blender's own exporter that the file shows the signs of, if any. */
function knownFaultOf({ files: { format, generator = "" }, bones }: Pairing): string | undefined {
  if (/Blender I\/O v3\./.test(generator)) {
    return "The glTF exporter of Blender 3 misplaces such a mesh if the armature is posed when it runs: clear the pose, or use a newer Blender.";
  }
  const isTurned = bones.some(({ boneToJoint: m }) => Math.min(m[0], m[5]) < 0.9 * longestAxis(m));
  return format.name === "fbx" && generator.includes("Blender") && isTurned
    ? "Blender's FBX exporter misplaces such a mesh unless Armature > Primary Bone Axis is Y and Secondary Bone Axis is X."
    : undefined;
}

function ofAttachment(pairing: Pairing, bone: number, offset: Mat4): Fault {
  const boneToWorld = pairing.source.restToWorld(bone);
  const toHead = product(boneToWorld, alongY(-pairing.source.rig.skeleton.lengths[bone]), inverseOf(boneToWorld));
  if (isSamePlace(pairing, offset, toHead)) {
    const message: Message = (at) =>
      `The export hangs ${at.meshes} from the head of the bone, and Blender from its tail.`;
    return fault("ATTACHED_AT_HEAD", message, { also: ["ATTACHMENT_OFFSET"] });
  }
  const advice = knownFaultOf(pairing);
  return { ...FAULTS.ATTACHMENT_OFFSET, describe: amended(FAULTS.ATTACHMENT_OFFSET.describe, () => ({ advice })) };
}

function ofMesh(pairing: Pairing, mesh: Mesh, offset: Mat4): [Fault, Mat4][] {
  const { source, bones } = pairing;
  const bone = source.carrierOf(mesh);
  const own =
    bone === NONE ? transformMissing(pairing, source.meshToWorld(mesh), offset) : ofAttachment(pairing, bone, offset);
  const system = !own && bones.length === 0 ? otherSystem(pairing, offset) : [];
  return system.length > 0 ? system : [[own ?? FAULTS.PLACEMENT_DIFFERS, offset]];
}

/** Whether a node is neither below a bone's joint, nor moved by keys of its own in place of that. */
function isLoose({ tree, pairing }: Difference, node: number, bone: number): boolean {
  const own = new Set<number>();
  let above = node;
  for (; above !== NONE && tree.counterparts[above]?.kind !== "bone"; above = tree.parents[above]) own.add(above);
  const isKeyed = pairing.clips.some(
    ({ clip }) =>
      clip.kind !== "clip" || clip.tracks.some((track) => own.has(nodeOfSlot(track.slot)) && !isConstantTrack(track)),
  );
  return !isKeyed && tree.counterparts[above]?.index !== bone;
}

/** The matrix by which a node's found matrix is its wanted one times that, in at least half of the probes. */
function constantOffset({ tree, probes, pairing }: Difference, node: number): Mat4 | undefined {
  const poses = probes.map(({ pose, found }) => {
    for (const [each, local] of found.entries()) tree.found.at[each].set(local);
    const wanted = tree.want(pose)[node].slice();
    return { wanted, found: found[node], above: tree.above(node, tree.wantedWorld.at).slice() };
  });
  const usable = poses.filter(({ wanted, above }) => !isSingular(wanted) && !isSingular(above));
  const matches = (offset: Mat4): number =>
    usable.filter(({ wanted, found, above }) =>
      isSamePlace(pairing, product(above, offset, wanted), product(above, found)),
    ).length;
  const lostShear = usable.some(({ wanted, found }) => isSheared(wanted) && isSplitOf(wanted, found));
  if (lostShear || matches(IDENTITY) > 0) return undefined;
  const offsets = usable.map(({ wanted, found }) => product(found, inverseOf(wanted)));
  return offsets.find((offset) => 2 * matches(offset) >= Math.min(2 * usable.length, usable.length + 2));
}

/** The faults of each node that stands for an object, and of each joint whose rest has moved. */
export function constantFaults(difference: Difference): Map<Keyable, ConstantFault[]> {
  const { tree, rests, pairing } = difference;
  const { source } = pairing;
  let ofWhole: [Fault, Mat4][] = [];
  const faultsOf = ({ node, shapeKey }: Keyable): ConstantFault[] => {
    if (shapeKey) return [];
    const { kind, index, restOffset } = tree.counterparts[node] as NodeSource;
    if (kind === "bone") return restOffset ? [[FAULTS.REST_POSE_DIFFERS, (value) => product(restOffset, value)]] : [];
    const mesh = meshAt(source.rig, index);
    const bone = mesh ? source.carrierOf(mesh) : NONE;
    if (bone !== NONE && isLoose(difference, node, bone))
      return [[FAULTS.ATTACHMENT_LOST, (_, at, series) => series.found(at)]];

    const local = constantOffset(difference, node);
    if (!local) return [];
    const above = tree.above(node, rests.wanted);
    const offset = product(above, local, inverseOf(above));
    if (!mesh) ofWhole = ofArmature(pairing, offset);
    // A mesh beside the armature shares a fault of the whole file, such as its axes.
    const isShared = ofWhole.length > 0 && isSamePlace(pairing, product(...ofWhole.map(([, m]) => m)), offset);
    const named = !mesh || isShared ? ofWhole : ofMesh(pairing, mesh, offset);
    return named.map(([each, inWorld]) => {
      const inParent = product(inverseOf(above), inWorld, above);
      return [each, (value) => product(inParent, value)];
    });
  };
  return new Map(difference.keyables.map((keyable) => [keyable, faultsOf(keyable)]));
}
