import type { DocumentMesh } from "../../../../../schemas/objects.js";
import { quote } from "../../../../core/issues/wording.js";
import { isIdentity } from "../../../../core/math/matrix.js";
import { withBasis } from "../../sparse-key.js";
import { type BlendShape, blendShapesOf } from "./blend-shapes.js";
import type { FbxContext } from "./context.js";
import type { FbxObject } from "./objects.js";
import { type Skin, skinOf } from "./skin.js";
import type { Stack } from "./stack.js";
import { type FbxSurface, surfaceOf } from "./surface.js";
import { geometryToNode } from "./transform.js";

export interface FbxMesh {
  readonly model: FbxObject;
  readonly skin: Skin | undefined;
  readonly shapes: readonly BlendShape[];
  /** All but its name, its placement and the names of its joints. */
  readonly content: Omit<DocumentMesh, "name">;
}

/** The mesh of a node, if it has one. `still` is the file's own pose, and `props` has the surfaces read so far. */
export function meshOf(
  model: FbxObject,
  still: Stack,
  props: Map<FbxObject, FbxSurface>,
  context: FbxContext,
): FbxMesh[] {
  const { issues } = context;
  const mesh = model.name;
  const geometries = model.attached("Geometry");
  const geometry = geometries.find(({ subtype }) => subtype === "Mesh");
  for (const other of geometries.filter((each) => each !== geometry)) {
    const message = `${quote(mesh)} has geometry of the type ${quote(other.subtype)} that was left out. One polygon mesh is read for each node.`;
    issues.add("DATA_DROPPED", message, {
      object: mesh,
      severity: /Curve|Line/.test(other.subtype) ? "info" : "warning",
    });
  }
  if (!geometry) return [];
  context.work.spend(geometry.sources.length);
  for (const { subtype } of geometry.attached("Deformer")) {
    if (subtype === "Skin" || subtype === "BlendShape") continue;
    const what = subtype === "VertexCacheDeformer" ? "a geometry cache" : `a deformer of the type ${quote(subtype)}`;
    issues.add("NOT_PLAYED", `${quote(mesh)} is moved by ${what}, which is not played.`, { mesh });
  }

  const toNode = geometryToNode(model);
  // In a check the copies of a prop share one surface, and so cost little.
  const isProp = !context.isExact && geometry.attached("Deformer").length === 0 && isIdentity(toNode);
  const surface = (isProp && props.get(geometry)) || surfaceOf(model, geometry, toNode, context);
  if (isProp) props.set(geometry, surface);
  const skin = skinOf(model, geometry, surface, context);
  const shapes = blendShapesOf(geometry, surface, toNode, mesh, context);
  const keys = shapes.map(({ name, key, valueIn }) => ({ name, ...key, value: valueIn(still).at(0)[0] }));
  const content = { ...surface.mesh, ...skin?.mesh, ...withBasis(keys, surface.mesh.positions) };
  return [{ model, skin, shapes, content }];
}
