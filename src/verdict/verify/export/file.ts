// Findings about the exported file itself, which hold whichever armature is checked.

import type { IssueList } from "../../../core/issues/issue-list.js";
import { inFile } from "../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { nodeOfSlot } from "../../../core/model/channels.js";
import type { Motion } from "../../../core/model/motion.js";
import { isConstantTrack } from "../../../runtime/animation/track.js";
import { fileNameOf } from "../../pairing/clips/clip-names.js";
import type { Pairing } from "../../pairing/pairing.js";

/** What the reader found, but for what does not touch the check: dropped materials, changed names, other meshes. */
function reportReading(pairings: readonly Pairing[], issues: IssueList): void {
  const [{ files }] = pairings;
  const clips = pairings.flatMap((pairing) => pairing.clips.map(({ clip }) => clip));
  const meshes = new Set(pairings.flatMap((pairing) => pairing.meshes.map(({ mesh }) => mesh.name)));
  const found = [...files.issues.toArray(), ...[...new Set(clips)].flatMap((clip) => clip.issues)];
  const relevant = found.filter(({ code, severity, mesh, count = 1 }) => {
    if (code === "NOT_PLAYED") return mesh === undefined || count > 1 || meshes.has(mesh);
    return code !== "NAME_CHANGED" && (code !== "DATA_DROPPED" || severity !== "info");
  });
  issues.addAll(relevant.map((issue) => inFile(issue, files.file ?? "export")));
  issues.truncated ||= files.issues.truncated;
}

/**
 * Blender's FBX exporter plays every action on every object that it fits, and calls each `Object|Action`. The action
 * of an object outside the rig then moves the armature as a whole, and none of its joints.
 */
function isOfAnotherObject(clip: Motion, pairings: readonly Pairing[]): boolean {
  if (clip.kind !== "clip" || !fileNameOf(clip, pairings[0]).includes("|")) return false;
  const joints = new Set(pairings.flatMap(({ bones }) => bones.map(({ joint }) => joint)));
  return clip.tracks.every(
    (track) => (track.size > 1 && !joints.has(nodeOfSlot(track.slot))) || isConstantTrack(track),
  );
}

function reportUnpaired(pairings: readonly Pairing[], issues: IssueList): void {
  const [first] = pairings;
  const { file } = first.files;
  const paired = new Set(pairings.flatMap(({ clips }) => clips.map(({ clip }) => clip)));
  const clips = new Set(pairings.flatMap(({ unpaired }) => unpaired.clips).filter((clip) => !paired.has(clip)));
  for (const clip of clips) {
    const message = `The rig has no action for the export's ${quote(clip.name)}, so it was not checked.`;
    const severity = isOfAnotherObject(clip, pairings) ? "warning" : "error";
    issues.add("UNPAIRED_CLIP", message, { severity, file, action: clip.name });
  }
  const isPaired = new Set(pairings.flatMap(({ meshes }) => meshes.map(({ mesh }) => mesh)));
  const meshes = first.unpaired.meshes.filter((mesh) => !isPaired.has(mesh)).map(({ name }) => name);
  if (meshes.length === 0) return;
  const message = `The rig has no mesh for the export's ${quoteAll(meshes)}.`;
  issues.add("UNPAIRED_MESH", message, { file, mesh: meshes[0], count: meshes.length, scope: meshes });
}

/** A game plays one clip at a time. Two armatures that play the same slot are two characters, and each has its clip. */
function reportSplitActions(pairings: readonly Pairing[], issues: IssueList): void {
  const bySlots = new Map<string, Map<string, string[]>>();
  const report = (action: string, clips: readonly string[]): void => {
    const message = `${quote(action)} is spread over the clips ${quoteAll([...new Set(clips)])}, and none of them plays all of it.`;
    issues.add("CLIP_SPLIT", message, { action }, action);
  };
  for (const { clips, original } of pairings) {
    for (const { motion, clip, parts = [clip], isSplit } of clips) {
      const names = parts.map(({ name }) => name);
      if (isSplit) report(motion.name, names);
      const slot = original.document.actions?.find(({ name }) => name === motion.name)?.owners?.[0]?.slot;
      const slots = bySlots.get(motion.name) ?? new Map<string, string[]>();
      if (slot !== undefined) bySlots.set(motion.name, slots.set(slot, [...(slots.get(slot) ?? []), ...names]));
    }
  }
  for (const [action, slots] of bySlots) {
    const lists = [...slots.values()];
    if (!lists[0].some((name) => lists.every((list) => list.includes(name)))) report(action, lists.flat());
  }
}

function reportUnusedFiles(pairings: readonly Pairing[], issues: IssueList): void {
  const usedMeshes = new Set(pairings.flatMap(({ meshes }) => meshes.map(({ mesh }) => mesh.name)));
  const usedClips = new Set(pairings.flatMap(({ movingClips }) => movingClips.map(({ name }) => name)));
  const { modelFiles = [] } = pairings[0].files;
  for (const [at, { name: file, copies = [], ...own }] of modelFiles.length > 1 ? modelFiles.entries() : []) {
    const [meshes, clips] = [[...own.meshes, ...copies], [...own.clips]];
    const isOnlySkeleton = at === 0 && meshes.length === 0 && pairings.some(({ bones }) => bones.length > 0);
    if (isOnlySkeleton || meshes.some((name) => usedMeshes.has(name)) || clips.some((name) => usedClips.has(name)))
      continue;
    const message = `Nothing in ${file ? quote(file) : "one of the files"} was compared: it has no mesh of the rig, and no clip that moves it.`;
    issues.add("UNPAIRED_FILE", message, { file });
  }
}

export function reportFile(pairings: readonly Pairing[], issues: IssueList): void {
  reportReading(pairings, issues);
  reportUnpaired(pairings, issues);
  reportUnusedFiles(pairings, issues);
  reportSplitActions(pairings, issues);
}
