// A source as plain data of bounded size, to be carried in one file.

import { Refusal } from "../../src/core/issues/refusal.js";
import { boundsOf } from "../../src/core/math/bounds.js";
import { sumOf } from "../../src/core/math/lists.js";
import { type DrawnPose, type MeshPose, type Model, type PoseSource, poseBytesOf, type Subject } from "./source.js";
import { notableFrames, type Take, worstFirst } from "./takes.js";

/** Points with 16 bits a coordinate, `least + step * steps`. A step is under a sixth of the default tolerance. */
interface Quantised {
  readonly axes: readonly (readonly [least: number, step: number])[];
  readonly steps: Uint16Array;
}

interface StoredMesh {
  readonly positions: Quantised;
  readonly errors?: Float32Array;
  /** From `positions` to `compared`. */
  readonly offsets?: Quantised;
}

type StoredPose = Omit<DrawnPose, "meshes"> & { readonly meshes: readonly StoredMesh[] };

export interface Snapshot {
  /** Its takes have only the frames that were recorded. */
  readonly subject: Subject;
  /** For each take, a pose a frame. */
  readonly poses: readonly (readonly StoredPose[])[];
}

const SNAPSHOT_BYTES = 24 * 2 ** 20;
/** With more, each would have too few frames to follow. */
const MOST_TAKES = 24;

const modelBytesOf = ({ bones, meshes }: Model): number =>
  320 * bones.length + sumOf(meshes, (mesh) => (mesh.triangles?.byteLength ?? 0) + mesh.missing_triangles.byteLength);

/** At most `count` frames: the notable ones, then others at even steps. */
function chooseFrames({ frames }: Take, notable: readonly number[], count: number): number[] {
  if (frames.length <= count) return [...frames];
  const chosen = new Set(notable.slice(0, count));
  const spare = count - chosen.size;
  for (let i = 0; i < spare; i++) chosen.add(frames[Math.round((i * (frames.length - 1)) / Math.max(1, spare - 1))]);
  return [...chosen].sort((a, b) => a - b);
}

/** Shares `room` poses among the worst takes. What a short take leaves goes to the longer ones. */
function planFrames({ takes, report }: Subject, room: number): Map<Take, number[]> {
  const kept = worstFirst(takes, report).slice(0, Math.min(room, MOST_TAKES));
  const plan = new Map<Take, number[]>();
  let left = room;
  for (const take of kept.sort((a, b) => a.frames.length - b.frames.length)) {
    const frames = chooseFrames(take, notableFrames(take, report), Math.floor(left / (kept.length - plan.size)));
    plan.set(take, frames);
    left -= frames.length;
  }
  return plan;
}

function quantised(points: Float32Array): Quantised {
  const steps = new Uint16Array(points.length);
  const { min, max } = boundsOf(points);
  const axes = [0, 1, 2].map((axis): [number, number] => {
    const [least, most] = [min[axis], max[axis]];
    const step = (most - least) / 0xffff || 1;
    for (let at = axis; at < points.length; at += 3) steps[at] = (points[at] - least) / step + 0.5;
    return [least, step];
  });
  return { axes, steps };
}

const restored = ({ axes, steps }: Quantised): Float32Array =>
  Float32Array.from(steps, (count, at) => axes[at % 3][0] + axes[at % 3][1] * count);

/** Differences within the tolerance are rounding noise, which is drawn as a match and would not compress. */
function storedMesh({ positions, errors, compared }: MeshPose, tolerance: number): StoredMesh {
  if (!errors || !compared) return { positions: quantised(positions), errors };
  let offsets: Float32Array | undefined;
  const kept = errors.slice();
  for (let vertex = 0; vertex < errors.length; vertex++) {
    if (errors[vertex] <= tolerance) kept[vertex] = Math.min(errors[vertex], 0);
    else {
      offsets ??= new Float32Array(positions.length);
      for (let at = 3 * vertex; at < 3 * vertex + 3; at++) offsets[at] = compared[at] - positions[at];
    }
  }
  return { positions: quantised(positions), errors: kept, offsets: offsets && quantised(offsets) };
}

function restoredMesh({ positions: stored, errors, offsets }: StoredMesh): MeshPose {
  const positions = restored(stored);
  const compared = offsets ? restored(offsets).map((offset, at) => positions[at] + offset) : positions;
  return errors ? { positions, errors, compared } : { positions };
}

export async function recordSnapshot(source: PoseSource, bytes = SNAPSHOT_BYTES): Promise<Snapshot> {
  const { subject } = source;
  const room = Math.floor((bytes - modelBytesOf(subject.model)) / poseBytesOf(subject.model));
  const keepsMeshes = room >= 1;
  const model = keepsMeshes ? subject.model : { ...subject.model, meshes: [] };
  const plan = planFrames(subject, Math.max(1, room));
  const notes = new Set([subject.note, keepsMeshes ? undefined : "The meshes are too large for this file."]);
  const noteRefusal = (error: unknown): DrawnPose[] => {
    if (!(error instanceof Refusal)) throw error;
    notes.add(error.message);
    return [];
  };

  const takes: Take[] = [];
  const poses: StoredPose[][] = [];
  for (const take of subject.takes) {
    const frames = plan.get(take) ?? [];
    const recorded: StoredPose[] = [];
    // One frame at a time, so that only the stored form of the others is in memory.
    for (const frame of frames) {
      const [pose] = await source.poses(take, [frame]).catch(noteRefusal);
      if (!pose) break;
      const meshes = keepsMeshes ? pose.meshes.map((mesh) => storedMesh(mesh, take.tolerance)) : [];
      recorded.push({ ...pose, meshes });
    }
    takes.push({ ...take, frames: frames.slice(0, recorded.length) });
    poses.push(recorded);
  }
  const [held, all] = [takes, subject.takes].map((list) => sumOf(list, ({ frames }) => frames.length));
  if (held < all) notes.add(`This file holds ${held} of ${all} frames. The viewer itself shows them all.`);
  const note = [...notes].filter(Boolean).join(" ") || undefined;
  return { subject: { ...subject, model, takes, note }, poses };
}

export function snapshotSource({ subject, poses }: Snapshot): PoseSource {
  return {
    subject,
    poses: async (take, frames) =>
      frames
        .map((frame) => poses[subject.takes.indexOf(take)][take.frames.indexOf(frame)])
        .map((pose) => ({ ...pose, meshes: pose.meshes.map(restoredMesh) })),
  };
}
