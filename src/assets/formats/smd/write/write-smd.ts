// The text of an SMD file.
import { mat4 } from "gl-matrix";
import type { Limits } from "../../../../../schemas/limits.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { counted, quote, quoteAll } from "../../../../core/issues/wording.js";
import { matrixToEuler } from "../../../../core/math/euler.js";
import { createMatrix, createVector, isSameMatrix } from "../../../../core/math/matrix.js";
import { compose } from "../../../../core/math/transform.js";
import { objectNode, plainObjects, type Rig } from "../../../../core/model/rig.js";
import { NodePlayer } from "../../../bake/player.js";
import type { BakedClip, BakedMesh, BakedScene, JointWeights } from "../../../bake/scene.js";
import { withVertexNormals } from "../../../bake/vertex-normals.js";
import { ByteWriter } from "../../../document/encode/byte-writer.js";
import { NO_MATERIAL } from "./names.js";

/** What a rig has and SMD files have no place for, whether or not it moves a vertex. */
export function reportSmdOmissions(rig: Rig, { nodes }: BakedScene, issues: IssueList): void {
  const report = (names: readonly string[], what: string): void => {
    if (names.length > 0) issues.add("DATA_DROPPED", `${what}: ${quoteAll(names, 5)}.`);
  };
  const written = new Set(nodes.map(({ source }) => source));
  const [a, b] = [createMatrix(), createMatrix()];
  report(
    rig.meshes.filter(({ shapeKeys }) => shapeKeys.length > 1).map(({ name }) => name),
    "An SMD holds no shape keys, so these meshes have their basis",
  );
  report(
    plainObjects(rig).flatMap((object) =>
      written.has(objectNode(rig.skeleton, object)) ? [] : rig.objects[object].name,
    ),
    "Objects that hang from no bone were left out",
  );
  report(
    nodes.filter(({ rest, posed }) => !isSameMatrix(compose(a, rest), compose(b, posed), 1e-5)).map(({ name }) => name),
    "A reference file holds the rest, so the document's pose of these bones was left out",
  );
}

/** Nine decimals at most, and never an exponent, which older readers do not know. */
function decimal(value: number): string {
  if (!(Math.abs(value) < 1e21)) refuse("NON_FINITE", `The export would hold ${value}, which an SMD cannot.`);
  const fixed = value.toFixed(Math.abs(value) < 1 ? 9 : 7).replace(/(?<=\.\d{6})0+$|(?<=\.\d{7,8})0+$/, "");
  return fixed === "-0.000000" ? "0.000000" : fixed;
}

export function decimals(values: ArrayLike<number>, at: number, count: number): string {
  let text = decimal(values[at]);
  for (let i = 1; i < count; i++) text += ` ${decimal(values[at + i])}`;
  return text;
}

function linksOf({ offsets, joints, weights }: JointWeights, vertex: number): string {
  let links = String(offsets[vertex + 1] - offsets[vertex]);
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) links += ` ${joints[i]} ${decimal(weights[i])}`;
  return links;
}

/** An SMD has only triangles, so a mesh with none gets one without area at each vertex. */
function trianglesOf({ name, positions, triangles }: BakedMesh, issues: IssueList): Uint32Array {
  if (!triangles?.length) return new Uint32Array(positions.length).map((_, corner) => corner / 3);
  const loose = positions.length / 3 - new Set(triangles).size;
  const message = `${quote(name)} has ${counted(loose, "vertex", "vertices")} in no triangle, which an SMD cannot hold.`;
  if (loose > 0) issues.add("DATA_DROPPED", message, { mesh: name });
  return triangles;
}

/** The lines of a mesh's triangles. Its skin's joints are the file's nodes. */
function* triangleLines(mesh: BakedMesh, skin: JointWeights, issues: IssueList): Generator<string> {
  const { positions, uvs, materials = [], triangle_materials } = mesh;
  const triangles = trianglesOf(mesh, issues);
  const shaded = withVertexNormals(mesh, triangles);
  const words: [start: string, links: string][] = new Array(shaded.sources.length);
  for (let corner = 0; corner < triangles.length; corner++) {
    if (corner % 3 === 0) yield materials[triangle_materials?.[corner / 3] ?? 0] ?? NO_MATERIAL;
    const [vertex, copy] = [triangles[corner], shaded.triangles[corner]];
    words[copy] ??= [
      `${skin.joints[skin.offsets[vertex]]} ${decimals(positions, 3 * vertex, 3)} ${decimals(shaded.values, 3 * copy, 3)}`,
      linksOf(skin, vertex),
    ];
    yield `${words[copy][0]} ${uvs?.length ? decimals(uvs, 2 * corner, 2) : "0 0"} ${words[copy][1]}`;
  }
}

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
