// The page's four states: empty, working, refused, and showing a source.
import { Refusal } from "../src/issues/refusal.js";
import type { Source } from "./data/source.js";
import { Inspection } from "./inspection.js";
import { byId, element, fill, prose } from "./ui/dom.js";
import { issueContent } from "./ui/findings.js";
import { messageOf } from "./ui/format.js";
import { connectTabs } from "./ui/tabs.js";
import { Viewport } from "./ui/viewport.js";

const STATES = ["empty", "working", "refused", "showing"] as const;

function viewportIfPossible(): Viewport | undefined {
  try {
    return new Viewport();
  } catch {
    byId("viewport").classList.add("without-webgl");
    return undefined;
  }
}

export class Page {
  readonly #viewport = viewportIfPossible();
  #inspection?: Inspection;

  constructor() {
    connectTabs();
    document.addEventListener("keydown", (event) => this.#shortcut(event));
  }

  showEmpty(): void {
    this.#enter("empty", "");
  }

  showWorking(what: string): void {
    byId("working-text").textContent = what;
    this.#enter("working", what);
  }

  showRefused(error: unknown): void {
    const items =
      error instanceof Refusal ? error.issues.map(issueContent) : [[element("span", "", ...prose(messageOf(error)))]];
    fill(
      byId("refusals"),
      items.map((content) => element("li", "card", ...content)),
    );
    this.#enter("refused", messageOf(error));
  }

  show(source: Source): void {
    this.#enter("showing", "");
    this.#inspection = new Inspection(source, this.#viewport);
    byId("announcement").textContent = Array.from(byId("verdict").children, (line) => line.textContent).join(" ");
  }

  #enter(state: (typeof STATES)[number], announcement: string): void {
    this.#inspection?.player.close();
    this.#inspection = undefined;
    for (const name of STATES) byId(name).hidden = name !== state;
    byId("announcement").textContent = announcement;
    document.title = "rigproof";
  }

  /** Keys that the focused control has a use for are left to it. */
  #shortcut(event: KeyboardEvent): void {
    const isTaken = (event.target as Element).closest("button, select, dialog, input:not([type=range])");
    if (event.key === "Escape") this.#inspection?.selectBone(undefined);
    if (event.key !== " " || isTaken || !this.#inspection) return;
    event.preventDefault();
    this.#inspection.player.toggle();
  }
}
