// Meshes that meet along a seam, as one surface for the skin fit, so that the fit treats both sides of the seam alike.
import type { SkinFrame, SkinMotion } from "../../assets/bake/skin-fit/skin-motion.js";
import { DisjointSets } from "../../core/math/disjoint-sets.js";
import { createMatrixList, type MatrixList, multiplyAffine, transformPoints } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { restMeshToWorld, restPose } from "../../runtime/pose/rest.js";
import { basisPositions, ShapeMixer } from "../../runtime/skin/shape-keys.js";
import type { Draft } from "./draft.js";
import type { ExportedMesh } from "./exported-model.js";
import { ownTargetCount } from "./gltf/meshes.js";
import type { Goals, MeshGoal } from "./goals.js";

/** Positions are the same if they round alike to this share of the rotation radius. */
const SAME_POSITION = 1e-5;

/** The meshes in groups, so that any two with a vertex in the same place are in one group. */
export function meshesBySeam({ source, meshes, rotationRadius }: Goals): MeshGoal[][] {
  if (meshes.length === 1) return [[...meshes]];
  const rest = restPose(source);
  const groups = new DisjointSets(meshes.length);
  const owners = new Map<string, number>();
  for (const [index, { parts }] of meshes.entries()) {
    for (const { source: mesh, partners } of parts.filter((part) => part.source.modifier)) {
      const inWorld = new Float64Array(mesh.positions.length);
      transformPoints(inWorld, basisPositions(mesh), restMeshToWorld(rest, mesh));
      const cells = inWorld.map((value) => Math.round(value / (SAME_POSITION * rotationRadius)));
      for (const vertex of partners) {
        const key = `${cells[3 * vertex]} ${cells[3 * vertex + 1]} ${cells[3 * vertex + 2]}`;
        groups.join(index, owners.get(key) ?? index);
        owners.set(key, index);
      }
    }
  }
  const groupOf = meshes.map((_, index) => groups.find(index));
  return [...new Set(groupOf)].map((group) => meshes.filter((_, index) => groupOf[index] === group));
}

export interface SurfaceMesh {
  readonly goal: MeshGoal;
  readonly mesh: ExportedMesh;
  /** Where its vertices and its joints start among those of the surface. */
  readonly firstVertex: number;
  readonly firstJoint: number;
  /** It mixes the mesh's own morph targets, and not the correctives of an earlier repair. */
  readonly mixer: ShapeMixer;
}

export class SurfaceMotion implements SkinMotion {
  readonly meshes: readonly SurfaceMesh[];
  readonly vertexCount: number;
  readonly frameCount: number;
  readonly #moments: readonly (readonly [source: Moment, exported: Moment])[];
  readonly #source: Evaluator;
  readonly #exported: Evaluator;
  readonly #palette: MatrixList;
  readonly #frame: SkinFrame;

  constructor(
    { file, model }: Draft,
    private readonly goals: Goals,
    group: readonly MeshGoal[],
  ) {
    let [vertices, joints] = [0, 0];
    this.meshes = group.map((goal) => {
      const mesh = model.meshOf(goal.node);
      const shapeKeys = mesh.data.shapeKeys.slice(0, 1 + ownTargetCount(file, goal.node));
      const member = {
        goal,
        mesh,
        firstVertex: vertices,
        firstJoint: joints,
        mixer: new ShapeMixer({ ...mesh.data, shapeKeys }),
      };
      vertices += mesh.data.vertexCount;
      joints += mesh.data.inverseBinds?.at.length ?? 1;
      return member;
    });
    this.#moments = goals.clips.flatMap((clip) =>
      clip.moments.map((moment, frame) => [moment, model.momentAt(clip, clip.seconds[frame])] as const),
    );
    this.vertexCount = vertices;
    this.frameCount = this.#moments.length;
    this.#source = new Evaluator(goals.source);
    this.#exported = new Evaluator(model.rig);
    this.#palette = createMatrixList(joints);
    this.#frame = {
      palette: this.#palette.data,
      positions: new Float32Array(3 * vertices),
      wanted: new Float32Array(3 * vertices),
    };
  }

  at(frame: number): SkinFrame {
    const [moment, exportMoment] = this.#moments[frame];
    this.#source.evaluate(moment);
    this.#exported.evaluate(exportMoment);
    for (const member of this.meshes) {
      this.#fillPalette(member);
      member.mixer.mix(this.#exported.state.channels);
      this.#frame.positions.set(member.mixer.positions, 3 * member.firstVertex);
      this.#fillWanted(member, moment);
    }
    return this.#frame;
  }

  #fillPalette({ mesh: { data }, firstJoint }: SurfaceMesh): void {
    const { boneToArmature, objectToWorld } = this.#exported.pose;
    const { exportToWorld } = this.goals;
    if (!data.inverseBinds) multiplyAffine(this.#palette.at[firstJoint], exportToWorld, objectToWorld.at[data.object]);
    for (const [joint, inverseBind] of data.inverseBinds?.at.entries() ?? []) {
      const out = multiplyAffine(
        this.#palette.at[firstJoint + joint],
        exportToWorld,
        boneToArmature.at[data.groupBones[joint]],
      );
      multiplyAffine(out, out, inverseBind);
    }
  }

  #fillWanted({ goal, mesh: { data }, firstVertex }: SurfaceMesh, moment: Moment): void {
    const wanted = this.#frame.wanted.subarray(3 * firstVertex);
    // A vertex without a partner should stay where the file has it.
    if (goal.hasStrays) {
      wanted.set(this.#exported.skin(data.index, this.goals.exportToWorld).positions);
    }
    for (const { source, own, partners } of goal.parts) {
      const offsets = this.goals.finalPoses.offsetsAt(source.index, moment);
      const skinned = this.#source.skin(source.index, "world").positions;
      const positions = offsets ? skinned.map((value, at) => value + offsets[at]) : skinned;
      for (let i = 0; i < own.length; i++) {
        const [to, from] = [3 * own[i], 3 * partners[i]];
        wanted[to] = positions[from];
        wanted[to + 1] = positions[from + 1];
        wanted[to + 2] = positions[from + 2];
      }
    }
  }
}
