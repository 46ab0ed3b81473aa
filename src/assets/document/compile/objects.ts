import type { RigDocument } from "../../../../schemas/document.js";
import type { DocumentObject, Placement } from "../../../../schemas/objects.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { below } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { fromRows, IDENTITY } from "../../../core/math/matrix.js";
import { parentsFirst } from "../../../core/model/hierarchy.js";
import { needLength } from "../../../core/model/lengths.js";
import { ARMATURE, type RigObject } from "../../../core/model/rig.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { hasChannels } from "./channels.js";
import { reportParentCycle } from "./skeleton.js";

export interface CompiledObjects {
  /** The armature's, the meshes' and the objects' entries, in that order. */
  readonly entries: readonly DocumentObject[];
  readonly objects: readonly RigObject[];
  readonly order: Int32Array;
  readonly byName: ReadonlyMap<string, number>;
}

const hasParentBone = ({ parent_bone }: Placement): boolean => parent_bone !== undefined && parent_bone !== "";
const hasBasis = (entry: Placement): boolean => entry.matrix_basis !== undefined || hasChannels(entry);

function parentOf(entry: DocumentObject, isMesh: boolean, place: IssueDetails, context: Context): number {
  if (entry.matrix_world) {
    if (entry.parent || hasParentBone(entry) || hasBasis(entry)) {
      const message = `${quote(entry.name)} has matrix_world, so its parent, basis and channels were ignored.`;
      context.issues.add("FIELD_IGNORED", message, place);
    }
    return NONE;
  }
  if (!entry.parent) return hasParentBone(entry) || (isMesh && !hasBasis(entry)) ? ARMATURE : NONE;
  const parent = context.byName.get(entry.parent);
  if (parent !== undefined) return parent;
  const isBone = context.skeleton.lookup.find(entry.parent) !== NONE;
  const hint = isBone ? " A bone goes in parent_bone." : "";
  const message = `The parent of ${quote(entry.name)} is ${quote(entry.parent)}, and there is no such object.${hint}`;
  context.issues.add("UNKNOWN_PARENT", message, { ...place, pointer: `${place.pointer}/parent` });
  return NONE;
}

function parentBoneOf(
  entry: DocumentObject,
  parent: number,
  place: IssueDetails,
  { skeleton, issues }: Context,
): number {
  if (entry.parent_bone === undefined || !hasParentBone(entry) || parent === NONE) return NONE;
  const details = { ...place, pointer: `${place.pointer}/parent_bone` };
  if (parent !== ARMATURE) {
    issues.add(
      "UNKNOWN_PARENT",
      `${quote(entry.name)} has a parent_bone, but its parent is not the armature.`,
      details,
    );
    return NONE;
  }
  const role = `The parent bone of ${quote(entry.name)}`;
  const bone = skeleton.lookup.resolve(entry.parent_bone, issues, "UNKNOWN_PARENT", role, details);
  if (bone !== NONE && !skeleton.bones[bone].use_relative_parent) needLength(skeleton, bone, "attachments", issues);
  return bone;
}

interface Context {
  readonly skeleton: Skeleton;
  readonly byName: ReadonlyMap<string, number>;
  readonly issues: IssueList;
}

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

  const context = { skeleton, byName, issues };
  const objects = entries.map((entry, index): RigObject => {
    const parent = parentOf(entry, index !== ARMATURE && index <= meshes.length, placeOf(index), context);
    return {
      name: entry.name,
      pointer: pointers[index],
      parent,
      parentBone: parentBoneOf(entry, parent, placeOf(index), context),
      parentInverse: entry.matrix_parent_inverse ? fromRows(entry.matrix_parent_inverse) : IDENTITY,
    };
  });
  const nameOf = (index: number): string => entries[index].name;
  const parents = objects.map((object) => object.parent);
  const order = parentsFirst(parents, (cycle) =>
    reportParentCycle(cycle.map(nameOf), issues, below(placeOf(cycle[0]), "parent")),
  );
  return { entries, objects, order, byName };
}
