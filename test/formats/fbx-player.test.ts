import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { loadModels } from "../../src/assets/formats/load-files.js";
import { importRig, reconstruct } from "../../src/index.js";
import {
  binaryFbx,
  FbxScene,
  fbxCharacter,
  type Key,
  layerElement,
  moved,
  poseNode,
  type Tree,
} from "../support/fbx.js";
import { expectClose } from "../support/rigs.js";

const rigOf = (scene: FbxScene) => importRig(binaryFbx(scene.trees));
const load = async (scene: FbxScene) =>
  (await loadModels([{ content: binaryFbx(scene.trees) }], {}, DEFAULT_LIMITS))[0];
const poseOf = (rig, seconds?: number) =>
  reconstruct(rig, seconds === undefined ? {} : { action: "Take", frame: seconds * 24 });
const matrixOf = (rig, bone: string, seconds?: number) =>
  new Matrix4()
    .fromArray(
      poseOf(rig, seconds)
        .bones!.find(({ name }) => name === bone)!
        .matrix_world!.flat(),
    )
    .transpose();
const expectMatrix = (got: Matrix4, ...factors: Matrix4[]) =>
  expectClose(got.toArray(), factors.reduce((all, factor) => all.multiply(factor), new Matrix4()).toArray(), 1e-5);

const move = (by: number[], sign = 1) => new Matrix4().makeTranslation(new Vector3(...by).multiplyScalar(sign));
const scale = ([x, y, z]: number[]) => new Matrix4().makeScale(x, y, z);
/** three.js names an order by its matrices from left to right, so the axis that turns first comes last. */
const turn = (degrees: number[], order = "XYZ") => {
  const [x, y, z] = degrees.map((angle) => (angle * Math.PI) / 180);
  return new Matrix4().makeRotationFromEuler(new Euler(x, y, z, [...order].reverse().join("") as any));
};

describe("a node's transform", () => {
  const all = {
    "Lcl Translation": [1, 2, 3],
    "Lcl Rotation": [20, 30, 40],
    "Lcl Scaling": [2, 0.5, -1],
    PreRotation: [5, 50, 15],
    PostRotation: [-30, 10, 25],
    RotationOffset: [0.1, 0.2, 0.3],
    RotationPivot: [0.5, -0.4, 0.2],
    ScalingOffset: [-0.3, 0.1, 0.6],
    ScalingPivot: [0.7, 0.8, -0.9],
  };
  const chain = (...rotation: Matrix4[]) => [
    ...[all["Lcl Translation"], all.RotationOffset, all.RotationPivot].map((by) => move(by)),
    ...rotation,
    move(all.RotationPivot, -1),
    move(all.ScalingOffset),
    move(all.ScalingPivot),
    scale(all["Lcl Scaling"]),
    move(all.ScalingPivot, -1),
  ];

  test.each(["XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"].map((order, at) => [order, at] as const))(
    "is FBX's whole chain, in the order %s",
    async (order, RotationOrder) => {
      const scene = new FbxScene();
      const node = scene.node("A", { ...all, RotationOrder });
      scene.key(scene.layer(scene.stack("Take")), node, "Lcl Rotation", {
        Y: [
          [0, 30],
          [1, 130],
        ],
      });
      const rig = await rigOf(scene);
      for (const [seconds, y] of [
        [undefined, 30],
        [0.5, 80],
      ] as const) {
        const rotation = [turn(all.PreRotation), turn([20, y, 40], order), turn(all.PostRotation).invert()];
        expectMatrix(matrixOf(rig, "A", seconds), ...chain(...rotation));
      }
    },
  );

  test("has no rotation order, pre-rotation or post-rotation without RotationActive", async () => {
    const scene = new FbxScene();
    scene.node("A", { ...all, RotationOrder: 5, RotationActive: 0 });
    expectMatrix(matrixOf(await rigOf(scene), "A"), ...chain(turn(all["Lcl Rotation"])));
  });

  test("takes its defaults from the file's template", async () => {
    const scene = new FbxScene();
    scene.node("A");
    const template: Tree = [
      "PropertyTemplate",
      ["FbxNode"],
      [["Properties70", [], [["P", ["Lcl Scaling", "", "", "", 2, 3, 4]]]]],
    ];
    const rig = await importRig(
      binaryFbx([["Definitions", [], [["ObjectType", ["Model"], [template]]]], ...scene.trees]),
    );
    expectMatrix(matrixOf(rig, "A"), scale([2, 3, 4]));
  });

  test("moves its geometry, and not its children, by the geometric transform", async () => {
    const scene = new FbxScene();
    const geometric = { GeometricTranslation: [0, 0, 5], GeometricRotation: [0, 0, 90], GeometricScaling: [-2, 1, 1] };
    const node = scene.node("A", { "Lcl Translation": [10, 0, 0], ...geometric }, 0, "Mesh");
    scene.mesh(node, [1, 0, 0, 0, 1, 0, 0, 0, 0], [[0, 1, 2]]);
    scene.node("B", {}, node);
    const rig = await rigOf(scene);
    expectClose(poseOf(rig).meshes[0].positions!, [10, -2, 5, 9, 0, 5, 10, 0, 5], 1e-6);
    expect([...rig.meshes![0].triangles!]).toEqual([2, 1, 0]);
    expectMatrix(matrixOf(rig, "B"), move([10, 0, 0]));
  });

  const [top, middle, own] = [
    [2, 1, 3],
    [1, 4, 0],
    [5, 6, 7],
  ];
  const [turnTop, turnMiddle, turnOwn] = [
    [0, 0, 30],
    [40, 0, 0],
    [0, 50, 0],
  ];
  test.each([
    [
      1,
      [
        turn(turnTop),
        scale(top),
        move([1, 1, 1]),
        turn(turnMiddle),
        scale(middle),
        move([1, 2, 3]),
        turn(turnOwn),
        scale(own),
      ],
    ],
    [0, [turn(turnTop), move(top), turn(turnMiddle), move([2, 8, 0]), turn(turnOwn), scale([10, 24, 0])]],
    [2, [turn(turnTop), move(top), turn(turnMiddle), move([1, 8, 0]), turn(turnOwn), scale(own)]],
  ])("inherits by InheritType %i, even a keyed scale of zero", async (InheritType, factors) => {
    const scene = new FbxScene();
    const a = scene.node("A", { "Lcl Rotation": turnTop, "Lcl Scaling": top });
    const b = scene.node("B", { "Lcl Translation": [1, 1, 1], "Lcl Rotation": turnMiddle, InheritType }, a);
    scene.node("C", { "Lcl Translation": [1, 2, 3], "Lcl Rotation": turnOwn, "Lcl Scaling": own, InheritType }, b);
    scene.key(scene.layer(scene.stack("Take")), b, "Lcl Scaling", {
      Y: [
        [0, 1],
        [1, 4],
      ],
      Z: [
        [0, 1],
        [1, 0],
      ],
    });
    expectMatrix(matrixOf(await rigOf(scene), "C", 1), ...factors);
  });

  test("needs no helper bone where the parent's scale makes no difference", async () => {
    const scene = new FbxScene();
    const a = scene.node("A", { "Lcl Scaling": [2, 2, 2] });
    scene.node("C", { InheritType: 2 }, scene.node("B", { InheritType: 0 }, a));
    expect((await rigOf(scene)).armature.bones.map(({ name }) => name)).toEqual(["A", "B", "C"]);
  });
});

describe("a curve", () => {
  async function valuesOf(keys: Key[], times: number[], more: Tree[] = [], span = [0, 0]) {
    const scene = new FbxScene();
    scene.key(scene.layer(scene.stack("Take", ...span)), scene.node("A"), "Lcl Translation", { X: keys }, more);
    const rig = await rigOf(scene);
    return times.map((seconds) => matrixOf(rig, "A", seconds).elements[12]);
  }
  const [USER, AUTO, TCB] = [0x408, 0x108, 0x208];
  const weights = (start: number, end: number) => new Float32Array(Uint16Array.of(start, end).buffer)[0];
  // In the middle of a span of one second, Hermite's curve is (from + to) / 2 + (startSlope − endSlope) / 8.
  const around = (flags: number, data?: number[]): Key[] => [
    [-2, -8],
    [0, 0, flags, data],
    [1, 1, USER],
  ];

  test.each<[string, Key[], number[], number[]]>([
    [
      "linear",
      [
        [1, 2],
        [2, 6],
      ],
      [0, 1.25, 3],
      [2, 3, 6],
    ],
    [
      "constant",
      [
        [0, 2, 2],
        [1, 6],
      ],
      [0, 0.99, 1],
      [2, 2, 6],
    ],
    [
      "constant at the next key",
      [
        [0, 2, 0x102],
        [1, 6],
      ],
      [0, 0.01, 1],
      [2, 6, 6],
    ],
    [
      "cubic with given slopes",
      [
        [0, 0, USER, [4, -2, 0, 0]],
        [1, 1, USER],
      ],
      [0.5],
      [1.25],
    ],
    // At the Bézier parameter 0.5, the time is (3 × 0.6 + 3 × 0.8 + 1) / 8 and the value (3 × 1.2 + 3 + 1) / 8.
    [
      "cubic with weights",
      [
        [0, 0, 0x3000408, [2, 0, weights(6000, 2000), 0]],
        [1, 1, USER],
      ],
      [0.65],
      [0.95],
    ],
    ["automatic: the mean of the slopes 4 and 1", around(AUTO), [0.5], [0.5 + 2.5 / 8]],
    ["automatic, leaning wholly forward", around(AUTO, [100, 0, 0, 0]), [0.5], [0.5 + 1 / 8]],
    ["automatic and time-independent: from neighbour to neighbour", around(AUTO | 0x2000), [0.5], [0.5 + 3 / 8]],
    [
      "automatic and flat at a peak",
      [
        [-1, 0],
        [0, 3, AUTO | 0x6000],
        [1, 1, USER],
      ],
      [0.5],
      [2],
    ],
    ["TCB with a tension of a half", around(TCB, [0.5, 0, 0, 0]), [0.5], [0.5 + 1.25 / 8]],
  ])("can be %s", async (_, keys, times, wanted) => expectClose(await valuesOf(keys, times), wanted, 5e-4));

  test.each([
    ["C", -1, [1, 3, 3]],
    ["K", -1, [0.5, 3.5, 5.5]],
    ["R", -1, [2.5, 1.5, 1.5]],
    ["R", 1, [2.5, 1.5, 3]],
    ["M", -1, [1.5, 2.5, 1.5]],
    ["A", -1, [0.5, 3.5, 5.5]],
  ])("goes on beyond its keys as the type %s says, %i times", async (type, count, wanted) => {
    const fields: Tree[] = [
      ["Type", [type.charCodeAt(0)]],
      ["Repetition", [count]],
    ];
    const more: Tree[] = [
      ["Pre-Extrapolation", [], fields],
      ["Post-Extrapolation", [], fields],
    ];
    expectClose(
      await valuesOf(
        [
          [1, 1],
          [2, 3],
        ],
        [0.75, 2.25, 3.25],
        more,
        [0, 4],
      ),
      wanted,
      1e-5,
    );
  });

  test("of Euler angles is followed between frames, and the error is reported", async () => {
    const scene = new FbxScene();
    const keys = (to: number): Key[] => [
      [0, 0],
      [1 / 24, to],
    ];
    scene.key(scene.layer(scene.stack("Take")), scene.node("A"), "Lcl Rotation", { X: keys(60), Y: keys(40) });
    const rig = await rigOf(scene);
    const [got, wanted] = [matrixOf(rig, "A", 0.3 / 24), turn([18, 12, 0])].map((m) =>
      new Quaternion().setFromRotationMatrix(m),
    );
    const [issue] = rig.verification.issues;
    expect(issue).toMatchObject({ code: "MOTION_SAMPLED", severity: "info", action: "Take" });
    expect(got.angleTo(wanted)).toBeLessThan(issue.error! + 1e-6);
    expect(issue.error).toBeLessThan(1e-4);
    // Engines sample on whole frames, and so does the check of an export.
    expect((await load(scene)).rig.document.clips![0].tracks[0].times).toHaveLength(2);
  });
});

describe("a stack", () => {
  async function layered(property: string, below: number[], above: number[], layer: Record<string, number>) {
    const scene = new FbxScene();
    const [node, stack] = [scene.node("A"), scene.stack("Take")];
    for (const [[x, Y, Z], given] of [
      [below, {}],
      [above, layer],
    ] as const) {
      scene.key(scene.layer(stack, given), node, property, { X: [[0, x]], Y, Z });
    }
    return matrixOf(await rigOf(scene), "A", 0);
  }

  test.each<[string, string, number[], number[], Record<string, number>, Matrix4[]]>([
    ["adds", "Lcl Translation", [1, 2, 3], [2, 2, 2], { Weight: 50 }, [move([2, 3, 4])]],
    ["overrides", "Lcl Translation", [1, 2, 3], [5, 6, 7], { BlendMode: 1 }, [move([5, 6, 7])]],
    ["mixes", "Lcl Translation", [1, 2, 3], [5, 6, 7], { BlendMode: 2, Weight: 25 }, [move([2, 3, 4])]],
    ["is muted", "Lcl Translation", [1, 2, 3], [5, 6, 7], { Mute: 1 }, [move([1, 2, 3])]],
    ["multiplies", "Lcl Scaling", [1, 2, 3], [4, 9, 1], { Weight: 50 }, [scale([2, 6, 3])]],
    ["adds scales", "Lcl Scaling", [1, 2, 3], [1, 1, 1], { ScaleAccumulationMode: 1 }, [scale([2, 3, 4])]],
    ["turns on", "Lcl Rotation", [30, 0, 0], [0, 80, 0], { Weight: 50 }, [turn([30, 0, 0]), turn([0, 40, 0])]],
    ["adds angles", "Lcl Rotation", [30, 0, 0], [0, 80, 0], { RotationAccumulationMode: 1 }, [turn([30, 80, 0])]],
  ])("has a layer that %s", async (_, property, below, above, layer, wanted) => {
    expectMatrix(await layered(property, below, above, layer), ...wanted);
  });

  test("lasts as long as it states, and is cut to that for a check", async () => {
    const scene = new FbxScene();
    scene.key(scene.layer(scene.stack("Take", 1, 3)), scene.node("A"), "Lcl Translation", {
      X: [
        [2, 0],
        [4, 8],
      ],
    });
    expect((await load(scene)).rig.document.clips![0].tracks).toMatchObject([
      { times: Float64Array.of(1, 2, 3), values: Float32Array.of(0, 0, 0, 0, 0, 0, 4, 0, 0) },
    ]);
    expect([...(await rigOf(scene)).clips![0].tracks[0].times]).toEqual([1, 2, 4]);
  });
});

describe("a mesh", () => {
  test("is skinned by its clusters' matrices, and its vertices without weights stay with its node", async () => {
    const scene = new FbxScene();
    const a = scene.node("A", { "Lcl Translation": [1, 0, 0] });
    const b = scene.node("B", { "Lcl Translation": [0, 5, 0], "Lcl Rotation": [0, 0, 90] });
    const body = scene.node("Body", { "Lcl Translation": [0, 0, 7] }, 0, "Mesh");
    scene.skin(scene.mesh(body, [1, 0, 0, 1, 0, 0, 1, 0, 0]), [
      { joint: a, weights: [0.5, 1], bind: moved(0, 0, 0) },
      { joint: b, weights: [0, 3], bind: moved(1, 0, 0) },
    ]);
    expectClose(poseOf(await rigOf(scene)).meshes[0].positions!, [2, 0, 0, 0.5, 5.25, 0, 1, 0, 7], 1e-6);
  });

  test("takes its bind matrices from the bind pose if its clusters have none", async () => {
    const scene = new FbxScene();
    const joint = scene.node("A", { "Lcl Translation": [0, 5, 0], "Lcl Rotation": [0, 0, 90] });
    const body = scene.node("Body", {}, 0, "Mesh");
    scene.skin(scene.mesh(body, [1, 0, 0]), [{ joint, weights: [1], bind: [] }]);
    expect((await rigOf(scene)).verification.issues).toMatchObject([{ code: "NOT_PLAYED" }]);

    scene.add("Pose", "", "BindPose", {}, [poseNode(body, moved(3, 0, 0)), poseNode(joint, moved(1, 0, 2))]);
    // The vertex was bound at (4, 0, 0), which is (3, 0, −2) from the joint.
    expectClose(poseOf(await rigOf(scene)).meshes[0].positions!, [0, 8, -2], 1e-6);
  });

  // Halfway between no turn and a quarter turn, (1, 0, 0) has the x and y 0.5 if linear, and √½ if its length is kept.
  test.each([
    ["Linear", [0.5, 0.5, 0.5]],
    ["DualQuaternion", [Math.SQRT1_2, Math.SQRT1_2, Math.SQRT1_2]],
    ["Blend", [Math.SQRT1_2, 0.5, 0.75 * 0.5 + 0.25 * Math.SQRT1_2]],
  ])("follows the skinning type %s", async (type, expected) => {
    const scene = new FbxScene();
    const clusters = [0, 90].map((z) => ({
      joint: scene.node(`J${z}`, { "Lcl Rotation": [0, 0, z] }),
      weights: [0.5, 0.5, 0.5],
      bind: moved(0, 0, 0),
    }));
    scene.skin(scene.mesh(scene.node("Body", {}, 0, "Mesh"), [1, 0, 0, 1, 0, 0, 1, 0, 0]), clusters, [
      ["SkinningType", [type]],
      ["Indexes", [{ i: [2, 0] }]],
      ["BlendWeights", [{ d: [0.25, 1] }]],
    ]);
    const positions = expected.flatMap((each) => [each, each, 0]);
    expectClose(poseOf(await rigOf(scene)).meshes[0].positions!, positions, 1e-6);
  });

  test("blends dual quaternions after the scales, which are about the mesh's origin", async () => {
    const scene = new FbxScene();
    const turned = { "Lcl Translation": [0, 1, 0], "Lcl Rotation": [0, 0, 90], "Lcl Scaling": [1, 2, 1] };
    const clusters = [
      { joint: scene.node("Still"), weights: [0.5], bind: moved(0, 0, 0) },
      { joint: scene.node("Turned", turned), weights: [0.5], bind: moved(0, -1, 0) },
    ];
    scene.skin(scene.mesh(scene.node("Body", {}, 0, "Mesh"), [1, 1, 0]), clusters, [
      ["SkinningType", ["DualQuaternion"]],
    ]);
    // The mean scale gives (1, 1.5). The second joint's rigid part turns about (0.5, 1.5), and half of that turn follows.
    expectClose(
      poseOf(await rigOf(scene)).meshes[0].positions!,
      [0.5 + Math.SQRT1_2 / 2, 1.5 + Math.SQRT1_2 / 2, 0],
      1e-6,
    );
  });

  test.each([
    ["where it was bound", 3, undefined, "Maya", []],
    ["elsewhere", 4, undefined, "Maya", ["NOT_PLAYED"]],
    ["under a node that a stack moves", 3, 1, "Maya", ["NOT_PLAYED"]],
    ["under a node that a stack holds still", 3, 0, "Maya", []],
    ["elsewhere, in a file from Max", 4, 1, "3ds Max", []],
  ])("a skinned mesh that is %s", async (_, x, keyed, application, codes) => {
    const scene = new FbxScene();
    const group = scene.node("Group", {}, 0, "Null");
    const joint = scene.node("Joint", { "Lcl Translation": [1, 0, 0] });
    const geometry = scene.mesh(scene.node("Body", { "Lcl Translation": [x, 0, 0] }, group, "Mesh"), [0, 0, 0]);
    scene.skin(geometry, [{ joint, weights: [1], bind: moved(2, 0, 0) }]);
    scene.objects.at(-1)![2]!.push(["TransformLink", [{ d: moved(1, 0, 0) }]]);
    if (keyed !== undefined)
      scene.key(scene.layer(scene.stack("Take", 0, 1)), group, "Lcl Translation", {
        Y: [
          [0, 0],
          [1, keyed],
        ],
      });
    const { trees } = scene;
    trees[0][2]!.push([
      "SceneInfo",
      [],
      [["Properties70", [], [["P", ["LastSaved|ApplicationName", "KString", "", "", application]]]]],
    ]);
    expect((await importRig(binaryFbx(trees))).verification.issues.map(({ code }) => code)).toEqual(codes);
  });

  test.each([
    [1003, 0, 1],
    [1004, 127, 1],
    [1004, 0, 46_186_158_000 / 141_120_000],
  ])("counts time by TCDefinition only from header version 1004: %i, %i", async (version, clock, seconds) => {
    const scene = new FbxScene();
    scene.key(scene.layer(scene.stack("Take", 0, 1)), scene.node("Joint"), "Lcl Translation", {
      X: [
        [0, 0],
        [1, 1],
      ],
    });
    const { trees } = scene;
    trees[0][2]!.push(["FBXHeaderVersion", [version]], ["OtherFlags", [], [["TCDefinition", [clock]]]]);
    expect((await importRig(binaryFbx(trees))).clips![0].tracks[0].times.at(-1)).toBeCloseTo(seconds, 3);
  });

  test.each([
    [-25, [0, 0, -1]],
    [25, [0, 0, 1]],
    [62.5, [0.5, 0, 0.5]],
    [100, [1, 0, 0]],
    [137.5, [1.5, 0, -0.5]],
  ])("passes through an in-between shape at %d percent", async (percent, wanted) => {
    const scene = new FbxScene();
    scene.blendShape(
      scene.mesh(scene.node("Body", {}, 0, "Mesh"), [0, 0, 0]),
      "Smile",
      [
        [0, 0, 1],
        [1, 0, 0],
      ],
      [25, 100],
      percent,
    );
    const rig = await rigOf(scene);
    expect(rig.meshes![0].shape_keys!.map(({ name }) => name)).toEqual(["Basis", "Smile_25", "Smile"]);
    expectClose(poseOf(rig).meshes[0].positions!, wanted, 1e-6);
  });

  test("has its shapes inside its geometry in FBX 7.1", async () => {
    const scene = new FbxScene();
    const shape: Tree = [
      "Shape",
      ["Smile"],
      [
        ["Indexes", [{ i: [0] }]],
        ["Vertices", [{ d: [0, 2, 0] }]],
      ],
    ];
    const geometry = scene.mesh(scene.node("Body", {}, 0, "Mesh"), [0, 0, 0], [], [shape]);
    scene.key(scene.layer(scene.stack("Take")), geometry, "Smile", {
      Smile: [
        [0, 0],
        [1, 100],
      ],
    });
    expectClose(poseOf(await rigOf(scene), 0.25).meshes[0].positions!, [0, 0.5, 0], 1e-6);
  });

  test("from Blender has a shape key's vertex group on import, and not as engines play it", async () => {
    const scene = new FbxScene(undefined, "Blender (stable FBX IO)");
    scene.blendShape(
      scene.mesh(scene.node("Body", {}, 0, "Mesh"), [0, 0, 0, 0, 0, 0]),
      "Smile",
      [[4, 0, 0, 4, 0, 0]],
      [25, 100],
    );
    expect([...(await rigOf(scene)).meshes![0].shape_keys![1].positions]).toEqual([1, 0, 0, 4, 0, 0]);
    expect([...(await load(scene)).rig.meshes[0].shapeKeys[1].offsets.vectors]).toEqual([4, 0, 0, 4, 0, 0]);
  });

  test("is split where its corners' normals differ, and keeps its texture coordinates", async () => {
    const [{ positions, normals, triangles, uvs, weights }] = (await rigOf(fbxCharacter())).meshes!;
    expect([positions.length / 3, [...weights!.counts]]).toEqual([9, [1, 1, 2, 2, 1, 1, 1, 2, 2]]);
    expectClose(
      [...triangles!].map((vertex) => normals![3 * vertex + 2]),
      [...Array(6).fill(1), ...Array(9).fill(0.8)],
      1e-6,
    );
    expect([...uvs!.slice(0, 6)]).toEqual([0, 0, 1, 0.5, 0, 0]);
  });

  test.each([
    ["a dart", [0, 0, 2, 1, 0, 2, 1, 1], 1],
    ["an E with a corner on a straight edge", [0, 0, 3, 0, 3, 1, 1, 1, 1, 2, 3, 2, 3, 3, 0, 3, 0, 1.5], 7],
  ])("has %s divided into triangles that cover it and face its way", async (_, outline, area) => {
    const points = Array.from(
      { length: outline.length / 2 },
      (_, at) => new Vector3(outline[2 * at], 0, outline[2 * at + 1]),
    );
    const scene = new FbxScene();
    scene.mesh(
      scene.node("Body", {}, 0, "Mesh"),
      points.flatMap((point) => point.toArray()),
      [[...points.keys()]],
    );
    const corners = [...(await rigOf(scene)).meshes![0].triangles!].map((vertex) => points[vertex]);
    const areas = Array.from({ length: points.length - 2 }, (_, at) => {
      const [a, b, c] = corners.slice(3 * at);
      return -b.clone().sub(a).cross(c.clone().sub(a)).y / 2;
    });
    expect(Math.min(...areas)).toBeGreaterThan(0);
    expect(areas.reduce((sum, each) => sum + each)).toBeCloseTo(area, 9);
  });

  test("loses damaged normals with a warning", async () => {
    const scene = new FbxScene();
    const normals = layerElement("Normal", "ByPolygonVertex", ["Normals", [{ d: [0, 0, 1] }]]);
    scene.mesh(scene.node("Body", {}, 0, "Mesh"), [0, 0, 0, 1, 0, 0, 0, 1, 0], [[0, 1, 2]], [normals]);
    const { meshes, verification } = await rigOf(scene);
    expect([meshes![0].normals, verification.issues]).toMatchObject([
      undefined,
      [{ code: "DATA_DROPPED", mesh: "Body" }],
    ]);
  });

  test("is hidden by its parent's visibility, by a key, or by having no place in the scene", async () => {
    const scene = new FbxScene();
    const models = [
      scene.add("Model", "Loose", "Mesh"),
      scene.node("Child", {}, scene.node("Parent", { Visibility: 0 }), "Mesh"),
      scene.node("Keyed", {}, 0, "Mesh"),
      scene.node("Shown", {}, 0, "Mesh"),
    ];
    for (const model of models) scene.mesh(model, [0, 0, 0]);
    scene.key(scene.layer(scene.stack("Take")), models[2], "Visibility", {
      Visibility: [
        [0, 1, 2],
        [1, 0, 2],
      ],
    });
    expect((await load(scene)).hidden).toMatchObject([
      { name: "Loose", reason: "outside-scene" },
      { name: "Child", reason: "invisible" },
      { name: "Keyed", clip: "Take" },
    ]);
  });
});

test.each([
  [{}, { axes: "x,-z,y", meters_per_unit: 0.01 }, 30],
  [
    { UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1, UnitScaleFactor: 2.54, TimeMode: 10 },
    { axes: "x,y,z", meters_per_unit: 0.0254 },
    25,
  ],
  [{ CoordAxisSign: -1, TimeMode: 14, CustomFrameRate: 12.5 }, { axes: "-x,-z,y", meters_per_unit: 0.01 }, 12.5],
])("the header %j gives the axes, unit and frame rate", async (settings, conventions, fps) => {
  expect(await rigOf(new FbxScene(settings))).toMatchObject({ conventions, fps });
});

describe("what is not played", () => {
  const [HIP, KNEE, GEOMETRY] = [1000, 1001, 1004];
  const constrain = (scene: FbxScene, node: number) =>
    scene.connect(node, scene.add("Constraint", "Aim", "Aim"), "Constrained Object");
  const errorsAfter = async (edit: (scene: FbxScene) => unknown) => {
    const scene = fbxCharacter();
    edit(scene);
    return (await rigOf(scene)).verification.issues.filter(({ severity }) => severity === "error");
  };

  test.each<[string, (scene: FbxScene) => unknown]>([
    ["geometry cache", (scene) => scene.connect(scene.add("Deformer", "", "VertexCacheDeformer"), GEOMETRY)],
    ["constraint", (scene) => constrain(scene, scene.node("Toe", {}, KNEE))],
    ["second skin", (scene) => scene.skin(GEOMETRY, [{ joint: HIP, weights: [1], bind: moved(0, 0, 0) }])],
    ["target to look at", (scene) => scene.connect(HIP, KNEE, "LookAtProperty")],
    ["limit", (scene) => scene.node("Toe", { "Lcl Rotation": [50, 0, 0], RotationActive: 1, RotationMaxX: 1 }, KNEE)],
  ])("is an error if it is a %s", async (what, edit) => {
    expect(await errorsAfter(edit)).toMatchObject([{ code: "NOT_PLAYED", message: expect.stringContaining(what) }]);
  });

  test("is no error if it is a constraint that is baked, or that moves only a camera", async () => {
    expect(
      await errorsAfter((scene) => [KNEE, scene.node("Camera", {}, 0, "Camera")].map((node) => constrain(scene, node))),
    ).toEqual([]);
  });
});
