import { gzipSync } from "node:zlib";
import { encode } from "cborg";
import { OPERATIONS } from "../../../src/app/operations/table.js";
import { encodeCbor } from "../../../src/assets/document/encode/cbor.js";
import { loadRecordings } from "../../support/cases.js";
import { ARM_TEXT, arm } from "../../support/http.js";
import type { Seed } from "../seed.js";

const LARGEST_RIG = 40_000;
const CASES_A_SUITE = 12;

const operations = OPERATIONS.filter(({ parts }) =>
  parts.every(({ name, optional }) => name === "rig" || optional),
).map(({ name }) => name);

/** The spellings that the extractor never writes. */
const ENGINE_RIG = {
  conventions: { matrix_order: "column", quaternion_order: "xyzw", axes: "gltf", meters_per_unit: 0.01 },
  fps: 30,
  bones: {
    Hip: { id: 4, rest: { location: [0, 1, 0], rotation_quaternion: [0, 0, 0, 1], scale: [1, 1, -1] } },
    Knee: { id: 9, parent: 4, rest: { matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1] }, length: 1 },
  },
  objects: [{ name: "Prop", parent: "Armature", parent_bone: "Knee", location: [1, 0, 0] }],
  meshes: [
    {
      name: "Leg",
      positions: [0, 0, 0, 1, 0, 0, 0, 1, 0],
      normals: [0, 0, 1, 0, 0, 1, 0, 0, 1],
      triangles: [0, 1, 2],
      uvs: [0, 0, 1, 0, 0, 1],
      materials: ["Skin"],
      triangle_materials: [0],
      vertex_groups: ["Knee"],
      inverse_bind_matrices: [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -3, 0, 1]],
      weights: { counts: [1, 1, 0], groups: [0, 0], values: [1, 0.5] },
      shape_keys: ["Basis", "Bulge"].map((name, i) => ({ name, positions: Array(9).fill(i) })),
    },
  ],
  clips: [
    {
      name: "Kick",
      tracks: [
        { bone: 9, path: "rotation_quaternion", times: [0, 0.1], values: [0, 0, 0, 1, 1, 0, 0, 0] },
        { bone: "Hip", path: "location", times: [0, 0.1], values: Array(18).fill(1), interpolation: "CUBICSPLINE" },
        { mesh: "Leg", shape_key: "Bulge", times: [0, 0.1], values: [0, 1], interpolation: "STEP" },
      ],
    },
  ],
  expected: { action: "Kick", frame: 1, bones: [{ name: "Knee", head: [0, 0, 0] }] },
};

function typedArm(): object {
  const rig = arm();
  rig.meshes[0].positions = Float32Array.from(rig.meshes[0].positions);
  rig.meshes[0].triangles = Uint16Array.from(rig.meshes[0].triangles);
  return rig;
}

export default function seeds(): Seed[] {
  const recorded = loadRecordings().flatMap(({ cases }) =>
    cases
      .map(({ rig }) => ({ ...rig, expected: rig.expected.slice(0, 1) }))
      .filter((rig) => JSON.stringify(rig).length < LARGEST_RIG)
      .slice(0, CASES_A_SUITE),
  );
  const compact = JSON.stringify(arm());
  const form = `--cut\r\nContent-Disposition: form-data; name="rig"; filename="a.json"\r\n\r\n{"bones": []}\r\n--cut--\r\n`;
  const all: Omit<Seed, "operations">[] = [
    { kind: "json", content: Buffer.from(compact) },
    { kind: "json", content: Buffer.from(`\ufeff${compact}`, "utf16le") },
    { kind: "cbor", content: encodeCbor(typedArm()) },
    { kind: "cbor", content: ENGINE_RIG, encode },
    { kind: "gzip", content: gzipSync(ARM_TEXT) },
    { kind: "multipart", content: Buffer.from(form), contentType: "multipart/form-data; boundary=cut" },
    { kind: "parts", content: { rig: [{ name: "arm.json", base64: btoa(compact) }] } },
    { kind: "query", content: arm(), query: true },
    { kind: "query", content: ENGINE_RIG, query: true },
    { kind: "written rig", content: arm() },
    { kind: "written rig", content: ENGINE_RIG },
    ...recorded.map((content) => ({ kind: "recorded rig", content })),
  ];
  return all.map((seed) => ({ ...seed, operations }));
}
