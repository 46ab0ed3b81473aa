// The files of an export while they are being repaired, with the settings and the list of changes.

import type { Limits } from "../../../schemas/limits.js";
import type { Change } from "../../../schemas/repair-report.js";
import type { SkinSettings } from "../../assets/bake/skin-fit/fit-skins.js";
import type { GltfIndices, GltfMeshIndices, ModelFile } from "../../assets/formats/imported.js";
import type { LoadedFiles } from "../../assets/formats/load-files.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { sumOf } from "../../core/math/lists.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Clip, Track } from "../../core/model/motion.js";
import { Animation } from "./gltf/animations.js";
import { type EditableJson, GltfFile } from "./gltf/gltf-file.js";
import type { MeshCopy } from "./gltf/meshes.js";
import { namesakeIn } from "./gltf/nodes.js";

/** A change names at most this many nodes. */
const MOST_LISTED = 100;

export interface RepairSettings extends Omit<SkinSettings, "frameCount"> {
  readonly flatten: boolean;
  readonly segments: boolean;
  readonly limits: Limits;
}

/** Unless they come with a file, nodes are numbered as in the model's. */
export class Draft {
  /** The model's comes first. */
  readonly files: readonly GltfFile[];
  readonly json: EditableJson;
  /** By the name of their clip. */
  readonly animations = new Map<string, Animation>();
  /** By the slot of their shape key, the morph weights that were mended in a file without clips. */
  readonly defaultWeights = new Map<number, Track>();
  readonly changes: Change[] = [];
  readonly issues = new IssueList();
  readonly #parts: readonly ModelFile[];
  readonly #model: GltfIndices;
  #size: number;

  constructor(
    readonly exported: LoadedFiles,
    /** Each armature is mended under its own bound. */
    public settings: RepairSettings,
  ) {
    this.#parts = exported.modelFiles ?? [];
    this.#model = this.#parts[0].gltf as GltfIndices;
    this.files = this.#parts.map(({ sources: [file, ...siblings] }) => new GltfFile(file, siblings, settings.limits));
    this.json = this.files[0].json;
    this.#size = sumOf(this.files, (file) => file.size());
    const bones = new Map(exported.rig.skeleton.bones.map(({ name }, bone) => [this.#model.bones.get(name), bone]));
    for (const [at, { clips }] of this.#parts.entries()) {
      for (const [index, name] of [...clips].entries())
        this.animations.set(name, new Animation(this.files[at], index, exported.rig.motions.get(name) as Clip, bones));
    }
  }

  /** Lists the edits that were made since the last change, with the bytes that they added. */
  record(change: Omit<Change, "bytes">): void {
    const size = sumOf(this.files, (file) => file.size());
    change.nodes &&= change.nodes.slice(0, MOST_LISTED);
    this.changes.push({ ...change, bytes: size - this.#size });
    this.#size = size;
  }

  /** The glTF node of one of the export's joints or rigid meshes, as its rig numbers those. */
  nodeOf(rigNode: number): number | undefined {
    const { skeleton, objects } = this.exported.rig;
    if (rigNode < skeleton.count) return this.#model.bones.get(skeleton.bones[rigNode].name);
    const indices = this.#model.meshes.get(objects[rigNode - skeleton.count].name);
    return indices && this.#isEditable(this.files[0], indices) ? indices.node : undefined;
  }

  /** The instances of one node cannot be edited apart. */
  #isEditable({ json }: GltfFile, { node }: GltfMeshIndices): boolean {
    return !json.nodes[node].extensions?.EXT_mesh_gpu_instancing;
  }

  /** The mesh in each file that holds it, as an animation's file often does. A placeholder is no copy. */
  copiesOf({ name, vertexCount }: Mesh): MeshCopy[] {
    return this.files.flatMap((file, at) => {
      const indices = this.#parts[at].gltf?.meshes.get(name);
      const isWhole = indices?.primitives.some(({ first, count }) => first + count === vertexCount);
      return indices && isWhole && this.#isEditable(file, indices) ? { ...indices, file } : [];
    });
  }

  /** A node's namesake in one of the files, which is what an engine binds it to. One that the file lacks is added. */
  nodeIn(file: GltfFile, node: number): number {
    return file === this.files[0] ? node : namesakeIn(file.json, this.json, node);
  }

  nodesIn(file: GltfFile, nodes: readonly number[]): number[] {
    return nodes.map((node) => this.nodeIn(file, node));
  }

  nameOf(node: number): string {
    return this.json.nodes[node].name ?? `node_${node}`;
  }
}
