// glTF-Transform's writer would leave out any translation, rotation or scale that is within 1e-5 of its default,
// and the file has to hold the very numbers that were measured.
import type { GLTF } from "@gltf-transform/core";
import type { Limits } from "../../../../../schemas/limits.js";
import { refuse } from "../../../../core/issues/refusal.js";
import type { Transform } from "../../../../core/math/transform.js";
import { NONE } from "../../../../core/model/skeleton.js";
import { ROTATION_STEPS } from "../../../bake/rounding.js";
import { type BakedClip, type BakedMesh, type BakedScene, type BakedTrack, jointsOf } from "../../../bake/scene.js";
import { encodeJson } from "../../../document/encode/json.js";
import { packGlb } from "../container.js";
import { AccessorWriter, type Width } from "./accessors.js";
import { writeMesh } from "./meshes.js";

const MOST_JOINTS = 2 ** 16;

interface Skin {
  readonly index: number;
  /** Each node's place among the joints. */
  readonly jointIndices: ReadonlyMap<number, number>;
}

/** Meshes that were bound at rest share one skin, which lists every joint. The others get one for each binding. */
function skinWriter({ name, nodes, meshes }: BakedScene, skins: GLTF.ISkin[], out: AccessorWriter) {
  const byContent = new Map<string, Skin>();
  const add = (needed: readonly number[], all: readonly number[], own?: BakedMesh["inverseBinds"]): Skin => {
    if (needed.length > MOST_JOINTS) refuse("LIMIT_EXCEEDED", `A glTF skin holds ${MOST_JOINTS} joints at most.`);
    const joints = [...new Set([...needed, ...all])].slice(0, MOST_JOINTS);
    const matrices = new Float32Array(16 * joints.length);
    for (const [index, joint] of joints.entries()) {
      matrices.set(own?.get(joint) ?? nodes[joint].inverseBind, 16 * index);
      matrices[16 * index + 15] = 1;
    }
    const content = `${joints} ${matrices}`;
    const skin = byContent.get(content) ?? {
      index: skins.push({ name, joints, inverseBindMatrices: out.add(matrices, 16) }) - 1,
      jointIndices: new Map(joints.map((joint, place) => [joint, place])),
    };
    byContent.set(content, skin);
    return skin;
  };
  const joints = [...nodes.keys()].filter((node) => nodes[node].isJoint);
  // Where some indices would not fit in a byte, the joints that move vertices come first.
  const weighted = joints.length > 0x100 ? meshes.flatMap(({ skin }) => (skin ? jointsOf(skin) : [])) : [];
  let shared: Skin | undefined;
  return (own?: BakedMesh["inverseBinds"]): Skin => {
    const bound = own && [...own.keys()].sort((a, b) => a - b);
    if (bound) return add(bound, [], own);
    shared ??= add([...new Set(weighted)], joints);
    return shared;
  };
}

export const PATHS = { location: "translation", rotation: "rotation", scale: "scale", weights: "weights" } as const;

/** glTF allows no empty list. */
const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

function nodeOf(name: string, { location, rotation, scale }: Transform): GLTF.INode {
  const unless = (values: Float64Array, usual: number[]): number[] | undefined =>
    values.every((value, i) => value === usual[i]) ? undefined : [...values];
  return {
    name,
    translation: unless(location, [0, 0, 0]),
    rotation: unless(
      rotation.map((value) => Math.min(1, Math.max(-1, value))),
      [0, 0, 0, 1],
    ),
    scale: unless(scale, [1, 1, 1]),
  };
}

function samplerOf(track: BakedTrack, out: AccessorWriter): GLTF.IAnimationSampler {
  const { path, size, seconds, values, isQuantized = false } = track;
  // A spline needs two keys.
  const isLoneSpline = track.interpolation === "CUBICSPLINE" && seconds.length === 1;
  const keys = isLoneSpline ? values.subarray(size, 2 * size) : values;
  const stored = isQuantized ? Int16Array.from(keys, (value) => Math.round(value * ROTATION_STEPS)) : keys;
  return {
    input: out.addKeys(seconds, 1, { withRange: true }),
    output: out.addKeys(stored, path === "weights" ? 1 : (size as Width), { normalized: isQuantized }),
    interpolation: isLoneSpline || track.interpolation === "LINEAR" ? undefined : track.interpolation,
  };
}

function animationOf({ name, tracks }: BakedClip, meshNodes: readonly number[], out: AccessorWriter): GLTF.IAnimation {
  const nodeFor = ({ path, target }: BakedTrack): number => (path === "weights" ? meshNodes[target] : target);
  const playable = tracks.filter((track) => nodeFor(track) !== NONE);
  return {
    name,
    channels: playable.map((track, sampler) => ({
      sampler,
      target: { node: nodeFor(track), path: PATHS[track.path] },
    })),
    samplers: playable.map((track) => samplerOf(track, out)),
  };
}

/** The scene must be in glTF's axes and units. */
export function writeGlb(scene: BakedScene, limits: Limits): Uint8Array {
  const out = new AccessorWriter(limits.reply_bytes);
  // With no clip to play, the nodes show the document's pose. The bind pose is in the inverse binds either way.
  const nodes = scene.nodes.map(({ name, rest, posed }) => nodeOf(name, scene.clips.length > 0 ? rest : posed));
  const roots: number[] = [];
  for (const [node, { parent }] of scene.nodes.entries()) {
    if (parent !== NONE) nodes[parent].children ??= [];
    (nodes[parent]?.children ?? roots).push(node);
  }

  const materials = new Map<string, number>();
  const skins: GLTF.ISkin[] = [];
  const skinFor = skinWriter(scene, skins, out);
  const meshes: GLTF.IMesh[] = [];
  const meshNodes = scene.meshes.map((mesh) => {
    // A skinned mesh goes where its joints take it, so its node stands at the root.
    const node = mesh.node === NONE ? nodes.push({ name: mesh.name }) - 1 : mesh.node;
    if (mesh.node === NONE) roots.push(node);
    if (mesh.positions.length === 0) return NONE;
    const skin = mesh.skin && skinFor(mesh.inverseBinds);
    const written = writeMesh(out, mesh, skin?.jointIndices ?? new Map(), scene.hasQuantizedWeights, materials);
    nodes[node].mesh = meshes.push(written) - 1;
    nodes[node].skin = skin?.index;
    return node;
  });
  // Only a skin tells a reader that nodes are bones.
  if (skins.length === 0 && scene.nodes.some(({ isJoint }) => isJoint)) skinFor();
  // Growing the buffer step by step would hold the keys several times over.
  const keyBytes = scene.clips.flatMap(({ tracks }) => tracks).reduce((sum, { values }) => sum + values.byteLength, 0);
  out.buffer.reserve(Math.min(keyBytes, limits.reply_bytes));
  const animations = scene.clips.map((clip) => animationOf(clip, meshNodes, out));

  const json: GLTF.IGLTF = {
    asset: { version: "2.0", generator: "rigproof" },
    scene: 0,
    scenes: [{ nodes: roots }],
    nodes,
    meshes: unlessEmpty(meshes),
    // The default material is metal, which is black without a sky.
    materials: unlessEmpty(
      Array.from(materials.keys(), (name) => ({ name, pbrMetallicRoughness: { metallicFactor: 0 } })),
    ),
    skins: unlessEmpty(skins),
    animations: unlessEmpty(animations.filter(({ channels }) => channels.length > 0)),
    accessors: unlessEmpty(out.accessors),
    bufferViews: unlessEmpty(out.bufferViews),
    buffers: out.buffer.length > 0 ? [{ byteLength: out.buffer.length }] : undefined,
  };
  return packGlb(encodeJson(json), out.buffer.written());
}
