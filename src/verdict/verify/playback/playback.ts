// Some frames of rigs and their export, paired as `verify` pairs them. Nothing is judged.
import type { Limits } from "../../../../schemas/limits.js";
import type { PlayOptions, PlayReply } from "../../../../schemas/play.js";
import type { LoadedRig } from "../../../assets/document/load.js";
import type { LoadedFiles } from "../../../assets/formats/load-files.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import { refuse } from "../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { sumOf } from "../../../core/math/lists.js";
import { reserveMemory } from "../../../core/model/memory.js";
import type { Motion } from "../../../core/model/motion.js";
import { tolerancesOf } from "../../../runtime/compare/tolerances.js";
import { checkWork, chooseMotion, framesOf, parseFrames } from "../../../runtime/evaluate/moments.js";
import { clipFrameOf, type PairedClip } from "../../pairing/clips/clip-frames.js";
import { pairRigs } from "../export/verify-export.js";
import { BYTES_A_NUMBER } from "../vertex-outputs.js";
import { ArmaturePlayer, type PlayedMoment } from "./armature-player.js";

export interface PlaybackRequest {
  readonly rigs: readonly LoadedRig[];
  readonly files?: LoadedFiles;
  readonly options: PlayOptions;
  readonly limits: Limits;
}

/** The action that was asked for. The other armatures follow its clip. */
interface Choice {
  readonly player: ArmaturePlayer;
  readonly motion: Motion;
  readonly paired?: PairedClip;
}

export function playersOf({ rigs, files, options, limits }: PlaybackRequest): ArmaturePlayer[] {
  if (!files) return rigs.map(({ rig }) => new ArmaturePlayer(rig, tolerancesOf(rig, options.tolerance).tolerance));
  const { action, clip } = options;
  // Naming both spares fitting every other clip. Other armatures may play other actions in this clip.
  const isNamed = rigs.length === 1 && action !== undefined && clip !== undefined && rigs[0].rig.motions.has(action);
  // Which things pair does not depend on the frames, so one will do.
  const pairing = { ...options, frames: undefined, frame: 0, ...(!isNamed && { action: undefined, clip: undefined }) };
  const [, pairings] = pairRigs({ rigs, files, options: pairing, limits }, new IssueList());
  return pairings.map((each) => new ArmaturePlayer(each.original, each.askedTolerance, each));
}

function choose(players: readonly ArmaturePlayer[], options: PlayOptions): Choice | undefined {
  const { action_of: armature, action, clip } = options;
  const candidates = players.filter(({ description: { name } }) => name === (armature ?? name));
  if (candidates.length === 0) {
    const names = quoteAll(players.map(({ description }) => description.name));
    refuse("INVALID_OPTION", `There is no armature ${quote(armature ?? "")}. There is: ${names}.`);
  }
  if (action === undefined) return undefined;
  for (const player of candidates) {
    const paired = player.pairing?.clips.find(
      (each) => each.motion.name === action && each.clip.name === (clip ?? each.clip.name),
    );
    if (paired) return { player, motion: paired.motion, paired };
  }
  const player = candidates.find(({ rig }) => rig.motions.has(action)) ?? candidates[0];
  return { player, motion: chooseMotion(player.rig, action) as Motion };
}

/** An export with no clip for the rig is compared in its default pose. */
const stillMoment = ({ pairing }: ArmaturePlayer): PlayedMoment =>
  pairing?.clips.length === 0 ? pairing.moments[0] : [{}];

function momentOf(player: ArmaturePlayer, { player: chosen, motion, paired }: Choice, frame: number): PlayedMoment {
  const exported = paired && { motion: paired.clip, frame: clipFrameOf(paired, frame) };
  if (player === chosen) return [{ motion, frame }, exported];
  const own = player.pairing?.clips.find(({ clip }) => clip === paired?.clip);
  if (!own || !exported) return stillMoment(player);
  return [{ motion: own.motion, frame: (exported.frame - own.offset) / own.rate }, exported];
}

function checkSize(players: readonly ArmaturePlayer[], frames: number, limits: Limits): void {
  let numbers = 0;
  for (const { rig, description } of players) {
    checkWork(rig, frames, frames, limits);
    const vertices = sumOf(description.meshes, (mesh) => mesh.vertex_count);
    numbers += frames * (64 * rig.skeleton.count + 16 * rig.objects.length + 7 * vertices);
  }
  // CBOR holds float32s as they are. A reply in JSON is larger, and is measured once it has been written.
  const bytes = numbers * Float32Array.BYTES_PER_ELEMENT;
  if (bytes > limits.reply_bytes) {
    const message = `The reply would have about ${bytes} bytes; the limit is ${limits.reply_bytes}. Choose fewer \`frames\`.`;
    refuse("LIMIT_EXCEEDED", message);
  }
  reserveMemory("Playing these frames", numbers * BYTES_A_NUMBER);
}

/** Pairing takes most of the time, so a caller that plays many actions passes the same `players` each time. */
export function playBack(request: PlaybackRequest, players = playersOf(request)): PlayReply {
  const { rigs, options, limits } = request;
  const asked = options.frames === undefined ? undefined : parseFrames(options.frames, limits);
  if (asked && options.action === undefined) refuse("INVALID_OPTION", "The option frames needs `action`.");
  const choice = choose(players, options);
  const frames = choice ? (asked ?? framesOf(choice.motion, limits)) : [0];
  checkSize(players, frames.length, limits);
  const poses = players.map((player) =>
    player.play(frames.map((frame) => (choice ? momentOf(player, choice, frame) : stillMoment(player)))),
  );
  return {
    armatures: players.map(({ rig, description }) => ({
      ...description,
      rig: rigs.findIndex((loaded) => loaded.rig === rig),
    })),
    frames: frames.map((_, index) => poses.map((ofArmature) => ofArmature[index])),
  };
}
