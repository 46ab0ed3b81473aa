// A mesh as glTF has it: a primitive for each material, and a vertex for each position, normal and UV.
import type { GLTF } from "@gltf-transform/core";
import { gatherPoints } from "../../../../core/math/points.js";
import { NONE } from "../../../../core/model/skeleton.js";
import { WEIGHT_STEPS } from "../../../bake/rounding.js";
import type { BakedMesh, JointWeights } from "../../../bake/scene.js";
import { normalOffsetter } from "../../../bake/skin-fit/normal-offsets.js";
import { type SplitVertices, splitVertices, withVertexNormals } from "../../../bake/vertex-normals.js";
import { mostInfluences } from "../../../bake/weights.js";
import type { AccessorWriter } from "./accessors.js";

interface Primitive {
  /** For each of its vertices, the mesh's vertex, and the one that has its normal. */
  readonly vertices: Uint32Array;
  readonly shadedVertices: Uint32Array;
  /** None for a mesh without triangles, which becomes points. */
  readonly indices?: Uint32Array;
  readonly uvs?: Float32Array;
  readonly material?: string;
}

/** The triangles of each material, in the order of the materials. */
function byMaterial({ triangle_materials }: BakedMesh, triangles: Uint32Array): [number, Uint32Array][] {
  if (!triangle_materials) return [[0, triangles]];
  const cornersOf = new Map<number, number[]>();
  for (const [triangle, material] of triangle_materials.entries()) {
    const corners = cornersOf.get(material) ?? [];
    cornersOf.set(material, corners);
    corners.push(triangles[3 * triangle], triangles[3 * triangle + 1], triangles[3 * triangle + 2]);
  }
  return [...cornersOf].sort(([a], [b]) => a - b).map(([material, corners]) => [material, Uint32Array.from(corners)]);
}

/** Vertices keep their order. Those that no triangle uses go with the first primitive. */
function primitivesOf(mesh: BakedMesh, shaded: SplitVertices): Primitive[] {
  if (shaded.triangles.length === 0) return [{ vertices: shaded.sources, shadedVertices: shaded.sources }];
  const mapped = mesh.uvs && splitVertices(shaded.sources.length, shaded.triangles, mesh.uvs, 2, 0);
  const { triangles, sources } = mapped ?? shaded;
  const isUsed = new Uint8Array(sources.length);
  for (const vertex of triangles) isUsed[vertex] = 1;
  const places = new Int32Array(sources.length).fill(NONE);

  return byMaterial(mesh, triangles).map(([material, corners], index) => {
    const found: number[] = [];
    for (let vertex = 0; index === 0 && vertex < isUsed.length; vertex++) if (!isUsed[vertex]) found.push(vertex);
    for (const vertex of corners) if (places[vertex] === NONE) places[vertex] = found.push(vertex);
    const used = Uint32Array.from(found).sort();
    for (let place = 0; place < used.length; place++) places[used[place]] = place;
    const indices = corners.map((vertex) => places[vertex]);
    for (const vertex of used) places[vertex] = NONE;

    const shadedVertices = mapped ? used.map((vertex) => mapped.sources[vertex]) : used;
    // glTF counts v down from the top.
    const uvs =
      mapped &&
      new Float32Array(2 * used.length).map((_, i) =>
        i % 2 === 0 ? mapped.values[2 * used[i >> 1]] : 1 - mapped.values[2 * used[i >> 1] + 1],
      );
    const vertices = shadedVertices.map((vertex) => shaded.sources[vertex]);
    return { vertices, shadedVertices, indices, uvs, material: mesh.materials?.[material] };
  });
}

const POINTS = 0;

/** The sets of four joints and weights for some of a skin's vertices. `add` runs a writer and gives its accessor. */
export function influenceAttributes(
  skin: JointWeights,
  vertices: Uint32Array,
  jointIndices: ReadonlyMap<number, number>,
  normalized: boolean,
  add: (write: (out: AccessorWriter) => number) => number,
): Record<string, number> {
  const attributes: Record<string, number> = {};
  for (let set = 0, most = mostInfluences(skin); 4 * set < most; set++) {
    const joints = new Uint16Array(4 * vertices.length);
    const weights = new (normalized ? Uint16Array : Float32Array)(joints.length);
    for (let index = 0; index < vertices.length; index++) {
      const first = skin.offsets[vertices[index]] + 4 * set;
      for (let i = 0; i < 4 && first + i < skin.offsets[vertices[index] + 1]; i++) {
        const weight = skin.weights[first + i];
        joints[4 * index + i] = jointIndices.get(skin.joints[first + i]) as number;
        weights[4 * index + i] = normalized ? Math.round(weight * WEIGHT_STEPS) : weight;
      }
    }
    const narrowest = joints.every((joint) => joint <= 0xff) ? new Uint8Array(joints) : joints;
    attributes[`JOINTS_${set}`] = add((out) => out.add(narrowest, 4, "vertices"));
    attributes[`WEIGHTS_${set}`] = add((out) => out.add(weights, 4, "vertices", { normalized }));
  }
  return attributes;
}

/** `jointIndices` has each node's place among the joints of the mesh's skin. `materials` gets each new material's index. */
export function writeMesh(
  out: AccessorWriter,
  mesh: BakedMesh,
  jointIndices: ReadonlyMap<number, number>,
  quantizesWeights: boolean,
  materials: Map<string, number>,
): GLTF.IMesh {
  const { name, positions, targets, skin, triangles = new Uint32Array() } = mesh;
  const shaded = withVertexNormals(mesh, triangles);
  const parts = primitivesOf(mesh, shaded);
  const normals = triangles.length > 0 || mesh.normals ? shaded.values : undefined;
  const primitives = parts.map(({ vertices, shadedVertices, indices, uvs, material }): GLTF.IMeshPrimitive => {
    if (material && !materials.has(material)) materials.set(material, materials.size);
    const attributes = {
      POSITION: out.add(gatherPoints(positions, vertices), 3, "vertices", { withRange: true }),
      ...(normals && { NORMAL: out.add(gatherPoints(normals, shadedVertices), 3, "vertices") }),
      ...(uvs && { TEXCOORD_0: out.add(uvs, 2, "vertices") }),
    };
    // The greatest index of a type is not allowed: it restarts a strip.
    const narrowed = indices && vertices.length < 0xffff ? new Uint16Array(indices) : indices;
    const faces = narrowed ? { indices: out.add(narrowed, 1, "indices") } : ({ mode: POINTS } as const);
    const weights = skin && influenceAttributes(skin, vertices, jointIndices, quantizesWeights, (write) => write(out));
    return { attributes: { ...attributes, ...weights }, ...faces, material: materials.get(material ?? "") };
  });
  if (targets.length === 0) return { name, primitives };

  const surface = { ...shaded, positions: gatherPoints(positions, shaded.sources), normals: shaded.values };
  const turnNormals = triangles.length > 0 ? normalOffsetter(surface) : undefined;
  for (const { offsets } of targets) {
    const normalOffsets = turnNormals?.(gatherPoints(offsets, shaded.sources));
    for (const [index, { vertices, shadedVertices }] of parts.entries()) {
      primitives[index].targets ??= [];
      primitives[index].targets.push({
        POSITION: out.addOffsets(gatherPoints(offsets, vertices)),
        ...(normalOffsets && { NORMAL: out.addOffsets(gatherPoints(normalOffsets, shadedVertices)) }),
      });
    }
  }
  const extras = { targetNames: targets.map((target) => target.name) };
  return { name, primitives, weights: targets.map(({ weight }) => weight), extras };
}
