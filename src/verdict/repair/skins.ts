// Mends inverse binds, gives a skin to a mesh that lost it, and lists added joints in the skins.
import { vec3 } from "gl-matrix";
import { meshToArmatureIn } from "../../assets/bake/binding.js";
import { influencesOf, packWeights } from "../../assets/bake/weights.js";
import { quoteAll } from "../../core/issues/wording.js";
import { boundsOf } from "../../core/math/bounds.js";
import { createVector, inverseOf, isSameMatrix, type Mat4, product } from "../../core/math/matrix.js";
import { ARMATURE } from "../../core/model/rig.js";
import { restPose } from "../../runtime/pose/rest.js";
import type { Draft } from "./draft.js";
import { setSkin, setWeights } from "./gltf/meshes.js";
import type { Goals, MeshGoal } from "./goals.js";
import { boundSource, paintedWeights } from "./painted-weights.js";

interface WantedBind {
  readonly bone: number;
  readonly inverseBind: Mat4;
  /** Where the joint rests, in the source's world. */
  readonly jointToWorld: Mat4;
  readonly isWeighted: boolean;
}

/** By node, the inverse bind with which each joint moves the mesh as its bone moves the source's. */
function wantedBinds(goals: Goals, { parts }: MeshGoal): Map<number, WantedBind> {
  const { skeleton } = goals.source;
  const rest = restPose(goals.source);
  const wanted = new Map<number, WantedBind>();
  for (const { source, meshToSource } of parts.toSorted((a, b) => b.own.length - a.own.length)) {
    const { deformers, influences } = boundSource(goals, source);
    if (!influences) continue;
    const used = new Set(influences.joints.filter((_, i) => influences.weights[i] > 0));
    const bound = new Map(Array.from(used, (index) => [deformers[index].bone, deformers[index].meshToBone]));
    const meshToArmature = meshToArmatureIn(rest, source);
    for (const [bone, { node, boneToJoint }] of goals.joints) {
      if (wanted.has(node) && (wanted.get(node)?.isWeighted || !bound.has(bone))) continue;
      const meshToBone = bound.get(bone) ?? product(skeleton.armatureToRest.at[bone], meshToArmature);
      const boneToWorld = product(rest.objectToWorld.at[ARMATURE], skeleton.restToArmature.at[bone]);
      wanted.set(node, {
        bone,
        inverseBind: product(boneToJoint, meshToBone, meshToSource),
        jointToWorld: product(boneToWorld, inverseOf(boneToJoint)),
        isWeighted: bound.has(bone),
      });
    }
  }
  return wanted;
}

/** How far apart two inverse binds put the corners of a mesh's box, at rest. */
function bindError(positions: Float32Array): (given: Mat4, wanted: WantedBind) => number {
  const { min, max } = boundsOf(positions);
  const corners = Array.from({ length: 8 }, (_, i) =>
    Float64Array.from(min, (low, axis) => (i & (1 << axis) ? max[axis] : low)),
  );
  const [a, b] = [createVector(), createVector()];
  return (given, { inverseBind, jointToWorld }) => {
    const [is, should] = [product(jointToWorld, given), product(jointToWorld, inverseBind)];
    return Math.max(
      ...corners.map((corner) =>
        vec3.distance(vec3.transformMat4(a, corner, is), vec3.transformMat4(b, corner, should)),
      ),
    );
  };
}

interface SkinPlan {
  readonly users: MeshGoal[];
  readonly skin: number | undefined;
  readonly joints: number[];
  readonly binds: Mat4[];
  /** Of the inverse binds that it replaces. */
  error: number;
}

/** Nothing if the mesh's skin is right as it is. */
function planSkin({ file, model, settings }: Draft, goals: Goals, goal: MeshGoal): SkinPlan | undefined {
  const { data, skin } = model.meshOf(goal.node);
  const wanted = wantedBinds(goals, goal);
  const weighted = [...wanted.keys()].filter((node) => wanted.get(node)?.isWeighted);
  if (weighted.length === 0) return undefined;
  const given = data.inverseBinds?.at ?? [];
  const own = skin === undefined ? [...wanted.keys()] : file.json.skins[skin].joints;
  const errorOf = bindError(data.positions);
  const error = given.reduce((worst, bind, index) => {
    const want = wanted.get(own[index]);
    return want?.isWeighted ? Math.max(worst, errorOf(bind, want)) : worst;
  }, 0);
  const keepsBinds = skin !== undefined && error <= settings.bound;
  const joints = [...own];
  const binds = own.map((node, index) => (keepsBinds ? undefined : wanted.get(node)?.inverseBind) ?? given[index]);
  for (const [index, node] of own.entries()) {
    for (const segment of goals.segments.get(wanted.get(node)?.bone ?? -1) ?? []) {
      joints.push(segment);
      binds.push(binds[index]);
    }
  }
  if (keepsBinds && joints.length === own.length) return undefined;
  return { users: [goal], skin, joints, binds, error: keepsBinds ? 0 : error };
}

const isSamePlan = (a: SkinPlan, b: SkinPlan): boolean =>
  a.skin === b.skin &&
  String(a.joints) === String(b.joints) &&
  a.binds.every((bind, index) => isSameMatrix(bind, b.binds[index], 1e-6));

export function mendSkins(draft: Draft, goals: Goals): void {
  const { file, model, settings } = draft;
  const plans: SkinPlan[] = [];
  for (const plan of goals.meshes.flatMap((goal) => planSkin(draft, goals, goal) ?? [])) {
    const same = plans.find((other) => isSamePlan(other, plan));
    if (same) {
      same.users.push(...plan.users);
      same.error = Math.max(same.error, plan.error);
    } else plans.push(plan);
  }
  for (const { users, skin, joints, binds, error } of plans) {
    setSkin(
      file,
      users.map(({ node }) => node),
      joints,
      binds,
    );
    const meshes = users.map(({ node }) => model.meshOf(node).data.name);
    if (skin === undefined) {
      for (const goal of users) {
        const mesh = model.meshOf(goal.node);
        const painted = paintedWeights(goals, goal, mesh.data, joints);
        setWeights(
          file,
          mesh,
          packWeights(mesh.data.vertexCount, settings.maxInfluences, (v) => influencesOf(painted, v)),
        );
      }
      draft.record({ kind: "skin", message: `Added a skin and weights for ${quoteAll(meshes, 3)}.`, meshes });
    } else if (error > 0) {
      const message = `Corrected the inverse bind matrices of ${quoteAll(meshes, 3)}.`;
      draft.record({ kind: "inverse_binds", message, meshes, error_before: error, error_after: 0 });
    } else
      draft.record({ kind: "skin", message: `Listed the added joints in the skin of ${quoteAll(meshes, 3)}.`, meshes });
  }
}
