// The 3D view with its switches, its legend and the label of what is lit up.
import { Vector2, Vector3 } from "three";
import type { Model } from "../data/model.js";
import type { Pose } from "../data/source.js";
import type { Take } from "../data/takes.js";
import type { Highlight } from "../highlight.js";
import type { HeatScale } from "../scene/heat.js";
import { type Layers, RigView } from "../scene/rig-view.js";
import { Stage } from "../scene/stage.js";
import { byId } from "./dom.js";
import { distanceText } from "./format.js";
import { showLegend } from "./legend.js";

interface Shown {
  readonly take: Take;
  readonly pose: Pose;
  /** Absent if no vertex of the pose was compared. */
  readonly scale?: HeatScale;
  readonly highlight: Highlight;
}

/** A control rig's helpers would hide its mesh. */
const MANY_BONES = 80;
const CLICK_PIXELS = 4;
const LEADER_PIXELS = 56;

const switchFor = (layer: string): HTMLInputElement => byId(`show-${layer}`);

function markerOf(view: RigView, { pose, highlight }: Shown): [point: Vector3, label: string] | undefined {
  const { bones, mesh, vertices, object } = highlight;
  if (vertices.length > 0) {
    const { positions, errors } = pose.meshes[mesh];
    const error = errors?.[vertices[0]] ?? -1;
    const label = `${view.model.meshes[mesh].name}, vertex ${vertices[0]}${error < 0 ? "" : `: ${distanceText(error)}`}`;
    return [new Vector3().fromArray(positions, 3 * vertices[0]), label];
  }
  if (bones.length > 0) {
    const [head, tail] = view.endsOf(pose, bones[0]);
    return [head.lerp(tail, 0.5), view.model.bones[bones[0]].name];
  }
  const found = pose.objects.find(({ name }) => name === object);
  return found && [new Vector3().fromArray(found.matrix_world.map((row) => row[3])), found.name];
}

export class Viewport {
  onPick: (bone: number | undefined) => void = () => {};
  readonly #stage = new Stage(byId("canvas"));
  #view?: RigView;
  #shown?: Shown;
  #isFramed = false;

  /** Throws if the browser has no WebGL. */
  constructor() {
    const { canvas } = this.#stage;
    this.#stage.onDraw = () => this.#placeMarker();
    byId("layers").onchange = () => this.show(this.#shown);
    byId("fit").onclick = () => this.#fit();
    let pressed = new Vector2();
    canvas.onpointerdown = ({ offsetX, offsetY }) => {
      pressed = new Vector2(offsetX, offsetY);
    };
    canvas.onclick = ({ offsetX, offsetY }) => {
      const pixel = new Vector2(offsetX, offsetY);
      if (!this.#shown || pixel.distanceTo(pressed) > CLICK_PIXELS) return;
      this.onPick(this.#view?.boneAt(this.#shown.pose, pixel, (point) => this.#stage.onCanvas(point)));
    };
  }

  setModel(model: Model): void {
    this.#view?.release();
    this.#view = new RigView(model);
    this.#stage.world.add(this.#view);
    this.#isFramed = false;
    const isCrowded = model.bones.length > MANY_BONES && model.bones.some(({ deforms }) => deforms);
    switchFor("bones").value = isCrowded && model.meshes.length > 0 ? "deforming" : "all";
    switchFor("mesh").disabled = model.meshes.length === 0;
    this.show(undefined);
  }

  show(shown: Shown | undefined): void {
    const before = this.#shown;
    this.#shown = shown;
    const layers: Layers = {
      mesh: switchFor("mesh").checked,
      heat: switchFor("heat").checked,
      ghost: switchFor("ghost").checked,
      bones: switchFor("bones").value as Layers["bones"],
    };
    switchFor("heat").disabled = switchFor("ghost").disabled = !shown?.scale;
    showLegend(layers.heat && layers.mesh ? shown?.scale : undefined);
    this.#stage.world.visible = shown !== undefined;
    if (shown) this.#view?.show(shown.pose, shown.scale, layers, shown.highlight);
    if (!this.#isFramed || this.#isNewAndOutOfSight(before)) this.#fit();
    this.#stage.redraw();
  }

  /** Whether what was just lit up, or the rig in another action, is off the canvas. */
  #isNewAndOutOfSight(before: Shown | undefined): boolean {
    const [view, shown] = [this.#view, this.#shown];
    if (!view || !shown) return false;
    const lit = shown.highlight === before?.highlight ? undefined : markerOf(view, shown)?.[0];
    const point = lit ?? (shown.take === before?.take ? undefined : view.boundsOf(shown.pose).getCenter(new Vector3()));
    if (!point) return false;
    const { x = -1, y = -1 } = this.#stage.onCanvas(point) ?? {};
    return x < 0 || y < 0 || x > this.#stage.canvas.clientWidth || y > this.#stage.canvas.clientHeight;
  }

  #fit(): void {
    if (!this.#view || !this.#shown) return;
    this.#isFramed = true;
    this.#stage.frame(this.#view.boundsOf(this.#shown.pose), this.#view.model.axes);
  }

  #placeMarker(): void {
    const marker = byId("marker");
    const [point, label = ""] = (this.#view && this.#shown && markerOf(this.#view, this.#shown)) ?? [];
    const pixel = point && this.#stage.onCanvas(point);
    marker.hidden = !pixel;
    if (!pixel) return;
    marker.style.translate = `${pixel.x}px ${pixel.y}px`;
    const tag = byId("marker-label");
    tag.textContent = label;
    // The label points away from the rig, or where there is no room for that, towards it.
    const width = this.#stage.canvas.clientWidth;
    const hasRoom = Math.min(pixel.x, width - pixel.x) > tag.offsetWidth + LEADER_PIXELS;
    marker.classList.toggle("leftward", pixel.x < width / 2 === hasRoom);
  }
}
