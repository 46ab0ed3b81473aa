// The export's animatable values side by side with what they should be: each joint's location, rotation and scale
// relative to its parent, and each shape key's weight.
import { mat4 } from "gl-matrix";
import { quote } from "../../../core/issues/wording.js";
import { isSingular, longestAxis, shearOf } from "../../../core/math/axes.js";
import { createMatrix, IDENTITY, inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import { compose, decompose, type Transform } from "../../../core/math/transform.js";
import { CHANNELS, CHANNELS_A_NODE, nodeOfSlot } from "../../../core/model/channels.js";
import type { ShapeKey } from "../../../core/model/mesh.js";
import type { Moment, Motion, Track } from "../../../core/model/motion.js";
import { NONE } from "../../../core/model/skeleton.js";
import { shapeValue } from "../../../runtime/skin/shape-keys.js";
import { cached } from "../cached.js";
import type { Evaluation } from "../mistakes/evaluation.js";
import type { Details, Stages } from "../mistakes/mistake.js";
import { Replay } from "../mistakes/replay.js";
import type { ExportedFile } from "./exported-file.js";
import { type JointSpace, jointSpaceOf } from "./joint-space.js";

export interface Channel {
  readonly kind: "translation" | "rotation" | "scale" | "weight";
  /** The source's name for the bone, object or shape key. */
  readonly name: string;
  /** Where its numbers are in a list of values, and how many it has. */
  readonly start: number;
  readonly size: number;
  /** About how far a change of 1 in it moves something, in world units. */
  readonly reach: number;
  /** NONE for a weight. */
  readonly joint: number;
  readonly shapeKey?: { readonly source: ShapeKey; readonly exported: ShapeKey };
}

/** Every channel's numbers at one moment. */
export interface ChannelValues {
  /** What would give the source's pose. */
  readonly wanted: Float64Array;
  readonly stored: Float64Array;
}

/** Writes a channel's mistaken value into `out`, and returns false if it leaves the channel as it is. */
export interface ChannelEdit {
  readonly channel: Channel;
  edit(out: Float64Array, values: ChannelValues, frame: number): unknown;
}

const VALUES_PER_JOINT = 10;
/** Rounding leaves less shear than this. */
export const LEAST_SHEAR = 2e-5;

export const isSheared = (matrix: Mat4): boolean => !isSingular(matrix) && shearOf(matrix) > LEAST_SHEAR;

const transformAt = (values: Float64Array, joint: number): Transform => {
  const start = VALUES_PER_JOINT * joint;
  return {
    location: values.subarray(start, start + 3),
    rotation: values.subarray(start + 3, start + 7),
    scale: values.subarray(start + 7, start + 10),
  };
};

export const numbersOf = ({ start, size }: Channel, values: Float64Array): Float64Array =>
  values.subarray(start, start + size);

/** How far apart two values of a channel are, in world units. `other` is the channel that `b` is read from. */
export function channelDistance(channel: Channel, a: Float64Array, b: Float64Array, other = channel): number {
  let [apart, opposed] = [0, 0];
  for (let i = 0; i < channel.size; i++) {
    apart += (a[channel.start + i] - b[other.start + i]) ** 2;
    opposed += (a[channel.start + i] + b[other.start + i]) ** 2;
  }
  // A quaternion and its negative are one rotation, and a small change in one turns a joint by twice as much.
  return channel.reach * Math.sqrt(channel.kind === "rotation" ? 4 * Math.min(apart, opposed) : apart);
}

/** For a message: `the rotation of "Spine"`. */
export function listChannels(channels: readonly Channel[]): string {
  const named = [...new Set(channels.map(({ kind, name }) => `the ${kind} of ${quote(name)}`))];
  return named.length > 4 ? `${named.slice(0, 4).join(", ")} and ${named.length - 4} more` : named.join(", ");
}

export function channelDetails(channels: readonly Channel[]): Details {
  const namesOf = (some: readonly Channel[]): string[] => [...new Set(some.map(({ name }) => name))];
  return {
    bones: namesOf(channels.filter(({ shapeKey }) => !shapeKey)),
    shape_keys: namesOf(channels.filter(({ shapeKey }) => shapeKey)),
    channels: [...new Set(channels.map(({ kind }) => kind))],
  };
}

function channelsIn({ pairing, system }: ExportedFile, joints: JointSpace): Channel[] {
  const { exported, tolerances, shapeKeys } = pairing;
  const { parents, count } = exported.rig.skeleton;
  const ofJoints = [...parents].flatMap((parent, joint): Channel[] => {
    const [name, start] = [joints.nameOf(joint), VALUES_PER_JOINT * joint];
    if (name === undefined) return [];
    const parentToExport = parent === NONE ? exported.armatureToWorld : exported.restToWorld(parent);
    const restScale = longestAxis(exported.rig.skeleton.restToParent.at[joint]);
    return [
      {
        kind: "translation",
        name,
        joint,
        start,
        size: 3,
        reach: longestAxis(product(system.exportToWorld, parentToExport)),
      },
      { kind: "rotation", name, joint, start: start + 3, size: 4, reach: tolerances.rotationRadius },
      { kind: "scale", name, joint, start: start + 7, size: 3, reach: tolerances.rotationRadius / restScale },
    ];
  });
  const ofKeys = shapeKeys.flatMap(({ key, target, reach }, index): Channel[] => {
    const start = VALUES_PER_JOINT * count + index;
    const shapeKey = target && { source: key, exported: target };
    return shapeKey ? [{ kind: "weight", name: key.name, joint: NONE, start, size: 1, reach, shapeKey }] : [];
  });
  return [...ofJoints, ...ofKeys];
}

const kindAt = (offset: number): Channel["kind"] =>
  offset === CHANNELS.location.offset ? "translation" : offset === CHANNELS.scale.offset ? "scale" : "rotation";

class ExportChannels {
  readonly all: readonly Channel[];
  readonly #joints: JointSpace;
  readonly #source: Replay;
  readonly #values: ChannelValues;
  readonly #edited: Float64Array;
  /** Views of the three lists, by joint. */
  readonly #transforms: readonly Record<keyof ChannelValues | "edited", Transform>[];

  constructor(private readonly file: ExportedFile) {
    const { source, exported, shapeKeys } = file.pairing;
    const { count } = exported.rig.skeleton;
    const [wanted, stored, edited] = [0, 1, 2].map(() => new Float64Array(VALUES_PER_JOINT * count + shapeKeys.length));
    this.#joints = jointSpaceOf(file);
    this.#source = new Replay(source.rig, []);
    this.#values = { wanted, stored };
    this.#edited = edited;
    this.#transforms = Array.from({ length: count }, (_, joint) => ({
      wanted: transformAt(wanted, joint),
      stored: transformAt(stored, joint),
      edited: transformAt(edited, joint),
    }));
    this.all = channelsIn(file, this.#joints);
  }

  /** The track of each channel that has one in the motion's clip. */
  tracksOf(motion: Motion): Map<Channel, Track> {
    const clip = this.file.clipOf(motion)?.clip;
    const tracks = clip?.kind === "clip" ? clip.tracks : [];
    const bySlot = new Map(tracks.map((track) => [track.slot, track]));
    const byJoint = new Map(
      tracks.map((track) => [`${nodeOfSlot(track.slot)} ${kindAt(track.slot % CHANNELS_A_NODE)}`, track]),
    );
    return new Map(
      this.all.flatMap((channel) => {
        const { shapeKey, joint, kind } = channel;
        const track = shapeKey ? bySlot.get(shapeKey.exported.slot) : byJoint.get(`${joint} ${kind}`);
        return track ? [[channel, track] as const] : [];
      }),
    );
  }

  /** The values that a replay wants, by default one without mistakes. They last until this object is next used. */
  at(moment: Moment, replay = this.#source): ChannelValues {
    replay.evaluate(moment);
    return this.#read(replay);
  }

  /** The shear of a joint in the values that were last read. No rotation or scale can hold it. */
  shearOf({ joint, kind }: Channel): number {
    const wanted: Mat4 | undefined = this.#joints.wanted.at[joint];
    return wanted && kind !== "translation" && !isSingular(wanted) ? shearOf(wanted) : 0;
  }

  /** A stage that changes some channels, which it asks `editsOf` for in each action. */
  editing(editsOf: (motion: Motion) => readonly ChannelEdit[]): Stages {
    return {
      bones: (evaluation) => {
        const { motion, frame = 0 } = evaluation.moment;
        const edits = motion && this.file.clipOf(motion) ? editsOf(motion) : [];
        if (edits.length === 0) return;
        const values = this.#read(evaluation);
        this.#edited.set(values.wanted);
        const made = edits.filter(
          ({ channel, edit }) => edit(numbersOf(channel, this.#edited), values, frame) !== false,
        );
        const joints = new Set<number>();
        for (const { shapeKey, start, joint } of made.map(({ channel }) => channel)) {
          if (shapeKey) evaluation.state.channels[shapeKey.source.slot] = this.#edited[start];
          else joints.add(joint);
        }
        for (const joint of joints) this.#writeJoint(joint);
        if (joints.size > 0) this.#joints.write(evaluation);
      },
    };
  }

  #read(evaluation: Evaluation): ChannelValues {
    const { wanted, stored } = this.#values;
    const played = this.#joints.read(evaluation);
    for (const [joint, transforms] of this.#transforms.entries()) {
      const [wantedMatrix, storedMatrix] = [this.#joints.wanted.at[joint], this.#joints.stored.at[joint]];
      decompose(transforms.wanted, wantedMatrix);
      decompose(transforms.stored, storedMatrix);
      // A joint that is scaled to nothing has no rotation to be wrong.
      if (isSingular(wantedMatrix)) transforms.wanted.rotation.set(transforms.stored.rotation);
    }
    for (const { shapeKey, start } of this.all) {
      if (!shapeKey) continue;
      wanted[start] = shapeValue(shapeKey.source, evaluation.state.channels);
      stored[start] = shapeValue(shapeKey.exported, played.state.channels);
    }
    return this.#values;
  }

  /** `edited × wanted⁻¹ × matrix` keeps the joint's shear, since losing that is another mistake. */
  #writeJoint(joint: number): void {
    const [matrix, { wanted, edited }] = [this.#joints.wanted.at[joint], this.#transforms[joint]];
    const shear = isSheared(matrix) ? product(inverseOf(compose(createMatrix(), wanted)), matrix) : IDENTITY;
    mat4.multiply(matrix, compose(matrix, edited), shear);
  }
}

export const channelsOf = cached((file: ExportedFile) => new ExportChannels(file));
