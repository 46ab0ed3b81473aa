import type { DocumentMesh } from "../../../../../schemas/objects.js";
import { quote } from "../../../../core/issues/wording.js";
import { determinant, type Mat4, transformPoints } from "../../../../core/math/matrix.js";
import { gatherPoints } from "../../../../core/math/points.js";
import { movedNormals, splitVertices } from "../../../bake/vertex-normals.js";
import { omitting } from "../../omissions.js";
import type { Fields, Numbers } from "../container/record.js";
import type { FbxContext } from "./context.js";
import type { Connection, FbxObject } from "./objects.js";
import { triangulate } from "./triangulate.js";

/** FBX calls the positions control points. A corner is one place in the list of all polygons' control points. */
interface Polygons {
  readonly pointOf: Uint32Array;
  readonly polygonOf: Uint32Array;
  /** Three corners for each triangle. */
  readonly triangles: readonly number[];
}

function polygonsOf(geometry: FbxObject, fields: Fields, points: Numbers, { work, bytes }: FbxContext): Polygons {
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

const NORMALS = { layer: "LayerElementNormal", values: "Normals", indices: "NormalsIndex", size: 3, what: "normals" };
const UVS = { layer: "LayerElementUV", values: "UV", indices: "UVIndex", size: 2, what: "texture coordinates" };

/** Each corner's numbers from the first layer of its kind. One that does not fit is left out, as it moves nothing. */
function attributeOf(fields: Fields, kind: typeof UVS, polygons: Polygons, mesh: string, { issues }: FbxContext) {
  const layer = fields.within(kind.layer);
  const values = layer.numbers(kind.values);
  if (values.length === 0) return undefined;
  const isIndexed = layer.text("ReferenceInformationType") !== "Direct" && layer.find(kind.indices);
  const indices = isIndexed ? layer.numbers(kind.indices) : undefined;
  const [place, { size }] = [mappingOf(layer, polygons), kind];
  const ofCorners = new Float32Array(size * polygons.pointOf.length);
  let fits = place !== undefined;
  for (let corner = 0; place && corner < polygons.pointOf.length; corner++) {
    // A negative index stands for no value.
    const element = indices ? indices[place(corner)] : place(corner);
    for (let i = 0; i < size && !(element < 0); i++) {
      ofCorners[size * corner + i] = values[size * element + i];
      fits &&= Number.isFinite(ofCorners[size * corner + i]);
    }
  }
  if (fits) return ofCorners;
  issues.add("DATA_DROPPED", `The ${kind.what} of ${quote(mesh)} are damaged, and were left out.`, { mesh });
  return undefined;
}

function materialsOf(model: FbxObject, fields: Fields, polygons: Polygons): Partial<DocumentMesh> {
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
  const isTexture = ({ object }: Connection): boolean => object.kind.endsWith("Texture");
  return omitting({
    textures: model.attached("Material").some(({ sources }) => sources.some(isTexture)),
    uv_maps: fields.named(UVS.layer).length > 1,
    colors: fields.find("LayerElementColor") !== undefined,
  });
}

export interface FbxSurface {
  /** For each vertex, its control point. The first vertices are the control points themselves, in order. */
  readonly points: Uint32Array;
  readonly pointCount: number;
  /** In the node's space: the geometric transform is applied. */
  readonly mesh: Omit<DocumentMesh, "name">;
}

export function surfaceOf(model: FbxObject, geometry: FbxObject, toNode: Mat4, context: FbxContext): FbxSurface {
  const { fields } = geometry;
  const stored = geometry.finiteNumbers(fields, "Vertices", 3);
  const pointCount = stored.length / 3;
  context.vertices.spend(pointCount || 1);
  const polygons = polygonsOf(geometry, fields, stored, context);
  const [givenNormals, givenUvs] = [NORMALS, UVS].map((kind) =>
    attributeOf(fields, kind, polygons, model.name, context),
  );
  // A rig has one normal for each vertex, so a control point becomes one vertex for each normal that its corners have.
  const split = splitVertices(pointCount, polygons.pointOf, givenNormals ?? [], givenNormals ? 3 : 0, 0);
  context.vertices.spend(split.sources.length - pointCount);
  const positions = gatherPoints(stored, split.sources);
  transformPoints(positions, positions, toNode);

  const corners = polygons.triangles;
  const triangles = new Uint32Array(corners.length);
  const uvs = new Float32Array(givenUvs ? 2 * corners.length : 0);
  // Mirrored positions would turn the faces inside out, so each triangle's corners then run backwards.
  const isMirrored = determinant(toNode) < 0;
  for (let at = 0; at < corners.length; at++) {
    const corner = corners[isMirrored ? at + 2 - 2 * (at % 3) : at];
    triangles[at] = split.triangles[corner];
    for (let i = 0; givenUvs && i < 2; i++) uvs[2 * at + i] = givenUvs[2 * corner + i];
  }
  const normals = givenNormals && { normals: movedNormals(split.values, toNode) };
  const faces = corners.length > 0 && { triangles, ...(givenUvs && { uvs }), ...materialsOf(model, fields, polygons) };
  return {
    points: split.sources,
    pointCount,
    mesh: { positions, ...normals, ...faces, ...omissionsOf(model, fields) },
  };
}
