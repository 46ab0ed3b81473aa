// An FBX file as a rig document, in the file's own axes and unit. No path that the file names is opened.
import { FORMAT } from "../../../../../schemas/document.js";
import type { DocumentTrack } from "../../../../../schemas/motion.js";
import { toWxyz } from "../../../../core/math/transform.js";
import { Budget } from "../../budget.js";
import type { ReadRequest } from "../../format.js";
import type { Imported } from "../../imported.js";
import { type FileNode, layOutNodes, triple, withZeroScales } from "../../node-layout.js";
import { uniqueNames } from "../../unique-names.js";
import { openFbx } from "../container/open.js";
import { type BindPose, bindPoseOf } from "./bind-pose.js";
import { type NodeTrack, type Scene, tracksOf } from "./clips.js";
import type { Context } from "./context.js";
import { headerOf } from "./header.js";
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
      local: {
        location: triple(location.at(0)),
        rotation_quaternion: toWxyz(rotation.at(0)),
        scale: triple(scale.at(0)),
      },
      isJoint: !isHelper && joints.has(model),
      isAnimated: animated.has(node),
      isSkinned: mesh?.skin?.hasUnweighted === false,
    };
  });
}

function reportAppearance(objects: FbxObjects, { issues }: Context): void {
  const attributes = new Set(objects.ofKind("NodeAttribute").map(({ subtype }) => subtype));
  const dropped = [
    objects.ofKind("Material").length > 0 && "materials (but for their names)",
    objects.ofKind("Texture").length > 0 && "textures",
    attributes.has("Camera") && "cameras",
    attributes.has("Light") && "lights",
  ].filter(Boolean);
  if (dropped.length === 0) return;
  issues.add("DATA_DROPPED", `A rig has no place for the FBX's ${dropped.join(", ")}.`, { severity: "info" });
}

export function readFbx({ files, fps, isExact, issues, limits }: ReadRequest): Imported {
  const container = openFbx(files[0].bytes, limits);
  const header = headerOf(container);
  const objects = objectsOf(container.sections);
  let bindPose: BindPose | undefined;
  const context: Context = {
    header,
    fps: fps ?? header.fps,
    isExact,
    issues,
    bindPose: () => (bindPose ??= bindPoseOf(objects)),
    bytes: new Budget(limits.reply_bytes, "bytes of meshes and tracks as a rig", "reply_bytes"),
    vertices: new Budget(limits.vertices, "vertices", "vertices"),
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
  const pairable = [...boneNames].filter(
    ([node]) => nodes[node].isJoint || !(hierarchy.nodes[node].isHelper || nodes[node].meshName),
  );

  const clips = new Map(stacks.map((stack, index) => [clipNames[index], stack]));

  reportUnplayed(objects, stacks, joints, scene, context);
  reportAppearance(objects, context);
  return {
    document: {
      format: FORMAT,
      fps: context.fps,
      conventions: header.coordinates,
      armature: { name: layout.armatureName, bones: layout.bones },
      meshes: meshes.map(({ model, skin, content }) => ({
        name: meshNames.get(model) as string,
        ...placements.get(nodeOf(model)),
        ...(skin && { vertex_groups: skin.joints.map((joint) => boneNames.get(nodeOf(joint)) as string) }),
        ...content,
      })),
      objects: [...objectNames].flatMap(([node, name]) =>
        nodes[node].meshName ? [] : { name, ...placements.get(node) },
      ),
      clips: clipNames.map((name, index) => ({
        name,
        tracks: withZeroScales(tracks[index].map(named), layout, context.bytes),
      })),
    },
    boneNames: new Map(pairable.map(([node, name]) => [name, nodes[node].name])),
    meshNames: new Map([...meshNames].map(([model, name]) => [name, [nodes[nodeOf(model)].name]])),
    clipNames: new Map(clipNames.map((name, index) => [name, stackNames[index]])),
    generator: header.creator,
    hidden: hiddenOf(objects, meshNames, clips, scene, context),
    mirrored: new Set([...meshNames].flatMap(([model, name]) => (layout.mirroring.has(nodeOf(model)) ? name : []))),
  };
}
