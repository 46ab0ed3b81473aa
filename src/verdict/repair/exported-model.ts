// The file as it stands, read as a rig, and looked up by glTF's indices.

import type { GltfIndices, GltfMeshIndices } from "../../assets/formats/imported.js";
import type { LoadedFiles } from "../../assets/formats/load-files.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Clip, Moment, Track } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import type { ClipGoal } from "./goals.js";

export interface ExportedMesh extends GltfMeshIndices {
  readonly data: Mesh;
  /** The sum of each vertex's weights as they are stored. */
  readonly weightSums: Float32Array | undefined;
}

export class ExportedModel {
  readonly rig: Rig;
  readonly #bones = new Map<number, number>();
  readonly #meshes = new Map<number, ExportedMesh>();
  readonly #clips = new Map<number, Clip>();
  readonly #tracks = new Map<number, Map<number, Track>>();

  constructor({ rig, gltf, weightSums }: LoadedFiles) {
    const { bones, meshes, clips } = gltf as GltfIndices;
    this.rig = rig;
    for (const [bone, { name }] of rig.skeleton.bones.entries()) this.#bones.set(bones.get(name) as number, bone);
    for (const data of rig.meshes) {
      const indices = meshes.get(data.name) as GltfMeshIndices;
      this.#meshes.set(indices.node, { ...indices, data, weightSums: weightSums?.get(data.name) });
    }
    for (const [name, animation] of clips) {
      const clip = rig.motions.get(name) as Clip;
      this.#clips.set(animation, clip);
      this.#tracks.set(animation, new Map(clip.tracks.map((track) => [track.slot, track])));
    }
  }

  /** Only joints, animated nodes and their ancestors are bones. */
  boneOf(node: number): number | undefined {
    return this.#bones.get(node);
  }

  meshOf(node: number): ExportedMesh {
    return this.#meshes.get(node) as ExportedMesh;
  }

  clipOf(animation: number | undefined): Clip | undefined {
    return animation === undefined ? undefined : this.#clips.get(animation);
  }

  trackOf(animation: number | undefined, slot: number): Track | undefined {
    return animation === undefined ? undefined : this.#tracks.get(animation)?.get(slot);
  }

  momentAt({ animation }: ClipGoal, seconds: number): Moment {
    const motion = this.clipOf(animation);
    return motion ? { motion, frame: seconds * this.rig.fps } : {};
  }
}
