// For each code that the library can give, a small input that provokes it.
import { basis, exportRig, importRig, merge, reconstruct, simplify, verify } from "../../src/index.js";
import type { Code } from "../../src/issues/codes.js";
import { boneAt, lineCurve, rigOf, threeBones, translation } from "../support/rigs.js";
import { REFERENCE_SMD } from "../support/smd.js";

const bone = (more = {}, top = {}) => rigOf([boneAt("A", 1, more)], top);
const MESH = { name: "Body", positions: [1, 0, 0, 0, 2, 1], weights: [{ Root: 1 }, { Mid: 0.5, Tip: 0.5 }] };
const skinned = (mesh = {}, bones = threeBones(), top = {}) => rigOf(bones, { meshes: [{ ...MESH, ...mesh }], ...top });

/** `numbers` are a frame and a value, for each key. */
function action(path: string, numbers: number[], name = "Go") {
  const keys = numbers.flatMap((frame, at) => (at % 2 === 0 ? [[frame, numbers[at + 1]]] : []));
  return { name, fcurves: [lineCurve(`pose.bones["A"].${path}`, 0, keys)] };
}
const keyed = (path: string, numbers: number[], more = {}) => bone(more, { actions: [action(path, numbers)] });
const clip = (name: string, time = 0) => ({
  name,
  tracks: [{ bone: "A", path: "location", times: [time], values: [0, 1, 0] }],
});
const still = (name: string) => action("location", [0, 0], name);
const GLTF_WITHOUT_BUFFER = JSON.stringify({
  asset: { version: "2.0" },
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
  accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
  bufferViews: [{ buffer: 0, byteLength: 36 }],
  buffers: [{ uri: "hero.bin", byteLength: 36 }],
});

const MOVED = { expected: [{ bones: [{ name: "A", matrix: translation(5, 1, 0) }] }] };
const SHEARED = threeBones({ scale: [2, 1, 1] }, { inherit_scale: "NONE", rotation_euler: [0, 0, 0.7] });
const ONE_MORE = { positions: [...MESH.positions, 3, 3, 3], weights: [...MESH.weights, { Root: 1 }] };
const RENAMED = JSON.stringify(skinned()).replaceAll("Tip", "End");
const copies = (subtarget: string) => ({ constraints: [{ type: "COPY_LOCATION", subtarget }] });

export const PROVOKING: Partial<Record<Code, () => unknown>> = {
  MALFORMED_BODY: () => verify("{"),
  INVALID_PARTS: () => merge(bone(), []),
  INVALID_OPTION: () => verify(bone(), { tolerance: -1 }),
  LIMIT_EXCEEDED: () => verify(skinned(), {}, { limits: { bones: 2 } }),

  UNSUPPORTED_FORMAT: () => verify(bone({}, { format: 99 })),
  INVALID_FIELD: () => verify(bone({ length: "long" })),
  DUPLICATE_KEY: () => verify(bone({ Length: 2 })),
  NON_FINITE: () => verify(bone({ location: [Number.NaN, 0, 0] })),
  AMBIGUOUS_MATRIX_ORDER: () => verify(bone({ matrix_local: [0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1] })),
  UNKNOWN_FIELD: () => verify(bone({ lenght: 2 })),
  FIELD_IGNORED: () => basis(bone({ pose: { matrix: translation(0, 0, 0) } }, MOVED)),
  BONES_REORDERED: () => verify({ bones: { Root: { rest: {} }, 7: { rest: {} } } }),
  MATRIX_ORDER_GUESSED: () => verify(bone({ matrix_local: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1] })),

  DUPLICATE_ID: () => verify(rigOf([boneAt("A", 0, { id: 7 }), boneAt("B", 1, { id: 7 })])),
  DUPLICATE_NAME: () => verify(bone({}, { objects: [{ name: "Prop" }, { name: "Prop" }] })),
  AMBIGUOUS_NAME: () => verify(rigOf(threeBones({}, {}, { name: "Root" }))),
  UNKNOWN_PARENT: () => verify(bone({ parent: "Nobody" })),
  SELF_PARENT: () => verify(bone({ parent: "A" })),
  PARENT_CYCLE: () => verify(rigOf(threeBones({ parent: "Tip" }))),
  DEPENDENCY_CYCLE: () => verify(rigOf([boneAt("A", 0, copies("B")), boneAt("B", 1, copies("A"))])),
  UNKNOWN_ACTION: () => verify(bone(), { action: "Run" }),
  UNKNOWN_REFERENCE: () => verify(skinned({}, threeBones(), MOVED)),

  SINGULAR_REST: () => verify(rigOf([{ name: "A", rest: { scale: [0, 1, 1] } }])),
  NON_UNIT_QUATERNION: () => verify(rigOf([{ name: "A", rest: { rotation_quaternion: [1, 1, 0, 0] } }])),
  MISSING_LENGTH: () => reconstruct(bone({ length: undefined }), { outputs: ["tail"] }),
  MISSING_NORMALS: () => reconstruct(skinned(), { outputs: ["normals"] }),
  VERSION_ASSUMED: () => verify(rigOf(threeBones({ scale: [2, 1, 1] }, { use_inherit_rotation: false }))),
  UNSUPPORTED_FEATURE: () => verify(bone({ constraints: [{ type: "FOLLOW_TRACK" }] })),
  DATA_DROPPED: () => verify(bone({}, { left_out: ["A lattice."] })),

  KEYS_UNSORTED: () => verify(keyed("location", [5, 0, 1, 1])),
  KEYS_REPEATED: () => verify(keyed("location", [1, 0, 1, 1])),
  CURVE_IGNORED: () => verify(keyed("location", [])),

  MISSING_FILE: () => importRig(GLTF_WITHOUT_BUFFER),
  NAME_CHANGED: () => exportRig(rigOf([boneAt('A "quoted" name', 1)]), { format: "smd" }),
  WEIGHT_SUM: () => importRig(REFERENCE_SMD.replace("0 0.5 5 0.5", "0 0.2 5 0.2")),
  MISSING_POSE: () => importRig(REFERENCE_SMD.replace("5 2 0 0 0 0 0\n", "")),
  ENCODING_GUESSED: () => importRig(Buffer.from(REFERENCE_SMD.replace("Upper", "Épaule"), "latin1")),

  NO_PAIRED_BONE: () => merge(bone(), [skinned()]),
  BOUND_EXCEEDED: () => exportRig(skinned({}, SHEARED), { max_error: 0.001 }),
  TIME_SHIFTED: () => exportRig(keyed("location", [-5, 0, 1, 1])),
  REST_DIFFERS: () => merge(rigOf(threeBones({}, {}, { matrix_local: translation(1, 2, 0) })), [skinned()]),
  BONES_REMOVED: () => simplify(skinned(), { collapse: ["Tip"] }),
  ERROR_MEASURED: () => simplify(skinned(), { collapse: ["Tip"] }),

  MESH_MISSING: () => verify(skinned(), { export: skinned({ name: "Other" }) }),
  UNPAIRED_MESH: () => verify(skinned(), { export: skinned({ name: "Other" }) }),
  BONE_MISSING: () => verify(skinned(), { export: RENAMED }),
  UNPAIRED_JOINT: () => verify(skinned(), { export: RENAMED }),
  VERTICES_MISSING: () => verify(skinned(ONE_MORE), { export: skinned() }),
  UNPAIRED_VERTICES: () => verify(skinned(), { export: skinned(ONE_MORE) }),
  ACTION_MISSING: () =>
    verify(bone({}, { actions: [still("Go"), still("Idle")] }), { export: bone({}, { clips: [clip("Go")] }) }),
  CLIP_LONGER: () => verify(bone({}, { actions: [still("Go")] }), { export: bone({}, { clips: [clip("Go", 1)] }) }),
  UNPAIRED_CLIP: () =>
    verify(bone({}, { actions: [still("Go")] }), { export: bone({}, { clips: [clip("Go"), clip("Idle")] }) }),
  EXPECTED_MISMATCH: () =>
    verify(bone({}, { actions: [still("Go")], expected: [{ ...MOVED.expected[0], frame: 0 }] }), {
      export: bone({}, { clips: [clip("Go")] }),
    }),

  POSE_MISMATCH: () => verify(bone({}, MOVED)),
  OBJECT_MISMATCH: () =>
    verify(bone({}, { expected: [{ objects: [{ name: "Armature", matrix_world: translation(1, 0, 0) }] }] })),
  VERTEX_MISMATCH: () =>
    verify(skinned({}, threeBones(), { expected: [{ meshes: [{ name: "Body", positions: [9, 0, 0, 0, 2, 1] }] }] })),
  NOTHING_COMPARED: () => verify(bone()),
  POSE_UNREACHABLE: () =>
    basis(
      rigOf(threeBones({}, { use_connect: true }), {
        expected: [{ bones: [{ name: "Mid", matrix: translation(5, 1, 0) }] }],
      }),
    ),

  UNWEIGHTED_VERTICES: () => verify(skinned({ weights: [{ Root: 1 }, {}] })),
  GROUP_WITHOUT_BONE: () => verify(skinned({ weights: [{ Root: 1 }, { Toe: 1 }] })),
  CONNECTED_LOCATION_IGNORED: () => verify(rigOf(threeBones({}, { use_connect: true, location: [0, 0, 1] }))),
  SINGULAR_POSE: () => verify(bone({ scale: [1, 0, 1] })),
  AIM_UNDEFINED: () =>
    verify(rigOf([boneAt("A", 1), boneAt("B", 1, { constraints: [{ type: "DAMPED_TRACK", subtarget: "A" }] })])),
  ROTATION_FLIP: () => verify(keyed("rotation_euler", [1, 3, 2, -3])),
  ROTATION_CURVE_UNUSED: () => verify(keyed("rotation_euler", [1, 0, 2, 1], { rotation_mode: "QUATERNION" })),

  TOO_MANY_BONES: () => verify(skinned(), { max_bones: 2 }),
  TOO_MANY_INFLUENCES: () => verify(skinned(), { target: "goldsrc" }),
  SCALE_NOT_REPRESENTABLE: () => verify(rigOf(SHEARED), { target: "gmod" }),
  SHEAR_NOT_REPRESENTABLE: () => verify(rigOf(SHEARED), { target: "gltf" }),
  PRESERVE_VOLUME_NOT_REPRESENTABLE: () =>
    verify(skinned({ modifier: { use_deform_preserve_volume: true } }), { target: "gltf" }),
  BBONES_NOT_REPRESENTABLE: () => verify(bone({ bbone_segments: 4 }), { target: "gltf" }),
  FRAMES_SKIPPED: () => verify(keyed("location", [1, 0, 1e9, 1]), { target: "gltf" }, { limits: { frames: 10 } }),
};

/** The one cause that the faulty exporter cannot make. */
export function misplacedSword() {
  const positions = Array.from({ length: 60 }, (_, at) => Math.sin(at * at));
  const holding = (placement: object) =>
    bone({}, { meshes: [{ name: "Sword", parent_bone: "A", positions, ...placement }], clips: [clip("Go")] });
  return verify(holding({}), { export: holding({ location: [0.2, 0.1, 0], rotation_euler: [0.5, 0, 1] }) });
}
