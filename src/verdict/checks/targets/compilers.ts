// What the compilers of Source and GoldSrc misread, and the sizes at which GoldSrc's stops or cuts a sequence short.
import type { Compiler } from "../../../../schemas/targets.js";
import { checkBoneNames, checkMaterial } from "../../../assets/formats/smd/compiler.js";
import { type SkinPart, skinOf } from "../../../assets/hitboxes/skin.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { matrixToEuler } from "../../../core/math/euler.js";
import { createMatrix, createVector, type Mat4 } from "../../../core/math/matrix.js";
import type { Motion } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import { bonePointer } from "../../../core/model/skeleton.js";
import type { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { boneToParent } from "../../diagnose/mistakes/pose-edits.js";
import type { TargetCheck } from "./loss.js";
import { countedBones } from "./too-many-bones.js";

/** The most vertices and normals of a body, and the most frames of a sequence. */
const MOST = 2048;
const MOST_SEQUENCE_BYTES = 65535;
/** Normals of one bone and material that are within 2° of each other are stored once. */
const SAME_NORMAL = Math.cos((2 * Math.PI) / 180);

/** What a body has too many of, if anything. */
function excessOf(body: readonly SkinPart[]): string | undefined {
  const [vertices, normals] = [new Set<string>(), new Map<string, ArrayLike<number>[]>()];
  let normalCount = 0;
  for (const { mesh, positions, bones } of body) {
    const { triangles = [], corner_normals, materials, triangle_materials } = mesh.surface;
    for (const [corner, vertex] of triangles.entries()) {
      if (vertices.add(`${bones[vertex]} ${positions.subarray(3 * vertex, 3 * vertex + 3)}`).size > MOST)
        return "vertices";
      const at = 3 * (corner_normals ? corner : vertex);
      const [x, y, z] = (corner_normals ?? mesh.normals)?.subarray(at, at + 3) ?? [1, 0, 0];
      const key = `${bones[vertex]} ${materials?.[triangle_materials?.[Math.floor(corner / 3)] ?? 0]}`;
      const known = normals.get(key) ?? [];
      if (known.some((each) => x * each[0] + y * each[1] + z * each[2] > SAME_NORMAL)) continue;
      normals.set(key, [...known, [x, y, z]]);
      if (++normalCount > MOST) return "normals";
    }
  }
  return undefined;
}

/**
 * A channel is stored as 16-bit steps from the rest pose, in blocks of up to 255 frames. A block has a header and its
 * values, and it ends with the first value that is held for three frames or more. One block at rest is left out.
 */
function channelBytes(offsets: readonly number[], leastRange: number): number {
  const step = Math.max(leastRange, ...offsets.map(Math.abs)) / 32767;
  const values = offsets.map((offset) => Math.trunc(offset / step));
  let [words, frames, isHolding] = [0, 255, false];
  for (const [frame, value] of values.entries()) {
    const repeats = value === values[frame - 1];
    if (frames === 255 || (isHolding && !repeats)) [words, frames, isHolding] = [words + 2, 0, false];
    else if (repeats && (isHolding || value === (values[frame + 1] ?? value))) isHolding = true;
    else words++;
    frames++;
  }
  return words === 2 && values[0] === 0 ? 0 : 2 * words;
}

const channelsOf = (toParent: Mat4): number[] => [
  ...toParent.subarray(12, 15),
  ...matrixToEuler(createVector(), toParent, "XYZ"),
];

function sequenceBytes(evaluator: Evaluator, motion: Motion, bones: readonly number[]): number {
  const toParent = createMatrix();
  const poses = Array.from({ length: Math.floor(motion.lastFrame - motion.firstFrame + 1.01) }, (_, frame) => {
    evaluator.evaluate({ motion, frame: motion.firstFrame + frame });
    return bones.flatMap((bone) => channelsOf(boneToParent(toParent, evaluator, bone)));
  });
  const rests = bones.flatMap((bone) => channelsOf(evaluator.rig.skeleton.restToParent.at[bone]));
  return rests.reduce((bytes, rest, channel) => {
    const offsets = poses.map((pose) => pose[channel] - rest);
    if (channel % 6 < 3) return bytes + channelBytes(offsets, 128);
    const wrapped = offsets.map((angle) => Math.atan2(Math.sin(angle), Math.cos(angle)));
    return bytes + channelBytes(wrapped, Math.PI / 8);
  }, 0);
}

/** Names that the compiler would misread. An empty material slot is not one, since exporters give it a name. */
function checkNames({ skeleton, meshes, objects }: Rig, compiler: Compiler, issues: IssueList): void {
  const names = skeleton.bones.map(({ name }) => name);
  checkBoneNames(names, compiler, issues, (bone) => ({ pointer: bonePointer(skeleton, bone) }));
  for (const { name, object, surface } of meshes) {
    for (const slot of new Set(surface.triangle_materials ?? [0])) {
      const place = { pointer: `${objects[object].pointer}/materials/${slot}`, mesh: name };
      if (surface.materials?.[slot]) checkMaterial(surface.materials[slot], compiler, issues, place);
    }
  }
}

export function checkCompiler(
  evaluator: Evaluator,
  motions: Iterable<Motion>,
  target: TargetCheck,
  issues: IssueList,
): void {
  const { rig, profile, isSmd } = target;
  if (profile.compiler && !isSmd) checkNames(rig, profile.compiler, issues);
  if (profile.compiler !== "goldsrc") return;
  const [skin, bones] = [skinOf(rig), countedBones(target)];
  // In SMD files each mesh is a body, and otherwise all make one.
  for (const body of isSmd ? skin.map((part) => [part]) : [skin]) {
    const excess = excessOf(body);
    const fix = `${excess === "normals" ? "Use Object > Shade Smooth, or a" : "Use a"} simpler mesh, or several bodies.`;
    const message = `The body has more than the ${MOST} ${excess} that GoldSrc's compiler takes.`;
    if (excess) issues.add("COMPILER_REJECTS", message, { mesh: body[0].mesh.name, fix });
  }
  for (const motion of motions) {
    const { name: action, kind, firstFrame, lastFrame } = motion;
    // The compiler goes by the numbers of the frames, and an action has none until it is exported.
    const last = Math.round(kind === "clip" ? lastFrame : lastFrame - firstFrame);
    const bytes = last < MOST ? sequenceBytes(evaluator, motion, bones) : 0;
    const fix = "Split the action into shorter ones that each start at frame 0.";
    const fault =
      last >= MOST
        ? `ends at frame ${last}, and GoldSrc's compiler silently leaves out every frame from ${MOST} on`
        : `needs about ${bytes} bytes, and GoldSrc's compiler stops at a sequence of over ${MOST_SEQUENCE_BYTES}`;
    if (last >= MOST || bytes > MOST_SEQUENCE_BYTES)
      issues.add("COMPILER_REJECTS", `${quote(action)} ${fault}.`, { action, fix });
  }
}
