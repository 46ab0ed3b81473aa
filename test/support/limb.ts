// A seeded random limb as plain numbers, written as a rig document, a glTF or an FBX by code that is not the product's.
import { Document } from "@gltf-transform/core";
import { Euler, Quaternion } from "three";
import { binaryFbx, FbxScene, type Key, moved } from "./fbx.js";
import { gltfIo } from "./gltf-scenes.js";
import { tube } from "./repairs.js";
import { boneAt, lineCurve, rigOf } from "./rigs.js";

export const BONES = ["Root", "Mid", "Tip"];
export const ACTIONS = ["Bend", "Sway"];
const [FPS, FRAMES] = [24, 17];

export type Limb = ReturnType<typeof limbOf>;

/** Each bone is one unit along Y from its parent. `angles` are XYZ Euler angles by action, bone and frame. */
export function limbOf(random: () => number) {
  const { positions: even, triangles, weights } = tube();
  const around = (reach: number): number => reach * (2 * random() - 1);
  const wave = () => {
    const [sizes, phases] = [0.6, 3].map((reach) => [around(reach), around(reach), around(reach)]);
    return Array.from({ length: FRAMES }, (_, frame) => sizes.map((size, i) => size * Math.sin(frame / 3 + phases[i])));
  };
  const summingToOne = (list: number[][]): number[] => {
    const total = list.reduce((sum, [, weight]) => sum + weight, 0);
    return BONES.map((_, bone) => (list.find(([own]) => own === bone)?.[1] ?? 0) / total);
  };
  return {
    location: [0, 0, 0],
    heads: BONES.map((_, bone) => [0, bone, 0]),
    boundAt: BONES.map((_, bone) => [0, bone, 0]),
    positions: even.map((value) => value + around(0.05)) as number[],
    triangles: triangles as number[],
    weights: weights.map(summingToOne) as number[][],
    bulge: even.map(() => around(0.1)) as number[],
    angles: ACTIONS.map(() => BONES.map(wave)),
    /** For each action, the rate at which a file has its frames. */
    rates: ACTIONS.map(() => FPS),
  };
}

export function rigOfLimb({ positions, triangles, weights, bulge, angles }: Limb) {
  const shape_keys = [
    { name: "Basis", positions },
    { name: "Bulge", value: 0.5, positions: positions.map((value, at) => value + bulge[at]) },
  ];
  const lists = weights.map((own) => [...own.entries()].filter(([, weight]) => weight > 0));
  const curveOf = (bone: number, axis: number, frames: number[][]) =>
    lineCurve(
      `pose.bones["${BONES[bone]}"].rotation_euler`,
      axis,
      frames.map((each, frame) => [frame, each[axis]]),
    );
  return rigOf(
    BONES.map((name, bone) => boneAt(name, bone, { parent: BONES[bone - 1], rotation_mode: "XYZ" })),
    {
      meshes: [
        { name: "Body", parent: "Armature", positions, triangles, vertex_groups: BONES, weights: lists, shape_keys },
      ],
      actions: ACTIONS.map((name, action) => ({
        name,
        fcurves: angles[action].flatMap((frames, bone) => [0, 1, 2].map((axis) => curveOf(bone, axis, frames))),
      })),
    },
  );
}

const yUp = ([x, y, z]: number[]): [number, number, number] => [x, z, -y];
const inParent = ({ heads }: Limb, bone: number) => heads[bone].map((value, i) => value - (heads[bone - 1]?.[i] ?? 0));
const inverseBind = ([x, y, z]: number[]): number[] => moved(-x, -y, -z);

export function glbOfLimb(limb: Limb): Promise<Uint8Array> {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type: any, values: number[], List: any = Float32Array) =>
    document.createAccessor().setType(type).setArray(List.from(values)).setBuffer(buffer);
  const root = document.createNode("Armature").setRotation([-Math.SQRT1_2, 0, 0, Math.SQRT1_2]);
  const skin = document.createSkin().setInverseBindMatrices(accessor("MAT4", limb.boundAt.flatMap(inverseBind)));
  const joints = BONES.map((name, bone) => document.createNode(name).setTranslation(inParent(limb, bone) as any));
  for (const [bone, joint] of joints.entries()) {
    (joints[bone - 1] ?? root).addChild(joint);
    skin.addJoint(joint);
  }
  const primitive = document
    .createPrimitive()
    .setIndices(accessor("SCALAR", limb.triangles, Uint16Array))
    .setAttribute("POSITION", accessor("VEC3", limb.positions))
    .setAttribute(
      "JOINTS_0",
      accessor(
        "VEC4",
        limb.weights.flatMap(() => [0, 1, 2, 0]),
        Uint8Array,
      ),
    )
    .setAttribute(
      "WEIGHTS_0",
      accessor(
        "VEC4",
        limb.weights.flatMap((own) => [...own, 0]),
      ),
    )
    .addTarget(document.createPrimitiveTarget("Bulge").setAttribute("POSITION", accessor("VEC3", limb.bulge)));
  const mesh = document.createMesh("Body").addPrimitive(primitive).setWeights([0.5]);
  root.setTranslation(yUp(limb.location)).addChild(document.createNode("Body").setMesh(mesh).setSkin(skin));
  document.getRoot().setDefaultScene(document.createScene().addChild(root));
  for (const [action, name] of ACTIONS.entries()) {
    const animation = document.createAnimation(name);
    for (const [bone, frames] of limb.angles[action].entries()) {
      // three.js names the outermost rotation first, and Blender the innermost.
      const turns = frames.flatMap(([x, y, z]) => new Quaternion().setFromEuler(new Euler(x, y, z, "ZYX")).toArray());
      const times = accessor(
        "SCALAR",
        frames.map((_, frame) => frame / limb.rates[action]),
      );
      const sampler = document.createAnimationSampler().setInput(times).setOutput(accessor("VEC4", turns));
      const channel = document.createAnimationChannel().setTargetNode(joints[bone]).setTargetPath("rotation");
      animation.addSampler(sampler).addChannel(channel.setSampler(sampler));
    }
  }
  return gltfIo().writeBinary(document);
}

export function fbxOfLimb(limb: Limb): Uint8Array {
  const scene = new FbxScene();
  const root = scene.node(
    "Armature",
    { "Lcl Translation": yUp(limb.location), "Lcl Rotation": [-90, 0, 0] },
    0,
    "Null",
  );
  const joints: number[] = [];
  for (const [bone, name] of BONES.entries())
    joints.push(scene.node(name, { "Lcl Translation": inParent(limb, bone) }, joints.at(-1) ?? root));
  const faces = Array.from({ length: limb.triangles.length / 3 }, (_, at) => limb.triangles.slice(3 * at, 3 * at + 3));
  const geometry = scene.mesh(scene.node("Body", {}, root, "Mesh"), limb.positions, faces);
  const weightsOf = (bone: number): number[] => limb.weights.map((own) => own[bone]);
  scene.skin(
    geometry,
    joints.map((joint, bone) => ({ joint, weights: weightsOf(bone), bind: inverseBind(limb.boundAt[bone]) })),
  );
  scene.blendShape(geometry, "Bulge", [limb.bulge], [100], 50);
  for (const [action, name] of ACTIONS.entries()) {
    const rate = limb.rates[action];
    const layer = scene.layer(scene.stack(name, 0, (FRAMES - 1) / rate));
    for (const [bone, frames] of limb.angles[action].entries()) {
      const [X, Y, Z] = [0, 1, 2].map((axis) =>
        frames.map((each, frame): Key => [frame / rate, (each[axis] * 180) / Math.PI]),
      );
      scene.key(layer, joints[bone], "Lcl Rotation", { X, Y, Z });
    }
  }
  return binaryFbx(scene.trees);
}
