import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { encodeCbor } from "../../src/assets/document/encode/cbor.js";
import { merge, reconstruct } from "../../src/index.js";
import { codesOf, expectClose, translation } from "../support/rigs.js";

// A quarter turn about Z takes the child's head from (1, 2, 0) to (-1, 0, 0), and the vertex from (1, 3, 0) to (-2, 0, 0).
const clean = (): any => ({
  armature: {
    bones: [
      { name: "Hüfte", matrix_local: translation(1, 0, 0), rotation_quaternion: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] },
      {
        name: "__proto__",
        parent: "Hüfte",
        matrix_local: translation(1, 2, 0),
        inherit_scale: "FIX_SHEAR",
        use_deform: true,
      },
    ],
  },
  meshes: [
    {
      name: "Skin",
      positions: [1, 3, 0],
      vertex_groups: ["Hüfte", "__proto__"],
      weights: [
        [
          [0, 0.25],
          [1, 0.75],
        ],
      ],
    },
  ],
});

const transposed = (rows: number[][]) => rows.map((_, column) => rows.map((row) => row[column]));
const eachRest = (change: (rows: number[][]) => unknown) => (rig: any) => {
  for (const bone of rig.armature.bones) bone.matrix_local = change(bone.matrix_local);
};
const utf16 = (rig: object) => Buffer.from(`\ufeff${JSON.stringify(rig)}`, "utf16le");

/** Each changes the document, or returns what to send in its place. */
const SPELLINGS: Record<string, (rig: any) => unknown> = {
  "as it is": () => {},
  "flat rows": eachRest((rows) => rows.flat()),
  "flat columns": eachRest((rows) => transposed(rows).flat()),
  "nested columns": eachRest(transposed),
  "three rows": eachRest((rows) => rows.slice(0, 3)),
  "typed arrays": eachRest((rows) => Float32Array.from(rows.flat())),
  "w last": (rig) => {
    rig.conventions = { quaternion_order: "XYZW" };
    rig.armature.bones[0].rotation_quaternion = [0, 0, Math.SQRT1_2, Math.SQRT1_2];
  },
  "one Euler rotation and no mode": (rig) => {
    Object.assign(rig.armature.bones[0], { rotation_quaternion: null, rotation_euler: [0, 0, Math.PI / 2] });
  },
  "a bare armature": ({ armature, meshes }) => ({ ...armature, meshes }),
  "bones by name": (rig) => {
    rig.armature.bones = Object.fromEntries(rig.armature.bones.map(({ name, ...bone }: any) => [name, bone]));
  },
  "parents by index": ({ armature: { bones } }) => {
    [bones[0].parent, bones[1].parent] = [-1, 0];
  },
  "parents by id": ({ armature: { bones } }) => {
    [bones[0].id, bones[1].id, bones[1].parent] = [1, 0, 1];
  },
  "a rest within the parent": ({ armature: { bones } }) => {
    Object.assign(bones[1], { matrix_local: undefined, rest: { location: [0, 2, 0] } });
  },
  "other cases, and flags as numbers": (rig) =>
    JSON.stringify(rig).replaceAll("matrix_local", "MatrixLocal").replace("FIX_SHEAR", "fixShear").replace("true", "1"),
  "points in triples": ({ meshes: [mesh] }) => {
    mesh.positions = [[1, 3, 0]];
  },
  "weights by name": ({ meshes: [mesh] }) => {
    Object.assign(mesh, { vertex_groups: undefined, weights: [JSON.parse('{"__proto__": 0.75, "Hüfte": 0.25}')] });
  },
  "weights packed": ({ meshes: [mesh] }) => {
    mesh.weights = { counts: 2, groups: [0, 1], values: [1, 3] };
  },
  "a byte-order mark and CRLF": (rig) => `\ufeff${JSON.stringify(rig, null, 1).replaceAll("\n", "\r\n")}`,
  "UTF-16": utf16,
  "big-endian UTF-16": (rig) => utf16(rig).swap16(),
  gzip: (rig) => gzipSync(JSON.stringify(rig)),
  CBOR: (rig) => {
    rig.meshes[0].positions = Float32Array.of(1, 3, 0);
    return encodeCbor(rig);
  },
};

describe("a document", () => {
  it.each(Object.keys(SPELLINGS))("is read with %s", (name) => {
    const rig = clean();
    const sent = SPELLINGS[name](rig) ?? rig;
    const before = structuredClone(rig);
    const { bones, meshes, verification } = reconstruct(sent, { outputs: ["head", "positions"] });
    expect(bones!.map((bone) => bone.name)).toEqual(["Hüfte", "__proto__"]);
    expectClose(bones![1].head, [-1, 0, 0]);
    expectClose(meshes[0].positions, [-2, 0, 0]);
    expect(codesOf(verification)).toEqual(name.includes("columns") ? ["MATRIX_ORDER_GUESSED"] : []);
    expect(rig).toEqual(before);
  });

  it("has an unknown key reported once, with the nearest known one", () => {
    const rig = clean();
    for (const bone of rig.armature.bones) bone.bone_length = 1;
    expect(reconstruct(rig).verification.issues).toMatchObject([
      {
        code: "UNKNOWN_FIELD",
        count: 2,
        pointer: "/armature/bones/0/bone_length",
        message: expect.stringContaining('"length"'),
      },
    ]);
  });

  it("has a rotation reported that its mode would ignore", () => {
    const rig = clean();
    rig.armature.bones[0].rotation_mode = "XYZ";
    expect(reconstruct(rig).verification.issues).toMatchObject([
      { code: "FIELD_IGNORED", pointer: "/armature/bones/0/rotation_quaternion" },
    ]);
  });
});

it("reads null in a part's joints as a bone with no partner", () => {
  const part = {
    bones: [
      { name: "Grip", rest: {} },
      { name: "Blade", parent: "Grip", rest: {} },
    ],
    joints: [0, null],
  };
  expect(merge(clean(), [part]).armature.bones.at(-1)).toMatchObject({ name: "Blade", parent: "Hüfte" });
});

it("takes a repeated option whose values are lists, and says when an option takes only one", () => {
  const [bone] = reconstruct(clean(), { outputs: ["matrix,head", "tail"] as any }).bones ?? [];
  expect(Object.keys(bone)).toEqual(["name", "matrix", "head", "tail"]);
  expect(() => reconstruct(clean(), { frame: ["1", "2"] as any })).toThrow("it takes one value");
});
