import { FORMAT } from "../../../../schemas/document.js";
import type { Limits } from "../../../../schemas/limits.js";
import type { DocumentMesh } from "../../../../schemas/objects.js";
import type { IssueList } from "../../../issues/issue-list.js";
import { refuse } from "../../../issues/refusal.js";
import { quote } from "../../../issues/wording.js";
import { NONE } from "../../../model/skeleton.js";
import { Budget } from "../../budget.js";
import type { Imported } from "../../imported.js";
import { Accessors } from "./accessors.js";
import { Buffers, type GltfSource } from "./buffers.js";
import { clipsOf } from "./clips.js";
import type { Context } from "./context.js";
import { Extract } from "./extract.js";
import { meshOf } from "./meshes.js";
import { nodeName, nodeTreeOf } from "./node-tree.js";
import { bonesOf, placementsOf } from "./nodes.js";
import { planGltf } from "./plan.js";
import { GltfJson } from "./schema.js";

/** Extensions that we read, report where they are used, or that only change how a surface looks. */
const HARMLESS =
  /^(KHR_(draco_mesh_compression|mesh_quantization|animation_pointer|node_visibility)|(EXT|KHR)_meshopt_compression|EXT_mesh_gpu_instancing|[A-Z]+_(materials|texture|lights|techniques)_.*)$/;

function checkExtensions({ root }: GltfJson): void {
  const unknown = root.extensionsRequired.find((name) => !HARMLESS.test(name));
  if (unknown === undefined) return;
  refuse("UNSUPPORTED_FORMAT", `The glTF requires the extension ${quote(unknown)}, which is not read.`, {
    pointer: "/extensionsRequired",
  });
}

function reportAppearance({ json, plan, issues }: Context): void {
  const { textures, cameras } = json.root;
  const attributes = [...plan.primitives.values()].flat().flatMap((primitive) => Object.keys(primitive.attributes));
  const dropped = [
    json.count("materials") > 0 && "materials (but for their names)",
    Array.isArray(textures) && textures.length > 0 && "textures",
    Array.isArray(cameras) && cameras.length > 0 && "cameras",
    attributes.some((name) => /^(TANGENT|COLOR_|TEXCOORD_[1-9]|_)/.test(name)) &&
      "vertex attributes such as colours and tangents",
  ].filter(Boolean);
  if (dropped.length === 0) return;
  issues.add("DATA_DROPPED", `A rig has no place for the glTF's ${dropped.join(", ")}.`, { severity: "info" });
}

/** Optimisers move a mesh to an unnamed child of the node that had it. */
function namesOfMesh(node: number, { json, tree }: Context): string[] {
  const { name, mesh = 0 } = json.get("nodes", node);
  const parent = tree.parents[node];
  if (name) return [name];
  const parentName = parent === NONE ? undefined : json.get("nodes", parent).name;
  const names = [parentName, json.get("meshes", mesh).name, tree.objectNames.get(node)];
  return names.filter((each): each is string => Boolean(each));
}

export async function readGltf(source: GltfSource, fps: number, issues: IssueList, limits: Limits): Promise<Imported> {
  const json = new GltfJson(source.json);
  checkExtensions(json);
  const extract = new Extract(json, new Buffers(json, source), limits);
  const plan = planGltf(json, extract, issues, limits);
  const tree = nodeTreeOf(json, plan, issues);
  const accessors = await Accessors.decode(json, extract);
  const budget = new Budget(limits.reply_bytes, "bytes of meshes and tracks as a rig");
  const context: Context = { json, plan, tree, accessors, issues, budget };

  const placements = placementsOf(context);
  const hasMesh = (node: number): boolean => json.get("nodes", node).mesh !== undefined;
  const meshes = new Map<number, DocumentMesh>();
  for (const node of tree.objectNames.keys()) {
    if (hasMesh(node)) meshes.set(node, meshOf(node, placements.get(node), context));
  }
  const objects = [...tree.objectNames].flatMap(([node, name]) =>
    hasMesh(node) ? [] : { name, ...placements.get(node) },
  );
  const bones = bonesOf(context, placements);
  reportAppearance(context);
  const pairable = [...tree.boneNames].filter(([node]) => tree.joints.has(node) || !hasMesh(node));
  return {
    document: {
      format: FORMAT,
      fps,
      conventions: { axes: "gltf", meters_per_unit: 1 },
      armature: { name: tree.armatureName, bones },
      meshes: [...meshes.values()],
      objects,
      clips: clipsOf(bones, meshes, context),
    },
    boneNames: new Map(pairable.map(([node, name]) => [name, nodeName(json, node)])),
    meshNames: new Map([...meshes].map(([node, { name }]) => [name, namesOfMesh(node, context)])),
  };
}
