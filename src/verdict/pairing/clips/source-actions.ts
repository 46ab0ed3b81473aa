// What is known of the source's actions: who plays them, and which channels they leave to chance.
import type { DocumentAction } from "../../../../schemas/motion.js";
import { longestAxis } from "../../../core/math/axes.js";
import { createMatrix, fromRows, IDENTITY, type Mat4 } from "../../../core/math/matrix.js";
import { basisToChannels } from "../../../core/model/basis.js";
import { CHANNELS_A_NODE, nodeOfSlot, RUN_AT_REST } from "../../../core/model/channels.js";
import type { Action, Moment, Motion } from "../../../core/model/motion.js";
import { ARMATURE, objectNode, type Rig } from "../../../core/model/rig.js";
import type { BoneRole } from "../../../runtime/compare/comparison.js";
import { matrixDistance, pointsDifference } from "../../../runtime/compare/differences.js";
import { nodeToWorld } from "../../../runtime/compare/pose-differences.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../../runtime/skin/shape-keys.js";
import { spreadFrames } from "../spread.js";

/** Values for channels, by slot. */
export type ChannelValues = ReadonlyMap<number, number>;

const FRAMES_TO_SEE_MOTION = 200;

const NO_KEYS = { nodes: new Int32Array(0), slots: new Int32Array(0), curves: [], settings: [], issues: [] };
const STILL: Action = { kind: "action", name: "still pose", pointer: "", firstFrame: 0, lastFrame: 0, ...NO_KEYS };

export class SourceActions {
  readonly all: readonly Motion[];
  /** The pose with no action. */
  readonly still = STILL;
  /**
   * A channel that some action keys has, in the saved file, whatever value was last played. An action that does not
   * key it may be exported with that value or with any of these, which each list only what differs from it.
   */
  readonly unkeyedChoices: readonly ChannelValues[];
  readonly #entries: ReadonlyMap<string, DocumentAction>;

  /** `rig` may have its meshes in the export's form, so what Blender shows is read from the `original`. */
  constructor(
    private readonly rig: Rig,
    private readonly original = rig,
  ) {
    this.all = [...rig.motions.values()];
    this.#entries = new Map(rig.document.actions?.map((entry) => [entry.name, entry]));
    this.unkeyedChoices = this.#findUnkeyedChoices();
  }

  entryOf({ name }: Motion): DocumentAction | undefined {
    return this.#entries.get(name);
  }

  isActive(motion: Motion): boolean {
    return this.entryOf(motion)?.owners?.some(({ active }) => active) ?? false;
  }

  tracksOf(motion: Motion): string[] {
    return this.entryOf(motion)?.owners?.flatMap(({ nla_tracks = [] }) => nla_tracks) ?? [];
  }

  /** Whether the extractor combined it from other actions, as the scene or the NLA plays them. */
  isCombination(motion: Motion): boolean {
    const kind = this.entryOf(motion)?.kind;
    return kind === "SCENE" || kind === "NLA";
  }

  /** The actions that a clip of this motion holds. */
  partsOf(motion: Motion): Motion[] {
    if (!this.isCombination(motion)) return [motion];
    // Of several tracks, one may hide what another plays.
    const [track, ...others] = new Set(this.tracksOf(motion));
    const isOnTrack = (each: Motion): boolean => others.length === 0 && this.tracksOf(each).includes(track);
    const playsActive = this.isActive(motion) || this.entryOf(motion)?.kind === "SCENE";
    return this.all.filter(
      (each) => !this.isCombination(each) && ((playsActive && this.isActive(each)) || isOnTrack(each)),
    );
  }

  /** The frames that an exporter writes. */
  rangeOf(motion: Motion): readonly [first: number, last: number] {
    return this.entryOf(motion)?.frame_range ?? [motion.firstFrame, motion.lastFrame];
  }

  #ownersOf(motion: Motion): string[] {
    const { owners = [{ object: this.rig.objects[ARMATURE].name }] } = this.entryOf(motion) ?? {};
    return owners.map(({ object, shape_keys }) => `${Boolean(shape_keys)} ${object}`);
  }

  /** The actions that Blender could play at the same time as these, since other objects own them. */
  companionsOf(motions: readonly Motion[]): Action[] {
    if (motions.some((motion) => motion.kind !== "action" || this.isCombination(motion))) return [];
    const busy = new Set(motions.flatMap((motion) => this.#ownersOf(motion)));
    return this.all.filter(
      (each): each is Action =>
        each.kind === "action" &&
        each.curves.length + each.settings.length > 0 &&
        !this.isCombination(each) &&
        !motions.includes(each) &&
        !this.#ownersOf(each).some((owner) => busy.has(owner)),
    );
  }

  #isObject(slot: number): boolean {
    const node = nodeOfSlot(slot);
    return node >= this.rig.skeleton.count && node < objectNode(this.rig.skeleton, this.rig.objects.length);
  }

  #findUnkeyedChoices(): ChannelValues[] {
    const { rig } = this;
    const saved = rig.baseChannels.channels;
    const actions = this.all.filter((motion) => motion.kind === "action");
    const keyed = new Set<number>();
    for (const { slots } of actions) for (const slot of slots) keyed.add(slot);
    const isBone = (slot: number): boolean => nodeOfSlot(slot) < rig.skeleton.count;
    const atRest = (slot: number): number =>
      isBone(slot) || this.#isObject(slot) ? RUN_AT_REST[slot % CHANNELS_A_NODE] : 0;
    // An object has no rest pose. Blender's glTF exporter stores it as its active action has it at frame 0.
    const atZero = new Map<number, number>();
    const evaluator = new Evaluator(rig);
    for (const motion of actions.filter((each) => this.isActive(each))) {
      const { channels } = evaluator.animate({ motion, frame: 0 });
      for (const slot of motion.slots) if (this.#isObject(slot)) atZero.set(slot, channels[slot]);
    }
    // A weapon that hangs from another armature's bone is exported with that armature at rest.
    const carried = saved.slice();
    const { armature, meshes = [], objects = [] } = rig.document;
    for (const [object, { matrix_basis_at_rest }] of [armature, ...meshes, ...objects].entries()) {
      if (!matrix_basis_at_rest) continue;
      const node = objectNode(rig.skeleton, object);
      basisToChannels(carried, node, rig.baseChannels.rotationModes[node], fromRows(matrix_basis_at_rest));
      for (let slot = node * CHANNELS_A_NODE; slot < (node + 1) * CHANNELS_A_NODE; slot++) keyed.add(slot);
    }
    const choices: ((slot: number) => number)[] = [
      (slot) => (this.#isObject(slot) ? carried[slot] : atRest(slot)),
      (slot) => (isBone(slot) ? atRest(slot) : saved[slot]),
      (slot) => (this.#isObject(slot) ? (atZero.get(slot) ?? saved[slot]) : atRest(slot)),
      (slot) => atZero.get(slot) ?? (isBone(slot) ? atRest(slot) : saved[slot]),
      (slot) => atZero.get(slot) ?? saved[slot],
      atRest,
    ];
    const lists = choices.map((valueAt) =>
      [...keyed].filter((slot) => valueAt(slot) !== saved[slot]).map((slot) => [slot, valueAt(slot)] as const),
    );
    return [...new Map(lists.map((list) => [list.join(), new Map(list)])).values()];
  }

  /** Whether what Blender shows of a mesh changes in the course of the motion, as with a keyed modifier setting. */
  #movesModifiers({ name }: Motion, tolerance: number): boolean {
    return this.original.meshes.some(({ entry }) => {
      const [first, ...others] = entry.stack?.final_poses?.filter(({ action }) => action === name) ?? [];
      return others.some(
        ({ positions }) => pointsDifference(positions, first.positions, IDENTITY, tolerance).count > 0,
      );
    });
  }

  /** Whether the export must have a clip for it: it is one of the rig's own actions, and a player would see it. */
  needsClip(motion: Motion, roles: readonly BoneRole[], { tolerance, rotationRadius }: Tolerances): boolean {
    const kindOf = (each: Motion): string => this.entryOf(each)?.kind ?? "ACTION";
    // With no action, whatever moves the rig on the timeline is its animation.
    const isOnlyMotion = kindOf(motion) === "SCENE" && !this.all.some((each) => kindOf(each) === "ACTION");
    if (kindOf(motion) !== "ACTION" && !isOnlyMotion) return false;
    if (this.#movesModifiers(motion, tolerance)) return true;
    if (motion.issues.some(({ severity }) => severity === "error")) return true;
    const { rig } = this;
    const evaluator = new Evaluator(rig);
    const bones = [...roles.keys()].filter((bone) => roles[bone] !== "control");
    const keys = rig.meshes.flatMap(({ shapeKeys }) => shapeKeys.slice(1));
    const nodes = [...bones, ...rig.meshes.map(({ object }) => objectNode(rig.skeleton, object))];
    const poseAt = (moment: Moment): { matrices: Mat4[]; values: number[] } => {
      const pose = evaluator.evaluate(moment);
      const matrices = nodes.map((node) => nodeToWorld(createMatrix(), pose, node));
      return { matrices, values: keys.map((key) => shapeValue(key, evaluator.state.channels)) };
    };
    const [unkeyed] = this.unkeyedChoices;
    const still = poseAt({ motion: { ...this.still, unkeyed }, frame: 0 });
    const played = motion.kind === "action" ? { ...motion, unkeyed } : motion;
    const [first, last] = this.rangeOf(motion);
    // A B-Bone's or a constraint's setting may show only in the vertices.
    if (motion.kind === "action" && motion.settings.length > 0 && last > first) return true;
    return [...spreadFrames(first, last, FRAMES_TO_SEE_MOTION), last].some((frame) => {
      const { matrices, values } = poseAt({ motion: played, frame });
      const moved = (m: Mat4, at: number): boolean =>
        matrixDistance(m, still.matrices[at], longestAxis(m), rotationRadius) > tolerance;
      return (
        matrices.some(moved) ||
        values.some((value, at) => Math.abs(value - still.values[at]) * rotationRadius > tolerance)
      );
    });
  }
}
