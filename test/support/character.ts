// A seeded random character: seven bones, a skinned mesh, a prop and one action.
import { Matrix4, Quaternion, Vector3 } from "three";
import type { CauseCode } from "../../src/core/issues/causes.js";

/** Numbers from 0 to 1, the same for the same seed. */
export function dice(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export const rows = ({ elements }: Matrix4) => [0, 1, 2, 3].map((row) => [0, 4, 8, 12].map((at) => elements[at + row]));

export const KEY_FRAMES = [1, 11, 21];

export type Channels = Record<"location" | "rotation" | "scale", number[]>;

export interface CharacterBone {
  name: string;
  parent: number;
  rest: Matrix4;
  length: number;
  mode: string;
  connected: boolean;
  /** It does not inherit rotation. */
  hinged: boolean;
  keys: Channels[] | undefined;
  /** For a bone without keys: the rig's own pose, and another. */
  held: Channels[];
}

export type Character = ReturnType<typeof characterOf>;

const PARENTS = [-1, 0, 1, 2, 1, 4, 5];

export function characterOf(seed: number, vertexCount = 40) {
  const random = dice(seed);
  const around = (count: number, reach: number, middle = 0) =>
    Array.from({ length: count }, () => middle + reach * (2 * random() - 1));
  const vector = (reach: number, middle = 0) => new Vector3(...around(3, reach, middle));
  const placement = (spread: number) =>
    new Matrix4().compose(vector(0.6), new Quaternion(...around(4, 1)).normalize(), vector(spread, 1));

  const rests: Matrix4[] = [];
  const bones = PARENTS.map((parent, i): CharacterBone => {
    const mode = ["QUATERNION", "ZXY", "QUATERNION", "YXZ"][i % 4];
    const channels = (): Channels => ({
      location: around(3, 0.2),
      rotation: mode === "QUATERNION" ? [1, ...around(3, 0.45)] : around(3, 0.8),
      scale: around(3, 0.25, 1),
    });
    const connected = i === 2;
    const offset = connected ? placement(0).setPosition(0, 0.5, 0) : placement(0);
    rests.push(offset.premultiply(rests[parent] ?? new Matrix4()));
    const keys = i === 5 ? undefined : KEY_FRAMES.map(channels);
    return {
      name: `Bone${i}`,
      parent,
      rest: rests[i],
      length: 0.5,
      mode,
      connected,
      hinged: i === 4,
      keys,
      held: [channels(), channels()],
    };
  });
  const vertices = Array.from({ length: vertexCount }, (_, vertex) => {
    const first = Math.floor(random() * bones.length);
    const weights = around(vertex % 7, 0.4, 0.5).map((weight, i): [number, number] => [
      (first + i) % bones.length,
      weight,
    ]);
    return { position: vector(1), weights };
  });
  return {
    bones,
    vertices,
    armatureToWorld: placement(0.2),
    meshToWorld: placement(0.2),
    prop: { bone: 3, basis: placement(0.2) },
  };
}

const pathOf = (mode: string, name: string) =>
  name !== "rotation" ? name : mode === "QUATERNION" ? "rotation_quaternion" : "rotation_euler";

function curvesOf({ name, mode, keys }: CharacterBone) {
  if (!keys) return [];
  return (["location", "rotation", "scale"] as const).flatMap((channel) =>
    keys[0][channel].map((_, array_index) => ({
      data_path: `pose.bones["${name}"].${pathOf(mode, channel)}`,
      array_index,
      keyframe_points: keys.map((key, i) => ({
        co: [KEY_FRAMES[i], key[channel][array_index]],
        interpolation: "QUAD",
        easing: "EASE_IN",
      })),
    })),
  );
}

/** The character's document, with each feature that one of `ignored` would leave out. */
export function documentOf(
  { bones, vertices, armatureToWorld, meshToWorld, prop }: Character,
  ignored: readonly CauseCode[] = [],
) {
  const only = <Value>(code: CauseCode, value: Value) => (ignored.includes(code) ? value : undefined);
  const positions = vertices.flatMap(({ position }) => position.toArray());
  const entries = bones.map(({ name, parent, rest, length, mode, connected, hinged, held }, i) => ({
    name,
    parent: bones[parent]?.name,
    matrix_local: rows(rest),
    length,
    use_connect: connected,
    use_inherit_rotation: !hinged,
    rotation_mode: mode,
    ...Object.fromEntries(Object.entries(held[0]).map(([channel, value]) => [pathOf(mode, channel), value])),
    ...(i === 2 && only("BBONES_IGNORED", { bbone_segments: 4, pose: { bbone_rollin: 0.5, bbone_rollout: 0.5 } })),
    ...(i === 3 && only("CONSTRAINTS_IGNORED", { constraints: [{ type: "DAMPED_TRACK", subtarget: "Bone0" }] })),
    ...(i === 6 && only("NON_DEFORMING_BONES_USED", { use_deform: false })),
    ...(i === 1 && only("ENVELOPES_IGNORED", { use_envelope_multiply: true, envelope_distance: 1.5 })),
  }));
  const mesh = {
    name: "Body",
    matrix_world: rows(meshToWorld),
    positions,
    vertex_groups: [...bones.map(({ name }) => name), "Mask"],
    weights: vertices.map(({ weights }) => [
      ...weights,
      ...(only("MODIFIER_MASK_IGNORED", [[bones.length, 0.6]]) ?? []),
    ]),
    modifier: {
      use_deform_preserve_volume: only("PRESERVE_VOLUME_IGNORED", true),
      vertex_group: only("MODIFIER_MASK_IGNORED", "Mask"),
    },
    shape_keys: only("SHAPE_KEYS_IGNORED", [
      { name: "Basis", positions },
      { name: "Swell", value: 0.7, positions: positions.map((value, i) => (i % 9 < 3 ? 1.2 * value : value)) },
    ]),
  };
  return {
    blender_version: "4.3.2",
    armature: { matrix_world: rows(armatureToWorld), bones: entries },
    meshes: [mesh],
    objects: [{ name: "Prop", parent: "Armature", parent_bone: bones[prop.bone].name, matrix_basis: rows(prop.basis) }],
    actions: [{ name: "Wave", fcurves: bones.flatMap(curvesOf) }],
  };
}
