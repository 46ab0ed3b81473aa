// The 3D view with its switches, its legend and the label of what is lit up.

import { Box3, Vector2, Vector3 } from "three";
import { lengthText, type Unit } from "../../src/core/issues/lengths.js";
import { messageOf } from "../data/format.js";
import type { DrawnPose, Model, PoseSource } from "../data/source.js";
import type { Take } from "../data/takes.js";
import type { Highlight } from "../highlight.js";
import { HEAT_RANGE, HEAT_STOPS, type HeatScale, MISSING, NOT_COMPARED, WITHIN_TOLERANCE } from "../scene/heat.js";
import { type Layers, RigView } from "../scene/rig-view.js";
import { Stage } from "../scene/stage.js";
import { byId } from "./dom.js";

/** Without a scale there is no heat map to explain. */
function showLegend(scale: HeatScale | undefined, drawsMissing: boolean): void {
  byId("legend").hidden = !scale && !drawsMissing;
  byId("legend-heat").hidden = !scale;
  byId("legend-missing").hidden = !drawsMissing;
  byId("legend-missing-colour").style.background = MISSING;
  if (!scale) return;
  byId("legend-ramp").style.background = `linear-gradient(to right, ${HEAT_STOPS.join()})`;
  byId("legend-within").style.background = WITHIN_TOLERANCE;
  byId("legend-unknown").style.background = NOT_COMPARED;
  const [low, high] = HEAT_RANGE.map((share) => `${100 * share}%`);
  byId("legend-low").textContent = low;
  byId("legend-high").textContent = high;
}

interface Shown {
  readonly take: Take;
  readonly pose: DrawnPose;
  /** Absent if no vertex of the pose was compared. */
  readonly scale?: HeatScale;
  readonly unit: Unit;
  readonly highlight: Highlight;
  /** What the user chose, if the highlight is not the page's own. */
  readonly chosen?: Highlight;
}

/** A control rig's helpers would hide its mesh. */
const MANY_BONES = 80;
const CLICK_PIXELS = 4;
const LEADER_PIXELS = 56;

const lacksFaces = ({ meshes }: Model): boolean => meshes.some((mesh) => mesh.missing_triangles.length > 0);

const switchFor = (layer: string): HTMLInputElement => byId(`show-${layer}`);

function markerOf(view: RigView, { pose, highlight, unit }: Shown): [point: Vector3, label: string] | undefined {
  const { bones, mesh, vertices, object, figure } = highlight;
  const withFigure = (name: string, error = -1): string => (error < 0 ? name : `${name}: ${lengthText(error, unit)}`);
  if (vertices.length > 0) {
    const [{ positions, errors }, [vertex]] = [pose.meshes[mesh], vertices];
    const label = withFigure(`${view.model.meshes[mesh].name}, vertex ${vertex}`, figure ?? errors?.[vertex]);
    return [new Vector3().fromArray(positions, 3 * vertex), label];
  }
  if (bones.length > 0) {
    const [head, tail] = view.endsOf(pose, bones[0]);
    return [head.lerp(tail, 0.5), withFigure(view.model.bones[bones[0]].name, figure)];
  }
  if (mesh >= 0) {
    const [{ positions }, { missing_triangles: missing }] = [pose.meshes[mesh], view.model.meshes[mesh]];
    const bounds = missing.length > 0 ? new Box3() : new Box3().setFromArray(positions);
    for (const vertex of missing) bounds.expandByPoint(new Vector3().fromArray(positions, 3 * vertex));
    const centre = bounds.getCenter(new Vector3());
    return [centre, withFigure(view.model.meshes[mesh].name, figure)];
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

  /** With `keepsView`, the camera and the switches stay as they are. */
  setSource({ subject: { model }, hitboxes }: PoseSource, keepsView: boolean): void {
    this.#view?.release();
    this.#view = new RigView(model);
    this.#stage.world.add(this.#view);
    this.#isFramed &&= keepsView;
    const isCrowded = model.bones.length > MANY_BONES && model.bones.some(({ deforms }) => deforms);
    if (!this.#isFramed) switchFor("bones").value = isCrowded && model.meshes.length > 0 ? "deforming" : "all";
    switchFor("mesh").disabled = model.meshes.length === 0;
    switchFor("hitboxes").disabled = false;
    switchFor("hitboxes").checked &&= keepsView && model.meshes.length > 0;
    switchFor("hitboxes").onclick = () => hitboxes && this.#loadHitboxes(hitboxes);
    byId("hitbox-status").textContent = "";
    byId("hitbox-switch").hidden = !hitboxes || model.meshes.length === 0;
    byId("missing-switch").hidden = !lacksFaces(model);
    this.show(undefined);
    if (hitboxes && switchFor("hitboxes").checked) void this.#loadHitboxes(hitboxes);
  }

  show(shown: Shown | undefined): void {
    const before = this.#shown;
    this.#shown = shown;
    const layers: Layers = {
      mesh: switchFor("mesh").checked,
      heat: switchFor("heat").checked,
      ghost: switchFor("ghost").checked,
      hitboxes: switchFor("hitboxes").checked,
      missing: switchFor("missing").checked,
      bones: switchFor("bones").value as Layers["bones"],
    };
    switchFor("heat").disabled = switchFor("ghost").disabled = !shown?.scale;
    const drawsMissing = layers.missing && this.#view !== undefined && lacksFaces(this.#view.model);
    showLegend(layers.heat && layers.mesh ? shown?.scale : undefined, drawsMissing);
    this.#stage.world.visible = shown !== undefined;
    if (shown) this.#view?.show(shown.pose, shown.scale, layers, shown.highlight);
    if (!this.#isFramed || this.#isNewAndOutOfSight(before)) this.#fit();
    this.#stage.redraw();
  }

  /** They take a request of their own, so they are fetched when first switched on. */
  async #loadHitboxes(load: NonNullable<PoseSource["hitboxes"]>): Promise<void> {
    const [view, toggle, status] = [this.#view, switchFor("hitboxes"), byId("hitbox-status")];
    if (!view || view.hasHitboxes) return;
    toggle.disabled = true;
    status.textContent = "Fitting hitboxes…";
    const fault = await load().then((hitboxes) => {
      view.addHitboxes(hitboxes);
      return hitboxes.length > 0 ? "" : "No bone carries enough of the skin for a hitbox.";
    }, messageOf);
    if (view !== this.#view) return;
    toggle.disabled = false;
    toggle.checked = view.hasHitboxes;
    status.textContent = fault;
    this.show(this.#shown);
  }

  /** Whether what was just lit up, or the rig in another action, is off the canvas. */
  #isNewAndOutOfSight(before: Shown | undefined): boolean {
    const [view, shown] = [this.#view, this.#shown];
    if (!view || !shown) return false;
    const lit = shown.chosen === before?.chosen ? undefined : markerOf(view, shown)?.[0];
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
