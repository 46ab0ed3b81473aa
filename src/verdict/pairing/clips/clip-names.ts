import { baseName } from "../../../assets/formats/source-file.js";
import { listAt } from "../../../core/math/lists.js";
import type { Clip, Motion } from "../../../core/model/motion.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { isConstantTrack } from "../../../runtime/animation/track.js";
import type { Sides } from "../sides.js";
import type { SourceActions } from "./source-actions.js";

export const fileNameOf = ({ name }: Motion, { files }: Pick<Sides, "files">): string =>
  files.clipNames?.get(name) ?? name;

/** What a clip's name says of it. */
export interface ClipNaming {
  /** The source's motions that it may be named after, the likeliest first. */
  readonly candidates: readonly Motion[];
  /** Whether it has the name of an action or an NLA track, bare or as an exporter joins it to its owner's. */
  readonly isExact: boolean;
  /** The file's clips that make it up, if the action's owners each got one. */
  readonly parts: readonly Motion[];
}

/** In lower case, with a space before and after each word. */
const wordsOf = (name: string): string =>
  ` ${name
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .join(" ")
    .trim()} `;

function clipNamer(actions: SourceActions, sides: Sides): (clip: Motion) => ClipNaming {
  const { source, files, rename } = sides;
  const fold = (name: string): string => (files.format.ignoresCase ? name.toLowerCase() : name);
  const byName = new Map<string, Motion[]>();
  const ownersOf = (motion: Motion): string[] => [
    source.rig.objects[ARMATURE].name,
    ...(actions.entryOf(motion)?.owners ?? []).map(({ object }) => object),
  ];
  const namesOf = (motion: Motion): string[] => [...rename(motion.name), ...actions.tracksOf(motion)];
  const spellings: ((motion: Motion) => string[])[] = [
    ({ name }) => rename(name),
    (motion) => actions.tracksOf(motion),
    (motion) =>
      ownersOf(motion).flatMap((owner) => namesOf(motion).flatMap((name) => [`${owner}|${name}`, `${name}_${owner}`])),
  ];
  const madeUpLast = (a: Motion, b: Motion): number =>
    Number(actions.isCombination(a)) - Number(actions.isCombination(b));
  for (const spell of spellings) {
    for (const motion of actions.all.toSorted(madeUpLast))
      for (const name of spell(motion)) listAt(byName, fold(name)).push(motion);
  }
  const named = (name: string): Motion[] => byName.get(fold(name)) ?? [];
  /** A file with one clip is often named for its action, as `hero_walk.fbx` and `hero@Walk.fbx` are. */
  const namedByFile = (clip: Motion): Motion[] => {
    const { name: file = "" } = files.modelFiles?.find(({ clips }) => clips.size === 1 && clips.has(clip.name)) ?? {};
    const stem = wordsOf(baseName(file).replace(/\.\w+(\.gz)?$/i, ""));
    const fitting = actions.all.filter(
      (each) => !actions.isCombination(each) && file && stem.endsWith(wordsOf(each.name)),
    );
    return fitting.sort((a, b) => b.name.length - a.name.length).slice(0, 1);
  };
  return (clip) => {
    const name = fileNameOf(clip, sides);
    const exact = [clip.name, name].flatMap(named);
    // Other programs put their own parts before and after a bar, as in `Take|Walk|Base Layer`.
    const steps = name.split("|").slice(0, 8);
    const runs = steps.flatMap((_, from) => steps.slice(from).map((_, cut) => steps.slice(from, steps.length - cut)));
    const decorated = runs.flatMap((run) => named(run.join("|")));
    const found = [exact, decorated].find(({ length }) => length > 0) ?? namedByFile(clip);
    // An NLA strip has its action's name too, and may repeat or stretch it. A mix of several tracks is no one action.
    const holds = (take: Motion): boolean => actions.partsOf(take).some((part) => found.includes(part));
    const strips = actions.all.filter((take) => actions.entryOf(take)?.kind === "NLA" && holds(take));
    const own = found.every((each) => actions.isCombination(each)) ? found : found.filter(holds);
    return { candidates: [...new Set([...own, ...strips])].sort(madeUpLast), isExact: exact.length > 0, parts: [clip] };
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

const movingSlots = ({ tracks }: Clip): number[] =>
  tracks.flatMap((track) => (isConstantTrack(track) ? [] : track.slot));

/** Whether each of two clips animates what the other leaves alone. */
function complement(a: Clip, b: Clip): boolean {
  const [ours, theirs] = [a, b].map(movingSlots);
  const shareNodes = a.nodes.some((node) => b.nodes.includes(node));
  return !ours.some((slot) => theirs.includes(slot)) && (!shareNodes || (ours.length > 0 && theirs.length > 0));
}

function together(a: Clip, b: Clip): Clip {
  const moving = b.tracks.filter((track) => !isConstantTrack(track));
  return {
    ...a,
    firstFrame: Math.min(a.firstFrame, b.firstFrame),
    lastFrame: Math.max(a.lastFrame, b.lastFrame),
    nodes: Int32Array.from(new Set([...a.nodes, ...b.nodes])),
    issues: [...a.issues, ...b.issues],
    tracks: [...new Map([...b.tracks, ...a.tracks, ...moving].map((track) => [track.slot, track])).values()],
  };
}

/** An action that several objects play may be exported as a clip for each of them. Those are compared as one. */
export function namedClips(clips: readonly Motion[], actions: SourceActions, sides: Sides): Map<Motion, ClipNaming> {
  const namingOf = clipNamer(actions, sides);
  const named: [clip: Motion, naming: ClipNaming][] = [];
  for (const clip of clips) {
    const naming = namingOf(clip);
    const [action] = naming.candidates;
    const isShared = action && (actions.entryOf(action)?.owners?.length ?? 0) > 1 && clip.kind === "clip";
    const at = named.findIndex(
      ([other, { candidates }]) => isShared && candidates[0] === action && complement(other as Clip, clip),
    );
    const [other, earlier] = named[at] ?? [];
    if (!other) named.push([clip, naming]);
    else named[at] = [together(other as Clip, clip as Clip), { ...earlier, parts: [...earlier.parts, clip] }];
  }
  return new Map(named);
}
