// A source as plain data of bounded size, to be carried in one file.
import { Refusal } from "../../src/core/issues/refusal.js";
import { type Model, poseBytesOf } from "./model.js";
import type { Pose, Source, Subject } from "./source.js";
import { notableFrames, type Take, worstFirst } from "./takes.js";

export interface Snapshot {
  /** Its takes have only the frames that were recorded. */
  readonly subject: Subject;
  /** For each take, a pose a frame. */
  readonly poses: readonly (readonly Pose[])[];
}

const SNAPSHOT_BYTES = 24 * 2 ** 20;
/** The export is read and paired again for each one. */
const MOST_TAKES = 24;

const modelBytesOf = ({ bones, meshes }: Model): number =>
  meshes.reduce(
    (sum, mesh) => sum + (mesh.triangles?.byteLength ?? 0) + mesh.missing_triangles.byteLength,
    320 * bones.length,
  );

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

const countFrames = (takes: readonly Take[]): number => takes.reduce((sum, take) => sum + take.frames.length, 0);

export async function recordSnapshot(source: Source, bytes = SNAPSHOT_BYTES): Promise<Snapshot> {
  const { subject } = source;
  const room = Math.floor((bytes - modelBytesOf(subject.model)) / poseBytesOf(subject.model));
  const keepsMeshes = room >= 1;
  const model = keepsMeshes ? subject.model : { ...subject.model, meshes: [] };
  const plan = planFrames(subject, Math.max(1, room));
  const notes = new Set([subject.note, keepsMeshes ? undefined : "The meshes are too large for this file."]);
  const noteRefusal = (error: unknown): Pose[] => {
    if (!(error instanceof Refusal)) throw error;
    notes.add(error.message);
    return [];
  };

  const takes: Take[] = [];
  const poses: Pose[][] = [];
  for (const take of subject.takes) {
    const frames = plan.get(take) ?? [];
    const recorded = await (frames.length > 0 ? source.poses(take, frames) : Promise.resolve([])).catch(noteRefusal);
    takes.push({ ...take, frames: frames.slice(0, recorded.length) });
    poses.push(keepsMeshes ? recorded : recorded.map((pose) => ({ ...pose, meshes: [] })));
  }
  const [held, all] = [countFrames(takes), countFrames(subject.takes)];
  if (held < all) notes.add(`This file holds ${held} of ${all} frames. The viewer itself shows them all.`);
  const note = [...notes].filter(Boolean).join(" ") || undefined;
  return { subject: { ...subject, model, takes, note }, poses };
}

export function snapshotSource({ subject, poses }: Snapshot): Source {
  return {
    subject,
    poses: async (take, frames) =>
      frames.map((frame) => poses[subject.takes.indexOf(take)][take.frames.indexOf(frame)]),
  };
}
