// From the pairing of a source and a glTF to what the file's nodes, meshes and animations should do.
import { mat4 } from "gl-matrix";
import type { GltfIndices, GltfMeshIndices } from "../../assets/formats/imported.js";
import type { Code } from "../../core/issues/codes.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import { inverseOf, product } from "../../core/math/matrix.js";
import type { Motion } from "../../core/model/motion.js";
import { ARMATURE } from "../../core/model/rig.js";
import { jumpsOf } from "../../runtime/animation/jumps.js";
import { clipFrameOf } from "../pairing/clips/clip-frames.js";
import { playedMotion } from "../pairing/clips/fit-clip.js";
import { SourceActions } from "../pairing/clips/source-actions.js";
import { FinalPoses } from "../pairing/final-poses.js";
import type { PairedMesh } from "../pairing/meshes/pair-vertices.js";
import type { Pairing } from "../pairing/pairing.js";
import type { ClipGoal, Goals, Joint, MeshGoal, NodeGoal } from "./goals.js";

export interface ClipChoice {
  /** The frames at which the source is known. It refuses too many. */
  readonly framesOf: (motion: Motion) => readonly number[];
  /** The actions that are to get a clip. */
  readonly added: readonly Motion[];
  /** What `verify` found. */
  readonly issues: readonly Issue[];
}

const withMidpoints = (frames: readonly number[]): number[] =>
  frames.flatMap((frame, index) => (index === 0 ? frame : [(frames[index - 1] + frame) / 2, frame]));

/** How long before a held key jumps its old value is keyed again, in frames. */
const HOLD_GAP = 0.01;

/** With a frame just before each jump, so that straight keys snap as the action does. */
function withHolds(motion: Motion, frames: readonly number[]): number[] {
  const jumps = (motion.kind === "action" ? motion.curves : []).flatMap(jumpsOf).map(({ frame }) => frame - HOLD_GAP);
  const inside = jumps.filter((frame) => frame > frames[0] && frame < frames[frames.length - 1]);
  return [...new Set([...frames, ...inside])].sort((a, b) => a - b);
}

function clipGoal(
  motion: Motion,
  animation: number | undefined,
  frames: readonly number[],
  secondsOf: (frame: number) => number,
): ClipGoal {
  if (frames.some((frame, index) => index > 0 && frame - frames[index - 1] > 1.5)) {
    const message = `The rig has bones that are not evaluated, and its expected poses cover only some frames of ${quote(motion.name)}. Extract it with every frame.`;
    refuse("CANNOT_REPAIR", message, { action: motion.name });
  }
  const moments = frames.map((frame) => ({ motion, frame }));
  return { action: motion.name, animation, moments, seconds: Float64Array.from(frames, secondsOf) };
}

function clipGoals(pairing: Pairing, gltf: GltfIndices, { framesOf, added, issues }: ClipChoice): ClipGoal[] {
  const { fps } = pairing.exported.rig;
  const paired = pairing.clips.map((each) => {
    const { motion, clip, lost } = each;
    const fails = (wanted: Code): boolean =>
      issues.some(({ code, severity, action }) => code === wanted && severity === "error" && action === motion.name);
    const whole = lost ? framesOf(motion) : each.frames;
    const frames = fails("BETWEEN_FRAMES") ? withMidpoints(whole) : whole;
    const goal = clipGoal(motion, gltf.clips.get(clip.name), frames, (frame) => clipFrameOf(each, frame) / fps);
    return { ...goal, overruns: fails("CLIP_LONGER") };
  });
  // New clips follow the file's own habit of starting at 0 or at their first frame.
  const slides = pairing.clips.some(({ offset, clip }) => offset !== 0 && clip.firstFrame === 0);
  const actions = new SourceActions(pairing.source.rig);
  const fresh = added.map((action) => {
    const [firstFrame, lastFrame] = actions.rangeOf(action);
    const unkeyed = action.kind === "action" ? actions.unkeyedChoices[0] : undefined;
    const motion = { ...playedMotion({ motions: [action], unkeyed, offset: 0 }), firstFrame, lastFrame };
    return clipGoal(
      motion,
      undefined,
      withHolds(motion, framesOf(motion)),
      (frame) => (frame - (slides ? firstFrame : 0)) / fps,
    );
  });
  if (paired.length + fresh.length > 0) return [...paired, ...fresh];
  return [{ action: undefined, animation: undefined, moments: [pairing.moments[0][0]], seconds: Float64Array.of(0) }];
}

function meshGoal(
  { source, shapeKeys }: Pairing,
  { mesh, toWorld, pairs, strays }: PairedMesh,
  node: number,
): MeshGoal {
  const targets = shapeKeys.flatMap(({ exported, target, key, reach }) =>
    exported === mesh && target ? { target: mesh.shapeKeys.indexOf(target) - 1, key, reach } : [],
  );
  return {
    node,
    parts: pairs.map((part) => ({
      ...part,
      meshToSource: product(inverseOf(source.meshToWorld(part.source)), toWorld),
    })),
    hasStrays: strays.length > 0,
    shapeKeys: targets.filter(({ target }, index) => targets.findIndex((other) => other.target === target) === index),
  };
}

function jointGoal([bone, { node, boneToJoint }]: [number, Joint]): NodeGoal {
  const jointToBone = inverseOf(boneToJoint);
  return {
    node,
    place(out, { pose }) {
      mat4.multiply(out, pose.objectToWorld.at[ARMATURE], pose.boneToArmature.at[bone]);
      mat4.multiply(out, out, jointToBone);
    },
  };
}

/** A mesh that is rigid in the source goes where its object does. */
function rigidGoal({ node, parts }: MeshGoal): NodeGoal[] {
  if (parts.length !== 1 || parts[0].source.modifier) return [];
  const [{ source, meshToSource }] = parts;
  return [
    { node, place: (out, { pose }) => void mat4.multiply(out, pose.objectToWorld.at[source.object], meshToSource) },
  ];
}

export function goalsOf(pairing: Pairing, choice: ClipChoice): Goals {
  const { files, exportToWorld, tolerances, roles } = pairing;
  const gltf = files.gltf as GltfIndices;
  const joints = new Map(
    pairing.bones.map(({ bone, joint, boneToJoint }): [number, Joint] => {
      return [bone, { node: gltf.bones.get(files.rig.skeleton.bones[joint].name) as number, boneToJoint }];
    }),
  );
  const indicesOf = ({ mesh }: PairedMesh): GltfMeshIndices => gltf.meshes.get(mesh.name) as GltfMeshIndices;
  // The instances of one node cannot be edited apart.
  const uses = new Map<number, number>();
  for (const { node } of gltf.meshes.values()) uses.set(node, (uses.get(node) ?? 0) + 1);
  const editable = pairing.meshes.filter((each) => each.pairs.length > 0 && uses.get(indicesOf(each).node) === 1);
  const meshes = editable.map((each) => meshGoal(pairing, each, indicesOf(each).node));
  const rigid = meshes.filter((_, index) => indicesOf(editable[index]).skin === undefined).flatMap(rigidGoal);
  // A control bone shows in no way, so its tracks are left alone.
  const shown = [...joints].filter(([bone]) => roles[bone] !== "control").map(jointGoal);
  return {
    source: pairing.source.rig,
    finalPoses: new FinalPoses(pairing),
    exportToWorld,
    rotationRadius: tolerances.rotationRadius,
    clips: clipGoals(pairing, gltf, choice),
    nodes: [...new Map([...rigid, ...shown].map((goal) => [goal.node, goal])).values()],
    meshes,
    distrustsWeights: choice.issues.some(({ code, severity }) => code === "WEIGHT_MISMATCH" && severity === "error"),
    joints,
    segments: new Map(),
  };
}
