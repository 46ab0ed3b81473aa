// The bones, drawn through the mesh. One with a length is an octahedron; one without is a joint with a line to its parent.
import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  EdgesGeometry,
  Group,
  InstancedMesh,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  MeshLambertMaterial,
  OctahedronGeometry,
  Points,
  PointsMaterial,
  Vector3,
} from "three";
import type { DrawnBox, ModelBone } from "../data/source.js";

const THROUGH = { transparent: true, depthTest: false, depthWrite: false };

/** One unit along Y, widest near its head. */
function boneShape(): BufferGeometry {
  const shape = new OctahedronGeometry(1);
  const { position } = shape.attributes;
  for (let i = 0; i < position.count; i++) {
    const y = Math.round(position.getY(i));
    position.setXYZ(i, 0.085 * position.getX(i), y === 0 ? 0.14 : (y + 1) / 2, 0.085 * position.getZ(i));
  }
  return shape;
}

const pointsFor = (count: number): BufferGeometry =>
  new BufferGeometry().setAttribute("position", new BufferAttribute(new Float32Array(3 * count), 3));

const [matrix, point] = [new Matrix4(), new Vector3()];

export const headOf = (out: Vector3, boneToWorld: Float32Array, bone: number): Vector3 =>
  out.fromArray(boneToWorld, 16 * bone + 12);

export const tailOf = (out: Vector3, boneToWorld: Float32Array, bone: number, length: number): Vector3 =>
  out.set(0, length, 0).applyMatrix4(matrix.fromArray(boneToWorld, 16 * bone));

export class SkeletonView extends Group {
  readonly #solids: InstancedMesh;
  readonly #joints: BufferGeometry;
  readonly #links: BufferGeometry;

  constructor(
    private readonly bones: readonly ModelBone[],
    colour: string,
    opacity: number,
  ) {
    super();
    const material = new MeshLambertMaterial({ ...THROUGH, color: colour, opacity, flatShading: true });
    this.#solids = new InstancedMesh(boneShape(), material, bones.length);
    this.#joints = pointsFor(bones.length);
    this.#links = pointsFor(2 * bones.length);
    this.add(
      this.#solids,
      new Points(this.#joints, new PointsMaterial({ ...THROUGH, color: colour, size: 4, sizeAttenuation: false })),
      new LineSegments(this.#links, new LineBasicMaterial({ ...THROUGH, color: colour })),
    );
  }

  show(boneToWorld: Float32Array, shown: readonly number[]): void {
    const [joints, links] = [this.#joints.attributes.position, this.#links.attributes.position];
    let [solidCount, jointCount, linkEnds] = [0, 0, 0];
    for (const bone of shown) {
      const { length, parent } = this.bones[bone];
      if (length > 0) {
        this.#solids.setMatrixAt(solidCount++, matrix.fromArray(boneToWorld, 16 * bone).scale(point.setScalar(length)));
        continue;
      }
      headOf(point, boneToWorld, bone).toArray(joints.array, 3 * jointCount++);
      if (parent < 0) continue;
      point.toArray(links.array, 3 * linkEnds++);
      headOf(point, boneToWorld, parent).toArray(links.array, 3 * linkEnds++);
    }
    this.#solids.count = solidCount;
    this.#joints.setDrawRange(0, jointCount);
    this.#links.setDrawRange(0, linkEnds);
    for (const attribute of [joints, links, this.#solids.instanceMatrix]) attribute.needsUpdate = true;
  }
}

const HITBOX_COLOUR = "#ffd54a";

function edgesOf({ min, max }: DrawnBox): EdgesGeometry {
  const [low, high] = [min, max].map((corner) => new Vector3().fromArray(corner));
  const box = new BoxGeometry(...high.clone().sub(low).toArray());
  return new EdgesGeometry(box.translate(...low.lerp(high, 0.5).toArray()));
}

/** Hitboxes as the edges of boxes that follow their bones. */
export class HitboxView extends Group {
  constructor(private readonly hitboxes: readonly DrawnBox[]) {
    super();
    const material = new LineBasicMaterial({ color: HITBOX_COLOUR });
    for (const hitbox of hitboxes) {
      this.add(Object.assign(new LineSegments(edgesOf(hitbox), material), { matrixAutoUpdate: false }));
    }
  }

  show(boneToWorld: Float32Array): void {
    this.children.forEach((edges, index) => {
      edges.matrix.fromArray(boneToWorld, 16 * this.hitboxes[index].bone);
      edges.matrixWorldNeedsUpdate = true;
    });
  }
}
