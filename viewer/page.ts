// Shows the state: one of the page's screens, and the notices above it.
import { Refusal } from "../src/core/issues/refusal.js";
import { messageOf } from "./data/format.js";
import type { PoseSource } from "./data/source.js";
import { Inspection, type Setting } from "./inspection.js";
import { missingBuffers, withRole } from "./state/files.js";
import { inputsOf, isFinal, jobOf, type Notice, type State, shownComparison } from "./state/state.js";
import { byId, element, fill, fillList, prose } from "./ui/dom.js";
import { issueContent } from "./ui/findings.js";
import { connectTabs } from "./ui/tabs.js";
import { Viewport } from "./ui/viewport.js";

const SCREENS = ["empty", "working", "stopped", "showing"] as const;

function viewportIfPossible(): Viewport | undefined {
  try {
    return new Viewport();
  } catch {
    byId("viewport").classList.add("without-webgl");
    return undefined;
  }
}

function reasonCards(reason: unknown): HTMLElement[] {
  const items =
    reason instanceof Refusal ? reason.issues.map(issueContent) : [[element("span", "", ...prose(messageOf(reason)))]];
  return items.map((content) => element("li", "card", ...content));
}

function workOf(state: State): string | undefined {
  const job = jobOf(state);
  if (state.isReloading || job?.kind === "examine") return "Reading the files…";
  if (job?.kind !== "check")
    return job && (job.input.operation === "export" ? "Exporting from Blender…" : "Repairing the file…");
  const has = (role: "rig" | "export"): boolean => withRole(job.input.files, role).length > 0;
  return has("rig") && has("export") ? "Comparing every frame…" : `Checking the ${has("rig") ? "rig" : "export"}…`;
}

export class Page {
  readonly viewport = viewportIfPossible();
  #inspection?: Inspection;
  #source?: PoseSource;
  #notices?: readonly Notice[];

  constructor() {
    connectTabs();
    document.addEventListener("keydown", (event) => this.#shortcut(event));
  }

  render(state: State, setting: Setting): void {
    this.#showNotices(state.notices);
    const [comparison, work] = [shownComparison(state), workOf(state)];
    const { files } = inputsOf(state);
    byId("retry").hidden = state.failure === undefined || isFinal(state.failure);
    byId("back").hidden = !state.open;
    byId("cancel").hidden = state.isReloading === true;
    if (state.isCutOff) {
      const why = "`rigproof view` has stopped, and the files may have changed since. Run it again.";
      this.showStopped("This page no longer follows the files on the disk", why);
    } else if (comparison) this.show(comparison.source, { ...setting, place: state.place });
    else if (work) this.showWorking(work);
    else if (state.failure !== undefined) this.showStopped("There is no verdict on these files", state.failure);
    else if (files.length === 0) this.#enter("empty", "");
    else {
      const needed = missingBuffers(files).join(", ") || "the model together with its other files";
      const advice = state.followed?.includes("export") ? `Waiting for ${needed}.` : `Drop ${needed} on this page.`;
      this.showStopped("A file is still needed", advice);
    }
  }

  showWorking(what: string): void {
    byId("working-text").textContent = what;
    this.#enter("working", what);
  }

  showStopped(title: string, reason: unknown): void {
    byId("stopped-title").textContent = title;
    fill(byId("reasons"), reasonCards(reason));
    this.#enter("stopped", `${title}. ${messageOf(reason)}`);
  }

  show(source: PoseSource, setting: Setting = {}): void {
    if (source === this.#source) return;
    this.#enter("showing", "");
    this.#source = source;
    this.#inspection = new Inspection(source, { ...setting, viewport: this.viewport });
    byId("announcement").textContent = Array.from(byId("verdict").children, (line) => line.textContent).join(" ");
  }

  #showNotices(notices: readonly Notice[]): void {
    if (notices === this.#notices) return;
    this.#notices = notices;
    byId("notices").hidden = notices.length === 0;
    fillList("notice-list", notices, ({ title, reason }) =>
      element("li", "", element("strong", "", title), element("ul", "", ...reasonCards(reason))),
    );
  }

  #enter(screen: (typeof SCREENS)[number], announcement: string): void {
    this.#inspection?.player.close();
    this.#inspection = this.#source = undefined;
    for (const name of SCREENS) byId(name).hidden = name !== screen;
    fill(byId("verdict"), []);
    byId("announcement").textContent = announcement;
    document.title = "rigproof";
  }

  /** Keys that the focused control has a use for are left to it. */
  #shortcut(event: KeyboardEvent): void {
    const isTaken = (event.target as Element).closest("button, select, summary, dialog, input:not([type=range])");
    if (event.key === "Escape") this.#inspection?.selectBone(undefined);
    if (event.key !== " " || isTaken || !this.#inspection) return;
    event.preventDefault();
    this.#inspection.player.toggle();
  }
}
