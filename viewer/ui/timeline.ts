// The choice of action, the play button and the scrubber.

import { lengthText } from "../../src/core/issues/lengths.js";
import { frameText } from "../data/format.js";
import type { Subject } from "../data/source.js";
import { errorAt, type Take } from "../data/takes.js";
import { takeLabel } from "../data/verdict.js";
import type { Player } from "../player.js";
import { byId, fill } from "./dom.js";
import { alongSpan, drawPlot, type Span, spanOf } from "./plot.js";

const STEPS: Record<string, number | undefined> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
};

export class Timeline {
  readonly #choice = byId<HTMLSelectElement>("action");
  readonly #scrubber = byId<HTMLInputElement>("scrubber");
  readonly #play = byId<HTMLButtonElement>("play");
  readonly #worst = byId<HTMLButtonElement>("worst");
  #take?: Take;
  #span: Span = [0, 0];

  constructor(
    private readonly player: Player,
    private readonly subject: Subject,
  ) {
    const { takes } = subject;
    fill(
      this.#choice,
      takes.map((take) => new Option(takeLabel(take, subject))),
    );
    this.#choice.onchange = () => player.seek(takes[this.#choice.selectedIndex]);
    this.#play.onclick = () => player.toggle();
    this.#worst.onclick = () => player.seek(player.take);
    this.#scrubber.oninput = () => player.seek(player.take, this.#scrubber.valueAsNumber);
    this.#scrubber.onkeydown = (event) => {
      const step = STEPS[event.key];
      if (step === undefined) return;
      event.preventDefault();
      const { frames } = player.take;
      player.seek(player.take, frames[Math.max(0, Math.min(frames.length - 1, player.index + step))]);
    };
  }

  update(): void {
    const { take, index, isPlaying } = this.player;
    if (take !== this.#take) this.#showTake(take);
    const frame = take.frames[index] ?? this.#span[0];
    const error = errorAt(take, frame);
    const errorText = error === undefined ? "not compared" : `error ${lengthText(error, this.subject.report.unit)}`;
    const text = `Frame ${frameText(frame)}${take.summary ? `, ${errorText}` : ""}`;
    byId("readout").textContent = take.action === undefined ? "" : text;
    this.#scrubber.valueAsNumber = frame;
    this.#scrubber.ariaValueText = text;
    this.#play.ariaLabel = isPlaying ? "Pause" : "Play";
    byId("playhead").style.left = `${100 * alongSpan(frame, this.#span)}%`;
  }

  #showTake(take: Take): void {
    const { summary, frames, action } = take;
    this.#take = take;
    this.#span = spanOf(take);
    this.#choice.selectedIndex = this.subject.takes.indexOf(take);
    [this.#scrubber.min, this.#scrubber.max] = this.#span.map(String);
    this.#scrubber.disabled = this.#play.disabled = frames.length < 2;
    this.#worst.hidden = !summary;
    byId("first-frame").textContent = action === undefined ? "" : frameText(this.#span[0]);
    byId("last-frame").textContent = action === undefined ? "" : frameText(this.#span[1]);
    drawPlot(take, this.#span, this.subject.report.unit);
  }
}
