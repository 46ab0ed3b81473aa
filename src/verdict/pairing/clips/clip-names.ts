import type { Clip, Motion } from "../../../core/model/motion.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { Sides } from "../sides.js";
import type { SourceActions } from "./source-actions.js";

export const fileNameOf = ({ name }: Motion, { files }: Pick<Sides, "files">): string =>
  files.clipNames?.get(name) ?? name;

/** Gives the source's motions that a clip may be named after, the likeliest first. */
function clipNamer(actions: SourceActions, sides: Sides): (clip: Motion) => Motion[] {
  const { source, files, rename } = sides;
  const fold = (name: string): string => (files.format.ignoresCase ? name.toLowerCase() : name);
  const byName = new Map<string, Motion[]>();
  const armature = source.rig.objects[ARMATURE].name;
  const ownersOf = (motion: Motion): string[] => [
    armature,
    ...(actions.entryOf(motion)?.owners ?? []).map(({ object }) => object),
  ];
  const spellings: ((motion: Motion) => string[])[] = [
    ({ name }) => rename(name),
    (motion) => actions.tracksOf(motion),
    (motion) =>
      ownersOf(motion).flatMap((owner) => [motion.name, ...actions.tracksOf(motion)].map((name) => `${name}_${owner}`)),
  ];
  const inOrder = actions.all.toSorted((a, b) => Number(actions.isMadeUp(a)) - Number(actions.isMadeUp(b)));
  for (const spell of spellings) {
    for (const motion of inOrder)
      for (const name of spell(motion)) byName.set(fold(name), [...(byName.get(fold(name)) ?? []), motion]);
  }
  return (clip) => {
    const name = fileNameOf(clip, sides);
    // FBX stacks are called `Object|Action`, and the action's own name may hold such a bar from an earlier import.
    const endings = [...name.matchAll(/\|/g)].slice(0, 8).map(({ index }) => name.slice(index + 1));
    const found = [clip.name, name, ...endings].flatMap((each) => byName.get(fold(each)) ?? []);
    // An NLA strip has its action's name too, and may repeat or stretch it.
    const strips = actions.all.filter(
      (take) => actions.entryOf(take)?.kind === "NLA" && actions.partsOf(take).some((part) => found.includes(part)),
    );
    return [...new Set([...found, ...strips])].sort(
      (a, b) => Number(actions.isMadeUp(a)) - Number(actions.isMadeUp(b)),
    );
  };
}

/** Blender's FBX exporter also plays each action on every other object that it fits. Nobody asked for such a clip. */
export function isOnAnotherObject(clip: Motion, actions: SourceActions, sides: Sides): boolean {
  const name = fileNameOf(clip, sides);
  const { objects, motions } = sides.source.rig;
  return (
    !motions.has(name) &&
    objects.some((object) => {
      const action = name.startsWith(`${object.name}|`) ? motions.get(name.slice(object.name.length + 1)) : undefined;
      const owners = action && actions.entryOf(action)?.owners;
      return owners?.length && owners.every((owner) => owner.object !== object.name);
    })
  );
}

/**
 * Each clip with the motions that it may be named after. An action that several objects share is exported as a clip
 * for each of them, and those are played as one.
 */
export function namedClips(clips: readonly Motion[], actions: SourceActions, sides: Sides): Map<Motion, Motion[]> {
  const namesOf = clipNamer(actions, sides);
  const named: [clip: Motion, candidates: Motion[]][] = [];
  for (const clip of clips) {
    const candidates = namesOf(clip);
    const isShared = candidates.length > 0 && (actions.entryOf(candidates[0])?.owners?.length ?? 0) > 1;
    const nodes = new Set(isShared ? clip.nodes : []);
    const part =
      isShared &&
      named.find(([other, [action]]) => action === candidates[0] && !other.nodes.some((node) => nodes.has(node)));
    if (part && part[0].kind === "clip" && clip.kind === "clip") part[0] = together(part[0], clip);
    else named.push([clip, candidates]);
  }
  return new Map(named);
}

const together = (a: Clip, b: Clip): Clip => ({
  ...a,
  firstFrame: Math.min(a.firstFrame, b.firstFrame),
  lastFrame: Math.max(a.lastFrame, b.lastFrame),
  nodes: Int32Array.from([...a.nodes, ...b.nodes]),
  issues: [...a.issues, ...b.issues],
  tracks: [...a.tracks, ...b.tracks.filter(({ slot }) => !a.tracks.some((track) => track.slot === slot))],
});
