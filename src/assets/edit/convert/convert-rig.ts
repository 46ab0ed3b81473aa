import { mat4 } from "gl-matrix";
import type { RigDocument } from "../../../../schemas/document.js";
import type { Limits } from "../../../../schemas/limits.js";
import type { DocumentObject } from "../../../../schemas/objects.js";
import { refuse } from "../../../core/issues/refusal.js";
import { Y } from "../../../core/math/axes.js";
import { fromRows, IDENTITY, type Mat4, toRows } from "../../../core/math/matrix.js";
import { CoordinateChange, type CoordinateSystem, systemOf } from "../../../core/model/coordinate-system.js";
import { reversedWinding } from "../../../core/model/mesh.js";
import type { Progress } from "../../../core/model/progress.js";
import { keyedNodes, meshAt, objectNode, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { describePlace, editedInPlace, measureCost, placeDetails, worstOf } from "../../../runtime/compare/meter.js";
import type { Counterpart } from "../../../runtime/compare/node-meter.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { Baking, withRoomForJoints } from "../../bake/baking.js";
import { momentsOfPlans, planClips, planSampledClips } from "../../bake/plans.js";
import { hasChannels } from "../../document/compile/channels.js";
import { type LoadedRig, recompile } from "../../document/load.js";
import { NamePool } from "../../document/names.js";
import type { Edit } from "../edit.js";
import { conjugateRig } from "./conjugate.js";
import { carryExpected, carryRows, mapFields } from "./fields.js";

/** The parent that holds `C` for objects whose own channels have to stay. */
const HOLDER = "Coordinate frame";

/** Whether anything in the rig relies on its bones pointing along Y, or on which axis is which. */
export function needsBlenderRules({ document, skeleton, meshes, bendyBones }: Rig): boolean {
  const { actions = [], clips = [], objects = [] } = document;
  return (
    actions.length + bendyBones.size > 0 ||
    objects.some(({ curve }) => curve) ||
    meshes.some(({ modifier }) => modifier?.usesEnvelopes || modifier?.preservesVolume) ||
    skeleton.inheritScale.some((mode) => mode !== "FULL") ||
    skeleton.bones.some((bone) => bone.constraints?.length || bone.use_envelope_multiply) ||
    (clips.length === 0 && skeleton.lengths.some((length) => length > 0))
  );
}

/** A holder that a conversion back has emptied is taken out again. */
function withoutIdleHolder(document: RigDocument): RigDocument {
  const holder = document.objects?.find(({ name }) => name === HOLDER);
  if (!holder?.matrix_world || !mat4.equals(fromRows(holder.matrix_world), IDENTITY)) return document;
  const freed = <Entry extends DocumentObject>(entry: Entry): Entry =>
    entry.parent === HOLDER && !entry.matrix_parent_inverse ? { ...entry, parent: undefined } : entry;
  const [armature, meshes] = [freed(document.armature), document.meshes?.map(freed)];
  const objects = document.objects?.filter((object) => object !== holder).map(freed) ?? [];
  const isStillNeeded = [armature, ...(meshes ?? []), ...objects].some(({ parent }) => parent === HOLDER);
  return isStillNeeded ? document : { ...document, armature, meshes, objects };
}

export /** Converts a rig that needs Blender's rules: its bones stay as they are, and `C` goes into its placement. */
function placeRig(rig: Rig, change: CoordinateChange): RigDocument {
  const { document, skeleton, objects } = rig;
  const keyed = keyedNodes(rig);
  const holder = new NamePool(objects.map(({ name }) => name)).claim(HOLDER);
  let needsHolder = false;

  const placed = <Entry extends DocumentObject>(entry: Entry, object: number): Entry => {
    if (objects[object].parent !== NONE) return entry;
    const node = objectNode(skeleton, object);
    const basis = toRows(rig.baseChannels.bases.at[node]);
    const loose = {
      ...entry,
      parent: undefined,
      parent_bone: undefined,
      matrix_parent_inverse: undefined,
      matrix_basis_at_rest: undefined,
    };
    const hasOwnChannels = !entry.matrix_world && !entry.matrix_basis && hasChannels(entry);
    if (!keyed.has(node) && !hasOwnChannels) {
      return { ...loose, matrix_basis: undefined, matrix_world: carryRows(change)(basis) };
    }
    needsHolder = true;
    return { ...loose, parent: holder, matrix_world: undefined, matrix_basis: hasOwnChannels ? undefined : basis };
  };
  const firstProp = 1 + rig.meshes.length;
  const moved = mapFields(document, {
    armature: (armature) => placed(armature, 0),
    meshes: (meshes) =>
      meshes.map((mesh, index) => ({
        ...placed(mesh, 1 + index),
        stack: undefined,
        ...(change.mirrors && reversedWinding(mesh)),
      })),
    objects: (props) => props.map((prop, index) => placed(prop, firstProp + index)),
    expected: (poses) => poses.map((pose) => carryExpected(pose, change)),
  });
  if (!needsHolder) return withoutIdleHolder(moved);
  return { ...moved, objects: [...(moved.objects ?? []), { name: holder, matrix_world: toRows(change.matrix) }] };
}

/** For each of the rig's bones and unskinned objects, the same node of a converted rig. */
function sameNodes(rig: Rig, result: Rig, sourceToResult: Mat4): Counterpart[] {
  const byName = new Map(result.objects.map(({ name }, object) => [name, objectNode(result.skeleton, object)]));
  const keepsBones = result.skeleton.count === rig.skeleton.count;
  const bones = rig.skeleton.bones.map(({ name }, bone) => {
    const found = result.skeleton.lookup.find(name);
    return found < 0 && keepsBones ? bone : found;
  });
  const objects = rig.objects.map(({ name }, object) =>
    meshAt(rig, object)?.modifier ? -1 : (byName.get(name) ?? -1),
  );
  return [...bones, ...objects].flatMap((node, source) => (node < 0 ? [] : { source, result: node, sourceToResult }));
}

/** The rig in another coordinate system. */
export function convertRig(
  loaded: LoadedRig,
  system: Required<CoordinateSystem>,
  tolerances: Tolerances,
  limits: Limits,
  progress?: Progress,
): Edit {
  const { rig, issues } = loaded;
  const change = CoordinateChange.between(systemOf(rig.document), system);
  if (!(change.unit > 1e-12 && change.unit < 1e12)) {
    refuse("INVALID_OPTION", `meters_per_unit would scale the rig by ${change.unit}, which float32 cannot follow.`);
  }
  // Only a constraint can make a conversion wrong on some frames alone.
  const hasConstraints = rig.skeleton.bones.some(({ constraints }) => constraints?.length);
  const plans = hasConstraints ? planClips(rig, [...rig.motions.values()], limits) : planSampledClips(rig, limits);
  const moments = momentsOfPlans(plans, true);
  const measured = (document: RigDocument, nodeChange = IDENTITY): Edit => {
    const result = recompile({ ...document, conventions: system }, withRoomForJoints(limits));
    const edited = editedInPlace(result, change.matrix, sameNodes(rig, result, nodeChange));
    const cost = measureCost(new Evaluator(rig), edited, moments, tolerances, { progress });
    return { loaded, result, moments: moments.map(edited.momentFor), cost, tolerances };
  };
  if (change.isIdentity) return measured(rig.document);
  if (!needsBlenderRules(rig)) {
    const message =
      "The bones' own axes were converted too, so a tail, which is always on Y, is no longer where it was.";
    if (!change.keepsAxis(Y) && rig.skeleton.lengths.some((length) => length > 0)) issues.add("DATA_DROPPED", message);
    return measured(conjugateRig(rig, change), change.matrix);
  }

  const edit = measured(placeRig(rig, change));
  const worst = worstOf([edit.cost.ofNodes, ...edit.cost.ofMeshes]);
  if (worst.error <= tolerances.tolerance || !hasConstraints) return edit;
  // A constraint that works along the world's axes, or in its units, would act otherwise in the new system.
  const message = `The rig's constraints depend on the world's axes or unit, and in the new system would move ${describePlace(worst, tolerances.unit)}. So the rig was baked to clips first.`;
  issues.add("DATA_DROPPED", message, placeDetails(worst));
  const style = { isRigid: false, flatten: true, segments: true, keepsPreserveVolume: true, keepsPose: true };
  const baking = new Baking(loaded, plans, style, tolerances, limits, progress);
  const baked = baking.bake();
  const played = baking.measure(baked.scene);
  if (played.error > tolerances.tolerance) baking.explain(baked, baking.lossesAt(played));
  return { ...measured(placeRig(played.edited.player.rig, change)), bakedMoments: baking.moments };
}
