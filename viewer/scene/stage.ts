// The canvas, its camera and its lights. It draws only when something has changed.
import {
  AmbientLight,
  type Box3,
  DirectionalLight,
  GridHelper,
  Group,
  Matrix4,
  PerspectiveCamera,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { parseAxes } from "../../src/core/math/coordinate-axes.js";

const TURN = Math.PI / 24;

const fromBlenderTo = (axes: string): Matrix4 => new Matrix4().fromArray(parseAxes(axes) ?? new Matrix4().elements);

export class Stage {
  /** Its children are in the rig's world. */
  readonly world = new Group();
  onDraw = (): void => {};
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #camera = new PerspectiveCamera(30, 1, 0.01, 2000);
  readonly #controls: OrbitControls;
  readonly #grid = new GridHelper(4, 16, "#3a4250", "#262c36");
  #isDue = false;

  /** Throws if the browser has no WebGL. */
  constructor(readonly canvas: HTMLCanvasElement) {
    this.#renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.#controls = new OrbitControls(this.#camera, canvas);
    Object.assign(this.#controls, { zoomToCursor: true, minDistance: 0.03, maxDistance: 1000 });
    this.#controls.addEventListener("change", () => this.redraw());

    // The light goes with the camera, so that a surface that faces it has about the legend's colour.
    const light = new DirectionalLight("white", 0.6 * Math.PI);
    light.position.set(0.3, 0.5, 1);
    this.#camera.add(light, light.target);
    this.world.matrixAutoUpdate = false;
    this.#scene.add(this.#camera, new AmbientLight("white", 0.5 * Math.PI), this.#grid, this.world);

    new ResizeObserver(() => this.#draw()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    canvas.addEventListener("keydown", (event) => this.#steer(event));
  }

  /** Stands the rig upright, with `bounds` as a ball of radius 1 at the origin, and looks at its front. */
  frame(bounds: Box3, axes: string): void {
    const upright = fromBlenderTo("gltf").multiply(fromBlenderTo(axes).invert());
    const box = bounds.clone().applyMatrix4(upright);
    const radius = box.getSize(new Vector3()).length() / 2 || 1;
    const centre = box.getCenter(new Vector3());
    this.world.matrix
      .makeScale(1 / radius, 1 / radius, 1 / radius)
      .multiply(new Matrix4().makeTranslation(-centre.x, -centre.y, -centre.z))
      .multiply(upright);
    this.world.updateMatrixWorld(true);
    this.#grid.position.y = box.isEmpty() ? 0 : (box.min.y - centre.y) / radius;
    const aspect = this.canvas.clientWidth / this.canvas.clientHeight || 1;
    this.#camera.position.set(0.5, 0.2, 1).setLength(4.15 / Math.min(1, 1.2 * aspect));
    this.#controls.target.set(0, 0, 0);
    this.#controls.update();
    this.redraw();
  }

  /** Where a point of the rig's world is on the canvas, in CSS pixels; nothing if it is behind the camera. */
  onCanvas(point: Vector3): Vector2 | undefined {
    const { x, y, z } = point.clone().applyMatrix4(this.world.matrix).project(this.#camera);
    if (!(Math.abs(z) <= 1)) return undefined;
    return new Vector2(((1 + x) / 2) * this.canvas.clientWidth, ((1 - y) / 2) * this.canvas.clientHeight);
  }

  redraw(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw();
    });
  }

  #draw(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    const ratio = Math.min(devicePixelRatio, 2);
    if (this.canvas.width !== Math.floor(width * ratio) || this.canvas.height !== Math.floor(height * ratio)) {
      this.#renderer.setDrawingBufferSize(width, height, ratio);
    }
    this.#camera.aspect = width / height;
    this.#camera.updateProjectionMatrix();
    this.#renderer.render(this.#scene, this.#camera);
    this.onDraw();
  }

  #steer(event: KeyboardEvent): void {
    const controls = this.#controls;
    const moves: Record<string, (() => void) | undefined> = {
      ArrowLeft: () => (event.shiftKey ? controls.pan(24, 0) : controls.rotateLeft(TURN)),
      ArrowRight: () => (event.shiftKey ? controls.pan(-24, 0) : controls.rotateLeft(-TURN)),
      ArrowUp: () => (event.shiftKey ? controls.pan(0, 24) : controls.rotateUp(TURN)),
      ArrowDown: () => (event.shiftKey ? controls.pan(0, -24) : controls.rotateUp(-TURN)),
      "+": () => controls.dollyIn(0.85),
      "=": () => controls.dollyIn(0.85),
      "-": () => controls.dollyOut(0.85),
    };
    const move = moves[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move();
  }
}
