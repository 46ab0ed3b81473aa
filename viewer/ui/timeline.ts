// The choice of action, the play button, and the scrubber over a plot of each frame's error.
import { lengthText, type Unit } from "../../src/core/issues/lengths.js";
import { frameText } from "../data/format.js";
import type { Subject } from "../data/source.js";
import { errorAt, type Take } from "../data/takes.js";
import { takeLabel } from "../data/verdict.js";
import type { Playhead } from "../player.js";
import { byId, fillList } from "./dom.js";

/** The SVG's own units. */
const [WIDTH, HEIGHT] = [1000, 100];

type Span = readonly [first: number, last: number];

function spanOf({ frames, summary }: Take): Span {
  const all = [...frames, ...(summary?.frames ?? [])];
  return all.length > 0 ? [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))] : [0, 0];
}

const alongSpan = (frame: number, [first, last]: Span): number =>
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

function drawPlot(take: Take, span: Span, unit: Unit): void {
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

const STEPS: Record<string, number | undefined> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
};

/** Returns what brings the timeline up to date with the player. */
export function connectTimeline(player: Playhead, subject: Subject): () => void {
  const { takes, report } = subject;
  const [choice, scrubber] = [byId<HTMLSelectElement>("action"), byId<HTMLInputElement>("scrubber")];
  const play = byId<HTMLButtonElement>("play");
  let shown: Take | undefined;
  let span: Span = [0, 0];

  fillList("action", takes, (take) => new Option(takeLabel(take, subject)));
  choice.onchange = () => player.seek(takes[choice.selectedIndex]);
  play.onclick = () => player.toggle();
  byId("worst").onclick = () => player.seek(player.take);
  scrubber.oninput = () => player.seek(player.take, scrubber.valueAsNumber);
  scrubber.onkeydown = (event) => {
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const { frames } = player.take;
    player.seek(player.take, frames[Math.max(0, Math.min(frames.length - 1, player.index + step))]);
  };

  function showTake(take: Take): void {
    const { summary, frames, action } = take;
    shown = take;
    span = spanOf(take);
    choice.selectedIndex = takes.indexOf(take);
    [scrubber.min, scrubber.max] = span.map(String);
    scrubber.disabled = play.disabled = frames.length < 2;
    byId("worst").hidden = !summary;
    byId("first-frame").textContent = action === undefined ? "" : frameText(span[0]);
    byId("last-frame").textContent = action === undefined ? "" : frameText(span[1]);
    drawPlot(take, span, report.unit);
  }

  return () => {
    const { take, frame: wanted, isPlaying } = player;
    if (take !== shown) showTake(take);
    const frame = wanted ?? span[0];
    const error = errorAt(take, frame);
    const errorText = error === undefined ? "not compared" : `error ${lengthText(error, report.unit)}`;
    const text = `Frame ${frameText(frame)}${take.summary ? `, ${errorText}` : ""}`;
    byId("readout").textContent = take.action === undefined ? "" : text;
    scrubber.valueAsNumber = frame;
    scrubber.ariaValueText = text;
    play.ariaLabel = isPlaying ? "Pause" : "Play";
    byId("playhead").style.left = `${100 * alongSpan(frame, span)}%`;
  };
}
