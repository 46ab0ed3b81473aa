// Whether an export is right, decided from Blender's vertices and three.js's with none of our code between them.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type AnimationClip, AnimationMixer, Box3, LoopOnce, type Object3D, Vector3 } from "three";
import { verify } from "../../src/index.js";
import { repositoryPath, runBlender, scratchFolder } from "./blender.js";

/** Errors are shares of the model's size. Between these two, the verdict depends on the tolerance and is not judged. */
const SURELY_RIGHT = 2e-5;
const SURELY_WRONG = 5e-3;

/** A file as three.js loads it, in metres with Y up. */
export interface Loaded {
  scene: Object3D;
  animations: AnimationClip[];
}

const pointsOf = (flat: number[]) =>
  Array.from({ length: flat.length / 3 }, (_, i) => new Vector3(flat[3 * i], flat[3 * i + 2], -flat[3 * i + 1]));

const meshesOf = (scene: Object3D): any[] => scene.getObjectsByProperty("isMesh", true);

function playedPoses({ scene }: Loaded, clip: AnimationClip, times: number[]): Vector3[][] {
  const mixer = new AnimationMixer(scene);
  const poses = times.map((time) => {
    const action = mixer.clipAction(clip).reset().setLoop(LoopOnce, 1).play();
    action.clampWhenFinished = true;
    // Key times are rounded to float32, and a held key must have begun.
    mixer.setTime(time + 1e-7);
    scene.updateMatrixWorld(true);
    return meshesOf(scene).flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
        mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld),
      ),
    );
  });
  mixer.stopAllAction();
  return poses;
}

/** The greatest distance from a point of `from` to the nearest of `to`. */
function farthest(from: Vector3[], to: Vector3[]): number {
  let worst = 0;
  for (const point of from) {
    let nearest = Infinity;
    for (let i = 0; i < to.length && nearest > worst; i++) nearest = Math.min(nearest, point.distanceToSquared(to[i]));
    worst = Math.max(worst, nearest);
  }
  return Math.sqrt(worst);
}

function errorOf(shown: Vector3[][], played: Vector3[][], toBeat: number): number {
  const size = new Box3().setFromPoints(shown[0]).getSize(new Vector3()).length();
  let error = 0;
  for (let i = 0; i < shown.length && error < toBeat; i++) {
    error = Math.max(error, farthest(shown[i], played[i]) / size, farthest(played[i], shown[i]) / size);
  }
  return error;
}

/**
 * The error of the action that is worst off, given the start and variant that suit it best. Each clip of its name must
 * be right. If it has none, any one clip will do.
 */
function trueError(truth, loaded: Loaded): number {
  const morphs = meshesOf(loaded.scene).flatMap((mesh) => Object.keys(mesh.morphTargetDictionary ?? {}));
  if (!truth.shape_keys.every((name) => morphs.includes(name))) return Infinity;
  const playings = (clip: AnimationClip) => {
    const starts = new Set([truth.first_frame / truth.fps, Math.min(...clip.tracks.map(({ times }) => times[0]))]);
    const timesFrom = (start: number) => truth.actions[0].variants[0].map((_, frame) => start + frame / truth.fps);
    return [...starts].map((start) => playedPoses(loaded, clip, timesFrom(start)));
  };
  const errors = truth.actions.map(({ name, variants }) => {
    const leastError = (clips: AnimationClip[]) => {
      let best = Infinity;
      for (const played of clips.flatMap(playings)) {
        for (const poses of variants) best = Math.min(best, errorOf(poses.map(pointsOf), played, best));
      }
      return best;
    };
    const named = loaded.animations.filter((clip) => [name, `Armature|${name}`].includes(clip.name));
    return named.length > 0 ? Math.max(...named.map((clip) => leastError([clip]))) : leastError(loaded.animations);
  });
  return Math.max(...errors);
}

/** An FBX holds the saved values of its shape keys, which three.js leaves at 0 unless a clip keys them. */
function setStandingMorphs({ scene }: Loaded, { meshes }): void {
  for (const { name, morphTargetDictionary = {}, morphTargetInfluences } of meshesOf(scene)) {
    for (const key of meshes.find((mesh) => mesh.name === name)?.shape_keys ?? [])
      if (key.name in morphTargetDictionary) morphTargetInfluences[morphTargetDictionary[key.name]] = key.value;
  }
}

interface Trial {
  blender: string;
  /** One that test/blender/verdicts.py has an exporter for. */
  extension: string;
  count: number;
  load(file: Uint8Array): Promise<Loaded> | Loaded;
}

/**
 * Exports random characters, and counts the verdicts that agree with the judge's; the others are described.
 * SEED=… and COUNT=… give other characters, and KEEP=FOLDER keeps their files, with the .blend of each.
 */
export async function judgeVerdicts({ blender, extension, count, load }: Trial) {
  const { SEED = "1", COUNT = String(count), KEEP } = process.env;
  const folder = KEEP ? join(KEEP, blender.replace(/\W/g, "")) : scratchFolder();
  mkdirSync(folder, { recursive: true });
  const args = [folder, SEED, COUNT, extension, "--clips-apart", ...(KEEP ? ["--save-blend"] : [])];
  await runBlender(repositoryPath("test/blender/verdicts.py"), args, { blender });

  const outcome = { passed: 0, failed: 0, wrong: [] as string[] };
  for (let index = 0; index < Number(COUNT); index++) {
    const read = (suffix: string) => readFileSync(join(folder, `${index}.${suffix}`));
    const truth = JSON.parse(read("truth.json").toString());
    const files = (truth.layout === "one_file" ? [extension] : [extension, `clips.${extension}`]).map(read);
    const [model, clips = model] = await Promise.all(files.map(load));
    if (extension === "fbx") setStandingMorphs(model, JSON.parse(read("rig.json").toString()));
    // As in an engine, the clips play on the model's nodes of the same names.
    const error = trueError(truth, { scene: model.scene, animations: clips.animations });
    if (error > SURELY_RIGHT && error < SURELY_WRONG) continue;
    const { ok, issues, causes } = await verify(read("rig.json"), { export: files });
    if (ok === error <= SURELY_RIGHT) {
      outcome[ok ? "passed" : "failed"]++;
      continue;
    }
    const codes = [...issues.filter(({ severity }) => severity === "error"), ...causes].map(({ code }) => code);
    const scene = `${truth.layout} ${truth.features.join(" ")} ${JSON.stringify(truth.settings)}`;
    outcome.wrong.push(`${index}: ok is ${ok} [${codes}], and the error is ${error.toPrecision(2)}: ${scene}`);
  }
  return outcome;
}
