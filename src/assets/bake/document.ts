// A scene as a rig document whose motion is clips.
import type { Bone } from "../../../schemas/bone.js";
import { FORMAT, type RigDocument } from "../../../schemas/document.js";
import type { DocumentTrack } from "../../../schemas/motion.js";
import type { DocumentMesh, DocumentObject } from "../../../schemas/objects.js";
import type { BoneReference, Channels } from "../../../schemas/values.js";
import { alongY, createMatrix, IDENTITY, inverseOf, isSameMatrix, product, toRows } from "../../core/math/matrix.js";
import { compose, putWFirst, type Transform, toWxyz } from "../../core/math/transform.js";
import { NONE } from "../../core/model/skeleton.js";
import { areUnique, NamePool } from "../document/names.js";
import { type BakedMesh, type BakedScene, type BakedTrack, type JointWeights, jointsOf } from "./scene.js";

function channelsOf({ location: [x, y, z], rotation, scale }: Transform): Channels {
  return { location: [x, y, z], rotation_quaternion: toWxyz(rotation), scale: [scale[0], scale[1], scale[2]] };
}

class DocumentWriter {
  /** The nodes that are joints, and for each of those, its place among the bones. */
  readonly #joints: number[];
  readonly #positions: Map<number, number>;
  readonly #hasUniqueNames: boolean;
  /** Empty unless the rig's bones had ids. */
  readonly #ids = new Map<number, number>();

  constructor(private readonly scene: BakedScene) {
    const { nodes } = scene;
    this.#joints = [...nodes.keys()].filter((node) => nodes[node].isJoint);
    this.#positions = new Map(this.#joints.map((node, position) => [node, position]));
    this.#hasUniqueNames = areUnique(this.#joints.map((node) => nodes[node].name));
    let lastId = nodes.reduce((last, { id }) => Math.max(last, id ?? -Infinity), -Infinity);
    for (const node of lastId > -Infinity ? this.#joints : []) {
      this.#ids.set(node, nodes[node].id ?? Math.max(0, lastId + 1));
      lastId = Math.max(lastId, this.#ids.get(node) as number);
    }
  }

  write(): RigDocument {
    const { name, fps, system, nodes, armature, meshes, clips } = this.scene;
    const carriers = new Set([armature, ...meshes.map(({ node }) => node)]);
    const props = [...nodes.keys()].filter((node) => !nodes[node].isJoint && !carriers.has(node));
    const holders = new Set(nodes.flatMap(({ isJoint, parent }) => (isJoint ? [] : parent)));
    const bones = this.#joints.map((node) => this.#bone(node, holders.has(node)));
    return {
      format: FORMAT,
      fps,
      conventions: { ...system },
      armature: { ...(armature === NONE ? { name } : this.#object(armature)), bones },
      meshes: meshes.map((mesh) => this.#mesh(mesh)),
      objects: props.map((node) => this.#object(node)),
      clips: clips.map((clip) => ({ name: clip.name, tracks: clip.tracks.flatMap((track) => this.#tracks(track)) })),
    };
  }

  #reference(joint: number): BoneReference {
    const { name } = this.scene.nodes[joint];
    return this.#hasUniqueNames && name ? name : (this.#ids.get(joint) ?? (this.#positions.get(joint) as number));
  }

  #bone(node: number, holdsObjects: boolean): Bone {
    const { name, parent, rest, posed, length } = this.scene.nodes[node];
    const basis = product(inverseOf(compose(createMatrix(), rest)), compose(createMatrix(), posed));
    return {
      name,
      id: this.#ids.get(node),
      parent: this.#positions.has(parent) ? this.#reference(parent) : undefined,
      rest: channelsOf(rest),
      length: length ?? (holdsObjects ? 0 : undefined),
      matrix_basis: isSameMatrix(basis, IDENTITY, 1e-9) ? undefined : toRows(basis),
    };
  }

  #object(node: number): DocumentObject {
    const { name, parent, rest } = this.scene.nodes[node];
    const holder = this.scene.nodes[parent];
    if (!holder?.isJoint) return { name, parent: holder?.name, ...channelsOf(rest) };
    // An object hangs from its bone's tail, and a node from its joint's origin.
    const tailToHead = holder.length ? toRows(alongY(-holder.length)) : undefined;
    const hanging = {
      parent: this.scene.name,
      parent_bone: this.#reference(parent),
      matrix_parent_inverse: tailToHead,
    };
    return { name, ...hanging, ...channelsOf(rest) };
  }

  #mesh(mesh: BakedMesh): DocumentMesh {
    const { name, node, positions, normals, triangles, uvs, materials, skin, targets } = mesh;
    const basis = { name: new NamePool(targets.map((target) => target.name)).claim("Basis"), positions };
    const keys = targets.map(({ name, offsets, weight }) => ({
      name,
      positions: positions.map((value, i) => value + offsets[i]),
      value: weight,
    }));
    return {
      ...(node === NONE ? { name } : this.#object(node)),
      positions,
      normals,
      corner_normals: mesh.cornerNormals,
      triangles,
      uvs,
      materials,
      omitted: mesh.omitted,
      triangle_materials: mesh.triangleMaterials,
      ...(skin && this.#skin(mesh, skin)),
      shape_keys: keys.length > 0 ? [basis, ...keys] : undefined,
    };
  }

  /** Where names repeat, they cannot name groups, and group `i` is bone `i`. */
  #skin({ inverseBinds, preservesVolume }: BakedMesh, skin: JointWeights): Partial<DocumentMesh> {
    const { nodes } = this.scene;
    const joints = this.#hasUniqueNames ? jointsOf(skin) : this.#joints;
    const groupOf = new Uint32Array(nodes.length);
    for (const [group, joint] of joints.entries()) groupOf[joint] = group;
    return {
      vertex_groups: this.#hasUniqueNames ? joints.map((joint) => nodes[joint].name) : undefined,
      weights: {
        counts: skin.offsets.slice(1).map((end, vertex) => end - skin.offsets[vertex]),
        groups: skin.joints.map((joint) => groupOf[joint]),
        values: skin.weights,
      },
      inverse_bind_matrices: joints.map((joint) => toRows(inverseBinds?.get(joint) ?? nodes[joint].inverseBind)),
      modifier: preservesVolume ? { use_deform_preserve_volume: true } : undefined,
    };
  }

  #tracks({ path, target, size, seconds, values, interpolation }: BakedTrack): DocumentTrack[] {
    const timing = { times: seconds, interpolation };
    if (path === "weights") {
      const { name: mesh, targets } = this.scene.meshes[target];
      return targets.map(({ name }, index) => {
        const own = new Float32Array(values.length / size).map((_, key) => values[size * key + index]);
        return { mesh, shape_key: name, path: "value", ...timing, values: own };
      });
    }
    const { name, isJoint } = this.scene.nodes[target];
    const owner = isJoint ? { bone: this.#reference(target) } : { object: name };
    if (path !== "rotation") return [{ ...owner, path, ...timing, values }];
    return [{ ...owner, path: "rotation_quaternion", ...timing, values: putWFirst(values.slice()) }];
  }
}

export const sceneDocument = (scene: BakedScene): RigDocument => new DocumentWriter(scene).write();
