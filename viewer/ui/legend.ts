import { HEAT_RANGE, HEAT_STOPS, type HeatScale, MISSING, NOT_COMPARED, WITHIN_TOLERANCE } from "../scene/heat.js";
import { byId } from "./dom.js";

/** Without a scale there is no heat map to explain. */
export function showLegend(scale: HeatScale | undefined, drawsMissing: boolean): void {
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
