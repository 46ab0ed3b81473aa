import type { DocumentTrack } from "../../../../../schemas/motion.js";
import { channelsOf } from "../../../../core/math/transform.js";
import { Budget, documentBudgets } from "../../budget.js";
import type { ReadRequest } from "../../format.js";
import type { Imported } from "../../imported.js";
import { type FileNode, importScene, layOutNodes } from "../../node-layout.js";
import { reportAppearance } from "../../omissions.js";
import { uniqueNames } from "../../unique-names.js";
import { type NodeTrack, type Scene, tracksOf } from "./clips.js";
import type { FbxContext } from "./context.js";
import { openFbx } from "./header.js";
import { Hierarchy } from "./hierarchy.js";
import { meshOf } from "./meshes.js";
import { type FbxObject, type FbxObjects, objectsOf } from "./objects.js";
import { Stack } from "./stack.js";
import type { NodeSignals } from "./transform.js";
import { hiddenOf, reportUnplayed } from "./unplayed.js";

const SKELETON_TYPES = new Set(["LimbNode", "Limb", "Root"]);

/** A step of sampling costs about as much as this many bones or vertices do in the limit on work. */
const WORK_PER_STEP = 10;

function fileNodesOf(scene: Scene, joints: ReadonlySet<FbxObject>, tracks: readonly NodeTrack[]): FileNode[] {
  const meshes = new Map(scene.meshes.map((mesh) => [mesh.model, mesh]));
  const animated = new Set(tracks.flatMap(({ node, path }) => (path === "value" ? [] : node)));
  return scene.hierarchy.nodes.map(({ model, isHelper, parent }, node) => {
    const name = model.name || `node_${node}`;
    const mesh = isHelper ? undefined : meshes.get(model);
    const { location, rotation, scale } = scene.stillNodes.get(node) as NodeSignals;
    return {
      name: isHelper ? `${name}_unscaled` : name,
      meshName: mesh && name,
      parent,
      local: channelsOf({ location: location.at(0), rotation: rotation.at(0), scale: scale.at(0) }),
      isJoint: !isHelper && joints.has(model),
      isHelper,
      isAnimated: animated.has(node),
      isSkinned: mesh?.skin?.hasUnweighted === false,
    };
  });
}

function appearanceOf({ ofKind }: FbxObjects): Record<string, boolean> {
  const attributes = new Set(ofKind("NodeAttribute").map(({ subtype }) => subtype));
  return {
    "materials (but for their names)": ofKind("Material").length > 0,
    textures: ofKind("Texture").length > 0,
    cameras: attributes.has("Camera"),
    lights: attributes.has("Light"),
  };
}

export function readFbx({ files, fps, isExact, issues, limits }: ReadRequest): Imported {
  const { header, sections } = openFbx(files[0].bytes, limits);
  const objects = objectsOf(sections);
  const context: FbxContext = {
    header,
    fps: fps ?? header.fps,
    isExact,
    issues,
    objects,
    ...documentBudgets(limits),
    work: new Budget(limits.work / WORK_PER_STEP, "steps of sampling its curves and dividing its polygons", "work"),
  };
  const models = objects.ofKind("Model");
  new Budget(2 * limits.bones, "nodes", "bones").spend(models.length);
  const still = new Stack(context);
  const stacks = objects.ofKind("AnimationStack").map((object) => new Stack(context, object));
  const hierarchy = new Hierarchy(models, [still, ...stacks], context);
  const props = new Map();
  const meshes = models.flatMap((model) => meshOf(model, still, props, context));
  const scene: Scene = { hierarchy, meshes, still, stillNodes: hierarchy.signalsIn(still) };
  const skinJoints = meshes.flatMap(({ skin }) => skin?.joints ?? []);
  const joints = new Set([...models.filter(({ subtype }) => SKELETON_TYPES.has(subtype)), ...skinJoints]);

  const stackNames = stacks.map((stack, index) => stack.object?.name || `animation_${index}`);
  const clipNames = uniqueNames(stackNames, "animation stacks", issues);
  const tracks = stacks.map((stack, index) => tracksOf(stack, clipNames[index], scene, context));
  const nodes = fileNodesOf(scene, joints, tracks.flat());
  const layout = layOutNodes(nodes, issues);
  const { boneNames, objectNames, placements } = layout;
  const nodeOf = (model: FbxObject): number => hierarchy.nodeOf.get(model) as number;
  const meshNames = new Map(meshes.map(({ model }) => [model, objectNames.get(nodeOf(model)) as string]));
  const named = ({ node, shapeKey, ...track }: NodeTrack): DocumentTrack =>
    shapeKey === undefined
      ? { bone: boneNames.get(node), ...track }
      : { mesh: objectNames.get(node), shape_key: shapeKey, ...track };
  const placed = meshes.map(({ model, skin, content }) => {
    const node = nodeOf(model);
    const groups = skin && { vertex_groups: skin.joints.map((joint) => boneNames.get(nodeOf(joint)) as string) };
    const mesh = { name: meshNames.get(model) as string, ...placements.get(node), ...groups, ...content };
    return { mesh, ownNames: [nodes[node].name], isMirrored: layout.mirroring.has(node) };
  });
  const clips = clipNames.map((name, at) => ({ name, ownName: stackNames[at], tracks: tracks[at].map(named) }));

  reportUnplayed(stacks, joints, scene, context);
  reportAppearance("FBX", appearanceOf(objects), issues);
  return {
    ...importScene(layout, { fps: context.fps, conventions: header.coordinates, meshes: placed, clips }, context.bytes),
    generator: header.creator,
    hidden: hiddenOf(meshNames, new Map(stacks.map((stack, index) => [clipNames[index], stack])), scene, context),
  };
}
