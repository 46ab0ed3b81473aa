import { FORMAT } from "../../../../../schemas/document.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../../core/issues/wording.js";
import { NONE } from "../../../../core/model/skeleton.js";
import { documentBudgets } from "../../budget.js";
import type { ReadRequest } from "../../format.js";
import type { Imported } from "../../imported.js";
import { mirrors } from "../../node-layout.js";
import { Accessors } from "./accessors.js";
import type { GltfSource } from "./buffers.js";
import { clipsOf } from "./clips.js";
import type { Context } from "./context.js";
import { instancingOf } from "./instances.js";
import { meshesOf } from "./meshes.js";
import { nodeTreeOf } from "./node-tree.js";
import { planGltf } from "./plan.js";
import { GltfJson } from "./schema.js";
import { stepsOf } from "./steps.js";
import { hiddenOf } from "./visibility.js";

/** Extensions that are played, or that only change how a surface looks or describe the file. */
const UNDERSTOOD =
  /^(KHR_(draco_mesh_compression|mesh_quantization|animation_pointer|node_visibility|xmp(_json_ld)?)|(EXT|KHR)_meshopt_compression|EXT_mesh_gpu_instancing|VRM|VRMC_vrm|[A-Z]+_(materials|texture|lights|techniques)_.*)$/;

/** A VRM 0.x model faces −Z, where glTF and VRM 1.0 face +Z. */
const VRM_0_AXES = "-x,z,y";

function checkSupport({ root }: GltfJson, issues: IssueList): void {
  const { minVersion = "2.0" } = root.asset;
  if (Number(minVersion) > 2) {
    const message = `The glTF needs a reader of version ${quote(minVersion)}, and version 2.0 is read.`;
    refuse("UNSUPPORTED_FORMAT", message, { pointer: "/asset/minVersion" });
  }
  const [required] = root.extensionsRequired.filter((name) => !UNDERSTOOD.test(name));
  if (required !== undefined) {
    const message = `The glTF requires the extension ${quote(required)}, which is not read.`;
    refuse("UNSUPPORTED_FORMAT", message, { pointer: "/extensionsRequired" });
  }
  const optional = root.extensionsUsed.filter((name) => !UNDERSTOOD.test(name));
  if (optional.length === 0) return;
  const message = `The glTF was played without its optional ${quoteAll(optional)}, as the specification allows. An engine that reads them may show something else.`;
  issues.add("DATA_DROPPED", message, { pointer: "/extensionsUsed" });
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
  const parent = tree.nodes[node].parent;
  if (name) return [name];
  const parentName = parent === NONE ? undefined : json.get("nodes", parent).name;
  const names = [parentName, json.get("meshes", mesh).name, tree.objectNames.get(node)];
  return names.filter((each): each is string => Boolean(each));
}

function influencesBesideDraco(mesh: number, { plan }: Context): string[] {
  const beside = plan.primitives.get(mesh)?.flatMap(({ attributes, extensions }) => {
    const compressed = extensions?.KHR_draco_mesh_compression?.attributes ?? attributes;
    return Object.keys(attributes).filter((name) => /^(JOINTS|WEIGHTS)_/.test(name) && !(name in compressed));
  });
  return [...new Set(beside)];
}

export async function readGltf(
  source: GltfSource,
  { fps, isExact, issues, limits }: Omit<ReadRequest, "files" | "companions" | "target"> & { fps: number },
): Promise<Imported> {
  const json = new GltfJson(source.json);
  checkSupport(json, issues);
  const plan = planGltf(json, issues, limits);
  const tree = nodeTreeOf(json, plan, issues);
  const accessors = await Accessors.open(json, source, [...plan.primitives.values()].flat(), limits);
  const context: Context = {
    json,
    plan,
    tree,
    accessors,
    issues,
    isExact,
    props: new Map(),
    ...documentBudgets(limits),
  };

  const { placements, bones } = tree;
  const byNode = new Map(
    [...tree.meshNames.keys()].map((node) => [node, meshesOf(node, placements.get(node), context)]),
  );
  const meshes = [...byNode.values()].flatMap((ofNode) => ofNode.meshes.map((mesh) => ({ ...ofNode, mesh })));
  const meshNames = new Set(meshes.map(({ mesh }) => mesh.name));
  const objects = [...tree.objectNames].flatMap(([node, name]) =>
    meshNames.has(name) ? [] : { name, ...placements.get(node) },
  );
  reportAppearance(context);
  const pairable = [...tree.boneNames].filter(([node]) => tree.nodes[node].isJoint || !byNode.has(node));
  const mirrored = meshes.filter(
    ({ mesh, indices: { node } }) => tree.mirroring.has(node) !== Boolean(instancingOf(json, node) && mirrors(mesh)),
  );
  const pointerValues = new Set<ArrayLike<number>>();
  return {
    document: {
      format: FORMAT,
      fps,
      conventions: { axes: json.root.extensionsUsed.includes("VRM") ? VRM_0_AXES : "gltf", meters_per_unit: 1 },
      armature: { name: tree.armatureName, bones },
      meshes: meshes.map(({ mesh }) => mesh),
      objects,
      clips: clipsOf(new Map([...byNode].map(([node, ofNode]) => [node, ofNode.meshes])), pointerValues, context),
    },
    boneNames: new Map(pairable.map(([node, name]) => [name, tree.nodes[node].name])),
    meshNames: new Map(meshes.map(({ mesh, indices }) => [mesh.name, namesOfMesh(indices.node, context)])),
    clipNames: new Map(plan.animations.map(({ name }, index) => [name, json.get("animations", index).name || name])),
    generator: json.root.asset.generator,
    hidden: hiddenOf(context),
    mirrored: new Set(mirrored.map(({ mesh }) => mesh.name)),
    steps: stepsOf(context),
    weightSums: new Map(meshes.flatMap(({ mesh, weightSums }) => (weightSums ? [[mesh.name, weightSums]] : []))),
    extensions: {
      required: json.root.extensionsRequired,
      used: json.root.extensionsUsed,
      pointerValues,
      besideDraco: new Map(
        meshes.map(({ mesh, indices }) => [mesh.name, influencesBesideDraco(indices.mesh, context)]),
      ),
    },
    gltf: {
      bones: new Map([...tree.boneNames].map(([node, name]) => [name, node])),
      meshes: new Map(meshes.map(({ mesh, indices }) => [mesh.name, indices])),
      clips: new Map(plan.animations.map(({ name }, index) => [name, index])),
    },
  };
}
