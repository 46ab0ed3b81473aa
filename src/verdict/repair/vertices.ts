// The steps for vertices that are off although their joints are right: new weights, then corrective morph targets.

import { vec3 } from "gl-matrix";
import { type FittedSkin, fitSkins, worstCurve } from "../../assets/bake/skin-fit/fit-skins.js";
import type { SkinToFit } from "../../assets/bake/skin-fit/surface.js";
import { influencesOf, isSameVertex } from "../../assets/bake/weights.js";
import { counted, quote, quoteAll } from "../../core/issues/wording.js";
import { maxOf, sumOf } from "../../core/math/lists.js";
import { createMatrix, createVector, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import type { Moment, Track } from "../../core/model/motion.js";
import { ShapeMixer } from "../../runtime/skin/shape-keys.js";
import { FinalPoses } from "../pairing/final-poses.js";
import type { ClipToMend, Mending } from "./clips.js";
import type { Draft } from "./draft.js";
import type { Animation } from "./gltf/animations.js";
import { ownTargetCount, setCorrectives, setWeights } from "./gltf/meshes.js";
import { areStepped, playedWeights, weightAt, weightTrack, writeWeights } from "./morph-tracks.js";
import { type MatrixTrack, matrixAt } from "./node-fit.js";
import type { PlayedClip } from "./node-tracks.js";
import type { MeshToMend } from "./skins.js";

/** The meshes as the mended tracks play them, beside the source, on the frames of all the clips. */
function skinsToFit({ draft, difference: { pairing }, clips }: Mending<PlayedClip>, meshes: readonly MeshToMend[]) {
  const frames = clips.flatMap((clip) => clip.moments.map((moment, index) => ({ clip, moment, index })));
  const source = new FinalPoses(pairing).forFitting(frames.map(({ moment }) => moment));
  const channels = draft.exported.rig.baseChannels.channels.slice();
  const [matrix, point] = [createMatrix(), createVector()];
  let played: Moment | undefined;
  return meshes.map((each): MeshToMend & SkinToFit => {
    const { mesh, joints, binds, positions, painted, copies, difference } = each;
    // The correctives of an earlier repair are left out, since they will be replaced.
    const shapeKeys = mesh.shapeKeys.slice(0, 1 + ownTargetCount(copies[0]));
    const mixer = new ShapeMixer({ ...mesh, positions, shapeKeys });
    const tracks = new Map(clips.map((clip) => [clip, playedWeights(draft, mesh, clip.animation)]));
    const wanted = new Float32Array(positions.length);
    const at: SkinToFit["at"] = (frame) => {
      const { clip, moment, index } = frames[frame];
      if (moment !== played) source.evaluate(moment);
      played = moment;
      for (let key = 1; key < shapeKeys.length; key++)
        channels[shapeKeys[key].slot] = weightAt((tracks.get(clip) as Track[])[key - 1], clip.seconds[index]);
      mixer.mix(channels);
      const skinMatrix = (out: Mat4, joint: number): Mat4 =>
        multiplyAffine(out, matrixAt(clip.worlds.get(joints[joint]) as MatrixTrack, index), binds[joint]);
      // A vertex without a partner should stay where its own weights put it.
      for (const vertex of difference.paired.strays) {
        const [out, given] = [wanted, mixer.positions].map((all) => all.subarray(3 * vertex, 3 * vertex + 3));
        out.fill(0);
        for (const [joint, weight] of influencesOf(painted, vertex))
          vec3.scaleAndAdd(out, out, vec3.transformMat4(point, given, skinMatrix(matrix, joint)), weight);
      }
      for (const { source: part, own, partners } of difference.parts) {
        const shown = source.skin(part.index, "world").positions;
        for (let i = 0; i < own.length; i++) {
          for (let axis = 0; axis < 3; axis++) wanted[3 * own[i] + axis] = shown[3 * partners[i] + axis];
        }
      }
      return { positions: mixer.positions, wanted, skinMatrix };
    };
    return { ...each, normals: mesh.normals, triangles: mesh.surface.triangles, at };
  });
}

function writeFittedWeights(draft: Draft, fits: Map<MeshToMend, FittedSkin>, stored: readonly MeshToMend[]): void {
  const { bound, maxInfluences } = draft.settings;
  let count = 0;
  const changed = [...fits].filter(([{ mesh, copies, joints, isRigid }, { weights }]) => {
    const current = stored.find((each) => each.mesh === mesh)?.current;
    const sums = draft.exported.weightSums?.get(mesh.name);
    const before = count;
    for (let vertex = 0; !isRigid && vertex < mesh.vertexCount; vertex++) {
      if (!current || Math.abs((sums?.[vertex] ?? 1) - 1) >= 1e-5 || !isSameVertex(weights, current, vertex)) count++;
    }
    for (const copy of count > before ? copies : []) setWeights(copy, weights, draft.nodesIn(copy.file, joints));
    return count > before;
  });
  if (changed.length === 0) return;
  const meshes = changed.map(([{ mesh }]) => mesh.name);
  const error_before = maxOf(changed, ([, fit]) => fit.errorBefore);
  const error_after = maxOf(changed, ([, fit]) => fit.error);
  const message = `Refitted ${counted(count, "vertex", "vertices")} of ${quoteAll(meshes, 3)}, with at most ${counted(maxInfluences, "weight")} each.`;
  // Weights that merely did not sum to 1 were played normalised, so they show no error here.
  draft.record({ kind: "weights", message, meshes, ...(error_before > bound && { error_before, error_after }) });
}

/** Writes a mesh's correctives, and their keys in every clip. Gives how many targets it got. */
function writeCorrectives(draft: Draft, clips: readonly ClipToMend[], each: MeshToMend, fit: FittedSkin): number {
  const { mesh, copies } = each;
  const own = ownTargetCount(copies[0]);
  if (fit.targets.length === 0 && own >= mesh.shapeKeys.length - 1) return 0;
  // A mesh with tracks for its weights must keep a target, even if it now needs none.
  const none = { offsets: new Float32Array(3 * mesh.vertexCount), weights: undefined };
  const targets = fit.targets.length + own > 0 ? fit.targets : [none];
  for (const copy of copies) setCorrectives(copy, targets);

  const keyed = new Map<Animation | undefined, Track[]>();
  const hasTrack = (animation: Animation): boolean =>
    mesh.shapeKeys.some(({ slot }, key) => key > 0 && animation.tracks.has(slot));
  // A clip that was not fitted needs a longer track only if it has one.
  for (const animation of [...draft.animations.values()].filter(hasTrack)) {
    const start = playedWeights(draft, mesh, animation)[0].seconds.slice(0, 1);
    keyed.set(animation, Array(targets.length).fill(weightTrack(start, Float64Array.of(0))));
  }
  let end = 0;
  for (const { animation, seconds } of clips) {
    // The correctives of a clip that snaps from pose to pose must snap too.
    const steps = areStepped(animation?.clip?.tracks.filter(({ size }) => size > 1) ?? []);
    end += seconds.length;
    const tracks = targets.map(({ weights }) =>
      weightTrack(seconds, weights?.subarray(end - seconds.length, end) ?? new Float32Array(seconds.length), steps),
    );
    keyed.set(animation, tracks);
  }
  if (own > 0 && clips.some(({ animation }) => animation && !hasTrack(animation))) {
    const message = `glTF keys all the morph weights of a mesh in one track, so clips that left those of ${quote(mesh.name)} alone now hold them at their defaults. Game code that drives them must do so after the clips have played.`;
    draft.issues.add("MORPH_WEIGHTS_KEYED", message, { mesh: mesh.name });
  }
  for (const [animation, tracks] of keyed) {
    writeWeights(draft, each, [...playedWeights(draft, mesh, animation).slice(0, own), ...tracks], animation);
  }
  return targets.length;
}

/** With `replacesWeights`, the file's weights are wrong although no pose shows it, so the source's take their place. */
export function mendVertices(mending: Mending<PlayedClip>, meshes: MeshToMend[], replacesWeights: boolean): void {
  const { draft, clips } = mending;
  const frameCount = sumOf(clips, ({ moments }) => moments.length);
  const skins = skinsToFit(mending, meshes).map((skin) => (replacesWeights ? { ...skin, current: undefined } : skin));
  const surfaces = [...fitSkins(skins, { ...draft.settings, frameCount })];
  const fits = new Map(surfaces.flatMap((surface) => [...surface.skins]));
  writeFittedWeights(draft, fits, meshes);

  const counts = Array.from(fits, ([mesh, fit]) => writeCorrectives(draft, clips, mesh, fit));
  const names = [...fits.keys()].filter((_, at) => counts[at] > 0).map(({ mesh }) => mesh.name);
  if (names.length === 0) return;
  const curve = [...worstCurve(surfaces.map((surface) => surface.curve))];
  draft.record({
    kind: "correctives",
    message: `Added ${names.length > 1 ? "up to " : ""}${counted(Math.max(...counts), "corrective morph target")} to ${quoteAll(names, 3)}.`,
    meshes: names,
    error_before: curve[0].error,
    error_after: curve[curve.length - 1].error,
    error_by_morphs: curve,
  });
}
