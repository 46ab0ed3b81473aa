import type { GLTF } from "@gltf-transform/core";
import { refuse } from "../../../../core/issues/refusal.js";
import { type BakedMesh, type BakedScene, jointsOf } from "../../../bake/scene.js";
import type { AccessorWriter } from "./accessors.js";

const MOST_JOINTS = 2 ** 16;

interface Skin {
  readonly index: number;
  /** Each node's place among the joints. */
  readonly jointIndices: ReadonlyMap<number, number>;
}

/** Meshes that were bound at rest share one skin, which lists every joint. The others get one for each binding. */
export class SkinWriter {
  readonly skins: GLTF.ISkin[] = [];
  readonly #byContent = new Map<string, Skin>();
  #shared: Skin | undefined;

  constructor(
    private readonly out: AccessorWriter,
    private readonly scene: BakedScene,
  ) {}

  /** Where some indices would not fit in a byte, the joints that move vertices come first. */
  shared(): Skin {
    if (this.#shared) return this.#shared;
    const { nodes, meshes } = this.scene;
    const joints = [...nodes.keys()].filter((node) => nodes[node].isJoint);
    const weighted = joints.length > 0x100 ? meshes.flatMap(({ skin }) => (skin ? jointsOf(skin) : [])) : [];
    this.#shared = this.#skin([...new Set([...weighted, ...joints])].slice(0, MOST_JOINTS), undefined);
    if (new Set(weighted).size > MOST_JOINTS)
      refuse("LIMIT_EXCEEDED", `A glTF skin holds ${MOST_JOINTS} joints at most.`);
    return this.#shared;
  }

  of({ inverseBinds }: BakedMesh): Skin {
    if (!inverseBinds) return this.shared();
    if (inverseBinds.size > MOST_JOINTS) refuse("LIMIT_EXCEEDED", `A glTF skin holds ${MOST_JOINTS} joints at most.`);
    return this.#skin(
      [...inverseBinds.keys()].sort((a, b) => a - b),
      inverseBinds,
    );
  }

  #skin(joints: number[], own: BakedMesh["inverseBinds"]): Skin {
    const matrices = new Float32Array(16 * joints.length);
    for (const [index, joint] of joints.entries()) {
      matrices.set(own?.get(joint) ?? this.scene.nodes[joint].inverseBind, 16 * index);
      matrices[16 * index + 15] = 1;
    }
    const content = `${joints} ${matrices}`;
    const known = this.#byContent.get(content);
    if (known) return known;
    const index =
      this.skins.push({ name: this.scene.name, joints, inverseBindMatrices: this.out.add(matrices, 16) }) - 1;
    const skin = { index, jointIndices: new Map(joints.map((joint, place) => [joint, place])) };
    this.#byContent.set(content, skin);
    return skin;
  }
}
