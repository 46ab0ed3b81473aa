import type { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../../core/issues/wording.js";
import { NONE } from "../../../../core/model/skeleton.js";
import { documentBudgets } from "../../budget.js";
import type { ReadRequest } from "../../format.js";
import type { BoneSteps, Hidden, Imported, MeshSteps } from "../../imported.js";
import { importScene, mirrors } from "../../node-layout.js";
import { reportAppearance } from "../../omissions.js";
import { splitGltf } from "../container.js";
import { Accessors } from "./accessors.js";
import { tracksOf } from "./clips.js";
import type { GltfContext } from "./context.js";
import { instancingOf } from "./instances.js";
import { meshesOf } from "./meshes.js";
import { nodeTreeOf } from "./node-tree.js";
import { planGltf } from "./plan.js";
import { GltfJson } from "./schema.js";

export /** The quantisation of each mesh and each bone's keys. */
function stepsOf({ json, plan, tree, accessors }: GltfContext): Imported["steps"] {
  const coarsest = (indices: readonly (number | undefined)[]): number =>
    indices.reduce((most: number, index) => (index === undefined ? most : Math.max(most, accessors.step(index))), 0);
  const ofKeys = new Map<string, number>();
  for (const { node, path, output } of plan.animations.flatMap(({ channels }) => channels)) {
    ofKeys.set(`${node} ${path}`, Math.max(ofKeys.get(`${node} ${path}`) ?? 0, accessors.step(output)));
  }
  const keyStep = (node: number, path: string): number => ofKeys.get(`${node} ${path}`) ?? 0;

  const meshes = new Map<string, MeshSteps>();
  for (const [node, names] of tree.meshNames) {
    const primitives = plan.primitives.get(json.get("nodes", node).mesh as number) ?? [];
    const steps = {
      position: coarsest(primitives.map(({ position }) => position)),
      shapeKeyOffset: coarsest(primitives.flatMap(({ targets }) => targets.map((target) => target.POSITION))),
      shapeKeyValue: keyStep(node, "weights"),
      weight: coarsest(primitives.flatMap(({ influenceSets }) => influenceSets.map(([, weights]) => weights))),
    };
    if (Object.values(steps).some(Boolean)) for (const name of names) meshes.set(name, steps);
  }
  const bones = new Map<string, BoneSteps>();
  for (const [node, name] of tree.boneNames) {
    const [location, rotation, scale] = ["translation", "rotation", "scale"].map((path) => keyStep(node, path));
    if (location || rotation || scale) bones.set(name, { location, rotation, scale });
  }
  return { meshes, bones };
}

/** The given nodes and everything below them. */
function subtrees(roots: Iterable<number>, { json }: GltfContext): Set<number> {
  const nodes = new Set(roots);
  for (const node of nodes) for (const child of json.get("nodes", node).children) nodes.add(child);
  return nodes;
}

/** Where a file names no default scene, viewers open its first. */
function nodesInScene(context: GltfContext): Set<number> {
  const { json, tree, issues } = context;
  const { scene } = json.root;
  if (scene === undefined && json.count("scenes") === 0) return new Set();
  const pointer = `/scenes/${scene ?? 0}/nodes`;
  const roots = json.get("scenes", scene ?? 0, "/scene").nodes;
  for (const node of roots) {
    json.get("nodes", node, pointer);
    if (tree.nodes[node].parent === NONE) continue;
    const message = `The scene lists node ${node} as a root, but it is a child of node ${tree.nodes[node].parent}. It was played under that parent; engines differ.`;
    issues.add("NOT_PLAYED", message, { pointer }, "child as root");
  }
  return subtrees(roots, context);
}

export /** The meshes and joints that a viewer would not show. */
function hiddenOf(context: GltfContext): Hidden[] {
  const { json, plan, tree, accessors } = context;
  const meshesAmong = (nodes: Iterable<number>): string[] =>
    [...nodes].flatMap((node) => tree.meshNames.get(node) ?? []);
  const inScene = nodesInScene(context);
  const outside = [...tree.nodes.keys()].filter((node) => !inScene.has(node));
  const isInvisible = (node: number): boolean =>
    json.get("nodes", node).extensions?.KHR_node_visibility?.visible === false;
  const invisible = subtrees([...inScene].filter(isInvisible), context);

  const hiddenByClips = plan.animations.flatMap(({ name: clip, channels }) => {
    const switchedOff = channels.flatMap(({ node, path, output }) =>
      path === "visible" && accessors.floats(output, "SCALAR", "visibility keys").includes(0) ? node : [],
    );
    const nodes = [...subtrees(switchedOff, context)].filter((node) => inScene.has(node) && !invisible.has(node));
    context.bytes.spend(64 * nodes.length);
    return meshesAmong(nodes).map((name): Hidden => ({ kind: "mesh", name, reason: "invisible", clip }));
  });
  const bones = outside.flatMap((node) => tree.boneNames.get(node) ?? []);
  return [
    ...meshesAmong(outside).map((name): Hidden => ({ kind: "mesh", name, reason: "outside-scene" })),
    ...bones.map((name): Hidden => ({ kind: "bone", name, reason: "outside-scene" })),
    ...meshesAmong(invisible).map((name): Hidden => ({ kind: "mesh", name, reason: "invisible" })),
    ...hiddenByClips,
  ];
}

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

function appearanceOf({ json, plan }: GltfContext): Record<string, boolean> {
  const { textures, cameras } = json.root;
  const attributes = [...plan.primitives.values()].flat().flatMap((primitive) => Object.keys(primitive.attributes));
  const isExtra = (name: string): boolean => /^(TANGENT|COLOR_|TEXCOORD_[1-9]|_)/.test(name);
  return {
    "materials (but for their names)": json.count("materials") > 0,
    textures: Array.isArray(textures) && textures.length > 0,
    cameras: Array.isArray(cameras) && cameras.length > 0,
    "vertex attributes such as colours and tangents": attributes.some(isExtra),
  };
}

/** Optimisers move a mesh to an unnamed child of the node that had it. */
function namesOfMesh(node: number, { json, tree }: GltfContext): string[] {
  const { name, mesh = 0 } = json.get("nodes", node);
  const parent = tree.nodes[node].parent;
  if (name) return [name];
  const parentName = parent === NONE ? undefined : json.get("nodes", parent).name;
  const names = [parentName, json.get("meshes", mesh).name, tree.objectNames.get(node)];
  return names.filter((each): each is string => Boolean(each));
}

function influencesBesideDraco(mesh: number, { plan }: GltfContext): string[] {
  const beside = plan.primitives.get(mesh)?.flatMap(({ attributes, extensions }) => {
    const compressed = extensions?.KHR_draco_mesh_compression?.attributes ?? attributes;
    return Object.keys(attributes).filter((name) => /^(JOINTS|WEIGHTS)_/.test(name) && !(name in compressed));
  });
  return [...new Set(beside)];
}

export async function readGltf({
  files,
  companions,
  fps = 24,
  isExact,
  issues,
  limits,
}: ReadRequest): Promise<Imported> {
  const source = { ...splitGltf(files[0]), siblings: companions };
  const json = new GltfJson(source.json);
  checkSupport(json, issues);
  const plan = planGltf(json, issues, limits);
  const tree = nodeTreeOf(json, plan, issues);
  const accessors = await Accessors.open(json, source, [...plan.primitives.values()].flat(), limits);
  const context: GltfContext = {
    json,
    plan,
    tree,
    accessors,
    issues,
    isExact,
    props: new Map(),
    ...documentBudgets(limits),
  };

  const byNode = new Map(
    [...tree.meshNames.keys()].map((node) => [node, meshesOf(node, tree.placements.get(node), context)]),
  );
  const meshes = [...byNode].flatMap(([node, ofNode]) =>
    ofNode.meshes.map((mesh) => {
      const isMirrored = tree.mirroring.has(node) !== Boolean(instancingOf(json, node) && mirrors(mesh));
      return { ...ofNode, mesh, ownNames: namesOfMesh(node, context), isMirrored };
    }),
  );
  reportAppearance("glTF", appearanceOf(context), issues);
  const pointerValues = new Set<ArrayLike<number>>();
  const clips = plan.animations.map(({ name, channels }, index) => {
    const tracks = tracksOf(channels, (node) => byNode.get(node)?.meshes, pointerValues, context);
    return { name, ownName: json.get("animations", index).name || name, tracks };
  });
  const conventions = { axes: json.root.extensionsUsed.includes("VRM") ? VRM_0_AXES : "gltf", meters_per_unit: 1 };
  return {
    ...importScene(tree, { fps, conventions, meshes, clips }, context.bytes),
    generator: json.root.asset.generator,
    hidden: hiddenOf(context),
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
    },
  };
}
