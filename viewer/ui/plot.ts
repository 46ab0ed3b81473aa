// The error at each frame of an action, and the tolerance.

import { lengthText, type Unit } from "../../src/core/issues/lengths.js";
import type { Take } from "../data/takes.js";
import { byId } from "./dom.js";

/** The SVG's own units. */
const [WIDTH, HEIGHT] = [1000, 100];

export type Span = readonly [first: number, last: number];

export function spanOf({ frames, summary }: Take): Span {
  const all = [...frames, ...(summary?.frames ?? [])];
  return all.length > 0 ? [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))] : [0, 0];
}

export const alongSpan = (frame: number, [first, last]: Span): number =>
  last > first ? (frame - first) / (last - first) : 0.5;

/** The largest error in each column, so that a long action keeps its spikes. */
function columnsOf({ summary }: Take, span: Span): [number, number][] {
  const columns = new Map<number, number>();
  summary?.frames.forEach((frame, index) => {
    const x = Math.round(WIDTH * alongSpan(frame, span));
    columns.set(x, Math.max(columns.get(x) ?? 0, summary.errors[index]));
  });
  return [...columns].sort(([a], [b]) => a - b);
}

export function drawPlot(take: Take, span: Span, unit: Unit): void {
  const { summary, tolerance } = take;
  const top = 1.12 * Math.max(summary?.error ?? 0, 1.5 * tolerance) || 1;
  const heightOf = (error: number): number => HEIGHT * (1 - error / top);
  const columns = columnsOf(take, span);
  const points = columns.map(([x, error]) => `${x},${heightOf(error)}`);
  // A line through a few scattered frames would claim errors that nobody measured.
  const isDense = columns.length > 1 && (summary?.frames.length ?? 0) >= span[1] - span[0];
  const stems = points.map((point) => `M${point}V${HEIGHT}`).join("");
  const area = isDense ? `M${columns[0][0]},${HEIGHT}L${points.join("L")}V${HEIGHT}Z` : "";

  byId("plot-line").setAttribute("d", isDense ? `M${points.join("L")}` : stems);
  byId("plot-area").setAttribute("d", area);
  byId("plot-dots").setAttribute("d", columns.length <= 80 ? points.map((point) => `M${point}h0`).join("") : "");
  byId("plot-tolerance").setAttribute("d", summary ? `M0,${heightOf(tolerance)}H${WIDTH}` : "");
  byId("plot").dataset.matches = String(summary?.matches);
  byId("plot-caption").textContent = summary ? `Largest error ${lengthText(summary.error, unit)}` : "";
  byId("plot-key").textContent = summary ? `tolerance ${lengthText(tolerance, unit)}` : "";
}
