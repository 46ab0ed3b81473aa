import type { RigDocument } from "../../../../schemas/document.js";
import type { DocumentObject, ObjectPlacement } from "../../../../schemas/objects.js";
import { below, type IssueDetails, type IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { fromRows, IDENTITY } from "../../../core/math/matrix.js";
import { ARMATURE, type RigObject } from "../../../core/model/rig.js";
import { NONE, needLength, parentsFirst, type Skeleton } from "../../../core/model/skeleton.js";
import { hasChannels } from "./channels.js";
import { reportParentCycle } from "./skeleton.js";

export interface CompiledObjects {
  /** The armature's, the meshes' and the objects' entries, in that order. */
  readonly entries: readonly DocumentObject[];
  readonly objects: readonly RigObject[];
  readonly order: Int32Array;
  readonly byName: ReadonlyMap<string, number>;
}

const hasBasis = (entry: ObjectPlacement): boolean => entry.matrix_basis !== undefined || hasChannels(entry);

export function compileObjects(document: RigDocument, skeleton: Skeleton, issues: IssueList): CompiledObjects {
  const { armature, meshes = [], objects: props = [] } = document;
  const entries = [armature, ...meshes, ...props];
  const pointers = ["/armature", ...meshes.map((_, i) => `/meshes/${i}`), ...props.map((_, i) => `/objects/${i}`)];
  const placeOf = (index: number): IssueDetails => ({ pointer: pointers[index], object: entries[index].name });

  const byName = new Map<string, number>();
  entries.forEach(({ name }, index) => {
    if (!byName.has(name)) byName.set(name, index);
    else issues.add("DUPLICATE_NAME", `Two objects are named ${quote(name)}.`, placeOf(index));
  });

  const parentOf = (index: number): number => {
    const entry = entries[index];
    const { name, parent, parent_bone = "" } = entry;
    if (entry.matrix_world) {
      const message = `${quote(name)} has matrix_world, so its parent, basis and channels were ignored.`;
      if (parent || parent_bone !== "" || hasBasis(entry)) issues.add("FIELD_IGNORED", message, placeOf(index));
      return NONE;
    }
    const isMesh = index !== ARMATURE && index <= meshes.length;
    if (!parent) return parent_bone !== "" || (isMesh && !hasBasis(entry)) ? ARMATURE : NONE;
    const hint = skeleton.lookup.find(parent) === NONE ? "" : " A bone goes in parent_bone.";
    const message = `The parent of ${quote(name)} is ${quote(parent)}, and there is no such object.${hint}`;
    if (!byName.has(parent)) issues.add("UNKNOWN_PARENT", message, below(placeOf(index), "parent"));
    return byName.get(parent) ?? NONE;
  };
  const parentBoneOf = (index: number, parent: number): number => {
    const { name, parent_bone = "" } = entries[index];
    if (parent_bone === "" || parent === NONE) return NONE;
    const details = below(placeOf(index), "parent_bone");
    if (parent !== ARMATURE) {
      issues.add("UNKNOWN_PARENT", `${quote(name)} has a parent_bone, but its parent is not the armature.`, details);
      return NONE;
    }
    const bone = skeleton.lookup.resolve(
      parent_bone,
      issues,
      "UNKNOWN_PARENT",
      `The parent bone of ${quote(name)}`,
      details,
    );
    if (bone !== NONE && !skeleton.bones[bone].use_relative_parent) needLength(skeleton, bone, "attachments", issues);
    return bone;
  };
  const objects = entries.map(({ name, matrix_parent_inverse: inverse }, index): RigObject => {
    const [parent, parentInverse] = [parentOf(index), inverse ? fromRows(inverse) : IDENTITY];
    return { name, pointer: pointers[index], parent, parentBone: parentBoneOf(index, parent), parentInverse };
  });
  const nameOf = (index: number): string => entries[index].name;
  const parents = objects.map((object) => object.parent);
  const order = parentsFirst(parents, (cycle) =>
    reportParentCycle(cycle.map(nameOf), issues, below(placeOf(cycle[0]), "parent")),
  );
  return { entries, objects, order, byName };
}
