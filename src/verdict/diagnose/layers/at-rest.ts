// The causes that the pairing has already shown, by how it found the export's meshes in the source's.

import type { StackEntry } from "../../../../schemas/objects.js";
import type { Code } from "../../../core/issues/codes.js";
import type { Issue } from "../../../core/issues/issue-list.js";
import { quoteAll } from "../../../core/issues/wording.js";
import { scaleOf } from "../../../core/model/coordinate-system.js";
import { type Mesh, totalVertices } from "../../../core/model/mesh.js";
import { distanceAt } from "../../../runtime/compare/differences.js";
import { lacksFaces, type PairedGroup } from "../../pairing/meshes/pair-group.js";
import type { Pairing } from "../../pairing/pairing.js";
import { type Fault, fault } from "../fault.js";
import { FAULTS } from "./faults.js";

/** A mesh that lacks what these modifiers do, and the code of the issue that reports it. */
export interface ModifierLoss {
  readonly code: Code;
  readonly mesh: Mesh;
  readonly modifiers: readonly StackEntry[];
  /** Set if it shows against poses that Blender recorded, and not at rest. */
  readonly isInMotion?: true;
}

/** A small hole changes the area as little, but it brings no new faces. */
const AREA_SLACK = 0.02;

/** Simplifying keeps some of a mesh's vertices where they were, and covers the same surface with fewer faces. */
const isSimplified = ({ meshes, gaps, areaRatio, hasNewFaces }: PairedGroup): boolean =>
  hasNewFaces &&
  Math.abs(areaRatio - 1) < AREA_SLACK &&
  gaps.some((each) => each.missingVertices.length > 0 && lacksFaces(each)) &&
  meshes.every(({ strays }) => strays.length === 0);

function modifiersNotApplied(losses: readonly ModifierLoss[]): Fault {
  const modifiers = [...new Set(losses.flatMap((loss) => loss.modifiers.map(({ name }) => name)))];
  const how = `with modifiers that the export lacks: ${quoteAll(modifiers, 5)}`;
  return fault("MODIFIERS_NOT_APPLIED", (at) => `Blender shapes ${at.meshes} ${how}.`, { details: { modifiers } });
}

/** The fault that answers for the whole of an error in the bind pose, if there is one. */
export function nameAtRest(
  { groups }: Pairing,
  losses: readonly ModifierLoss[],
  { code, mesh }: Issue,
): Fault | undefined {
  if (losses.some((loss) => loss.code === code && loss.mesh.name === mesh)) return modifiersNotApplied(losses);
  if (code === "SHAPE_KEY_MISMATCH") return FAULTS.SHAPE_KEY_MISMATCH;
  if (code !== "VERTICES_MISSING" && code !== "UNPAIRED_VERTICES") return undefined;
  const group = groups.find((each) =>
    (code === "VERTICES_MISSING" ? each.sources : each.exports).some(({ name }) => name === mesh),
  );
  if (group && isSimplified(group)) return FAULTS.MESH_SIMPLIFIED;
  // Faces that are only missing may have been dropped by the exporter, which a new export would do again.
  const hasStrays = code === "UNPAIRED_VERTICES" || group?.meshes.some(({ strays }) => strays.length > 0);
  return hasStrays ? FAULTS.MESH_DIFFERS : undefined;
}

/** For an export that shares with the rig neither its meshes nor its skeleton. */
export function nameOtherSource(pairing: Pairing): Fault | undefined {
  const { source, exported, meshes, jointOf, bones, roles, exportToWorld, tolerances } = pairing;
  const inPlace = meshes.reduce((sum, each) => sum + each.mesh.vertexCount - each.strays.length - each.moved.length, 0);
  const fewest = Math.min(totalVertices(source.rig.meshes), totalVertices(exported.rig.meshes));
  if (!(inPlace < 0.1 * fewest) || exported.rig.skeleton.count === 0) return undefined;
  // The length from a joint to its parent's is the same in any pose and place.
  const alike = bones.filter(({ bone, joint }) => {
    const parent = source.rig.skeleton.parents[bone];
    if (!(jointOf[parent] >= 0)) return true;
    const ours = distanceAt(source.restToWorld(bone), source.restToWorld(parent), 12);
    const theirs = distanceAt(exported.restToWorld(joint), exported.restToWorld(jointOf[parent]), 12);
    return Math.abs(ours - theirs * scaleOf(exportToWorld)) <= 100 * tolerances.tolerance;
  });
  return 2 * alike.length < roles.filter((role) => role !== "control").length ? FAULTS.SOURCE_DIFFERS : undefined;
}
