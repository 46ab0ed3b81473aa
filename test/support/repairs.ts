// A small character, ways to spoil its export, and three.js as the judge of a repair.
import { type Document, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { validateBytes } from "gltf-validator";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";
import { expect } from "vitest";
import { packGlb } from "../../src/assets/formats/gltf/container.js";
import { exportRig, type RepairOptions, repair, sample, verify } from "../../src/index.js";
import { distanceApart, yUp } from "./exports.js";
import { lineCurve, rigOf, threeBones } from "./rigs.js";
import { loadInThree } from "./three-player.js";

const SIDES = 6;
export const LAST_FRAME = 8;

/** The rings from `first` to `last` of a tube along `threeBones`. */
export function tube(name = "Body", first = 0, last = 6, more: object = {}): any {
  const vertices = Array.from({ length: SIDES * (last - first + 1) }, (_, i) => {
    const [angle, y] = [(2 * Math.PI * (i % SIDES)) / SIDES, (first + Math.floor(i / SIDES)) / 2];
    const weights = [0, 1, 2].map((bone) => [bone, Math.max(0, 1.6 - Math.abs(y - bone - 0.5))]);
    return {
      position: [0.3 * Math.cos(angle), y, 0.4 * Math.sin(angle)],
      weights: weights.filter(([, weight]) => weight > 0),
    };
  });
  const triangles = Array.from({ length: SIDES * (last - first) }, (_, i) => {
    const next = i - (i % SIDES) + ((i + 1) % SIDES);
    return [i, i + SIDES, next, next, i + SIDES, next + SIDES];
  });
  return {
    name,
    positions: vertices.flatMap(({ position }) => position),
    triangles: triangles.flat(),
    vertex_groups: ["Root", "Mid", "Tip"],
    weights: vertices.map(({ weights }) => weights),
    ...more,
  };
}

export const ramp = (path: string, index: number, to: number, more: object = {}, from = 0) =>
  lineCurve(
    path,
    index,
    [
      [0, from],
      [LAST_FRAME, to],
    ],
    more,
  );

export const turn = (bone: string, axis: number, angle: number) =>
  ramp(`pose.bones["${bone}"].rotation_euler`, axis, angle);

export function character(meshes: object[] = [tube()], bones = threeBones()): any {
  return rigOf(bones, {
    meshes,
    actions: [
      {
        name: "Bend",
        fcurves: [turn("Mid", 2, 1.2), turn("Tip", 0, -0.8), ramp('pose.bones["Root"].location', 0, 0.5)],
      },
      { name: "Twist", fcurves: [turn("Mid", 1, 1.5), turn("Tip", 1, 0.7)] },
    ],
  });
}

export const withVolume = (rig: any) => ({
  ...rig,
  meshes: rig.meshes.map((mesh) => (mesh.weights ? { ...mesh, modifier: { use_deform_preserve_volume: true } } : mesh)),
});

export const glbOf = (rig: object, options: object = {}): Uint8Array => exportRig(rig, options).bytes;

export function partsOf(glb: Uint8Array) {
  const end = 20 + new DataView(glb.buffer, glb.byteOffset).getUint32(12, true);
  const text = new TextDecoder().decode(glb.subarray(20, end));
  return { text, json: JSON.parse(text), binary: glb.subarray(end + 8) };
}

export function editJson(glb: Uint8Array, edit: (json: any) => unknown): Uint8Array {
  const { json, binary } = partsOf(glb);
  edit(json);
  return packGlb(new TextEncoder().encode(JSON.stringify(json)), binary);
}

export const nodeNamed = (json: any, name: string): number => json.nodes.findIndex((node) => node.name === name);

export async function gltfIo() {
  return new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
    "draco3d.decoder": await draco.createDecoderModule(),
    "draco3d.encoder": await draco.createEncoderModule(),
    "meshopt.decoder": MeshoptDecoder,
    "meshopt.encoder": MeshoptEncoder,
  });
}

export async function editDocument(glb: Uint8Array, edit: (document: Document) => unknown): Promise<Uint8Array> {
  const io = await gltfIo();
  const document = await io.readBinary(glb);
  await edit(document);
  return io.writeBinary(document);
}

/** The furthest that three.js, or another player, plays a vertex from the rig's, over every frame of every action. */
export async function errorInThree(rig: any, glb: Uint8Array, load = loadInThree): Promise<number> {
  const poseAt = await load(glb);
  const { animations = [] } = partsOf(glb).json;
  let worst = 0;
  for (const action of rig.actions?.map(({ name }) => name) ?? [undefined]) {
    const animation = action && animations.findIndex(({ name }) => name === action);
    const poses = sample(rig, { action, outputs: ["positions"], ...(!action && { frames: [0] }) });
    for (const { frame = 0, meshes } of poses) {
      const played = [...poseAt(animation, (frame - Math.min(0, poses.frames[0])) / 24).positions.values()].flat();
      worst = Math.max(worst, distanceApart(played, yUp(meshes.flatMap(({ positions = [] }) => [...positions]))));
    }
  }
  return worst;
}

export async function validatorErrors(glb: Uint8Array) {
  return (await validateBytes(glb, { maxIssues: 0 })).issues.messages.filter(({ severity }) => severity === 0);
}

/** Repairs a file that fails, and holds the result to `verify`, the glTF Validator and three.js. */
export async function repaired(rig: object, glb: Uint8Array, options: RepairOptions = {}) {
  expect((await verify(rig, { export: glb })).ok).toBe(false);
  const { bytes, verification } = await repair(rig, glb, options);
  expect(verification.issues.filter(({ severity }) => severity === "error")).toEqual([]);
  expect((await verify(rig, { export: bytes })).ok).toBe(true);
  expect(await validatorErrors(bytes)).toEqual([]);
  expect(await errorInThree(rig, bytes)).toBeLessThan(verification.tolerance);
  const changes = verification.repair?.changes ?? [];
  return { bytes, verification, changes, kinds: changes.map(({ kind }) => kind), json: partsOf(bytes).json };
}
