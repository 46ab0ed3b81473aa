// From a document's `expected` poses to references.
import type { ExpectedBone, ExpectedPose } from "../../../../schemas/expected.js";
import { BONE_OUTPUTS } from "../../../../schemas/options.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { fromRows, type Mat4 } from "../../../core/math/matrix.js";
import { momentKey } from "../../../core/model/moment.js";
import type { Motion } from "../../../core/model/motion.js";
import type { Reference, ReferenceBone, ReferenceMesh, ReferenceObject } from "../../../core/model/reference.js";
import type { Rig, Unmodelled } from "../../../core/model/rig.js";
import { AMBIGUOUS, NONE, type Skeleton } from "../../../core/model/skeleton.js";
import type { KeyableParts } from "./curve-targets.js";

/** What the parts of one expected pose are resolved with. `pointer` is the pose's. */
interface Resolving extends KeyableParts {
  readonly pointer: string;
  readonly issues: IssueList;
}

function momentOf({ action, frame }: ExpectedPose, motions: Rig["motions"], { pointer, issues }: Resolving) {
  if (action === undefined && (frame === undefined || motions.size === 0)) return { frame };
  const motion = action !== undefined ? motions.get(action) : motions.size === 1 ? [...motions.values()][0] : undefined;
  if (motion) return { motion, frame: frame ?? motion.firstFrame };
  const cause = action === undefined ? "has a frame but no action" : `is of the action ${quote(action)}`;
  const message = `An expected pose ${cause}, and was not compared. The document has: ${quoteAll([...motions.keys()]) || "none"}.`;
  issues.add("UNKNOWN_REFERENCE", message, { pointer: `${pointer}/action` });
  return undefined;
}

/** `inPlace` is the bone that has this entry's place in a whole reply, which tells repeated names apart. */
function findBone({ id, name }: ExpectedBone, inPlace: number, { skeleton, pointer, issues }: Resolving): number {
  const reference = id ?? name;
  if (reference === undefined) {
    issues.add("INVALID_FIELD", "An expected bone needs a name or an id.", { pointer });
    return NONE;
  }
  if (skeleton.lookup.find(reference) === AMBIGUOUS && skeleton.bones[inPlace]?.name === name) return inPlace;
  const bone = skeleton.lookup.resolve(reference, issues, "UNKNOWN_REFERENCE", "An expected bone", { pointer });
  const own = skeleton.bones[bone]?.name;
  if (own !== undefined && typeof name === "string" && name !== own) {
    const message = `An expected bone is named ${quote(name)}, but its id ${id} is that of ${quote(own)}. The id was used.`;
    issues.add("FIELD_IGNORED", message, { pointer: `${pointer}/name`, bone: own }, "expected name");
  }
  return bone;
}

function bonesOf({ bones: entries = [] }: ExpectedPose, resolving: Resolving): ReferenceBone[] {
  const { count, inDocumentOrder } = resolving.skeleton;
  const bones = entries.flatMap((entry, position) => {
    const pointer = `${resolving.pointer}/bones/${position}`;
    const bone = findBone(entry, entries.length === count ? inDocumentOrder[position] : NONE, {
      ...resolving,
      pointer,
    });
    return BONE_OUTPUTS.flatMap((output): ReferenceBone[] => {
      const given = entry[output];
      if (!given || bone === NONE) return [];
      return [{ bone, output, value: given.length === 4 ? fromRows(given) : new Float64Array(given), pointer }];
    });
  });
  return bones.sort((a, b) => a.bone - b.bone);
}

function objectsOf(
  pose: ExpectedPose,
  { objects, meshes, pointer: posePointer, issues }: Resolving,
): ReferenceObject[] {
  return (["objects", "meshes"] as const).flatMap((list) =>
    (pose[list] ?? []).flatMap(({ name, matrix_world }, position): ReferenceObject[] => {
      const pointer = `${posePointer}/${list}/${position}`;
      const object = objects.get(name) ?? NONE;
      if (list === "meshes" ? !meshes[object - 1] : object === NONE) {
        issues.add("UNKNOWN_REFERENCE", `${quote(name)} is expected, but is not among the ${list}.`, { pointer });
        return [];
      }
      return matrix_world ? [{ object, objectToWorld: fromRows(matrix_world), pointer }] : [];
    }),
  );
}

function meshesOf(pose: ExpectedPose, { objects, meshes, pointer: posePointer, issues }: Resolving): ReferenceMesh[] {
  return (pose.meshes ?? []).flatMap((entry, position): ReferenceMesh[] => {
    const { name, positions, normals, bounds } = entry;
    const pointer = `${posePointer}/meshes/${position}`;
    const mesh = meshes[(objects.get(name) ?? 0) - 1];
    if (!mesh) return [];
    for (const field of ["positions", "normals"] as const) {
      const [given, own] = [entry[field], (mesh[field]?.length ?? 0) / 3];
      if (!given || given.length === 3 * own) continue;
      const message = `${given.length / 3} ${field} are expected of the mesh ${quote(name)}, which has ${own}.`;
      issues.add("INVALID_FIELD", message, { pointer: `${pointer}/${field}`, mesh: name });
    }
    return [{ mesh: mesh.index, positions, normals, bounds, pointer }];
  });
}

function hasValues({ bones = [], objects = [], meshes = [] }: ExpectedPose): boolean {
  return (
    bones.some((bone) => BONE_OUTPUTS.some((output) => bone[output])) ||
    objects.some((object) => object.matrix_world) ||
    meshes.some((mesh) => mesh.matrix_world ?? mesh.positions ?? mesh.normals ?? mesh.bounds)
  );
}

export function compileReferences(
  expected: readonly ExpectedPose[],
  keyable: KeyableParts,
  motions: ReadonlyMap<string, Motion>,
  issues: IssueList,
): Reference[] {
  return expected.flatMap((pose, index) => {
    const pointer = `/expected/${index}`;
    if (!hasValues(pose)) {
      const message = `expected[${index}] has nothing to compare. Give a matrix, head, tail, positions, normals or bounds.`;
      issues.add("INVALID_FIELD", message, { pointer }, "nothing expected");
    }
    const resolving = { ...keyable, pointer, issues };
    const moment = momentOf(pose, motions, resolving);
    if (!moment) return [];
    const [bones, objects, meshes] = [bonesOf(pose, resolving), objectsOf(pose, resolving), meshesOf(pose, resolving)];
    return { moment, space: pose.space ?? "world", bones, objects, meshes };
  });
}

/** Where a bone has something that we cannot evaluate, its expected `matrix` is used, so that the rest is still right. */
export function standInsOf(
  references: readonly Reference[],
  unmodelled: readonly Unmodelled[],
  skeleton: Skeleton,
): Map<string, Map<number, Mat4>> {
  const needed = new Set(unmodelled.map(({ bone }) => bone));
  const standIns = new Map<string, Map<number, Mat4>>();
  for (const { moment, bones } of needed.size > 0 ? references : []) {
    for (const { bone, output, value } of bones) {
      if (output !== "matrix" || !needed.has(bone)) continue;
      const pins = standIns.get(momentKey(moment)) ?? new Map(skeleton.pins);
      standIns.set(momentKey(moment), pins.set(bone, value));
    }
  }
  return standIns;
}
