// Actions with clips: by name, and where that fails, by their motion.

import type { VerifyOptions } from "../../../../schemas/options.js";
import { refuse } from "../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { nodeOfSlot } from "../../../core/model/channels.js";
import type { Clip, Moment, Motion } from "../../../core/model/motion.js";
import { ARMATURE, objectNode, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { BoneRole } from "../../../runtime/compare/comparison.js";
import type { PairedAtRest } from "../meshes/pair-shape-keys.js";
import type { PairedMesh } from "../meshes/pair-vertices.js";
import type { Sides } from "../sides.js";
import { spreadFrames } from "../spread.js";
import { type FrameChoice, type PairedClip, pairedClipOf } from "./clip-frames.js";
import { type ClipNaming, fileNameOf } from "./clip-names.js";
import { ClipFitter, type FitSettings, playedMotion, type ScoredFit, totalOf } from "./fit-clip.js";
import { largestDistance } from "./markers.js";

export interface PairedClips {
  readonly clips: readonly PairedClip[];
  /** The source's actions that a player would see, whether or not they have a clip. */
  readonly needed: readonly Motion[];
  readonly missing: readonly Motion[];
  /** The export's clips that move the rig, and are of no action. */
  readonly unpaired: readonly Motion[];
}

/** The export's clips that key something that moves a paired joint or mesh. */
export function clipsThatMove({ exported, jointOf, meshes }: PairedAtRest): Motion[] {
  const { skeleton, objects, motions } = exported.rig;
  const rigid = meshes.filter(({ mesh }) => !mesh.inverseBinds).map(({ mesh }) => objectNode(skeleton, mesh.object));
  const skins = meshes.flatMap(({ mesh }) => (mesh.modifier ? [...mesh.groupBones] : []));
  const nodes = new Set(
    [...jointOf, ...skins, ...rigid, objectNode(skeleton, ARMATURE)].filter((node) => node !== NONE),
  );
  for (const node of nodes) {
    const object = objects[node - skeleton.count];
    const parents = object
      ? [object.parentBone, object.parent === NONE ? NONE : objectNode(skeleton, object.parent)]
      : [skeleton.parents[node]];
    for (const parent of parents) if (parent !== NONE) nodes.add(parent);
  }
  const keys = new Set(meshes.flatMap(({ mesh }) => mesh.shapeKeys.map(({ slot }) => slot)));
  const slotsOf = (motion: Motion): number[] =>
    motion.kind === "clip" ? motion.tracks.map(({ slot }) => slot) : [...motion.slots];
  // An export that is itself a Blender rig may move its bones through constraints.
  return [...motions.values()].filter(
    (motion) =>
      motion.kind === "action" || slotsOf(motion).some((slot) => keys.has(slot) || nodes.has(nodeOfSlot(slot))),
  );
}

function named({ motions }: Rig, name: string | undefined, what: string, side: string): Motion | undefined {
  if (name === undefined) return undefined;
  const has = quoteAll([...motions.keys()], 100) || "none";
  return motions.get(name) ?? refuse("UNKNOWN_ACTION", `There is no ${what} ${quote(name)}. The ${side} has: ${has}.`);
}

/** Only the motions that are nearest to a clip at first sight are fitted to it. */
const MOST_FITTED = 3;
/** A motion is the clip's if it leaves less than this share of the error that the still pose leaves. */
const EXPLAINED = 0.2;

/** Gives the fit of the motion that a clip plays, whatever its name. */
function motionFinder(settings: FitSettings) {
  const { actions, markers, tolerance } = settings;
  const starts = actions.all.map((motion) => {
    const [first, last] = actions.rangeOf(motion).map(Math.trunc);
    const variants = [undefined, actions.unkeyedChoices[0]].map((unkeyed) => {
      const played = motion.kind === "action" ? playedMotion({ motions: [motion], unkeyed, offset: 0 }) : motion;
      return spreadFrames(first, last, 4).map(
        (frame) => [frame - first, markers.source.at({ motion: played, frame })] as const,
      );
    });
    return { motion, variants };
  });
  return (fitter: ClipFitter, taken: ReadonlySet<Motion>): ScoredFit | undefined => {
    const isLater = (motion: Motion): number => Number(taken.has(motion) || actions.isCombination(motion));
    const distanceOf = (start: (typeof starts)[number]["variants"][number]): number =>
      Math.max(tolerance, fitter.roughDistance(start) / start.length);
    const nearest = starts
      .map(({ motion, variants }) => ({ motion, distance: Math.min(...variants.map(distanceOf)) }))
      .sort((a, b) => a.distance - b.distance || isLater(a.motion) - isLater(b.motion))
      .slice(0, MOST_FITTED)
      .map(({ motion }) => motion)
      .sort((a, b) => isLater(a) - isLater(b));
    const fit = fitter.fit([...nearest, actions.still]);
    const still = fitter.score({ ...fit, motions: [actions.still] });
    return fit.worst <= tolerance || totalOf(fit) < EXPLAINED * totalOf(still) ? fit : undefined;
  };
}

/** What programs call a clip that nobody named. */
const DEFAULT_NAME = /(^|\|)(scene|anim(ation)?|(unreal )?take|mixamo\.com|(base ?)?layer)?[\s._]*\d*$/i;

export interface ClipRequest extends FrameChoice {
  readonly options: Pick<VerifyOptions, "action" | "clip">;
  /** The clips that move the rig. */
  readonly names: ReadonlyMap<Motion, ClipNaming>;
  readonly roles: readonly BoneRole[];
}

export function pairClips(request: ClipRequest, settings: FitSettings, sides: Sides): PairedClips {
  const { options, names, roles } = request;
  const { actions } = settings;
  const chosenAction = named(sides.source.rig, options.action, "action", "rig");
  const chosenClip = named(sides.exported.rig, options.clip, "clip", "export");
  const isChosen = ({ name }: Motion): boolean => name === (chosenClip?.name ?? name);
  const fits = new Map<Motion, [fit: ScoredFit, isRenamed: boolean]>();
  const fitTo = (clip: Motion, candidates: readonly Motion[], isRenamed = false): void => {
    fits.set(clip, [new ClipFitter(clip, settings).fit(candidates), isRenamed]);
  };
  const playedIn = ({ motions }: ScoredFit): Motion[] => motions.flatMap((each) => [each, ...actions.partsOf(each)]);
  const taken = (): Set<Motion> => new Set([...fits.values()].flatMap(([fit]) => playedIn(fit)));
  const needsClip = (motion: Motion): boolean => actions.needsClip(motion, roles, sides.tolerances);

  let unpaired: Motion[] = [];
  if (chosenAction && chosenClip) fitTo(chosenClip, [chosenAction]);
  else {
    // Beside a clip with an action's exact name, one that only resembles it is not forced on to that action.
    const claimed = new Set([...names.values()].flatMap(({ candidates, isExact }) => (isExact ? candidates[0] : [])));
    for (const [clip, { candidates, isExact }] of names)
      if (candidates.length > 0 && (isExact || !claimed.has(candidates[0]))) fitTo(clip, candidates);
    unpaired = [...names.keys()].filter((clip) => !fits.has(clip));
    const findMotion = unpaired.length > 0 ? motionFinder(settings) : undefined;
    for (const clip of unpaired) {
      const fit = findMotion?.(new ClipFitter(clip, settings), taken());
      if (fit) fits.set(clip, [fit, true]);
    }
    unpaired = unpaired.filter((clip) => !fits.has(clip) && isChosen(clip));
    // If one clip remains and has no name of its own, it pairs with the one action that remains, or with what Blender is playing.
    const done = taken();
    const left =
      unpaired.length === 1 && (chosenAction || chosenClip || DEFAULT_NAME.test(fileNameOf(unpaired[0], sides)))
        ? (chosenAction ? [chosenAction] : actions.all).filter((each) => !done.has(each) && needsClip(each))
        : [];
    if (left.length === 1 || (left.length > 1 && left.every((each) => actions.isActive(each))))
      fitTo(unpaired.pop() as Motion, left, true);
  }

  const order = (motion: Motion): number => actions.all.indexOf(motion);
  const clips = [...fits]
    .filter(([clip, [fit]]) => isChosen(clip) && (!chosenAction || playedIn(fit).includes(chosenAction)))
    .map(([clip, [fit, isRenamed]]): PairedClip => {
      const { parts = [clip] } = names.get(clip) ?? {};
      const worstOf = (each: Motion): number => new ClipFitter(each, settings).score(fit).worst;
      const isSplit = parts.length > 1 && Math.min(...parts.map(worstOf)) > worstOf(clip) + settings.tolerance;
      return { ...pairedClipOf(clip, fit, request, settings), parts, isSplit, isRenamed };
    })
    .sort((a, b) => order(a.actions[0]) - order(b.actions[0]));
  const held = new Set(clips.flatMap((paired) => paired.actions));
  const wanted = chosenAction ? [chosenAction] : chosenClip ? [...held] : actions.all;
  const missing = wanted.filter((motion) => !held.has(motion) && (motion === chosenAction || needsClip(motion)));
  const needed = wanted.filter(
    (motion) =>
      missing.includes(motion) || (held.has(motion) && !actions.isCombination(motion) && motion !== actions.still),
  );
  return { clips, needed, missing, unpaired: chosenAction ? [] : unpaired };
}

/** The source's pose that the export's default pose should be: the saved one, the rest pose, or the one it is bound in. */
export function pairStillPose(settings: FitSettings, meshes: readonly PairedMesh[]): Moment {
  const { source, exported } = settings.markers;
  const bound = meshes.find(({ binding }) => binding?.moment?.motion)?.binding?.moment;
  if (bound && largestDistance(source.at(bound), exported.at({})) <= settings.tolerance) return bound;
  const { still } = settings.actions;
  // A clip without tracks holds every bone at rest, free of its constraints.
  const rest: Clip = { ...still, kind: "clip", name: "rest pose", tracks: [] };
  const fit = new ClipFitter(undefined, settings).fit([still, rest]);
  return fit.motions[0] === still && !fit.unkeyed ? {} : { motion: playedMotion(fit), frame: 0 };
}
