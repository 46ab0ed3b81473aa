// A scene as a rig document whose motion is clips.
import type { Bone } from "../../../schemas/bone.js";
import { FORMAT, type RigDocument } from "../../../schemas/document.js";
import type { DocumentTrack } from "../../../schemas/motion.js";
import type { DocumentMesh, DocumentObject } from "../../../schemas/objects.js";
import type { BoneReference } from "../../../schemas/values.js";
import { alongY, createMatrix, IDENTITY, inverseOf, isSameMatrix, product, toRows } from "../../core/math/matrix.js";
import { channelsOf, compose, putWFirst } from "../../core/math/transform.js";
import { surfaceFields } from "../../core/model/mesh.js";
import { NONE } from "../../core/model/skeleton.js";
import { NamePool } from "../document/names.js";
import { type BakedMesh, type BakedScene, type BakedTrack, type JointWeights, jointsOf } from "./scene.js";

/** The ids of the joints, with new ones for those that were added. Empty unless the rig's bones had ids. */
function idsOf({ nodes }: BakedScene, joints: readonly number[]): Map<number, number> {
  let last = nodes.reduce((most, { id }) => Math.max(most, id ?? -Infinity), -Infinity);
  const fresh = (): number => (last = Math.max(0, last + 1));
  return new Map(last > -Infinity ? joints.map((node) => [node, nodes[node].id ?? fresh()]) : []);
}

export function sceneDocument(scene: BakedScene): RigDocument {
  const { nodes, armature } = scene;
  const joints = [...nodes.keys()].filter((node) => nodes[node].isJoint);
  const places = new Map(joints.map((node, position) => [node, position]));
  const hasUniqueNames = new Set(joints.map((node) => nodes[node].name)).size === joints.length;
  const ids = idsOf(scene, joints);
  const holders = new Set(nodes.flatMap(({ isJoint, parent }) => (isJoint ? [] : parent)));
  const referenceTo = (joint: number): BoneReference | undefined =>
    places.has(joint) ? (hasUniqueNames && nodes[joint].name) || (ids.get(joint) ?? places.get(joint)) : undefined;

  const boneOf = (node: number): Bone => {
    const { name, parent, rest, posed, length } = nodes[node];
    const basis = product(inverseOf(compose(createMatrix(), rest)), compose(createMatrix(), posed));
    return {
      name,
      id: ids.get(node),
      parent: referenceTo(parent),
      rest: channelsOf(rest),
      length: length ?? (holders.has(node) ? 0 : undefined),
      matrix_basis: isSameMatrix(basis, IDENTITY, 1e-9) ? undefined : toRows(basis),
    };
  };
  const objectOf = (node: number): DocumentObject => {
    const { name, parent, rest } = nodes[node];
    const holder = nodes[parent];
    if (!holder?.isJoint) return { name, parent: holder?.name, ...channelsOf(rest) };
    // An object hangs from its bone's tail, and a node from its joint's origin.
    const matrix_parent_inverse = holder.length ? toRows(alongY(-holder.length)) : undefined;
    return { name, parent: scene.name, parent_bone: referenceTo(parent), matrix_parent_inverse, ...channelsOf(rest) };
  };
  /** Where names repeat, they cannot name groups, and group `i` is bone `i`. */
  const skinOf = ({ inverseBinds, preservesVolume }: BakedMesh, skin: JointWeights): Partial<DocumentMesh> => {
    const used = hasUniqueNames ? jointsOf(skin) : joints;
    const groupOf = new Uint32Array(nodes.length);
    for (const [group, joint] of used.entries()) groupOf[joint] = group;
    const counts = skin.offsets.slice(1).map((end, vertex) => end - skin.offsets[vertex]);
    return {
      vertex_groups: hasUniqueNames ? used.map((joint) => nodes[joint].name) : undefined,
      weights: { counts, groups: skin.joints.map((joint) => groupOf[joint]), values: skin.weights },
      inverse_bind_matrices: used.map((joint) => toRows(inverseBinds?.get(joint) ?? nodes[joint].inverseBind)),
      modifier: preservesVolume ? { use_deform_preserve_volume: true } : undefined,
    };
  };
  const meshOf = (mesh: BakedMesh): DocumentMesh => {
    const { name, node, positions, normals, skin, targets } = mesh;
    const basis = { name: new NamePool(targets.map((target) => target.name)).claim("Basis"), positions };
    const keys = targets.map(({ name, offsets, weight: value }) => {
      return { name, positions: positions.map((each, i) => each + offsets[i]), value };
    });
    const shape_keys = keys.length > 0 ? [basis, ...keys] : undefined;
    const placement = node === NONE ? { name } : objectOf(node);
    return { ...placement, positions, normals, ...surfaceFields(mesh), ...(skin && skinOf(mesh, skin)), shape_keys };
  };
  const tracksOf = ({ path, target, size, seconds, values, interpolation }: BakedTrack): DocumentTrack[] => {
    const timing = { times: seconds, interpolation };
    if (path === "weights") {
      const { name: mesh, targets } = scene.meshes[target];
      return targets.map(({ name }, index) => {
        const own = new Float32Array(values.length / size).map((_, key) => values[size * key + index]);
        return { mesh, shape_key: name, path: "value", ...timing, values: own };
      });
    }
    const owner = nodes[target].isJoint ? { bone: referenceTo(target) } : { object: nodes[target].name };
    if (path !== "rotation") return [{ ...owner, path, ...timing, values }];
    return [{ ...owner, path: "rotation_quaternion", ...timing, values: putWFirst(values.slice()) }];
  };

  const carriers = new Set([armature, ...scene.meshes.map(({ node }) => node)]);
  return {
    format: FORMAT,
    fps: scene.fps,
    conventions: { ...scene.system },
    armature: { ...(armature === NONE ? { name: scene.name } : objectOf(armature)), bones: joints.map(boneOf) },
    meshes: scene.meshes.map(meshOf),
    objects: [...nodes.keys()].filter((node) => !nodes[node].isJoint && !carriers.has(node)).map(objectOf),
    clips: scene.clips.map(({ name, tracks }) => ({ name, tracks: tracks.flatMap(tracksOf) })),
  };
}
