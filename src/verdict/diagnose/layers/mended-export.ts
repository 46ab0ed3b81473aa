// Plays the export with the source's values in place of some of its own.
import { createMatrix, createMatrixList, IDENTITY, inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import { createFrameState, type FrameState, type Pose } from "../../../core/model/frame.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { Skinner } from "../../../runtime/skin/skinner.js";
import type { Difference } from "../../difference/difference.js";
import type { Keyable } from "../../difference/keys.js";
import { placeNode } from "../../difference/nodes.js";
import type { Pairing } from "../../pairing/pairing.js";
import type { Blamed } from "../accounts.js";

/** The joint that is added for a bone that the export lacks, or with NONE for the armature itself. */
export const spareJoint = ({ exported }: Pairing, bone: number): number => exported.rig.skeleton.count + 1 + bone;

/** What is added to a keyable's value. */
export interface Correction {
  readonly keyable: Keyable;
  readonly added: Mat4;
}

/** A fault in a mesh, and the mesh without it. */
export interface MeshFault extends Blamed {
  mend(mesh: Mesh): Mesh;
}

/** Its armature's space is the source's world. */
export class MendedExport {
  /** Each node in the source's world. */
  readonly worlds: readonly Mat4[];
  readonly #rig: Rig;
  readonly #state: FrameState;
  readonly #pose: Pose;
  readonly #armatureNode: number;
  readonly #spareBones: number[];

  constructor(private readonly difference: Difference) {
    const { pairing, tree } = difference;
    const { rig } = pairing.exported;
    const count = spareJoint(pairing, pairing.jointOf.length);
    const [rests, bones, deforms] = [
      createMatrixList(count),
      Array(count).fill({ name: "" }),
      new Uint8Array(count).fill(1),
    ];
    const skeleton = { ...rig.skeleton, bones, deforms, restToArmature: rests, armatureToRest: rests };
    this.#rig = { ...rig, skeleton, bendyBones: new Map() };
    this.#state = createFrameState(rig);
    this.#pose = { boneToArmature: createMatrixList(count), objectToWorld: createMatrixList(rig.objects.length) };
    this.worlds = createMatrixList(tree.parents.length).at;
    this.#armatureNode = tree.counterparts.findIndex((each) => each?.kind === "object" && each.index === ARMATURE);
    this.#spareBones = [NONE, ...[...pairing.jointOf.keys()].filter((bone) => pairing.jointOf[bone] === NONE)];
  }

  /** Takes the moment that the tree and the source hold. */
  pose(corrections: readonly Correction[]): void {
    const { tree, source, pairing } = this.difference;
    const { worlds } = this;
    const { channels } = this.#state;
    channels.set(tree.played.state.channels);
    for (const [node, local] of tree.found.at.entries()) worlds[node].set(local);
    for (const { keyable, added } of corrections) {
      if (keyable.shapeKey) channels[keyable.shapeKey.target.slot] += added[12];
      else for (let i = 0; i < 16; i++) worlds[keyable.node][i] += added[i];
    }
    tree.chain(worlds);
    const { boneToArmature, objectToWorld } = this.#pose;
    const { count } = pairing.exported.rig.skeleton;
    for (const [node, world] of worlds.entries())
      if (node !== count + ARMATURE)
        (boneToArmature.at[node < count ? node : NONE] ?? objectToWorld.at[node - count]).set(world);

    // A spare joint goes with the node of the armature, wherever that is.
    const armature = tree.counterparts[this.#armatureNode];
    const wanted = source.pose.objectToWorld.at[ARMATURE];
    const carried = armature
      ? product(worlds[this.#armatureNode], inverseOf(placeNode(createMatrix(), armature, source.pose)), wanted)
      : wanted;
    for (const bone of this.#spareBones)
      boneToArmature.at[spareJoint(pairing, bone)].set(
        product(carried, source.pose.boneToArmature.at[bone] ?? IDENTITY),
      );
  }

  /** The function gives the mesh's vertices in the current pose, which last until its next call. */
  skinnerOf(mesh: Mesh): () => Float32Array {
    const skinner = new Skinner(this.#rig, mesh);
    return () => skinner.skin(this.#state, this.#pose, "world", false).positions;
  }
}
