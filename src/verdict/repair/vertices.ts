// The remedies for vertices that are off although their joints are right: new weights, then corrective morph targets.

import type { JointWeights } from "../../assets/bake/scene.js";
import { type Correctives, fitCorrectives } from "../../assets/bake/skin-fit/correctives.js";
import { type FittedWeights, fitWeights } from "../../assets/bake/skin-fit/fit-weights.js";
import type { ShadedSurface } from "../../assets/bake/skin-fit/normal-offsets.js";
import { largest } from "../../assets/bake/skin-fit/skin-motion.js";
import { type Influence, influencesOf, isSameVertex, packWeights } from "../../assets/bake/weights.js";
import { counted, quote, quoteAll } from "../../core/issues/wording.js";
import { reserveMemory } from "../../core/model/memory.js";
import type { Draft } from "./draft.js";
import { channelsFor } from "./gltf/animations.js";
import { ownTargetCount, setCorrectives, setWeights } from "./gltf/meshes.js";
import type { Goals } from "./goals.js";
import { holdsPoses, linearTrack, playedWeights, type WeightTrack, writeWeights } from "./morph-tracks.js";
import { paintedWeights, storedInfluences } from "./painted-weights.js";
import { meshesBySeam, type SurfaceMesh, SurfaceMotion } from "./surface-motion.js";

/** Each mesh's weights, end to end, with its joints numbered as in the surface. */
function joinedWeights(
  motion: SurfaceMotion,
  listsOf: (member: SurfaceMesh) => (vertex: number) => Influence[],
): JointWeights {
  const lists = motion.meshes.flatMap((member) => {
    const listOf = listsOf(member);
    return Array.from({ length: member.mesh.data.vertexCount }, (_, vertex) =>
      listOf(vertex).map(([joint, weight]): Influence => [member.firstJoint + joint, weight]),
    );
  });
  return packWeights(motion.vertexCount, Infinity, (vertex) => lists[vertex]);
}

function refitWeights(draft: Draft, goals: Goals, motion: SurfaceMotion): FittedWeights {
  const { bound, maxInfluences, progress } = draft.settings;
  const current = joinedWeights(
    motion,
    ({ mesh }) =>
      (vertex) =>
        storedInfluences(mesh.data, vertex),
  );
  const candidates = joinedWeights(motion, ({ goal, mesh }) => {
    if (mesh.skin === undefined) return (vertex) => storedInfluences(mesh.data, vertex);
    const painted = paintedWeights(goals, goal, mesh.data, draft.file.json.skins[mesh.skin].joints);
    return (vertex) => influencesOf(painted, vertex);
  });
  const fit = fitWeights(motion, candidates, {
    maxInfluences,
    bound,
    progress,
    current: goals.distrustsWeights ? undefined : current,
  });
  for (const { mesh, firstVertex, firstJoint } of motion.meshes) {
    const { name, vertexCount } = mesh.data;
    let changed = 0;
    for (let vertex = 0; vertex < vertexCount; vertex++) {
      const sumsToOne = Math.abs((mesh.weightSums?.[vertex] ?? 1) - 1) < 1e-5;
      if (!sumsToOne || !isSameVertex(fit.weights, current, firstVertex + vertex)) changed++;
    }
    if (changed === 0) continue;
    const ownOf = (vertex: number): Influence[] =>
      influencesOf(fit.weights, firstVertex + vertex).map(([joint, weight]) => [joint - firstJoint, weight]);
    setWeights(draft.file, mesh, packWeights(vertexCount, maxInfluences, ownOf));
    const [error_before, error_after] = [fit.errorsBefore, fit.errors].map((errors) =>
      largest(errors.subarray(firstVertex, firstVertex + vertexCount)),
    );
    const message = `Refitted ${counted(changed, "vertex", "vertices")} of ${quote(name)}, with at most ${counted(maxInfluences, "weight")} each.`;
    // Weights that merely did not sum to 1 were played normalised, so they show no error here.
    draft.record({
      kind: "weights",
      message,
      meshes: [name],
      ...(error_before > bound && { error_before, error_after }),
    });
  }
  return fit;
}

function shadedSurface({ meshes, vertexCount }: SurfaceMotion): ShadedSurface {
  const [positions, normals] = [new Float32Array(3 * vertexCount), new Float32Array(3 * vertexCount)];
  const triangles = meshes.flatMap(({ mesh: { data }, firstVertex }) => {
    positions.set(data.positions, 3 * firstVertex);
    normals.set(data.normals ?? [], 3 * firstVertex);
    return Array.from(data.surface.triangles ?? [], (vertex) => firstVertex + vertex);
  });
  return { positions, normals, triangles: Uint32Array.from(triangles) };
}

/** Writes a mesh's part of the correctives, and their keys in every clip. Gives how many targets it got. */
function writeCorrectives(draft: Draft, goals: Goals, { mesh, firstVertex }: SurfaceMesh, fit: Correctives): number {
  const { file, model } = draft;
  const { node, data } = mesh;
  const partOf = (all: Float32Array): Float32Array =>
    all.subarray(3 * firstVertex, 3 * (firstVertex + data.vertexCount));
  const used = [...fit.targets.keys()].filter((target) => partOf(fit.targets[target].offsets).some(Boolean));
  const own = ownTargetCount(file, node);
  const hadCorrectives = own < data.shapeKeys.length - 1;
  // A mesh with tracks for its weights must keep a target, even if it now needs none.
  if (used.length === 0 && !hadCorrectives) return 0;
  const targets = used
    .map((index) => fit.targets[index])
    .map(({ offsets, normalOffsets }) => ({
      offsets: partOf(offsets),
      normalOffsets: data.normals && normalOffsets && partOf(normalOffsets),
    }));
  if (targets.length === 0 && own === 0)
    targets.push({ offsets: new Float32Array(3 * data.vertexCount), normalOffsets: undefined });
  setCorrectives(file, mesh, targets);

  const keyed = new Map<number | undefined, WeightTrack[]>();
  let firstFrame = 0;
  for (const { animation, seconds } of goals.clips) {
    const clip = model.clipOf(animation);
    const tracks = targets.map((_, index): WeightTrack => {
      const values = seconds.map(
        (_, frame) => fit.weights[(firstFrame + frame) * fit.targets.length + used[index]] ?? 0,
      );
      return { ...linearTrack(seconds, values), interpolation: clip && holdsPoses(clip) ? "STEP" : "LINEAR" };
    });
    keyed.set(animation, tracks);
    firstFrame += seconds.length;
  }
  const hasTrack = (animation: number): boolean => channelsFor(file, animation, node, "weights").length > 0;
  if (own > 0 && [...keyed.keys()].some((animation) => animation !== undefined && !hasTrack(animation))) {
    const message = `glTF keys all the morph weights of a mesh in one track, so clips that left those of ${quote(data.name)} alone now hold them at their defaults. Game code that drives them must do so after the clips have played.`;
    draft.issues.add("MORPH_WEIGHTS_KEYED", message, { mesh: data.name });
  }
  // A clip that was not fitted needs a longer track only if it has one.
  for (const animation of [...file.json.animations.keys()].filter((each) => !keyed.has(each) && hasTrack(each))) {
    const start = playedWeights(draft, mesh, animation)[0].seconds[0];
    keyed.set(
      animation,
      targets.map(() => linearTrack([start], [0])),
    );
  }
  for (const [animation, tracks] of keyed) {
    writeWeights(draft, mesh, animation, [...playedWeights(draft, mesh, animation).slice(0, own), ...tracks]);
  }
  return targets.length;
}

function addCorrectives(draft: Draft, goals: Goals, motion: SurfaceMotion, { weights, errors }: FittedWeights): void {
  const { bound, maxMorphs, progress } = draft.settings;
  const needsSome = largest(errors) > bound;
  // Each target is held as offsets and normals, as fitted, as scaled, as written and as read again.
  if (needsSome)
    reserveMemory("Fitting correctives", 150 * motion.vertexCount * Math.min(maxMorphs, motion.frameCount + 1));
  const fit = fitCorrectives(motion, weights, {
    bound,
    maxMorphs,
    errors,
    progress,
    surface: needsSome ? shadedSurface(motion) : undefined,
  });
  const counts = motion.meshes.map((member) => writeCorrectives(draft, goals, member, fit));
  const meshes = motion.meshes.filter((_, index) => counts[index] > 0).map(({ mesh }) => mesh.data.name);
  if (meshes.length === 0) return;
  draft.record({
    kind: "correctives",
    message: `Added ${counted(Math.max(...counts), "corrective morph target")} to ${quoteAll(meshes, 3)}.`,
    meshes,
    error_before: largest(errors),
    error_after: fit.error,
    error_by_morphs: [...fit.curve],
  });
}

export function mendVertices(draft: Draft, goals: Goals): void {
  for (const group of meshesBySeam(goals)) {
    const motion = new SurfaceMotion(draft, goals, group);
    addCorrectives(draft, goals, motion, refitWeights(draft, goals, motion));
  }
}
