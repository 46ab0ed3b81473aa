// Which meshes and joints a viewer would not show.
import { NONE } from "../../../../core/model/skeleton.js";
import type { Hidden } from "../../imported.js";
import type { Context } from "./context.js";

/** The given nodes and everything below them. */
function subtrees(roots: Iterable<number>, { json }: Context): Set<number> {
  const nodes = new Set(roots);
  for (const node of nodes) for (const child of json.get("nodes", node).children) nodes.add(child);
  return nodes;
}

/** Where a file names no default scene, viewers open its first. */
function nodesInScene(context: Context): Set<number> {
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

export function hiddenOf(context: Context): Hidden[] {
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
