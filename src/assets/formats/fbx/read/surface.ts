// A mesh's polygons as triangles, with their normals, texture coordinates and materials.
import { mat3 } from "gl-matrix";
import type { DocumentMesh } from "../../../../../schemas/objects.js";
import { quote } from "../../../../core/issues/wording.js";
import { determinant, IDENTITY, isSameMatrix, type Mat4, transformPoints } from "../../../../core/math/matrix.js";
import { NONE } from "../../../../core/model/skeleton.js";
import { omitting } from "../../omissions.js";
import { Fields, type Numbers } from "../container/record.js";
import type { Context } from "./context.js";
import type { FbxObject, Link } from "./objects.js";
import { triangulate } from "./triangulate.js";

/** FBX calls the positions control points. A corner is one place in the list of all polygons' control points. */
interface Polygons {
  readonly pointOf: Uint32Array;
  readonly polygonOf: Uint32Array;
  /** Three corners for each triangle. */
  readonly triangles: readonly number[];
}

function polygonsOf(geometry: FbxObject, fields: Fields, points: Numbers, { work, bytes }: Context): Polygons {
  const stored = geometry.finiteNumbers(fields, "PolygonVertexIndex");
  // A corner makes up to three of a triangle's, each with an index and a pair of texture coordinates.
  bytes.spend(24 * stored.length);
  const [pointOf, polygonOf] = [new Uint32Array(stored.length), new Uint32Array(stored.length)];
  const triangles: number[] = [];
  for (let corner = 0, first = 0, polygon = 0; corner < stored.length; corner++) {
    // A polygon's last index is stored as −1 − index.
    const point = stored[corner] < 0 ? -1 - stored[corner] : stored[corner];
    if (3 * point >= points.length)
      geometry.invalid(`it has the index ${point}, and only ${points.length / 3} vertices`);
    pointOf[corner] = point;
    polygonOf[corner] = polygon;
    if (stored[corner] >= 0 && corner < stored.length - 1) continue;
    triangulate(triangles, points, pointOf, first, corner + 1 - first, work);
    first = corner + 1;
    polygon++;
  }
  return { pointOf, polygonOf, triangles };
}

/** Which of a layer's elements belongs to a corner, before any list of indices. Undefined for an unknown mapping. */
function mappingOf(layer: Fields, { pointOf, polygonOf }: Polygons): ((corner: number) => number) | undefined {
  const mapping = layer.text("MappingInformationType");
  if (mapping === "ByPolygonVertex") return (corner) => corner;
  if (/^By(Vertice|Vertex|ControlPoint)$/.test(mapping)) return (corner) => pointOf[corner];
  if (mapping === "ByPolygon") return (corner) => polygonOf[corner];
  return mapping === "AllSame" ? () => 0 : undefined;
}

interface Attribute {
  readonly values: Numbers;
  /** For each corner, its element of `values`, or NONE. */
  readonly elementOf: Int32Array;
}

const NORMALS = { layer: "LayerElementNormal", values: "Normals", indices: "NormalsIndex", size: 3, what: "normals" };
const UVS = { layer: "LayerElementUV", values: "UV", indices: "UVIndex", size: 2, what: "texture coordinates" };

/** The first layer of its kind. One that does not fit the polygons is reported and left out, as it moves nothing. */
function attributeOf(
  fields: Fields,
  kind: typeof UVS,
  polygons: Polygons,
  mesh: string,
  { issues }: Context,
): Attribute | undefined {
  const layer = new Fields(fields.find(kind.layer));
  const values = layer.numbers(kind.values);
  if (values.length === 0) return undefined;
  const isIndexed = layer.text("ReferenceInformationType") !== "Direct" && layer.find(kind.indices);
  const indices = isIndexed ? layer.numbers(kind.indices) : undefined;
  const place = mappingOf(layer, polygons);
  const elementOf = new Int32Array(polygons.pointOf.length);
  let fits = place !== undefined;
  for (let i = 0; i < values.length; i++) fits &&= Number.isFinite(Math.fround(values[i]));
  for (let corner = 0; place && corner < elementOf.length; corner++) {
    const element = indices ? indices[place(corner)] : place(corner);
    fits &&= kind.size * (element + 1) <= values.length;
    elementOf[corner] = Math.max(element, NONE);
  }
  if (fits) return { values, elementOf };
  issues.add("DATA_DROPPED", `The ${kind.what} of ${quote(mesh)} are damaged, and were left out.`, { mesh });
  return undefined;
}

interface Vertices {
  /** For each vertex, its control point. The first vertices are the control points themselves, in order. */
  readonly points: readonly number[];
  readonly vertexOf: Uint32Array;
  readonly normals?: Float32Array;
}

/** A rig has one normal for each vertex, so a control point becomes one vertex for each normal that its corners have. */
function splitByNormals(
  pointCount: number,
  { pointOf }: Polygons,
  given: Attribute | undefined,
  { work }: Context,
): Vertices {
  const points = Array.from({ length: pointCount }, (_, point) => point);
  if (!given) return { points, vertexOf: pointOf };
  const { values, elementOf } = given;
  const isSame = (a: number, b: number): boolean =>
    a === b ||
    (values[3 * a] === values[3 * b] &&
      values[3 * a + 1] === values[3 * b + 1] &&
      values[3 * a + 2] === values[3 * b + 2]);
  // Each vertex has its normal's element, and leads to the next vertex of the same control point.
  const elements = new Int32Array(pointCount + pointOf.length).fill(NONE);
  const next = new Uint32Array(elements.length);
  const vertexOf = new Uint32Array(pointOf.length);
  for (let corner = 0; corner < pointOf.length; corner++) {
    const element = elementOf[corner];
    let vertex = pointOf[corner];
    while (element !== NONE && elements[vertex] !== NONE && !isSame(elements[vertex], element)) {
      work.spend(1);
      next[vertex] ||= points.push(pointOf[corner]) - 1;
      vertex = next[vertex];
    }
    if (element !== NONE) elements[vertex] = element;
    vertexOf[corner] = vertex;
  }
  const normals = new Float32Array(3 * points.length);
  for (let at = 0; at < normals.length; at++) {
    // A loose vertex has no normal, and gets +Z.
    normals[at] = values[3 * elements[Math.floor(at / 3)] + (at % 3)] ?? Number(at % 3 === 2);
  }
  return { points, vertexOf, normals };
}

function transformNormals(normals: Float32Array, toNode: Mat4): void {
  const m = mat3.normalFromMat4(new Float64Array(9), toNode);
  for (let at = 0; m && at < normals.length; at += 3) {
    const turned = [0, 1, 2].map((i) => m[i] * normals[at] + m[3 + i] * normals[at + 1] + m[6 + i] * normals[at + 2]);
    const length = Math.hypot(...turned) || 1;
    for (let i = 0; i < 3; i++) normals[at + i] = turned[i] / length;
  }
}

function materialsOf(
  model: FbxObject,
  fields: Fields,
  polygons: Polygons,
): Pick<DocumentMesh, "materials" | "triangle_materials"> {
  const materials = model.sources.flatMap(({ object }) => (object.kind === "Material" ? object.name : []));
  if (materials.length === 0) return {};
  const layer = fields.within("LayerElementMaterial");
  const [slots, place] = [layer.numbers("Materials"), mappingOf(layer, polygons)];
  const triangle_materials = new Uint32Array(polygons.triangles.length / 3).map((_, triangle) => {
    const slot = slots[place?.(polygons.triangles[3 * triangle]) ?? 0];
    return slot >= 0 && slot < materials.length ? slot : 0;
  });
  return { materials, triangle_materials };
}

function omissionsOf(model: FbxObject, fields: Fields): Pick<DocumentMesh, "omitted"> {
  const isTexture = ({ object }: Link): boolean => object.kind.endsWith("Texture");
  return omitting({
    textures: model.attached("Material").some(({ sources }) => sources.some(isTexture)),
    uv_maps: fields.named(UVS.layer).length > 1,
    colors: fields.find("LayerElementColor") !== undefined,
  });
}

export interface Surface {
  /** For each vertex, its control point. */
  readonly points: readonly number[];
  readonly pointCount: number;
  /** In the node's space: the geometric transform is applied. */
  readonly mesh: Omit<DocumentMesh, "name">;
}

/** Copies three numbers for each vertex from those of its control point. */
function ofVertices(ofPoints: ArrayLike<number>, points: readonly number[]): Float32Array {
  const spread = new Float32Array(3 * points.length);
  for (let vertex = 0; vertex < points.length; vertex++) {
    for (let axis = 0; axis < 3; axis++) spread[3 * vertex + axis] = ofPoints[3 * points[vertex] + axis];
  }
  return spread;
}

export function surfaceOf(model: FbxObject, geometry: FbxObject, toNode: Mat4, context: Context): Surface {
  const { fields } = geometry;
  const stored = geometry.finiteNumbers(fields, "Vertices", 3);
  const pointCount = stored.length / 3;
  context.vertices.spend(pointCount || 1);
  const polygons = polygonsOf(geometry, fields, stored, context);
  const [givenNormals, givenUvs] = [NORMALS, UVS].map((kind) =>
    attributeOf(fields, kind, polygons, model.name, context),
  );
  const { points, vertexOf, normals } = splitByNormals(pointCount, polygons, givenNormals, context);
  context.vertices.spend(points.length - pointCount);
  const positions = ofVertices(stored, points);
  if (!isSameMatrix(toNode, IDENTITY, 0)) {
    transformPoints(positions, positions, toNode);
    if (normals) transformNormals(normals, toNode);
  }

  const corners = polygons.triangles;
  const triangles = new Uint32Array(corners.length);
  const uvs = new Float32Array(givenUvs ? 2 * corners.length : 0);
  // Mirrored positions would turn the faces inside out, so each triangle's corners then run backwards.
  const isMirrored = determinant(toNode) < 0;
  for (let at = 0; at < corners.length; at++) {
    const corner = corners[isMirrored ? at + 2 - 2 * (at % 3) : at];
    triangles[at] = vertexOf[corner];
    if (!givenUvs) continue;
    uvs[2 * at] = givenUvs.values[2 * givenUvs.elementOf[corner]] ?? 0;
    uvs[2 * at + 1] = givenUvs.values[2 * givenUvs.elementOf[corner] + 1] ?? 0;
  }
  const faces = corners.length > 0 && { triangles, ...(givenUvs && { uvs }), ...materialsOf(model, fields, polygons) };
  return {
    points,
    pointCount,
    mesh: { positions, ...(normals && { normals }), ...faces, ...omissionsOf(model, fields) },
  };
}
