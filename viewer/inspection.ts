// One source on the page: it joins the findings, the timeline, the bones and the 3D view.
import type { Issue } from "../src/issues/issue-list.js";
import type { Source, Subject } from "./data/source.js";
import { type Take, worstFirst } from "./data/takes.js";
import {
  type Highlight,
  highlightOfCause,
  highlightOfIssue,
  issueOfCause,
  largestVertexError,
  type Moment,
  NO_HIGHLIGHT,
  worstIssue,
  worstMoment,
} from "./highlight.js";
import { Player } from "./player.js";
import { BonePanel } from "./ui/bone-panel.js";
import { byId } from "./ui/dom.js";
import { showFindings, unmarkFinding } from "./ui/findings.js";
import { messageOf } from "./ui/format.js";
import { showTab } from "./ui/tabs.js";
import { Timeline } from "./ui/timeline.js";
import type { Viewport } from "./ui/viewport.js";

const NO_TAKE: Take = { frames: [] };

export class Inspection {
  readonly player: Player;
  readonly #subject: Subject;
  readonly #timeline: Timeline;
  readonly #bones: BonePanel;
  #highlight = NO_HIGHLIGHT;

  /** It opens on the worst frame, with the worst place lit up. There is no viewport without WebGL. */
  constructor(
    source: Source,
    private readonly viewport: Viewport | undefined,
  ) {
    const { title, model, report, takes, hasExport, note = "" } = source.subject;
    this.#subject = source.subject;
    this.player = new Player(source, worstFirst(takes, report)[0] ?? NO_TAKE);
    this.player.onChange = () => this.#update();
    this.#timeline = new Timeline(this.player, takes, report.tolerance);
    this.#bones = new BonePanel(model, (bone) => this.selectBone(bone));
    if (viewport) {
      viewport.setModel(model);
      viewport.onPick = (bone) => {
        this.selectBone(bone);
        if (bone !== undefined) showTab("bones");
      };
    }

    showFindings(
      report,
      (cause) => {
        const issue = issueOfCause(cause, report.issues);
        this.#visit(issue, highlightOfCause(model, cause, issue));
      },
      (issue) => this.#visit(issue, highlightOfIssue(model, issue)),
    );
    showTab("findings");
    document.title = `${title} · rigproof`;
    byId("subject").textContent = title;
    byId("note").textContent = note;
    byId("timeline").hidden = takes.length === 0;
    byId("ghost-name").textContent = hasExport ? "ghost of the export" : "ghost of expected";

    const worst = worstIssue(report.issues);
    this.#light(worst ? highlightOfIssue(model, worst) : NO_HIGHLIGHT);
    const moment = worstMoment(report);
    this.player.seek(this.#takeOf(moment) ?? this.player.take, moment?.frame);
  }

  selectBone(bone: number | undefined): void {
    unmarkFinding();
    this.#light({ ...NO_HIGHLIGHT, bones: bone === undefined ? [] : [bone] });
    this.#update();
  }

  #light(highlight: Highlight): void {
    this.#highlight = highlight;
    this.#bones.select(highlight.bones[0]);
  }

  /** A distance that names no action was found in the document's own pose. */
  #takeOf(moment: Moment | undefined): Take | undefined {
    if (moment?.action === undefined && moment?.error === undefined) return undefined;
    return this.#subject.takes.find(({ action }) => action === moment.action);
  }

  #visit(issue: Issue | undefined, highlight: Highlight): void {
    this.#light(highlight);
    const take = this.#takeOf(issue);
    if (take) this.player.seek(take, issue?.frame);
    else this.#update();
    byId("viewport").scrollIntoView({ block: "nearest" });
  }

  #update(): void {
    const { pose, take, isLoading } = this.player;
    this.#timeline.update();
    this.#bones.showMatrices(pose);
    byId("viewport").ariaBusy = String(isLoading);
    byId("pose-status").textContent = isLoading ? "Posing…" : pose ? "" : this.#whyNoPose();
    if (!pose) {
      if (!isLoading) this.viewport?.show(undefined);
      return;
    }
    // One scale for the whole action, so that a colour means the same on every frame.
    const largest = largestVertexError(pose);
    const top = Math.max(largest, take.summary?.max_error.vertex ?? 0);
    const scale = largest < 0 ? undefined : { tolerance: this.#subject.report.tolerance, top };
    this.viewport?.show({ take, pose, scale, highlight: this.#highlight });
  }

  #whyNoPose(): string {
    const { failure, take } = this.player;
    if (failure !== undefined) return messageOf(failure);
    return take === NO_TAKE ? "" : "This file holds no frame of this action.";
  }
}
