// A model in one pose, with what is lit up in it.
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Group,
  Line3,
  type Material,
  type Mesh,
  Points,
  PointsMaterial,
  type Vector2,
  Vector3,
} from "three";
import { type DrawnBox, type DrawnPose, type Model, vertexCountOf } from "../data/source.js";
import type { Highlight } from "../highlight.js";
import type { HeatScale } from "./heat.js";
import { type MeshLayers, MeshView } from "./mesh-view.js";
import { HitboxView, headOf, SkeletonView, tailOf } from "./skeleton-view.js";

export interface Layers extends MeshLayers {
  readonly bones: "all" | "deforming" | "none";
  readonly hitboxes: boolean;
}

const LIT = "#35e0a1";
/** As many as an issue lists, and its worst. */
const MOST_LIT_VERTICES = 101;
const PICK_PIXELS = 14;

export class RigView extends Group {
  readonly #meshes: MeshView[];
  readonly #skeleton: SkeletonView;
  readonly #litBones: SkeletonView;
  readonly #litVertices = new BufferGeometry();
  #shownBones: number[] = [];
  #hitboxes?: HitboxView;

  constructor(readonly model: Model) {
    super();
    const ghostOpacity = Math.max(0.2, Math.min(0.8, 24 / Math.sqrt(vertexCountOf(model))));
    this.#meshes = model.meshes.map((mesh) => new MeshView(mesh, ghostOpacity));
    this.#skeleton = new SkeletonView(model.bones, "#e4e9f1", model.meshes.length > 0 ? 0.5 : 0.8);
    this.#litBones = new SkeletonView(model.bones, LIT, 1);
    this.#litVertices.setAttribute("position", new BufferAttribute(new Float32Array(3 * MOST_LIT_VERTICES), 3));
    const dots = new PointsMaterial({
      color: LIT,
      size: 6,
      sizeAttenuation: false,
      depthTest: false,
      transparent: true,
    });
    const lit = new Group().add(new Points(this.#litVertices, dots));
    this.#skeleton.renderOrder = 1;
    this.#litBones.renderOrder = lit.renderOrder = 2;
    for (const part of [...this.#meshes, this.#skeleton, this.#litBones, lit]) this.add(part);
    // Bounds would have to be found again for each pose.
    this.traverse((part) => {
      part.frustumCulled = false;
    });
  }

  get hasHitboxes(): boolean {
    return this.#hitboxes !== undefined;
  }

  addHitboxes(hitboxes: readonly DrawnBox[]): void {
    this.#hitboxes = new HitboxView(hitboxes);
    this.add(this.#hitboxes);
  }

  show(pose: DrawnPose, scale: HeatScale | undefined, layers: Layers, { bones, mesh, vertices }: Highlight): void {
    this.#meshes.forEach((view, index) => {
      view.show(pose.meshes[index], scale, layers);
    });
    const isShown = (deforms: boolean): boolean => layers.bones === "all" || (layers.bones === "deforming" && deforms);
    this.#shownBones = this.model.bones.flatMap(({ deforms }, bone) => (isShown(deforms) ? bone : []));
    this.#skeleton.show(pose.bones.matrix_world, this.#shownBones);
    this.#litBones.show(pose.bones.matrix_world, bones);
    this.#hitboxes?.show(pose.bones.matrix_world);
    if (this.#hitboxes) this.#hitboxes.visible = layers.hitboxes;

    const { position } = this.#litVertices.attributes;
    const lit = vertices.slice(0, MOST_LIT_VERTICES);
    lit.forEach((vertex, index) => {
      position.array.set(pose.meshes[mesh].positions.subarray(3 * vertex, 3 * vertex + 3), 3 * index);
    });
    position.needsUpdate = true;
    this.#litVertices.setDrawRange(0, lit.length);
  }

  /** Of the meshes, or without any, of the bones. The ghost counts unless it would dwarf the rig. */
  boundsOf(pose: DrawnPose): Box3 {
    const [own, withGhost] = [new Box3(), new Box3()];
    for (const { positions, compared = positions } of pose.meshes) {
      own.union(new Box3().setFromArray(positions));
      withGhost.union(new Box3().setFromArray(compared));
    }
    for (const bone of own.isEmpty() ? this.model.bones.keys() : []) {
      for (const end of this.endsOf(pose, bone)) own.expandByPoint(end);
    }
    const sizeOf = (box: Box3): number => box.getSize(new Vector3()).length();
    return sizeOf(withGhost.union(own)) < 4 * sizeOf(own) ? withGhost : own;
  }

  endsOf({ bones }: DrawnPose, bone: number): [Vector3, Vector3] {
    const { length } = this.model.bones[bone];
    return [headOf(new Vector3(), bones.matrix_world, bone), tailOf(new Vector3(), bones.matrix_world, bone, length)];
  }

  /** The shown bone that is drawn nearest to a pixel, if any is near. */
  boneAt(pose: DrawnPose, pixel: Vector2, onCanvas: (point: Vector3) => Vector2 | undefined): number | undefined {
    const flat = ({ x, y }: Vector2): Vector3 => new Vector3(x, y, 0);
    let nearest: number | undefined;
    let least = PICK_PIXELS;
    for (const bone of this.#shownBones) {
      const [head, tail] = this.endsOf(pose, bone).map(onCanvas);
      if (!head || !tail) continue;
      const line = new Line3(flat(head), flat(tail));
      const closest = head.equals(tail) ? line.start : line.closestPointToPoint(flat(pixel), true, new Vector3());
      const distance = closest.distanceTo(flat(pixel));
      if (distance < least) [nearest, least] = [bone, distance];
    }
    return nearest;
  }

  /** Gives the graphics card its memory back. */
  release(): void {
    this.removeFromParent();
    this.traverse((part) => {
      const { geometry, material } = part as Partial<Mesh<BufferGeometry, Material>>;
      geometry?.dispose();
      material?.dispose();
    });
  }
}
