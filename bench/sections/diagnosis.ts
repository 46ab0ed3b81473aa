// What naming the causes adds to a verification: 50,000 vertices over 100 frames, with the library.
import { sample, verify } from "../../dist/src/index.js";
import { leastTime } from "../measuring.js";
import { inMilliseconds, type Row } from "../section.js";
import { type Document, documentFor, workload } from "../workload.js";

const POSES = 100;
const MOST_TIMES_AS_LONG = 5;

interface Pose {
  frame: number;
  bones: { name: string; matrix_world: number[][] }[];
  meshes: { name: string; positions: Float32Array }[];
}

/** Frames 1 to 100, holding the poses of `shift` frames later. */
function posesOf(document: Document, shift = 0): Pose[] {
  const poses = sample(document, { frames: `${1 + shift}..${POSES + shift}`, outputs: ["matrix_world", "positions"] });
  return Array.from(poses, (pose, index) => ({ ...pose, frame: 1 + index }) as Pose);
}

const mapPoints = (poses: Pose[], map: (value: number, at: number, all: Float32Array) => number): Pose[] =>
  poses.map((pose) => ({
    ...pose,
    meshes: pose.meshes.map((mesh) => ({ ...mesh, positions: mesh.positions.map(map) })),
  }));

function inCentimetresYUp(poses: Pose[]): Pose[] {
  const scaled = (row: number[], factor: number): number[] => row.map((value) => factor * value);
  const turned = mapPoints(poses, (x, at, all) => 100 * [x, all[at + 1], -all[at - 1]][at % 3]);
  return turned.map((pose) => ({
    ...pose,
    bones: pose.bones.map(({ name, matrix_world: [x, y, z, w] }) => ({
      name,
      matrix_world: [scaled(x, 100), scaled(z, 100), scaled(y, -100), w],
    })),
  }));
}

async function timed(document: Document, expected: Pose[], wanted: string[], isOk = false): Promise<number> {
  const { ok, causes } = await verify({ ...document, expected });
  const named = causes.map(({ code }) => code).sort();
  if (ok !== isOk || named.join() !== wanted.join()) throw new Error(`Wanted [${wanted}], and got [${named}].`);
  return leastTime(() => verify({ ...document, expected }));
}

export default async function diagnosis(): Promise<Row[]> {
  const [linear, volume] = (["linear", "volume"] as const).map((job) => documentFor(job, workload().document));
  const right = posesOf(linear);
  const passing = await timed(linear, right, [], true);
  const row = (what: string, ours: number): Row => ({
    measure: `Diagnosis, ${POSES} frames: ${what}`,
    ours: inMilliseconds(ours),
    peer: `a verification that passes: ${inMilliseconds(passing)}`,
    result: `${(ours / passing).toFixed(1)}× as long`,
    goal: `${MOST_TIMES_AS_LONG}× at most`,
    met: ours <= MOST_TIMES_AS_LONG * passing,
  });
  const four = ["AXES", "FRAME_OFFSET", "PRESERVE_VOLUME_IGNORED", "UNIT_SCALE"];
  const noisy = mapPoints(right, (value, at) => value + 0.05 * Math.sin(at * at));
  return [
    row("one mistake", await timed(volume, right, ["PRESERVE_VOLUME_IGNORED"])),
    row("four at once", await timed(volume, inCentimetresYUp(posesOf(linear, 1)), four)),
    row("noise, which uses up the search", await timed(linear, noisy, [])),
  ];
}
