// One mesh: its surface under the heat map, what it was compared with as a ghost, and the faces that the export lacks.
import {
  BufferAttribute,
  BufferGeometry,
  Color,
  DoubleSide,
  GreaterDepth,
  Group,
  LessEqualDepth,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Points,
  PointsMaterial,
} from "three";
import type { MeshPose, ModelMesh } from "../data/source.js";
import { HEAT_STOPS, type HeatScale, heatOf, MISSING, NOT_COMPARED, WITHIN_TOLERANCE } from "./heat.js";

const GHOST = "#7fe3ff";
const [PLAIN, MATCHING, UNKNOWN] = ["#76808f", WITHIN_TOLERANCE, NOT_COMPARED].map((colour) => new Color(colour));
const STOPS = HEAT_STOPS.map((colour) => new Color(colour));
const RAMP = Array.from({ length: 256 }, (_, index) => {
  const along = (index / 256) * (STOPS.length - 1);
  return new Color().lerpColors(STOPS[Math.floor(along)], STOPS[Math.floor(along) + 1], along % 1);
});

function colourOf(error: number, scale: HeatScale): Color {
  if (error < 0) return UNKNOWN;
  return error <= scale.tolerance ? MATCHING : RAMP[Math.round(255 * heatOf(error, scale))];
}

function geometryOf({ vertex_count, triangles }: ModelMesh, channels: number): BufferGeometry {
  return new BufferGeometry()
    .setIndex(triangles?.length ? new BufferAttribute(triangles, 1) : null)
    .setAttribute("position", new BufferAttribute(new Float32Array(3 * vertex_count), 3))
    .setAttribute("color", new BufferAttribute(new Float32Array(channels * vertex_count).fill(1), channels));
}

function move({ attributes }: BufferGeometry, positions: Float32Array): void {
  attributes.position.array.set(positions);
  attributes.position.needsUpdate = true;
  attributes.color.needsUpdate = true;
}

function surfaceOf(geometry: BufferGeometry): Mesh | Points {
  if (!geometry.index)
    return new Points(geometry, new PointsMaterial({ vertexColors: true, size: 5, sizeAttenuation: false }));
  const style = { vertexColors: true, flatShading: true, side: DoubleSide };
  return new Mesh(geometry, new MeshLambertMaterial({ ...style, polygonOffset: true, polygonOffsetFactor: 1 }));
}

/** Drawn twice: in front of the surface, and more faintly where the surface hides it. */
function ghostOf(geometry: BufferGeometry, opacity: number): Group {
  const passes = [LessEqualDepth, GreaterDepth].map((depthFunc) => {
    const share = depthFunc === GreaterDepth ? 0.4 : 1;
    const style = { color: GHOST, vertexColors: true, transparent: true, opacity: share * opacity, depthWrite: false };
    return geometry.index
      ? new Mesh(geometry, new MeshBasicMaterial({ ...style, depthFunc, wireframe: true }))
      : new Points(geometry, new PointsMaterial({ ...style, depthFunc, size: 3, sizeAttenuation: false }));
  });
  return new Group().add(passes[0], passes[1]);
}

/** It shares the surface's vertices. */
function missingFacesOf({ attributes }: BufferGeometry, triangles: Uint32Array): Group {
  const geometry = new BufferGeometry()
    .setIndex(new BufferAttribute(triangles, 1))
    .setAttribute("position", attributes.position);
  const style = { color: MISSING, transparent: true, depthWrite: false, side: DoubleSide };
  return new Group().add(
    new Mesh(geometry, new MeshLambertMaterial({ ...style, opacity: 0.45, flatShading: true })),
    new Mesh(geometry, new MeshBasicMaterial({ ...style, opacity: 0.4, wireframe: true })),
  );
}

export interface MeshLayers {
  readonly mesh: boolean;
  readonly heat: boolean;
  readonly ghost: boolean;
  readonly missing: boolean;
}

export class MeshView extends Group {
  readonly #surface: Mesh | Points;
  readonly #ghostGeometry: BufferGeometry;
  readonly #ghost: Group;
  readonly #missing: Group;

  /** `ghostOpacity` is lower for a dense model, whose wires would hide the heat map. */
  constructor(
    private readonly mesh: ModelMesh,
    ghostOpacity: number,
  ) {
    super();
    this.#surface = surfaceOf(geometryOf(mesh, 3));
    this.#ghostGeometry = geometryOf(mesh, 4);
    this.#ghost = ghostOf(this.#ghostGeometry, ghostOpacity);
    this.#missing = missingFacesOf(this.#surface.geometry, mesh.missing_triangles);
    this.add(this.#surface, this.#ghost, this.#missing);
  }

  /** `scale` is absent if no mesh of this pose was compared. */
  show({ positions, errors, compared }: MeshPose, scale: HeatScale | undefined, layers: MeshLayers): void {
    // The mesh as Blender shows it would hide the form that was compared, so only what it adds is drawn.
    this.#surface.visible = layers.mesh && this.mesh.form !== "shown";
    this.#missing.visible = layers.missing && this.mesh.missing_triangles.length > 0;
    move(this.#surface.geometry, positions);
    const colours = this.#surface.geometry.attributes.color.array;
    for (let vertex = 0; 3 * vertex < positions.length; vertex++) {
      (scale && layers.heat ? colourOf(errors?.[vertex] ?? -1, scale) : PLAIN).toArray(colours, 3 * vertex);
    }

    this.#ghost.visible = layers.ghost && compared !== undefined;
    if (!this.#ghost.visible || !compared || !errors || !scale) return;
    move(this.#ghostGeometry, compared);
    const tints = this.#ghostGeometry.attributes.color.array;
    // The ghost is strongest where it strays the farthest.
    const faintest = layers.mesh ? 0.07 : 0.8;
    for (let vertex = 0; vertex < errors.length; vertex++) {
      const heat = errors[vertex] > scale.tolerance ? heatOf(errors[vertex], scale) : 0;
      tints[4 * vertex + 3] = errors[vertex] < 0 ? 0 : faintest + (1 - faintest) * heat;
    }
  }
}
