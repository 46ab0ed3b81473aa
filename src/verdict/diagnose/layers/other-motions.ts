// Names keys that are what Blender would give if it played something else, or played the action by other rules.
import { TURN_ON_SAMPLING } from "../../../core/issues/causes.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { createMatrix, type Mat4 } from "../../../core/math/matrix.js";
import type { Action, Moment, Motion } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import { combineActions } from "../../../runtime/animation/combine.js";
import type { Player } from "../../../runtime/evaluate/player.js";
import type { Difference } from "../../difference/difference.js";
import { readValue } from "../../difference/keys.js";
import { playedMotion } from "../../pairing/clips/fit-clip.js";
import { type ChannelValues, SourceActions } from "../../pairing/clips/source-actions.js";
import { spreadFrames } from "../../pairing/spread.js";
import { CURVES } from "../causes/interpolation.js";
import { PLACEMENT } from "../causes/placement.js";
import { ROTATIONS } from "../causes/rotations.js";
import { RULES } from "../causes/rules.js";
import { SCALE } from "../causes/scale.js";
import { describeAtRest, valuesAt, valuesAtRest } from "../causes/unkeyed.js";
import { amended, type Fault, fault, type Message, type Particulars } from "../fault.js";
import { Replay } from "../mistakes/replay.js";
import { entriesOf } from "../search/detector.js";
import type { ExaminedClip, Suspect } from "./clip.js";
import { isSheared, isSplitOf, nameShear } from "./shear.js";

interface OtherMotion {
  readonly fault: Fault;
  readonly player: Player;
  /** What is played in place of the clip's own moment. */
  readonly momentAt?: (frame: number) => Moment;
  /** A wrong convention that fits one node alone is more likely an edit. */
  readonly fewestNodes?: number;
}

const BAKE = "Use Pose > Animation > Bake Action with Visual Keying, and export the baked action.";
const MOST_ACTIONS_TRIED = 30;

const CONVENTIONS = { PARENT_RELATIVE: PLACEMENT.PARENT_RELATIVE, ...ROTATIONS };

/** The mistakes that change the bones' poses: one of Blender's rules that was broken, or a wrong convention. */
const mistakesOf = oncePer(({ source: { rig } }: Difference): OtherMotion[] =>
  entriesOf({ ...RULES, ...CURVES, SCALE_DROPPED: SCALE.SCALE_DROPPED, ...CONVENTIONS }).flatMap(([code, propose]) =>
    propose({ rig, motions: [...rig.motions.values()] })
      .filter((form) => !form.undo && !form.skin)
      .map((form) => ({
        fault: { code, describe: form.describe, also: code === "KEYS_AS_LINEAR" ? ["KEYS_THINNED"] : [] },
        player: new Replay(rig, [form]),
        fewestNodes: code in CONVENTIONS ? 2 : 1,
      })),
  ),
);

/** The same, with the fix that suits the clip. Blender's exporters keep to the conventions and write scale. */
function mistakesFor(clip: ExaminedClip): OtherMotion[] {
  const { format, generator } = clip.difference.pairing.files;
  const fixes: Partial<Record<string, string | false>> = {
    CONSTRAINTS_IGNORED: clip.isSampled && BAKE,
    INHERIT_FLAGS_IGNORED: !clip.isSampled && format.name === "gltf" && TURN_ON_SAMPLING,
  };
  return mistakesOf(clip.difference).flatMap((other) => {
    const [{ code, describe }, fix] = [other.fault, fixes[other.fault.code]];
    if (code === "SCALE_DROPPED" && generator?.includes("Blender")) return [];
    return fix ? { ...other, fault: { code, describe: amended(describe, () => ({ fix })) } } : other;
  });
}

const actionsIn = oncePer(({ source }: Difference) => new SourceActions(source.rig));

/** Other actions in place of the clip's own, and other values for the channels that it does not key. */
function otherActionsFor({ difference, motion }: ExaminedClip): OtherMotion[] {
  if (motion?.kind !== "action") return [];
  const actions = actionsIn(difference);
  const playing = (named: Fault, played: Motion, shift = 0): OtherMotion => ({
    fault: named,
    player: difference.source,
    momentAt: (frame) => ({ motion: played, frame: frame + shift }),
  });
  const holding = (named: Fault, values: ChannelValues, own: Action = motion): OtherMotion[] => {
    const played = playedMotion({ motions: [{ ...own, unkeyed: undefined }], unkeyed: values, offset: 0 });
    return played.unkeyed?.size || motion.unkeyed?.size || own !== motion ? [playing(named, played)] : [];
  };
  const unkeyed = (what: string, more?: Particulars): Fault => {
    const message: Message = (at) => `In ${at.actions}, unkeyed channels ${what}. It starts at ${at.parts}.`;
    return fault("UNKEYED_CHANNELS_DIFFER", message, more);
  };

  const all = actions.all.filter((each): each is Action => each.kind === "action");
  const others = all
    .filter((each) => each.name !== motion.name && !actions.isCombination(each))
    .slice(0, MOST_ACTIONS_TRIED);
  const right = [new Map(), ...actions.unkeyedChoices];
  const earlier = others.filter((each) => all.indexOf(each) < all.findIndex(({ name }) => name === motion.name));
  const leftBy = (list: readonly Action[], end: "firstFrame" | "lastFrame"): OtherMotion[] => {
    const values = new Map(list.flatMap((each) => [...valuesAt(each, each[end])]));
    return holding(unkeyed("hold the pose of another action", { details: { held: "action" } }), values);
  };
  const tracks = all.filter((each) => actions.isCombination(each)).toReversed();
  const inFbx =
    difference.pairing.files.format.name === "fbx" ? ", or turn off Animation > All Actions in the FBX exporter" : "";
  const over = (stack: readonly Action[]): OtherMotion[] => {
    const beneath = stack.map(({ name }) => name);
    const named = unkeyed(`move as in ${quoteAll(beneath, 3)}, which played beneath it`, {
      details: { held: "NLA", beneath },
      fix: `Mute the NLA tracks before exporting${inFbx}, or key these channels in every action.`,
    });
    return right.slice(0, 2).flatMap((values) => holding(named, values, combineActions([motion, ...stack])));
  };
  const inPlaceOf = (other: Action): OtherMotion => {
    const message: Message = (at) => `The clip of ${at.actions} holds the motion of the action ${quote(other.name)}.`;
    const played = playedMotion({ motions: [other], unkeyed: actions.unkeyedChoices[0], offset: 0 });
    const named = fault("KEYS_DIFFER", message, { details: { motion_of: other.name } });
    return playing(named, played, other.firstFrame - motion.firstFrame);
  };
  const permitted = { ...unkeyed("have other values that are right too"), isPermitted: true };
  return [
    ...right.flatMap((values) => holding(permitted, values)),
    ...holding({ code: "UNKEYED_CHANNELS_DIFFER", describe: describeAtRest }, valuesAtRest(difference.source.rig)),
    ...others.flatMap((other) => [...leftBy([other], "lastFrame"), ...leftBy([other], "firstFrame")]),
    ...(earlier.length > 1 ? leftBy(earlier, "lastFrame") : []),
    ...[...(tracks.length > 1 ? [tracks] : []), ...tracks.map((track) => [track])].slice(0, 8).flatMap(over),
    ...others.map(inPlaceOf),
  ];
}

/** What each keyable should be on one frame, if the other motion is what was exported. */
function valuesOf(clip: ExaminedClip, other: OtherMotion, suspects: readonly Suspect[], at: number): Mat4[] {
  const [{ tree }, { frames, times }] = [clip.difference, clip];
  other.player.evaluate(other.momentAt?.(times[at]) ?? frames[at].source);
  tree.play(frames[at].exported ?? {});
  tree.want(other.player.pose);
  return suspects.map(({ series }) => readValue(createMatrix(), series.keyable, tree, other.player.state));
}

/** Whether a frame lies between two keys of one of a suspect's tracks, where thinning may add an error of its own. */
function isBetweenKeys(clip: ExaminedClip, { series }: Suspect, at: number): boolean {
  return (["translation", "rotation", "scale"] as const).some((kind) => {
    const track = clip.trackOf(series.keyable, kind);
    return track && track.seconds.length > 2 && !clip.keysOf(track).includes(clip.times[at]);
  });
}

/** The suspects that the other motion reproduces. There is none if it makes one wrong, or reproduces too few. */
function reproducedBy(clip: ExaminedClip, other: OtherMotion, frames: readonly number[], first: number): Suspect[] {
  const { tolerance } = clip.difference.pairing.tolerances;
  // An FBX's thinned keys are a little off on every frame. A wrong convention must fit even so.
  const thinned = clip.difference.pairing.files.format.name === "fbx" && other.fewestNodes !== 2 ? 1 / 30 : 0;
  const [changed, gained, failed] = [new Set<Suspect>(), new Set<Suspect>(), new Set<Suspect>()];
  for (const [tried, at] of frames.entries()) {
    if (tried === first && gained.size === 0) return [];
    for (const [index, value] of valuesOf(clip, other, clip.all, at).entries()) {
      const suspect = clip.all[index];
      const { series } = suspect;
      const isChanged = series.distance(at, value, series.wanted(at)) > tolerance / 4;
      if (!isChanged && series.error <= tolerance) continue;
      const [before, found] = [suspect.errorAt(at), series.found(at)];
      const made = suspect.expected(at, value);
      const isSplit = isSheared(made) && isSplitOf(made, found);
      const after = series.distance(at, isSplit ? found.map((entry, i) => (i < 12 ? entry : made[i])) : made, found);
      if (isChanged) changed.add(suspect);
      if (after <= tolerance + thinned * series.error) {
        if (isChanged && after < before / 4) gained.add(suspect);
      } else if (other.fault.code === "KEYS_AS_LINEAR" || !isBetweenKeys(clip, suspect, at)) {
        if (isChanged && before <= tolerance && after > 10 * tolerance) return [];
        failed.add(suspect);
      }
    }
  }
  const reproduced = [...gained].filter((suspect) => !failed.has(suspect));
  return reproduced.length >= Math.max(other.fewestNodes ?? 1, 0.75 * changed.size) ? reproduced : [];
}

/** Adds the faults that other motions account for to the `open` suspects, and returns those that got one. */
export function nameOtherMotions(clip: ExaminedClip, open: readonly Suspect[]): Set<Suspect> {
  const named = new Set<Suspect>();
  const last = clip.times.length - 1;
  // Another motion is dropped at once unless it helps where the largest differences are.
  const worstFrames = (): number[] => {
    const left = open.filter((suspect) => !named.has(suspect)).sort((a, b) => b.series.error - a.series.error);
    const onKeys = spreadFrames(0, last, 40).filter((at) => left.length > 0 && !isBetweenKeys(clip, left[0], at));
    onKeys.sort((a, b) => left[0].errorAt(b) - left[0].errorAt(a));
    return [...new Set([...left.slice(0, 2).map(({ series }) => series.worst), ...onKeys.slice(0, 1)])];
  };
  let frames = worstFrames();
  for (const other of [...mistakesFor(clip), ...otherActionsFor(clip)]) {
    if (frames.length === 0) break;
    const tried = [...new Set([...frames, ...spreadFrames(0, last, 7)])];
    const suspects = reproducedBy(clip, other, tried, frames.length).filter((suspect) => !named.has(suspect));
    if (suspects.length === 0) continue;
    const values = clip.frames.map((_, at) => valuesOf(clip, other, suspects, at));
    for (const [index, suspect] of suspects.entries()) {
      const others = suspect.faults.splice(0).filter(({ fault }) => fault.code !== "SHEAR_LOST");
      suspect.add(other.fault, (_, at) => values[at][index]);
      suspect.faults.push(...others);
      nameShear(clip.difference, suspect);
      named.add(suspect);
    }
    frames = worstFrames();
  }
  return named;
}
