// A small exporter that makes mistakes on request. It uses three.js's arithmetic and nothing of ours.
import { Euler, type EulerOrder, Matrix4, Quaternion, Vector3 } from "three";
import type { CauseCode } from "../../src/core/issues/causes.js";
import { type Channels, type Character, type CharacterBone, KEY_FRAMES, rows } from "./character.js";

type Makes = (code: CauseCode) => boolean;

const times = (...factors: Matrix4[]) => factors.reduce((out, m) => out.multiply(m), new Matrix4());
const inverse = (m: Matrix4) => m.clone().invert();
const originOf = (m: Matrix4) => new Vector3().setFromMatrixPosition(m);
const Y_UP = new Matrix4().makeRotationX(-Math.PI / 2);

function channelsAt({ keys, held }: CharacterBone, frame: number, makes: Makes): Channels {
  if (!keys) return makes("UNKEYED_CHANNELS_DIFFER") ? held[1] : held[0];
  const [first, middle, last] = KEY_FRAMES;
  const key = frame < middle ? 0 : 1;
  const along = (Math.min(last, Math.max(first, frame)) - KEY_FRAMES[key]) / (middle - first);
  const t = makes("KEYS_AS_LINEAR") ? along : along ** 2;
  const mix = (name: keyof Channels) => keys[key][name].map((from, i) => from + t * (keys[key + 1][name][i] - from));
  return { location: mix("location"), rotation: mix("rotation"), scale: mix("scale") };
}

function rotationOf({ mode }: CharacterBone, numbers: number[], makes: Makes): Quaternion {
  if (mode === "QUATERNION") {
    const [w, x, y, z] = numbers;
    return (makes("QUATERNION_ORDER") ? new Quaternion(w, x, y, z) : new Quaternion(x, y, z, w)).normalize();
  }
  const [x, y, z] = numbers.map((angle) => (makes("DEGREES_FOR_RADIANS") ? (angle * Math.PI) / 180 : angle));
  // three.js names the outermost rotation first, and Blender the innermost.
  const order = [...(makes("EULER_ORDER") ? "XYZ" : mode)].reverse().join("") as EulerOrder;
  return new Quaternion().setFromEuler(new Euler(x, y, z, order));
}

function basisOf(bone: CharacterBone, frame: number, makes: Makes): Matrix4 {
  const { location, rotation, scale } = channelsAt(bone, frame, makes);
  const turn = rotationOf(bone, rotation, makes);
  return new Matrix4().compose(
    bone.connected && !makes("CONNECTED_LOCATION_APPLIED") ? new Vector3() : new Vector3(...location),
    makes("ROTATIONS_INVERTED") ? turn.conjugate() : turn,
    makes("SCALE_DROPPED") ? new Vector3(1, 1, 1) : new Vector3(...scale),
  );
}

/** Location, rotation and scale as `mathutils` splits them: the branch matters once there is shear. */
function split(m: Matrix4): [Vector3, Quaternion, Vector3] {
  const scale = new Vector3().setFromMatrixScale(m);
  const [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = rows(new Matrix4().extractRotation(m));
  const branches = [
    [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
    [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
    [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
    [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
  ];
  const branch = zz < 0 ? (xx > yy ? 0 : 1) : xx < -yy ? 2 : 3;
  return [originOf(m), new Quaternion(...branches[branch]).normalize(), scale];
}

const localsOf = ({ bones }: Character, poses: Matrix4[]) =>
  bones.map(({ parent }, i) => (parent < 0 ? poses[i] : times(inverse(poses[parent]), poses[i])));

function chained({ bones }: Character, locals: Matrix4[]): Matrix4[] {
  const poses: Matrix4[] = [];
  for (const [i, { parent }] of bones.entries()) poses.push(parent < 0 ? locals[i] : times(poses[parent], locals[i]));
  return poses;
}

function posesAt(character: Character, frame: number, makes: Makes): Matrix4[] {
  const { bones } = character;
  const offsets = localsOf(
    character,
    bones.map(({ rest }) => rest),
  );
  const poses: Matrix4[] = [];
  for (const [i, bone] of bones.entries()) {
    const [parent, basis] = [poses[bone.parent] ?? new Matrix4(), basisOf(bone, frame, makes)];
    const inherited = times(parent, offsets[i], basis);
    if (!bone.hinged || makes("INHERIT_FLAGS_IGNORED")) poses.push(inherited);
    else {
      const factors = [bones[bone.parent].rest, new Matrix4().scale(new Vector3().setFromMatrixScale(parent))];
      if (makes("OLD_BLENDER_RULES")) factors.reverse();
      poses.push(times(...factors, offsets[i], basis).copyPosition(inherited));
    }
  }
  let locals = localsOf(character, poses);
  if (makes("MULTIPLY_ORDER")) locals = locals.map((local, i) => times(inverse(offsets[i]), local, offsets[i]));
  if (makes("SHEAR_LOST")) locals = locals.map((local) => new Matrix4().compose(...split(local)));
  return chained(character, locals);
}

function blendParts(from: Matrix4, to: Matrix4, t: number): Matrix4 {
  const [a, b] = [split(from), split(to)];
  return new Matrix4().compose(a[0].lerp(b[0], t), a[1].slerp(b[1], t), a[2].lerp(b[2], t));
}

function playedAt(character: Character, asked: number, makes: Makes): Matrix4[] {
  const frame = asked * (makes("FRAME_RATE") ? 30 / 24 : 1) + (makes("FRAME_OFFSET") ? 1 : 0);
  const at = (key: number) => posesAt(character, key, makes);
  if (makes("INTERPOLATED_IN_ARMATURE_SPACE")) {
    const [before, after] = KEY_FRAMES.slice(frame < KEY_FRAMES[1] ? 0 : 1);
    const [t, later] = [Math.min(1, (frame - before) / (after - before)), at(after)];
    return at(before).map(({ elements }, i) =>
      new Matrix4().fromArray(elements.map((x, j) => x + t * (later[i].elements[j] - x))),
    );
  }
  if (!makes("SAMPLED_AT_WHOLE_FRAMES") || Number.isInteger(frame)) return at(frame);
  const [before, after] = [Math.floor(frame), Math.ceil(frame)].map((key) => localsOf(character, at(key)));
  return chained(
    character,
    before.map((local, i) => blendParts(local, after[i], frame % 1)),
  );
}

/** In armature space. */
function skinned(character: Character, poses: Matrix4[], makes: Makes): Vector3[] {
  const { bones, vertices, armatureToWorld, meshToWorld } = character;
  const into = makes("MESH_TRANSFORM_MISSING") ? new Matrix4() : times(inverse(armatureToWorld), meshToWorld);
  const palette = poses.map((pose, i) => (makes("INVERSE_BIND_MISSING") ? pose : times(pose, inverse(bones[i].rest))));
  return vertices.map(({ position, weights }) => {
    const kept = weights.toSorted((a, b) => b[1] - a[1]).slice(0, makes("INFLUENCES_TRUNCATED") ? 4 : undefined);
    const total = makes("WEIGHTS_NOT_NORMALIZED") ? 1 : kept.reduce((sum, [, weight]) => sum + weight, 0);
    const deform = (point: Vector3) => {
      if (kept.length === 0) return makes("UNWEIGHTED_COLLAPSED") ? new Vector3() : point;
      return kept.reduce(
        (sum, [bone, weight]) => sum.addScaledVector(point.clone().applyMatrix4(palette[bone]), weight / total),
        new Vector3(),
      );
    };
    const once = deform(position.clone().applyMatrix4(into));
    return makes("SKINNED_TWICE") ? deform(once) : once;
  });
}

export interface Holdings {
  /** Each bone's output, if any. */
  readonly output?: "matrix" | "matrix_world" | "matrix_parent" | "matrix_skin" | "head";
  readonly hasBone?: (bone: number) => boolean;
  /** The space of the vertices, if any. */
  readonly space?: "world" | "armature" | "object";
  readonly prop?: boolean;
}

/** One pose of `expected`. */
export function exportedPose(character: Character, frame: number, mistakes: readonly CauseCode[], holds: Holdings) {
  const makes: Makes = (code) => mistakes.includes(code);
  const { bones, armatureToWorld, meshToWorld, prop } = character;
  const { output, space, hasBone = () => true } = holds;
  const poses = playedAt(character, frame, makes);
  const copies = 1 - Number(makes("OBJECT_TRANSFORM_MISSING")) + Number(makes("OBJECT_TRANSFORM_DOUBLED"));
  const toWorld = times(...Array(copies).fill(armatureToWorld));
  const change = times(
    makes("AXES") ? Y_UP : new Matrix4(),
    new Matrix4().scale(new Vector3().setScalar(makes("UNIT_SCALE") ? 100 : 1)),
  );
  const written = (m: Matrix4) => {
    const converted = times(change, m, inverse(change));
    return rows(makes("TRANSPOSED") ? converted.transpose() : converted);
  };

  const turned = poses.map((pose) =>
    makes("BONE_AXES") ? times(pose, new Matrix4().makeRotationZ(Math.PI / 2)) : pose,
  );
  const locals = localsOf(character, turned);
  const outputOf = (i: number) => {
    const isLocal = makes("PARENT_RELATIVE") && bones[i].parent >= 0;
    if (output === "head") return originOf(times(change, poses[i])).toArray();
    if (output === "matrix_skin") return written(times(poses[i], inverse(bones[i].rest)));
    if (output === "matrix_parent" || isLocal) return written(locals[i]);
    return written(output === "matrix" ? turned[i] : times(toWorld, turned[i]));
  };
  const toSpace = { world: toWorld, armature: new Matrix4(), object: times(inverse(meshToWorld), armatureToWorld) };
  const toTail = new Matrix4().makeTranslation(0, makes("ATTACHED_AT_HEAD") ? 0 : bones[prop.bone].length, 0);
  return {
    action: "Wave",
    frame,
    space,
    bones:
      output &&
      bones
        .map(({ name }, i) => ({ name, [output]: outputOf(makes("BONE_ORDER") ? (i + 1) % bones.length : i) }))
        .filter((_, i) => hasBone(i)),
    objects: holds.prop
      ? [{ name: "Prop", matrix_world: written(times(toWorld, poses[prop.bone], toTail, prop.basis)) }]
      : undefined,
    meshes: space && [
      {
        name: "Body",
        positions: skinned(character, poses, makes).flatMap((point) =>
          point.applyMatrix4(times(change, toSpace[space])).toArray(),
        ),
      },
    ],
  };
}
