import { mat4 } from "gl-matrix";
import type { Limits } from "../../../../../schemas/limits.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { matrixToEuler } from "../../../../core/math/euler.js";
import { createMatrix, createVector } from "../../../../core/math/matrix.js";
import { NodePlayer } from "../../../bake/player.js";
import type { BakedClip, BakedScene } from "../../../bake/scene.js";
import { ByteWriter } from "../../../document/encode/byte-writer.js";
import { decimals } from "./numbers.js";
import { triangleLines } from "./triangles.js";

const turn = createMatrix();
const angles = createVector();

function* skeletonLines({ nodes, fps }: BakedScene, clip: BakedClip | undefined): Generator<string> {
  const player = new NodePlayer(nodes).load(clip?.tracks ?? []);
  for (const time of clip?.seconds ?? [0]) {
    yield `time ${Math.round(time * fps)}`;
    player.play(time);
    for (const [node, { location, rotation }] of player.locals.entries()) {
      mat4.fromQuat(turn, rotation);
      yield `${node} ${decimals(location, 0, 3)} ${decimals(matrixToEuler(angles, turn, "XYZ"), 0, 3)}`;
    }
  }
}

function* fileLines(scene: BakedScene, clip: BakedClip | undefined, issues: IssueList): Generator<string> {
  yield "version 1\nnodes";
  for (const [node, { name, parent }] of scene.nodes.entries()) yield `${node} "${name}" ${parent}`;
  yield "end\nskeleton";
  yield* skeletonLines(scene, clip);
  yield "end";
  if (clip) return;
  // Even with nothing in it, this section is what tells a reference from an animation.
  yield "triangles";
  for (const mesh of scene.meshes) if (mesh.skin) yield* triangleLines(mesh, mesh.skin, issues);
  yield "end";
}

/** A rigid scene's reference file, or the animation file of one of its clips. Its names are from `withSmdNames`. */
export function writeSmd(
  scene: BakedScene,
  clip: BakedClip | undefined,
  issues: IssueList,
  limits: Limits,
): Uint8Array {
  const out = new ByteWriter();
  const encoder = new TextEncoder();
  let pending = "";
  const flush = (): void => {
    out.append(encoder.encode(pending));
    pending = "";
    if (out.length <= limits.reply_bytes) return;
    refuse("LIMIT_EXCEEDED", `The SMD would be over the limit of ${limits.reply_bytes} bytes.`);
  };
  for (const line of fileLines(scene, clip, issues)) {
    pending += `${line}\n`;
    if (pending.length > 2 ** 16) flush();
  }
  flush();
  return out.written();
}
