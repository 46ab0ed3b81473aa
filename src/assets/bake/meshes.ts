import { determinant, IDENTITY, inverseOf, type Mat4, product, transformPoints } from "../../core/math/matrix.js";
import { isLeftHanded, systemOf } from "../../core/model/coordinate-change.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import { ARMATURE, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { reversedWinding } from "../../core/model/winding.js";
import { restMeshToWorld } from "../../runtime/pose/rest.js";
import { InfluenceResolver } from "../../runtime/skin/influences.js";
import { basisPositions, shapeValue, wholeOffsets } from "../../runtime/skin/shape-keys.js";
import { NamePool } from "../document/names.js";
import type { BoundDeformer, BoundMesh } from "./binding.js";
import { type LayoutNode, nodeFinder } from "./layout-node.js";
import { mayMoveInArmature } from "./moving-meshes.js";
import type { BakedMesh, JointWeights, MorphTarget } from "./scene.js";
import type { BakeSettings } from "./settings.js";
import { movedNormals } from "./vertex-normals.js";
import { withJoints } from "./weights.js";

function targetsOf(rig: Rig, mesh: Mesh, meshToBound: Mat4): MorphTarget[] {
  const axes = meshToBound.slice().fill(0, 12, 15);
  const names = new NamePool([mesh.shapeKeys[0]?.name]);
  return mesh.shapeKeys.slice(1).map((key) => {
    const offsets = wholeOffsets(mesh, key);
    transformPoints(offsets, offsets, axes);
    return { name: names.claim(key.name), offsets, weight: shapeValue(key, rig.baseChannels.channels) };
  });
}

function wholly(joint: number, vertexCount: number): JointWeights {
  const offsets = Uint32Array.from({ length: vertexCount + 1 }, (_, vertex) => vertex);
  return { offsets, joints: new Uint32Array(vertexCount).fill(joint), weights: new Float32Array(vertexCount).fill(1) };
}

/** The same triangles, with their corners in the opposite order. */
export function insideOut(mesh: BakedMesh): BakedMesh {
  const { corner_normals: cornerNormals, ...surface } = reversedWinding({
    ...mesh,
    corner_normals: mesh.cornerNormals,
  });
  return { ...mesh, ...surface, cornerNormals };
}

/** Turns the rig's meshes into the scene's. */
export class MeshBaker {
  readonly #find: ReturnType<typeof nodeFinder>;
  /** `convert` has put a mirror into the placement, and has reversed the triangles to make up for it. */
  readonly #isReversed: boolean;

  constructor(
    private readonly rig: Rig,
    private readonly rest: Pose,
    private readonly layout: readonly LayoutNode[],
    private readonly settings: BakeSettings,
    private readonly worldToBind: Mat4,
  ) {
    this.#find = nodeFinder(layout);
    this.#isReversed = isLeftHanded(systemOf(rig.document)) && determinant(rest.objectToWorld.at[ARMATURE]) < 0;
  }

  bake(bound: BoundMesh): BakedMesh {
    const { rig, settings } = this;
    const { mesh } = bound;
    const entry = mesh.surface;
    const staysInOwnSpace = !settings.isRigid && (!mesh.modifier || mesh.inverseBinds);
    const meshToBound = staysInOwnSpace ? IDENTITY : product(this.worldToBind, restMeshToWorld(this.rest, mesh));
    const positions = new Float32Array(3 * mesh.vertexCount);
    transformPoints(positions, basisPositions(mesh), meshToBound);
    const baked = {
      name: mesh.name,
      positions,
      normals: mesh.normals && movedNormals(mesh.normals, meshToBound),
      cornerNormals: entry.corner_normals && movedNormals(entry.corner_normals, meshToBound),
      triangles: entry.triangles,
      uvs: entry.uvs,
      omitted: entry.omitted,
      materials: entry.materials,
      triangleMaterials: entry.triangle_materials,
      preservesVolume: settings.keepsPreserveVolume && mesh.modifier?.preservesVolume === true,
      targets: settings.isRigid ? [] : targetsOf(rig, mesh, meshToBound),
      skinsAsSource: this.#skinsAsSource(mesh),
      ...this.#attach(bound),
    };
    return determinant(meshToBound) < 0 !== this.#isReversed ? insideOut(baked) : baked;
  }

  #skinsAsSource(mesh: Mesh): boolean {
    const { rig, settings } = this;
    if (settings.isRigid || settings.weightTargets || mesh.entry.stack?.final_poses) return false;
    if (!mesh.modifier) return true;
    return !(
      mesh.modifier.preservesVolume ||
      mayMoveInArmature(rig, mesh) ||
      new InfluenceResolver(rig, mesh).isSpatial
    );
  }

  #attach({ mesh, deformers, influences }: BoundMesh): Pick<BakedMesh, "node" | "skin" | "inverseBinds"> {
    const { rig, settings } = this;
    if (!influences) {
      const node = this.#find(objectNode(rig.skeleton, mesh.object));
      if (!settings.isRigid) return { node };
      const carrier = node === NONE ? this.#find(rig.objects[mesh.object].parentBone) : node;
      return { node: NONE, skin: wholly(carrier, mesh.vertexCount) };
    }
    const joints = deformers.map(({ bone, joint }) => this.#find(bone, joint, mesh.object));
    const skin = withJoints(influences, (deformer) => joints[deformer]);
    if (!mesh.inverseBinds || settings.isRigid) return { node: NONE, skin };
    const binds = deformers.map(
      (deformer, index) => [joints[index], this.#inverseBind(deformer, joints[index])] as const,
    );
    return { node: NONE, skin, inverseBinds: new Map(binds.filter(([joint]) => joint !== NONE)) };
  }

  #inverseBind({ bone, meshToBone }: BoundDeformer, node: number): Mat4 {
    const segment = this.layout[node]?.segment;
    if (!segment) return meshToBone;
    return product(inverseOf(segment.restToArmature), this.rig.skeleton.restToArmature.at[bone], meshToBone);
  }
}
