// A box on two bones, as a source and as its export, small enough to work by hand.
import { verify } from "../../src/index.js";
import { boneAt, lineCurve, rigOf } from "./rigs.js";

/** Seen from outside, each runs anticlockwise. */
const QUADS = [
  [3, 2, 1, 0],
  [4, 5, 6, 7],
  [0, 1, 5, 4],
  [1, 2, 6, 5],
  [2, 3, 7, 6],
  [3, 0, 4, 7],
];
export const TRIANGLES = QUADS.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
export const OTHER_DIAGONALS = QUADS.flatMap(([a, b, c, d]) => [b, c, d, b, d, a]);
export const reversed = (triangles: number[]) => triangles.map((_, at) => triangles[at + [0, 1, -1][at % 3]]);

/** It spans 1 in X from `x`, 2 in Y and 1 in Z. The four vertices at Y = 2 follow "Tip", and the others "Root". */
export function box(name = "Body", x = 1, more = {}): any {
  const corners = [0, 1].flatMap((z) => [
    [x, 0, z],
    [x + 1, 0, z],
    [x + 1, 2, z],
    [x, 2, z],
  ]);
  const weights = corners.map(([, y]) => (y > 0 ? { Tip: 1 } : { Root: 1 }));
  return { name, positions: corners.flat(), triangles: TRIANGLES, weights, ...more };
}

export const joined = (name: string, a: any, b: any): any => ({
  name,
  positions: [...a.positions, ...b.positions],
  triangles: [...a.triangles, ...b.triangles.map((vertex) => vertex + a.positions.length / 3)],
  weights: [...a.weights, ...b.weights],
});

/** A shape key that moves the box's last vertex up by `height`. */
export const withKey = (mesh: any, name = "Smile", height = 0.5) => ({
  ...mesh,
  shape_keys: [
    { name: "Basis", positions: mesh.positions },
    { name, positions: mesh.positions.with(23, 1 + height) },
  ],
});

export const bones = (tip = {}, root = {}) => [boneAt("Root", 0, root), boneAt("Tip", 1, { parent: "Root", ...tip })];

/** By default "Tip" slides 1 along X over frames 0 to 4, which is one second. */
export const slide = (
  name = "Slide",
  keys = [
    [0, 0],
    [4, 1],
  ],
  more = {},
  bone = "Tip",
) => ({
  name,
  fcurves: [lineCurve(`pose.bones["${bone}"].location`, 0, keys)],
  ...more,
});

/** Keys are a time in seconds and the X of "Tip". */
export const tipTrack = (
  keys = [
    [0, 0],
    [1, 1],
  ],
) => ({
  bone: "Tip",
  path: "location",
  times: keys.map(([time]) => time),
  values: keys.flatMap(([, x]) => [x, 1, 0]),
});
export const clip = (name = "Slide", ...tracks: object[]) => ({
  name,
  tracks: tracks.length > 0 ? tracks : [tipTrack()],
});

export const source = (more = {}, list = bones()) =>
  rigOf(list, { fps: 4, meshes: [box()], actions: [slide()], ...more });
export const exported = (more = {}, list = bones()) => rigOf(list, { meshes: [box()], clips: [clip()], ...more });

export const check = (inSource: object, inExport: object, options = {}) =>
  verify(source(inSource), { export: exported(inExport), ...options });
export const findings = ({ issues }) => issues.map(({ severity, code }) => `${severity} ${code}`);

const smile = lineCurve('key_blocks["Smile"].value', 0, [
  [0, 0],
  [4, 1],
]);
export const SMILE_TRACK = { mesh: "Body", shape_key: "Smile", path: "value", times: [0, 1], values: [0, 1] };

/** "Slide" moves "Tip" through one slot, and a shape key through another. */
export const ON_TWO_OWNERS = {
  meshes: [withKey(box())],
  actions: [
    {
      name: "Slide",
      fcurves: [...slide().fcurves, { ...smile, object: "Body" }],
      owners: [{ object: "Armature" }, { object: "Body", shape_keys: true }],
    },
  ],
};
export const IN_TWO_CLIPS = { meshes: [withKey(box())], clips: [clip(), clip("Slide_Body", SMILE_TRACK)] };
