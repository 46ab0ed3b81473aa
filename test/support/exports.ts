import { validateBytes } from "gltf-validator";
import { expect } from "vitest";
import { type ExportOptions, exportRig, type Report, sample } from "../../src/index.js";
import { lineCurve, rigOf, threeBones } from "./rigs.js";

/** An export that the Khronos validator has passed without an error, and its JSON. */
export async function validGlb(rig: object, options: ExportOptions = {}) {
  const { bytes, verification } = exportRig(rig, { ...options, format: "glb" });
  const { issues } = await validateBytes(bytes, { maxIssues: 0 });
  expect(issues.messages.filter(({ severity }) => severity === 0)).toEqual([]);
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(12, true);
  return { bytes, verification, json: JSON.parse(new TextDecoder().decode(bytes.subarray(20, 20 + length))) };
}

/** Blender's x, y, z as glTF's: x, z, −y. */
export const yUp = (points: ArrayLike<number>) =>
  Array.from(points, (value, i) => [value, points[i + 1], -points[i - 1]][i % 3]);

/** The furthest that a point of either list is from the nearest of the other. Files split and reorder vertices. */
export function distanceApart(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const oneWay = (from: ArrayLike<number>, to: ArrayLike<number>) => {
    let worst = 0;
    for (let i = 0; i < from.length; i += 3) {
      let least = Infinity;
      for (let j = 0; j < to.length; j += 3) {
        least = Math.min(
          least,
          (from[i] - to[j]) ** 2 + (from[i + 1] - to[j + 1]) ** 2 + (from[i + 2] - to[j + 2]) ** 2,
        );
      }
      worst = Math.max(worst, least);
    }
    return Math.sqrt(worst);
  };
  return Math.max(oneWay(a, b), oneWay(b, a));
}

/** The furthest that a vertex of one rig is from the same vertex of another, on each frame of an action. */
export function vertexError(rig: object, other: object, action?: string): number {
  const ours = sample(rig, { action });
  const theirs = [...sample(other, { action, frames: [...ours.frames] })];
  let worst = 0;
  [...ours].forEach(({ meshes }, frame) => {
    meshes.forEach(({ positions = [] }, mesh) => {
      const b = theirs[frame].meshes[mesh].positions ?? [];
      for (let i = 0; i < positions.length; i += 3) {
        worst = Math.max(
          worst,
          Math.hypot(positions[i] - b[i], positions[i + 1] - b[i + 1], positions[i + 2] - b[i + 2]),
        );
      }
    });
  });
  return worst;
}

export const lossesOf = ({ issues }: Report) => issues.filter(({ code, error }) => code === "DATA_DROPPED" && error);

/** A vertex beside the middle of each of `threeBones`, wholly on that bone. */
export const strip = (more: object = {}): any => ({
  name: "Strip",
  positions: [1, 0.5, 0, 1, 1.5, 0, 0, 2.5, 1],
  triangles: [0, 1, 2],
  vertex_groups: ["Root", "Mid", "Tip"],
  weights: [[[0, 1]], [[1, 1]], [[2, 1]]],
  ...more,
});

/** Turns a bone about Z, from nothing at the first frame to a quarter turn at the last. */
export const quarterTurn = (bone: string, first = 0, last = 4) =>
  lineCurve(`pose.bones["${bone}"].rotation_euler`, 2, [
    [first, 0],
    [last, Math.PI / 2],
  ]);

/** `threeBones` under a `strip`, with the action "Bend", which turns "Mid". */
export const bendingRig = (bones = threeBones(), mesh = strip(), more: object = {}) =>
  rigOf(bones, { meshes: [mesh], actions: [{ name: "Bend", fcurves: [quarterTurn("Mid")] }], ...more });
